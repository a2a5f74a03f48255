//! Which cells of the class bigram matrix are not zero, so that a sparse cluster is quick to visit.

use crate::train::graph::{SIDES, opposite};
use crate::train::kernels::for_each_set_bit;

const BLOCK_BITS: usize = u64::BITS as usize;

/// For each cluster and side, the set of clusters that it has bigrams with.
pub struct Contexts {
    /// All the sets end to end, with one bit for each possible context.
    blocks: Vec<u64>,
    blocks_per_set: usize,
    /// The size of each cluster's two sets together.
    degrees: Vec<usize>,
}

impl Contexts {
    pub fn new(slots: usize) -> Self {
        let blocks_per_set = slots.div_ceil(BLOCK_BITS);
        Self {
            blocks: vec![0; SIDES.len() * slots * blocks_per_set],
            blocks_per_set,
            degrees: vec![0; slots],
        }
    }

    /// Records that a count has become zero, or is no longer zero.
    pub fn toggle(&mut self, side: usize, slot: usize, context: usize) {
        self.toggle_in_set(side, slot, context);
        self.toggle_in_set(opposite(side), context, slot);
    }

    fn toggle_in_set(&mut self, side: usize, slot: usize, context: usize) {
        let index = self.set_start(side, slot) + context / BLOCK_BITS;
        let bit = 1 << (context % BLOCK_BITS);
        self.blocks[index] ^= bit;
        if self.blocks[index] & bit == 0 {
            self.degrees[slot] -= 1;
        } else {
            self.degrees[slot] += 1;
        }
    }

    /// The number of a cluster's contexts on both sides.
    pub fn degree(&self, slot: usize) -> usize {
        self.degrees[slot]
    }

    /// Visits a cluster's contexts on one side, in rising order.
    pub fn for_each(&self, side: usize, slot: usize, visit: impl FnMut(usize)) {
        self.for_each_shared(side, slot, slot, visit);
    }

    /// Visits the contexts that two clusters both have on one side, in rising order.
    #[inline]
    pub fn for_each_shared(&self, side: usize, a: usize, b: usize, mut visit: impl FnMut(usize)) {
        let set = |slot| &self.blocks[self.set_start(side, slot)..][..self.blocks_per_set];
        for (block, (of_a, of_b)) in set(a).iter().zip(set(b)).enumerate() {
            for_each_set_bit(of_a & of_b, |bit| visit(block * BLOCK_BITS + bit));
        }
    }

    #[inline]
    fn set_start(&self, side: usize, slot: usize) -> usize {
        (slot * SIDES.len() + side) * self.blocks_per_set
    }
}
