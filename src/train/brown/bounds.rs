//! Lower bounds on the loss of merging each pair of clusters.
//!
//! Adding a word never lowers a loss, and a merge lowers `L(a, b)` by at most an amount for `a` plus an amount
//! for `b`. Those amounts add up in one slack per cluster. A pair's bound is kept as two halves, one with each
//! cluster, so a whole row falls at one rate and its least entry speaks for it.

use crate::math::level;
use fearless_simd::dispatch;

/// A row that is opened anyway has its entries raised this far above the threshold, so it is opened less often.
const MARGIN: f64 = 1.1;

pub struct Bounds {
    slots: usize,
    /// At `a * slots + b`: `a`'s half of the bound, plus the slack that `a` had when it was set.
    halves: Vec<f64>,
    /// At most the least of each row of `halves`.
    floors: Vec<f64>,
    slack: Vec<f64>,
}

impl Bounds {
    /// No pair exists yet.
    pub fn new(slots: usize) -> Self {
        let none = |length| vec![f64::INFINITY; length];
        Self { slots, halves: none(slots * slots), floors: none(slots), slack: vec![0.0; slots] }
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
        (self.floors[slot], self.slack[slot]) = (f64::INFINITY, 0.0);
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
        let mut stale = Vec::new();
        for a in 0..self.slots {
            if is_low((&self.floors[a], &self.slack[a])) {
                self.open_row(a, threshold * MARGIN, &mut stale);
            }
        }
        let renew = |(bound, a, b): &mut (f64, usize, usize)| *bound = refresh(*a, *b).max(*bound);
        if stale.len() * self.slots > 1 << 17 {
            use rayon::prelude::*;
            stale.par_iter_mut().with_min_len(32).for_each(renew);
        } else {
            stale.iter_mut().for_each(renew);
        }
        stale.iter().for_each(|&(bound, a, b)| self.set(a, b, bound));
        stale.retain(|&(bound, ..)| bound < threshold);
        stale
    }

    /// Evens out the halves of each low pair in a row, or if their sum is low too, moves the pair to `stale`.
    fn open_row(&mut self, a: usize, wanted: f64, stale: &mut Vec<(f64, usize, usize)>) {
        let (start, low) = (a * self.slots, wanted / 2.0 + self.slack[a]);
        let mut floor = f64::INFINITY;
        for b in 0..self.slots {
            let half = self.halves[start + b];
            if half < low {
                let bound = half - self.slack[a] + self.halves[b * self.slots + a] - self.slack[b];
                if bound < wanted * MARGIN {
                    stale.push((bound, a, b));
                }
                self.set(a, b, if bound < wanted * MARGIN { f64::INFINITY } else { bound });
            }
            floor = if self.halves[start + b] < floor { self.halves[start + b] } else { floor };
        }
        self.floors[a] = floor;
    }
}
