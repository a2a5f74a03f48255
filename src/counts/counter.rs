//! Counts bigrams from many threads, in memory that follows the number of distinct ones.

use super::{Adjacency, Edge};
use hashbrown::{HashTable, hash_table::Entry};
use std::sync::{Mutex, PoisonError};

/// Many small tables rarely make a thread wait, and growing one never doubles the memory in use.
const SHARDS: usize = 64;
const BATCH: usize = 512;

#[derive(Clone, Copy)]
struct Bigram {
    words: [u32; 2],
    count: u32,
}

impl Bigram {
    #[inline]
    fn hash(&self) -> u64 {
        let product =
            u128::from(u64::from(self.words[0]) << 32 | u64::from(self.words[1])) * 0x9e37_79b9_7f4a_7c15;
        (product as u64 ^ (product >> 64) as u64).wrapping_mul(0xd6e8_feb8_6659_fd93).rotate_left(26)
    }
}

#[derive(Default)]
struct Shard {
    table: HashTable<Bigram>,
    /// A full count for each time that one in the table would have overflowed.
    overflow: Vec<Bigram>,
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
    #[inline]
    pub fn add(&self, pending: &mut Pending, left: u32, right: u32, count: u32) {
        let bigram = Bigram { words: [left, right], count };
        // The table itself uses the hash's lowest and highest bits.
        let shard = (bigram.hash() >> 48) as usize % SHARDS;
        pending.0[shard].push(bigram);
        if pending.0[shard].len() == BATCH {
            self.drain(shard, &mut pending.0[shard]);
        }
    }

    pub fn flush(&self, mut pending: Pending) {
        pending.0.iter_mut().enumerate().for_each(|(shard, batch)| self.drain(shard, batch));
    }

    fn drain(&self, shard: usize, batch: &mut Vec<Bigram>) {
        let Shard { table, overflow } = &mut *self.0[shard].lock().unwrap_or_else(PoisonError::into_inner);
        for new in batch.drain(..) {
            match table.entry(new.hash(), |old| old.words == new.words, Bigram::hash) {
                Entry::Vacant(entry) => drop(entry.insert(new)),
                Entry::Occupied(entry) => {
                    let old = entry.into_mut();
                    old.count = old.count.checked_add(new.count).unwrap_or_else(|| {
                        overflow.push(Bigram { count: u32::MAX, ..new });
                        new.count - (u32::MAX - old.count)
                    });
                }
            }
        }
    }

    /// The bigrams under their words' final numbers.
    pub fn into_adjacency(self, renumbered: &[u32]) -> Adjacency {
        let shards = self.0.map(|shard| shard.into_inner().unwrap_or_else(PoisonError::into_inner));
        let bigrams = shards.iter().flat_map(|shard| shard.table.iter().chain(&shard.overflow));
        let pair = |&Bigram { words: [left, right], count }: &Bigram| {
            (renumbered[left as usize], Edge { node: renumbered[right as usize], count })
        };
        let mut adjacency = Adjacency::grouped(renumbered.len(), bigrams.map(pair));
        drop(shards);
        adjacency.sort_rows();
        adjacency
    }
}
