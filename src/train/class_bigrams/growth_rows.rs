//! Rows of counts `n` in `f32`, with `f(n + x) - f(n)` stored beside them for the smallest `x`.

use crate::entropy::growth;
use crate::train::kernels::{add_growth, add_rows};
use crate::vectors::Matrix;

/// Nearly all of a word's counts with a class are at most this, and need no logarithm.
const MAX_CACHED: usize = 2;
/// Layer 0 of a row has the counts, and each further layer `x` has `f(n + x) - f(n)`.
const LAYERS: usize = 1 + MAX_CACHED;
/// Cached layers are handed to the kernel this many at a time.
const BATCH: usize = 8;

/// What [`GrowthRows`] stores for one count. It is computed once where several rows need it.
#[derive(Clone, Copy)]
pub struct GrowthCell {
    layers: [f32; LAYERS],
}

impl GrowthCell {
    #[inline]
    pub fn new(n: u64) -> Self {
        let layers = std::array::from_fn(|layer| match layer {
            0 => n as f32,
            x => growth(n, x as u64) as f32,
        });
        Self { layers }
    }
}

pub struct GrowthRows {
    /// The layers of each row, one after another.
    layers: Matrix,
}

impl GrowthRows {
    /// All counts are zero.
    pub fn new(rows: usize, classes: usize) -> Self {
        let mut layers = Matrix::zeros(rows * LAYERS, classes);
        for row in 0..rows {
            for x in 1..=MAX_CACHED {
                let from_zero = growth(0, x as u64) as f32;
                layers.row_mut(row * LAYERS + x).fill(from_zero);
            }
        }
        Self { layers }
    }

    #[inline]
    pub fn set(&mut self, row: usize, class: usize, cell: GrowthCell) {
        for (layer, value) in cell.layers.into_iter().enumerate() {
            self.layers.row_mut(row * LAYERS + layer)[class] = value;
        }
    }

    #[inline]
    pub fn counts(&self, row: usize) -> &[f32] {
        self.layers.row(row * LAYERS)
    }

    /// For each term `(row, x)`, adds `sign * (f(n + x) - f(n))` to every class's score, where `n`
    /// is the class's count in that row.
    #[inline]
    pub fn add_growth(
        &self,
        scores: &mut [f32],
        sign: f32,
        terms: impl Iterator<Item = (usize, u64)>,
    ) {
        let mut batch: [&[f32]; BATCH] = [&[]; BATCH];
        let mut batch_length = 0;
        // The terms are a chain of iterators, which `for_each` goes through faster than `for`.
        terms.for_each(|(row, x)| {
            if x > MAX_CACHED as u64 {
                add_growth(scores, sign, self.counts(row), x as f32);
            } else if x > 0 {
                batch[batch_length] = self.layers.row(row * LAYERS + x as usize);
                batch_length += 1;
                if batch_length == BATCH {
                    add_rows(scores, sign, &batch);
                    batch_length = 0;
                }
            }
        });
        add_rows(scores, sign, &batch[..batch_length]);
    }
}
