//! word2vec: skip-gram and CBOW with negative sampling.
//!
//! The corpus is read once, into a temporary file of word numbers. Epochs go through that, so memory does not
//! grow with the corpus, and standard input or a slow format costs nothing more.

mod kernel;
mod rows;
mod worker;

use crate::Error;
use crate::corpus::{BOUNDARY, Corpus, Vocabulary};
use crate::limits::{MAX_DIMENSIONS, ensure_memory};
use crate::progress::Progress;
use crate::random::Random;
use crate::settings::fraction;
use crate::vectors::Matrix;
use crate::vectors::Vectors;
use crate::{Locate, Result, invalid};
use clap::builder::RangedU64ValueParser as Ranged;
use rand::{RngExt, SeedableRng};
use rand_distr::weighted::WeightedAliasIndex;
use rayon::prelude::*;
use rows::SharedRows;
use std::fs::File;
use std::io::Write;
use std::os::unix::fs::FileExt;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use worker::{END, Network, Worker};

/// What predicts what.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Model {
    /// Each neighbour predicts the word
    #[value(alias = "skip-gram")]
    Skipgram,
    /// The neighbours' mean predicts the word
    Cbow,
}

/// How vectors are trained.
#[derive(Clone, Debug, clap::Args)]
#[command(about = None, long_about = None, next_help_heading = "Embedding")]
pub struct EmbedOptions {
    /// The model
    #[arg(long, default_value = "skipgram")]
    pub model: Model,
    /// The length of each vector
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = Ranged::<usize>::new().range(1..=MAX_DIMENSIONS as u64))]
    pub dim: usize,
    /// The most neighbours on each side
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = Ranged::<usize>::new().range(1..=1000))]
    pub window: usize,
    /// Negative samples for each word
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = Ranged::<usize>::new().range(1..=1000))]
    pub negative: usize,
    /// Thin out words whose share of the corpus is above this; 0 keeps all
    #[arg(long, value_name = "X", default_value_t = 1e-3, value_parser = fraction)]
    pub sample: f64,
    /// Passes over the corpus
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = crate::settings::positive::<u64>())]
    pub epochs: u64,
    /// The first learning rate [default: 0.025, or 0.05 for CBOW]
    #[arg(long, value_name = "X", value_parser = fraction)]
    pub alpha: Option<f64>,
    /// Leave rarer words out
    #[arg(long, value_name = "N", default_value_t = 5)]
    pub min_count: u64,
    /// The seed
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub seed: u64,
}

impl EmbedOptions {
    /// Trains a vector for each word that is frequent enough, and returns those with the words' counts.
    ///
    /// One thread gives the same vectors for the same seed. Several do not.
    pub fn embed(&self, corpus: &Corpus, threads: usize) -> Result<(Vectors, Vec<u64>)> {
        corpus.ensure_named()?;
        if let Some(path) = corpus
            .files
            .iter()
            .find(|path| crate::counts::is_count_file(path))
        {
            return Err(invalid!(
                "a count file has no word order to learn vectors from; give the corpus"
            )
            .at(path.as_path()));
        }
        let spool_place = format!(
            "a temporary file in {} (set TMPDIR to move it)",
            std::env::temp_dir().display()
        );
        let mut spool = tempfile::tempfile().at(spool_place.clone())?;
        let spill = |(): &mut (), piece: crate::corpus::Piece| {
            spool
                .write_all(bytemuck::cast_slice(&piece.numbers))
                .map_err(|error| crate::Error::from(error).at(spool_place.clone()))
        };
        let key = corpus.key.key()?;
        let (all_words, places) = corpus.encode(&key, || (), |(), _| (), spill)?.0.ranked();
        let Vocabulary { words, counts } = all_words.frequent(self.min_count)?;
        key.ensure_used(&all_words.words)?;
        ensure_memory(
            &[Matrix::bytes(words.len(), self.dim); 2],
            "the vectors",
            "lower [dim] or raise [min_count]",
        )?;

        let mut random = Random::seed_from_u64(self.seed);
        let (mut rows, mut targets) = (
            Matrix::zeros(words.len(), self.dim),
            Matrix::zeros(words.len(), self.dim),
        );
        for word in 0..words.len() {
            rows.row_mut(word)[..self.dim]
                .fill_with(|| random.random_range(-1.0..1.0) / self.dim as f32);
        }
        let weights = counts
            .iter()
            .map(|&count| libm::pow(count as f64, 0.75))
            .collect();
        let network = Network {
            options: self,
            inputs: SharedRows::new(&mut rows),
            targets: SharedRows::new(&mut targets),
            sampling: self.sampling(&counts, &places),
            negatives: WeightedAliasIndex::new(weights).map_err(std::io::Error::other)?,
        };
        self.train(
            &network,
            &spool,
            (0..threads)
                .map(|_| Random::from_rng(&mut random))
                .collect(),
        )
        .at(spool_place)?;
        drop(network);
        if !rows.values().iter().all(|value| value.abs() < 1e6) {
            return Err(Error::invalid("training diverged", "lower [alpha]"));
        }
        Ok((
            Vectors {
                words,
                dimensions: self.dim,
                rows,
            },
            counts,
        ))
    }

    /// For each word number: its row, and word2vec's chance of keeping it, out of 2^31.
    fn sampling(&self, counts: &[u64], places: &[u32]) -> Vec<(u32, u32)> {
        const ALWAYS: u32 = 1 << 31;
        let threshold = self.sample * counts.iter().sum::<u64>() as f64;
        let chance = |count: u64| match threshold / count as f64 {
            0.0 => ALWAYS,
            ratio => ((ratio.sqrt() + ratio).min(1.0) * f64::from(ALWAYS)) as u32,
        };
        let entry = |&place: &u32| match place {
            BOUNDARY => (END, ALWAYS),
            place => (
                place - 1,
                counts
                    .get(place as usize - 1)
                    .map_or(0, |&count| chance(count)),
            ),
        };
        places.iter().map(entry).collect()
    }

    /// Runs one worker for each generator. They take stretches of the corpus in turn, at a falling rate.
    fn train(
        &self,
        network: &Network<'_>,
        spool: &File,
        generators: Vec<Random>,
    ) -> std::io::Result<()> {
        let length = spool.metadata()?.len() / 4;
        let stretch = (length / 64).clamp(1 << 10, 1 << 14);
        let (per_epoch, next) = (length.div_ceil(stretch), AtomicU64::new(0));
        let total = per_epoch * self.epochs;
        let first_rate = self.alpha.unwrap_or(if self.model == Model::Cbow {
            0.05
        } else {
            0.025
        });
        let progress = Progress::start("training", Some(total));
        generators
            .into_par_iter()
            .with_max_len(1)
            .try_for_each(|random| {
                let (mut worker, mut numbers) = (Worker::new(network, random), Vec::new());
                for turn in std::iter::repeat_with(|| next.fetch_add(1, Relaxed))
                    .take_while(|&turn| turn < total)
                {
                    let start = turn % per_epoch * stretch;
                    numbers.resize(stretch.min(length - start) as usize, 0u32);
                    spool.read_exact_at(bytemuck::cast_slice_mut(&mut numbers), 4 * start)?;
                    worker.train(
                        &mut numbers,
                        (first_rate * (1.0 - turn as f64 / total as f64)) as f32,
                    );
                    progress.advance(1);
                }
                Ok(())
            })
    }
}
