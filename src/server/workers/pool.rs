//! The threads that the lanes draw on.

use std::io;
use std::time::Duration;
use tokio::runtime::{Builder, Handle, Runtime};

const IDLE_THREAD_LIFETIME: Duration = Duration::from_secs(5);

/// Threads that are made as they are needed, and end when they are idle.
pub struct Pool {
    handle: Handle,
    /// Only the runtime's blocking threads are used. Dropping the pool takes it out of here.
    runtime: Option<Runtime>,
}

impl Pool {
    pub fn new() -> io::Result<Self> {
        let runtime = Builder::new_current_thread()
            .on_thread_start(lower_thread_priority)
            // Each lane limits its threads. A limit on their sum would let some lanes block all.
            .max_blocking_threads(u16::MAX.into())
            .thread_keep_alive(IDLE_THREAD_LIFETIME)
            .build()?;
        Ok(Self {
            handle: runtime.handle().clone(),
            runtime: Some(runtime),
        })
    }

    pub fn handle(&self) -> Handle {
        self.handle.clone()
    }
}

/// Dropping a runtime would wait for its threads, and a script may keep one for hours.
impl Drop for Pool {
    fn drop(&mut self) {
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_background();
        }
    }
}

/// Lets the network threads, which answer the small requests, preempt this one.
fn lower_thread_priority() {
    // On other systems, `nice` would lower the priority of the whole process.
    #[cfg(target_os = "linux")]
    let _ = rustix::process::nice(19);
}
