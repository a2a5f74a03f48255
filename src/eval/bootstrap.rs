//! The paired bootstrap over sentences.

use super::percentage;
use crate::random::Random;
use crate::train::DEFAULT_SEED;
use crate::{Error, Result};
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;
use serde::{Serialize, Serializer};

/// A 95% interval leaves out one sample in this many at each end.
const SAMPLES_PER_OUTLIER: usize = 40;

/// The paired bootstrap, which tests whether systems differ by more than the choice of sentences
/// explains.
///
/// ```
/// use wordkin::Source;
/// use wordkin::eval::{Bootstrap, TreeScoring};
///
/// let gold = Source::memory("(S (NP (N dogs)) (V bark))\n".repeat(20));
/// let flat = Source::memory("(S (N dogs) (V bark))\n".repeat(20));
/// let scores = TreeScoring::new().score(gold.clone(), [flat, gold])?;
///
/// let comparisons = Bootstrap::new().compare(scores.iter().map(|own| &own.f1_by_sentence))?;
/// assert!(comparisons[1].difference > 0.0 && comparisons[1].p < 0.01);
/// # Ok::<(), wordkin::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Bootstrap {
    samples: u32,
    seed: u64,
}

/// What one sentence adds to a score, which is the sum of the numerators over that of the
/// denominators.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Ratio {
    /// For LAS, this is the number of tokens that are right.
    pub numerator: u32,
    /// For LAS, this is the number of tokens that are scored.
    pub denominator: u32,
}

/// One system's score beside the first system's, in percentage points.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// The 95% interval of the score.
    pub interval: Interval,
    /// The score minus the first system's.
    pub difference: f64,
    /// The 95% interval of the difference.
    pub difference_interval: Interval,
    /// The two-sided p-value of there being no difference.
    pub p: f64,
}

/// A confidence interval. It is serialised as a pair.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    /// The lower end.
    pub low: f64,
    /// The upper end.
    pub high: f64,
}

impl Bootstrap {
    /// The number of samples, unless another is given.
    pub const DEFAULT_SAMPLES: u32 = 2000;
    /// The fewest samples that may be asked for.
    pub const MIN_SAMPLES: u32 = 100;
    /// The most samples that may be asked for.
    pub const MAX_SAMPLES: u32 = 1_000_000;

    /// A bootstrap with the default number of samples and the default seed.
    pub fn new() -> Self {
        Self {
            samples: Self::DEFAULT_SAMPLES,
            seed: DEFAULT_SEED,
        }
    }

    /// Sets the number of samples.
    pub fn samples(self, samples: u32) -> Self {
        Self { samples, ..self }
    }

    /// Sets the seed.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Compares every system with the first, which is also compared with itself.
    ///
    /// A system is given as a ratio for each sentence, such as
    /// [`las_by_sentence`](super::DependencyScores::las_by_sentence).
    pub fn compare(
        &self,
        systems: impl IntoIterator<Item = impl AsRef<[Ratio]>>,
    ) -> Result<Vec<Comparison>> {
        self.check_samples()?;
        let systems: Vec<_> = systems.into_iter().collect();
        let systems: Vec<&[Ratio]> = systems.iter().map(AsRef::as_ref).collect();
        let sentences = sentence_count(&systems)?;

        let each_once = vec![1; sentences as usize];
        let observed = scores_of(&systems, &each_once);
        let samples: Vec<Vec<f64>> = (0..self.samples)
            .into_par_iter()
            .map(|sample| scores_of(&systems, &self.draw(sample, sentences)))
            .collect();
        let compare = |system| Comparison::of(system, &observed, &samples);
        Ok((0..systems.len()).map(compare).collect())
    }

    fn check_samples(&self) -> Result<()> {
        if (Self::MIN_SAMPLES..=Self::MAX_SAMPLES).contains(&self.samples) {
            return Ok(());
        }
        Err(Error::options(&format!(
            "[samples] must be from {} to {}, and not {}",
            Self::MIN_SAMPLES,
            Self::MAX_SAMPLES,
            self.samples
        )))
    }

