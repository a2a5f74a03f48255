//! Products of dense vectors. Rows have a length that [`Matrix`] gives them.

use super::Matrix;
use crate::simd::level;
use fearless_simd::{dispatch, prelude::*};

/// With two vectors of columns, this many rows fill AVX2's sixteen registers.
pub(crate) const TILE_ROWS: usize = 6;

pub(crate) fn dot(a: &[f32], b: &[f32]) -> f32 {
    dispatch!(level(), simd => dot_with(simd, a, b))
}

/// Sixteen lanes on every instruction set, so that the order of the sum is the same on each.
#[inline(always)]
pub(crate) fn dot_with<S: Simd>(simd: S, a: &[f32], b: &[f32]) -> f32 {
    let mut sum = fearless_simd::f32x16::splat(simd, 0.0);
    for (a, b) in a.as_chunks().0.iter().zip(b.as_chunks().0) {
        sum = fearless_simd::f32x16::load_array_ref(simd, a)
            .mul_add(fearless_simd::f32x16::load_array_ref(simd, b), sum);
    }
    sum.reduce_sum()
}

/// `sum += scale * row`
pub(crate) fn add_scaled(sum: &mut [f32], scale: f32, row: &[f32]) {
    dispatch!(level(), simd => add_scaled_with(simd, sum, scale, row));
}

#[inline(always)]
pub(crate) fn add_scaled_with<S: Simd>(simd: S, sum: &mut [f32], scale: f32, row: &[f32]) {
    for (sum, row) in sum
        .chunks_exact_mut(S::f32s::LEN)
        .zip(row.chunks_exact(S::f32s::LEN))
    {
        S::f32s::from_slice(simd, row)
            .mul_add(scale, S::f32s::from_slice(simd, sum))
            .store_slice(sum);
    }
}

/// Scales a row to length 1. A row of zeros stays as it is.
pub(crate) fn normalise(row: &mut [f32]) {
    // In `f64`, no finite row overflows or vanishes.
    let squares = row
        .as_chunks::<4>()
        .0
        .iter()
        .fold([0.0; 4], |sums: [f64; 4], values| {
            std::array::from_fn(|lane| sums[lane] + f64::from(values[lane]).powi(2))
        });
    let scale = squares.iter().sum::<f64>().sqrt().recip();
    if scale.is_finite() {
        row.iter_mut()
            .for_each(|value| *value = (f64::from(*value) * scale) as f32);
    }
}

/// Vectors laid out for multiplying many rows by all of them.
pub(crate) struct Columns {
    /// For each panel of [`Columns::PANEL`] vectors, a row for each dimension.
    panels: Matrix,
    dimensions: usize,
    count: usize,
}

impl Columns {
    const PANEL: usize = 2 * Matrix::LANES;

    pub fn new<'a>(
        vectors: impl ExactSizeIterator<Item = (f32, &'a [f32])>,
        dimensions: usize,
    ) -> Self {
        let count = vectors.len().next_multiple_of(Self::PANEL);
        let mut panels = Matrix::zeros(count / Self::PANEL * dimensions, Self::PANEL);
        for (index, (scale, vector)) in vectors.enumerate() {
            for (dimension, value) in vector[..dimensions].iter().enumerate() {
                panels.row_mut(index / Self::PANEL * dimensions + dimension)[index % Self::PANEL] =
                    scale * value;
            }
        }
        Self {
            panels,
            dimensions,
            count,
        }
    }

    /// Room for the result of [`Columns::multiply`].
    pub fn products(&self) -> Matrix {
        Matrix::zeros(TILE_ROWS, self.count)
    }

    /// Sets each row of `products` to that row's dot product with every scaled vector.
    pub fn multiply(&self, rows: [&[f32]; TILE_ROWS], products: &mut Matrix) {
        dispatch!(level(), simd => self.multiply_with(simd, rows, products));
    }

    #[inline(always)]
    fn multiply_with<S: Simd>(&self, simd: S, rows: [&[f32]; TILE_ROWS], products: &mut Matrix) {
        let lanes = S::f32s::LEN;
        let rows = rows.map(|row| &row[..self.dimensions]);
        let panel_rows = self.panels.values().as_chunks::<{ Self::PANEL }>().0;
        for first in (0..self.count).step_by(2 * lanes) {
            let panel = &panel_rows[first / Self::PANEL * self.dimensions..][..self.dimensions];
            let offset = (first % Self::PANEL).min(Self::PANEL - 2 * lanes);
            let mut sums = [[S::f32s::splat(simd, 0.0); 2]; TILE_ROWS];
            for (dimension, values) in panel.iter().enumerate() {
                let low = S::f32s::from_slice(simd, &values[offset..offset + lanes]);
                let high = S::f32s::from_slice(simd, &values[offset + lanes..offset + 2 * lanes]);
                for (sum, row) in sums.iter_mut().zip(rows) {
                    let value = S::f32s::splat(simd, row[dimension]);
                    *sum = [low.mul_add(value, sum[0]), high.mul_add(value, sum[1])];
                }
            }
            for (row, [low, high]) in sums.into_iter().enumerate() {
                low.store_slice(&mut products.row_mut(row)[first..first + lanes]);
                high.store_slice(&mut products.row_mut(row)[first + lanes..first + 2 * lanes]);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(30))]
        #[test]
        fn products_equal_plain_sums_on_every_instruction_set(
            values in prop::collection::vec(-1.0..1.0f32, 48 * 70), dimensions in 1..=48usize, count in 6..70usize,
        ) {
            let vectors: Vec<&[f32]> = values.chunks(48).take(count).collect();
            let plain = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
            let columns = Columns::new(vectors.iter().map(|&vector| (2.0, vector)), dimensions);
            for level in crate::simd::supported_levels() {
                let mut products = columns.products();
                dispatch!(level, simd => columns.multiply_with(simd, std::array::from_fn(|row| vectors[row]), &mut products));
                for (row, (column, vector)) in (0..TILE_ROWS).flat_map(|row| vectors.iter().enumerate().map(move |c| (row, c))) {
                    prop_assert!((products.row(row)[column] - 2.0 * plain(&vectors[row][..dimensions], vector)).abs() < 1e-4);
                    prop_assert!((dispatch!(level, simd => dot_with(simd, vectors[row], vector)) - plain(vectors[row], vector)).abs() < 1e-4);
                }
            }
        }
    }
}
