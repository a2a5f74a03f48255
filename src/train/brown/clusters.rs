//! The counts of the clusters in Brown's window, and the loss of merging two of them.
//!
//! With `m` a cluster's bigrams on both sides and `u` its tokens, merging `a` and `b` has the
//! *pooling cost* `(m_a + m_b) ln(u_a + u_b) - m_a ln u_a - m_b ln u_b`. Its loss is that cost less
//! the *gain*, which is the growth in the sum of `f(n) = n ln n` over the class bigram matrix.

use super::contexts::Contexts;
use crate::entropy::{pooling_gain, xlnx};
use crate::train::class_bigrams::{ClassBigrams, screening_error};
use crate::train::graph::{LEFT, RIGHT, SIDES};
use crate::train::kernels::{add_scaled_and_min, pooled_xlnx_bound, set_pooling_cost};
use crate::train::profile::Profile;
use crate::vectors::Matrix;

/// The row of `Clusters::size_rows` that has each slot's `m`.
const MARGINS: usize = 0;
/// The row that has each slot's `u`. A vacant slot has 1, since the kernel divides by it.
const UNIGRAMS: usize = 1;
/// The row that is infinite for a slot with no cluster to merge into, and otherwise zero.
const VACANCY_PENALTIES: usize = 2;
const SIZE_ROWS: usize = 3;

/// One term of an exact loss takes about as long as this many slots of a vectorised bound.
const SLOTS_PER_TERM: usize = 8;
/// This is taken off a bound to allow for the rounding of its `f64` terms.
const BOUND_ROUNDING: f64 = 1e-6;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Size {
    /// The bigrams on both sides, `m`.
    pub margin: u64,
    /// The tokens, `u`.
    pub unigram: u64,
}

impl Size {
    /// The plain difference cancels, so this is `m_a ln(1 + u_b/u_a) + m_b ln(1 + u_a/u_b)`.
    fn pooling_cost(self, other: Self) -> f64 {
        let term = |a: Self, b: Self| {
            let ratio = b.unigram as f64 / a.unigram as f64;
            a.margin as f64 * libm::log1p(ratio)
        };
        term(self, other) + term(other, self)
    }
}

/// A word or cluster that is being placed, and has no slot.
pub struct Incoming {
    pub profile: Profile,
    pub size: Size,
}

impl Incoming {
    /// The sum of `f(n)` over its counts.
    pub fn xlnx_sum(&self) -> f64 {
        let start = xlnx(self.profile.self_bigrams);
        let cells = self.profile.cells();
        cells.fold(start, |sum, (_, _, count)| sum + xlnx(count))
    }

    /// How much that sum grows if two of its contexts merge.
    fn gain(&self, a: usize, b: usize) -> f64 {
        let on_side = |side| pooling_gain(self.profile.count(side, a), self.profile.count(side, b));
        on_side(RIGHT) + on_side(LEFT)
    }
}

/// A summary of the approximate losses from [`Clusters::screen`].
pub struct Screening {
    pub least: f32,
    /// How far each loss may be off.
    pub error: f32,
}

/// A slot for the incoming word, with the exact loss of merging it there.
pub struct Placement {
    pub slot: usize,
    pub loss: f64,
}

/// The four cells within a pair of clusters, which a merge pools into one. `ab` is `n(a, b)`.
struct InnerCounts {
    aa: u64,
    ab: u64,
    ba: u64,
    bb: u64,
}

pub struct Clusters {
    bigrams: ClassBigrams,
    contexts: Contexts,
    sizes: Vec<Size>,
    /// The sizes again, as rows of `f32` for the vector kernels.
    size_rows: Matrix,
    /// For each slot, the sum of `f(n)` over its row plus the sum over its column.
    xlnx_sums: Vec<f64>,
}

impl Clusters {
    /// All slots are vacant.
    pub fn new(slots: usize) -> Self {
        let mut size_rows = Matrix::zeros(SIZE_ROWS, slots);
        size_rows.row_mut(UNIGRAMS).fill(1.0);
        size_rows.row_mut(VACANCY_PENALTIES).fill(f32::INFINITY);
        Self {
            bigrams: ClassBigrams::new(slots),
            contexts: Contexts::new(slots),
            sizes: vec![Size::default(); slots],
            size_rows,
            xlnx_sums: vec![0.0; slots],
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
            self.size_rows.row_mut(MARGINS)[context] = self.sizes[context].margin as f32;
        }
    }

    /// Fills `losses` with the approximate loss of merging `incoming` into each slot. They leave
    /// out [`Incoming::xlnx_sum`], which is the same for all.
    pub fn screen(&self, incoming: &Incoming, losses: &mut [f32]) -> Screening {
        let Size { margin, unigram } = incoming.size;
        let profile = &incoming.profile;
        let margins = self.size_rows.row(MARGINS);
        let unigrams = self.size_rows.row(UNIGRAMS);
        set_pooling_cost(losses, margin as f32, unigram as f32, margins, unigrams);
        self.bigrams.subtract_growth(profile, None, losses);
        let least = add_scaled_and_min(losses, 1.0, self.size_rows.row(VACANCY_PENALTIES));
        let error = screening_error(profile, margin + 2 * unigram);
        Screening { least, error }
    }

