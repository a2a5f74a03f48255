//! Sums of `f(x) = x ln x`, exact for single counts and approximate for whole rows of them.
//!
//! Rows have a length that [`Matrix`](super::Matrix) gives them.

use crate::simd::level;
use fearless_simd::{dispatch, prelude::*};
use std::cell::Cell;
use std::f32::consts::{FRAC_1_SQRT_2, LN_2};
use std::sync::LazyLock;

/// `ln(1 + z) / z` for `1 + z` between `√½` and `√2`, highest power first.
const POLYNOMIAL: [f32; 4] = [-0.227_194_12, 0.354_388_24, -0.502_044_44, 0.999_705_7];
/// The error of a vector logarithm, as a share of its value or of `ln √2`, whichever is less.
pub(crate) const LN_ERROR: f32 = 3.6e-4;

static SMALL_XLNX: LazyLock<Vec<f64>> = LazyLock::new(|| (0..1 << 15).map(computed_xlnx).collect());

/// `n ln n`, from a table for the small counts that nearly all are.
#[inline(always)]
pub(crate) fn xlnx(n: u64) -> f64 {
    SMALL_XLNX
        .get(n as usize)
        .copied()
        .unwrap_or_else(|| remembered_xlnx(n))
}

/// With few clusters all counts are large, but the same few hundred come up again and again.
#[inline(never)]
fn remembered_xlnx(n: u64) -> f64 {
    const SLOTS: usize = 1 << 13;
    thread_local!(static RECENT: [Cell<(u64, f64)>; SLOTS] = const { [const { Cell::new((0, 0.0)) }; SLOTS] });
    RECENT.with(|recent| {
        let slot = &recent[n as usize % SLOTS];
        if slot.get().0 != n {
            slot.set((n, computed_xlnx(n)));
        }
        slot.get().1
    })
}

fn computed_xlnx(n: u64) -> f64 {
    n as f64 * libm::log(n.max(1) as f64)
}

/// `f(n + x) - f(n)`
#[inline(always)]
pub(crate) fn growth(n: u64, x: u64) -> f64 {
    xlnx(n + x) - xlnx(n)
}

/// `f(x + y) - f(x) - f(y)`, rounded alike whichever comes first.
#[inline(always)]
pub(crate) fn pooling_gain(x: u64, y: u64) -> f64 {
    match SMALL_XLNX.get(..=(x + y) as usize) {
        Some(small @ [.., pooled]) => pooled - (small[x as usize] + small[y as usize]),
        _ => xlnx(x + y) - (xlnx(x) + xlnx(y)),
    }
}

/// In bits, from the cells of a table of counts and the sums of its rows and of its columns.
pub(crate) fn mutual_information(cells: impl Iterator<Item = u64>, margins: &[Vec<u64>; 2]) -> f64 {
    let sum =
        cells.map(xlnx).sum::<f64>() - margins.iter().flatten().map(|&n| xlnx(n)).sum::<f64>();
    let total = margins[0].iter().sum::<u64>().max(1);
    (sum + xlnx(total)) / total as f64 / std::f64::consts::LN_2
}

/// `ln(offset + z)` for an offset of 0 or 1. It keeps its relative accuracy for a tiny `z` beside 1.
#[inline(always)]
fn ln<S: Simd>(simd: S, offset: f32, z: S::f32s) -> S::f32s {
    let splat = |value: f32| S::f32s::splat(simd, value);
    let bits: S::i32s = if offset == 0.0 { z } else { z + offset }.bitcast();
    let exponent = (bits - FRAC_1_SQRT_2.to_bits() as i32) >> 23;
    let reduced = if offset == 0.0 {
        (bits - (exponent << 23)).bitcast::<S::f32s>() - 1.0
    } else {
        let scale: S::f32s =
            (S::i32s::splat(simd, 1f32.to_bits() as i32) - (exponent << 23)).bitcast();
        z.mul_add(scale, scale - 1.0)
    };
    let mut sum = splat(POLYNOMIAL[0]);
    for coefficient in &POLYNOMIAL[1..] {
        sum = sum.mul_add(reduced, *coefficient);
    }
    sum.mul_add(reduced, exponent.to_float::<S::f32s>() * LN_2)
}

