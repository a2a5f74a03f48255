//! Which cells of the class bigram matrix are not zero, so that a sparse cluster costs little to visit.

use crate::train::graph::SIDES;

const BITS: usize = u64::BITS as usize;

/// For each cluster and side, the set of clusters that it has bigrams with.
pub struct Contexts {
    /// The sets as bits, each in `blocks` numbers.
    bits: Vec<u64>,
    blocks: usize,
    /// The size of each cluster's two sets together.
    degrees: Vec<usize>,
}

impl Contexts {
    pub fn new(slots: usize) -> Self {
        let blocks = slots.div_ceil(BITS);
        Self {
            bits: vec![0; SIDES.len() * slots * blocks],
            blocks,
            degrees: vec![0; slots],
        }
    }

    /// Records that a count has become zero, or is no longer zero.
    pub fn toggle(&mut self, side: usize, slot: usize, context: usize) {
        for (side, slot, context) in [(side, slot, context), (1 - side, context, slot)] {
            let index = self.start(side, slot) + context / BITS;
            let bit = 1 << (context % BITS);
            self.bits[index] ^= bit;
            if self.bits[index] & bit == 0 {
                self.degrees[slot] -= 1;
            } else {
                self.degrees[slot] += 1;
            }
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
        let set = |slot| &self.bits[self.start(side, slot)..][..self.blocks];
        for (block, (of_a, of_b)) in set(a).iter().zip(set(b)).enumerate() {
            let mut shared = of_a & of_b;
            while shared != 0 {
                visit(block * BITS + shared.trailing_zeros() as usize);
                shared &= shared - 1;
            }
        }
    }

    #[inline]
    fn start(&self, side: usize, slot: usize) -> usize {
        (slot * SIDES.len() + side) * self.blocks
    }
}
