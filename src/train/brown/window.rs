//! The `k + 1` clusters that Brown clustering has at any time, and the loss of merging two of them.
//!
//! With `m` a cluster's bigrams on both sides and `u` its tokens, merging `a` and `b` loses
//! `(m_a + m_b) ln(u_a + u_b) - m_a ln u_a - m_b ln u_b`, less the growth in the sum of `f(n) = n ln n`.

use super::bounds::Bounds;
use crate::math::Matrix;
use crate::math::entropy::{
    add_scaled_and_min, growth, places_up_to, pooled_xlnx_bound, set_pooling_cost, xlnx,
};
use crate::train::class_bigrams::{ClassBigrams, screening_error};
use crate::train::graph::{FIXED, Graph, SIDES};
use crate::train::profile::Profile;

/// The rows of `Window::floats`.
const MARGINS: usize = 0;
const UNIGRAMS: usize = 1;
/// Zero for a slot that holds a cluster, and infinite for any other.
const VACANT: usize = 2;

#[derive(Clone, Copy, Default)]
struct Size {
    /// `m`
    margin: u64,
    /// `u`
    unigram: u64,
}

impl Size {
    fn pooling_cost(self, other: Self) -> f64 {
        let part = |a: Self, b: Self| a.margin as f64 * libm::log1p(b.unigram as f64 / a.unigram as f64);
        part(self, other) + part(other, self)
    }
}

pub struct Window {
    bigrams: ClassBigrams,
    sizes: Vec<Size>,
    floats: Matrix,
    /// For each slot, the sum of `f(n)` over its row and its column.
    entropies: Vec<f64>,
    bounds: Bounds,
    /// The slot of each node so far.
    slot_of: Vec<u32>,
    free: Vec<usize>,
    /// The word or cluster that is being placed, with its rough loss against each slot.
    guest: Profile,
    guest_size: Size,
    losses: Matrix,
    candidates: Vec<usize>,
    last_loss: f64,
}

impl Window {
    pub fn new(clusters: usize) -> Self {
        let slots = FIXED + clusters + 1;
        let mut floats = Matrix::zeros(3, slots);
        floats.row_mut(UNIGRAMS).fill(1.0);
        floats.row_mut(VACANT).fill(f32::INFINITY);
        Self {
            bigrams: ClassBigrams::new(slots),
            sizes: vec![Size::default(); slots],
            floats,
            entropies: vec![0.0; slots],
            bounds: Bounds::new(slots),
            slot_of: (0..FIXED as u32).collect(),
            free: (FIXED..slots).rev().collect(),
            guest: Profile::new(slots),
            guest_size: Size::default(),
            losses: Matrix::zeros(1, slots),
            candidates: Vec::new(),
            last_loss: 1.0,
        }
    }

    /// The slot of each node so far.
    pub fn slots(&self) -> &[u32] {
        &self.slot_of
    }

    /// Adds the next word, and once the window is full merges the cheapest pair.
    pub fn add(&mut self, graph: &Graph, word: usize) {
        self.guest.gather(graph, word, &self.slot_of);
        self.guest_size =
            Size { margin: self.guest.total(0) + self.guest.total(1), unigram: graph.unigrams[word] };
        for (_, context, count) in self.guest.cells() {
            self.sizes[context].margin += count;
            self.floats.row_mut(MARGINS)[context] = self.sizes[context].margin as f32;
        }
        let (least, error) = self.screen();
        if self.free.len() > 1 {
            self.seat_guest(error);
            return;
        }
        places_up_to(self.losses.row(0), least + 2.0 * error, &mut self.candidates);
        let entropy = self.guest_entropy();
        let settled = self.candidates.iter().map(|&slot| (self.guest_loss(slot) + entropy, slot));
        let (loss, host) = settled.min_by(|a, b| a.0.total_cmp(&b.0)).expect("the least loss is a candidate");
        let suspects = self.suspects(loss);
        if suspects.is_empty() {
            self.absorb_guest(host, loss);
            self.slot_of.push(host as u32);
        } else {
            let slot = self.seat_guest(error);
            let (loss, gone, kept) = self.cheapest(suspects, (loss, slot, host));
            let (gone, kept) = self.merge(gone, kept, loss);
            self.slot_of
                .iter_mut()
                .filter(|slot| **slot as usize == gone)
                .for_each(|slot| *slot = kept as u32);
        }
    }

