//! Spherical K-means: unit vectors, cosine, and no empty cluster.
//!
//! The sum of all cosines to their centroids is the sum of the lengths of the clusters' vector
//! sums. Hartigan's rule moves one point at a time for the exact change in that, which ends higher
//! than Lloyd's rule, and sooner. Comparing every point with every centroid is the costly part. So
//! each such round leaves a point a short list of candidates, and cheap sweeps look only at those.

mod candidates;
mod partition;
mod tree;

use super::{DEFAULT_SEED, Recorded, at_most, ensure_positive, number_by_first_word};
use crate::memory::ensure_memory;
use crate::progress::{Observer, Reporter, Stage};
use crate::random::Random;
use crate::table::{Clustering, Labels, Method, Provenance};
use crate::vectors::Matrix;
use crate::{Result, Table, Vectors};
use candidates::Candidates;
use partition::Partition;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use std::sync::Arc;
use tree::{ensure_tree_fits, merge_order};

/// The points per cluster in the first rounds, which move centroids so far that a sample is enough.
const SAMPLES: [usize; 2] = [12, 40];
const SWEEPS_PER_ROUND: usize = 4;

/// K-means over word vectors, by their cosine.
///
/// ```
/// use wordkin::{KMeans, Source, Vectors};
///
/// let vectors = Vectors::read(&Source::memory("dog 1 0\ncat 0.9 0.1\nthe 0 1\n"))?;
/// let table = KMeans::new(2).fit(vectors)?;
/// assert_eq!(table.label_of("dog"), table.label_of("cat"));
/// # Ok::<(), wordkin::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct KMeans {
    clusters: usize,
    rounds: usize,
    has_hierarchy: bool,
    seed: u64,
    reporter: Reporter,
}

impl KMeans {
    /// How often every word is compared with every centroid, unless another number is given.
    pub const DEFAULT_ROUNDS: usize = 3;

    /// Finds this many clusters, or one for each word if there are fewer words.
    pub fn new(clusters: usize) -> Self {
        Self {
            clusters,
            rounds: Self::DEFAULT_ROUNDS,
            has_hierarchy: false,
            seed: DEFAULT_SEED,
            reporter: Reporter::default(),
        }
    }

    /// Sets how often every word is compared with every centroid.
    pub fn rounds(self, rounds: usize) -> Self {
        Self { rounds, ..self }
    }

    /// Says whether to build a tree over the clusters, so that they have bit-strings.
    pub fn hierarchy(self, has_hierarchy: bool) -> Self {
        Self {
            has_hierarchy,
            ..self
        }
    }

    /// Sets the seed.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Reports the clustering to an observer.
    pub fn observed_by(self, observer: Arc<dyn Observer>) -> Self {
        Self {
            reporter: Reporter::new(observer),
            ..self
        }
    }

    /// Clusters the vectors, which it normalises in place. The table has their key.
    pub fn fit(&self, mut vectors: Vectors) -> Result<Table> {
        ensure_positive("clusters", self.clusters)?;
        ensure_positive("rounds", self.rounds)?;
        let source = vectors.digest();
        vectors.normalise();
        let Vectors {
            words,
            dimensions,
            rows,
            key,
            mut counts,
            mut options,
        } = vectors;
        counts.resize(words.len(), 0);
        options.extend(self.recorded().0);

        let count = at_most(self.clusters, words.len(), &self.reporter);
        ensure_fits(words.len(), dimensions, count)?;
        if self.has_hierarchy {
            ensure_tree_fits(count, dimensions)?;
        }
        let found = self.cluster(&rows, dimensions, count)?;
        let clusters = number_by_first_word(&found, count).of_member;
        let labels = if self.has_hierarchy {
            Labels::Tree(merge_order(&rows, &clusters, count))
        } else {
            Labels::numbered(count)
        };
        drop(rows);
        let provenance = Provenance {
            method: Method::Kmeans,
            key,
            options,
            source,
        };
        Table::new(&Clustering {
            provenance,
            words,
            counts,
            clusters,
            labels,
            endings: Vec::new(),
        })
    }

    pub(crate) fn recorded(&self) -> Recorded {
        let mut options = Recorded::default();
        options.set("clusters", self.clusters);
        options.set("rounds", self.rounds);
        options.set("seed", self.seed);
        if self.has_hierarchy {
            options.set("hierarchy", true);
        }
        options
    }

