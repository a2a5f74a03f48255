//! Counts bigrams from many threads, in memory that follows the number of distinct ones.

use super::{Adjacency, Edge};
use crate::simd::prefetch;
use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;
use std::cmp::Reverse;
use std::sync::{Mutex, PoisonError};

/// With many small tables a thread rarely waits, and growing one never doubles the memory in use.
const SHARDS: usize = 128;
/// A thread collects this many bigrams for a shard before it takes the shard's lock.
const BATCH: usize = 512;
/// A slot is fetched this many bigrams before it is needed, which a library's hash map would not
/// allow.
const PREFETCH_DISTANCE: usize = 16;
/// When a table grows, bigrams with at least this count are inserted before the others.
const COMMON_COUNT: u32 = 3;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, packed(4))]
struct Bigram {
    /// The left word is in the high half and the right word in the low half, so keys sort by row.
    key: u64,
    /// This is zero in an empty slot.
    count: u32,
}

impl Bigram {
    #[inline]
    fn new(left: u32, right: u32, count: u32) -> Self {
        let key = (u64::from(left) << u32::BITS) | u64::from(right);
        Self { key, count }
    }

    #[inline]
    fn left(self) -> u32 {
        (self.key >> u32::BITS) as u32
    }

    #[inline]
    fn right(self) -> u32 {
        self.key as u32
    }
}

/// All bigrams with one left word are in the same shard.
#[inline]
fn shard_of(left: usize) -> usize {
    left % SHARDS
}

/// The bigrams of some left words, in a hash table with linear probing.
#[derive(Default)]
struct Shard {
    slots: Vec<Bigram>,
    /// The number of slots in use.
    filled: usize,
    /// Each time that a count would overflow, `u32::MAX` of it moves to an entry here.
    overflow: Vec<Bigram>,
}

impl Shard {
    #[inline]
    fn first_probe(&self, key: u64) -> usize {
        const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
        // The shift mixes the left word into the low bits, which the product then spreads upwards.
        let hash = (key ^ (key >> 29)).wrapping_mul(GOLDEN_RATIO);
        // Scaling the hash to the number of slots is faster than taking a remainder.
        ((u128::from(hash) * self.slots.len() as u128) >> u64::BITS) as usize
    }

    fn add_all(&mut self, batch: &[Bigram]) {
        self.reserve(batch.len());
        for bigram in batch.iter().take(PREFETCH_DISTANCE) {
            prefetch(&self.slots[self.first_probe(bigram.key)]);
        }
        for (index, &bigram) in batch.iter().enumerate() {
            if let Some(later) = batch.get(index + PREFETCH_DISTANCE) {
                prefetch(&self.slots[self.first_probe(later.key)]);
            }
            self.add(bigram);
        }
    }

    /// If `additional` bigrams could fill the table to two thirds, grows it so that they would fill
    /// one third.
    fn reserve(&mut self, additional: usize) {
        let needed = self.filled + additional;
        if 3 * needed < 2 * self.slots.len() {
            return;
        }
        let mut old = std::mem::replace(&mut self.slots, bytemuck::zeroed_vec(3 * needed));
        self.filled = 0;
        let filled = move_to_front(&mut old, 1);
        let bigrams = &mut old[..filled];
        // The common bigrams go in first, and so take the fewest probes to find.
        move_to_front(bigrams, COMMON_COUNT);
        for &mut bigram in bigrams {
            self.add(bigram);
        }
    }

    #[inline(always)]
    fn add(&mut self, new: Bigram) {
        let position = self.find(new.key);
        let old = self.slots[position].count;
        self.filled += usize::from(old == 0);
        let count = match old.checked_add(new.count) {
            Some(sum) => sum,
            None => {
                let count = u32::MAX;
                self.overflow.push(Bigram { count, ..new });
                new.count - (u32::MAX - old)
            }
        };
        self.slots[position] = Bigram { count, ..new };
    }

    /// The position of the slot with this key, or of the empty slot where it belongs.
    #[inline(always)]
    fn find(&self, key: u64) -> usize {
        let mut position = self.first_probe(key);
        loop {
            let slot = self.slots[position];
            // The minimum is zero for a match and for an empty slot. Which of the two it will be
            // cannot be predicted, so they share one branch.
            if (slot.key ^ key).min(slot.count.into()) == 0 {
                return position;
            }
            position += 1;
            if position == self.slots.len() {
                position = 0;
            }
        }
    }

