//! The counts of the clusters in Brown's window, and the loss of merging two of them.
//!
//! With `m` a cluster's bigrams on both sides and `u` its tokens, merging `a` and `b` loses
//! `(m_a + m_b) ln(u_a + u_b) - m_a ln u_a - m_b ln u_b`, less the growth in the sum of `f(n) = n ln n`.

use super::contexts::Contexts;
use crate::entropy::{add_scaled_and_min, pooled_xlnx_bound, pooling_gain, set_pooling_cost, xlnx};
use crate::train::class_bigrams::{ClassBigrams, screening_error};
use crate::train::graph::SIDES;
use crate::train::profile::Profile;
use crate::vectors::Matrix;

/// The rows of `Clusters::floats`.
const MARGINS: usize = 0;
const UNIGRAMS: usize = 1;
/// Zero for a slot that holds a cluster, and infinite for any other.
const VACANT: usize = 2;

/// One term of an exact loss takes about as long as this many slots of a vectorised bound.
const SLOTS_PER_TERM: usize = 8;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Size {
    /// `m`
    pub margin: u64,
    /// `u`
    pub unigram: u64,
}

impl Size {
    fn pooling_cost(self, other: Self) -> f64 {
        let part =
            |a: Self, b: Self| a.margin as f64 * libm::log1p(b.unigram as f64 / a.unigram as f64);
        part(self, other) + part(other, self)
    }
}

/// A word or cluster that is being placed, and has no slot.
pub struct Incoming {
    pub profile: Profile,
    pub size: Size,
}

impl Incoming {
    /// The sum of `f(n)` over its own counts.
    pub fn entropy(&self) -> f64 {
        self.profile
            .cells()
            .fold(xlnx(self.profile.own), |sum, (.., count)| sum + xlnx(count))
    }

    /// How much the sum of `f(n)` over its counts grows if two of its contexts merge.
    fn gain(&self, a: usize, b: usize) -> f64 {
        let on = |side| pooling_gain(self.profile.count(side, a), self.profile.count(side, b));
        on(0) + on(1)
    }
}

pub struct Clusters {
    bigrams: ClassBigrams,
    contexts: Contexts,
    sizes: Vec<Size>,
    floats: Matrix,
    /// For each slot, the sum of `f(n)` over its row and its column.
    entropies: Vec<f64>,
}

impl Clusters {
    /// All slots are vacant.
    pub fn new(slots: usize) -> Self {
        let mut floats = Matrix::zeros(3, slots);
        floats.row_mut(UNIGRAMS).fill(1.0);
        floats.row_mut(VACANT).fill(f32::INFINITY);
        Self {
            bigrams: ClassBigrams::new(slots),
            contexts: Contexts::new(slots),
            sizes: vec![Size::default(); slots],
            floats,
            entropies: vec![0.0; slots],
        }
    }

    pub fn slots(&self) -> usize {
        self.sizes.len()
    }

    pub fn size(&self, slot: usize) -> Size {
        self.sizes[slot]
    }

    pub fn bigrams(&self) -> &ClassBigrams {
        &self.bigrams
    }

    /// Counts a new word's bigrams in the margins of its contexts.
    pub fn add_to_margins(&mut self, word: &Profile) {
        for (_, context, count) in word.cells() {
            self.sizes[context].margin += count;
            self.floats.row_mut(MARGINS)[context] = self.sizes[context].margin as f32;
        }
    }

    /// Fills `losses` with the rough loss of merging `incoming` into each slot, less its own entropy.
    /// Returns their least, and how far each may be off.
    pub fn screen(&self, incoming: &Incoming, losses: &mut [f32]) -> (f32, f32) {
        let Size { margin, unigram } = incoming.size;
        let size = (margin as f32, unigram as f32);
        set_pooling_cost(
            losses,
            size,
            self.floats.row(MARGINS),
            self.floats.row(UNIGRAMS),
        );
        self.bigrams
            .subtract_growth(&incoming.profile, None, losses);
        let least = add_scaled_and_min(losses, 1.0, self.floats.row(VACANT));
        (
            least,
            screening_error(&incoming.profile, margin + 2 * unigram),
        )
    }

    /// The exact loss of merging `incoming` into each of the slots.
    pub fn losses_into(
        &self,
        incoming: &Incoming,
        slots: &[usize],
    ) -> impl Iterator<Item = (f64, usize)> {
        let entropy = incoming.entropy();
        // Tied slots tend to have one size, and the logarithms are most of their cost.
        slots
            .chunk_by(|&a, &b| self.sizes[a] == self.sizes[b])
            .flat_map(move |run| {
                let pooling_cost = incoming.size.pooling_cost(self.sizes[run[0]]);
                let growth = move |slot| self.bigrams.growth(&incoming.profile, None, slot);
                run.iter()
                    .map(move |&slot| (pooling_cost - growth(slot) + entropy, slot))
            })
    }

