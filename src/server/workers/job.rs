//! A piece of work, and the lane that it runs in.

use crate::server::budget::Account;
use crate::server::status;
use tonic::Status;

/// A request up to this size is done in less time than handing it to another thread would take.
const SMALL_BYTES: usize = 4 << 10;
/// A request past this size would keep those of the usual size waiting.
pub const LARGE_BYTES: usize = 512 << 10;
/// A slow job may keep its thread for hours, so its lane has threads for this many connections.
const SLOW_CONNECTIONS: usize = 4;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// Decompressing and decoding a request.
    Decoding,
    Lookup,
    /// Running the pipeline of this name.
    Pipeline(String),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Size {
    Small,
    Usual,
    Large,
}

/// A class of jobs that has a queue and threads of its own.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Lane {
    kind: Kind,
    size: Size,
    may_be_slow: bool,
}

impl Lane {
    pub fn new(kind: Kind, request_bytes: usize) -> Self {
        let size = if request_bytes <= SMALL_BYTES {
            Size::Small
        } else if request_bytes <= LARGE_BYTES {
            Size::Usual
        } else {
            Size::Large
        };
        Self {
            kind,
            size,
            may_be_slow: false,
        }
    }

    /// Says whether even a small request may take long, as it can with a script.
    pub fn may_be_slow(self, may_be_slow: bool) -> Self {
        Self {
            may_be_slow,
            ..self
        }
    }

    /// Whether its jobs are quick enough to run on the network thread.
    pub(super) fn runs_inline(&self) -> bool {
        self.size == Size::Small && !self.may_be_slow
    }

    pub(super) fn max_threads(&self, cores: usize) -> usize {
        if self.may_be_slow {
            cores * SLOW_CONNECTIONS
        } else {
            cores
        }
    }
}

/// Lets a job find out that nobody waits for it any more.
pub struct Cancellation<'a> {
    pub(super) is_cancelled: &'a dyn Fn() -> bool,
}

impl Cancellation<'_> {
    /// Fails if the job has been cancelled.
    #[inline]
    pub fn check(&self) -> Result<(), Status> {
        if (self.is_cancelled)() {
            return Err(status::cancelled());
        }
        Ok(())
    }
}

type Work<T> = Box<dyn FnOnce(&Cancellation<'_>) -> Result<T, Status> + Send>;

pub struct Job<T> {
    pub(super) lane: Lane,
    pub(super) work: Work<T>,
}

impl<T: 'static> Job<T> {
    pub fn new(
        lane: Lane,
        work: impl FnOnce(&Cancellation<'_>) -> Result<T, Status> + Send + 'static,
    ) -> Self {
        Self {
            lane,
            work: Box::new(work),
        }
    }

    /// Has the call count as making progress for as long as a thread works on this job.
    pub fn on_behalf_of(self, account: Account) -> Self {
        let Self { lane, work } = self;
        Self::new(lane, move |cancellation| {
            let _running = account.begin_job();
            work(cancellation)
        })
    }
}
