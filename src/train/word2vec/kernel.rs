//! One step of negative sampling for several input words that share their targets.
//!
//! With `g(i, j) = rate * (label(j) - σ(input(i) · target(j)))`, it adds `g(i, j) target(j)` to each input and
//! `g(i, j) input(i)` to each target. That is three small matrix products, fused so that no row is copied.

use crate::vectors::Matrix;
use fearless_simd::prelude::*;
use std::f32::consts::LOG2_E;

/// The targets of one step: the word and the usual five negatives. With their sums, they fill AVX2's registers.
pub const TARGETS: usize = 6;
/// The room for one input's scores.
const SPACING: usize = 8;

/// What a target should teach.
#[derive(Clone, Copy, Default)]
pub struct Lesson {
    /// 1 for the word that was seen, and 0 for a negative.
    pub label: f32,
    /// Zero for a target that only fills a place.
    pub rate: f32,
}

/// The length of the `gradients` that a step with this many inputs needs.
pub fn gradient_room(inputs: usize) -> usize {
    (inputs * SPACING).next_multiple_of(Matrix::LANES)
}

#[inline(always)]
pub fn step<S: Simd>(
    simd: S,
    dimensions: usize,
    inputs: &mut [impl AsMut<[f32]>],
    targets: [&mut [f32]; TARGETS],
    lessons: [Lesson; TARGETS],
    gradients: &mut [f32],
) {
    let (lanes, zero) = (S::f32s::LEN, S::f32s::splat(simd, 0.0));
    let length = dimensions.div_ceil(lanes) * lanes;
    let mut targets = targets.map(|target| &mut target[..length]);
    let gradients = &mut gradients[..gradient_room(inputs.len())];

    for (input, scores) in inputs
        .iter_mut()
        .zip(gradients.as_chunks_mut::<SPACING>().0)
    {
        let (input, mut sums) = (&input.as_mut()[..length], [zero; TARGETS]);
        for start in (0..length / lanes).map(|index| index * lanes) {
            let input = S::f32s::from_slice(simd, &input[start..start + lanes]);
            for (sum, target) in sums.iter_mut().zip(&targets) {
                *sum = input.mul_add(
                    S::f32s::from_slice(simd, &target[start..start + lanes]),
                    *sum,
                );
            }
        }
        for (score, sum) in scores.iter_mut().zip(sums) {
            *score = sum.reduce_sum();
        }
    }

    let (mut labels, mut rates) = ([0.0; Matrix::LANES], [0.0; Matrix::LANES]);
    for (place, lesson) in lessons.iter().enumerate() {
        (labels[place], labels[place + SPACING]) = (lesson.label, lesson.label);
        (rates[place], rates[place + SPACING]) = (lesson.rate, lesson.rate);
    }
    for line in gradients.as_chunks_mut::<{ Matrix::LANES }>().0 {
        for start in (0..Matrix::LANES / lanes).map(|index| index * lanes) {
            let part = start..start + lanes;
            let error = S::f32s::from_slice(simd, &labels[part.clone()])
                - sigmoid(simd, S::f32s::from_slice(simd, &line[part.clone()]));
            (error * S::f32s::from_slice(simd, &rates[part.clone()])).store_slice(&mut line[part]);
        }
    }

    for start in (0..length / lanes).map(|index| index * lanes) {
        let mut old = [zero; TARGETS];
        for (old, target) in old.iter_mut().zip(&targets) {
            *old = S::f32s::from_slice(simd, &target[start..start + lanes]);
        }
        let mut new = old;
        for (input, gradients) in inputs.iter_mut().zip(gradients.as_chunks::<SPACING>().0) {
            let input = &mut input.as_mut()[start..start + lanes];
            let before = S::f32s::from_slice(simd, input);
            let mut after = before;
            for target in 0..TARGETS {
                let gradient = S::f32s::splat(simd, gradients[target]);
                after = old[target].mul_add(gradient, after);
                new[target] = before.mul_add(gradient, new[target]);
            }
            after.store_slice(input);
        }
        for (new, target) in new.iter().zip(&mut targets) {
            new.store_slice(&mut target[start..start + lanes]);
        }
    }
}

/// `1 / (1 + e^-x)`, within 3e-5.
#[inline(always)]
fn sigmoid<S: Simd>(simd: S, x: S::f32s) -> S::f32s {
    let power = (x * -LOG2_E).max(-16.0).min(16.0);
    let whole = power.floor();
    let part = power - whole;
    let fraction = part
        .mul_add(0.078_024_52, 0.226_067_16)
        .mul_add(part, 0.695_833_56)
        .mul_add(part, 0.999_925_2);
    let exponential: S::f32s =
        (fraction.bitcast::<S::i32s>() + (whole.to_int::<S::i32s>() << 23)).bitcast();
    S::f32s::splat(simd, 1.0) / (exponential + 1.0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use fearless_simd::dispatch;
    use proptest::prelude::*;

    fn scalar_step(inputs: &mut [Vec<f32>], targets: &mut [Vec<f32>], lessons: [Lesson; TARGETS]) {
        let (old_inputs, old_targets) = (inputs.to_vec(), targets.to_vec());
        for (input, old_input) in inputs.iter_mut().zip(&old_inputs) {
            for ((target, old_target), lesson) in targets.iter_mut().zip(&old_targets).zip(lessons)
            {
                let score: f32 = old_input.iter().zip(old_target).map(|(a, b)| a * b).sum();
                let gradient = lesson.rate * (lesson.label - 1.0 / (1.0 + (-score).exp()));
                input
                    .iter_mut()
                    .zip(old_target)
                    .for_each(|(value, other)| *value += gradient * other);
                target
                    .iter_mut()
                    .zip(old_input)
                    .for_each(|(value, other)| *value += gradient * other);
            }
        }
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(100))]
        #[test]
        fn the_step_equals_a_scalar_one_on_every_instruction_set(
            values in prop::collection::vec(-2.0..2.0f32, 17 * 48), dimensions in 1..=48usize, inputs in 1..=11usize,
        ) {
            let padded = |row: &[f32]| [&row[..dimensions], &vec![0.0; 48 - dimensions]].concat();
            let rows: Vec<Vec<f32>> = values.chunks(48).take(TARGETS + inputs).map(padded).collect();
            let lessons = std::array::from_fn(|j| Lesson { label: f32::from(j == 0), rate: if j == 4 { 0.0 } else { 0.1 } });
            let mut expected = rows.clone();
            let (targets, sources) = expected.split_at_mut(TARGETS);
            scalar_step(sources, targets, lessons);
            for level in crate::simd::supported_levels() {
                let (mut found, mut gradients) = (rows.clone(), vec![0.0; gradient_room(inputs)]);
                let (targets, sources) = found.split_first_chunk_mut::<TARGETS>().unwrap();
                let targets = targets.each_mut().map(Vec::as_mut_slice);
                dispatch!(level, simd => step(simd, dimensions, sources, targets, lessons, &mut gradients));
                prop_assert!(found.concat().iter().zip(expected.concat()).all(|(a, b)| (a - b).abs() < 1e-4));
            }
        }
    }
}
