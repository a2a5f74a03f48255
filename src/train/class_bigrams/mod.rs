//! The class bigram matrix `n`, and the scoring of a word that Brown and Exchange share.
//!
//! Both ask by how much the sum of `f(n) = n ln n` would grow if a word joined each class. In
//! `f32`, that takes one pass over a contiguous row for each class next to the word.
//! [`ClassBigrams::growth`] gives the exact answer for one class.

mod growth_rows;

pub use growth_rows::{GrowthCell, GrowthRows};

use super::graph::{LEFT, RIGHT, SIDES, opposite};
use super::kernels::LN_ERROR;
use super::profile::Profile;
use crate::Result;
use crate::entropy::growth;
use crate::memory::ensure_memory;

/// An `f32` holds every count below this exactly.
pub const F32_EXACT_LIMIT: u64 = 1 << f32::MANTISSA_DIGITS;

pub struct ClassBigrams {
    classes: usize,
    /// `n(a, b)` is at `a * classes + b`.
    exact: Vec<u64>,
    /// The same counts in `f32`. Each side and context has a row with the count of every class,
    /// and the last row is the diagonal.
    rows: GrowthRows,
}

impl ClassBigrams {
    /// Refuses a number of clusters whose matrices could not fit.
    pub fn ensure_fits(clusters: usize) -> Result<()> {
        let exact_counts = size_of::<u64>();
        let growth_rows = SIDES.len() * size_of::<GrowthCell>();
        let brown_bounds = size_of::<f64>();
        // Brown lists each unordered pair at most once, in 16 bytes.
        let brown_stale_pairs = 8;
        let bytes_per_cell = [exact_counts, growth_rows, brown_bounds, brown_stale_pairs];
        let blocks = bytes_per_cell.map(|bytes| bytes as f64 * (clusters as f64).powi(2));
        ensure_memory(&blocks, &format!("{clusters} clusters"), "lower [clusters]")
    }

    pub fn new(classes: usize) -> Self {
        Self {
            classes,
            exact: vec![0; classes * classes],
            rows: GrowthRows::new(SIDES.len() * classes + 1, classes),
        }
    }

    #[inline(always)]
    fn context_row(&self, side: usize, context: usize) -> usize {
        side * self.classes + context
    }

    #[inline(always)]
    fn diagonal_row(&self) -> usize {
        SIDES.len() * self.classes
    }

    /// The bigrams of `class` with `context` on that side of it.
    #[inline]
    pub fn get(&self, side: usize, class: usize, context: usize) -> u64 {
        let (left, right) = in_text_order(side, class, context);
        self.exact[left * self.classes + right]
    }

    /// Changes the count that [`ClassBigrams::get`] gives, and returns the old one.
    #[inline]
    pub fn add(&mut self, side: usize, class: usize, context: usize, change: i64) -> u64 {
        let (left, right) = in_text_order(side, class, context);
        let count = &mut self.exact[left * self.classes + right];
        let old = *count;
        *count = old.wrapping_add_signed(change);
        let cell = GrowthCell::new(*count);
        self.rows.set(self.context_row(RIGHT, right), left, cell);
        self.rows.set(self.context_row(LEFT, left), right, cell);
        if left == right {
            self.rows.set(self.diagonal_row(), left, cell);
        }
        old
    }

    /// Every class's count with `context` on that side of it.
    #[inline]
    pub fn with_context(&self, side: usize, context: usize) -> &[f32] {
        self.rows.counts(self.context_row(side, context))
    }

    /// [`ClassBigrams::get`] as a function of the context. It is faster for many contexts, because
    /// it reads one contiguous row.
    #[inline]
    pub fn counts_of(&self, side: usize, class: usize) -> impl Fn(usize) -> u64 {
        let row = self.with_context(opposite(side), class);
        move |context| if_exact(row[context]).unwrap_or_else(|| self.get(side, class, context))
    }

    /// A class's bigrams with itself. These too are read from one contiguous row.
    #[inline]
    pub fn diagonal(&self, class: usize) -> u64 {
        let row = self.rows.counts(self.diagonal_row());
        if_exact(row[class]).unwrap_or_else(|| self.get(RIGHT, class, class))
    }

    /// The count that [`ClassBigrams::get`] would give if the word were taken out of its `current`
    /// class.
    #[inline(always)]
    fn get_without(
        &self,
        word: &Profile,
        current: Option<usize>,
        side: usize,
        class: usize,
        context: usize,
    ) -> u64 {
        let n = self.get(side, class, context);
        let is_in_class = current == Some(class);
        let is_in_context = current == Some(context);
        if is_in_class && is_in_context {
            n - word.diagonal_count(class)
        } else if is_in_class {
            n - word.count(side, context)
        } else if is_in_context {
            n - word.count(opposite(side), class)
        } else {
            n
        }
    }