    /// The exact loss of merging two clusters, with `incoming` as one more context.
    ///
    /// Swapping the two must not change even the rounding, since their order differs between instruction sets.
    pub fn loss(&self, a: usize, b: usize, incoming: &Incoming) -> f64 {
        let [aa, ab, ba, bb] = self.inner_counts(a, b);
        let inner_gain =
            pooling_gain(aa, bb) + pooling_gain(ab, ba) + pooling_gain(aa + bb, ab + ba);
        let mut gain = inner_gain + incoming.gain(a, b);
        for side in SIDES {
            let counts_of_a = self.bigrams.counts_of(side, a);
            let counts_of_b = self.bigrams.counts_of(side, b);
            self.contexts.for_each_shared(side, a, b, |context| {
                if context != a && context != b {
                    gain += pooling_gain(counts_of_a(context), counts_of_b(context));
                }
            });
        }
        self.sizes[a].pooling_cost(self.sizes[b]) - gain
    }

    /// Whether a pair has so few contexts that its exact loss is quicker to compute than a bound.
    pub fn is_sparse(&self, a: usize, b: usize) -> bool {
        self.contexts.degree(a).min(self.contexts.degree(b)) * SLOTS_PER_TERM <= self.slots()
    }

    /// A close lower bound on [`Clusters::loss`].
    pub fn loss_bound(&self, a: usize, b: usize, incoming: &Incoming) -> f64 {
        let rows = |side| {
            [
                self.bigrams.with_context(side, a),
                self.bigrams.with_context(side, b),
            ]
        };
        let pooled = pooled_xlnx_bound(
            [rows(0), rows(1)],
            self.sizes[a].margin + self.sizes[b].margin,
        );
        // The rows pool the four cells between `a` and `b` in pairs, where a merge pools them all.
        let [aa, ab, ba, bb] = self.inner_counts(a, b);
        let in_pairs = xlnx(aa + ab) + xlnx(ba + bb) + xlnx(aa + ba) + xlnx(ab + bb);
        let after = pooled - in_pairs + xlnx(aa + ab + ba + bb);
        let before =
            self.entropies[a] + self.entropies[b] - xlnx(aa) - xlnx(ab) - xlnx(ba) - xlnx(bb);
        let gain = after - before + incoming.gain(a, b);
        self.sizes[a].pooling_cost(self.sizes[b]) - gain - 1e-6
    }

    /// Adds `incoming` to a slot, which may be vacant.
    pub fn add(&mut self, slot: usize, incoming: &Incoming) {
        self.change_counts(slot, &incoming.profile, 1);
        let margin = self.sizes[slot].margin + incoming.size.margin;
        let unigram = self.sizes[slot].unigram + incoming.size.unigram;
        self.resize(slot, Size { margin, unigram });
    }

    /// Moves a cluster out of its slot and into `incoming`.
    pub fn take(&mut self, slot: usize, incoming: &mut Incoming) {
        let profile = &mut incoming.profile;
        profile.clear();
        for side in SIDES {
            let counts = self.bigrams.counts_of(side, slot);
            self.contexts.for_each(side, slot, |context| {
                if context != slot {
                    profile.insert(side, context, counts(context));
                }
            });
        }
        profile.own = self.bigrams.diagonal(slot);
        incoming.size = self.sizes[slot];
        self.change_counts(slot, profile, -1);
        self.resize(slot, Size::default());
        self.entropies[slot] = 0.0;
    }

    /// `n(a, a)`, `n(a, b)`, `n(b, a)` and `n(b, b)`. Pairs come in runs with the same `a`, so no row of `b` is read.
    #[inline]
    fn inner_counts(&self, a: usize, b: usize) -> [u64; 4] {
        let after_a = self.bigrams.counts_of(0, a);
        let before_a = self.bigrams.counts_of(1, a);
        [
            self.bigrams.diagonal(a),
            after_a(b),
            before_a(b),
            self.bigrams.diagonal(b),
        ]
    }

    /// Adds a profile's bigrams to a slot, or takes them off.
    fn change_counts(&mut self, slot: usize, profile: &Profile, sign: i64) {
        for (side, context, count) in profile.cells().chain([(0, slot, profile.own)]) {
            let old = self.bigrams.add(side, slot, context, sign * count as i64);
            let new = old.wrapping_add_signed(sign * count as i64);
            if (old == 0) != (new == 0) {
                self.contexts.toggle(side, slot, context);
            }
            let change = xlnx(new) - xlnx(old);
            self.entropies[slot] += change;
            self.entropies[context] += change;
        }
    }

    fn resize(&mut self, slot: usize, size: Size) {
        self.sizes[slot] = size;
        self.floats.row_mut(MARGINS)[slot] = size.margin as f32;
        self.floats.row_mut(UNIGRAMS)[slot] = size.unigram.max(1) as f32;
        self.floats.row_mut(VACANT)[slot] = if size.unigram == 0 {
            f32::INFINITY
        } else {
            0.0
        };
    }
}
