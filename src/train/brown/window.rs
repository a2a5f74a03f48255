//! The `k + 1` clusters that Brown clustering has at any time, and the choice of the pair to merge.
//!
//! Each cluster has a *slot*, which is its row and column in every matrix, and which is used again
//! after the cluster has merged into another.
//!
//! Losses within a tolerance of each other are tied. The new word wins a tie, and then the first
//! pair on the shortlist. Only exact losses decide, since bounds differ between instruction sets.

use super::bounds::{Bounds, Pair};
use super::clusters::{Clusters, Incoming, Placement, Screening, Size};
use super::shortlist::Shortlist;
use crate::counts::Edge;
use crate::entropy::pooling_gain;
use crate::train::class_bigrams::F32_EXACT_LIMIT;
use crate::train::graph::{FIXED, Graph, LEFT, RIGHT};
use crate::train::kernels::indices_up_to;
use crate::train::profile::Profile;
use crate::vectors::Matrix;

/// Merges are tied if they differ by less than this many nats of mutual information. Rounding stays
/// far below it.
const TIE: f64 = 1e-12;
/// The search for the cheapest pair never starts from a lower limit than this.
const MIN_SEARCH_LIMIT: f64 = 1.0;
/// It raises its limit by this factor until some pair is below it.
const SEARCH_LIMIT_GROWTH: f64 = 1.05;
/// This factor allows for counts that were rounded to `f32`.
const ROUNDING_ALLOWANCE: f64 = 1.0 + 1e-6;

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
    free_slots: Vec<usize>,
    incoming: Incoming,
    /// One row, with the approximate loss of merging the new word into each slot.
    screened_losses: Matrix,
    /// Working memory for the slots that screening could not rule out.
    candidates: Vec<usize>,
    /// The loss of the last [`Window::merge_cheapest`], where the next one starts its search.
    last_loss: f64,
}

