//! Numbers that tell sentences apart, so that a result cached for one is never used for another.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// No two sentences of a process have the same serial, even if one reuses the other's memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Serial {
    /// Tells `Sentence` values apart. It comes from a counter that all threads share.
    instance: u64,
    /// Counts the reuses of one value, so that reading a sentence does not touch that counter.
    generation: u64,
}

impl Default for Serial {
    fn default() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self {
            instance: NEXT.fetch_add(1, Relaxed),
            generation: 0,
        }
    }
}

impl Serial {
    pub(super) fn advance(&mut self) {
        self.generation += 1;
    }
}
