//! Points in clusters, with each cluster's sum of vectors.

use super::rivals::Rivals;
use crate::simd::level;
use crate::train::vacancies::Vacancies;
use crate::vectors::Matrix;
use crate::vectors::dense::{Columns, add_scaled, dot, dot_with};
use fearless_simd::{Simd, dispatch};
use rayon::prelude::*;

/// Points are scored this many at a time against the same sums, so threads cannot change the result.
const BATCH: usize = 2048;
/// A smaller gain is rounding.
const LEAST_GAIN: f32 = 1e-5;

pub struct Partition<'a> {
    rows: &'a Matrix,
    cluster_of: Vec<u32>,
    sizes: Vec<u32>,
    sums: Matrix,
    lengths: Vec<f32>,
}

impl<'a> Partition<'a> {
    /// Each of `seeds` begins a cluster.
    pub fn seeded(rows: &'a Matrix, seeds: &[u32]) -> Self {
        let (sizes, lengths) = (vec![0; seeds.len()], vec![0.0; seeds.len()]);
        let sums = Matrix::zeros(seeds.len(), rows.stride());
        let mut partition = Self {
            rows,
            cluster_of: vec![0; rows.len()],
            sizes,
            sums,
            lengths,
        };
        seeds
            .iter()
            .zip(0..)
            .for_each(|(&point, cluster)| partition.cluster_of[point as usize] = cluster);
        partition.add_up(seeds);
        partition
    }

    /// The centroids, scaled to the length -1.
    pub fn centroids(&self, dimensions: usize) -> Columns {
        let scaled =
            |(cluster, &length): (usize, &f32)| (-1.0 / length.max(1e-6), self.sums.row(cluster));
        Columns::new(self.lengths.iter().enumerate().map(scaled), dimensions)
    }

    /// Gives each point its nearest centroid, and each cluster that this leaves empty a point that fits badly.
    pub fn assign(&mut self, points: &[u32], rivals: &[Rivals]) {
        for (&point, rivals) in points.iter().zip(rivals) {
            self.cluster_of[point as usize] = rivals.clusters()[0];
        }
        let mut vacancies = Vacancies::among(
            self.sizes.len(),
            rivals.iter().map(|rivals| rivals.clusters()[0]),
        );
        if !vacancies.are_filled() {
            // A vector of zeros fits nowhere, and would waste a cluster.
            let fit = |index: usize| {
                if rivals[index].cosine == 0.0 {
                    2.0
                } else {
                    rivals[index].cosine
                }
            };
            let mut worst_first: Vec<usize> = (0..points.len()).collect();
            worst_first.sort_by(|&a, &b| fit(a).total_cmp(&fit(b)));
            worst_first
                .into_iter()
                .for_each(|index| vacancies.offer(&mut self.cluster_of[points[index] as usize]));
        }
        self.add_up(points);
    }

    /// Moves each point to the rival that gains most. Returns the number of moves.
    pub fn sweep(&mut self, points: &[u32], rivals: &[Rivals]) -> usize {
        let (mut moves, mut proposals) = (0, Vec::new());
        for (points, rivals) in points.chunks(BATCH).zip(rivals.chunks(BATCH)) {
            let batch = points.par_iter().zip(rivals).with_min_len(128);
            batch
                .map(|(&point, rivals)| self.best_move(point, rivals.clusters()))
                .collect_into_vec(&mut proposals);
            for (&point, cluster) in points.iter().zip(&proposals) {
                // Earlier moves in the batch may have taken the gain away.
                if let Some(cluster) = cluster.and_then(|cluster| self.best_move(point, &[cluster]))
                {
                    let home = std::mem::replace(&mut self.cluster_of[point as usize], cluster);
                    for (changed, sign) in [(home as usize, -1), (cluster as usize, 1)] {
                        add_scaled(
                            self.sums.row_mut(changed),
                            sign as f32,
                            self.rows.row(point as usize),
                        );
                        self.sizes[changed] = self.sizes[changed].wrapping_add_signed(sign);
                        self.measure(changed);
                    }
                    moves += 1;
                }
            }
        }
        moves
    }

    pub fn into_clusters(self) -> Vec<u32> {
        self.cluster_of
    }

    fn best_move(&self, point: u32, candidates: &[u32]) -> Option<u32> {
        let home = self.cluster_of[point as usize];
        if candidates == [home] || self.sizes[home as usize] == 1 {
            return None;
        }
        let row = self.rows.row(point as usize);
        dispatch!(level(), simd => {
            let square = dot_with(simd, row, row);
            let mut best = (LEAST_GAIN - self.change(simd, home, -1.0, row, square), None);
            for &cluster in candidates.iter().filter(|&&cluster| cluster != home) {
                let gain = self.change(simd, cluster, 1.0, row, square);
                if gain > best.0 {
                    best = (gain, Some(cluster));
                }
            }
            best.1
        })
    }

    /// `|sum + sign * row| - |sum|`, in a form that does not cancel.
    #[inline(always)]
    fn change<S: Simd>(&self, simd: S, cluster: u32, sign: f32, row: &[f32], square: f32) -> f32 {
        let length = self.lengths[cluster as usize];
        let rise = square + 2.0 * sign * dot_with(simd, row, self.sums.row(cluster as usize));
        rise / ((length * length + rise).max(0.0).sqrt() + length).max(1e-6)
    }

    fn add_up(&mut self, points: &[u32]) {
        self.sums.values_mut().fill(0.0);
        self.sizes.fill(0);
        for &point in points {
            let cluster = self.cluster_of[point as usize] as usize;
            add_scaled(
                self.sums.row_mut(cluster),
                1.0,
                self.rows.row(point as usize),
            );
            self.sizes[cluster] += 1;
        }
        (0..self.sizes.len()).for_each(|cluster| self.measure(cluster));
    }

    fn measure(&mut self, cluster: usize) {
        self.lengths[cluster] = dot(self.sums.row(cluster), self.sums.row(cluster)).sqrt();
    }
}
