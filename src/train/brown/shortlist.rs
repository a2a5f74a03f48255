//! Pairs that were cheap when they were last computed.
//!
//! When thousands of pairs tie, finding them all again for each merge would take cubic time. One pair from this
//! list shows that a loss can be had, and the bounds then only have to prove that no pair is cheaper. No two of
//! its pairs share a cluster, so a merge spoils few of them, and tied clusters merge in rounds into a balanced tree.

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

    /// Lists each of the `cheaper` pairs, and then of the old ones, that shares no cluster with an earlier one.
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
