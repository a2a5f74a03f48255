//! One thread's training: subsampling, windows and negatives.

use super::kernel::{Example, TARGETS, gradients_length, step};
use super::rows::{LockedRow, SharedRows};
use super::{Model, Word2vec};
use crate::random::Random;
use crate::simd::level;
use crate::vectors::Matrix;
use crate::vectors::dense::add_scaled_with;
use fearless_simd::{Simd, dispatch};
use rand::distr::Distribution;
use rand::{Rng, RngExt};
use rand_distr::weighted::WeightedAliasIndex;

/// Stands in place of a word's row to mark the end of a sentence.
pub const SENTENCE_END: u32 = u32::MAX;
/// A word's input row is fetched this many words before it can enter a window.
const PREFETCH_DISTANCE: usize = 2;

/// What all threads share.
pub struct Network<'a> {
    pub options: &'a Word2vec,
    /// Each word's vector as part of a context. These are the result of training.
    pub inputs: SharedRows<'a>,
    /// Each word's vector as the word to predict.
    pub targets: SharedRows<'a>,
    /// For each word number of the corpus: its row, and its chance in 2^31 of being kept.
    pub sampling: Vec<(u32, u32)>,
    /// The distribution that negative samples are drawn from.
    pub negatives: WeightedAliasIndex<f64>,
}

pub struct Worker<'n, 'a> {
    network: &'n Network<'a>,
    random: Random,
    /// The input rows of the words around the current one.
    context: Vec<LockedRow<'n, 'a>>,
    gradients: Vec<f32>,
    /// Rows that stand in for missing targets, since the kernel takes a fixed number.
    padding_targets: Matrix,
    /// One row, with CBOW's mean of the context.
    mean: Matrix,
    /// That mean as it was before it was trained.
    old_mean: Matrix,
}

impl<'n, 'a> Worker<'n, 'a> {
    pub fn new(network: &'n Network<'a>, random: Random) -> Self {
        let options = network.options;
        Self {
            network,
            random,
            context: Vec::new(),
            gradients: vec![0.0; gradients_length(2 * options.window)],
            padding_targets: Matrix::zeros(TARGETS, options.dim),
            mean: Matrix::zeros(1, options.dim),
            old_mean: Matrix::zeros(1, options.dim),
        }
    }

    /// Trains on a stretch of the corpus's word numbers, and overwrites them.
    pub fn train(&mut self, numbers: &mut [u32], rate: f32) {
        let words = self.subsample(numbers);
        // Drawing all the targets first lets each step prefetch the rows of the next.
        let targets = self.draw_targets(words);
        dispatch!(level(), simd => self.train_with(simd, words, &targets, rate));
    }

