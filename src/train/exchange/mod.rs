//! Exchange clustering: take each word in turn, and move it to the class that suits it best.
//!
//! Words are scored a batch at a time against the same counts, in parallel, and then moved in order. Batches
//! and noise depend only on the seed, so the number of threads cannot change the result.

mod classes;
#[cfg(test)]
mod tests;

use super::brown::{self, Hierarchy, number_by_first_word};
use super::graph::{FIXED, Graph};
use super::vacancies::Vacancies;
use crate::Result;
use crate::progress::Progress;
use crate::random::Random;
use classes::{Classes, Proposal, Scratch};
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

const DEFAULT_PASSES: u32 = 50;
/// The share of the passes after which the temperature is zero.
const COOLING: f64 = 0.9;
/// The rarest words, which make up this share of the tokens, are most of the work and little of the objective.
const RARE_SHARE: f64 = 0.1;
/// While it is hot, they are visited only this often at the least. That also ends higher than visiting them always.
const RAREST_VISITS: u32 = 6;
const NOISE_OFFSETS: usize = 1 << 12;

/// How Exchange searches.
#[derive(Clone, Debug, clap::Args)]
#[command(about = None, long_about = None)]
pub struct ExchangeOptions {
    /// Passes over the vocabulary [default: 50]
    #[arg(long, value_name = "N")]
    pub passes: Option<u32>,
    /// The noise that annealing starts with, in nats a bigram [default: by the number of clusters]
    #[arg(long, value_name = "X", value_parser = crate::settings::fraction)]
    pub temperature: Option<f64>,
    /// Make only moves that gain, and stop when there are none
    #[arg(long, conflicts_with = "temperature")]
    pub greedy: bool,
    /// Stochastic Exchange: no annealing, and this share of moves made at random
    #[arg(long, value_name = "SHARE", num_args = 0..=1, default_missing_value = "0.05", value_parser = crate::settings::fraction,
          conflicts_with_all = ["temperature", "greedy"])]
    pub stochastic: Option<f64>,
}

/// The state after a pass.
pub struct Pass<'a> {
    /// Counted from 1.
    pub number: u32,
    /// The words that changed class.
    pub moves: usize,
    classes: &'a Classes<'a>,
}

impl Pass<'_> {
    /// The mutual information of adjacent classes, in bits.
    pub fn ami(&self) -> f64 {
        self.classes.mutual_information()
    }

    /// Each word's cluster, numbered by its commonest word.
    pub fn clusters(&self) -> Vec<u32> {
        number_by_first_word(&self.classes.class_of[FIXED..], self.classes.count).0
    }
}

/// What makes one pass stray from the best move.
struct Noise<'a> {
    /// Gumbel noise, of which each word takes a stretch.
    table: &'a [f32],
    temperature: f32,
    random_share: f64,
    seed: u64,
}

impl ExchangeOptions {
    fn passes(&self) -> u32 {
        self.passes.unwrap_or(DEFAULT_PASSES)
    }

    fn temperature(&self, pass: u32, clusters: usize) -> f32 {
        // Fitted to the best starts measured: 0.2 for 100 clusters, and 0.11 for 800.
        let start = self
            .temperature
            .unwrap_or((0.75 * libm::pow(clusters as f64, -0.29)).min(0.3));
        let left = 1.0 - f64::from(pass) / (COOLING * f64::from(self.passes()));
        if self.greedy || self.stochastic.is_some() {
            0.0
        } else {
            (start * left.max(0.0)) as f32
        }
    }

    /// The batches that a pass visits.
    fn due<'a>(
        &self,
        pass: u32,
        clusters: usize,
        batches: &'a [Batch],
    ) -> impl Iterator<Item = &'a Batch> + use<'a> {
        let is_hot = pass > 1 && self.temperature(pass, clusters) > 0.0;
        let period = if is_hot {
            (self.passes() / 6).clamp(1, RAREST_VISITS)
        } else {
            1
        };
        batches
            .iter()
            .zip(pass..)
            .filter(move |(batch, turn)| !batch.is_rare || turn % period == 0)
            .map(|(batch, _)| batch)
    }
}

/// Words that are scored against the same counts.
struct Batch {
    words: Range<usize>,
    effort: u64,
    is_rare: bool,
}

