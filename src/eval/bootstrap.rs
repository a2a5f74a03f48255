//! The paired bootstrap over sentences.

use crate::random::Random;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;
use serde::Serialize;

/// How to resample.
#[derive(Clone, Debug, clap::Args)]
#[command(about = None, long_about = None)]
pub struct Bootstrap {
    /// Bootstrap samples, when several systems are compared
    #[arg(long, value_name = "N", default_value_t = 2000, value_parser = clap::value_parser!(u32).range(100..=1_000_000))]
    pub samples: u32,
    /// The bootstrap's seed
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub seed: u64,
}

/// One system's score beside the first system's.
#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    /// The 95% interval of the score.
    pub interval: [f64; 2],
    /// The score less the first system's.
    pub difference: f64,
    /// The 95% interval of that.
    pub difference_interval: [f64; 2],
    /// The two-sided p-value of there being no difference.
    pub p: f64,
}

impl Bootstrap {
    /// A system has a numerator and a denominator for each sentence, and its score is the ratio of their sums.
    pub fn compare(&self, systems: &[&[[u32; 2]]]) -> Vec<Comparison> {
        let sentences = systems.first().map_or(0, |system| system.len() as u32);
        let score = |system: &[[u32; 2]], times: &[u32]| {
            let add = |[part, whole]: [u64; 2], (&[a, b], &n): (&[u32; 2], &u32)| {
                [
                    part + u64::from(a) * u64::from(n),
                    whole + u64::from(b) * u64::from(n),
                ]
            };
            let [part, whole] = system.iter().zip(times).fold([0; 2], add);
            100.0 * super::share(part, whole)
        };
        let resample = |sample: u32| {
            let (mut random, mut times) = (
                Random::seed_from_u64(self.seed << 32 ^ u64::from(sample)),
                vec![0; sentences as usize],
            );
            (0..sentences).for_each(|_| times[random.random_range(0..sentences) as usize] += 1);
            systems.iter().map(|system| score(system, &times)).collect()
        };
        let samples: Vec<Vec<f64>> = (0..self.samples).into_par_iter().map(resample).collect();
        let once = vec![1; sentences as usize];
        let compare = |index: usize| {
            let differences: Vec<f64> = samples
                .iter()
                .map(|scores| scores[index] - scores[0])
                .collect();
            let tail = |sign: f64| {
                differences
                    .iter()
                    .filter(|&difference| sign * difference <= 0.0)
                    .count()
            };
            Comparison {
                interval: interval(samples.iter().map(|scores| scores[index]).collect()),
                difference: score(systems[index], &once) - score(systems[0], &once),
                p: (2.0 * (1 + tail(1.0).min(tail(-1.0))) as f64 / f64::from(1 + self.samples))
                    .min(1.0),
                difference_interval: interval(differences),
            }
        };
        (0..systems.len()).map(compare).collect()
    }
}

fn interval(mut values: Vec<f64>) -> [f64; 2] {
    values.sort_unstable_by(f64::total_cmp);
    [
        values[values.len() / 40],
        values[values.len() - 1 - values.len() / 40],
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn intervals_match_the_binomial_and_pairing_finds_a_small_steady_gain() {
        let base: Vec<[u32; 2]> = (0..2500).map(|n| [n % 2, 1]).collect();
        let better: Vec<[u32; 2]> = (0..2500)
            .map(|n| [(n % 2).max(u32::from(n < 30)), 1])
            .collect();
        let [own, other] = &Bootstrap {
            samples: 1000,
            seed: 1,
        }
        .compare(&[&base, &better])[..] else {
            panic!()
        };
        assert!(
            (own.interval[0] - 48.04).abs() < 0.3 && (own.interval[1] - 51.96).abs() < 0.3,
            "{own:?}"
        );
        assert_eq!(own.p, 1.0);
        assert!(
            (other.difference - 0.6).abs() < 1e-9
                && other.difference_interval[0] > 0.0
                && other.p < 0.01
        );
    }
}