    /// Renumbers the bigrams' words, and sorts by them. The pieces of a count that overflowed come
    /// largest first, as [`Edge::split`] makes them.
    fn into_sorted(self, renumbered: &[u32]) -> Vec<Bigram> {
        let mut bigrams = self.slots;
        let filled = move_to_front(&mut bigrams, 1);
        bigrams.truncate(filled);
        bigrams.extend(self.overflow);
        bigrams.shrink_to_fit();
        for bigram in &mut bigrams {
            let left = renumbered[bigram.left() as usize];
            let right = renumbered[bigram.right() as usize];
            *bigram = Bigram::new(left, right, bigram.count);
        }
        bigrams.sort_unstable_by_key(|bigram| bigram.key);
        for pieces in bigrams.chunk_by_mut(|a, b| a.key == b.key) {
            if pieces.len() > 1 {
                pieces.sort_unstable_by_key(|piece| Reverse(piece.count));
            }
        }
        bigrams
    }
}

/// Moves the bigrams with at least `min_count` to the front, and returns their number.
fn move_to_front(bigrams: &mut [Bigram], min_count: u32) -> usize {
    let mut moved = 0;
    for index in 0..bigrams.len() {
        // Always swapping, and advancing only for a match, spares an unpredictable branch.
        let belongs_in_front = bigrams[index].count >= min_count;
        bigrams.swap(moved, index);
        moved += usize::from(belongs_in_front);
    }
    moved
}

/// The bigrams that one thread has yet to add, in a batch for each shard.
pub(super) struct Pending {
    batches: [Vec<Bigram>; SHARDS],
}

impl Default for Pending {
    fn default() -> Self {
        Self {
            batches: [const { Vec::new() }; SHARDS],
        }
    }
}

/// The counts that all threads share.
pub(super) struct Counter {
    shards: [Mutex<Shard>; SHARDS],
}

impl Default for Counter {
    fn default() -> Self {
        Self {
            shards: std::array::from_fn(|_| Mutex::default()),
        }
    }
}

impl Counter {
    /// Counts a bigram, which may wait in `pending` until that is flushed. `count` must not be
    /// zero.
    #[inline]
    pub fn add(&self, pending: &mut Pending, left: u32, right: u32, count: u32) {
        let shard = shard_of(left as usize);
        let batch = &mut pending.batches[shard];
        batch.push(Bigram::new(left, right, count));
        if batch.len() == BATCH {
            self.drain(shard, batch);
        }
    }

    pub fn flush(&self, mut pending: Pending) {
        for (shard, batch) in pending.batches.iter_mut().enumerate() {
            self.drain(shard, batch);
        }
    }

    fn drain(&self, shard: usize, batch: &mut Vec<Bigram>) {
        self.shards[shard]
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .add_all(batch);
        batch.clear();
    }

    /// The bigrams as a matrix, in which the word `w` has the number `renumbered[w]`.
    pub fn into_adjacency(self, renumbered: &[u32]) -> Adjacency {
        let sort = |shard: Mutex<Shard>| {
            let shard = shard.into_inner().unwrap_or_else(PoisonError::into_inner);
            shard.into_sorted(renumbered)
        };
        let shards = self.shards.into_par_iter().with_max_len(1);
        let sorted: Vec<Vec<Bigram>> = shards.map(sort).collect();
        merge_shards(&sorted, renumbered)
    }
}

/// Each row lies whole in one sorted shard, so the rows are taken in turn from the shards' fronts.
fn merge_shards(shards: &[Vec<Bigram>], renumbered: &[u32]) -> Adjacency {
    let mut shard_of_row = vec![0u8; renumbered.len()];
    for (old, &new) in renumbered.iter().enumerate() {
        shard_of_row[new as usize] = shard_of(old) as u8;
    }
    let mut unread: Vec<&[Bigram]> = shards.iter().map(Vec::as_slice).collect();
    let mut adjacency = Adjacency::default();
    adjacency.edges.reserve(shards.iter().map(Vec::len).sum());
    for (left, shard) in (0..).zip(shard_of_row) {
        let bigrams = unread[usize::from(shard)];
        let is_in_row = |bigram: &&Bigram| bigram.left() == left;
        let length = bigrams.iter().take_while(is_in_row).count();
        let (row, rest) = bigrams.split_at(length);
        unread[usize::from(shard)] = rest;
        adjacency.push_row(row.iter().map(|bigram| Edge {
            node: bigram.right(),
            count: bigram.count,
        }));
    }
    adjacency
}
