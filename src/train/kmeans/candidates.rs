//! Each point's candidate clusters, from one product of all points with all centroids.
//!
//! A *score* is a negated cosine, so the nearest centroid has the least, and `1 + score` is the
//! cosine distance.

use crate::train::kernels::indices_up_to;
use crate::vectors::Matrix;
use crate::vectors::dense::{Columns, TILE_ROWS};
use rayon::prelude::*;

const MAX_CANDIDATES: usize = 8;
/// A candidate is at most this share further away than the nearest centroid.
const DISTANCE_MARGIN: f32 = 0.35;
/// Fewer tiles of points than this are not worth another thread.
const MIN_TILES_PER_THREAD: usize = 16;

/// The centroid nearest to a point, and those that are close enough to overtake it.
#[derive(Clone, Copy, Default)]
pub struct Candidates {
    clusters: [u32; MAX_CANDIDATES],
    /// How many of `clusters` are in use.
    count: u32,
    /// The cosine to the nearest centroid.
    pub cosine: f32,
}

/// One thread's working memory.
struct Scratch {
    /// For each point of a tile, a row with its score for every centroid.
    scores: Matrix,
    near_clusters: Vec<usize>,
}

impl Candidates {
    /// The candidates, nearest first.
    pub fn clusters(&self) -> &[u32] {
        &self.clusters[..self.count as usize]
    }

    pub fn nearest(&self) -> u32 {
        self.clusters()[0]
    }

    /// The candidates of each of the points. `centroids` must be negated unit vectors.
    pub fn of_points(
        rows: &Matrix,
        points: &[u32],
        centroids: &Columns,
        clusters: usize,
    ) -> Vec<Self> {
        let new_scratch = || Scratch {
            scores: centroids.product_buffer(),
            near_clusters: Vec::new(),
        };
        let mut all = vec![Self::default(); points.len()];
        let tiles = all
            .par_chunks_mut(TILE_ROWS)
            .zip(points.par_chunks(TILE_ROWS))
            .with_min_len(MIN_TILES_PER_THREAD);
        tiles.for_each_init(new_scratch, |scratch, (results, points)| {
            // The last tile may be short, and is filled by repeating its points.
            let tile = std::array::from_fn(|row| rows.row(points[row % points.len()] as usize));
            centroids.multiply(tile, &mut scratch.scores);
            for (row, candidates) in results.iter_mut().enumerate() {
                let scores = scratch.scores.row_mut(row);
                // The padding must never be chosen.
                scores[clusters..].fill(f32::INFINITY);
                *candidates = Self::from_scores(scores, &mut scratch.near_clusters);
            }
        });
        all
    }

    fn from_scores(scores: &[f32], near_clusters: &mut Vec<usize>) -> Self {
        let mut minima = lane_minima(scores);
        let least = minima.into_iter().fold(f32::INFINITY, lesser);
        let distance_limit = least + DISTANCE_MARGIN * (1.0 + least).max(0.0);
        // The minima are scores of different clusters, so enough candidates are within this limit,
        // and only a few are left to sort.
        let (_, &mut count_limit, _) =
            minima.select_nth_unstable_by(MAX_CANDIDATES - 1, f32::total_cmp);
        indices_up_to(scores, lesser(count_limit, distance_limit), near_clusters);
        near_clusters.sort_by(|&a, &b| scores[a].total_cmp(&scores[b]));

        let mut clusters = [0; MAX_CANDIDATES];
        for (candidate, &cluster) in clusters.iter_mut().zip(near_clusters.iter()) {
            *candidate = cluster as u32;
        }
        Self {
            clusters,
            count: near_clusters.len().min(MAX_CANDIDATES) as u32,
            cosine: -least,
        }
    }
}

/// The least score at each position of a cache line.
fn lane_minima(scores: &[f32]) -> [f32; Matrix::LANES] {
    let (lines, _) = scores.as_chunks::<{ Matrix::LANES }>();
    let mut minima = [f32::INFINITY; Matrix::LANES];
    for line in lines {
        minima = std::array::from_fn(|lane| lesser(minima[lane], line[lane]));
    }
    minima
}

/// Unlike `f32::min`, this has no case for NaN, and compiles to one vector instruction.
#[inline(always)]
fn lesser(a: f32, b: f32) -> f32 {
    if b < a { b } else { a }
}