    /// Drops words at random, and returns the rows of the rest in place of the first numbers.
    fn subsample<'b>(&mut self, numbers: &'b mut [u32]) -> &'b [u32] {
        let mut kept = 0;
        for index in 0..numbers.len() {
            let (row, chance) = self.network.sampling[numbers[index] as usize];
            let draw = self.random.next_u32() >> 1;
            // Always storing, and advancing only for a kept word, spares an unpredictable branch.
            numbers[kept] = row;
            kept += usize::from(draw < chance);
        }
        &numbers[..kept]
    }

    /// Lists each word, followed by its negative samples.
    fn draw_targets(&mut self, words: &[u32]) -> Vec<u32> {
        let network = self.network;
        let negatives = network.options.negative;
        let mut targets = Vec::with_capacity(words.len() * (1 + negatives));
        for &word in words {
            if word != SENTENCE_END {
                targets.push(word);
                let draw = |_| network.negatives.sample(&mut self.random) as u32;
                targets.extend((0..negatives).map(draw));
            }
        }
        targets
    }

    #[inline(always)]
    fn train_with<S: Simd>(&mut self, simd: S, words: &[u32], mut all_targets: &[u32], rate: f32) {
        let network = self.network;
        let targets_per_word = 1 + network.options.negative;
        let mut upcoming_words = words
            .iter()
            .skip(network.options.window + PREFETCH_DISTANCE)
            .filter(|&&word| word != SENTENCE_END);
        for sentence in words.split(|&word| word == SENTENCE_END) {
            for position in 0..sentence.len() {
                let (targets, later_targets) = all_targets.split_at(targets_per_word);
                all_targets = later_targets;
                for &row in later_targets.iter().take(targets_per_word) {
                    network.targets.prefetch(row);
                }
                if let Some(&row) = upcoming_words.next() {
                    network.inputs.prefetch(row);
                }

                self.lock_context(sentence, position);
                if !self.context.is_empty() {
                    self.train_context(simd, targets, rate);
                }
                // Dropping the rows unlocks them.
                self.context.clear();
            }
        }
    }

    /// Locks the input rows in a window of random size around a position.
    #[inline(always)]
    fn lock_context(&mut self, sentence: &[u32], position: usize) {
        let network = self.network;
        let radius = self.random.random_range(1..=network.options.window as u32) as usize;
        let before = &sentence[position.saturating_sub(radius)..position];
        let after = &sentence[position + 1..sentence.len().min(position + 1 + radius)];
        for &word in before.iter().chain(after) {
            if let Some(row) = network.inputs.try_lock(word) {
                self.context.push(row);
            }
        }
    }

    /// Trains the context to tell the first target, which is the word that was seen, from the rest.
    #[inline(always)]
    fn train_context<S: Simd>(&mut self, simd: S, targets: &[u32], rate: f32) {
        let network = self.network;
        let is_cbow = network.options.model == Model::Cbow;
        if is_cbow {
            self.average_context(simd);
        }
        let seen_word = targets[0];
        for (group, rows) in targets.chunks(TARGETS).enumerate() {
            let mut locked = [const { None }; TARGETS];
            let mut examples = [Example::default(); TARGETS];
            for (index, &row) in rows.iter().enumerate() {
                let is_positive = group == 0 && index == 0;
                // As in word2vec, a negative sample that is the seen word is skipped.
                if is_positive || row != seen_word {
                    locked[index] = network.targets.try_lock(row);
                }
                examples[index] = Example {
                    label: f32::from(is_positive),
                    rate: if locked[index].is_some() { rate } else { 0.0 },
                };
            }
            // Negative samples alone would only push the context away from every word.
            let lacks_positive = group == 0 && locked[0].is_none();
            if lacks_positive {
                return;
            }
            self.train_group(simd, &mut locked, examples);
        }
        if is_cbow {
            self.add_mean_update_to_context(simd);
        }
    }

    /// Runs the kernel on one group of targets.
    #[inline(always)]
    fn train_group<S: Simd>(
        &mut self,
        simd: S,
        locked: &mut [Option<LockedRow<'n, 'a>>; TARGETS],
        examples: [Example; TARGETS],
    ) {
        let stride = self.padding_targets.stride();
        let padding = self.padding_targets.values_mut().chunks_exact_mut(stride);
        let mut targets: [&mut [f32]; TARGETS] = Default::default();
        for ((target, locked), padding) in targets.iter_mut().zip(locked).zip(padding) {
            *target = match locked {
                Some(row) => row.as_mut(),
                None => padding,
            };
        }
        let dimensions = self.network.options.dim;
        let gradients = &mut self.gradients;
        match self.network.options.model {
            Model::Skipgram => {
                let inputs = &mut self.context;
                step(simd, dimensions, inputs, targets, examples, gradients);
            }
            Model::Cbow => {
                let inputs = &mut [self.mean.values_mut()];
                step(simd, dimensions, inputs, targets, examples, gradients);
            }
        }
    }

    /// Computes CBOW's one input, which is the mean of the context's rows.
    #[inline(always)]
    fn average_context<S: Simd>(&mut self, simd: S) {
        let share = 1.0 / self.context.len() as f32;
        let old_mean = self.old_mean.values_mut();
        old_mean.fill(0.0);
        for row in &mut self.context {
            add_scaled_with(simd, old_mean, share, row.as_mut());
        }
        self.mean.values_mut().copy_from_slice(old_mean);
    }

    /// Adds all that training has changed in CBOW's mean to each of the context's rows.
    #[inline(always)]
    fn add_mean_update_to_context<S: Simd>(&mut self, simd: S) {
        let update = self.mean.values_mut();
        add_scaled_with(simd, update, -1.0, self.old_mean.values());
        for row in &mut self.context {
            add_scaled_with(simd, row.as_mut(), 1.0, update);
        }
    }
}