/// A row of counts `n`, and what to add to each.
pub(crate) struct Increase<'a> {
    pub counts: &'a [f32],
    pub amount: f32,
}

/// Adds `sign` times each of the `rows`, and times `f(n + amount) - f(n)` for each of the `increases`.
///
/// Each increase is right to within `1.5 * LN_ERROR` times its amount.
pub(crate) fn add_growth(
    scores: &mut [f32],
    sign: f32,
    rows: &[&[f32]],
    increases: &[Increase<'_>],
) {
    dispatch!(level(), simd => add_growth_with(simd, scores, sign, rows, increases));
}

#[inline(always)]
fn add_growth_with<S: Simd>(
    simd: S,
    scores: &mut [f32],
    sign: f32,
    rows: &[&[f32]],
    increases: &[Increase<'_>],
) {
    let (fours, rest) = rows.as_chunks::<4>();
    let (twos, ones) = rest.as_chunks::<2>();
    for &rows in fours {
        add_rows(simd, scores, sign, rows);
    }
    for &rows in twos {
        add_rows(simd, scores, sign, rows);
    }
    for &row in ones {
        add_rows(simd, scores, sign, [row]);
    }
    let lanes = S::f32s::LEN;
    for &Increase { counts, amount } in increases {
        let x = S::f32s::splat(simd, amount);
        for (score, n) in scores
            .chunks_exact_mut(lanes)
            .zip(counts.chunks_exact(lanes))
        {
            // x ln(n + x) + n ln(1 + x/n), since the plain difference cancels. A zero `n` drops the second term.
            let n = S::f32s::from_slice(simd, n);
            let growth = x.mul_add(ln(simd, 0.0, n + x), n * ln(simd, 1.0, x / n.max(1.0)));
            growth
                .mul_add(sign, S::f32s::from_slice(simd, score))
                .store_slice(score);
        }
    }
}

#[inline(always)]
fn add_rows<S: Simd, const N: usize>(simd: S, scores: &mut [f32], sign: f32, rows: [&[f32]; N]) {
    let lanes = S::f32s::LEN;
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

/// Sets each score to `(m + m') ln(u + u') - m ln u - m' ln u'`, where the rows hold `m'` and a positive `u'`.
pub(crate) fn set_pooling_cost(
    scores: &mut [f32],
    (m, u): (f32, f32),
    margins: &[f32],
    unigrams: &[f32],
) {
    #[inline(always)]
    fn with<S: Simd>(
        simd: S,
        scores: &mut [f32],
        (m, u): (f32, f32),
        margins: &[f32],
        unigrams: &[f32],
    ) {
        let lanes = S::f32s::LEN;
        let rows = margins
            .chunks_exact(lanes)
            .zip(unigrams.chunks_exact(lanes));
        for (score, (other_m, other_u)) in scores.chunks_exact_mut(lanes).zip(rows) {
            let (other_m, other_u) = (
                S::f32s::from_slice(simd, other_m),
                S::f32s::from_slice(simd, other_u),
            );
            let own = ln(simd, 1.0, other_u * (1.0 / u)) * m;
            other_m
                .mul_add(ln(simd, 1.0, S::f32s::splat(simd, u) / other_u), own)
                .store_slice(score);
        }
    }
    dispatch!(level(), simd => with(simd, scores, (m, u), margins, unigrams));
}

/// An upper bound on the sum of `f(a + b)` over two pairs of rows, whose counts add up to at most `total`.
pub(crate) fn pooled_xlnx_bound(rows: [[&[f32]; 2]; 2], total: u64) -> f64 {
    let sum = f64::from(dispatch!(level(), simd => pooled_xlnx(simd, rows)));
    // Each term is off by a few roundings, and each addition in a lane by one more.
    let roundings = (12 + rows[0][0].len() / 4) as f64;
    sum * (1.0 + roundings * f64::from(f32::EPSILON) / 2.0)
        + total as f64 * f64::from(LN_ERROR * LN_2 / 2.0)
}

#[inline(always)]
fn pooled_xlnx<S: Simd>(simd: S, [[a, b], [c, d]]: [[&[f32]; 2]; 2]) -> f32 {
    let lanes = S::f32s::LEN;
    let mut sums = [S::f32s::splat(simd, 0.0); 2];
    let (first, second) = (
        a.chunks_exact(lanes).zip(b.chunks_exact(lanes)),
        c.chunks_exact(lanes).zip(d.chunks_exact(lanes)),
    );
    for (first, second) in first.zip(second) {
        for (sum, (a, b)) in sums.iter_mut().zip([first, second]) {
            // The logarithm of zero comes out finite here, so an empty cell adds nothing.
            let n = S::f32s::from_slice(simd, a) + S::f32s::from_slice(simd, b);
            *sum = n.mul_add(ln(simd, 0.0, n), *sum);
        }
    }
    (sums[0] + sums[1]).reduce_sum()
}

/// Adds `scale` times `row` to the scores, and returns the least of them.
pub(crate) fn add_scaled_and_min(scores: &mut [f32], scale: f32, row: &[f32]) -> f32 {
    #[inline(always)]
    fn with<S: Simd>(simd: S, scores: &mut [f32], scale: f32, row: &[f32]) -> f32 {
        let lanes = S::f32s::LEN;
        let mut least = S::f32s::splat(simd, f32::INFINITY);
        for (score, value) in scores.chunks_exact_mut(lanes).zip(row.chunks_exact(lanes)) {
            let sum =
                S::f32s::from_slice(simd, value).mul_add(scale, S::f32s::from_slice(simd, score));
            sum.store_slice(score);
            least = least.min(sum);
        }
        least.reduce_min()
    }
    dispatch!(level(), simd => with(simd, scores, scale, row))
}

/// Replaces `places` with those of the scores that are at most `limit`.
pub(crate) fn places_up_to(scores: &[f32], limit: f32, places: &mut Vec<usize>) {
    #[inline(always)]
    fn with<S: Simd>(simd: S, scores: &[f32], limit: f32, places: &mut Vec<usize>) {
        for (index, score) in scores.chunks_exact(S::f32s::LEN).enumerate() {
            let mut found = S::f32s::from_slice(simd, score).simd_le(limit).to_bitmask();
            while found != 0 {
                places.push(index * S::f32s::LEN + found.trailing_zeros() as usize);
                found &= found - 1;
            }
        }
    }
    places.clear();
    dispatch!(level(), simd => with(simd, scores, limit, places));
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    fn counts() -> impl Strategy<Value = Vec<u64>> {
        prop::collection::vec(
            (0..40u32, any::<u64>()).prop_map(|(bits, n)| n & ((1 << bits) - 1)),
            32,
        )
    }

    fn floats(counts: &[u64]) -> Vec<f32> {
        counts.iter().map(|&n| n as f32).collect()
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(200))]
        #[test]
        fn rows_stay_within_their_error_bounds(a in counts(), b in counts()) {
            let x = b[0] + 1;
            for level in crate::simd::supported_levels() {
                let (mut scores, counts) = (vec![0.0; a.len()], floats(&a));
                let increase = [Increase { counts: &counts, amount: x as f32 }];
                dispatch!(level, simd => add_growth_with(simd, &mut scores, 1.0, &[], &increase));
                for (&n, &score) in a.iter().zip(&scores) {
                    let (n, x) = (n as f64, x as f64);
                    let exact = x * (n + x).ln() + n * (x / n.max(1.0)).ln_1p();
                    prop_assert!((f64::from(score) - exact).abs() <= 1.5 * f64::from(LN_ERROR) * x, "{n} {x}: {score} {exact}");
                }
            }
            let (rows, total) = ([&floats(&a)[..], &floats(&b)[..]], 2 * a.iter().chain(&b).sum::<u64>());
            let exact: f64 = a.iter().zip(&b).map(|(a, b)| 2.0 * xlnx(a + b)).sum();
            prop_assert!((0.0..=4e-4 * total as f64).contains(&(pooled_xlnx_bound([rows, rows], total) - exact)));
        }
    }
}