    /// How much the sum of `f(n)` grows if the word joins `class`, after it has been taken out of
    /// its `current` class, if it has one.
    #[inline(always)]
    pub fn growth(&self, word: &Profile, current: Option<usize>, class: usize) -> f64 {
        let diagonal = self.get_without(word, current, RIGHT, class, class);
        let mut sum = growth(diagonal, word.diagonal_count(class));
        for side in SIDES {
            for (context, count) in word.side(side) {
                if context != class {
                    let n = self.get_without(word, current, side, class, context);
                    sum += growth(n, count);
                }
            }
        }
        sum
    }

    /// Takes [`ClassBigrams::growth`] off the cost of every class, to within [`screening_error`].
    pub fn subtract_growth(&self, word: &Profile, current: Option<usize>, costs: &mut [f32]) {
        let Some(current) = current else {
            self.subtract_growth_of_new_word(word, costs);
            return;
        };
        // All of the current class's counts include the word, so its cost is computed exactly.
        let current_cost = costs[current] - self.growth(word, Some(current), current) as f32;
        self.subtract_growth_of_new_word(word, costs);
        self.correct_current_context(word, current, costs);
        costs[current] = current_cost;
    }

    /// Subtracts the growth as if the matrix did not count the word's bigrams yet.
    fn subtract_growth_of_new_word(&self, word: &Profile, costs: &mut [f32]) {
        let terms = word
            .cells()
            .map(|(side, context, count)| (self.context_row(side, context), count))
            .chain([(self.diagonal_row(), word.self_bigrams)]);
        self.rows.add_growth(costs, -1.0, terms);

        // Only a class with at least two of the three parts of a diagonal cell needs correcting.
        for (class, _) in word.side(RIGHT) {
            if word.count(LEFT, class) + word.self_bigrams > 0 {
                self.correct_diagonal(word, class, costs);
            }
        }
        if word.self_bigrams > 0 {
            for (class, _) in word.side(LEFT) {
                if word.count(RIGHT, class) == 0 {
                    self.correct_diagonal(word, class, costs);
                }
            }
        }
    }

    /// The word's bigrams with a class on the right, with it on the left, and with itself would all
    /// go to the class's diagonal cell. The rows gave the growth of each of those parts alone, and
    /// this replaces it with the growth of their sum.
    #[inline(always)]
    fn correct_diagonal(&self, word: &Profile, class: usize, costs: &mut [f32]) {
        let n = self.get(RIGHT, class, class);
        let right = word.count(RIGHT, class);
        let left = word.count(LEFT, class);
        let apart = growth(n, right) + growth(n, left) + growth(n, word.self_bigrams);
        let together = growth(n, word.diagonal_count(class));
        costs[class] -= (together - apart) as f32;
    }

    /// The rows for the word's `current` class as a context still count the word's bigrams. This
    /// replaces the growth that they gave with the growth from counts without the word.
    fn correct_current_context(&self, word: &Profile, current: usize, costs: &mut [f32]) {
        for side in SIDES {
            let x = word.count(side, current);
            if x == 0 {
                continue;
            }
            for (class, from_word) in word.side(opposite(side)) {
                let n = self.get(side, class, current);
                costs[class] -= (growth(n - from_word, x) - growth(n, x)) as f32;
            }
        }
    }
}

/// The left and the right class of a bigram that has `context` on that side of `class`.
#[inline(always)]
fn in_text_order(side: usize, class: usize, context: usize) -> (usize, usize) {
    if side == RIGHT {
        (class, context)
    } else {
        (context, class)
    }
}

/// The count that an `f32` holds, unless it is so large that it may have been rounded.
#[inline]
fn if_exact(count: f32) -> Option<u64> {
    (count < F32_EXACT_LIMIT as f32).then_some(u64::from(count as u32))
}

/// A bound on the error of a word's `f32` costs, where `weight` is at least its number of bigrams.
pub fn screening_error(word: &Profile, weight: u64) -> f32 {
    /// The error of all the logarithms, for each unit of weight.
    const LOGARITHM_ERROR: f32 = 2.5 * LN_ERROR;
    /// The error of one addition, for each unit of weight. A sum is under 35 times the weight.
    const ROUNDING_ERROR: f32 = 2.5e-6;
    /// Allows for the terms of a cost that are not cells of the word.
    const OTHER_TERMS: usize = 8;
    let terms = OTHER_TERMS + word.cell_count();
    weight as f32 * (LOGARITHM_ERROR + ROUNDING_ERROR * terms as f32)
}