impl Window {
    pub fn new(graph: &Graph, clusters: usize) -> Self {
        let slots = FIXED + clusters + 1;
        let total_bigrams = Edge::total(&graph.neighbours[RIGHT].edges);
        Self {
            clusters: Clusters::new(slots),
            bounds: Bounds::new(slots),
            shortlist: Shortlist::new(slots),
            tolerance: TIE * total_bigrams.max(1) as f64,
            slot_of: (0..FIXED as u32).collect(),
            members: vec![Vec::new(); slots],
            free_slots: (FIXED..slots).rev().collect(),
            incoming: Incoming {
                profile: Profile::new(slots),
                size: Size::default(),
            },
            screened_losses: Matrix::zeros(1, slots),
            candidates: Vec::new(),
            last_loss: MIN_SEARCH_LIMIT,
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
        self.set_incoming(graph, word);
        let losses = self.screened_losses.row_mut(0);
        let screening = self.clusters.screen(&self.incoming, losses);
        if self.free_slots.len() > 1 {
            self.start_cluster(&screening);
            return;
        }
        let best = self.best_placement(&screening);
        if let Some(pair) = self.cheapest_below(best.loss) {
            self.start_cluster(&screening);
            self.merge(pair);
        } else {
            self.absorb(best.slot, best.loss);
            self.record_word(best.slot);
        }
    }

    /// Merges the cheapest pair. Returns the slot that is gone and the one that is kept.
    pub fn merge_cheapest(&mut self) -> (usize, usize) {
        self.incoming.profile.clear();
        let mut limit = self.last_loss.max(MIN_SEARCH_LIMIT);
        loop {
            if let Some(pair) = self.cheapest_below(limit) {
                self.last_loss = pair.loss;
                return self.merge(pair);
            }
            limit *= SEARCH_LIMIT_GROWTH;
        }
    }

    /// Gathers the new word's counts, and adds them to the margins of its contexts.
    fn set_incoming(&mut self, graph: &Graph, word: usize) {
        let profile = &mut self.incoming.profile;
        profile.gather(graph, word, &self.slot_of);
        self.clusters.add_to_margins(profile);
        self.incoming.size = Size {
            margin: profile.total(RIGHT) + profile.total(LEFT),
            unigram: graph.unigrams[word],
        };
    }

    /// The slot where the new word has the least exact loss.
    fn best_placement(&mut self, screening: &Screening) -> Placement {
        // The least screened loss may be too low by the error, and the best slot's too high by it.
        let limit = screening.least + 2.0 * screening.error + self.tolerance as f32;
        indices_up_to(self.screened_losses.row(0), limit, &mut self.candidates);
        let mut best = Placement {
            slot: 0,
            loss: f64::INFINITY,
        };
        for placement in self.clusters.placements(&self.incoming, &self.candidates) {
            if placement.loss < best.loss {
                best = placement;
            }
            // No loss is negative, so no later slot can do better than tie.
            if best.loss <= self.tolerance {
                break;
            }
        }
        best
    }

    /// The cheapest pair of old clusters, if it is cheaper than `limit` and not tied with it.
    fn cheapest_below(&mut self, limit: f64) -> Option<Pair> {
        let listed = self.cheapest_on_shortlist(limit);
        let best_loss = listed.map_or(limit, |pair| pair.loss);
        let to_beat = best_loss - self.tolerance;
        // No loss is negative.
        if to_beat <= 0.0 {
            return listed;
        }
        self.search_bounds(to_beat).or(listed)
    }

    /// Like [`Window::cheapest_below`], among the pairs on the shortlist.
    fn cheapest_on_shortlist(&mut self, limit: f64) -> Option<Pair> {
        let mut best = None;
        let mut to_beat = limit - self.tolerance;
        for pair in self.shortlist.pairs_mut() {
            if pair.loss >= to_beat {
                continue;
            }
            // The listed loss may be out of date.
            let [a, b] = pair.slots();
            pair.loss = self.clusters.loss(a, b, &self.incoming);
            if pair.loss < to_beat {
                best = Some(*pair);
                to_beat = pair.loss - self.tolerance;
            }
        }
        best
    }

    /// Finds all pairs with a loss under `to_beat`, offers them to the shortlist, and returns the
    /// cheapest.
    fn search_bounds(&mut self, to_beat: f64) -> Option<Pair> {
        // The threshold lies midway between the pairs that are cheaper and those that are tied, so
        // that rounding in a bound cannot move a pair to the wrong side.
        let threshold = to_beat + self.tolerance / 2.0;
        let clusters = &self.clusters;
        let incoming = &self.incoming;
        // A pair under the threshold gets its exact loss. For any other, a bound will do.
        let refresh = |pair: Pair| {
            let [a, b] = pair.slots();
            if !clusters.is_sparse(a, b) {
                let bound = clusters.loss_bound(a, b, incoming).max(pair.loss);
                if bound >= threshold {
                    return bound;
                }
            }
            clusters.loss(a, b, incoming)
        };
        let cheaper = self.bounds.pairs_below(threshold, refresh);
        cheaper.retain(|pair| pair.loss < to_beat);
        if cheaper.is_empty() {
            return None;
        }
        cheaper.sort_unstable_by(Pair::by_loss);
        self.shortlist.prepend(cheaper);
        cheaper.first().copied()
    }

    /// Gives the new word a slot of its own, and turns its screened losses into bounds.
    fn start_cluster(&mut self, screening: &Screening) {
        let slot = self.free_slots.pop().expect("one slot is always free");
        let shift = self.incoming.xlnx_sum() - f64::from(screening.error);
        let losses = &self.screened_losses.row(0)[..self.clusters.slots()];
        for (other, &loss) in losses.iter().enumerate() {
            self.bounds.set(slot, other, f64::from(loss) + shift);
        }
        self.clusters.add(slot, &self.incoming);
        self.record_word(slot);
    }

    /// Records that the next word is in this slot.
    fn record_word(&mut self, slot: usize) {
        let word = self.slot_of.len() as u32;
        self.members[slot].push(word);
        self.slot_of.push(slot as u32);
    }

    /// Merges the smaller cluster into the larger. Returns the slot that is gone and the one that
    /// is kept.
    fn merge(&mut self, pair: Pair) -> (usize, usize) {
        let [mut gone, mut kept] = pair.ordered_slots();
        if self.clusters.size(kept).unigram < self.clusters.size(gone).unigram {
            std::mem::swap(&mut gone, &mut kept);
        }
        self.clusters.take(gone, &mut self.incoming);
        self.bounds.remove(gone);
        self.shortlist.remove(gone);
        self.free_slots.push(gone);
        self.absorb(kept, pair.loss);
        for word in std::mem::take(&mut self.members[gone]) {
            self.slot_of[word as usize] = kept as u32;
            self.members[kept].push(word);
        }
        (gone, kept)
    }

    /// Merges the incoming word or cluster into `slot`, and lowers the bounds by the most that this
    /// can take off a loss.
    ///
    /// The order of two merges does not change their total loss. So the slot's pairs fall by at
    /// most `loss`, and any other pair by at most the terms of `loss` for its two clusters as
    /// contexts.
    fn absorb(&mut self, slot: usize, loss: f64) {
        self.lower_bounds_of_contexts(slot);
        self.bounds.lower(slot, loss);
        self.clusters.add(slot, &self.incoming);
    }

    /// Lowers every other cluster's bounds by its terms in the loss of merging the incoming word
    /// or cluster into `slot`.
    ///
    /// If a context has `n` bigrams with the slot and `x` with what comes in, and `r` is the ratio
    /// of their tokens, its term is `n ln(1 + r) + x ln(1 + 1/r) - pooling_gain(n, x)`.
    fn lower_bounds_of_contexts(&mut self, slot: usize) {
        let bigrams = self.clusters.bigrams();
        let size = self.clusters.size(slot);
        let ratio = self.incoming.size.unigram as f64 / size.unigram as f64;

        let mut slot_rate = libm::log1p(ratio);
        // Small counts are exact, and an allowance for them would spoil the bounds of tied pairs.
        if size.margin >= F32_EXACT_LIMIT {
            slot_rate *= ROUNDING_ALLOWANCE;
        }
        let left_of_slot = bigrams.with_context(RIGHT, slot);
        let right_of_slot = bigrams.with_context(LEFT, slot);
        self.bounds
            .lower_others(slot, slot_rate, left_of_slot, right_of_slot);

        let incoming_rate = libm::log1p(1.0 / ratio);
        for (side, context, count) in self.incoming.profile.cells() {
            if context != slot {
                let gain = pooling_gain(bigrams.get(side, slot, context), count);
                let amount = count as f64 * incoming_rate - gain;
                self.bounds.lower(context, amount);
            }
        }
    }
}
