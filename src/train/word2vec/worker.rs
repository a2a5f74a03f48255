//! One thread's training: subsampling, windows and negatives.

use super::kernel::{Lesson, TARGETS, gradient_room, step};
use super::rows::{Lent, SharedRows};
use super::{Model, Word2vec};

use crate::random::Random;
use crate::simd::level;
use crate::vectors::Matrix;
use crate::vectors::dense::add_scaled_with;
use fearless_simd::{Simd, dispatch};
use rand::distr::Distribution;
use rand::{Rng, RngExt};
use rand_distr::weighted::WeightedAliasIndex;

/// Marks a sentence's end among rows.
pub const END: u32 = u32::MAX;

/// What all threads share.
pub struct Network<'a> {
    pub options: &'a Word2vec,
    pub inputs: SharedRows<'a>,
    pub targets: SharedRows<'a>,
    /// For each word number of the corpus: its row, and its chance in 2^31 of being kept.
    pub sampling: Vec<(u32, u32)>,
    pub negatives: WeightedAliasIndex<f64>,
}

pub struct Worker<'n, 'a> {
    network: &'n Network<'a>,
    random: Random,
    context: Vec<Lent<'n, 'a>>,
    gradients: Vec<f32>,
    /// Rows that stand in for missing targets.
    fillers: Matrix,
    /// CBOW's mean of the context, before and after a step.
    means: Matrix,
}

impl<'n, 'a> Worker<'n, 'a> {
    pub fn new(network: &'n Network<'a>, random: Random) -> Self {
        let Word2vec { dim, window, .. } = *network.options;
        let gradients = vec![0.0; gradient_room(2 * window)];
        Self {
            network,
            random,
            context: Vec::new(),
            gradients,
            fillers: Matrix::zeros(TARGETS, dim),
            means: Matrix::zeros(2, dim),
        }
    }

    /// Trains on a stretch of the corpus, whose numbers it uses up.
    pub fn train(&mut self, numbers: &mut [u32], rate: f32) {
        let mut kept = 0;
        for index in 0..numbers.len() {
            let (row, chance) = self.network.sampling[numbers[index] as usize];
            numbers[kept] = row;
            kept += usize::from(self.random.next_u32() >> 1 < chance);
        }
        // Drawing all the targets first lets each step fetch the rows of the next.
        let per_word = 1 + self.network.options.negative;
        let mut targets = Vec::with_capacity(kept * per_word);
        for &word in numbers[..kept].iter().filter(|&&word| word != END) {
            targets.push(word);
            targets.extend(
                (1..per_word).map(|_| self.network.negatives.sample(&mut self.random) as u32),
            );
        }
        dispatch!(level(), simd => self.train_with(simd, &numbers[..kept], &targets, rate));
    }

    #[inline(always)]
    fn train_with<S: Simd>(&mut self, simd: S, words: &[u32], mut all_targets: &[u32], rate: f32) {
        let Network {
            options, inputs, ..
        } = self.network;
        let per_word = 1 + options.negative;
        let mut upcoming = words
            .iter()
            .skip(options.window + 2)
            .filter(|&&word| word != END);
        for sentence in words.split(|&word| word == END) {
            for position in 0..sentence.len() {
                let targets;
                (targets, all_targets) = all_targets.split_at(per_word);
                all_targets
                    .iter()
                    .take(per_word)
                    .for_each(|&row| self.network.targets.prefetch(row));
                upcoming.next().inspect(|&&row| inputs.prefetch(row));

                let reach = self.random.random_range(1..=options.window as u32) as usize;
                let after = &sentence[position + 1..sentence.len().min(position + 1 + reach)];
                for &word in sentence[position.saturating_sub(reach)..position]
                    .iter()
                    .chain(after)
                {
                    self.context.extend(inputs.borrow(word));
                }
                if !self.context.is_empty() {
                    self.learn(simd, targets, rate);
                }
                self.context.clear();
            }
        }
    }

    /// Teaches the context to tell the first target from the others.
    #[inline(always)]
    fn learn<S: Simd>(&mut self, simd: S, targets: &[u32], rate: f32) {
        let Self {
            network,
            context,
            gradients,
            fillers,
            means,
            ..
        } = self;
        let stride = means.stride();
        let (before, mean) = means.values_mut().split_at_mut(stride);
        if network.options.model == Model::Cbow {
            before.fill(0.0);
            let share = 1.0 / context.len() as f32;
            for row in context.iter_mut() {
                add_scaled_with(simd, before, share, row.as_mut());
            }
            mean.copy_from_slice(before);
        }
        for (group, rows) in targets.chunks(TARGETS).enumerate() {
            let mut lent = [const { None }; TARGETS];
            let mut lessons = [Lesson::default(); TARGETS];
            for (place, &row) in rows.iter().enumerate() {
                let is_seen = group == 0 && place == 0;
                lent[place] = if is_seen || row != targets[0] {
                    network.targets.borrow(row)
                } else {
                    None
                };
                lessons[place] = Lesson {
                    label: f32::from(is_seen),
                    rate: if lent[place].is_some() { rate } else { 0.0 },
                };
            }
            if group == 0 && lent[0].is_none() {
                return;
            }
            let mut rows: [&mut [f32]; TARGETS] = Default::default();
            for ((row, lent), filler) in rows
                .iter_mut()
                .zip(&mut lent)
                .zip(fillers.values_mut().chunks_exact_mut(stride))
            {
                *row = lent.as_mut().map_or(filler, Lent::as_mut);
            }
            match network.options.model {
                Model::Skipgram => {
                    step(simd, network.options.dim, context, rows, lessons, gradients)
                }
                Model::Cbow => step(
                    simd,
                    network.options.dim,
                    &mut [&mut *mean],
                    rows,
                    lessons,
                    gradients,
                ),
            }
        }
        if network.options.model == Model::Cbow {
            add_scaled_with(simd, mean, -1.0, before);
            for row in context {
                add_scaled_with(simd, row.as_mut(), 1.0, mean);
            }
        }
    }
}
