//! Vector kernels that score all classes at once, in `f32` and with an approximate logarithm.
//!
//! As elsewhere, `f(n)` is `n ln n`. Rows must be padded as a [`Matrix`](crate::vectors::Matrix)
//! pads them, since no kernel handles a remainder.

use crate::simd::level;
use fearless_simd::{dispatch, prelude::*};
use std::f32::consts::{FRAC_1_SQRT_2, LN_2};

/// The error of a vector logarithm, as a share of its value or of `ln √2`, whichever is less.
pub const LN_ERROR: f32 = 3.6e-4;
/// Approximates `ln(1 + z) / z` for `1 + z` between `√½` and `√2`. The highest power comes first.
const POLYNOMIAL: [f32; 4] = [-0.227_194_12, 0.354_388_24, -0.502_044_44, 0.999_705_7];
/// The position of the exponent among the bits of an `f32`.
const EXPONENT_SHIFT: u32 = f32::MANTISSA_DIGITS - 1;

/// `ln x`. It is finite for zero, so `x ln x` needs no special case.
#[inline(always)]
fn ln<S: Simd>(simd: S, x: S::f32s) -> S::f32s {
    let exponent = nearest_exponent::<S>(x);
    let bits: S::i32s = x.bitcast();
    let mantissa: S::f32s = (bits - (exponent << EXPONENT_SHIFT)).bitcast();
    ln_of_parts(simd, exponent, mantissa - 1.0)
}

/// `ln(1 + x)`. It keeps its relative accuracy for an `x` so small that `1 + x` is rounded.
#[inline(always)]
fn ln_1p<S: Simd>(simd: S, x: S::f32s) -> S::f32s {
    let exponent = nearest_exponent::<S>(x + 1.0);
    let bits_of_one = S::i32s::splat(simd, 1f32.to_bits() as i32);
    // The scale is `2^-exponent`, and `(1 + x) scale - 1` is computed without forming `1 + x`.
    let scale: S::f32s = (bits_of_one - (exponent << EXPONENT_SHIFT)).bitcast();
    ln_of_parts(simd, exponent, x.mul_add(scale, scale - 1.0))
}

/// The `e` for which `x / 2^e` lies between `√½` and `√2`.
#[inline(always)]
fn nearest_exponent<S: Simd>(x: S::f32s) -> S::i32s {
    let bits: S::i32s = x.bitcast();
    (bits - FRAC_1_SQRT_2.to_bits() as i32) >> EXPONENT_SHIFT
}

/// `ln(2^exponent (1 + z))`
#[inline(always)]
fn ln_of_parts<S: Simd>(simd: S, exponent: S::i32s, z: S::f32s) -> S::f32s {
    let mut sum = S::f32s::splat(simd, POLYNOMIAL[0]);
    for coefficient in &POLYNOMIAL[1..] {
        sum = sum.mul_add(z, *coefficient);
    }
    sum.mul_add(z, exponent.to_float::<S::f32s>() * LN_2)
}

/// Adds `sign * (f(n + x) - f(n))` to each score, where `n` is its entry in `counts`.
///
/// The error is at most `1.5 * LN_ERROR * x`.
pub fn add_growth(scores: &mut [f32], sign: f32, counts: &[f32], x: f32) {
    dispatch!(level(), simd => add_growth_with(simd, scores, sign, counts, x));
}

#[inline(always)]
fn add_growth_with<S: Simd>(simd: S, scores: &mut [f32], sign: f32, counts: &[f32], x: f32) {
    let lanes = S::f32s::LEN;
    let x = S::f32s::splat(simd, x);
    let counts = counts.chunks_exact(lanes);
    for (score, n) in scores.chunks_exact_mut(lanes).zip(counts) {
        // The plain difference cancels, so this is `x ln(n + x) + n ln(1 + x/n)`.
        let n = S::f32s::from_slice(simd, n);
        let second_term = n * ln_1p(simd, x / n.max(1.0));
        let growth = x.mul_add(ln(simd, n + x), second_term);
        let old = S::f32s::from_slice(simd, score);
        growth.mul_add(sign, old).store_slice(score);
    }
}

/// Adds `sign` times each of the rows to the scores.
pub fn add_rows(scores: &mut [f32], sign: f32, rows: &[&[f32]]) {
    dispatch!(level(), simd => add_rows_with(simd, scores, sign, rows));
}

