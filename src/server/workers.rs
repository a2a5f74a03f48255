//! Where a request's work runs, so that no kind of work holds up another.
//!
//! Each pipeline has a lane for each size of request, and each lane has its own threads, among which the
//! system shares the cores. The threads are not rayon's: one of those that waits inside a step starts on
//! another job.

use super::budget::Account;
use super::inbox::cancelled;
use super::lock;
use futures_util::FutureExt;
use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::Pin;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll};
use std::time::Duration;
use tokio::runtime::{Builder, Handle, Runtime};
use tokio::sync::oneshot;
use tonic::Status;

/// A request up to this size is done in less time than handing it to another thread would take.
const SMALL_BYTES: usize = 4 << 10;
/// A request past this size would keep those of the usual size waiting.
const LARGE_BYTES: usize = 512 << 10;
/// A stream keeps at most this many requests at work.
const MOST_PER_STREAM: usize = 4;
/// A slow job may keep its thread for hours, so such a lane has threads enough for this many connections.
const SLOW_CONNECTIONS: usize = 4;

/// Fails once nobody waits for the job any more.
pub type Cancellation<'a> = dyn Fn() -> Result<(), Status> + 'a;
type Work<T> = Box<dyn FnOnce(&Cancellation<'_>) -> Result<T, Status> + Send>;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Decoding,
    Lookup,
    Pipeline(String),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Size {
    Small,
    Usual,
    Large,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Lane {
    kind: Kind,
    size: Size,
    may_be_slow: bool,
}

pub struct Job<T> {
    lane: Lane,
    work: Work<T>,
}

impl<T: 'static> Job<T> {
    pub fn new(
        kind: Kind,
        bytes: usize,
        may_be_slow: bool,
        work: impl FnOnce(&Cancellation<'_>) -> Result<T, Status> + Send + 'static,
    ) -> Self {
        let size = match bytes {
            _ if bytes <= SMALL_BYTES => Size::Small,
            _ if bytes <= LARGE_BYTES => Size::Usual,
            _ => Size::Large,
        };
        Self {
            lane: Lane {
                kind,
                size,
                may_be_slow,
            },
            work: Box::new(work),
        }
    }

    /// Has the call count as making progress for as long as a thread works on this job.
    pub fn on_behalf_of(self, account: Account) -> Self {
        let Self { lane, work } = self;
        let work = move |cancellation: &Cancellation<'_>| {
            let _running = account.begin_job();
            work(cancellation)
        };
        Self {
            lane,
            work: Box::new(work),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Ticket {
    connection: u64,
    number: u64,
}

type Task = Box<dyn FnOnce() + Send>;

#[derive(Default)]
struct Queue {
    waiting: BTreeMap<Ticket, Task>,
    /// The tasks that the threads have taken.
    running: Vec<Ticket>,
    threads: usize,
    next_connection: u64,
}

impl Queue {
    /// Connections take turns, so that one with a long queue delays the others by only one job.
    fn pop(&mut self, most_per_connection: usize) -> Option<(Ticket, Task)> {
        let may_run = |ticket: &Ticket| {
            self.running
                .iter()
                .filter(|other| other.connection == ticket.connection)
                .count()
                < most_per_connection
        };
        let later = self.waiting.range(
            Ticket {
                connection: self.next_connection,
                number: 0,
            }..,
        );
        let ticket = later
            .chain(&self.waiting)
            .map(|(ticket, _)| *ticket)
            .find(may_run)?;
        self.next_connection = ticket.connection + 1;
        self.running.push(ticket);
        self.waiting.remove_entry(&ticket)
    }
}

/// Threads of low priority, which are made as they are needed and end when they are idle.
pub fn pool() -> std::io::Result<Runtime> {
    let lower_priority = || {
        // On Linux this lowers one thread's priority, and lets the network threads interrupt it.
        #[cfg(target_os = "linux")]
        let _ = rustix::process::nice(19);
    };
    Builder::new_current_thread()
        .on_thread_start(lower_priority)
        // The lanes limit the threads. A limit on their sum would let full lanes hold up all others.
        .max_blocking_threads(u16::MAX.into())
        .thread_keep_alive(Duration::from_secs(5))
        .build()
}

pub struct Workers {
    pool: Handle,
    cores: usize,
    lanes: Mutex<BTreeMap<Lane, Queue>>,
    next_number: AtomicU64,
}

impl Workers {
    pub fn new(pool: Handle, cores: usize) -> Arc<Self> {
        Arc::new(Self {
            pool,
            cores,
            lanes: Mutex::default(),
            next_number: 0.into(),
        })
    }

    pub fn per_stream(&self) -> usize {
        MOST_PER_STREAM.min(self.cores + 1)
    }

    /// Runs a small and quick job at once, and queues any other.
    pub fn start<T: Send + 'static>(self: &Arc<Self>, connection: u64, job: Job<T>) -> Started<T> {
        let Job { lane, work } = job;
        let (sender, result) = oneshot::channel();
        let task = move || {
            let cancellation = || {
                if sender.is_closed() {
                    Err(cancelled())
                } else {
                    Ok(())
                }
            };
            // A panic drops the sender, which fails this request alone.
            if let Ok(outcome) = catch_unwind(AssertUnwindSafe(|| work(&cancellation))) {
                let _ = sender.send(outcome);
            }
        };
        if lane.size == Size::Small && !lane.may_be_slow {
            task();
            return Started {
                result,
                _queued: None,
            };
        }
        let ticket = Ticket {
            connection,
            number: self.next_number.fetch_add(1, Relaxed),
        };
        self.enqueue(lane.clone(), ticket, Box::new(task));
        Started {
            result,
            _queued: Some(Queued {
                workers: self.clone(),
                lane,
                ticket,
            }),
        }
    }

    fn enqueue(self: &Arc<Self>, lane: Lane, ticket: Ticket, task: Task) {
        let mut lanes = lock(&self.lanes);
        let queue = lanes.entry(lane.clone()).or_default();
        queue.waiting.insert(ticket, task);
        if queue.threads
            == self.cores
                * if lane.may_be_slow {
                    SLOW_CONNECTIONS
                } else {
                    1
                }
        {
            return;
        }
        queue.threads += 1;
        drop(lanes);
        let workers = self.clone();
        self.pool.spawn_blocking(move || {
            let mut finished = None;
            while let Some((ticket, task)) = workers.next_or_leave(&lane, finished) {
                task();
                finished = Some(ticket);
            }
        });
    }

    /// The next task for a thread of this lane. Without one, the thread no longer counts as the lane's.
    fn next_or_leave(&self, lane: &Lane, finished: Option<Ticket>) -> Option<(Ticket, Task)> {
        let mut lanes = lock(&self.lanes);
        let queue = lanes.get_mut(lane)?;
        queue.running.retain(|&ticket| Some(ticket) != finished);
        let task = queue.pop(self.cores);
        if task.is_none() {
            queue.threads -= 1;
        }
        if queue.threads == 0 {
            lanes.remove(lane);
        }
        task
    }
}

/// A job's result to come. Dropping this cancels the job.
pub struct Started<T> {
    result: oneshot::Receiver<Result<T, Status>>,
    _queued: Option<Queued>,
}

impl<T> Future for Started<T> {
    type Output = Result<T, Status>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        let panicked = |_| {
            Err(Status::internal(
                "a step panicked; the daemon's log says where",
            ))
        };
        self.result
            .poll_unpin(context)
            .map(|outcome| outcome.unwrap_or_else(panicked))
    }
}

/// Takes a cancelled job out of its queue, where it would keep its request in memory.
struct Queued {
    workers: Arc<Workers>,
    lane: Lane,
    ticket: Ticket,
}

impl Drop for Queued {
    fn drop(&mut self) {
        let mut lanes = lock(&self.workers.lanes);
        let task = lanes
            .get_mut(&self.lane)
            .and_then(|queue| queue.waiting.remove(&self.ticket));
        // Freeing a large request takes time, so the lock goes first.
        drop(lanes);
        drop(task);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::sync::mpsc;

    fn job<T: 'static>(
        pipeline: &str,
        bytes: usize,
        work: impl FnOnce(&Cancellation<'_>) -> Result<T, Status> + Send + 'static,
    ) -> Job<T> {
        Job::new(Kind::Pipeline(pipeline.to_owned()), bytes, false, work)
    }

    /// Occupies a thread of the lane until it is dropped.
    fn occupy(workers: &Arc<Workers>, pipeline: &str, bytes: usize) -> Started<()> {
        let (sender, running) = mpsc::channel();
        let endless = job(pipeline, bytes, move |cancellation| {
            sender.send(()).unwrap();
            loop {
                cancellation()?;
                std::thread::sleep(Duration::from_millis(1));
            }
        });
        let started = workers.start(0, endless);
        running.recv().unwrap();
        started
    }

    #[tokio::test]
    async fn a_panic_fails_one_job_small_or_large() {
        let workers = Workers::new(Handle::current(), 1);
        for bytes in [1, LARGE_BYTES] {
            let failed: Result<(), _> = workers.start(0, job("p", bytes, |_| panic!())).await;
            assert_eq!(failed.unwrap_err().code(), tonic::Code::Internal);
            assert_eq!(
                workers.start(0, job("p", bytes, |_| Ok(7))).await.unwrap(),
                7
            );
        }
    }

    #[tokio::test]
    async fn a_busy_lane_holds_up_no_other_and_serves_its_connections_in_turn() {
        let workers = Workers::new(Handle::current(), 1);
        let endless = occupy(&workers, "p", LARGE_BYTES + 1);
        workers
            .start(0, job("p", LARGE_BYTES, |_| Ok(())))
            .await
            .unwrap();
        workers
            .start(0, job("q", LARGE_BYTES + 1, |_| Ok(())))
            .await
            .unwrap();

        let (sender, order) = mpsc::channel();
        let queued = [1, 1, 1, 2].map(|connection| {
            let sender = sender.clone();
            let work = job("p", LARGE_BYTES + 1, move |_| {
                sender.send(connection).map_err(|_| cancelled())
            });
            workers.start(connection, work)
        });
        drop(endless);
        futures_util::future::try_join_all(queued).await.unwrap();
        assert_eq!(order.try_iter().collect::<Vec<_>>(), [1, 2, 1, 1]);
    }

    #[tokio::test]
    async fn a_cancelled_job_frees_its_request_without_waiting_for_its_turn() {
        let workers = Workers::new(Handle::current(), 1);
        let _endless = occupy(&workers, "p", LARGE_BYTES);
        let request = Arc::new(());
        let held = request.clone();
        drop(workers.start(0, job("p", LARGE_BYTES, move |_| Ok(held))));
        assert_eq!(Arc::strong_count(&request), 1);
    }

    #[tokio::test]
    async fn a_job_that_uses_rayon_does_not_run_on_its_threads() {
        let workers = Workers::new(Handle::current(), 2);
        let work =
            |_: &Cancellation<'_>| Ok((rayon::current_thread_index(), rayon::join(|| 1, || 2)));
        assert_eq!(
            workers.start(0, job("p", LARGE_BYTES, work)).await.unwrap(),
            (None, (1, 2))
        );
    }
}
