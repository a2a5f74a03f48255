//! Precision, recall and F1.

use super::percentage;
use serde::Serialize;
use std::ops::AddAssign;

/// The number of brackets, tags or arcs in the gold standard, in a parse, and in both.
///
/// It is serialised together with its precision, recall and F1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(into = "SerializedMatches")]
pub struct Matches {
    /// The number in the gold standard.
    pub gold: u64,
    /// The number in the parse.
    pub found: u64,
    /// The number in both.
    pub correct: u64,
}

impl Matches {
    /// The percentage of the parse's items that are correct.
    pub fn precision(&self) -> f64 {
        percentage(self.correct, self.found)
    }

    /// The percentage of the gold items that the parse has.
    pub fn recall(&self) -> f64 {
        percentage(self.correct, self.gold)
    }

    /// The harmonic mean of precision and recall.
    pub fn f1(&self) -> f64 {
        2.0 * percentage(self.correct, self.gold.saturating_add(self.found))
    }
}

impl AddAssign for Matches {
    fn add_assign(&mut self, other: Self) {
        self.gold += other.gold;
        self.found += other.found;
        self.correct += other.correct;
    }
}

#[derive(Serialize)]
struct SerializedMatches {
    gold: u64,
    found: u64,
    correct: u64,
    precision: f64,
    recall: f64,
    f1: f64,
}

impl From<Matches> for SerializedMatches {
    fn from(matches: Matches) -> Self {
        Self {
            gold: matches.gold,
            found: matches.found,
            correct: matches.correct,
            precision: matches.precision(),
            recall: matches.recall(),
            f1: matches.f1(),
        }
    }
}
