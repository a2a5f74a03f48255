//! The calls of `wordkin.v1`.

use super::annotate::{Session, Work};
use super::gate::exhausted_if_too_large;
use super::metrics::{Call, Metrics};
use super::proto;
use super::routes::wordkin_server::Wordkin;
use super::snapshot::{Loader, Snapshot};
use super::wire::Encoded;
use super::workers::{Job, Workers};
use futures_util::stream::{BoxStream, StreamExt};
use std::sync::Arc;
use tokio::sync::Semaphore;
use tonic::{Request, Response, Status, Streaming};

type Reply<T> = Result<Response<T>, Status>;
type Replies<T> = BoxStream<'static, Result<T, Status>>;

#[derive(Clone)]
pub struct Service {
    pub loader: Arc<Loader>,
    pub workers: Arc<Workers>,
    pub metrics: Arc<Metrics>,
    pub streams: Arc<Semaphore>,
}

impl Service {
    /// Reloads off the network threads, and logs how it went.
    pub async fn reload_and_log(&self) -> Result<Arc<Snapshot>, String> {
        let loader = self.loader.clone();
        let loaded =
            tokio::task::spawn_blocking(move || loader.reload().map_err(|error| error.to_string())).await;
        let loaded = loaded.unwrap_or_else(|_| Err("a step panicked".to_owned()));
        match &loaded {
            Ok(_) => tracing::info!("reloaded"),
            Err(error) => tracing::error!(error, "reload failed; the old configuration stays"),
        }
        self.metrics.reloaded(loaded.is_ok());
        loaded
    }

    fn session(&self) -> Session {
        Session::new(self.loader.current(), self.metrics.clone())
    }

    async fn unary<T>(
        &self,
        method: &'static str,
        reply: impl Future<Output = Result<T, Status>>,
    ) -> Reply<T> {
        let mut call = Call::begin(&self.metrics, method);
        let reply = reply.await;
        call.end(reply.as_ref().err());
        reply.map(Response::new)
    }

    /// Requests are read only as replies are taken, which holds back a client that stops reading.
    fn stream<Asked: Send + 'static, Answer: Send + 'static, W: Work<Answer>>(
        &self,
        method: &'static str,
        requests: Request<Streaming<Asked>>,
        job: fn(&mut Session, Asked) -> Result<Job<W>, Status>,
    ) -> Reply<Replies<Answer>> {
        let mut call = Call::begin(&self.metrics, method);
        let seat = self.streams.clone().try_acquire_owned();
        let seat = seat.map_err(|_| {
            Status::resource_exhausted("too many streams are open; try again, or raise --max-streams")
        });
        let seat = seat.inspect_err(|status| call.end(Some(status)))?;
        let (mut session, workers) = (self.session(), self.workers.clone());
        let started = requests.into_inner().map(move |request| {
            let _held_with_the_stream = &seat;
            let started = request
                .map_err(exhausted_if_too_large)
                .and_then(|request| workers.start(job(&mut session, request)?));
            async move { started?.await }
        });
        let mut replies = started.buffered(self.workers.per_stream());
        let watched = futures_util::stream::poll_fn(move |context| {
            replies.poll_next_unpin(context).map(|reply| {
                if !matches!(reply, Some(Ok(_))) {
                    call.end(reply.as_ref().and_then(|reply| reply.as_ref().err()));
                }
                reply
            })
        });
        Ok(Response::new(watched.boxed()))
    }
}

#[tonic::async_trait]
impl Wordkin for Service {
    type AnnotateStreamStream = Replies<Encoded>;
    type AnnotateTextStreamStream = Replies<proto::AnnotateTextResponse>;

    async fn annotate(&self, request: Request<Encoded>) -> Reply<Encoded> {
        self.unary("Annotate", async {
            self.workers.start(self.session().sentences(request.into_inner())?)?.await
        })
        .await
    }

    async fn annotate_stream(
        &self,
        requests: Request<Streaming<Encoded>>,
    ) -> Reply<Self::AnnotateStreamStream> {
        self.stream("AnnotateStream", requests, Session::sentences)
    }

    async fn annotate_text(
        &self,
        request: Request<proto::AnnotateTextRequest>,
    ) -> Reply<proto::AnnotateTextResponse> {
        self.unary("AnnotateText", async {
            self.workers.start(self.session().text(request.into_inner())?)?.await
        })
        .await
    }

    async fn annotate_text_stream(
        &self,
        requests: Request<Streaming<proto::AnnotateTextRequest>>,
    ) -> Reply<Self::AnnotateTextStreamStream> {
        self.stream("AnnotateTextStream", requests, Session::text)
    }

    async fn lookup(&self, request: Request<Encoded>) -> Reply<Encoded> {
        self.unary("Lookup", async {
            let found = self.workers.start(self.session().lookup(request.into_inner())?)?.await?;
            found.map_err(|error| Status::invalid_argument(error.to_string()))
        })
        .await
    }

    async fn describe(&self, _: Request<proto::DescribeRequest>) -> Reply<proto::DescribeResponse> {
        self.unary("Describe", async { Ok(self.loader.current().describe()) }).await
    }

    async fn reload(&self, _: Request<proto::ReloadRequest>) -> Reply<proto::DescribeResponse> {
        self.unary("Reload", async {
            Ok(self.reload_and_log().await.map_err(Status::failed_precondition)?.describe())
        })
        .await
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::transform::{Context, Registry, Transform};
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
    use std::time::Duration;

    static NAPS: AtomicUsize = AtomicUsize::new(0);

    #[derive(clap::Args)]
    struct Moody;

    impl Transform for Moody {
        fn apply(&self, sentence: &mut crate::Sentence, _: &mut Context) -> crate::Result<()> {
            assert_ne!(sentence.form(0), "panic");
            if sentence.form(0) == "nap" {
                NAPS.fetch_add(1, Relaxed);
                std::thread::sleep(Duration::from_millis(1));
            }
            Ok(())
        }
    }

    fn service() -> Service {
        let config = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&config, "pipelines.p.steps = [{ use = 'moody' }]").unwrap();
        let loader =
            Loader::new(config.path(), Registry::default().with("moody", |step: Moody, _| Ok(step)), 9)
                .unwrap();
        let workers = Workers::new(1 << 20).unwrap().into();
        Service {
            loader: loader.into(),
            workers,
            metrics: Metrics::new().into(),
            streams: Semaphore::new(1).into(),
        }
    }

    fn text(text: String) -> Request<proto::AnnotateTextRequest> {
        Request::new(proto::AnnotateTextRequest { text, ..Default::default() })
    }

    #[tokio::test]
    async fn a_panic_fails_one_request_small_or_large() {
        let service = service();
        for lines in [1, 10_000] {
            assert_eq!(
                service.annotate_text(text("panic\n".repeat(lines))).await.unwrap_err().code(),
                tonic::Code::Internal
            );
            assert_eq!(
                service.annotate_text(text("fine\n".repeat(lines))).await.unwrap().get_ref().sentences,
                lines as u64
            );
        }
    }

    #[tokio::test]
    async fn a_cancelled_request_stops_in_mid_work_and_frees_its_budget() {
        let service = service();
        let whole_budget = |word: &str| text(format!("{word}\n").repeat(250_000));
        let started = async {
            while NAPS.load(Relaxed) == 0 {
                tokio::time::sleep(Duration::from_millis(1)).await;
            }
        };
        tokio::select! { _ = service.annotate_text(whole_budget("nap")) => panic!("it finished"), () = started => {} }
        while service.annotate_text(whole_budget("new")).await.is_err() {
            assert!(NAPS.load(Relaxed) < 5000);
        }
    }
}
