//! Products of dense vectors. Rows must be padded as a [`Matrix`] pads them.

use super::Matrix;
use crate::simd::level;
use fearless_simd::{dispatch, f32x16, prelude::*};

/// [`Columns::multiply`] takes this many rows at a time. Each has two registers of sums, which
/// with the operands fill the sixteen registers of AVX2.
pub(crate) const TILE_ROWS: usize = 6;
/// [`Columns`] stores this many vectors side by side, which is two of the widest registers.
const PANEL_WIDTH: usize = 2 * Matrix::LANES;

pub(crate) fn dot(a: &[f32], b: &[f32]) -> f32 {
    dispatch!(level(), simd => dot_with(simd, a, b))
}

/// This uses sixteen lanes on every instruction set, so that each adds in the same order.
#[inline(always)]
pub(crate) fn dot_with<S: Simd>(simd: S, a: &[f32], b: &[f32]) -> f32 {
    let (a, _) = a.as_chunks();
    let (b, _) = b.as_chunks();
    let mut sum = f32x16::splat(simd, 0.0);
    for (a, b) in a.iter().zip(b) {
        let a = f32x16::load_array_ref(simd, a);
        let b = f32x16::load_array_ref(simd, b);
        sum = a.mul_add(b, sum);
    }
    sum.reduce_sum()
}

/// `sum += scale * row`
pub(crate) fn add_scaled(sum: &mut [f32], scale: f32, row: &[f32]) {
    dispatch!(level(), simd => add_scaled_with(simd, sum, scale, row));
}

#[inline(always)]
pub(crate) fn add_scaled_with<S: Simd>(simd: S, sum: &mut [f32], scale: f32, row: &[f32]) {
    let lanes = S::f32s::LEN;
    for (sum, values) in sum.chunks_exact_mut(lanes).zip(row.chunks_exact(lanes)) {
        let values = S::f32s::from_slice(simd, values);
        let old = S::f32s::from_slice(simd, sum);
        values.mul_add(scale, old).store_slice(sum);
    }
}

/// Scales a row to length 1. A row of zeros stays as it is.
pub(crate) fn normalise(row: &mut [f32]) {
    // Separate sums let the compiler use vector instructions.
    const SUMS: usize = 4;
    // In `f64`, the square of a finite `f32` can neither overflow nor vanish.
    let mut squares = [0.0; SUMS];
    let (chunks, _) = row.as_chunks::<SUMS>();
    for chunk in chunks {
        for (sum, &value) in squares.iter_mut().zip(chunk) {
            *sum += f64::from(value).powi(2);
        }
    }
    let scale = squares.iter().sum::<f64>().sqrt().recip();
    if scale.is_finite() {
        for value in row {
            *value = (f64::from(*value) * scale) as f32;
        }
    }
}

/// Vectors stored as the columns of a matrix, for multiplying many rows by all of them.
pub(crate) struct Columns {
    /// Each panel holds [`PANEL_WIDTH`] vectors, and has one row here for each dimension.
    panels: Matrix,
    dimensions: usize,
    /// The number of vectors, with the vectors of zeros that fill the last panel.
    count: usize,
}

impl Columns {
    /// Takes pairs of a scale and a vector, and stores their products.
    pub fn new<'a>(
        vectors: impl ExactSizeIterator<Item = (f32, &'a [f32])>,
        dimensions: usize,
    ) -> Self {
        let count = vectors.len().next_multiple_of(PANEL_WIDTH);
        let mut panels = Matrix::zeros(count / PANEL_WIDTH * dimensions, PANEL_WIDTH);
        for (index, (scale, vector)) in vectors.enumerate() {
            let first_row = index / PANEL_WIDTH * dimensions;
            let column = index % PANEL_WIDTH;
            for (dimension, value) in vector[..dimensions].iter().enumerate() {
                panels.row_mut(first_row + dimension)[column] = scale * value;
            }
        }
        Self {
            panels,
            dimensions,
            count,
        }
    }