    /// The exact loss of merging `incoming` into each of the slots, computed on demand.
    pub fn placements(
        &self,
        incoming: &Incoming,
        slots: &[usize],
    ) -> impl Iterator<Item = Placement> {
        let xlnx_sum = incoming.xlnx_sum();
        // The pooling cost's logarithms take most of the time, and tied slots tend to have one
        // size, so each run of equal sizes shares them.
        let runs = slots.chunk_by(|&a, &b| self.sizes[a] == self.sizes[b]);
        runs.flat_map(move |run| {
            let pooling_cost = incoming.size.pooling_cost(self.sizes[run[0]]);
            run.iter().map(move |&slot| {
                let growth = self.bigrams.growth(&incoming.profile, None, slot);
                let loss = pooling_cost - growth + xlnx_sum;
                Placement { slot, loss }
            })
        })
    }

    /// The exact loss of merging two clusters, with `incoming` as one more context.
    ///
    /// Swapping the two must not change even the rounding, since their order differs between
    /// instruction sets.
    pub fn loss(&self, a: usize, b: usize, incoming: &Incoming) -> f64 {
        let InnerCounts { aa, ab, ba, bb } = self.inner_counts(a, b);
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
        let most_shared = self.contexts.degree(a).min(self.contexts.degree(b));
        most_shared * SLOTS_PER_TERM <= self.slots()
    }

    /// A close lower bound on [`Clusters::loss`].
    pub fn loss_bound(&self, a: usize, b: usize, incoming: &Incoming) -> f64 {
        let rows = |side| {
            let of_a = self.bigrams.with_context(side, a);
            let of_b = self.bigrams.with_context(side, b);
            [of_a, of_b]
        };
        let total = self.sizes[a].margin + self.sizes[b].margin;
        let pooled = pooled_xlnx_bound(rows(RIGHT), rows(LEFT), total);
        // Adding rows and columns pools the inner cells two at a time, but a merge pools all four.
        let InnerCounts { aa, ab, ba, bb } = self.inner_counts(a, b);
        let in_twos = xlnx(aa + ab) + xlnx(ba + bb) + xlnx(aa + ba) + xlnx(ab + bb);
        let after = pooled - in_twos + xlnx(aa + ab + ba + bb);
        // The two clusters' sums count each inner cell twice.
        let both_sums = self.xlnx_sums[a] + self.xlnx_sums[b];
        let before = both_sums - xlnx(aa) - xlnx(ab) - xlnx(ba) - xlnx(bb);
        let gain = after - before + incoming.gain(a, b);
        self.sizes[a].pooling_cost(self.sizes[b]) - gain - BOUND_ROUNDING
    }

    /// Adds `incoming` to a slot, which may be vacant.
    pub fn add(&mut self, slot: usize, incoming: &Incoming) {
        self.change_counts(slot, &incoming.profile, 1);
        let margin = self.sizes[slot].margin + incoming.size.margin;
        let unigram = self.sizes[slot].unigram + incoming.size.unigram;
        self.set_size(slot, Size { margin, unigram });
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
        profile.self_bigrams = self.bigrams.diagonal(slot);
        incoming.size = self.sizes[slot];
        self.change_counts(slot, profile, -1);
        self.set_size(slot, Size::default());
        self.xlnx_sums[slot] = 0.0;
    }

    /// Pairs come in runs with the same `a`, so reading only its rows keeps to the cache.
    #[inline]
    fn inner_counts(&self, a: usize, b: usize) -> InnerCounts {
        let after_a = self.bigrams.counts_of(RIGHT, a);
        let before_a = self.bigrams.counts_of(LEFT, a);
        InnerCounts {
            aa: self.bigrams.diagonal(a),
            ab: after_a(b),
            ba: before_a(b),
            bb: self.bigrams.diagonal(b),
        }
    }

    /// Adds a profile's bigrams to a slot if `sign` is 1, and takes them off if it is -1.
    fn change_counts(&mut self, slot: usize, profile: &Profile, sign: i64) {
        let diagonal = (RIGHT, slot, profile.self_bigrams);
        for (side, context, count) in profile.cells().chain([diagonal]) {
            let change = sign * count as i64;
            let old = self.bigrams.add(side, slot, context, change);
            let new = old.wrapping_add_signed(change);
            if (old == 0) != (new == 0) {
                self.contexts.toggle(side, slot, context);
            }
            let growth = xlnx(new) - xlnx(old);
            self.xlnx_sums[slot] += growth;
            self.xlnx_sums[context] += growth;
        }
    }

    fn set_size(&mut self, slot: usize, size: Size) {
        let is_vacant = size.unigram == 0;
        let penalty = if is_vacant { f32::INFINITY } else { 0.0 };
        self.sizes[slot] = size;
        self.size_rows.row_mut(MARGINS)[slot] = size.margin as f32;
        self.size_rows.row_mut(UNIGRAMS)[slot] = size.unigram.max(1) as f32;
        self.size_rows.row_mut(VACANCY_PENALTIES)[slot] = penalty;
    }
}
