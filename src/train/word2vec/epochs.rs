//! Sets the network up, and runs the epochs.

use super::Word2vec;
use super::rows::SharedRows;
use super::spool::Spool;
use super::worker::{Network, SENTENCE_END, Worker};
use crate::corpus::{BOUNDARY, Corpus, Vocabulary};
use crate::memory::ensure_memory;
use crate::progress::Stage;
use crate::random::Random;
use crate::vectors::{Matrix, Vectors};
use crate::{Error, Key, Result};
use rand::{RngExt, SeedableRng};
use rand_distr::weighted::WeightedAliasIndex;
use rayon::prelude::*;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Negative samples are drawn by the words' counts to this power.
const NEGATIVE_POWER: f64 = 0.75;
/// A value past this means that the training has diverged.
const LARGEST_VALUE: f32 = 1e6;
/// The chance of keeping a word that is never thinned out.
const ALWAYS: u32 = 1 << 31;

impl Word2vec {
    pub(super) fn train(&self, corpus: Corpus<'_>, key: Key) -> Result<Vectors> {
        let (spool, tally) = Spool::of(corpus, &key)?;
        let (all_words, ranks) = tally.ranked();
        let Vocabulary { words, counts, .. } = all_words.frequent(self.min_count)?;
        key.ensure_used(&all_words.words)?;
        ensure_memory(
            &[Matrix::bytes(words.len(), self.dim); 2],
            "the vectors",
            "lower [dim] or raise [min_count]",
        )?;

        let mut random = Random::seed_from_u64(self.seed);
        let mut rows = self.first_rows(words.len(), &mut random);
        let mut targets = Matrix::zeros(words.len(), self.dim);
        let weight = |&count: &u64| libm::pow(count as f64, NEGATIVE_POWER);
        let weights = counts.iter().map(weight).collect();
        let network = Network {
            options: self,
            inputs: SharedRows::new(&mut rows),
            targets: SharedRows::new(&mut targets),
            sampling: self.sampling(&counts, &ranks),
            negatives: WeightedAliasIndex::new(weights).map_err(std::io::Error::other)?,
        };
        self.run_epochs(&network, &spool, &mut random)?;
        drop(network);
        if !rows
            .values()
            .iter()
            .all(|value| value.abs() < LARGEST_VALUE)
        {
            return Err(Error::options("training diverged; lower [alpha]"));
        }
        Ok(Vectors {
            words,
            dimensions: self.dim,
            rows,
            key,
            counts,
            options: self.recorded().0,
        })
    }

    fn first_rows(&self, words: usize, random: &mut Random) -> Matrix {
        let mut rows = Matrix::zeros(words, self.dim);
        for word in 0..words {
            let row = &mut rows.row_mut(word)[..self.dim];
            row.fill_with(|| random.random_range(-1.0..1.0) / self.dim as f32);
        }
        rows
    }

    /// For each number in the spool, its row and word2vec's chance of keeping it, out of
    /// [`ALWAYS`].
    fn sampling(&self, counts: &[u64], ranks: &[u32]) -> Vec<(u32, u32)> {
        let threshold = self.sample * counts.iter().sum::<u64>() as f64;
        let chance = |&count: &u64| match threshold / count as f64 {
            0.0 => ALWAYS,
            ratio => ((ratio.sqrt() + ratio).min(1.0) * f64::from(ALWAYS)) as u32,
        };
        let entry = |&rank: &u32| {
            if rank == BOUNDARY {
                return (SENTENCE_END, ALWAYS);
            }
            // A word under the minimum count has no count here, and is never kept.
            let row = rank - 1;
            (row, counts.get(row as usize).map_or(0, chance))
        };
        ranks.iter().map(entry).collect()
    }

    /// The workers take stretches of the corpus in turn, at a falling learning rate.
    fn run_epochs(&self, network: &Network<'_>, spool: &Spool, random: &mut Random) -> Result<()> {
        let stretch = (spool.length() / 64).clamp(1 << 10, 1 << 14);
        let turns_per_epoch = spool.length().div_ceil(stretch);
        let turns = turns_per_epoch * self.epochs as u64;
        let next_turn = AtomicU64::new(0);
        let meter = self.reporter.start(Stage::Training, Some(turns));
        let work = |random: Random| {
            let mut worker = Worker::new(network, random);
            let mut numbers = Vec::new();
            loop {
                let turn = next_turn.fetch_add(1, Relaxed);
                if turn >= turns {
                    return Ok(());
                }
                spool.read(turn % turns_per_epoch * stretch, stretch, &mut numbers)?;
                let rate = self.first_rate() * (1.0 - turn as f64 / turns as f64);
                worker.train(&mut numbers, rate as f32);
                meter.advance(1)?;
            }
        };
        let threads = if self.is_parallel {
            rayon::current_num_threads()
        } else {
            1
        };
        let generators: Vec<Random> = (0..threads).map(|_| Random::from_rng(random)).collect();
        generators
            .into_par_iter()
            .with_max_len(1)
            .try_for_each(work)
    }
}
