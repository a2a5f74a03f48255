//! Where a request's work runs, so that bulk work never holds up a small call.

use super::annotate::Work;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use tokio::sync::{Semaphore, oneshot};
use tonic::Status;

/// A request up to this size is done in less time than handing it to another thread would take.
const SMALL_BYTES: usize = 4 << 10;
/// A stream keeps at most this many requests at work.
const MOST_PER_STREAM: usize = 4;

/// Says whether nobody waits for the reply any more.
pub type Cancellation<'a> = dyn Fn() -> bool + 'a;

pub struct Job<W> {
    pub bytes: usize,
    pub may_be_slow: bool,
    pub work: W,
}

pub struct Workers {
    pool: rayon::ThreadPool,
    /// In kibibytes. It covers queued and running work only, so a client that stops reading holds none.
    budget: Arc<Semaphore>,
}

impl Workers {
    pub fn new(in_flight_bytes: usize) -> std::io::Result<Self> {
        let pool =
            rayon::ThreadPoolBuilder::new().num_threads(rayon::current_num_threads()).start_handler(|_| {
                // On Linux this lowers one thread's priority, and lets the network threads interrupt it.
                #[cfg(target_os = "linux")]
                let _ = rustix::process::nice(19);
            });
        Ok(Self {
            pool: pool.build().map_err(std::io::Error::other)?,
            budget: Arc::new(Semaphore::new(in_flight_bytes >> 10)),
        })
    }

    pub fn per_stream(&self) -> usize {
        MOST_PER_STREAM.min(self.pool.current_num_threads() + 1)
    }

    /// Starts a job at once. Dropping the future cancels it.
    pub fn start<Reply: Send + 'static, W: Work<Reply>>(
        &self,
        job: Job<W>,
    ) -> Result<impl Future<Output = Result<Reply, Status>> + use<Reply, W>, Status> {
        let Job { bytes, may_be_slow, work } = job;
        let (reply, receiver) = oneshot::channel();
        let run = move || {
            if !reply.is_closed() {
                // A panic drops the sender, which fails this request alone.
                let _ = catch_unwind(AssertUnwindSafe(|| work(&|| reply.is_closed())))
                    .map(|done| reply.send(done));
            }
        };
        if bytes <= SMALL_BYTES && !may_be_slow {
            run();
        } else {
            let share = self.budget.clone().try_acquire_many_owned(bytes.div_ceil(1 << 10) as u32);
            let share = share.map_err(|_| {
                Status::resource_exhausted(
                    "too much work is in flight; try again, or raise --max-in-flight-mib",
                )
            })?;
            let run = move || (run(), drop(share)).0;
            if bytes <= SMALL_BYTES {
                drop(tokio::task::spawn_blocking(run))
            } else {
                self.pool.spawn_fifo(run)
            }
        }
        Ok(async move {
            receiver.await.map_err(|_| Status::internal("a step panicked; the daemon's log says where"))
        })
    }
}