    /// Each point's cluster. The rows must have length 1 or 0, and number at least `clusters`.
    fn cluster(&self, rows: &Matrix, dimensions: usize, clusters: usize) -> Result<Vec<u32>> {
        let mut order: Vec<u32> = (0..rows.len() as u32).collect();
        order.shuffle(&mut Random::seed_from_u64(self.seed));
        let mut round_sizes: Vec<usize> = SAMPLES.map(|points| points * clusters).into();
        round_sizes.retain(|&size| 2 * size < rows.len());
        round_sizes.extend(std::iter::repeat_n(rows.len(), self.rounds));

        let total = round_sizes.iter().sum::<usize>() as u64;
        let meter = self.reporter.start(Stage::Clustering, Some(total));
        let mut partition = Partition::seeded(rows, &order[..clusters]);
        // Inside the pool, handing out a batch does not have to wake this thread.
        rayon::scope(|_| {
            for size in round_sizes {
                let points = &mut order[..size];
                points.sort_unstable();
                let centroids = partition.centroids(dimensions);
                let candidates = Candidates::of_points(rows, points, &centroids, clusters);
                partition.assign(points, &candidates);
                for _ in 0..SWEEPS_PER_ROUND {
                    self.reporter.check()?;
                    if partition.sweep(points, &candidates) == 0 {
                        break;
                    }
                }
                meter.advance(size as u64)?;
            }
            Ok(partition.into_clusters())
        })
    }
}

/// Refuses a clustering whose working memory could not fit beside its points.
fn ensure_fits(points: usize, dimensions: usize, clusters: usize) -> Result<()> {
    // A point has a place in the order, a cluster, candidates, and two places for being sorted.
    let per_point = 2 * size_of::<u32>() + size_of::<Candidates>() + 2 * size_of::<usize>();
    // The centroids are held as sums, and again for multiplying.
    let centroids = Matrix::bytes(clusters, dimensions);
    ensure_memory(
        &[points as f64 * per_point as f64, centroids, centroids],
        "K-means",
        "lower [clusters] or use fewer words",
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::table::paths_of;
    use crate::testing::{seeded, with_threads};
    use crate::vectors::dense::{add_scaled, dot, normalise};
    use proptest::prelude::*;

    fn points() -> impl Strategy<Value = Vec<[i8; 3]>> {
        prop::collection::vec(prop::array::uniform3(-2..=2i8), 12..200)
    }

    fn centroids(rows: &Matrix, found: &[u32], clusters: usize) -> Matrix {
        let mut centroids = Matrix::zeros(clusters, 3);
        for (point, &cluster) in found.iter().enumerate() {
            add_scaled(centroids.row_mut(cluster as usize), 1.0, rows.row(point));
        }
        for cluster in 0..clusters {
            normalise(centroids.row_mut(cluster));
        }
        centroids
    }

    fn check_clustering(points: &[[i8; 3]], clusters: usize, seed: u64) {
        let mut rows = Matrix::zeros(0, 3);
        for (index, point) in points.iter().enumerate() {
            rows.push_row(&point.map(f32::from));
            normalise(rows.row_mut(index));
        }
        let kmeans = KMeans::new(clusters).rounds(20).seed(seed);
        let run = || kmeans.cluster(&rows, 3, clusters).unwrap();
        let found = run();
        assert_eq!(found, with_threads(3, run));
        assert!((0..clusters as u32).all(|cluster| found.contains(&cluster)));

        let centroids = centroids(&rows, &found, clusters);
        for (point, &own) in found.iter().enumerate() {
            let cosine = |cluster: usize| dot(rows.row(point), centroids.row(cluster));
            assert!((0..clusters).all(|other| cosine(other) <= cosine(own as usize) + 1e-4));
        }
        let merges = merge_order(&rows, &found, clusters);
        assert_eq!(paths_of(&merges).unwrap().len(), clusters);
    }

    proptest! {
        #![proptest_config(seeded(40))]
        #[test]
        fn no_cluster_is_empty_and_every_point_has_its_nearest_centroid(
            points in points(),
            clusters in 1..12usize,
            seed in any::<u64>(),
        ) {
            check_clustering(&points, clusters, seed);
        }
    }
}
