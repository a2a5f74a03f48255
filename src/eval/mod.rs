//! Measures of parses and of clusters. Parse scores are percentages, and cluster measures shares.

pub mod agreement;
pub mod bootstrap;
pub mod class_model;
pub mod coverage;
pub mod deps;
pub mod evalb;
pub mod statistics;
pub mod trees;

use crate::words::WordSet;
use std::collections::BTreeMap;

/// `part / whole`, or 0 of nothing.
pub(crate) fn share(part: u64, whole: u64) -> f64 {
    part as f64 / whole.max(1) as f64
}

/// Things that were in the gold standard, things that were found, and those that were both.
#[derive(Clone, Copy, Debug, Default, serde::Serialize)]
#[serde(into = "MatchScores")]
pub struct Matches {
    /// In the gold standard.
    pub gold: u64,
    /// In the parse.
    pub found: u64,
    /// In both.
    pub correct: u64,
}

#[derive(serde::Serialize)]
struct MatchScores {
    gold: u64,
    found: u64,
    correct: u64,
    precision: f64,
    recall: f64,
    f1: f64,
}

impl Matches {
    /// Precision, recall and F1.
    pub fn scores(&self) -> [f64; 3] {
        let Self {
            gold,
            found,
            correct,
        } = *self;
        [
            share(correct, found),
            share(correct, gold),
            share(2 * correct, gold + found),
        ]
        .map(|share| 100.0 * share)
    }
}

impl std::ops::AddAssign for Matches {
    fn add_assign(&mut self, other: Self) {
        self.gold += other.gold;
        self.found += other.found;
        self.correct += other.correct;
    }
}

impl From<Matches> for MatchScores {
    fn from(matches: Matches) -> Self {
        let (
            [precision, recall, f1],
            Matches {
                gold,
                found,
                correct,
            },
        ) = (matches.scores(), matches);
        Self {
            gold,
            found,
            correct,
            precision,
            recall,
            f1,
        }
    }
}

/// A value for each name, found by hash while counting and put in order afterwards.
#[derive(Default)]
struct ByName<T> {
    names: WordSet,
    values: Vec<T>,
}

impl<T: Default> ByName<T> {
    /// `text` may hold the name, which makes finding it faster.
    #[inline(always)]
    fn entry(&mut self, name: &str, text: &str) -> &mut T {
        let index = self.names.intern_within(name, text) as usize;
        if index == self.values.len() {
            self.values.push(T::default());
        }
        &mut self.values[index]
    }

    fn into_map(self) -> BTreeMap<String, T> {
        self.names
            .words()
            .iter()
            .map(str::to_owned)
            .zip(self.values)
            .collect()
    }
}
