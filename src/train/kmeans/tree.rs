//! A tree over K-means clusters, made by always merging the pair that loses the least of K-means'
//! own objective.

use crate::Result;
use crate::memory::ensure_memory;
use crate::table::Merge;
use crate::vectors::Matrix;
use crate::vectors::dense::{add_scaled, dot};

/// A loss under this share of the shorter sum's length comes from the rounding of `f32` products,
/// and counts as zero.
const ROUNDING: f64 = 2e-6;

/// Refuses a number of clusters whose products could not fit.
pub fn ensure_tree_fits(clusters: usize, dimensions: usize) -> Result<()> {
    let products = size_of::<f64>() as f64 * (clusters as f64).powi(2);
    ensure_memory(
        &[Matrix::bytes(clusters, dimensions), products],
        "the hierarchy",
        "lower [clusters]",
    )
}

/// The merges that build the tree, where `cluster_of` has each row's cluster. Of two children, the
/// one with the lower-numbered cluster gets the bit 0.
pub fn merge_order(rows: &Matrix, cluster_of: &[u32], clusters: usize) -> Vec<Merge> {
    let mut forest = Forest::new(rows, cluster_of, clusters);
    (clusters as u32..)
        .take(clusters - 1)
        .map(|parent| forest.merge_cheapest(parent))
        .collect()
}

/// A cluster to merge with. Partners are ordered by loss, and among ties by height, which keeps the
/// tree balanced.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct Partner {
    loss: f64,
    /// The height of the taller of the two subtrees.
    height: u32,
    cluster: usize,
}

impl Partner {
    const NONE: Self = Self {
        loss: f64::INFINITY,
        height: 0,
        cluster: 0,
    };

    fn lesser(self, other: Self) -> Self {
        if other < self { other } else { self }
    }
}

/// The subtrees so far, each known by its lowest-numbered cluster.
struct Forest {
    clusters: usize,
    /// At `a * clusters + b` is the dot product of the sum of `a`'s vectors and the sum of `b`'s.
    products: Vec<f64>,
    /// The subtrees that have not been merged into another.
    roots: Vec<usize>,
    /// Each root's number as a node of the finished tree.
    nodes: Vec<u32>,
    heights: Vec<u32>,
    /// Each root's best partner.
    partners: Vec<Partner>,
    /// Whether a root's partner has merged since it was found, which leaves the entry in `partners`
    /// only a lower bound.
    is_stale: Vec<bool>,
    #[cfg(test)]
    searches: usize,
}

impl Forest {
    fn new(rows: &Matrix, cluster_of: &[u32], clusters: usize) -> Self {
        let mut sums = Matrix::zeros(clusters, rows.stride());
        for (row, &cluster) in cluster_of.iter().enumerate() {
            add_scaled(sums.row_mut(cluster as usize), 1.0, rows.row(row));
        }
        let mut products = Vec::with_capacity(clusters * clusters);
        for a in 0..clusters {
            for b in 0..clusters {
                products.push(f64::from(dot(sums.row(a), sums.row(b))));
            }
        }
        let mut forest = Self {
            clusters,
            products,
            roots: (0..clusters).collect(),
            nodes: (0..clusters as u32).collect(),
            heights: vec![0; clusters],
            partners: vec![Partner::NONE; clusters],
            is_stale: vec![false; clusters],
            #[cfg(test)]
            searches: 0,
        };
        for cluster in 0..clusters {
            forest.find_partner(cluster);
        }
        forest
    }

    /// Merges the cheapest pair under the node `parent`, and returns its children.
    fn merge_cheapest(&mut self, parent: u32) -> Merge {
        let (kept, gone) = self.cheapest_pair();
        let children = [self.nodes[kept], self.nodes[gone]];
        self.pool_products(kept, gone);
        self.roots.retain(|&root| root != gone);
        self.nodes[kept] = parent;
        self.heights[kept] = 1 + self.heights[kept].max(self.heights[gone]);
        self.update_partners(kept, gone);
        children
    }

    /// The dot product is linear, so a merge adds one row to another and one column to another.
    fn pool_products(&mut self, kept: usize, gone: usize) {
        let clusters = self.clusters;
        let products = &mut self.products;
        for &other in &self.roots {
            products[kept * clusters + other] += products[gone * clusters + other];
        }
        for &other in &self.roots {
            products[other * clusters + kept] += products[other * clusters + gone];
        }
    }

    /// Offers the subtree that a merge has made to every other root as a partner.
    fn update_partners(&mut self, kept: usize, gone: usize) {
        self.find_partner(kept);
        for &other in &self.roots {
            if other == kept {
                continue;
            }
            let old = self.partners[other];
            let merged = self.partner(other, kept);
            if merged < old {
                self.partners[other] = merged;
                self.is_stale[other] = false;
            } else if old.cluster == kept || old.cluster == gone {
                self.is_stale[other] = true;
            }
        }
    }

