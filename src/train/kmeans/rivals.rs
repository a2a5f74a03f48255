//! Each point's nearest centroids, from one product of all points with all centroids.

use crate::entropy::places_up_to;
use crate::vectors::Matrix;
use crate::vectors::dense::{Columns, TILE_ROWS};
use rayon::prelude::*;

const MOST: usize = 8;
/// A rival is at most this share further away than the nearest centroid.
const MARGIN: f32 = 0.35;

/// The nearest centroid, and those that are close enough to overtake it.
#[derive(Clone, Copy, Default)]
pub struct Rivals {
    clusters: [u32; MOST],
    count: u32,
    /// The cosine to the nearest.
    pub cosine: f32,
}

impl Rivals {
    /// Nearest first.
    pub fn clusters(&self) -> &[u32] {
        &self.clusters[..self.count as usize]
    }

    /// `centroids` must be scaled to the length -1, which makes the nearest the least.
    pub fn of_all(
        rows: &Matrix,
        points: &[u32],
        centroids: &Columns,
        clusters: usize,
    ) -> Vec<Self> {
        let mut all = vec![Self::default(); points.len()];

        let tiles = all
            .par_chunks_mut(TILE_ROWS)
            .zip(points.par_chunks(TILE_ROWS))
            .with_min_len(16);
        tiles.for_each_init(
            || (centroids.products(), Vec::new()),
            |(products, near), (rivals, points)| {
                centroids.multiply(
                    std::array::from_fn(|row| rows.row(points[row % points.len()] as usize)),
                    products,
                );
                for (row, rivals) in rivals.iter_mut().enumerate() {
                    let scores = products.row_mut(row);
                    scores[clusters..].fill(f32::INFINITY);
                    *rivals = Self::among(scores, near);
                }
            },
        );
        all
    }

    fn among(scores: &[f32], near: &mut Vec<usize>) -> Self {
        let lesser = |a: f32, b: f32| if b < a { b } else { a };
        let lines = scores.as_chunks::<{ Matrix::LANES }>().0.iter();
        let mut lanes = lines.fold([f32::INFINITY; Matrix::LANES], |least, line| {
            std::array::from_fn(|at| lesser(least[at], line[at]))
        });
        let least = lanes.into_iter().fold(f32::INFINITY, lesser);
        // The lanes' minima bound the eighth nearest.
        let eighth = *lanes.select_nth_unstable_by(MOST - 1, f32::total_cmp).1;
        places_up_to(
            scores,
            lesser(eighth, least + MARGIN * (1.0 + least).max(0.0)),
            near,
        );
        near.sort_by(|&a, &b| scores[a].total_cmp(&scores[b]));
        let mut rivals = Self {
            count: near.len().min(MOST) as u32,
            cosine: -least,
            ..Self::default()
        };
        rivals
            .clusters
            .iter_mut()
            .zip(near)
            .for_each(|(cluster, place)| *cluster = *place as u32);
        rivals
    }
}
