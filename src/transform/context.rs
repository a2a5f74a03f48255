//! One worker's memory while it runs a pipeline.

use super::lookup::{Lookup, Room};
use crate::sentence::Serial;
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

/// What one table has answered.
struct Found {
    lookup: u64,
    /// The sentence that the clusters belong to.
    sentence: Option<Serial>,
    clusters: Vec<Option<u32>>,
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
        let known = self
            .found
            .iter()
            .position(|found| found.lookup == lookup.id);
        let index = known.unwrap_or(self.found.len());
        if known.is_none() {
            let coverage = Coverage::default();
            self.found.push(Found {
                lookup: lookup.id,
                sentence: None,
                clusters: Vec::new(),
                coverage,
            });
        }
        let found = &mut self.found[index];
        if found.sentence != Some(sentence.serial()) {
            found.sentence = None;
            found.clusters.clear();
            let tokens = lookup.find_all(sentence, &mut self.room, &mut found.clusters)?;
            found.coverage += Coverage {
                tokens,
                known: found.clusters.iter().flatten().count() as u64,
            };
            found.sentence = Some(sentence.serial());
        }
        Ok(&found.clusters)
    }

    pub(crate) fn coverage(&self, lookup: &Lookup) -> Coverage {
        let found = self.found.iter().find(|found| found.lookup == lookup.id);
        found.map(|found| found.coverage).unwrap_or_default()
    }
}