    /// The two roots that lose least by merging, with the lower-numbered one first.
    ///
    /// Tied clusters all have the same partner, so one merge can make every entry stale. To stay
    /// fast then, a stale entry is renewed only when it is the least.
    fn cheapest_pair(&mut self) -> (usize, usize) {
        loop {
            let a = self.root_with_best_partner();
            if !self.is_stale[a] {
                let b = self.partners[a].cluster;
                return (a.min(b), a.max(b));
            }
            self.find_partner(a);
        }
    }

    fn root_with_best_partner(&self) -> usize {
        // Each entry names the root in place of its partner, so the lowest root wins a tie.
        let entries = self.roots.iter().map(|&root| Partner {
            cluster: root,
            ..self.partners[root]
        });
        entries.fold(Partner::NONE, Partner::lesser).cluster
    }

    fn find_partner(&mut self, a: usize) {
        let others = self.roots.iter().filter(|&&b| b != a);
        self.partners[a] = others
            .map(|&b| self.partner(a, b))
            .fold(Partner::NONE, Partner::lesser);
        self.is_stale[a] = false;
        #[cfg(test)]
        {
            self.searches += 1;
        }
    }

    /// `b` as a partner of `a`. In terms of their sums, merging them loses `|a| + |b| - |a + b|`.
    fn partner(&self, a: usize, b: usize) -> Partner {
        let product = |a: usize, b: usize| self.products[a * self.clusters + b];
        let length = |square: f64| square.max(0.0).sqrt();
        let length_a = length(product(a, a));
        let length_b = length(product(b, b));
        let merged_length = length(product(a, a) + 2.0 * product(a, b) + product(b, b));
        let loss = length_a + length_b - merged_length;
        let is_rounding = loss < ROUNDING * length_a.min(length_b);
        Partner {
            loss: if is_rounding { 0.0 } else { loss },
            height: self.heights[a].max(self.heights[b]),
            cluster: b,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::vectors::dense::normalise;
    use proptest::prelude::*;

    fn unit_rows(points: &[[i8; 3]]) -> Matrix {
        let mut rows = Matrix::zeros(0, 3);
        for (index, point) in points.iter().enumerate() {
            rows.push_row(&point.map(f32::from));
            normalise(rows.row_mut(index));
        }
        rows
    }

    fn sum(a: &[f64], b: &[f64]) -> Vec<f64> {
        a.iter().zip(b).map(|(a, b)| a + b).collect()
    }

    fn loss(a: &[f64], b: &[f64]) -> f64 {
        let length = |vector: &[f64]| vector.iter().map(|value| value * value).sum::<f64>().sqrt();
        length(a) + length(b) - length(&sum(a, b))
    }

    fn least_loss(sums: &[&Vec<f64>]) -> f64 {
        let mut least = f64::INFINITY;
        for (index, a) in sums.iter().enumerate() {
            for b in &sums[..index] {
                least = least.min(loss(a, b));
            }
        }
        least
    }

    /// Makes each point a cluster, and compares each merge with all the others that were possible.
    fn check_every_merge(points: &[[i8; 3]]) {
        let rows = unit_rows(points);
        let cluster_of: Vec<u32> = (0..rows.len() as u32).collect();
        // Each node has its sum of vectors here until it is merged.
        let mut sums: Vec<Option<Vec<f64>>> = Vec::new();
        for row in 0..rows.len() {
            let vector = rows.row(row).iter().copied().map(f64::from).collect();
            sums.push(Some(vector));
        }
        for children in merge_order(&rows, &cluster_of, rows.len()) {
            let roots: Vec<&Vec<f64>> = sums.iter().flatten().collect();
            let least = least_loss(&roots);
            let [a, b] = children.map(|child| sums[child as usize].take().unwrap());
            assert!(loss(&a, &b) < least + 1e-3);
            sums.push(Some(sum(&a, &b)));
        }
    }

    /// Points on a small grid, so that many are equal or parallel.
    fn points() -> impl Strategy<Value = Vec<[i8; 3]>> {
        prop::collection::vec(prop::array::uniform3(-2..=2i8), 2..60)
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(100))]
        #[test]
        fn every_merge_is_the_cheapest(points in points()) {
            check_every_merge(&points);
        }
    }

    #[test]
    fn equal_vectors_take_a_few_searches_each() {
        const CLUSTERS: usize = 200;
        for point in [[0, 0, 0], [1, 2, -1]] {
            let rows = unit_rows(&[point; CLUSTERS]);
            let cluster_of: Vec<u32> = (0..CLUSTERS as u32).collect();
            let mut forest = Forest::new(&rows, &cluster_of, CLUSTERS);
            for parent in CLUSTERS..2 * CLUSTERS - 1 {
                forest.merge_cheapest(parent as u32);
            }
            assert!(forest.searches < 5 * CLUSTERS, "{}", forest.searches);
        }
    }
}
