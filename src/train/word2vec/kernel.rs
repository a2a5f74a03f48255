//! One step of negative sampling for several input words that share their targets.
//!
//! With the gradient `g(i, j) = rate(j) * (label(j) - σ(input(i) · target(j)))`, a step adds
//! `g(i, j) target(j)` to each input and `g(i, j) input(i)` to each target. That is three small
//! matrix products, fused so that no row is copied.

use crate::vectors::Matrix;
use fearless_simd::prelude::*;
use std::f32::consts::LOG2_E;

/// The targets of one step are the word and the usual five negatives. With their sums, they fill
/// AVX2's registers.
pub const TARGETS: usize = 6;
/// Each input's gradients are padded to this length, so that a cache line holds those of two.
const PADDED_TARGETS: usize = Matrix::LANES / 2;

/// How the inputs are trained against one target.
#[derive(Clone, Copy, Default)]
pub struct Example {
    /// This is 1 for the word that was seen, and 0 for a negative sample.
    pub label: f32,
    /// The learning rate, which is zero for a target that is only padding.
    pub rate: f32,
}

/// The length of the `gradients` that a step with this many inputs needs.
pub fn gradients_length(inputs: usize) -> usize {
    (inputs * PADDED_TARGETS).next_multiple_of(Matrix::LANES)
}

/// Updates the inputs and the targets. `gradients` is working memory.
#[inline(always)]
pub fn step<S: Simd>(
    simd: S,
    dimensions: usize,
    inputs: &mut [impl AsMut<[f32]>],
    targets: [&mut [f32]; TARGETS],
    examples: [Example; TARGETS],
    gradients: &mut [f32],
) {
    let lanes = S::f32s::LEN;
    let length = dimensions.div_ceil(lanes) * lanes;
    // Rows of a known length need no bounds checks in the loops.
    let mut targets = targets.map(|target| &mut target[..length]);
    let gradients = &mut gradients[..gradients_length(inputs.len())];
    compute_scores(simd, length, inputs, &targets, gradients);
    scores_to_gradients(simd, examples, gradients);
    apply_gradients(simd, length, inputs, &mut targets, gradients);
}

/// The offset of each vector register's worth of values in a row of this length.
#[inline(always)]
fn vector_starts<S: Simd>(length: usize) -> impl Iterator<Item = usize> {
    (0..length / S::f32s::LEN).map(|index| index * S::f32s::LEN)
}

#[inline(always)]
fn load<S: Simd>(simd: S, row: &[f32], start: usize) -> S::f32s {
    S::f32s::from_slice(simd, &row[start..start + S::f32s::LEN])
}

/// Sets the scores to `input(i) · target(j)`.
#[inline(always)]
fn compute_scores<S: Simd>(
    simd: S,
    length: usize,
    inputs: &mut [impl AsMut<[f32]>],
    targets: &[&mut [f32]; TARGETS],
    scores: &mut [f32],
) {
    let (scores_by_input, _) = scores.as_chunks_mut::<PADDED_TARGETS>();
    for (input, scores) in inputs.iter_mut().zip(scores_by_input) {
        let input = &input.as_mut()[..length];
        let mut sums = [S::f32s::splat(simd, 0.0); TARGETS];
        for start in vector_starts::<S>(length) {
            let input = load(simd, input, start);
            for (sum, target) in sums.iter_mut().zip(targets) {
                *sum = input.mul_add(load(simd, target, start), *sum);
            }
        }
        for (score, sum) in scores.iter_mut().zip(sums) {
            *score = sum.reduce_sum();
        }
    }
}

/// Replaces each score with `rate(j) * (label(j) - σ(score))`.
#[inline(always)]
fn scores_to_gradients<S: Simd>(simd: S, examples: [Example; TARGETS], scores: &mut [f32]) {
    // The labels and rates are laid out like one cache line of scores.
    let mut labels = [0.0; Matrix::LANES];
    let mut rates = [0.0; Matrix::LANES];
    for (target, example) in examples.iter().enumerate() {
        for lane in [target, target + PADDED_TARGETS] {
            labels[lane] = example.label;
            rates[lane] = example.rate;
        }
    }
    let (lines, _) = scores.as_chunks_mut::<{ Matrix::LANES }>();
    for line in lines {
        for start in vector_starts::<S>(Matrix::LANES) {
            let error = load(simd, &labels, start) - sigmoid(simd, load(simd, line, start));
            let gradient = error * load(simd, &rates, start);
            gradient.store_slice(&mut line[start..start + S::f32s::LEN]);
        }
    }
}

