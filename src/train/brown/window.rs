//! The `k + 1` clusters that Brown clustering has at any time, and the choice of the pair to merge.
//!
//! Losses within a tolerance of each other are tied. The new word wins a tie, and then the first pair on the
//! shortlist. Only exact losses decide, since bounds differ between instruction sets.

use super::bounds::{Bounds, Pair};
use super::clusters::{Clusters, Incoming, Size};
use super::shortlist::Shortlist;
use crate::counts::Edge;
use crate::entropy::{places_up_to, pooling_gain};
use crate::train::graph::{FIXED, Graph, SIDES};
use crate::train::profile::Profile;
use crate::vectors::Matrix;

/// Merges are tied if they differ by less than this many nats of mutual information. Rounding stays far below it.
const TIE: f64 = 1e-12;

pub struct Window {
    clusters: Clusters,
    bounds: Bounds,
    shortlist: Shortlist,
    /// [`TIE`] in the unit of losses, which are sums over all bigrams.
    tolerance: f64,
    /// The slot of each node so far.
    slot_of: Vec<u32>,
    /// The words in each slot.
    members: Vec<Vec<u32>>,
    free: Vec<usize>,
    incoming: Incoming,
    /// The rough loss of the new word against each slot.
    losses: Matrix,
    candidates: Vec<usize>,
    last_loss: f64,
}

impl Window {
    pub fn new(graph: &Graph, clusters: usize) -> Self {
        let slots = FIXED + clusters + 1;
        Self {
            clusters: Clusters::new(slots),
            bounds: Bounds::new(slots),
            shortlist: Shortlist::new(slots),
            tolerance: TIE * Edge::total(&graph.neighbours[0].edges).max(1) as f64,
            slot_of: (0..FIXED as u32).collect(),
            members: vec![Vec::new(); slots],
            free: (FIXED..slots).rev().collect(),
            incoming: Incoming {
                profile: Profile::new(slots),
                size: Size::default(),
            },
            losses: Matrix::zeros(1, slots),
            candidates: Vec::new(),
            last_loss: 1.0,
        }
    }

    /// The slot of each node so far.
    pub fn slots(&self) -> &[u32] {
        &self.slot_of
    }

    /// How many times the loss of two old clusters has been computed to renew its bound.
    #[cfg(test)]
    pub fn refreshed_pairs(&self) -> usize {
        self.bounds.refreshed_pairs
    }

    /// Adds the next word, and once the window is full merges the cheapest pair.
    pub fn add(&mut self, graph: &Graph, word: usize) {
        let profile = &mut self.incoming.profile;
        profile.gather(graph, word, &self.slot_of);
        self.clusters.add_to_margins(profile);
        let margin = profile.total(0) + profile.total(1);
        self.incoming.size = Size {
            margin,
            unigram: graph.unigrams[word],
        };
        let (least, error) = self.clusters.screen(&self.incoming, self.losses.row_mut(0));
        if self.free.len() > 1 {
            self.open_cluster(error);
            return;
        }
        let (loss, slot) = self.best_slot(least + 2.0 * error);
        if let Some(pair) = self.cheapest_below(loss) {
            self.open_cluster(error);
            self.merge(pair);
        } else {
            self.absorb(slot, loss);
            self.record_word(slot);
        }
    }

    /// Merges the cheapest pair. Returns the slot that is gone and the one that is kept.
    pub fn merge_cheapest(&mut self) -> (usize, usize) {
        self.incoming.profile.clear();
        let mut limit = self.last_loss.max(1.0);
        loop {
            if let Some(pair) = self.cheapest_below(limit) {
                self.last_loss = pair.loss;
                return self.merge(pair);
            }
            limit *= 1.05;
        }
    }

    /// The new word's least exact loss and its slot, among the slots whose rough loss is within `limit`.
    fn best_slot(&mut self, limit: f32) -> (f64, usize) {
        places_up_to(
            self.losses.row(0),
            limit + self.tolerance as f32,
            &mut self.candidates,
        );
        let mut best = (f64::INFINITY, 0);
        for (loss, slot) in self.clusters.losses_into(&self.incoming, &self.candidates) {
            if loss < best.0 {
                best = (loss, slot);
            }
            // No loss is negative, so no later slot can do better than tie.
            if loss <= self.tolerance {
                break;
            }
        }
        best
    }

