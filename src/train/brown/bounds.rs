//! Lower bounds on the loss `L(a, b)` of merging each pair of clusters.
//!
//! Adding a word never lowers a loss, and a merge lowers `L(a, b)` by at most an amount for `a`
//! plus an amount for `b`. Each cluster's amounts add up in its *slack*. A bound is stored as two
//! halves, one in the row of each cluster:
//!
//! ```text
//! L(a, b) >= (halves[a][b] - slack[a]) + (halves[b][a] - slack[b])
//! ```
//!
//! So all halves in a row fall together, and one *floor* under each row is enough to show that no
//! pair is below a threshold. A row is scanned only when its floor falls below half the threshold.

use crate::simd::{level, prefetch};
use crate::train::kernels::for_each_set_bit;
use fearless_simd::{dispatch, f64x8, prelude::*};
use rayon::prelude::*;
use std::cmp::Ordering;

const LANES: usize = 8;

/// A row's headroom is this share of the gap between the threshold and the least bound that its
/// last refresh found.
const HEADROOM_SHARE: f64 = 0.06;
/// When any row must be scanned, so is each that has less than this share of its headroom left.
/// That makes batches of pairs that are worth a second core.
const EARLY_SCAN_SHARE: f64 = 0.1;
/// Sharing a bound equally between its halves is enough if it leaves each this many times the
/// headroom above its threshold. Otherwise the row would soon be scanned again, so the pair is
/// refreshed.
const MIN_HEADROOMS_AFTER_BALANCING: f64 = 1.5;
/// Refreshing a pair reads about one cell for each slot. Fewer cells than this are not worth
/// another thread.
const MIN_CELLS_PER_THREAD: usize = 32_000;

/// Two clusters, with the loss of merging them or a lower bound on it.
#[derive(Clone, Copy)]
pub struct Pair {
    pub loss: f64,
    /// The slot in whose row the pair was found.
    row: u32,
    column: u32,
}

impl Pair {
    pub fn slots(&self) -> [usize; 2] {
        [self.row as usize, self.column as usize]
    }

    /// The higher slot and then the lower, whichever row the pair was found in.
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
    /// The number of slots, rounded up to whole vectors.
    slots: usize,
    /// At `a * slots + b` is `a`'s half of the bound, plus the slack that `a` had when it was set.
    halves: Vec<f64>,
    /// A lower bound on each row of `halves`.
    floors: Vec<f64>,
    slack: Vec<f64>,
    /// A scan also deals with the halves that are up to this far above their threshold, so that the
    /// row does not soon need another.
    headroom: Vec<f64>,
    /// Working memory for the columns that a scan finds.
    low_columns: Vec<usize>,
    /// The pairs whose bounds are too low to be of use. It has the capacity for all pairs from the
    /// start, so that ties cannot exhaust memory midway.
    stale: Vec<Pair>,
    #[cfg(test)]
    pub refreshed_pairs: usize,
}

impl Bounds {
    /// No pair exists yet, so every bound is infinite.
    pub fn new(slots: usize) -> Self {
        let slots = slots.next_multiple_of(LANES);
        Self {
            slots,
            halves: vec![f64::INFINITY; slots * slots],
            floors: vec![f64::INFINITY; slots],
            slack: vec![0.0; slots],
            headroom: vec![0.0; slots],
            low_columns: Vec::new(),
            stale: Vec::with_capacity(slots * slots / 2),
            #[cfg(test)]
            refreshed_pairs: 0,
        }
    }

    /// Sets the bound of a pair, in two equal halves.
    pub fn set(&mut self, a: usize, b: usize, bound: f64) {
        for (row, column) in [(a, b), (b, a)] {
            let half = bound / 2.0 + self.slack[row];
            self.halves[row * self.slots + column] = half;
            self.floors[row] = self.floors[row].min(half);
        }
    }

    /// Forgets every pair with this slot.
    pub fn remove(&mut self, slot: usize) {
        for other in 0..self.slots {
            self.set(slot, other, f64::INFINITY);
        }
        self.floors[slot] = f64::INFINITY;
        self.slack[slot] = 0.0;
        self.headroom[slot] = 0.0;
    }

    /// Takes `amount` off every bound of one cluster.
    #[inline]
    pub fn lower(&mut self, slot: usize, amount: f64) {
        self.slack[slot] += amount;
    }

    /// Takes `rate * (left[c] + right[c])` off the bounds of every cluster `c` but `slot`.
    pub fn lower_others(&mut self, slot: usize, rate: f64, left: &[f32], right: &[f32]) {
        // Restoring one entry afterwards keeps a branch out of the vector loop.
        let unchanged = self.slack[slot];
        dispatch!(level(), _ => self.lower_all(rate, left, right));
        self.slack[slot] = unchanged;
    }

