//! Reloads, one at a time. All who ask while one is running share the next.

use super::loader::Loader;
use super::metrics::Metrics;
use super::proto::DescribeResponse;
use crate::error::{Message, as_flag};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use tokio::sync::watch;
use tokio::task::spawn_blocking;

/// What a load has loaded, or why it failed. Unlike an `Error`, it can be copied for each caller.
pub type Outcome = Result<DescribeResponse, Message>;

/// How the last load went.
struct Report {
    /// The number of requests that had been made when it began.
    requests: u64,
    outcome: Outcome,
}

pub struct Reloader {
    /// The number of requests so far.
    requests: watch::Sender<u64>,
    reports: watch::Receiver<Report>,
}

impl Reloader {
    pub fn start(loader: Arc<Loader>, metrics: Arc<Metrics>) -> Self {
        Self::with(move || {
            let outcome = reload_and_log(&loader);
            metrics.count_reload(outcome.is_ok());
            outcome
        })
    }

    /// Starts a task that calls `load` whenever there are new requests, until this is dropped.
    fn with(load: impl Fn() -> Outcome + Clone + Send + 'static) -> Self {
        let (requests, mut requested) = watch::channel(0);
        let (reporter, reports) = watch::channel(Report {
            requests: 0,
            outcome: Ok(DescribeResponse::default()),
        });
        tokio::spawn(async move {
            while requested.changed().await.is_ok() {
                let requests = *requested.borrow_and_update();
                let Ok(outcome) = spawn_blocking(load.clone()).await else {
                    return;
                };
                reporter.send_replace(Report { requests, outcome });
            }
        });
        Self { requests, reports }
    }

    /// Asks for a load that begins after this call, and returns the number of the request.
    pub fn request(&self) -> u64 {
        let mut number = 0;
        self.requests.send_modify(|requests| {
            *requests += 1;
            number = *requests;
        });
        number
    }

    /// Asks for a load and waits for it. There is no outcome if the runtime is shutting down.
    pub async fn reload(&self) -> Option<Outcome> {
        let number = self.request();
        let mut reports = self.reports.clone();
        let report = reports.wait_for(|report| report.requests >= number).await;
        Some(report.ok()?.outcome.clone())
    }
}

fn reload_and_log(loader: &Loader) -> Outcome {
    let outcome = match catch_unwind(AssertUnwindSafe(|| loader.reload())) {
        Ok(Ok(snapshot)) => Ok(snapshot.describe()),
        Ok(Err(error)) => Err(error.message()),
        Err(_) => Err("a step panicked".into()),
    };
    match &outcome {
        Ok(_) => tracing::info!("reloaded"),
        Err(message) => {
            let error = message.worded(as_flag);
            tracing::error!(error, "reload failed; the old configuration stays");
        }
    }
    outcome
}

#[cfg(test)]
mod tests {
    use super::*;
    use futures_util::future::join_all;
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

    #[tokio::test]
    async fn callers_who_wait_together_share_a_load_and_a_later_one_gets_its_own() {
        let loads = Arc::new(AtomicUsize::new(0));
        let reloader = Reloader::with(move || {
            let number = loads.fetch_add(1, Relaxed) + 1;
            Ok(DescribeResponse {
                release: number.to_string(),
                ..Default::default()
            })
        });
        let load_number = async || reloader.reload().await.unwrap().unwrap().release;
        let together = join_all((0..20).map(|_| load_number())).await;
        assert_eq!(together, ["1"; 20]);
        assert_eq!(load_number().await, "2");
    }
}