/// Adding several rows in one pass saves loading and storing the scores for each.
#[inline(always)]
fn add_rows_with<S: Simd>(simd: S, scores: &mut [f32], sign: f32, rows: &[&[f32]]) {
    let (fours, rest) = rows.as_chunks::<4>();
    let (twos, ones) = rest.as_chunks::<2>();
    for &rows in fours {
        add_in_one_pass(simd, scores, sign, rows);
    }
    for &rows in twos {
        add_in_one_pass(simd, scores, sign, rows);
    }
    for &row in ones {
        add_in_one_pass(simd, scores, sign, [row]);
    }
}

#[inline(always)]
fn add_in_one_pass<S: Simd, const N: usize>(
    simd: S,
    scores: &mut [f32],
    sign: f32,
    rows: [&[f32]; N],
) {
    let lanes = S::f32s::LEN;
    // Rows of a known length need no bounds checks in the loop.
    let rows = rows.map(|row| &row[..scores.len()]);
    for start in (0..scores.len() / lanes).map(|index| index * lanes) {
        let score = &mut scores[start..start + lanes];
        let mut sum = S::f32s::from_slice(simd, score);
        for row in rows {
            sum = S::f32s::from_slice(simd, &row[start..start + lanes]).mul_add(sign, sum);
        }
        sum.store_slice(score);
    }
}

/// Sets each score to `(m + m') ln(u + u') - m ln u - m' ln u'`, where `m'` is its entry in
/// `margins` and `u'` its entry in `unigrams`. Both `u` and `u'` must be positive.
pub fn set_pooling_cost(scores: &mut [f32], m: f32, u: f32, margins: &[f32], unigrams: &[f32]) {
    dispatch!(level(), simd => set_pooling_cost_with(simd, scores, m, u, margins, unigrams));
}

#[inline(always)]
fn set_pooling_cost_with<S: Simd>(
    simd: S,
    scores: &mut [f32],
    m: f32,
    u: f32,
    margins: &[f32],
    unigrams: &[f32],
) {
    let lanes = S::f32s::LEN;
    let margins = margins.chunks_exact(lanes);
    let unigrams = unigrams.chunks_exact(lanes);
    for (score, (other_m, other_u)) in scores.chunks_exact_mut(lanes).zip(margins.zip(unigrams)) {
        // The plain difference cancels, so this is `m ln(1 + u'/u) + m' ln(1 + u/u')`.
        let other_m = S::f32s::from_slice(simd, other_m);
        let other_u = S::f32s::from_slice(simd, other_u);
        let first_term = ln_1p(simd, other_u * (1.0 / u)) * m;
        let second_ln = ln_1p(simd, S::f32s::splat(simd, u) / other_u);
        other_m.mul_add(second_ln, first_term).store_slice(score);
    }
}

/// Two rows of counts that are to be added cell by cell.
pub type RowPair<'a> = [&'a [f32]; 2];

/// An upper bound on the sum of `f(a + b)` over the cells `a` and `b` of both pairs of rows.
/// All their counts must add up to at most `total`.
pub fn pooled_xlnx_bound(first: RowPair<'_>, second: RowPair<'_>, total: u64) -> f64 {
    const ROUNDINGS_PER_TERM: usize = 12;
    const FEWEST_LANES: usize = 4;
    let sum = dispatch!(level(), simd => pooled_xlnx(simd, first, second));
    // Each addition in a lane rounds once more.
    let [row, _] = first;
    let roundings = (ROUNDINGS_PER_TERM + row.len() / FEWEST_LANES) as f64;
    let rounding_error = roundings * f64::from(f32::EPSILON) / 2.0;
    let ln_error = f64::from(LN_ERROR * LN_2 / 2.0);
    f64::from(sum) * (1.0 + rounding_error) + total as f64 * ln_error
}

/// Each pair has a sum of its own, so that the processor can work on both at once.
#[inline(always)]
fn pooled_xlnx<S: Simd>(simd: S, [a, b]: RowPair<'_>, [c, d]: RowPair<'_>) -> f32 {
    let lanes = S::f32s::LEN;
    let first = a.chunks_exact(lanes).zip(b.chunks_exact(lanes));
    let second = c.chunks_exact(lanes).zip(d.chunks_exact(lanes));
    let mut first_sum = S::f32s::splat(simd, 0.0);
    let mut second_sum = S::f32s::splat(simd, 0.0);
    for ((a, b), (c, d)) in first.zip(second) {
        let n = S::f32s::from_slice(simd, a) + S::f32s::from_slice(simd, b);
        first_sum = n.mul_add(ln(simd, n), first_sum);
        let n = S::f32s::from_slice(simd, c) + S::f32s::from_slice(simd, d);
        second_sum = n.mul_add(ln(simd, n), second_sum);
    }
    (first_sum + second_sum).reduce_sum()
}

