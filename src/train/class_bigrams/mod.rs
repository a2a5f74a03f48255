//! The class bigram matrix `n`, and the kernel that Brown and Exchange share.
//!
//! Both ask by how much the sum of `f(n) = n ln n` would grow if a word joined each class. That takes one pass
//! over a contiguous row for each class next to the word. Scores are `f32`; [`ClassBigrams::growth`] is exact.

use super::graph::SIDES;
use super::profile::Profile;
use crate::Result;
use crate::entropy::{Increase, LN_ERROR, add_growth, growth};
use crate::limits::ensure_memory;
use crate::vectors::Matrix;

/// Nearly all of a word's counts with a class are this small, and get their growth from a stored row.
const CACHED: usize = 2;
/// Terms are handed to the kernel this many at a time.
const GROUP: usize = 8;

/// Rows of counts, each followed by its rows of `f(n + x) - f(n)` for `x` up to [`CACHED`].
pub struct GrowthRows(Matrix);

impl GrowthRows {
    pub fn new(rows: usize, classes: usize) -> Self {
        let mut matrix = Matrix::zeros(rows * (CACHED + 1), classes);
        for (row, x) in (0..rows).flat_map(|row| (1..=CACHED).map(move |x| (row, x))) {
            matrix
                .row_mut(row * (CACHED + 1) + x)
                .fill(growth(0, x as u64) as f32);
        }
        Self(matrix)
    }

    /// What [`GrowthRows::set`] stores for a count.
    #[inline]
    pub fn layers(n: u64) -> [f32; CACHED + 1] {
        std::array::from_fn(|x| {
            if x == 0 {
                n as f32
            } else {
                growth(n, x as u64) as f32
            }
        })
    }

    #[inline]
    pub fn set(&mut self, row: usize, class: usize, layers: [f32; CACHED + 1]) {
        for (layer, value) in layers.into_iter().enumerate() {
            self.0.row_mut(row * (CACHED + 1) + layer)[class] = value;
        }
    }

    #[inline]
    pub fn counts(&self, row: usize) -> &[f32] {
        self.0.row(row * (CACHED + 1))
    }

    /// Adds `sign` times `f(n + x) - f(n)` for each `(row, x)`.
    #[inline]
    pub fn add_growth(
        &self,
        scores: &mut [f32],
        sign: f32,
        terms: impl Iterator<Item = (usize, u64)>,
    ) {
        let (mut cached, mut waiting) = ([&[][..]; GROUP], 0);
        terms.for_each(|(row, x)| {
            if x > CACHED as u64 {
                add_growth(
                    scores,
                    sign,
                    &[],
                    &[Increase {
                        counts: self.counts(row),
                        amount: x as f32,
                    }],
                );
            } else if x > 0 {
                cached[waiting] = self.0.row(row * (CACHED + 1) + x as usize);
                waiting = (waiting + 1) % GROUP;
                if waiting == 0 {
                    add_growth(scores, sign, &cached, &[]);
                }
            }
        });
        add_growth(scores, sign, &cached[..waiting], &[]);
    }
}

pub struct ClassBigrams {
    classes: usize,
    /// `n(a, b)` at `a * classes + b`.
    exact: Vec<u64>,
    /// For each side and context, the count of every class with that context; then the diagonal.
    rows: GrowthRows,
}

impl ClassBigrams {
    /// Refuses a number of clusters whose matrices could not fit.
    pub fn ensure_fits(clusters: usize) -> Result<()> {
        // The exact counts, the rows of both sides, Brown's bounds, and its list of pairs to refresh.
        let bytes_per_pair = [8, 2 * 4 * (CACHED + 1), 8, 8];
        let blocks = bytes_per_pair.map(|bytes| bytes as f64 * (clusters as f64).powi(2));
        ensure_memory(&blocks, &format!("{clusters} clusters"), "lower [clusters]")
    }

    pub fn new(classes: usize) -> Self {
        Self {
            classes,
            exact: vec![0; classes * classes],
            rows: GrowthRows::new(2 * classes + 1, classes),
        }
    }

    /// The bigrams of `class` with `context` on its right (side 0) or on its left (side 1).
    #[inline]
    pub fn get(&self, side: usize, class: usize, context: usize) -> u64 {
        self.exact[if side == 0 {
            class * self.classes + context
        } else {
            context * self.classes + class
        }]
    }

