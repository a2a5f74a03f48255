//! Where a request's work runs, so that no kind of work holds up another.
//!
//! Each pipeline has a lane for each size of request. Each lane has its own threads, among which
//! the system shares the cores. The threads are not rayon's, because a rayon thread that waits
//! inside a step starts on another job, and the first then has to wait for the second.

mod job;
mod pool;
mod queue;

pub use job::{Cancellation, Job, Kind, Lane};
pub use pool::Pool;

use super::lock;
use futures_util::FutureExt;
use queue::{Queue, Task, Ticket};
use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::Pin;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, ready};
use tokio::runtime::Handle;
use tokio::sync::oneshot;
use tonic::Status;

const MAX_JOBS_PER_STREAM: usize = 4;

pub struct Workers {
    pool: Handle,
    cores: usize,
    /// The lanes that have a thread.
    lanes: Mutex<BTreeMap<Lane, Queue>>,
    next_number: AtomicU64,
}

impl Workers {
    pub fn new(pool: Handle, cores: usize) -> Arc<Self> {
        Arc::new(Self {
            pool,
            cores,
            lanes: Mutex::default(),
            next_number: AtomicU64::new(0),
        })
    }

    /// How many jobs one stream may have queued or running.
    pub fn jobs_per_stream(&self) -> usize {
        MAX_JOBS_PER_STREAM.min(self.cores + 1)
    }

    /// Runs a small and quick job at once, and queues any other.
    pub fn start<T: Send + 'static>(self: &Arc<Self>, connection: u64, job: Job<T>) -> Started<T> {
        let Job { lane, work } = job;
        let (sender, result) = oneshot::channel();
        let task = move || {
            let cancellation = Cancellation {
                is_cancelled: &|| sender.is_closed(),
            };
            // A panic drops the sender, which fails this request alone.
            if let Ok(outcome) = catch_unwind(AssertUnwindSafe(|| work(&cancellation))) {
                let _ = sender.send(outcome);
            }
        };
        let queued = if lane.runs_inline() {
            task();
            None
        } else {
            Some(self.enqueue(lane, connection, Box::new(task)))
        };
        Started {
            result,
            _queued: queued,
        }
    }

    fn enqueue(self: &Arc<Self>, lane: Lane, connection: u64, task: Task) -> Queued {
        let ticket = Ticket {
            connection,
            number: self.next_number.fetch_add(1, Relaxed),
        };
        let mut lanes = lock(&self.lanes);
        let queue = lanes.entry(lane.clone()).or_default();
        queue.push(ticket, task);
        if queue.threads < lane.max_threads(self.cores) {
            queue.threads += 1;
            drop(lanes);
            let workers = self.clone();
            let lane = lane.clone();
            self.pool.spawn_blocking(move || workers.run_tasks(&lane));
        }
        Queued {
            workers: self.clone(),
            lane,
            ticket,
        }
    }

    /// Runs the lane's tasks on this thread until there is none that it may start.
    fn run_tasks(&self, lane: &Lane) {
        let mut finished = None;
        while let Some((ticket, task)) = self.next_task(lane, finished) {
            task();
            finished = Some(ticket);
        }
    }

    /// The next task for a thread of this lane. Without one, the thread leaves the lane.
    fn next_task(&self, lane: &Lane, finished: Option<Ticket>) -> Option<(Ticket, Task)> {
        let mut lanes = lock(&self.lanes);
        let queue = lanes.get_mut(lane)?;
        if let Some(ticket) = finished {
            queue.finish(ticket);
        }
        let task = queue.start_next(self.cores);
        if task.is_none() {
            queue.threads -= 1;
        }
        if queue.threads == 0 {
            lanes.remove(lane);
        }
        task
    }
}

/// The future result of a job. Dropping this cancels the job.
pub struct Started<T> {
    result: oneshot::Receiver<Result<T, Status>>,
    _queued: Option<Queued>,
}

impl<T> Future for Started<T> {
    type Output = Result<T, Status>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        let Ok(outcome) = ready!(self.result.poll_unpin(context)) else {
            let panicked = Status::internal("a step panicked; the daemon's log says where");
            return Poll::Ready(Err(panicked));
        };
        Poll::Ready(outcome)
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
        let Some(queue) = lanes.get_mut(&self.lane) else {
            return;
        };
        let task = queue.remove(self.ticket);
        // Freeing a large request takes time, so the lock is released first.
        drop(lanes);
        drop(task);
    }
}

#[cfg(test)]
mod tests {
    use super::job::LARGE_BYTES;
    use super::*;
    use std::sync::mpsc;
    use std::time::Duration;

    fn job<T: 'static>(
        pipeline: &str,
        bytes: usize,
        work: impl FnOnce(&Cancellation<'_>) -> Result<T, Status> + Send + 'static,
    ) -> Job<T> {
        let lane = Lane::new(Kind::Pipeline(pipeline.to_owned()), bytes);
        Job::new(lane, work)
    }

    /// Occupies a thread of the lane until the result is dropped.
    fn occupy(workers: &Arc<Workers>, pipeline: &str, bytes: usize) -> Started<()> {
        let (sender, running) = mpsc::channel();
        let endless = job(pipeline, bytes, move |cancellation| {
            sender.send(()).unwrap();
            loop {
                cancellation.check()?;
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
            let panicking: Job<()> = job("p", bytes, |_| panic!());
            let status = workers.start(0, panicking).await.unwrap_err();
            assert_eq!(status.code(), tonic::Code::Internal);
            let next = job("p", bytes, |_| Ok(7));
            assert_eq!(workers.start(0, next).await.unwrap(), 7);
        }
    }

    #[tokio::test]
    async fn a_busy_lane_holds_up_no_other_and_serves_its_connections_in_turn() {
        let workers = Workers::new(Handle::current(), 1);
        let endless = occupy(&workers, "p", LARGE_BYTES + 1);
        let other_size = job("p", LARGE_BYTES, |_| Ok(()));
        workers.start(0, other_size).await.unwrap();
        let other_pipeline = job("q", LARGE_BYTES + 1, |_| Ok(()));
        workers.start(0, other_pipeline).await.unwrap();

        let (sender, order) = mpsc::channel();
        let mut queued = Vec::new();
        for connection in [1, 1, 1, 2] {
            let sender = sender.clone();
            let reporting = job("p", LARGE_BYTES + 1, move |_| {
                sender.send(connection).unwrap();
                Ok(())
            });
            queued.push(workers.start(connection, reporting));
        }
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
        let waiting = workers.start(0, job("p", LARGE_BYTES, move |_| Ok(held)));
        drop(waiting);
        assert_eq!(Arc::strong_count(&request), 1);
    }

    #[tokio::test]
    async fn a_job_that_uses_rayon_does_not_run_on_its_threads() {
        let workers = Workers::new(Handle::current(), 2);
        let parallel = job("p", LARGE_BYTES, |_| {
            assert_eq!(rayon::current_thread_index(), None);
            Ok(rayon::join(|| 1, || 2))
        });
        assert_eq!(workers.start(0, parallel).await.unwrap(), (1, 2));
    }
}
