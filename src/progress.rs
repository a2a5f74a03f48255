//! Progress and notes on standard error. The library is silent until a program calls [`show`].

use indicatif::{HumanDuration, ProgressBar, ProgressDrawTarget, ProgressStyle};
use std::io::{IsTerminal, Write, stderr};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

static SHOWN: AtomicBool = AtomicBool::new(false);

/// Turns progress and notes on for this process.
pub fn show() {
    SHOWN.store(true, Relaxed);
}

/// Turns them off again.
pub fn hide() {
    SHOWN.store(false, Relaxed);
}

/// Tells the user something that is not a result.
pub fn note(message: impl std::fmt::Display) {
    if SHOWN.load(Relaxed) {
        // A closed standard error must not fail the job.
        let _ = writeln!(stderr(), "{message}");
    }
}

/// One stage of long work: a bar on a terminal, and an occasional line in a log.
pub(crate) struct Progress {
    bar: ProgressBar,
    next_line_at_second: AtomicU64,
}

impl Progress {
    /// `total` is in any unit that grows evenly with time, or unknown.
    pub fn start(stage: &'static str, total: Option<u64>) -> Self {
        let on_terminal = SHOWN.load(Relaxed) && stderr().is_terminal();
        let target = if on_terminal {
            ProgressDrawTarget::stderr()
        } else {
            ProgressDrawTarget::hidden()
        };
        let template = match total {
            Some(_) => "{msg} {wide_bar} {percent:>3}%, {eta} left",
            None => "{msg} {spinner} {bytes}, {elapsed}",
        };
        let style = ProgressStyle::with_template(template).expect("the template is valid");
        let bar = ProgressBar::with_draw_target(total, target)
            .with_style(style)
            .with_message(stage);
        Self {
            bar,
            next_line_at_second: AtomicU64::new(if on_terminal { u64::MAX } else { 2 }),
        }
    }

    pub fn advance(&self, amount: u64) {
        self.bar.inc(amount);
        let (second, due) = (
            self.bar.elapsed().as_secs(),
            self.next_line_at_second.load(Relaxed),
        );
        if second >= due && self.next_line_at_second.swap(second + 10, Relaxed) == due {
            let (stage, done) = (self.bar.message(), self.bar.position());
            match self.bar.length().filter(|&total| total > 0) {
                Some(total) => {
                    let left = HumanDuration(self.bar.eta());
                    note(format_args!(
                        "{stage}: {:.0}%, {left} left",
                        100.0 * done as f64 / total as f64
                    ));
                }
                None => note(format_args!("{stage}: {}", indicatif::HumanBytes(done))),
            }
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
