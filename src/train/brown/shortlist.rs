//! Pairs of clusters that were cheap to merge when their loss was last computed.
//!
//! When thousands of pairs tie, finding them all again for each merge would take cubic time. A pair
//! from this list gives a loss to beat, and the bounds then only have to prove that no pair beats
//! it. No two listed pairs share a cluster, so a merge invalidates few of them, and tied clusters
//! merge in rounds into a balanced tree.

use super::bounds::Pair;

pub struct Shortlist {
    pairs: Vec<Pair>,
    slots: usize,
}

impl Shortlist {
    pub fn new(slots: usize) -> Self {
        Self {
            pairs: Vec::new(),
            slots,
        }
    }

    /// The listed pairs. Of those that tie, the first should be merged first.
    pub fn pairs_mut(&mut self) -> &mut [Pair] {
        &mut self.pairs
    }

    /// Puts the `cheaper` pairs before the old ones, and drops any pair that shares a cluster with
    /// one that is listed before it.
    pub fn prepend(&mut self, cheaper: &[Pair]) {
        let mut is_listed = vec![false; self.slots];
        let old = std::mem::take(&mut self.pairs);
        for &pair in cheaper.iter().chain(&old) {
            let [a, b] = pair.slots();
            if !is_listed[a] && !is_listed[b] {
                is_listed[a] = true;
                is_listed[b] = true;
                self.pairs.push(pair);
            }
        }
    }

    /// Forgets the pair with this slot.
    pub fn remove(&mut self, slot: usize) {
        self.pairs.retain(|pair| !pair.slots().contains(&slot));
    }
}
