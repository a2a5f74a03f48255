//! The log: one JSON object a line, on standard error.

use super::lock;
use std::sync::Mutex;
use std::time::{Duration, Instant};

const WARNING_INTERVAL: Duration = Duration::from_secs(10);

pub fn start() {
    let logs = tracing_subscriber::fmt()
        .json()
        .flatten_event(true)
        .with_target(false)
        .log_internal_errors(false);
    let _ = logs.with_writer(std::io::stderr).try_init();
    // A panic's message may quote a user's text, so only its place is logged.
    std::panic::set_hook(Box::new(|panic| {
        tracing::error!(place = panic.location().map(ToString::to_string), "panic")
    }));
}

/// A warning that clients can cause at will, and that therefore must not fill the log.
#[derive(Default)]
pub struct Warning(Mutex<History>);

#[derive(Default)]
struct History {
    last_line: Option<Instant>,
    occurrences: u64,
}

impl Warning {
    /// Writes a line with the number of occurrences so far, unless it has just written one.
    pub fn raise(&self, message: impl std::fmt::Display) {
        let mut history = lock(&self.0);
        history.occurrences += 1;
        if history
            .last_line
            .is_some_and(|time| time.elapsed() < WARNING_INTERVAL)
        {
            return;
        }
        history.last_line = Some(Instant::now());
        let occurrences = history.occurrences;
        drop(history);
        tracing::warn!(occurrences, "{message}");
    }
}