/// Clusters the graph's words, of which there must be at least `clusters`. `start` has each word's first class.
pub fn cluster(
    graph: &Graph,
    clusters: usize,
    start: Option<&[Option<u32>]>,
    (options, seed): (&ExchangeOptions, u64),
    mut after_pass: impl FnMut(&Pass<'_>) -> Result<()>,
) -> Result<Hierarchy> {
    let mut random = Random::seed_from_u64(seed);
    let mut classes = Classes::new(
        graph,
        first_classes(graph.words().len(), clusters, start, &mut random),
        clusters,
    );
    let gumbel = |_| -libm::log(-libm::log(random.random_range(f64::EPSILON..1.0))) as f32;
    let table: Vec<f32> = (0..NOISE_OFFSETS + classes.stride()).map(gumbel).collect();
    let scratch: Vec<_> = (0..rayon::current_num_threads())
        .map(|_| Mutex::new(classes.scratch()))
        .collect();
    let batches = batches(graph, clusters);
    let all_due = (1..=options.passes()).flat_map(|pass| options.due(pass, clusters, &batches));
    let progress = Progress::start("clustering", Some(all_due.map(|batch| batch.effort).sum()));
    for number in 1..=options.passes() {
        let noise = Noise {
            table: &table,
            temperature: options.temperature(number, clusters),
            random_share: options.stochastic.unwrap_or(0.0),
            seed: random.random(),
        };
        let mut moves = 0;
        // Inside the pool, handing out a batch does not have to wake this thread.
        rayon::scope(|_| {
            for batch in options.due(number, clusters, &batches) {
                moves += improve(&mut classes, batch.words.clone(), &noise, &scratch);
                progress.advance(batch.effort);
            }
        });
        after_pass(&Pass {
            number,
            moves,
            classes: &classes,
        })?;
        if moves == 0 && noise.temperature == 0.0 && options.stochastic.is_none() {
            break;
        }
    }
    drop(progress);
    let (numbers, number_of) = number_by_first_word(&classes.class_of[FIXED..], classes.count);
    Ok(Hierarchy {
        clusters: numbers,
        merges: brown::cluster(&classes.into_graph(&number_of), clusters).merges,
    })
}

/// Words take their class from `start` or at random, and the commonest then fill any class that is left empty.
fn first_classes(
    words: usize,
    clusters: usize,
    start: Option<&[Option<u32>]>,
    random: &mut Random,
) -> Vec<u32> {
    let given = |word: usize| {
        start.map_or((word < clusters).then_some(word as u32), |start| {
            start[word]
        })
    };
    let mut classes: Vec<u32> = (0..words)
        .map(|word| given(word).unwrap_or_else(|| random.random_range(0..clusters as u32)))
        .collect();
    let mut vacancies = Vacancies::among(clusters, classes.iter().copied());
    classes.iter_mut().for_each(|class| vacancies.offer(class));
    classes
}

/// Batches are short where words are frequent, since those change the counts that their neighbours are scored on.
fn batches(graph: &Graph, clusters: usize) -> Vec<Batch> {
    let end = graph.words().end;
    let from = move |start: usize| {
        (start < end).then(|| start..end.min(start + (start / 32).clamp(4, 512)))
    };
    let tokens = |words: Range<usize>| graph.unigrams[words].iter().sum::<u64>() as f64;
    let total = tokens(graph.words());
    let mut left = total;
    let batch = |words: Range<usize>| {
        let is_rare = left < RARE_SHARE * total;
        left -= tokens(words.clone());
        Batch {
            effort: words.clone().map(|word| graph.effort(word, clusters)).sum(),
            words,
            is_rare,
        }
    };
    std::iter::successors(from(FIXED), move |batch| from(batch.end))
        .map(batch)
        .collect()
}

/// Scores a batch and makes its moves. Returns their number.
fn improve(
    classes: &mut Classes<'_>,
    batch: Range<usize>,
    noise: &Noise<'_>,
    scratch: &[Mutex<Scratch>],
) -> usize {
    let own_scratch = || {
        scratch[rayon::current_thread_index().unwrap_or(0)]
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    };
    let propose = |scratch: &mut Scratch, word: usize| {
        let mut random = Random::seed_from_u64(noise.seed ^ word as u64);
        if random.random_bool(noise.random_share) {
            return Proposal {
                class: random.random_range(FIXED as u32..classes.count as u32),
                luck: f32::INFINITY,
            };
        }
        let gumbel = &noise.table[random.random_range(0..NOISE_OFFSETS as u32) as usize..];
        classes.best_for(word, noise.temperature, gumbel, scratch)
    };
    let mut proposals = vec![
        Proposal {
            class: 0,
            luck: 0.0
        };
        batch.len()
    ];
    let part = batch.len().div_ceil(16);
    proposals
        .par_chunks_mut(part)
        .enumerate()
        .for_each(|(index, proposals)| {
            let scratch = &mut own_scratch();
            proposals
                .iter_mut()
                .zip(batch.start + index * part..)
                .for_each(|(proposal, word)| *proposal = propose(scratch, word));
        });
    let scratch = &mut own_scratch();
    batch
        .zip(proposals)
        .filter(|&(word, proposal)| classes.try_move(word, proposal, scratch))
        .count()
}
