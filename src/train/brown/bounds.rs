//! Lower bounds on the loss of merging each pair of clusters.
//!
//! Adding a word never lowers a loss, and a merge lowers `L(a, b)` by at most an amount for `a` plus an amount
//! for `b`. Those amounts add up in one slack per cluster. A pair's bound is kept as two halves, one with each
//! cluster, so a whole row falls at one rate and its least entry speaks for it.

use crate::math::{level, prefetch};
use fearless_simd::{dispatch, f64x8, prelude::*};
use rayon::prelude::*;

const LANES: usize = 8;

/// An open row is raised above the threshold by this share of the room that its last refreshed pairs had.
const REACH: f64 = 0.06;
/// A row within this share of its reach is opened along with those that are due.
const NEARLY_DUE: f64 = 0.1;
/// A pair is refreshed, and not just evened out, unless that would raise it by this many reaches.
const WORTH_EVENING: f64 = 1.5;
/// Refreshing fewer cells than this is not worth another thread.
const CELLS_PER_THREAD: usize = 32_000;

pub struct Bounds {
    slots: usize,
    /// At `a * slots + b`: `a`'s half of the bound, plus the slack that `a` had when it was set.
    halves: Vec<f64>,
    /// At most the least of each row of `halves`.
    floors: Vec<f64>,
    slack: Vec<f64>,
    /// How far above the threshold a row is raised once it is open, so that it is not soon opened again.
    reach: Vec<f64>,
    low: Vec<usize>,
}

impl Bounds {
    /// No pair exists yet.
    pub fn new(slots: usize) -> Self {
        let slots = slots.next_multiple_of(LANES);
        let none = |length| vec![f64::INFINITY; length];
        Self {
            slots,
            halves: none(slots * slots),
            floors: none(slots),
            slack: vec![0.0; slots],
            reach: vec![0.0; slots],
            low: Vec::new(),
        }
    }

    pub fn set(&mut self, a: usize, b: usize, bound: f64) {
        for (row, column) in [(a, b), (b, a)] {
            let half = bound / 2.0 + self.slack[row];
            self.halves[row * self.slots + column] = half;
            self.floors[row] = self.floors[row].min(half);
        }
    }

    /// Forgets every pair with this slot.
    pub fn remove(&mut self, slot: usize) {
        (0..self.slots).for_each(|other| self.set(slot, other, f64::INFINITY));
        (self.floors[slot], self.slack[slot], self.reach[slot]) = (f64::INFINITY, 0.0, 0.0);
    }

    /// Takes `amount` off every bound of one cluster.
    #[inline]
    pub fn lower(&mut self, slot: usize, amount: f64) {
        self.slack[slot] += amount;
    }

    /// Takes `rate` times the sum of its two counts off every cluster's bounds.
    pub fn lower_all(&mut self, rate: f64, [left, right]: [&[f32]; 2]) {
        // The factor covers the rounding of counts to `f32`.
        let rate = rate * (1.0 + 1e-6);
        dispatch!(level(), _ => {
            for ((slack, left), right) in self.slack.iter_mut().zip(left).zip(right) {
                *slack += rate * f64::from(left + right);
            }
        });
    }

    /// The pairs whose loss may be under `threshold`, each with its bound. `refresh` gives a pair's tight bound.
    pub fn suspects(
        &mut self,
        threshold: f64,
        refresh: impl Fn(usize, usize) -> f64 + Sync,
    ) -> Vec<(f64, usize, usize)> {
        let is_low = |(floor, slack): (&f64, &f64)| floor - slack < threshold / 2.0;
        if !dispatch!(level(), _ => self.floors.iter().zip(&self.slack).fold(false, |any, row| any | is_low(row)))
        {
            return Vec::new();
        }
        // Rows that would soon be due come along, which makes batches that are worth a second core.
        let mut stale = Vec::new();
        for a in 0..self.slots {
            if self.floors[a] - self.slack[a] < threshold / 2.0 + self.reach[a] * NEARLY_DUE {
                self.open_row(a, threshold / 2.0, &mut stale);
            }
        }

        let renew = |(bound, a, b): &mut (f64, usize, usize)| *bound = refresh(*a, *b).max(*bound);
        stale.par_iter_mut().with_min_len(CELLS_PER_THREAD / self.slots + 1).for_each(renew);
        stale.iter().for_each(|&(bound, a, b)| self.set(a, b, bound));
        for row in stale.chunk_by(|x, y| x.1 == y.1) {
            let least = row.iter().map(|&(bound, ..)| bound).fold(f64::INFINITY, f64::min);
            self.reach[row[0].1] = REACH * (least - threshold).max(0.0);
        }
        stale.retain(|&(bound, ..)| bound < threshold);
        stale
    }

    /// Evens out the halves of each low pair in a row, or if their sum is low too, moves the pair to `stale`.
    fn open_row(&mut self, a: usize, least_half: f64, stale: &mut Vec<(f64, usize, usize)>) {
        let (row, reach) = (a * self.slots..(a + 1) * self.slots, self.reach[a]);
        let mut low = std::mem::take(&mut self.low);
        let limit = least_half + reach + self.slack[a];
        self.floors[a] =
            dispatch!(level(), simd => split_at_limit(simd, &self.halves[row.clone()], limit, &mut low));
        low.iter().for_each(|&b| prefetch(&self.halves[b * self.slots + a]));
        for b in low.drain(..) {
            let bound =
                self.halves[row.start + b] - self.slack[a] + self.halves[b * self.slots + a] - self.slack[b];
            let is_stale = bound / 2.0 <= least_half + reach * WORTH_EVENING;
            self.set(a, b, if is_stale { f64::INFINITY } else { bound });
            stale.extend(is_stale.then_some((bound, a, b)));
        }
        self.low = low;
    }
}

/// Appends the places of the values up to `limit`, and returns the least of the others.
#[inline(always)]
fn split_at_limit<S: Simd>(simd: S, values: &[f64], limit: f64, low: &mut Vec<usize>) -> f64 {
    let none = f64x8::splat(simd, f64::INFINITY);
    let mut least = none;
    for (index, chunk) in values.as_chunks::<LANES>().0.iter().enumerate() {
        let values = f64x8::from_slice(simd, chunk);
        let is_low = values.simd_le(limit);
        least = least.min(is_low.select(none, values));
        let mut found = is_low.to_bitmask();
        while found != 0 {
            low.push(index * LANES + found.trailing_zeros() as usize);
            found &= found - 1;
        }
    }
    least.reduce_min()
}
