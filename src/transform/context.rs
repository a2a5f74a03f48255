//! One worker's memory while it runs a pipeline.

use super::lookup::{Lookup, Room};
use crate::{Result, Sentence};

/// How many tokens a table knew.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Coverage {
    /// The tokens that were looked up.
    pub tokens: u64,
    /// Those that were found.
    pub known: u64,
}

impl std::ops::AddAssign for Coverage {
    fn add_assign(&mut self, other: Self) {
        self.tokens += other.tokens;
        self.known += other.known;
    }
}

#[derive(Default)]
struct Found {
    clusters: Vec<Option<u32>>,
    is_current: bool,
    coverage: Coverage,
}

/// What the steps share while they work on a sentence.
#[derive(Default)]
pub struct Context {
    found: Vec<Found>,
    room: Room,
}

impl Context {
    /// Each token's cluster, or `None` where the table lacks the word.
    ///
    /// Keys come from the sentence as it was read, whatever earlier steps have changed. A table is searched
    /// once a sentence however many steps ask, and that search counts towards the reported coverage.
    #[inline]
    pub fn clusters(&mut self, lookup: &Lookup, sentence: &Sentence) -> Result<&[Option<u32>]> {
        if self.found.len() <= lookup.index {
            self.found.resize_with(lookup.index + 1, Found::default);
        }
        let found = &mut self.found[lookup.index];
        if !found.is_current {
            found.clusters.clear();
            let tokens = lookup.find_all(sentence, &mut self.room, &mut found.clusters)?;
            found.coverage += Coverage { tokens, known: found.clusters.iter().flatten().count() as u64 };
            found.is_current = true;
        }
        Ok(&found.clusters)
    }

    pub(crate) fn start_sentence(&mut self) {
        self.found.iter_mut().for_each(|found| found.is_current = false);
    }

    pub(crate) fn coverage(&self, lookup: &Lookup) -> Coverage {
        self.found.get(lookup.index).map(|found| found.coverage).unwrap_or_default()
    }
}
