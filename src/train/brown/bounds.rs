//! Lower bounds on the loss of merging each pair of clusters.
//!
//! Adding a word never lowers a loss, and a merge lowers `L(a, b)` by at most an amount for `a` plus an amount
//! for `b`. Those amounts add up in one slack per cluster. A pair's bound is kept as two halves, one with each
//! cluster, so a whole row falls at one rate and its least entry speaks for it.

use crate::simd::level;
use crate::simd::prefetch;
use fearless_simd::{dispatch, f64x8, prelude::*};
use rayon::prelude::*;
use std::cmp::Ordering;

const LANES: usize = 8;

/// Opening a row deals with the pairs under the threshold and with those within the row's reach above it. The
/// reach is this share of the gap between the threshold and the least bound of the row's last refresh.
const REACH: f64 = 0.06;
/// A row within this share of its reach is opened along with those that are due.
const NEARLY_DUE: f64 = 0.1;
/// Evening out the halves of a pair is enough if it leaves both this many reaches above the threshold. If not, the
/// row would soon be due again, so the pair is refreshed.
const WORTH_EVENING: f64 = 1.5;
/// Refreshing fewer cells than this is not worth another thread.
const CELLS_PER_THREAD: usize = 32_000;

/// Two clusters, with the loss of merging them or a lower bound on it.
#[derive(Clone, Copy)]
pub struct Pair {
    pub loss: f64,
    slots: [u32; 2],
}

impl Pair {
    pub fn slots(&self) -> [usize; 2] {
        self.slots.map(|slot| slot as usize)
    }

    /// The higher slot first, whichever row the pair was found in.
    pub fn ordered_slots(&self) -> [usize; 2] {
        let [a, b] = self.slots();
        [a.max(b), a.min(b)]
    }

    /// Orders pairs by loss, and equal ones by their slots.
    pub fn by_loss(&self, other: &Self) -> Ordering {
        self.loss
            .total_cmp(&other.loss)
            .then_with(|| self.ordered_slots().cmp(&other.ordered_slots()))
    }
}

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
    /// The pairs to refresh. It has room for all pairs from the start, so that ties cannot exhaust memory midway.
    stale: Vec<Pair>,
    #[cfg(test)]
    pub refreshed_pairs: usize,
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
            stale: Vec::with_capacity(slots * slots / 2),
            #[cfg(test)]
            refreshed_pairs: 0,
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

    /// Takes `rate` times the sum of its two counts off the bounds of every cluster but `slot`.
    pub fn lower_others(&mut self, slot: usize, rate: f64, [left, right]: [&[f32]; 2]) {
        let own = self.slack[slot];
        dispatch!(level(), _ => {
            for ((slack, left), right) in self.slack.iter_mut().zip(left).zip(right) {
                *slack += rate * f64::from(left + right);
            }
        });
        self.slack[slot] = own;
    }

    /// The pairs that are under `threshold` even after `refresh` has given them a tight bound, with that bound.
    pub fn pairs_below(
        &mut self,
        threshold: f64,
        refresh: impl Fn(Pair) -> f64 + Sync,
    ) -> &mut Vec<Pair> {
        self.stale.clear();
        let is_low = |(floor, slack): (&f64, &f64)| floor - slack < threshold / 2.0;
        if !dispatch!(level(), _ => self.floors.iter().zip(&self.slack).fold(false, |any, row| any | is_low(row)))
        {
            return &mut self.stale;
        }
        // Rows that would soon be due come along, which makes batches that are worth a second core.
        let mut stale = std::mem::take(&mut self.stale);
        for a in 0..self.slots {
            if self.floors[a] - self.slack[a] < threshold / 2.0 + self.reach[a] * NEARLY_DUE {
                self.open_row(a, threshold / 2.0, &mut stale);
            }
        }
        #[cfg(test)]
        {
            self.refreshed_pairs += stale.len();
        }

        let renew = |pair: &mut Pair| pair.loss = refresh(*pair);
        stale
            .par_iter_mut()
            .with_min_len(CELLS_PER_THREAD / self.slots + 1)
            .for_each(renew);
        for pair in &stale {
            let [a, b] = pair.slots();
            self.set(a, b, pair.loss);
        }
        for row in stale.chunk_by(|x, y| x.slots[0] == y.slots[0]) {
            let least = row
                .iter()
                .map(|pair| pair.loss)
                .fold(f64::INFINITY, f64::min);
            self.reach[row[0].slots()[0]] = REACH * (least - threshold).max(0.0);
        }
        stale.retain(|pair| pair.loss < threshold);
        self.stale = stale;
        &mut self.stale
    }

    /// Evens out the halves of each low pair in a row, or if their sum is low too, moves the pair to `stale`.
    fn open_row(&mut self, a: usize, least_half: f64, stale: &mut Vec<Pair>) {
        let (row, reach) = (a * self.slots..(a + 1) * self.slots, self.reach[a]);
        let mut low = std::mem::take(&mut self.low);
        let limit = least_half + reach + self.slack[a];
        self.floors[a] = dispatch!(level(), simd => split_at_limit(simd, &self.halves[row.clone()], limit, &mut low));
        low.iter()
            .for_each(|&b| prefetch(&self.halves[b * self.slots + a]));
        for b in low.drain(..) {
            let bound = self.halves[row.start + b] - self.slack[a]
                + self.halves[b * self.slots + a]
                - self.slack[b];
            let is_stale = bound / 2.0 <= least_half + reach * WORTH_EVENING;
            self.set(a, b, if is_stale { f64::INFINITY } else { bound });
            stale.extend(is_stale.then_some(Pair {
                loss: bound,
                slots: [a as u32, b as u32],
            }));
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