    #[inline(always)]
    fn lower_all(&mut self, rate: f64, left: &[f32], right: &[f32]) {
        for ((slack, left), right) in self.slack.iter_mut().zip(left).zip(right) {
            *slack += rate * f64::from(left + right);
        }
    }

    /// Asks `refresh` for a tight bound on each pair that may be under `threshold`. Returns the
    /// pairs that are still under it, with those bounds.
    pub fn pairs_below(
        &mut self,
        threshold: f64,
        refresh: impl Fn(Pair) -> f64 + Sync,
    ) -> &mut Vec<Pair> {
        self.stale.clear();
        let half_threshold = threshold / 2.0;
        if dispatch!(level(), _ => self.has_floor_below(half_threshold)) {
            self.find_stale_pairs(half_threshold);
            self.refresh_stale_pairs(refresh);
            self.renew_headroom(threshold);
            self.stale.retain(|pair| pair.loss < threshold);
        }
        &mut self.stale
    }

    #[inline(always)]
    fn has_floor_below(&self, limit: f64) -> bool {
        // The compiler can vectorise this loop because it has no early exit.
        let mut found = false;
        for (floor, slack) in self.floors.iter().zip(&self.slack) {
            found |= floor - slack < limit;
        }
        found
    }

    fn find_stale_pairs(&mut self, half_threshold: f64) {
        for row in 0..self.slots {
            let floor = self.floors[row] - self.slack[row];
            if floor < half_threshold + self.headroom[row] * EARLY_SCAN_SHARE {
                self.scan_row(row, half_threshold);
            }
        }
    }

    /// Raises a row's floor. Each pair with a low half in the row has its halves balanced, or is
    /// listed as stale if their sum is low too.
    fn scan_row(&mut self, row: usize, half_threshold: f64) {
        let headroom = self.headroom[row];
        let limit = half_threshold + headroom + self.slack[row];
        let halves = &self.halves[row * self.slots..][..self.slots];
        let mut columns = std::mem::take(&mut self.low_columns);
        let floor = dispatch!(level(), simd => split_at_limit(simd, halves, limit, &mut columns));
        self.floors[row] = floor;
        // Each pair's other half is in a different row, and is unlikely to be in the cache.
        for &column in &columns {
            prefetch(&self.halves[column * self.slots + row]);
        }
        let stale_limit = half_threshold + headroom * MIN_HEADROOMS_AFTER_BALANCING;
        for column in columns.drain(..) {
            let bound = self.get(row, column);
            if bound / 2.0 <= stale_limit {
                // The infinite bound keeps a scan of the other row from listing the pair again.
                self.set(row, column, f64::INFINITY);
                self.stale.push(Pair {
                    loss: bound,
                    row: row as u32,
                    column: column as u32,
                });
            } else {
                self.set(row, column, bound);
            }
        }
        self.low_columns = columns;
    }

    fn get(&self, a: usize, b: usize) -> f64 {
        let half_of_a = self.halves[a * self.slots + b] - self.slack[a];
        half_of_a + self.halves[b * self.slots + a] - self.slack[b]
    }

    fn refresh_stale_pairs(&mut self, refresh: impl Fn(Pair) -> f64 + Sync) {
        #[cfg(test)]
        {
            self.refreshed_pairs += self.stale.len();
        }
        let mut stale = std::mem::take(&mut self.stale);
        stale
            .par_iter_mut()
            .with_min_len(MIN_CELLS_PER_THREAD / self.slots + 1)
            .for_each(|pair| pair.loss = refresh(*pair));
        for pair in &stale {
            let [a, b] = pair.slots();
            self.set(a, b, pair.loss);
        }
        self.stale = stale;
    }

    /// Sets the headroom of each row whose pairs were just refreshed.
    fn renew_headroom(&mut self, threshold: f64) {
        for pairs in self.stale.chunk_by(|a, b| a.row == b.row) {
            let row = pairs[0].row as usize;
            let losses = pairs.iter().map(|pair| pair.loss);
            let least = losses.fold(f64::INFINITY, f64::min);
            self.headroom[row] = HEADROOM_SHARE * (least - threshold).max(0.0);
        }
    }
}

/// Appends the indices of the values up to `limit` to `low`, and returns the least of the others.
#[inline(always)]
fn split_at_limit<S: Simd>(simd: S, values: &[f64], limit: f64, low: &mut Vec<usize>) -> f64 {
    let infinity = f64x8::splat(simd, f64::INFINITY);
    let mut least = infinity;
    let (chunks, _) = values.as_chunks::<LANES>();
    for (chunk, values) in chunks.iter().enumerate() {
        let values = f64x8::from_slice(simd, values);
        let is_low = values.simd_le(limit);
        least = least.min(is_low.select(infinity, values));
        for_each_set_bit(is_low.to_bitmask(), |lane| low.push(chunk * LANES + lane));
    }
    least.reduce_min()
}
