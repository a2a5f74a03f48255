//! Whether tables with a higher AMI also agree better with tags.

use super::{Agreement, ClusterScores};
use serde::Serialize;

/// Any two points lie on a line, so a correlation says something only from three on.
const MIN_TABLES: usize = 3;

/// The correlation of AMI with each measure of [`Agreement`], over several tables.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Correlations {
    /// The correlation with [`Agreement::adjusted_mi`].
    pub adjusted_mi: Correlation,
    /// The correlation with [`Agreement::many_to_one`].
    pub many_to_one: Correlation,
    /// The correlation with [`Agreement::purity`].
    pub purity: Correlation,
    /// The correlation with [`Agreement::v_measure`].
    pub v_measure: Correlation,
}

/// The correlation of two series. Both coefficients are NaN if either series is constant.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Correlation {
    /// Pearson's coefficient.
    pub pearson: f64,
    /// Spearman's coefficient, for which tied values share their mean rank.
    pub spearman: f64,
}

impl Correlations {
    /// The correlations, if at least three tables were measured on both a corpus and a treebank.
    ///
    /// There are none across keys or cuts, since those change AMI by themselves.
    pub fn of(tables: &[ClusterScores]) -> Option<Self> {
        let are_alike = |[one, next]: &[ClusterScores; 2]| {
            one.key == next.key && one.granularity == next.granularity
        };
        if !tables.array_windows().all(are_alike) {
            return None;
        }
        let mut ami = Vec::new();
        let mut agreements = Vec::new();
        for scores in tables {
            if let (Some(fit), Some(agreement)) = (&scores.fit, &scores.agreement) {
                ami.push(fit.ami);
                agreements.push(agreement);
            }
        }
        if ami.len() < MIN_TABLES {
            return None;
        }
        let correlate = |measure: fn(&Agreement) -> f64| {
            let values: Vec<f64> = agreements.iter().copied().map(measure).collect();
            Correlation {
                pearson: pearson(&ami, &values),
                spearman: spearman(&ami, &values),
            }
        };
        Some(Self {
            adjusted_mi: correlate(|agreement| agreement.adjusted_mi),
            many_to_one: correlate(|agreement| agreement.many_to_one),
            purity: correlate(|agreement| agreement.purity),
            v_measure: correlate(|agreement| agreement.v_measure),
        })
    }
}

fn pearson(x: &[f64], y: &[f64]) -> f64 {
    let x = centred(x);
    let y = centred(y);
    dot(&x, &y) / (dot(&x, &x) * dot(&y, &y)).sqrt()
}

fn spearman(x: &[f64], y: &[f64]) -> f64 {
    pearson(&ranks(x), &ranks(y))
}

/// The values minus their mean.
fn centred(values: &[f64]) -> Vec<f64> {
    // Measuring from the first value makes a constant series exactly zero, with no rounding error.
    let origin = values.first().copied().unwrap_or_default();
    let offsets = values.iter().map(|value| value - origin);
    let mean = offsets.clone().sum::<f64>() / values.len() as f64;
    offsets.map(|offset| offset - mean).collect()
}

fn dot(x: &[f64], y: &[f64]) -> f64 {
    x.iter().zip(y).map(|(x, y)| x * y).sum()
}

/// Each value's rank, up to a constant. Tied values share their mean rank.
fn ranks(values: &[f64]) -> Vec<f64> {
    let rank = |own: &f64| {
        let lower = values.iter().filter(|&other| other < own).count();
        let tied = values.iter().filter(|&other| other == own).count();
        lower as f64 + tied as f64 / 2.0
    };
    values.iter().map(rank).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rank_correlation_ignores_scale_and_shares_ties() {
        assert!((spearman(&[1.0, 2.0, 3.0], &[1.0, 10.0, 1000.0]) - 1.0).abs() < 1e-12);
        assert!((spearman(&[1.0, 1.0, 2.0], &[1.0, 2.0, 3.0]) - 0.75f64.sqrt()).abs() < 1e-12);
        assert!(pearson(&[0.1; 3], &[1.0, 2.0, 3.0]).is_nan());
    }
}