    /// Draws sentences with replacement, and returns how often each was drawn.
    ///
    /// Each sample has a generator of its own, so the number of threads changes nothing.
    fn draw(&self, sample: u32, sentences: u32) -> Vec<u32> {
        let mut random = Random::seed_from_u64((self.seed << 32) ^ u64::from(sample));
        let mut draws = vec![0; sentences as usize];
        for _ in 0..sentences {
            draws[random.random_range(0..sentences) as usize] += 1;
        }
        draws
    }
}

impl Default for Bootstrap {
    fn default() -> Self {
        Self::new()
    }
}

/// The number of sentences, which all systems must agree on.
fn sentence_count(systems: &[&[Ratio]]) -> Result<u32> {
    let Some(first) = systems.first() else {
        return Err(Error::options("there are no systems; give at least one"));
    };
    if systems.iter().any(|system| system.len() != first.len()) {
        return Err(Error::options(
            "the systems differ in their number of sentences; score them on the same ones",
        ));
    }
    u32::try_from(first.len())
        .map_err(|_| Error::limit("there are 2^32 sentences or more", "compare fewer"))
}

/// Each system's score, where a sentence counts as often as it was drawn.
fn scores_of(systems: &[&[Ratio]], draws: &[u32]) -> Vec<f64> {
    let score = |system: &&[Ratio]| {
        let mut numerator = 0;
        let mut denominator = 0;
        for (ratio, &times) in system.iter().zip(draws) {
            numerator += u64::from(ratio.numerator) * u64::from(times);
            denominator += u64::from(ratio.denominator) * u64::from(times);
        }
        percentage(numerator, denominator)
    };
    systems.iter().map(score).collect()
}

impl Comparison {
    /// `observed` and each of the `samples` hold a score for every system.
    fn of(system: usize, observed: &[f64], samples: &[Vec<f64>]) -> Self {
        const BASELINE: usize = 0;
        let difference_in = |scores: &[f64]| scores[system] - scores[BASELINE];
        let own_scores = samples.iter().map(|scores| scores[system]).collect();
        let differences: Vec<f64> = samples.iter().map(|scores| difference_in(scores)).collect();
        Self {
            interval: Interval::of(own_scores),
            difference: difference_in(observed),
            p: p_value(&differences),
            difference_interval: Interval::of(differences),
        }
    }
}

/// Twice the share of the smaller tail. One is added to both counts, so that it is never 0.
fn p_value(differences: &[f64]) -> f64 {
    let no_better = differences.iter().filter(|&&gain| gain <= 0.0).count();
    let no_worse = differences.iter().filter(|&&gain| gain >= 0.0).count();
    let smaller_tail = no_better.min(no_worse);
    let p = 2.0 * (1 + smaller_tail) as f64 / (1 + differences.len()) as f64;
    p.min(1.0)
}

impl Interval {
    /// The middle 95% of some values, of which there must be at least one.
    fn of(mut values: Vec<f64>) -> Self {
        values.sort_unstable_by(f64::total_cmp);
        let outliers = values.len() / SAMPLES_PER_OUTLIER;
        Self {
            low: values[outliers],
            high: values[values.len() - 1 - outliers],
        }
    }
}

impl Serialize for Interval {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (self.low, self.high).serialize(serializer)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A system's results on 2,500 sentences of one token each.
    fn system(is_right: impl Fn(u32) -> bool) -> Vec<Ratio> {
        let ratio = |sentence| Ratio {
            numerator: u32::from(is_right(sentence)),
            denominator: 1,
        };
        (0..2500).map(ratio).collect()
    }

    #[test]
    fn intervals_match_the_binomial_and_pairing_finds_a_small_steady_gain() {
        let baseline = system(|sentence| sentence % 2 == 1);
        let better = system(|sentence| sentence % 2 == 1 || sentence < 30);
        let bootstrap = Bootstrap::new().samples(1000).seed(1);
        let comparisons = bootstrap.compare([baseline, better]).unwrap();
        let [baseline, better] = &comparisons[..] else {
            panic!("{comparisons:?}")
        };
        assert!((baseline.interval.low - 48.04).abs() < 0.3, "{baseline:?}");
        assert!((baseline.interval.high - 51.96).abs() < 0.3, "{baseline:?}");
        assert_eq!(baseline.p, 1.0);
        assert!((better.difference - 0.6).abs() < 1e-9);
        assert!(better.difference_interval.low > 0.0);
        assert!(better.p < 0.01);
    }
}
