//! A tree over K-means clusters, by merging the pair that loses the least of K-means' own objective.

use crate::Result;
use crate::memory::ensure_memory;
use crate::table::Merge;
use crate::vectors::Matrix;
use crate::vectors::dense::{add_scaled, dot};

/// A loss under this share of the shorter sum is the rounding of `f32` products, and counts as none.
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

/// `cluster_of` has each row's cluster. Of two children, the one with the lower-numbered cluster gets the bit 0.
pub fn merge_order(rows: &Matrix, cluster_of: &[u32], clusters: usize) -> Vec<Merge> {
    let mut forest = Forest::new(rows, cluster_of, clusters);
    (clusters as u32..)
        .take(clusters - 1)
        .map(|parent| forest.merge_cheapest(parent))
        .collect()
}

/// A cluster to merge with. The order is by loss, and among ties by height, which keeps the tree balanced.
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
    /// At `a * clusters + b`: the dot product of the two sums of vectors.
    products: Vec<f64>,
    roots: Vec<usize>,
    nodes: Vec<u32>,
    heights: Vec<u32>,
    /// Each root's best partner. Once that has merged, the entry is only a lower bound.
    partners: Vec<Partner>,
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
        let product =
            |cell: usize| f64::from(dot(sums.row(cell / clusters), sums.row(cell % clusters)));
        let mut forest = Self {
            clusters,
            products: (0..clusters * clusters).map(product).collect(),
            roots: (0..clusters).collect(),
            nodes: (0..clusters as u32).collect(),
            heights: vec![0; clusters],
            partners: vec![Partner::NONE; clusters],
            is_stale: vec![false; clusters],
            #[cfg(test)]
            searches: 0,
        };
        (0..clusters).for_each(|cluster| forest.find_partner(cluster));
        forest
    }

    /// Merges the cheapest pair under the node `parent`, and returns its children.
    fn merge_cheapest(&mut self, parent: u32) -> Merge {
        let (kept, gone) = self.cheapest_pair();
        let Self {
            clusters,
            ref mut products,
            ..
        } = *self;
        for &other in &self.roots {
            products[kept * clusters + other] += products[gone * clusters + other];
        }
        for &other in &self.roots {
            products[other * clusters + kept] += products[other * clusters + gone];
        }
        self.roots.retain(|&other| other != gone);
        self.heights[kept] = 1 + self.heights[kept].max(self.heights[gone]);
        self.find_partner(kept);
        for &other in self.roots.iter().filter(|&&other| other != kept) {
            let merged = self.partner(other, kept);
            if merged < self.partners[other] {
                self.partners[other] = merged;
                self.is_stale[other] = false;
            } else if [kept, gone].contains(&self.partners[other].cluster) {
                self.is_stale[other] = true;
            }
        }
        [
            std::mem::replace(&mut self.nodes[kept], parent),
            self.nodes[gone],
        ]
    }

    /// The lower-numbered cluster comes first.
    ///
    /// Tied clusters all have the same partner, so a stale entry is renewed only when it is the least.
    fn cheapest_pair(&mut self) -> (usize, usize) {
        loop {
            let entries = self.roots.iter().map(|&cluster| Partner {
                cluster,
                ..self.partners[cluster]
            });
            let a = entries.fold(Partner::NONE, Partner::lesser).cluster;
            if !self.is_stale[a] {
                let b = self.partners[a].cluster;
                return (a.min(b), a.max(b));
            }
            self.find_partner(a);
        }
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

    /// `b` as a partner of `a`. Merging them loses `|a| + |b| - |a + b|`.
    fn partner(&self, a: usize, b: usize) -> Partner {
        let product = |a: usize, b: usize| self.products[a * self.clusters + b];
        let length = |square: f64| square.max(0.0).sqrt();
        let length_a = length(product(a, a));
        let length_b = length(product(b, b));
        let loss =
            length_a + length_b - length(product(a, a) + 2.0 * product(a, b) + product(b, b));
        Partner {
            loss: if loss < ROUNDING * length_a.min(length_b) {
                0.0
            } else {
                loss
            },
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

    proptest! {
        #![proptest_config(crate::testing::seeded(100))]
        #[test]
        fn every_merge_is_the_cheapest(points in prop::collection::vec(prop::array::uniform3(-2..=2i8), 2..60)) {
            let rows = unit_rows(&points);
            let clusters: Vec<u32> = (0..rows.len() as u32).collect();
            let vector = |row: usize| rows.row(row).iter().copied().map(f64::from).collect();
            let mut sums: Vec<Option<Vec<f64>>> = (0..rows.len()).map(|row| Some(vector(row))).collect();
            for children in merge_order(&rows, &clusters, rows.len()) {
                let roots: Vec<&Vec<f64>> = sums.iter().flatten().collect();
                let pairs = (0..roots.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
                let least = pairs.map(|(a, b)| loss(roots[a], roots[b])).fold(f64::INFINITY, f64::min);
                let [a, b] = children.map(|child| sums[child as usize].take().unwrap());
                prop_assert!(loss(&a, &b) < least + 1e-3);
                sums.push(Some(sum(&a, &b)));
            }
        }
    }

    #[test]
    fn equal_vectors_take_a_few_searches_each() {
        const CLUSTERS: usize = 200;
        for point in [[0, 0, 0], [1, 2, -1]] {
            let clusters: Vec<u32> = (0..CLUSTERS as u32).collect();
            let mut forest = Forest::new(&unit_rows(&[point; CLUSTERS]), &clusters, CLUSTERS);
            for parent in CLUSTERS..2 * CLUSTERS - 1 {
                forest.merge_cheapest(parent as u32);
            }
            assert!(forest.searches < 5 * CLUSTERS, "{}", forest.searches);
        }
    }
}