    /// Merges the cheapest pair. Returns the slot that is gone and the one that is kept.
    pub fn merge_cheapest(&mut self) -> (usize, usize) {
        let mut threshold = self.last_loss.max(1.0);
        loop {
            self.guest.clear();
            let suspects = self.suspects(threshold);
            let (loss, a, b) = self.cheapest(suspects, (threshold, 0, 0));
            if loss < threshold {
                self.last_loss = loss;
                return self.merge(a, b, loss);
            }
            threshold *= 1.05;
        }
    }

    /// Fills `losses`, less the guest's own entropy. Returns their least, and how far each may be off.
    fn screen(&mut self) -> (f32, f32) {
        let (losses, Size { margin, unigram }) = (self.losses.row_mut(0), self.guest_size);
        set_pooling_cost(
            losses,
            (margin as f32, unigram as f32),
            self.floats.row(MARGINS),
            self.floats.row(UNIGRAMS),
        );
        self.bigrams.subtract_growth(&self.guest, None, losses);
        (
            add_scaled_and_min(losses, 1.0, self.floats.row(VACANT)),
            screening_error(&self.guest, margin + 2 * unigram),
        )
    }

    fn guest_entropy(&self) -> f64 {
        self.guest.cells().fold(xlnx(self.guest.own), |sum, (.., count)| sum + xlnx(count))
    }

    /// The exact loss of merging the guest into a slot, less the guest's own entropy.
    fn guest_loss(&self, slot: usize) -> f64 {
        self.guest_size.pooling_cost(self.sizes[slot]) - self.bigrams.growth(&self.guest, None, slot)
    }

    /// Makes a seated cluster the guest, and leaves the matrix as it is.
    fn load_guest(&mut self, slot: usize) {
        self.guest.clear();
        for (side, context) in
            SIDES.into_iter().flat_map(|side| (0..self.sizes.len()).map(move |c| (side, c)))
        {
            if context != slot {
                self.guest.insert(side, context, self.bigrams.get(side, slot, context));
            }
        }
        (self.guest.own, self.guest_size) = (self.bigrams.get(0, slot, slot), self.sizes[slot]);
    }

    fn suspects(&mut self, threshold: f64) -> Vec<(f64, usize, usize)> {
        let Self { bigrams, sizes, entropies, guest, .. } = self;
        self.bounds.suspects(threshold, |a, b| {
            let rows = |side| [bigrams.with_context(side, a), bigrams.with_context(side, b)];
            let pooled = pooled_xlnx_bound([rows(0), rows(1)], sizes[a].margin + sizes[b].margin);
            // The rows pool the four cells between `a` and `b` in pairs, where a merge pools them all.
            let n = |left, right| bigrams.get_from_row(left, right);
            let (aa, ab, ba, bb) = (n(a, a), n(a, b), n(b, a), n(b, b));
            let in_pairs = xlnx(aa + ab) + xlnx(ba + bb) + xlnx(aa + ba) + xlnx(ab + bb);
            let after = pooled - in_pairs + xlnx(aa + ab + ba + bb);
            let before = entropies[a] + entropies[b] - xlnx(aa) - xlnx(ab) - xlnx(ba) - xlnx(bb);
            // A word that is not seated yet is a context too.
            let beside_guest =
                |side| growth(guest.count(side, a), guest.count(side, b)) - xlnx(guest.count(side, b));
            let gain = after - before + beside_guest(0) + beside_guest(1);
            sizes[a].pooling_cost(sizes[b]) - gain - 1e-6
        })
    }