    /// The cheapest pair of old clusters, if it is cheaper than `limit` and not tied with it.
    fn cheapest_below(&mut self, limit: f64) -> Option<Pair> {
        let Self {
            ref clusters,
            ref incoming,
            tolerance,
            ..
        } = *self;
        let mut best = None;
        let mut to_beat = limit - tolerance;
        for pair in self.shortlist.pairs_mut() {
            if pair.loss >= to_beat {
                continue;
            }
            let [a, b] = pair.slots();
            pair.loss = clusters.loss(a, b, incoming);
            if pair.loss < to_beat {
                best = Some(*pair);
                to_beat = pair.loss - tolerance;
            }
        }
        // No loss is negative.
        if to_beat <= 0.0 {
            return best;
        }

        // The threshold lies midway between the pairs that are cheaper and those that are tied, so that rounding
        // in a bound cannot move a pair to the wrong side.
        let threshold = to_beat + tolerance / 2.0;
        let cheaper = self.bounds.pairs_below(threshold, |pair| {
            let [a, b] = pair.slots();
            if !clusters.is_sparse(a, b) {
                let bound = clusters.loss_bound(a, b, incoming).max(pair.loss);
                if bound >= threshold {
                    return bound;
                }
            }
            clusters.loss(a, b, incoming)
        });
        cheaper.retain(|pair| pair.loss < to_beat);
        if cheaper.is_empty() {
            return best;
        }
        cheaper.sort_unstable_by(Pair::by_loss);
        self.shortlist.prepend(cheaper);
        Some(cheaper[0])
    }

    /// Gives the new word a slot of its own, with its screened losses as bounds.
    fn open_cluster(&mut self, error: f32) {
        let slot = self.free.pop().expect("one slot is always free");
        let shift = self.incoming.entropy() - f64::from(error);
        for (other, &loss) in self.losses.row(0)[..self.clusters.slots()]
            .iter()
            .enumerate()
        {
            self.bounds.set(slot, other, f64::from(loss) + shift);
        }
        self.clusters.add(slot, &self.incoming);
        self.record_word(slot);
    }

    fn record_word(&mut self, slot: usize) {
        self.members[slot].push(self.slot_of.len() as u32);
        self.slot_of.push(slot as u32);
    }

    /// Merges the smaller cluster into the larger. Returns the slot that is gone and the one that is kept.
    fn merge(&mut self, pair: Pair) -> (usize, usize) {
        let [high, low] = pair.ordered_slots();
        let is_low_smaller = self.clusters.size(low).unigram < self.clusters.size(high).unigram;
        let (gone, kept) = if is_low_smaller {
            (low, high)
        } else {
            (high, low)
        };
        self.clusters.take(gone, &mut self.incoming);
        self.bounds.remove(gone);
        self.shortlist.remove(gone);
        self.free.push(gone);
        self.absorb(kept, pair.loss);
        for word in std::mem::take(&mut self.members[gone]) {
            self.slot_of[word as usize] = kept as u32;
            self.members[kept].push(word);
        }
        (gone, kept)
    }

    /// Merges the incoming word or cluster into `slot`, and lowers the bounds by all that this can take off a loss.
    ///
    /// The order of two merges does not change their total loss. So the slot's pairs fall by at most `loss`,
    /// and any other pair by at most the terms of `loss` for its two clusters as contexts.
    fn absorb(&mut self, slot: usize, loss: f64) {
        let bigrams = self.clusters.bigrams();
        let size = self.clusters.size(slot);
        let ratio = self.incoming.size.unigram as f64 / size.unigram as f64;
        // The rows round large counts to `f32`. Allowing for that with small ones would spoil the bounds of tied pairs.
        let rounding = if size.margin < 1 << f32::MANTISSA_DIGITS {
            1.0
        } else {
            1.0 + 1e-6
        };
        let rows = SIDES.map(|side| bigrams.with_context(side, slot));
        self.bounds
            .lower_others(slot, libm::log1p(ratio) * rounding, rows);
        let incoming_rate = libm::log1p(1.0 / ratio);
        for (side, context, count) in self
            .incoming
            .profile
            .cells()
            .filter(|&(_, context, _)| context != slot)
        {
            let gain = pooling_gain(bigrams.get(side, slot, context), count);
            self.bounds
                .lower(context, count as f64 * incoming_rate - gain);
        }
        self.bounds.lower(slot, loss);
        self.clusters.add(slot, &self.incoming);
    }
}