    /// Changes that count, and returns the old one.
    #[inline]
    pub fn add(&mut self, side: usize, class: usize, context: usize, change: i64) -> u64 {
        let (left, right) = if side == 0 {
            (class, context)
        } else {
            (context, class)
        };
        let cell = &mut self.exact[left * self.classes + right];
        let old = std::mem::replace(cell, cell.wrapping_add_signed(change));
        let layers = GrowthRows::layers(*cell);
        self.rows.set(right, left, layers);
        self.rows.set(self.classes + left, right, layers);
        if left == right {
            self.rows.set(2 * self.classes, left, layers);
        }
        old
    }

    /// Every class's count with `context` on that side of it.
    #[inline]
    pub fn with_context(&self, side: usize, context: usize) -> &[f32] {
        self.rows.counts(side * self.classes + context)
    }

    /// [`ClassBigrams::get`] for one class and any context, which is faster because it reads one contiguous row.
    #[inline]
    pub fn counts_of(&self, side: usize, class: usize) -> impl Fn(usize) -> u64 {
        let row = self.with_context(1 - side, class);
        move |context| if_exact(row[context]).unwrap_or_else(|| self.get(side, class, context))
    }

    /// A class's bigrams with itself, also from one contiguous row.
    #[inline]
    pub fn diagonal(&self, class: usize) -> u64 {
        if_exact(self.rows.counts(2 * self.classes)[class])
            .unwrap_or_else(|| self.get(0, class, class))
    }

    /// A count less what the word adds to it while it is in the class `home`.
    #[inline(always)]
    fn without(
        &self,
        word: &Profile,
        home: Option<usize>,
        side: usize,
        class: usize,
        context: usize,
    ) -> u64 {
        let n = self.get(side, class, context);
        match (home == Some(class), home == Some(context)) {
            (false, false) => n,
            (true, false) => n - word.count(side, context),
            (false, true) => n - word.count(1 - side, class),
            (true, true) => n - word.count(0, class) - word.count(1, class) - word.own,
        }
    }

    /// How much the sum of `f(n)` grows if the word, taken out of its `home`, joins `class`.
    #[inline(always)]
    pub fn growth(&self, word: &Profile, home: Option<usize>, class: usize) -> f64 {
        let inside = word.count(0, class) + word.count(1, class) + word.own;
        let mut sum = growth(self.without(word, home, 0, class, class), inside);
        for side in SIDES {
            for (context, count) in word.side(side) {
                if context != class {
                    sum += growth(self.without(word, home, side, class, context), count);
                }
            }
        }
        sum
    }

    /// Takes [`ClassBigrams::growth`] off the cost of every class, to within [`screening_error`].
    pub fn subtract_growth(&self, word: &Profile, home: Option<usize>, costs: &mut [f32]) {
        let home_cost = home.map(|home| costs[home] - self.growth(word, Some(home), home) as f32);
        let terms = word
            .cells()
            .map(|(side, context, count)| (side * self.classes + context, count));
        self.rows
            .add_growth(costs, -1.0, terms.chain([(2 * self.classes, word.own)]));

        // Three passes add to a class's diagonal cell one by one, where the word would add all at once.
        let mut join_diagonal = |class: usize| {
            let (n, parts) = (
                self.get(0, class, class),
                [word.count(0, class), word.count(1, class), word.own],
            );
            let apart: f64 = parts.iter().map(|&part| growth(n, part)).sum();
            costs[class] -= (growth(n, parts.iter().sum()) - apart) as f32;
        };
        word.side(0)
            .filter(|&(class, _)| word.count(1, class) + word.own > 0)
            .for_each(|(class, _)| join_diagonal(class));
        if word.own > 0 {
            word.side(1)
                .filter(|&(class, _)| word.count(0, class) == 0)
                .for_each(|(class, _)| join_diagonal(class));
        }

        let (Some(home), Some(home_cost)) = (home, home_cost) else {
            return;
        };
        // The rows of the context `home` still count the word's own bigrams.
        for (side, x) in SIDES
            .map(|side| (side, word.count(side, home)))
            .into_iter()
            .filter(|&(_, x)| x > 0)
        {
            for (class, own) in word.side(1 - side) {
                let n = self.get(side, class, home);
                costs[class] -= (growth(n - own, x) - growth(n, x)) as f32;
            }
        }
        costs[home] = home_cost;
    }
}

/// The count that an `f32` holds, unless it is so large that it may have been rounded.
#[inline]
fn if_exact(count: f32) -> Option<u64> {
    (count < 16_777_216.0).then_some(u64::from(count as u32))
}

/// A bound on the error of a word's `f32` costs, where `weight` is at least its number of bigrams.
pub fn screening_error(word: &Profile, weight: u64) -> f32 {
    // The logarithms' own error, and one rounding a term of a sum that is under 35 times the weight.
    weight as f32 * (2.5 * LN_ERROR + 2.5e-6 * (8 + word.len()) as f32)
}
