//! Warnings with a rate limit.

use super::lock;
use std::sync::Mutex;
use std::time::{Duration, Instant};

const INTERVAL: Duration = Duration::from_secs(10);

/// A warning that clients can cause at will, and that therefore must not fill the log.
#[derive(Default)]
pub struct Warning {
    history: Mutex<History>,
}

#[derive(Default)]
struct History {
    last_logged: Option<Instant>,
    occurrences: u64,
}

impl Warning {
    /// Logs the message with the number of occurrences so far, unless it has just been logged.
    pub fn raise(&self, message: impl std::fmt::Display) {
        let mut history = lock(&self.history);
        history.occurrences += 1;
        if history
            .last_logged
            .is_some_and(|time| time.elapsed() < INTERVAL)
        {
            return;
        }
        history.last_logged = Some(Instant::now());
        let occurrences = history.occurrences;
        // Writing to the log may block, so the lock is released first.
        drop(history);
        tracing::warn!(occurrences, "{message}");
    }
}
