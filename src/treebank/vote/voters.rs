//! The weight of each parser's vote.

use super::Weights;
use crate::error::Message;
use crate::eval::{ArcCounts, DependencyScores, DependencyScoring};
use crate::{Error, Result, Sentence, Source};
use std::collections::BTreeMap;

/// The weight of a parser that is always right. Weights are whole numbers so that ties are exact.
const FULL_WEIGHT: f64 = 1e9;

pub(super) struct Voter {
    weight: i64,
    /// The weights that take its place for words with these coarse tags.
    by_tag: BTreeMap<String, i64>,
}

/// A gold treebank, and each parser's parse of it.
#[derive(Clone, Debug)]
pub(super) struct HeldOut {
    pub gold: Source,
    pub parses: Vec<Source>,
}

/// Voters that differ only in which of them wins a tie.
pub(super) fn equal(parsers: usize) -> Vec<Voter> {
    let voter = |tie_breaker| Voter {
        weight: weight(1.0, tie_breaker),
        by_tag: BTreeMap::new(),
    };
    tie_breakers(parsers).map(voter).collect()
}

impl HeldOut {
    /// Voters that are weighted by their LAS.
    pub fn voters(&self, parsers: usize, weights: Weights) -> Result<Vec<Voter>> {
        if self.parses.len() != parsers {
            return Err(Error::options(&format!(
                "[held_out] needs the gold file and then {parsers} parses, one for each parser"
            )));
        }
        let systems = DependencyScoring::new()
            .score(self.gold.clone(), self.parses.clone())
            .map_err(in_held_out)?;
        let ranked = systems.into_iter().zip(tie_breakers(parsers));
        let voter = |(scores, tie_breaker)| Voter::scored(scores, weights, tie_breaker);
        Ok(ranked.map(voter).collect())
    }
}

impl Voter {
    fn scored(scores: DependencyScores, weights: Weights, tie_breaker: i64) -> Self {
        let weight_of = |counts: ArcCounts| weight(counts.las() / 100.0, tie_breaker);
        let mut by_tag = BTreeMap::new();
        if weights == Weights::Tag {
            for (tag, counts) in scores.by_tag {
                by_tag.insert(tag, weight_of(counts));
            }
        }
        Self {
            weight: weight_of(scores.overall),
            by_tag,
        }
    }

    #[inline]
    pub fn weight_for(&self, sentence: &Sentence, token: usize) -> i64 {
        // Reading the tag would be wasted on most voters.
        if self.by_tag.is_empty() {
            return self.weight;
        }
        let of_tag = self.by_tag.get(sentence.coarse_tag(token));
        of_tag.copied().unwrap_or(self.weight)
    }
}

/// A small extra weight for each parser, which is greater for the earlier ones.
fn tie_breakers(parsers: usize) -> impl Iterator<Item = i64> {
    (1..=parsers as i64).rev()
}

fn weight(accuracy: f64, tie_breaker: i64) -> i64 {
    (accuracy * FULL_WEIGHT) as i64 + tie_breaker
}

/// Says that an error is about the held-out files, and not about the parses that are combined.
fn in_held_out(error: Error) -> Error {
    if matches!(error, Error::Cancelled) {
        return error;
    }
    let option = Message::default().options("[held_out]: ");
    Error::Invalid(option.append(error.message()))
}
