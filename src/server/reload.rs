//! Reloads, one at a time. All who ask while one is running share the next.

use super::metrics::Metrics;
use super::proto::DescribeResponse;
use super::snapshot::Loader;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use tokio::sync::watch;
use tonic::Status;

/// How the last load went.
struct Loaded {
    /// The number of requests that had been made when it began.
    requests: u64,
    outcome: Result<DescribeResponse, String>,
}

pub struct Reloader {
    requests: watch::Sender<u64>,
    loaded: watch::Receiver<Loaded>,
}

impl Reloader {
    pub fn start(loader: Arc<Loader>, metrics: Arc<Metrics>) -> Self {
        let (requests, mut requested) = watch::channel(0);
        let (report, loaded) = watch::channel(Loaded {
            requests: 0,
            outcome: Ok(Default::default()),
        });
        tokio::spawn(async move {
            while requested.changed().await.is_ok() {
                let requests = *requested.borrow_and_update();
                let loader = loader.clone();
                let Ok(outcome) = tokio::task::spawn_blocking(move || load(&loader)).await else {
                    return;
                };
                metrics.reloaded(outcome.is_ok());
                report.send_replace(Loaded { requests, outcome });
            }
        });
        Self { requests, loaded }
    }

    /// Asks for a load that begins after this call. Returns the number of the request.
    pub fn request(&self) -> u64 {
        let mut number = 0;
        self.requests.send_modify(|requests| {
            *requests += 1;
            number = *requests;
        });
        number
    }

    /// Asks for a load, and waits for it.
    pub async fn reload(&self) -> Result<DescribeResponse, Status> {
        let number = self.request();
        let mut loaded = self.loaded.clone();
        let loaded = loaded.wait_for(|loaded| loaded.requests >= number).await;
        let loaded = loaded.map_err(|_| Status::unavailable("the daemon is shutting down"))?;
        loaded.outcome.clone().map_err(Status::failed_precondition)
    }
}

fn load(loader: &Loader) -> Result<DescribeResponse, String> {
    let outcome = match catch_unwind(AssertUnwindSafe(|| loader.reload())) {
        Ok(Ok(snapshot)) => Ok(snapshot.describe()),
        Ok(Err(error)) => Err(error.worded(crate::error::as_flag)),
        Err(_) => Err("a step panicked".to_owned()),
    };
    match &outcome {
        Ok(_) => tracing::info!("reloaded"),
        Err(error) => tracing::error!(error, "reload failed; the old configuration stays"),
    }
    outcome
}
