//! The life of one call to any service: who may make it, which service answers, and what ends it.

use super::access::carries_token;
use super::budget::{Budget, OpenAccount};
use super::call::Call;
use super::deadline::Deadline;
use super::grpc::{ACCEPT_ENCODING, ENCODINGS};
use super::inbox::Inbox;
use super::metrics::CallTimer;
use super::outbox::Outbox;
use super::peers::Peer;
use super::request::SizeLimit;
use super::service::{Method, Service};
use super::standard::{self, StandardServices};
use super::status;
use bytes::Bytes;
use h2::{RecvStream, server::SendResponse};
use hyper::header::{AUTHORIZATION, HeaderValue};
use hyper::{HeaderMap, Request};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;
use tokio::time::timeout;
use tonic::Status;
use tonic::metadata::MetadataValue;

/// The memory that an open call takes by itself, in its task and in `h2`.
const CALL_OVERHEAD_BYTES: usize = 8 << 10;
/// A connection that cannot finish writing one frame in this time is not being read at all.
const FRAME_TIMEOUT: Duration = Duration::from_secs(5);

/// All that calls share.
pub struct Router {
    pub service: Service,
    pub standard: StandardServices,
    /// The budget for the calls of `service`.
    pub budget: Arc<Budget>,
    pub max_message_bytes: usize,
    pub token: Option<String>,
    pub is_draining: AtomicBool,
}

/// The service that answers a call.
#[derive(Clone, Copy)]
enum Route {
    Wordkin(Method),
    /// Health or reflection.
    Standard,
}

impl Router {
    /// Refuses new calls from now on, and reports that to health checks.
    pub async fn begin_drain(&self) {
        self.is_draining.store(true, Relaxed);
        self.standard.report_not_serving().await;
    }

    pub async fn answer(
        &self,
        request: Request<RecvStream>,
        response: SendResponse<Bytes>,
        peer: &Peer,
    ) {
        let _open_call = peer.begin_call();
        let outbox = Outbox::new(response);
        let metrics = &self.service.metrics;
        let route = match self.admit(&request) {
            Ok(route) => route,
            Err(status) => {
                metrics.count_call("refused", status.code());
                outbox.finish(status);
                return;
            }
        };
        let account = self.budget_for(route).open(peer.id);
        let timer = match route {
            Route::Wordkin(method) => Some(CallTimer::start(metrics, method.name())),
            Route::Standard => None,
        };
        let status = self.run(route, request, &outbox, &account, peer).await;
        if let Some(timer) = &timer {
            timer.record(status.code());
        }
        outbox.finish(status);
        // The account and the timer live on, so the budget and a drain still count the call.
        wait_for_delivery(&outbox, &account, peer).await;
    }

    fn admit(&self, request: &Request<RecvStream>) -> Result<Route, Status> {
        let path = request.uri().path();
        // Health needs no token and answers during a drain, since load balancers rely on it.
        if standard::is_health(path) {
            return Ok(Route::Standard);
        }
        if !self.is_authorized(request.headers()) {
            return Err(Status::unauthenticated(
                "send the daemon's token as `authorization: Bearer TOKEN`",
            ));
        }
        if self.is_draining.load(Relaxed) {
            return Err(status::shutting_down());
        }
        match Method::of(path) {
            Some(method) => Ok(Route::Wordkin(method)),
            None if standard::is_reflection(path) => Ok(Route::Standard),
            None => Err(Status::unimplemented(
                "the daemon has no such method; `wordkin proto` lists them",
            )),
        }
    }

    fn is_authorized(&self, headers: &HeaderMap) -> bool {
        let Some(token) = &self.token else {
            return true;
        };
        let header = headers.get(AUTHORIZATION);
        header.is_some_and(|header| carries_token(header.as_bytes(), token))
    }

    fn budget_for(&self, route: Route) -> &Arc<Budget> {
        match route {
            Route::Wordkin(_) => &self.budget,
            Route::Standard => &self.standard.budget,
        }
    }

    fn size_limit_for(&self, route: Route) -> SizeLimit {
        match route {
            Route::Wordkin(_) => SizeLimit {
                bytes: self.max_message_bytes,
                advice: "send less at once, or raise [max_message_mib]",
            },
            Route::Standard => standard::SIZE_LIMIT,
        }
    }

    /// Runs the service until it is done or something ends the call. Returning cancels its jobs.
    async fn run(
        &self,
        route: Route,
        request: Request<RecvStream>,
        outbox: &Outbox,
        open: &OpenAccount,
        peer: &Peer,
    ) -> Status {
        let (head, body) = request.into_parts();
        let deadline = Deadline::of(&head.headers);
        let is_gzip = match is_gzip(&head.headers) {
            Ok(is_gzip) => is_gzip,
            Err(status) => return status,
        };
        // The headers are not charged to the budget, and the client chooses how large they are.
        drop(head.headers);
        let account = &open.account;
        let inbox = Inbox::new(body, account.clone(), self.size_limit_for(route), is_gzip);
        let call = Call {
            inbox: &inbox,
            outbox,
            account,
            peer,
        };
        let service = async {
            let _overhead = account.charge(CALL_OVERHEAD_BYTES)?;
            match route {
                Route::Wordkin(method) => self.service.answer(method, &call).await,
                Route::Standard => self.standard.answer(head.uri, &call).await,
            }
        };
        let status = tokio::select! {
            biased;
            status = deadline.passed() => status,
            outcome = service => outcome.err().unwrap_or_else(|| Status::ok("")),
            status = open.evicted() => status,
            status = inbox.collect_until_cancelled() => status,
            status = outbox.cancelled() => status,
        };
        deadline.explain(status)
    }
}

/// Waits until the replies have been written, or discards them if their memory is needed first.
async fn wait_for_delivery(outbox: &Outbox, account: &OpenAccount, peer: &Peer) {
    tokio::select! {
        biased;
        () = outbox.emptied() => return,
        _ = account.evicted() => outbox.discard(),
    }
    // A frame that is half written cannot be discarded, except with its whole connection.
    if timeout(FRAME_TIMEOUT, outbox.emptied()).await.is_err() {
        peer.close();
    }
}

/// Whether the call's requests may be compressed with gzip. Any other compression is an error.
fn is_gzip(headers: &HeaderMap) -> Result<bool, Status> {
    match headers.get("grpc-encoding").map(HeaderValue::as_bytes) {
        None | Some(b"identity") => Ok(false),
        Some(b"gzip") => Ok(true),
        Some(_) => {
            let mut status = Status::unimplemented("compress requests with gzip, or not at all");
            let accepted = MetadataValue::from_static(ENCODINGS);
            status.metadata_mut().insert(ACCEPT_ENCODING, accepted);
            Err(status)
        }
    }
}