    /// The pair with the least exact loss, or `best` if no suspect is cheaper.
    fn cheapest(
        &mut self,
        mut suspects: Vec<(f64, usize, usize)>,
        mut best: (f64, usize, usize),
    ) -> (f64, usize, usize) {
        suspects.sort_unstable_by(|x, y| x.0.total_cmp(&y.0));
        for (bound, a, b) in suspects {
            if bound > best.0 {
                break;
            }
            // Bounds differ between instruction sets, so they must not decide ties or the order of a sum.
            let (a, b) = (a.max(b), a.min(b));
            self.load_guest(a);
            let loss = self.guest_loss(b) + self.guest_entropy();
            self.bounds.set(a, b, loss);
            if (loss, a, b) < best {
                best = (loss, a, b);
            }
        }
        best
    }

    /// Gives the word a slot of its own, with its screened losses as bounds.
    fn seat_guest(&mut self, error: f32) -> usize {
        let slot = self.free.pop().expect("one slot is always free");
        let shift = self.guest_entropy() - f64::from(error);
        for (other, &loss) in self.losses.row(0)[..self.sizes.len()].iter().enumerate() {
            self.bounds.set(slot, other, f64::from(loss) + shift);
        }
        self.change_counts(slot, 1);
        self.resize(slot, self.guest_size);
        self.slot_of.push(slot as u32);
        slot
    }

    /// Returns the slot that is gone and the one that is kept.
    fn merge(&mut self, a: usize, b: usize, loss: f64) -> (usize, usize) {
        let (gone, kept) =
            if (self.sizes[a].unigram, b) < (self.sizes[b].unigram, a) { (a, b) } else { (b, a) };
        self.load_guest(gone);
        self.change_counts(gone, -1);
        self.resize(gone, Size::default());
        self.bounds.remove(gone);
        self.free.push(gone);
        self.absorb_guest(kept, loss);
        (gone, kept)
    }

    /// Merges the guest into `host`, and lowers the bounds by all that this can take off a loss.
    ///
    /// The order of two merges does not change their total loss. So the host's pairs fall by at most `loss`,
    /// and any other pair by at most the terms of `loss` for its two clusters as contexts.
    fn absorb_guest(&mut self, host: usize, loss: f64) {
        let (guest, old) = (self.guest_size, self.sizes[host]);
        let ratio = guest.unigram as f64 / old.unigram as f64;
        let (host_rate, guest_rate) = (libm::log1p(ratio), libm::log1p(1.0 / ratio));
        self.bounds.lower_all(host_rate, SIDES.map(|side| self.bigrams.with_context(side, host)));
        for (side, context, count) in self.guest.cells().filter(|&(_, context, _)| context != host) {
            let pooled = growth(self.bigrams.get(side, host, context), count) - xlnx(count);
            self.bounds.lower(context, count as f64 * guest_rate - pooled);
        }
        self.bounds.lower(host, loss);
        self.change_counts(host, 1);
        self.resize(host, Size { margin: old.margin + guest.margin, unigram: old.unigram + guest.unigram });
    }

    /// Adds the guest's bigrams to a slot, or takes them off.
    fn change_counts(&mut self, slot: usize, sign: i64) {
        for (side, context, count) in self.guest.cells().chain([(0, slot, self.guest.own)]) {
            let old = self.bigrams.add(side, slot, context, sign * count as i64);
            let change = xlnx(old.wrapping_add_signed(sign * count as i64)) - xlnx(old);
            self.entropies[slot] += change;
            self.entropies[context] += change;
        }
    }

    fn resize(&mut self, slot: usize, size: Size) {
        self.sizes[slot] = size;
        self.floats.row_mut(MARGINS)[slot] = size.margin as f32;
        self.floats.row_mut(UNIGRAMS)[slot] = size.unigram.max(1) as f32;
        self.floats.row_mut(VACANT)[slot] = if size.unigram == 0 { f32::INFINITY } else { 0.0 };
        if size.unigram == 0 {
            self.entropies[slot] = 0.0;
        }
    }
}
