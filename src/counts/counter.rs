//! Counts bigrams from many threads, in memory that follows the number of distinct ones.

use super::{Adjacency, Edge};
use crate::simd::prefetch;
use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;
use std::sync::{Mutex, PoisonError};

/// Many small tables rarely make a thread wait, and growing one never doubles the memory in use.
const SHARDS: usize = 128;
const BATCH: usize = 512;
/// A slot is fetched this many bigrams before it is needed, which a library's hash map does not allow.
const AHEAD: usize = 16;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, packed(4))]
struct Bigram {
    /// The left word over the right one.
    words: u64,
    /// Zero in an empty slot.
    count: u32,
}

/// The bigrams of some left words, in an open-addressed table.
#[derive(Default)]
struct Shard {
    slots: Vec<Bigram>,
    filled: usize,
    /// A full count for each time that one in the table would have overflowed.
    overflow: Vec<Bigram>,
}

impl Shard {
    #[inline]
    fn home(&self, words: u64) -> usize {
        let hash = (words ^ words >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        ((u128::from(hash) * self.slots.len() as u128) >> 64) as usize
    }

    fn add_all(&mut self, batch: &[Bigram]) {
        if 3 * (self.filled + batch.len()) >= 2 * self.slots.len() {
            let mut old = std::mem::replace(
                &mut self.slots,
                bytemuck::zeroed_vec(3 * (self.filled + batch.len())),
            );
            self.filled = 0;
            // The common bigrams go first, and so get the slots where a search begins.
            let filled = move_to_front(&mut old, 1);
            move_to_front(&mut old[..filled], 3);
            old[..filled].iter().for_each(|&bigram| self.add(bigram));
        }
        batch
            .iter()
            .take(AHEAD)
            .for_each(|bigram| prefetch(&self.slots[self.home(bigram.words)]));
        for (index, &bigram) in batch.iter().enumerate() {
            if let Some(later) = batch.get(index + AHEAD) {
                prefetch(&self.slots[self.home(later.words)]);
            }
            self.add(bigram);
        }
    }

    #[inline(always)]
    fn add(&mut self, new: Bigram) {
        let mut place = self.home(new.words);
        // One test for both a match and a vacancy, since which it will be cannot be predicted.
        while (self.slots[place].words ^ new.words).min(self.slots[place].count.into()) != 0 {
            place = if place + 1 == self.slots.len() {
                0
            } else {
                place + 1
            };
        }
        let old = self.slots[place].count;
        self.filled += usize::from(old == 0);
        let count = old.checked_add(new.count).unwrap_or_else(|| {
            self.overflow.push(Bigram {
                count: u32::MAX,
                ..new
            });
            new.count - (u32::MAX - old)
        });
        self.slots[place] = Bigram { count, ..new };
    }

    /// In order of the words' new numbers, with a bigram's full counts before its rest.
    fn into_sorted(self, renumbered: &[u32]) -> Vec<Bigram> {
        let mut bigrams = self.slots;
        let filled = move_to_front(&mut bigrams, 1);
        bigrams.truncate(filled);
        bigrams.extend(self.overflow);
        bigrams.shrink_to_fit();
        for bigram in &mut bigrams {
            bigram.words = pair(
                renumbered[(bigram.words >> 32) as usize],
                renumbered[bigram.words as u32 as usize],
            );
        }
        bigrams.sort_unstable_by_key(|bigram| bigram.words);
        for same in bigrams
            .chunk_by_mut(|a, b| { a.words } == { b.words })
            .filter(|same| same.len() > 1)
        {
            same.sort_unstable_by_key(|bigram| !bigram.count);
        }
        bigrams
    }
}

/// Puts the bigrams with at least this count first, without a branch to mispredict. Returns their number.
fn move_to_front(bigrams: &mut [Bigram], least: u32) -> usize {
    let mut moved = 0;
    for index in 0..bigrams.len() {
        let belongs = bigrams[index].count >= least;
        bigrams.swap(moved, index);
        moved += usize::from(belongs);
    }
    moved
}

fn pair(left: u32, right: u32) -> u64 {
    u64::from(left) << 32 | u64::from(right)
}

/// One thread's bigrams on their way to each shard.
pub(super) struct Pending([Vec<Bigram>; SHARDS]);

impl Default for Pending {
    fn default() -> Self {
        Self([const { Vec::new() }; SHARDS])
    }
}

pub(super) struct Counter([Mutex<Shard>; SHARDS]);

impl Default for Counter {
    fn default() -> Self {
        Self(std::array::from_fn(|_| Mutex::default()))
    }
}

impl Counter {
    /// `count` must not be zero.
    #[inline]
    pub fn add(&self, pending: &mut Pending, left: u32, right: u32, count: u32) {
        let shard = left as usize % SHARDS;
        pending.0[shard].push(Bigram {
            words: pair(left, right),
            count,
        });
        if pending.0[shard].len() == BATCH {
            self.drain(shard, &mut pending.0[shard]);
        }
    }

    pub fn flush(&self, mut pending: Pending) {
        pending
            .0
            .iter_mut()
            .enumerate()
            .for_each(|(shard, batch)| self.drain(shard, batch));
    }

    fn drain(&self, shard: usize, batch: &mut Vec<Bigram>) {
        self.0[shard]
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .add_all(batch);
        batch.clear();
    }

    /// The bigrams under their words' final numbers.
    pub fn into_adjacency(self, renumbered: &[u32]) -> Adjacency {
        let sorted = |shard: Mutex<Shard>| {
            shard
                .into_inner()
                .unwrap_or_else(PoisonError::into_inner)
                .into_sorted(renumbered)
        };
        let shards: Vec<Vec<Bigram>> = self.0.into_par_iter().with_max_len(1).map(sorted).collect();
        let mut shard_of = vec![0; renumbered.len()];
        renumbered
            .iter()
            .enumerate()
            .for_each(|(old, &new)| shard_of[new as usize] = (old % SHARDS) as u8);
        let mut rests: Vec<&[Bigram]> = shards.iter().map(Vec::as_slice).collect();
        let mut adjacency = Adjacency::default();
        adjacency.edges.reserve(shards.iter().map(Vec::len).sum());
        for (left, shard) in (0..).zip(shard_of) {
            let rest = &mut rests[usize::from(shard)];
            let row;
            (row, *rest) = rest.split_at(
                rest.iter()
                    .take_while(|bigram| bigram.words >> 32 == left)
                    .count(),
            );
            adjacency.push_row(row.iter().map(|bigram| Edge {
                node: bigram.words as u32,
                count: bigram.count,
            }));
        }
        adjacency
    }
}
