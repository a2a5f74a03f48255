//! The results of scoring dependency parses.

use crate::eval::{Matches, Ratio, percentage};
use serde::Serialize;
use std::collections::BTreeMap;
use std::ops::AddAssign;

/// The scores of one system's dependency parses.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct DependencyScores {
    /// The counts over all tokens that were scored.
    #[serde(flatten)]
    pub overall: ArcCounts,
    /// The counts for known and unknown words, if a training treebank or a table was given.
    pub by_knowledge: ByKnowledge,
    /// The counts for each gold coarse tag.
    pub by_tag: BTreeMap<String, ArcCounts>,
    /// The arcs of each relation. An arc is correct if both its head and its label are.
    pub by_relation: BTreeMap<String, Matches>,
    /// Each sentence's part in the LAS, for a [`Bootstrap`](crate::eval::Bootstrap).
    #[serde(skip)]
    pub las_by_sentence: Vec<Ratio>,
    /// Each sentence's part in the UAS.
    #[serde(skip)]
    pub uas_by_sentence: Vec<Ratio>,
}

/// The counts for known and for unknown words. Those without tokens are not serialised.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct ByKnowledge {
    /// The words that the training treebank or the table has.
    #[serde(skip_serializing_if = "ArcCounts::is_empty")]
    pub known: ArcCounts,
    /// The other words.
    #[serde(skip_serializing_if = "ArcCounts::is_empty")]
    pub unknown: ArcCounts,
}

/// A number of tokens, and how many of their arcs were right.
///
/// It is serialised as the number of tokens and the three percentages.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(into = "Percentages")]
pub struct ArcCounts {
    /// The tokens that were scored.
    pub tokens: u64,
    /// Those with both the right head and the right label.
    pub right_arcs: u64,
    /// Those with the right head.
    pub right_heads: u64,
    /// Those with the right label.
    pub right_labels: u64,
}

impl ArcCounts {
    pub(super) fn of_token(is_head_right: bool, is_label_right: bool) -> Self {
        Self {
            tokens: 1,
            right_arcs: u64::from(is_head_right && is_label_right),
            right_heads: u64::from(is_head_right),
            right_labels: u64::from(is_label_right),
        }
    }

    /// The labelled attachment score: the percentage of tokens with the right head and label.
    pub fn las(&self) -> f64 {
        percentage(self.right_arcs, self.tokens)
    }

    /// The unlabelled attachment score: the percentage of tokens with the right head.
    pub fn uas(&self) -> f64 {
        percentage(self.right_heads, self.tokens)
    }

    /// The percentage of tokens with the right label.
    pub fn label_accuracy(&self) -> f64 {
        percentage(self.right_labels, self.tokens)
    }

    /// Whether no token was scored.
    pub fn is_empty(&self) -> bool {
        self.tokens == 0
    }
}

impl AddAssign for ArcCounts {
    fn add_assign(&mut self, other: Self) {
        self.tokens += other.tokens;
        self.right_arcs += other.right_arcs;
        self.right_heads += other.right_heads;
        self.right_labels += other.right_labels;
    }
}

#[derive(Serialize)]
struct Percentages {
    tokens: u64,
    las: f64,
    uas: f64,
    label_accuracy: f64,
}

impl From<ArcCounts> for Percentages {
    fn from(counts: ArcCounts) -> Self {
        Self {
            tokens: counts.tokens,
            las: counts.las(),
            uas: counts.uas(),
            label_accuracy: counts.label_accuracy(),
        }
    }
}
