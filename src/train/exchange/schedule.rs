//! How hot each pass of Exchange is, and which words it visits.

use super::Search;
use crate::train::graph::{FIXED, Graph};
use std::ops::Range;

/// The share of the passes after which the temperature is zero.
const COOLING: f64 = 0.9;
/// The rarest words, which have this share of the tokens, are most of the work and little of the
/// objective.
const RARE_SHARE: f64 = 0.1;
/// While the temperature is above zero, those are visited once in up to this many passes. That
/// also reaches a higher objective than visiting them always.
const LONGEST_PERIOD: u32 = 6;
/// They are still visited in at least this many passes.
const FEWEST_VISITS: u32 = 6;

pub struct Schedule {
    pub search: Search,
    pub passes: u32,
    pub clusters: usize,
}

/// Words that are scored against the same counts.
pub struct Batch {
    pub words: Range<usize>,
    pub effort: u64,
    is_rare: bool,
}

impl Schedule {
    /// The temperature falls linearly, and is zero in the last passes.
    pub fn temperature(&self, pass: u32) -> f32 {
        let start = match self.search {
            // This fits the best starts that were measured: 0.2 for 100 clusters, and 0.11 for 800.
            Search::Annealing => (0.75 * libm::pow(self.clusters as f64, -0.29)).min(0.3),
            Search::AnnealingFrom(start) => start,
            Search::Greedy | Search::Stochastic(_) => 0.0,
        };
        let left = 1.0 - f64::from(pass) / (COOLING * f64::from(self.passes));
        (start * left.max(0.0)) as f32
    }

    /// The pass from which spelling counts. Annealing first lets context shape the classes.
    pub fn first_with_spelling(&self) -> u32 {
        if self.temperature(1) > 0.0 {
            self.passes / 2 + 1
        } else {
            1
        }
    }

    /// The share of the moves that are made at random.
    pub fn random_share(&self) -> f64 {
        match self.search {
            Search::Stochastic(share) => share,
            _ => 0.0,
        }
    }

    /// Whether later passes would change nothing, if this one has moved no word.
    pub fn is_settled(&self, pass: u32) -> bool {
        self.temperature(pass) == 0.0 && !matches!(self.search, Search::Stochastic(_))
    }

    /// The batches that a pass visits.
    pub fn due<'a>(
        &self,
        pass: u32,
        batches: &'a [Batch],
    ) -> impl Iterator<Item = &'a Batch> + use<'a> {
        let is_hot = pass > 1 && self.temperature(pass) > 0.0;
        let period = if is_hot {
            (self.passes / FEWEST_VISITS).clamp(1, LONGEST_PERIOD)
        } else {
            1
        };
        batches
            .iter()
            .zip(pass..)
            .filter(move |(batch, turn)| !batch.is_rare || turn % period == 0)
            .map(|(batch, _)| batch)
    }

    /// Batches are short where words are frequent, since those change the counts that their
    /// neighbours are scored on.
    pub fn batches(&self, graph: &Graph) -> Vec<Batch> {
        let tokens = |words: Range<usize>| graph.unigrams[words].iter().sum::<u64>() as f64;
        let total = tokens(graph.words());
        let end = graph.words().end;
        let mut batches = Vec::new();
        let mut tokens_left = total;
        let mut start = FIXED;
        while start < end {
            let length = (start / 32).clamp(4, 512);
            let words = start..end.min(start + length);
            let efforts = words.clone().map(|word| graph.effort(word, self.clusters));
            batches.push(Batch {
                words: words.clone(),
                effort: efforts.sum(),
                is_rare: tokens_left < RARE_SHARE * total,
            });
            start = words.end;
            tokens_left -= tokens(words);
        }
        batches
    }
}