/// Adds `scale` times `row` to the scores, and returns the least of them.
pub fn add_scaled_and_min(scores: &mut [f32], scale: f32, row: &[f32]) -> f32 {
    dispatch!(level(), simd => add_scaled_and_min_with(simd, scores, scale, row))
}

#[inline(always)]
fn add_scaled_and_min_with<S: Simd>(simd: S, scores: &mut [f32], scale: f32, row: &[f32]) -> f32 {
    let lanes = S::f32s::LEN;
    let mut least = S::f32s::splat(simd, f32::INFINITY);
    for (score, value) in scores.chunks_exact_mut(lanes).zip(row.chunks_exact(lanes)) {
        let old = S::f32s::from_slice(simd, score);
        let sum = S::f32s::from_slice(simd, value).mul_add(scale, old);
        sum.store_slice(score);
        least = least.min(sum);
    }
    least.reduce_min()
}

/// Adds `scale` times the logarithm of each of the row's values to the scores.
pub fn add_scaled_ln(scores: &mut [f32], scale: f32, row: &[f32]) {
    dispatch!(level(), simd => add_scaled_ln_with(simd, scores, scale, row));
}

#[inline(always)]
fn add_scaled_ln_with<S: Simd>(simd: S, scores: &mut [f32], scale: f32, row: &[f32]) {
    let lanes = S::f32s::LEN;
    for (score, value) in scores.chunks_exact_mut(lanes).zip(row.chunks_exact(lanes)) {
        let old = S::f32s::from_slice(simd, score);
        let logarithm = ln(simd, S::f32s::from_slice(simd, value));
        logarithm.mul_add(scale, old).store_slice(score);
    }
}

/// Replaces `indices` with those of the scores that are at most `limit`, in rising order.
pub fn indices_up_to(scores: &[f32], limit: f32, indices: &mut Vec<usize>) {
    indices.clear();
    dispatch!(level(), simd => push_indices_up_to(simd, scores, limit, indices));
}

#[inline(always)]
fn push_indices_up_to<S: Simd>(simd: S, scores: &[f32], limit: f32, indices: &mut Vec<usize>) {
    let lanes = S::f32s::LEN;
    for (chunk, scores) in scores.chunks_exact(lanes).enumerate() {
        let is_low = S::f32s::from_slice(simd, scores).simd_le(limit);
        for_each_set_bit(is_low.to_bitmask(), |lane| {
            indices.push(chunk * lanes + lane)
        });
    }
}

/// Visits the positions of the bits that are set, lowest first.
#[inline(always)]
pub fn for_each_set_bit(mut bits: u64, mut visit: impl FnMut(usize)) {
    while bits != 0 {
        visit(bits.trailing_zeros() as usize);
        bits &= bits - 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::entropy::xlnx;
    use proptest::prelude::*;

    /// A row of counts of every magnitude up to 2^39.
    fn counts() -> impl Strategy<Value = Vec<u64>> {
        let count = (0..40u32, any::<u64>()).prop_map(|(bits, n)| n & ((1 << bits) - 1));
        prop::collection::vec(count, 32)
    }

    fn floats(counts: &[u64]) -> Vec<f32> {
        counts.iter().map(|&n| n as f32).collect()
    }

    fn check_growth(counts: &[u64], x: u64) {
        let row = floats(counts);
        for level in crate::simd::supported_levels() {
            let mut scores = vec![0.0; counts.len()];
            dispatch!(level, simd => add_growth_with(simd, &mut scores, 1.0, &row, x as f32));
            for (&n, &score) in counts.iter().zip(&scores) {
                let n = n as f64;
                let x = x as f64;
                let exact = x * (n + x).ln() + n * (x / n.max(1.0)).ln_1p();
                let error = (f64::from(score) - exact).abs();
                let allowed = 1.5 * f64::from(LN_ERROR) * x;
                assert!(error <= allowed, "{n} {x}: {score} {exact}");
            }
        }
    }

    fn check_pooled_bound(a: &[u64], b: &[u64]) {
        // One pair of rows serves as both, which doubles every sum.
        let pair = [&floats(a)[..], &floats(b)[..]];
        let total = 2 * a.iter().chain(b).sum::<u64>();
        let exact: f64 = a.iter().zip(b).map(|(a, b)| 2.0 * xlnx(a + b)).sum();
        let excess = pooled_xlnx_bound(pair, pair, total) - exact;
        assert!((0.0..=4e-4 * total as f64).contains(&excess));
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(200))]
        #[test]
        fn rows_stay_within_their_error_bounds(a in counts(), b in counts()) {
            check_growth(&a, b[0] + 1);
            check_pooled_bound(&a, &b);
        }
    }
}
