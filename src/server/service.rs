//! The calls of `wordkin.v1`.

use super::annotate::Session;
use super::call::Call;
use super::inbox::Request;
use super::metrics::Metrics;
use super::reload::Reloader;
use super::reply::Reply;
use super::snapshot::Loader;
use super::workers::{Job, Kind, Started, Workers};
use futures_util::stream::{FuturesOrdered, StreamExt};
use std::sync::Arc;
use tonic::Status;

pub const NAME: &str = "wordkin.v1.Wordkin";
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

    pub fn of(path: &str) -> Option<Self> {
        let name = path
            .strip_prefix('/')?
            .strip_prefix(NAME)?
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
            Method::Describe => {
                call.inbox.only().await?;
                Reply::of(call.account, &self.loader.current().describe())?
            }
            Method::Reload => {
                call.inbox.only().await?;
                Reply::of(call.account, &self.reloader.reload().await?)?
            }
        };
        call.outbox.send(reply).await
    }

    fn session(&self, call: &Call<'_>) -> Session {
        Session::new(
            self.loader.current(),
            self.metrics.clone(),
            call.account.clone(),
        )
    }

    async fn unary(&self, call: &Call<'_>, decode: Decode) -> Result<Reply, Status> {
        let request = call.inbox.only().await?;
        let started = self
            .start(call, &mut self.session(call), request, decode)
            .await?;
        started.await
    }

    /// Requests are read only as replies are taken, which holds back a client that stops reading.
    async fn stream(&self, call: &Call<'_>, decode: Decode) -> Result<(), Status> {
        call.account.become_stream()?;
        let mut session = self.session(call);
        call.outbox.open()?;
        let mut at_work = FuturesOrdered::new();
        // A request that fails the call does so only behind the replies to those before it.
        let mut ending = None;
        loop {
            if at_work.is_empty() {
                if let Some(outcome) = ending {
                    return outcome;
                }
                if !call.account.may_work_ahead() {
                    call.outbox.emptied().await;
                }
            }
            let has_room = at_work.is_empty()
                || (at_work.len() < self.workers.per_stream() && call.account.may_work_ahead());
            tokio::select! {
                biased;
                Some(reply) = at_work.next() => call.outbox.send(reply?).await?,
                request = call.inbox.next(), if has_room && ending.is_none() => match request {
                    Ok(Some(request)) => match self.start(call, &mut session, request, decode).await {
                        Ok(started) => at_work.push_back(started),
                        Err(status) => ending = Some(Err(status)),
                    },
                    Ok(None) => ending = Some(Ok(())),
                    Err(status) => ending = Some(Err(status)),
                },
            }
        }
    }

    async fn start(
        &self,
        call: &Call<'_>,
        session: &mut Session,
        request: Request,
        decode: Decode,
    ) -> Result<Started<Reply>, Status> {
        call.peer.note_activity();
        if !request.is_compressed && request.bytes.len() <= QUICK_TO_DECODE_BYTES {
            return Ok(self.start_job(call, decode(session, request)?));
        }
        let mut moved = session.clone();
        let decoding = Job::new(Kind::Decoding, request.bytes.len(), true, move |_| {
            let job = decode(&mut moved, request.decompressed()?)?;
            Ok((moved, job))
        });
        let (updated, job) = self.start_job(call, decoding).await?;
        *session = updated;
        Ok(self.start_job(call, job))
    }

    fn start_job<T: Send + 'static>(&self, call: &Call<'_>, job: Job<T>) -> Started<T> {
        self.workers
            .start(call.peer.id, job.on_behalf_of(call.account.clone()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_method_of_the_schema_is_routed() {
        let lines = crate::server::proto::SCHEMA
            .lines()
            .filter_map(|line| line.trim().strip_prefix("rpc "));
        let names: Vec<_> = lines.filter_map(|line| line.split('(').next()).collect();
        let routed = names
            .iter()
            .filter_map(|name| Method::of(&format!("/{NAME}/{name}")));
        assert_eq!(routed.map(Method::name).collect::<Vec<_>>(), names);
        assert_eq!(names.len(), Method::ALL.len());
    }
}