/// Adds `g(i, j) target(j)` to each input and `g(i, j) input(i)` to each target, both from the
/// values before the step. A part of every target stays in registers while the inputs go by.
#[inline(always)]
fn apply_gradients<S: Simd>(
    simd: S,
    length: usize,
    inputs: &mut [impl AsMut<[f32]>],
    targets: &mut [&mut [f32]; TARGETS],
    gradients: &[f32],
) {
    let lanes = S::f32s::LEN;
    let (gradients_by_input, _) = gradients.as_chunks::<PADDED_TARGETS>();
    for start in vector_starts::<S>(length) {
        let mut old_targets = [S::f32s::splat(simd, 0.0); TARGETS];
        for (old_target, target) in old_targets.iter_mut().zip(targets.iter()) {
            *old_target = load(simd, target, start);
        }
        let mut new_targets = old_targets;
        for (input, gradients) in inputs.iter_mut().zip(gradients_by_input) {
            let input = &mut input.as_mut()[start..start + lanes];
            let old_input = S::f32s::from_slice(simd, input);
            let mut new_input = old_input;
            for target in 0..TARGETS {
                let gradient = S::f32s::splat(simd, gradients[target]);
                new_input = old_targets[target].mul_add(gradient, new_input);
                new_targets[target] = old_input.mul_add(gradient, new_targets[target]);
            }
            new_input.store_slice(input);
        }
        for (new_target, target) in new_targets.iter().zip(targets.iter_mut()) {
            new_target.store_slice(&mut target[start..start + lanes]);
        }
    }
}

/// `1 / (1 + e^-x)`, to within 3e-5.
#[inline(always)]
fn sigmoid<S: Simd>(simd: S, x: S::f32s) -> S::f32s {
    /// Past this power of two, the result is as good as 0 or 1.
    const MAX_POWER: f32 = 16.0;
    let power = (x * -LOG2_E).max(-MAX_POWER).min(MAX_POWER);
    S::f32s::splat(simd, 1.0) / (exp2::<S>(power) + 1.0)
}

/// Approximates `2^x` by a cubic for the fraction of `x`, and adds its whole part to the exponent.
#[inline(always)]
fn exp2<S: Simd>(x: S::f32s) -> S::f32s {
    const CUBIC: [f32; 4] = [0.999_925_2, 0.695_833_56, 0.226_067_16, 0.078_024_52];
    const EXPONENT_SHIFT: u32 = f32::MANTISSA_DIGITS - 1;
    let whole = x.floor();
    let fraction = x - whole;
    let [c0, c1, c2, c3] = CUBIC;
    let mantissa = fraction
        .mul_add(c3, c2)
        .mul_add(fraction, c1)
        .mul_add(fraction, c0);
    let exponent = whole.to_int::<S::i32s>() << EXPONENT_SHIFT;
    (mantissa.bitcast::<S::i32s>() + exponent).bitcast()
}

#[cfg(test)]
mod tests {
    use super::*;
    use fearless_simd::{Level, dispatch};
    use proptest::prelude::*;

    const STRIDE: usize = 48;
    const MAX_INPUTS: usize = 11;

    /// Takes the targets followed by the inputs, and returns them after a step.
    fn scalar_step(old: &[Vec<f32>], examples: [Example; TARGETS]) -> Vec<Vec<f32>> {
        let mut new = old.to_vec();
        for input in TARGETS..old.len() {
            for (target, example) in examples.iter().enumerate() {
                let pairs = old[input].iter().zip(&old[target]);
                let score: f32 = pairs.map(|(a, b)| a * b).sum();
                let sigmoid = 1.0 / (1.0 + (-score).exp());
                let gradient = example.rate * (example.label - sigmoid);
                for dimension in 0..STRIDE {
                    new[input][dimension] += gradient * old[target][dimension];
                    new[target][dimension] += gradient * old[input][dimension];
                }
            }
        }
        new
    }

    /// Does the same with the kernel.
    fn vector_step(
        level: Level,
        dimensions: usize,
        old: &[Vec<f32>],
        examples: [Example; TARGETS],
    ) -> Vec<Vec<f32>> {
        let mut new = old.to_vec();
        let (targets, inputs) = new.split_first_chunk_mut::<TARGETS>().unwrap();
        let targets = targets.each_mut().map(Vec::as_mut_slice);
        let mut gradients = vec![0.0; gradients_length(inputs.len())];
        dispatch!(level, simd => step(simd, dimensions, inputs, targets, examples, &mut gradients));
        new
    }

    fn check_step(values: &[f32], dimensions: usize, inputs: usize) {
        const PADDING_TARGET: usize = 4;
        let mut rows: Vec<Vec<f32>> = values.chunks(STRIDE).map(<[f32]>::to_vec).collect();
        rows.truncate(TARGETS + inputs);
        for row in &mut rows {
            row[dimensions..].fill(0.0);
        }
        let examples = std::array::from_fn(|target| Example {
            label: f32::from(target == 0),
            rate: if target == PADDING_TARGET { 0.0 } else { 0.1 },
        });
        let expected = scalar_step(&rows, examples).concat();
        for level in crate::simd::supported_levels() {
            let found = vector_step(level, dimensions, &rows, examples).concat();
            for (found, expected) in found.iter().zip(&expected) {
                assert!((found - expected).abs() < 1e-4);
            }
        }
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(100))]
        #[test]
        fn the_step_equals_a_scalar_one_on_every_instruction_set(
            values in prop::collection::vec(-2.0..2.0f32, (TARGETS + MAX_INPUTS) * STRIDE),
            dimensions in 1..=STRIDE,
            inputs in 1..=MAX_INPUTS,
        ) {
            check_step(&values, dimensions, inputs);
        }
    }
}
