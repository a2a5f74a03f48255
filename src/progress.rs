//! How long work reports to its caller, who can also stop it.
//!
//! The library prints nothing. Whatever takes long has a method `observed_by`.
//!
//! ```
//! use std::sync::Arc;
//! use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
//! use wordkin::progress::Progress;
//! use wordkin::{Counts, Error, Exchange, Key, Observer};
//!
//! /// Stops the work as soon as some of it is done.
//! #[derive(Default)]
//! struct Impatient(AtomicBool);
//!
//! impl Observer for Impatient {
//!     fn progress(&self, progress: Progress) {
//!         self.0.store(progress.done > 0, Relaxed);
//!     }
//!
//!     fn is_cancelled(&self) -> bool {
//!         self.0.load(Relaxed)
//!     }
//! }
//!
//! let counts = Counts::of([["a", "dog", "barks"]], Key::form())?;
//! let exchange = Exchange::new(2).observed_by(Arc::new(Impatient::default()));
//! assert!(matches!(exchange.fit(&counts), Err(Error::Cancelled)));
//! # Ok::<(), Error>(())
//! ```

use crate::{Error, Result};
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Watches long work. Its methods are called often and from any thread, so they should be quick.
pub trait Observer: Send + Sync {
    /// A stage has begun, with nothing done yet, or has come further.
    fn progress(&self, _progress: Progress) {}

    /// A stage has ended, whether or not it was completed.
    fn finished(&self, _stage: Stage) {}

    /// Something has happened that is not an error, but that the user should know of.
    fn note(&self, _note: Note) {}

    /// Whether the work should stop. It then fails with [`Error::Cancelled`].
    fn is_cancelled(&self) -> bool {
        false
    }
}

/// The observer that ignores everything.
impl Observer for () {}

/// A part of a job.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Stage {
    /// A corpus is read. The unit is a byte.
    Reading,
    /// Word vectors are trained.
    Training,
    /// Words are clustered.
    Clustering,
    /// A pipeline runs over files. The unit is a byte.
    Annotating,
}

/// How far a stage has come, in a unit that grows evenly with time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    /// The stage.
    pub stage: Stage,
    /// The work that is done.
    pub done: u64,
    /// All of the work. It is not known for a pipe or an iterator.
    pub total: Option<u64>,
}

/// Something that the user should know of. `Display` gives a line for the user.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Note {
    /// There are fewer words than clusters, so each word has a cluster of its own.
    FewerClusters {
        /// The number of clusters that was asked for.
        asked: usize,
        /// The number of words.
        words: usize,
    },
    /// Lower-cased counts do not say which words had capitals, so a model of spelling has to do
    /// without them.
    NoCapitals,
    /// Only some of the count files that are merged record capitals, so the result does not.
    CapitalsDropped,
    /// This many rows of a vector file repeat an earlier word, and are left out.
    RepeatedVectors(u64),
    /// This many imported words are other Unicode spellings of a commoner word.
    RespelledWords(usize),
    /// This many exported words are written with escapes.
    EscapedWords(usize),
    /// An exported table has no counts.
    NoCounts,
    /// A table's file is missing, and is being built from its recipe.
    BuildingTable(PathBuf),
    /// The companions with these extensions cannot be written through a daemon.
    LocalCompanions(&'static [&'static str]),
    /// A daemon writes for this target, which the client lacks, and so no companion is written.
    UnknownTarget(String),
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::FewerClusters { asked, words } => write!(
                f,
                "note: with only {words} words, the table has {words} clusters and not {asked}"
            ),
            Self::NoCapitals => f.write_str(
                "note: the counts do not say which words had capitals, so names are guessed less \
                 well; count the text with `--capitals` to record that",
            ),
            Self::CapitalsDropped => f.write_str(
                "note: only some of the count files record capitals, so their sum does not",
            ),
            Self::RepeatedVectors(rows) => write!(
                f,
                "note: {rows} rows repeat an earlier word, and are left out"
            ),
            Self::RespelledWords(words) => write!(
                f,
                "{words} words are other Unicode spellings of a commoner word, and take its cluster"
            ),
            Self::EscapedWords(words) => write!(
                f,
                "note: {words} words are written with escapes such as \\x20 for a space, \
                 which only wordkin undoes"
            ),
            Self::NoCounts => f.write_str(
                "the table has no counts, so each is written as 0; OpenNLP drops counts up to 5",
            ),
            Self::BuildingTable(path) => write!(f, "building {}", path.display()),
            Self::LocalCompanions(extensions) => write!(
                f,
                "note: only a local run writes the companions .{}",
                extensions.join(" and .")
            ),
            Self::UnknownTarget(name) => write!(
                f,
                "note: this program lacks the target {name}, and so writes no companions for it"
            ),
        }
    }
}

/// The observer of a job, if it has one.
#[derive(Clone, Default)]
pub(crate) struct Reporter(Option<Arc<dyn Observer>>);

impl Reporter {
    pub fn new(observer: Arc<dyn Observer>) -> Self {
        Self(Some(observer))
    }

    pub fn note(&self, note: Note) {
        if let Some(observer) = &self.0 {
            observer.note(note);
        }
    }

    /// Fails if the observer wants the work to stop.
    pub fn check(&self) -> Result<()> {
        match &self.0 {
            Some(observer) if observer.is_cancelled() => Err(Error::Cancelled),
            _ => Ok(()),
        }
    }

    /// A reporter for a small part of a stage, which can only be cancelled.
    pub fn without_progress(&self) -> Self {
        Self::new(Arc::new(OnlyCancelling(self.clone())))
    }

    /// Begins a stage, which lasts until its meter is dropped.
    pub fn start(&self, stage: Stage, total: Option<u64>) -> Meter {
        let meter = Meter {
            reporter: self.clone(),
            stage,
            done: AtomicU64::new(0),
            total,
        };
        meter.report(0);
        meter
    }
}

struct OnlyCancelling(Reporter);

impl Observer for OnlyCancelling {
    fn is_cancelled(&self) -> bool {
        self.0.check().is_err()
    }
}

impl fmt::Debug for Reporter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reporter").finish_non_exhaustive()
    }
}

/// Adds up the work of one stage, from any number of threads.
#[derive(Debug)]
pub(crate) struct Meter {
    reporter: Reporter,
    stage: Stage,
    done: AtomicU64,
    total: Option<u64>,
}

impl Meter {
    /// Reports more work as done, and fails if the observer wants it to stop.
    pub fn advance(&self, amount: u64) -> Result<()> {
        let before = self.done.fetch_add(amount, Relaxed);
        self.report(before + amount);
        self.reporter.check()
    }

    fn report(&self, done: u64) {
        if let Some(observer) = &self.reporter.0 {
            observer.progress(Progress {
                stage: self.stage,
                done,
                total: self.total,
            });
        }
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        if let Some(observer) = &self.reporter.0 {
            observer.finished(self.stage);
        }
    }
}
