//! Spherical K-means: unit vectors, cosine, and no empty cluster.
//!
//! The sum of all cosines to their centroids is the sum of the lengths of the clusters' vector sums. Hartigan's
//! rule moves one point at a time for the exact change in that, which ends higher than Lloyd's and sooner.
//! Comparing every point with every centroid is the costly part, so each such round leaves a point a short
//! list of rivals, and many cheap sweeps look only at those.

mod partition;
mod rivals;
mod tree;

pub use tree::{ensure_tree_fits, merge_order};

use crate::Result;
use crate::limits::ensure_memory;
use crate::progress::Progress;
use crate::random::Random;
use crate::vectors::Matrix;
use partition::Partition;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rivals::Rivals;

/// The points per cluster in the first rounds, which move centroids so far that a sample is enough.
const SAMPLES: [usize; 2] = [12, 40];
const SWEEPS_PER_ROUND: usize = 4;

/// Refuses a clustering whose working memory could not fit beside its points.
pub fn ensure_fits(points: usize, dimensions: usize, clusters: usize) -> Result<()> {
    // Each point has a place in the order, a cluster, its rivals, and a place in a sorted list with its scratch.
    let per_point = 2 * size_of::<u32>() + size_of::<Rivals>() + 2 * size_of::<usize>();
    // The centroids are held as sums, and again for multiplying.
    let centroids = Matrix::bytes(clusters, dimensions);
    ensure_memory(
        &[points as f64 * per_point as f64, centroids, centroids],
        "K-means",
        "lower [clusters] or use fewer words",
    )
}

/// Each point's cluster. The rows must have length 1 or 0, and there must be at least `clusters`.
pub fn cluster(
    rows: &Matrix,
    dimensions: usize,
    clusters: usize,
    rounds: usize,
    seed: u64,
) -> Vec<u32> {
    let mut order: Vec<u32> = (0..rows.len() as u32).collect();
    order.shuffle(&mut Random::seed_from_u64(seed));

    let samples = SAMPLES
        .map(|per_cluster| per_cluster * clusters)
        .into_iter()
        .filter(|&size| 2 * size < rows.len());
    let sizes: Vec<usize> = samples
        .chain(std::iter::repeat_n(rows.len(), rounds))
        .collect();
    let progress = Progress::start("clustering", Some(sizes.iter().sum::<usize>() as u64));
    let mut partition = Partition::seeded(rows, &order[..clusters]);
    // Inside the pool, handing out a batch does not have to wake this thread.
    rayon::scope(|_| {
        for size in sizes {
            order[..size].sort_unstable();
            let rivals = Rivals::of_all(
                rows,
                &order[..size],
                &partition.centroids(dimensions),
                clusters,
            );
            partition.assign(&order[..size], &rivals);
            for _ in 0..SWEEPS_PER_ROUND {
                if partition.sweep(&order[..size], &rivals) == 0 {
                    break;
                }
            }
            progress.advance(size as u64);
        }
    });
    partition.into_clusters()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::vectors::dense::{add_scaled, dot, normalise};
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(40))]
        #[test]
        fn no_cluster_is_empty_and_every_point_has_its_nearest_centroid(
            points in prop::collection::vec(prop::array::uniform3(-2..=2i8), 12..200), clusters in 1..12usize, seed in any::<u64>(),
        ) {
            let mut rows = Matrix::zeros(0, 3);
            for (index, point) in points.iter().enumerate() {
                rows.push_row(&point.map(f32::from));
                normalise(rows.row_mut(index));
            }
            let found = cluster(&rows, 3, clusters, 20, seed);
            prop_assert_eq!(&found, &crate::testing::with_threads(3, || cluster(&rows, 3, clusters, 20, seed)));
            prop_assert!((0..clusters as u32).all(|cluster| found.contains(&cluster)));
            let mut centroids = Matrix::zeros(clusters, 3);
            found.iter().enumerate().for_each(|(point, &c)| add_scaled(centroids.row_mut(c as usize), 1.0, rows.row(point)));
            (0..clusters).for_each(|cluster| normalise(centroids.row_mut(cluster)));
            for (point, &own) in found.iter().enumerate() {
                let cosine = |cluster: usize| dot(rows.row(point), centroids.row(cluster));
                prop_assert!((0..clusters).all(|other| cosine(other) <= cosine(own as usize) + 1e-4));
            }
            prop_assert_eq!(crate::table::paths_of(&merge_order(&rows, &found, clusters))?.len(), clusters);
        }
    }
}