    /// A matrix of the right shape for the result of [`Columns::multiply`].
    pub fn product_buffer(&self) -> Matrix {
        Matrix::zeros(TILE_ROWS, self.count)
    }

    /// Sets row `i` of `products` to the dot products of `rows[i]` with every column.
    pub fn multiply(&self, rows: [&[f32]; TILE_ROWS], products: &mut Matrix) {
        dispatch!(level(), simd => self.multiply_with(simd, rows, products));
    }

    #[inline(always)]
    fn multiply_with<S: Simd>(&self, simd: S, rows: [&[f32]; TILE_ROWS], products: &mut Matrix) {
        let lanes = S::f32s::LEN;
        let tile_width = 2 * lanes;
        // Rows of a known length need no bounds checks in the inner loop.
        let rows = rows.map(|row| &row[..self.dimensions]);
        let (panel_rows, _) = self.panels.values().as_chunks::<PANEL_WIDTH>();
        for first in (0..self.count).step_by(tile_width) {
            let panel = &panel_rows[first / PANEL_WIDTH * self.dimensions..][..self.dimensions];
            // The `min` changes nothing, but shows the compiler that the tile is inside the panel.
            let offset = (first % PANEL_WIDTH).min(PANEL_WIDTH - tile_width);
            let mut sums = [[S::f32s::splat(simd, 0.0); 2]; TILE_ROWS];
            for (dimension, values) in panel.iter().enumerate() {
                let low = S::f32s::from_slice(simd, &values[offset..offset + lanes]);
                let high = S::f32s::from_slice(simd, &values[offset + lanes..offset + tile_width]);
                for ([low_sum, high_sum], row) in sums.iter_mut().zip(rows) {
                    let value = S::f32s::splat(simd, row[dimension]);
                    *low_sum = low.mul_add(value, *low_sum);
                    *high_sum = high.mul_add(value, *high_sum);
                }
            }
            for (row, [low_sum, high_sum]) in sums.into_iter().enumerate() {
                let products = products.row_mut(row);
                low_sum.store_slice(&mut products[first..first + lanes]);
                high_sum.store_slice(&mut products[first + lanes..first + tile_width]);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    const STRIDE: usize = 48;
    const MAX_VECTORS: usize = 70;

    fn plain_dot(a: &[f32], b: &[f32]) -> f32 {
        a.iter().zip(b).map(|(a, b)| a * b).sum()
    }

    /// Multiplies the first few of `count` vectors by all of them.
    fn check_products(values: &[f32], dimensions: usize, count: usize) {
        const SCALE: f32 = 2.0;
        let vectors: Vec<&[f32]> = values.chunks(STRIDE).take(count).collect();
        let rows = std::array::from_fn(|row| vectors[row]);
        let columns = Columns::new(vectors.iter().map(|&vector| (SCALE, vector)), dimensions);
        for level in crate::simd::supported_levels() {
            let mut products = columns.product_buffer();
            dispatch!(level, simd => columns.multiply_with(simd, rows, &mut products));
            for (index, row) in rows.into_iter().enumerate() {
                for (product, vector) in products.row(index).iter().zip(&vectors) {
                    let expected = SCALE * plain_dot(&row[..dimensions], vector);
                    assert!((product - expected).abs() < 1e-4);
                    let dot = dispatch!(level, simd => dot_with(simd, row, vector));
                    assert!((dot - plain_dot(row, vector)).abs() < 1e-4);
                }
            }
        }
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(30))]
        #[test]
        fn products_equal_plain_sums_on_every_instruction_set(
            values in prop::collection::vec(-1.0..1.0f32, STRIDE * MAX_VECTORS),
            dimensions in 1..=STRIDE,
            count in TILE_ROWS..MAX_VECTORS,
        ) {
            check_products(&values, dimensions, count);
        }
    }
}
