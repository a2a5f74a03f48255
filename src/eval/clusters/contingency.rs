//! The agreement of two partitions of the same items: by cluster, and by tag.

use crate::entropy::xlnx;

/// Two amounts of information that are closer than this differ only by rounding.
const ROUNDING_ERROR: f64 = 1e-12;
/// An outcome whose log-probability is below this adds nothing to an expectation.
const NEGLIGIBLE_LOG_PROBABILITY: f64 = -60.0;

/// How many items each cluster has of each tag.
pub(super) struct Contingency {
    /// The counts, cluster by cluster.
    cells: Vec<u64>,
    tags: usize,
}

/// Amounts of information, in nats.
struct Information {
    mutual: f64,
    /// The mean of the clusters' entropy and the tags' entropy.
    mean_entropy: f64,
}

impl Contingency {
    /// A table with no items yet.
    pub fn new(clusters: usize, tags: usize) -> Self {
        let tags = tags.max(1);
        Self {
            cells: vec![0; clusters * tags],
            tags,
        }
    }

    pub fn add(&mut self, cluster: usize, tag: u32, items: u64) {
        self.cells[cluster * self.tags + tag as usize] += items;
    }

    /// Each cluster's counts by tag.
    pub fn rows(&self) -> impl Iterator<Item = &[u64]> {
        self.cells.chunks(self.tags)
    }

    /// The number of items.
    pub fn total(&self) -> u64 {
        self.cells.iter().sum()
    }

    /// The number of items that have their cluster's commonest tag.
    pub fn in_majority(&self) -> u64 {
        self.rows().filter_map(|row| row.iter().max()).sum()
    }

    /// The number of items that have the commonest tag of all.
    pub fn in_largest_tag(&self) -> u64 {
        self.tag_sizes().into_iter().max().unwrap_or(0)
    }

    /// The harmonic mean of homogeneity and completeness.
    pub fn v_measure(&self) -> f64 {
        let information = self.information();
        if information.mean_entropy == 0.0 {
            return 1.0;
        }
        information.mutual / information.mean_entropy
    }

    /// `(MI - E[MI]) / (H - E[MI])`, where `H` is the arithmetic mean of the two entropies.
    pub fn adjusted_mutual_information(&self) -> f64 {
        let information = self.information();
        let expected = self.expected_information();
        let greatest_gain = information.mean_entropy - expected;
        if greatest_gain < ROUNDING_ERROR {
            return 1.0;
        }
        (information.mutual - expected) / greatest_gain
    }

    /// The sizes of the clusters that have any item.
    fn cluster_sizes(&self) -> Vec<u64> {
        let sizes = self.rows().map(|row| row.iter().sum());
        sizes.filter(|&size| size > 0).collect()
    }

    /// The sizes of the tags that have any item.
    fn tag_sizes(&self) -> Vec<u64> {
        let sizes = (0..self.tags).map(|tag| self.rows().map(|row| row[tag]).sum());
        sizes.filter(|&size| size > 0).collect()
    }

    fn information(&self) -> Information {
        let total = self.total().max(1);
        let entropy = |sizes: &[u64]| {
            let of_sizes: f64 = sizes.iter().map(|&size| xlnx(size)).sum();
            (xlnx(total) - of_sizes) / total as f64
        };
        let of_margins = entropy(&self.cluster_sizes()) + entropy(&self.tag_sizes());
        let joint = entropy(&self.cells);
        Information {
            mutual: (of_margins - joint).max(0.0),
            mean_entropy: of_margins / 2.0,
        }
    }

    /// The exact mean of the mutual information over all partitions with these sizes.
    fn expected_information(&self) -> f64 {
        let chance = ChanceModel::new(self.total());
        let tag_sizes = self.tag_sizes();
        let of_cluster = |cluster_size: u64| {
            let of_cell = |&tag_size: &u64| chance.expected_information(cluster_size, tag_size);
            tag_sizes.iter().map(of_cell).sum::<f64>()
        };
        self.cluster_sizes().into_iter().map(of_cluster).sum()
    }
}

/// Items that get their tags at random, which makes the count in each cell hypergeometric.
struct ChanceModel {
    total: u64,
    log_factorials: Vec<f64>,
}

impl ChanceModel {
    fn new(total: u64) -> Self {
        Self {
            total,
            log_factorials: (0..=total).map(|n| libm::lgamma(n as f64 + 1.0)).collect(),
        }
    }

    /// What the cell of a cluster with `a` items and a tag with `b` items adds on average.
    ///
    /// With `N` items in all, that is the sum of `P(n) n/N ln(N n / (a b))` over its counts `n`.
    fn expected_information(&self, a: u64, b: u64) -> f64 {
        let total = self.total as f64;
        let term = |n: u64| {
            let log_probability = self.log_probability(n, a, b);
            if log_probability < NEGLIGIBLE_LOG_PROBABILITY {
                return 0.0;
            }
            let n = n as f64;
            n / total * (total * n / (a as f64 * b as f64)).ln() * log_probability.exp()
        };
        let fewest = (a + b).saturating_sub(self.total).max(1);
        let most = a.min(b);
        (fewest..=most).map(term).sum()
    }

    /// `ln P(n)`, where `P(n) = C(a, n) C(N - a, b - n) / C(N, b)`.
    fn log_probability(&self, n: u64, a: u64, b: u64) -> f64 {
        let log_ways = self.log_binomial(a, n) + self.log_binomial(self.total - a, b - n);
        log_ways - self.log_binomial(self.total, b)
    }

    fn log_binomial(&self, n: u64, k: u64) -> f64 {
        let log_factorial = |n: u64| self.log_factorials[n as usize];
        log_factorial(n) - log_factorial(k) - log_factorial(n - k)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chance_agreement_adjusts_to_zero_on_average_over_all_shuffles() {
        let clusters = [0, 0, 0, 1, 1, 2];
        // Each bit is the tag of one item, and two of the six items have tag 1.
        let shuffles = (0u32..1 << clusters.len()).filter(|tags| tags.count_ones() == 2);
        let mut scores = Vec::new();
        for tags in shuffles {
            let mut table = Contingency::new(3, 2);
            for (item, &cluster) in clusters.iter().enumerate() {
                table.add(cluster, (tags >> item) & 1, 1);
            }
            scores.push(table.adjusted_mutual_information());
        }
        let mean = scores.iter().sum::<f64>() / scores.len() as f64;
        assert!(mean.abs() < 1e-12);
    }
}
