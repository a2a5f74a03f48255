//! The calls of `wordkin.v1`.

use super::call::Call;
use super::grpc::SERVICE;
use super::loader::Loader;
use super::metrics::Metrics;
use super::reload::Reloader;
use super::reply::Reply;
use super::request::Request;
use super::session::Session;
use super::status;
use super::workers::{Job, Kind, Lane, Started, Workers};
use crate::error::as_flag;
use futures_util::stream::{FuturesOrdered, StreamExt};
use std::sync::Arc;
use tonic::Status;

/// Decoding a larger request would hold up the other calls of a network thread.
const QUICK_TO_DECODE_BYTES: usize = 256 << 10;

#[derive(Clone, Copy)]
pub enum Method {
    Annotate,
    AnnotateStream,
    AnnotateText,
    AnnotateTextStream,
    Lookup,
    Describe,
    Reload,
}

impl Method {
    const ALL: [Self; 7] = [
        Self::Annotate,
        Self::AnnotateStream,
        Self::AnnotateText,
        Self::AnnotateTextStream,
        Self::Lookup,
        Self::Describe,
        Self::Reload,
    ];

    /// The method that an HTTP path names.
    pub fn of(path: &str) -> Option<Self> {
        let name = path
            .strip_prefix('/')?
            .strip_prefix(SERVICE)?
            .strip_prefix('/')?;
        Self::ALL.into_iter().find(|method| method.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Annotate => "Annotate",
            Self::AnnotateStream => "AnnotateStream",
            Self::AnnotateText => "AnnotateText",
            Self::AnnotateTextStream => "AnnotateTextStream",
            Self::Lookup => "Lookup",
            Self::Describe => "Describe",
            Self::Reload => "Reload",
        }
    }
}

/// Turns a request into the job that answers it.
type Decode = fn(&mut Session, Request) -> Result<Job<Reply>, Status>;

pub struct Service {
    pub loader: Arc<Loader>,
    pub reloader: Reloader,
    pub workers: Arc<Workers>,
    pub metrics: Arc<Metrics>,
}

impl Service {
    pub async fn answer(&self, method: Method, call: &Call<'_>) -> Result<(), Status> {
        let reply = match method {
            Method::AnnotateStream => return self.stream(call, Session::sentences).await,
            Method::AnnotateTextStream => return self.stream(call, Session::text).await,
            Method::Annotate => self.unary(call, Session::sentences).await?,
            Method::AnnotateText => self.unary(call, Session::text).await?,
            Method::Lookup => self.unary(call, Session::lookup).await?,
            Method::Describe => self.describe(call).await?,
            Method::Reload => self.reload(call).await?,
        };
        call.outbox.send(reply).await
    }

    async fn describe(&self, call: &Call<'_>) -> Result<Reply, Status> {
        call.inbox.only().await?;
        Reply::of(call.account, &self.loader.current().describe())
    }

    async fn reload(&self, call: &Call<'_>) -> Result<Reply, Status> {
        call.inbox.only().await?;
        match self.reloader.reload().await {
            Some(Ok(loaded)) => Reply::of(call.account, &loaded),
            Some(Err(message)) => Err(Status::failed_precondition(message.worded(as_flag))),
            None => Err(status::shutting_down()),
        }
    }

    fn session(&self, call: &Call<'_>) -> Session {
        let snapshot = self.loader.current();
        Session::new(snapshot, self.metrics.clone(), call.account.clone())
    }

    async fn unary(&self, call: &Call<'_>, decode: Decode) -> Result<Reply, Status> {
        let request = call.inbox.only().await?;
        let mut session = self.session(call);
        let started = self.start(call, &mut session, request, decode).await?;
        // The job has what it needs, and the session would keep all tables alive through a reload.
        drop(session);
        started.await
    }

    /// Requests are read only as replies are taken, which holds back a client that stops reading.
    async fn stream(&self, call: &Call<'_>, decode: Decode) -> Result<(), Status> {
        call.account.become_stream()?;
        let mut session = self.session(call);
        call.outbox.open()?;
        let mut jobs = FuturesOrdered::new();
        let outcome = loop {
            if jobs.is_empty() && !call.account.may_work_ahead() {
                call.outbox.emptied().await;
            }
            let may_read = self.may_start_another(call, jobs.len());
            let received = tokio::select! {
                biased;
                Some(reply) = jobs.next() => {
                    call.outbox.send(reply?).await?;
                    continue;
                }
                received = call.inbox.next(), if may_read => received,
            };
            let request = match received {
                Ok(Some(request)) => request,
                Ok(None) => break Ok(()),
                Err(status) => break Err(status),
            };
            match self.start(call, &mut session, request, decode).await {
                Ok(started) => jobs.push_back(started),
                Err(status) => break Err(status),
            }
        };
        // Even if a request has failed the call, the ones before it still get their replies.
        while let Some(reply) = jobs.next().await {
            call.outbox.send(reply?).await?;
        }
        outcome
    }

    /// Whether a stream that has this many jobs may read its next request.
    fn may_start_another(&self, call: &Call<'_>, jobs: usize) -> bool {
        jobs == 0 || (jobs < self.workers.jobs_per_stream() && call.account.may_work_ahead())
    }

    /// Decodes a request, and starts the job that answers it.
    async fn start(
        &self,
        call: &Call<'_>,
        session: &mut Session,
        request: Request,
        decode: Decode,
    ) -> Result<Started<Reply>, Status> {
        call.peer.note_activity();
        let job = if request.is_compressed || request.bytes.len() > QUICK_TO_DECODE_BYTES {
            self.decode_on_worker(call, session, request, decode)
                .await?
        } else {
            decode(session, request)?
        };
        Ok(self.start_job(call, job))
    }

    async fn decode_on_worker(
        &self,
        call: &Call<'_>,
        session: &mut Session,
        request: Request,
        decode: Decode,
    ) -> Result<Job<Reply>, Status> {
        // A small request can be slow too, since it may decompress to a large one.
        let lane = Lane::new(Kind::Decoding, request.bytes.len()).may_be_slow(true);
        // Another thread cannot borrow the session, so it updates a copy and hands that back.
        let mut copy = session.clone();
        let decoding = Job::new(lane, move |_| {
            let job = decode(&mut copy, request.decompressed()?)?;
            Ok((copy, job))
        });
        let (updated, job) = self.start_job(call, decoding).await?;
        *session = updated;
        Ok(job)
    }

    fn start_job<T: Send + 'static>(&self, call: &Call<'_>, job: Job<T>) -> Started<T> {
        let job = job.on_behalf_of(call.account.clone());
        self.workers.start(call.peer.id, job)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::server::proto::SCHEMA;

    #[test]
    fn every_method_of_the_schema_is_routed() {
        let mut methods = 0;
        for line in SCHEMA.lines() {
            let Some(signature) = line.trim().strip_prefix("rpc ") else {
                continue;
            };
            let (name, _) = signature.split_once('(').unwrap();
            let routed = Method::of(&format!("/{SERVICE}/{name}"));
            assert_eq!(routed.map(Method::name), Some(name));
            methods += 1;
        }
        assert_eq!(methods, Method::ALL.len());
    }
}
