//! Correlation, and the agreement of two partitions.

use crate::entropy::xlnx;

/// Pearson's correlation, or NaN if either series is constant.
pub fn pearson(x: &[f64], y: &[f64]) -> f64 {
    let centred = |values: &[f64]| {
        let mean = values.iter().map(|value| value - values[0]).sum::<f64>() / values.len() as f64;
        values
            .iter()
            .map(|value| value - values[0] - mean)
            .collect::<Vec<f64>>()
    };
    let (x, y) = (centred(x), centred(y));
    let product = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    product(&x, &y) / (product(&x, &x) * product(&y, &y)).sqrt()
}

/// Spearman's correlation, where tied values share their mean rank.
pub fn spearman(x: &[f64], y: &[f64]) -> f64 {
    let ranks = |values: &[f64]| {
        let count = |test: &dyn Fn(&&f64) -> bool| values.iter().filter(test).count() as f64;
        values
            .iter()
            .map(|own| count(&|other| *other < own) + count(&|other| *other == own) / 2.0)
            .collect::<Vec<f64>>()
    };
    pearson(&ranks(x), &ranks(y))
}

/// How many items each cluster has of each tag.
#[derive(Clone, Debug)]
pub struct Contingency {
    cells: Vec<u64>,
    tags: usize,
}

impl Contingency {
    /// All zero.
    pub fn new(clusters: usize, tags: usize) -> Self {
        Self {
            cells: vec![0; clusters * tags.max(1)],
            tags: tags.max(1),
        }
    }

    /// Adds items.
    pub fn add(&mut self, cluster: usize, tag: usize, count: u64) {
        self.cells[cluster * self.tags + tag] += count;
    }

    /// Each cluster's counts by tag.
    pub fn rows(&self) -> impl Iterator<Item = &[u64]> {
        self.cells.chunks(self.tags)
    }

    /// The number of items.
    pub fn total(&self) -> u64 {
        self.cells.iter().sum()
    }

    /// The items that have their cluster's commonest tag.
    pub fn in_majority(&self) -> u64 {
        self.rows().filter_map(|row| row.iter().max()).sum()
    }

    /// The items that have the commonest tag of all.
    pub fn in_largest_tag(&self) -> u64 {
        self.margins()[1].iter().copied().max().unwrap_or(0)
    }

    /// The harmonic mean of homogeneity and completeness.
    pub fn v_measure(&self) -> f64 {
        let (information, mean_entropy) = self.information();
        if mean_entropy == 0.0 {
            1.0
        } else {
            information / mean_entropy
        }
    }

    /// Mutual information adjusted for chance, with the exact expected term and the arithmetic mean of the entropies.
    pub fn adjusted_mutual_information(&self) -> f64 {
        let ((information, mean_entropy), expected) =
            (self.information(), self.expected_information());
        if mean_entropy - expected < 1e-12 {
            1.0
        } else {
            (information - expected) / (mean_entropy - expected)
        }
    }

    /// The sizes of the clusters and of the tags that have any item.
    fn margins(&self) -> [Vec<u64>; 2] {
        let of_tag = |tag: usize| self.rows().map(|row| row[tag]).sum();
        let all = [
            self.rows()
                .map(|row| row.iter().sum())
                .collect::<Vec<u64>>(),
            (0..self.tags).map(of_tag).collect(),
        ];
        all.map(|sizes| sizes.into_iter().filter(|&size| size > 0).collect())
    }

    /// The mutual information and the mean of the two entropies, in nats.
    fn information(&self) -> (f64, f64) {
        let total = self.total().max(1);
        let entropy = |sizes: &[u64]| {
            (xlnx(total) - sizes.iter().map(|&size| xlnx(size)).sum::<f64>()) / total as f64
        };
        let both: f64 = self.margins().iter().map(|sizes| entropy(sizes)).sum();
        ((both - entropy(&self.cells)).max(0.0), both / 2.0)
    }

    /// The mean over all partitions with these margins, where each cell is hypergeometric.
    fn expected_information(&self) -> f64 {
        let (total, [clusters, tags]) = (self.total(), self.margins());
        let factorials: Vec<f64> = (0..=total).map(|n| libm::lgamma(n as f64 + 1.0)).collect();
        let choose = |n: u64, k: u64| {
            factorials[n as usize] - factorials[k as usize] - factorials[(n - k) as usize]
        };
        let cell = |a: u64, b: u64| {
            let term = |n: u64| match choose(a, n) + choose(total - a, b - n) - choose(total, b) {
                ..-60.0 => 0.0,
                chance => {
                    n as f64 / total as f64
                        * (total as f64 * n as f64 / (a as f64 * b as f64)).ln()
                        * chance.exp()
                }
            };
            ((a + b).saturating_sub(total).max(1)..=a.min(b))
                .map(term)
                .sum::<f64>()
        };
        clusters
            .iter()
            .map(|&a| tags.iter().map(|&b| cell(a, b)).sum::<f64>())
            .sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chance_agreement_adjusts_to_zero_on_average_over_all_shuffles() {
        let (clusters, mut sum, mut count) = ([0, 0, 0, 1, 1, 2], 0.0, 0.0);
        for tags in (0u32..64).filter(|tags| tags.count_ones() == 2) {
            let mut table = Contingency::new(3, 2);
            (0..6).for_each(|item| table.add(clusters[item], (tags >> item & 1) as usize, 1));
            (sum, count) = (sum + table.adjusted_mutual_information(), count + 1.0);
        }
        assert!(f64::abs(sum / count) < 1e-12);
    }

    #[test]
    fn rank_correlation_ignores_scale_and_shares_ties() {
        assert!((spearman(&[1.0, 2.0, 3.0], &[1.0, 10.0, 1000.0]) - 1.0).abs() < 1e-12);
        assert!((spearman(&[1.0, 1.0, 2.0], &[1.0, 2.0, 3.0]) - 0.75f64.sqrt()).abs() < 1e-12);
        assert!(pearson(&[0.1; 3], &[1.0, 2.0, 3.0]).is_nan());
    }
}
