//! Progress and notes on standard error: a bar on a terminal, and an occasional line in a log.

use crate::progress::{Note, Observer, Progress, Stage};
use indicatif::{HumanBytes, HumanDuration, ProgressBar, ProgressDrawTarget, ProgressStyle};
use std::fmt::Display;
use std::io::{IsTerminal, Write, stderr};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

const FIRST_LINE_AFTER: Duration = Duration::from_secs(2);
const LINE_INTERVAL: Duration = Duration::from_secs(10);

pub struct Console {
    is_quiet: bool,
    current: Mutex<Option<Shown>>,
}

/// The stage that is being shown.
struct Shown {
    stage: Stage,
    bar: ProgressBar,
    /// When the next line is due, if standard error is not a terminal.
    next_line: Option<Duration>,
}

impl Console {
    pub fn new(is_quiet: bool) -> Self {
        Self {
            is_quiet,
            current: Mutex::new(None),
        }
    }

    /// Tells the user something that is not a result.
    pub fn say(&self, message: impl Display) {
        if !self.is_quiet {
            say(message);
        }
    }

    fn current(&self) -> MutexGuard<'_, Option<Shown>> {
        self.current.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A closed standard error must not fail the job.
pub fn say(message: impl Display) {
    let _ = writeln!(stderr(), "{message}");
}

impl Observer for Console {
    fn progress(&self, progress: Progress) {
        if self.is_quiet {
            return;
        }
        let mut current = self.current();
        current.take_if(|shown| shown.stage != progress.stage);
        let shown = current.get_or_insert_with(|| Shown::new(progress));
        shown.advance_to(progress.done);
    }

    fn finished(&self, stage: Stage) {
        self.current().take_if(|shown| shown.stage == stage);
    }

    fn note(&self, note: Note) {
        self.say(note);
    }
}

impl Shown {
    fn new(Progress { stage, total, .. }: Progress) -> Self {
        let (target, next_line) = if stderr().is_terminal() {
            (ProgressDrawTarget::stderr(), None)
        } else {
            (ProgressDrawTarget::hidden(), Some(FIRST_LINE_AFTER))
        };
        let template = match total {
            Some(_) => "{msg} {wide_bar} {percent:>3}%, {eta} left",
            None => "{msg} {spinner} {bytes}, {elapsed}",
        };
        let style = ProgressStyle::with_template(template).expect("the template is valid");
        let bar = ProgressBar::with_draw_target(total, target)
            .with_style(style)
            .with_message(stage.to_string());
        Self {
            stage,
            bar,
            next_line,
        }
    }

    fn advance_to(&mut self, done: u64) {
        // Threads may report out of order, and the bar must not go back.
        self.bar.inc(done.saturating_sub(self.bar.position()));
        let elapsed = self.bar.elapsed();
        if self.next_line.is_some_and(|due| elapsed >= due) {
            self.next_line = Some(elapsed + LINE_INTERVAL);
            say(self.line());
        }
    }

    fn line(&self) -> String {
        let stage = self.stage;
        let done = self.bar.position();
        match self.bar.length() {
            Some(total @ 1..) => {
                let percent = 100.0 * done as f64 / total as f64;
                let left = HumanDuration(self.bar.eta());
                format!("{stage}: {percent:.0}%, {left} left")
            }
            _ => format!("{stage}: {}", HumanBytes(done)),
        }
    }
}

impl Drop for Shown {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
