//! The methods that learn clusters and vectors.
//!
//! Each is a value that holds its options, and has a method `fit`. The result depends only on the
//! input and the options, and not on the number of threads, which are those of the current rayon
//! pool.

mod bigram_input;
mod brown;
mod class_bigrams;
mod exchange;
mod graph;
mod kernels;
mod kmeans;
mod profile;
mod spelling;
mod vacancies;
mod word2vec;

pub use brown::Brown;
pub use exchange::{Exchange, Pass, Search};
pub use kmeans::KMeans;
pub use word2vec::{Model, Word2vec};

use crate::progress::{Note, Reporter};
use crate::{Error, Result};
use std::collections::BTreeMap;
use std::fmt::Display;
use std::ops::RangeInclusive;

/// The seed of every method that uses chance, unless another is given.
pub const DEFAULT_SEED: u64 = 1;

/// The options that have shaped a table, as its provenance records them.
#[derive(Clone, Debug, Default)]
pub(crate) struct Recorded(pub BTreeMap<String, String>);

impl Recorded {
    pub fn set(&mut self, name: &str, value: impl Display) {
        self.0.insert(name.to_owned(), value.to_string());
    }
}

/// The number of clusters that this many words can fill.
fn at_most(asked: usize, words: usize, reporter: &Reporter) -> usize {
    if words < asked {
        reporter.note(Note::FewerClusters { asked, words });
    }
    asked.min(words)
}

fn ensure_within<T: PartialOrd + Display>(
    option: &str,
    value: T,
    range: RangeInclusive<T>,
) -> Result<()> {
    if range.contains(&value) {
        return Ok(());
    }
    let (least, most) = range.into_inner();
    Err(Error::options(&format!(
        "[{option}] must be from {least} to {most}, and not {value}"
    )))
}

/// Fails unless a count of clusters, passes or the like is at least 1 and fits 32 bits.
fn ensure_positive(option: &str, value: usize) -> Result<()> {
    ensure_within(option, value, 1..=u32::MAX as usize)
}

/// Groups that are renumbered from 0, in the order of their first members.
struct Renumbered {
    /// The new number of each member's group.
    of_member: Vec<u32>,
    /// The new number of each group, or `u32::MAX` for one that has no members.
    of_group: Vec<u32>,
}

fn number_by_first_word(groups: &[u32], group_count: usize) -> Renumbered {
    let mut of_group = vec![u32::MAX; group_count];
    let mut of_member = Vec::with_capacity(groups.len());
    let mut next = 0;
    for &group in groups {
        let number = &mut of_group[group as usize];
        if *number == u32::MAX {
            *number = next;
            next += 1;
        }
        of_member.push(*number);
    }
    Renumbered {
        of_member,
        of_group,
    }
}
