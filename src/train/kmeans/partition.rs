//! Points in clusters, with each cluster's sum of vectors.

use super::candidates::Candidates;
use crate::simd::level;
use crate::train::vacancies::Vacancies;
use crate::vectors::Matrix;
use crate::vectors::dense::{Columns, add_scaled, dot, dot_with};
use fearless_simd::{Simd, dispatch};
use rayon::prelude::*;

/// Points are scored this many at a time against the same sums, so that the number of threads
/// cannot change the result.
const BATCH: usize = 2048;
/// Fewer points than this are not worth another thread.
const MIN_POINTS_PER_THREAD: usize = 128;
/// A smaller gain is rounding.
const MIN_GAIN: f32 = 1e-5;
/// A length is raised to this before dividing by it, since a sum of vectors may be zero.
const MIN_LENGTH: f32 = 1e-6;

pub struct Partition<'a> {
    /// Each point's vector.
    rows: &'a Matrix,
    cluster_of: Vec<u32>,
    /// The number of points in each cluster.
    sizes: Vec<u32>,
    /// The sum of each cluster's vectors.
    sums: Matrix,
    /// The length of each sum. The objective is the total of these.
    lengths: Vec<f32>,
}

impl<'a> Partition<'a> {
    /// Each of the points in `seeds` begins a cluster.
    pub fn seeded(rows: &'a Matrix, seeds: &[u32]) -> Self {
        let clusters = seeds.len();
        let mut cluster_of = vec![0; rows.len()];
        for (cluster, &point) in (0..).zip(seeds) {
            cluster_of[point as usize] = cluster;
        }
        let mut partition = Self {
            rows,
            cluster_of,
            sizes: vec![0; clusters],
            sums: Matrix::zeros(clusters, rows.stride()),
            lengths: vec![0.0; clusters],
        };
        partition.recompute_sums(seeds);
        partition
    }

    /// The centroids as negated unit vectors, so that the nearest has the least product.
    pub fn centroids(&self, dimensions: usize) -> Columns {
        let scaled_sums = self.lengths.iter().enumerate().map(|(cluster, length)| {
            let scale = -1.0 / length.max(MIN_LENGTH);
            (scale, self.sums.row(cluster))
        });
        Columns::new(scaled_sums, dimensions)
    }

    /// Gives each point its nearest centroid, and leaves no cluster empty.
    pub fn assign(&mut self, points: &[u32], candidates: &[Candidates]) {
        for (&point, candidates) in points.iter().zip(candidates) {
            self.cluster_of[point as usize] = candidates.nearest();
        }
        self.fill_empty_clusters(points, candidates);
        self.recompute_sums(points);
    }

    /// Moves the points that are furthest from their centroids into the empty clusters.
    fn fill_empty_clusters(&mut self, points: &[u32], candidates: &[Candidates]) {
        let nearest = candidates.iter().map(Candidates::nearest);
        let mut vacancies = Vacancies::among(self.sizes.len(), nearest);
        if vacancies.are_filled() {
            return;
        }
        // A vector of zeros fits nowhere and would waste a cluster, so it comes last.
        let fit = |index: usize| match candidates[index].cosine {
            0.0 => f32::INFINITY,
            cosine => cosine,
        };
        let mut worst_first: Vec<usize> = (0..points.len()).collect();
        worst_first.sort_by(|&a, &b| fit(a).total_cmp(&fit(b)));
        for index in worst_first {
            vacancies.fill_from(&mut self.cluster_of[points[index] as usize]);
        }
    }

    /// Moves each point to the candidate that gains most. Returns the number of moves.
    pub fn sweep(&mut self, points: &[u32], candidates: &[Candidates]) -> usize {
        let mut moves = 0;
        let mut proposals = Vec::new();
        for (points, candidates) in points.chunks(BATCH).zip(candidates.chunks(BATCH)) {
            points
                .par_iter()
                .zip(candidates)
                .with_min_len(MIN_POINTS_PER_THREAD)
                .map(|(&point, candidates)| self.best_move(point, candidates.clusters()))
                .collect_into_vec(&mut proposals);
            for (&point, &proposal) in points.iter().zip(&proposals) {
                // Earlier moves in the batch may have taken the gain away.
                if let Some(cluster) = proposal
                    && self.best_move(point, &[cluster]).is_some()
                {
                    self.move_point(point as usize, cluster as usize);
                    moves += 1;
                }
            }
        }
        moves
    }

    pub fn into_clusters(self) -> Vec<u32> {
        self.cluster_of
    }

    /// The candidate that gains most by taking the point, if any gains and the point is not alone.
    fn best_move(&self, point: u32, candidates: &[u32]) -> Option<u32> {
        let current = self.cluster_of[point as usize];
        if candidates == [current] || self.sizes[current as usize] == 1 {
            return None;
        }
        let row = self.rows.row(point as usize);
        dispatch!(level(), simd => self.best_move_with(simd, row, current, candidates))
    }

    #[inline(always)]
    fn best_move_with<S: Simd>(
        &self,
        simd: S,
        row: &[f32],
        current: u32,
        candidates: &[u32],
    ) -> Option<u32> {
        let squared_length = dot_with(simd, row, row);
        let loss = -self.length_change(simd, current, -1.0, row, squared_length);
        let mut best = None;
        let mut to_beat = MIN_GAIN + loss;
        for &cluster in candidates {
            if cluster == current {
                continue;
            }
            let gain = self.length_change(simd, cluster, 1.0, row, squared_length);
            if gain > to_beat {
                best = Some(cluster);
                to_beat = gain;
            }
        }
        best
    }

    /// `|sum + sign * row| - |sum|` for a cluster's sum, where `squared_length` is `|row|²`.
    #[inline(always)]
    fn length_change<S: Simd>(
        &self,
        simd: S,
        cluster: u32,
        sign: f32,
        row: &[f32],
        squared_length: f32,
    ) -> f32 {
        // The plain difference cancels, so this is `(new² - old²) / (new + old)`.
        let old = self.lengths[cluster as usize];
        let product = dot_with(simd, row, self.sums.row(cluster as usize));
        let change_of_square = squared_length + 2.0 * sign * product;
        let new = (old * old + change_of_square).max(0.0).sqrt();
        change_of_square / (new + old).max(MIN_LENGTH)
    }

    fn move_point(&mut self, point: usize, to: usize) {
        let from = self.cluster_of[point] as usize;
        let row = self.rows.row(point);
        self.cluster_of[point] = to as u32;

        add_scaled(self.sums.row_mut(from), -1.0, row);
        self.sizes[from] -= 1;
        self.update_length(from);

        add_scaled(self.sums.row_mut(to), 1.0, row);
        self.sizes[to] += 1;
        self.update_length(to);
    }

    /// Computes every cluster's size, sum and length from these points alone.
    fn recompute_sums(&mut self, points: &[u32]) {
        self.sums.values_mut().fill(0.0);
        self.sizes.fill(0);
        for &point in points {
            let cluster = self.cluster_of[point as usize] as usize;
            let row = self.rows.row(point as usize);
            add_scaled(self.sums.row_mut(cluster), 1.0, row);
            self.sizes[cluster] += 1;
        }
        for cluster in 0..self.sizes.len() {
            self.update_length(cluster);
        }
    }

    fn update_length(&mut self, cluster: usize) {
        let sum = self.sums.row(cluster);
        self.lengths[cluster] = dot(sum, sum).sqrt();
    }
}
