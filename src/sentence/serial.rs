//! Numbers that tell sentences apart, so that what was worked out for one is never used for another.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// No two sentences of a process have the same one, even if they take turns in the same memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Serial {
    memory: u64,
    /// Counting on in place spares threads a shared counter for every sentence.
    turn: u64,
}

impl Default for Serial {
    fn default() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self {
            memory: NEXT.fetch_add(1, Relaxed),
            turn: 0,
        }
    }
}

impl Serial {
    pub(super) fn advance(&mut self) {
        self.turn += 1;
    }
}
