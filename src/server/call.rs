//! The life of one call to any service: who may make it, and what ends it.

use super::access::carries_token;
use super::budget::{Account, Budget, OpenAccount};
use super::deadline::Deadline;
use super::inbox::{ACCEPT_ENCODING, ENCODINGS, Inbox};
use super::metrics;
use super::outbox::Outbox;
use super::peers::Peer;
use super::service::{Method, Service};
use super::standard::{self, StandardServices};
use bytes::Bytes;
use h2::{RecvStream, server::SendResponse};
use hyper::{HeaderMap, Request};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;
use tonic::Status;
use tonic::metadata::MetadataValue;

/// What an open call takes by itself, in its task and in `h2`.
const CALL_BYTES: usize = 8 << 10;
/// A connection that cannot finish one frame in this time is not being read at all.
const FRAME_TIME: Duration = Duration::from_secs(5);

/// All that calls share.
pub struct Calls {
    pub service: Service,
    pub standard: StandardServices,
    pub budget: Arc<Budget>,
    pub max_message_bytes: usize,
    pub token: Option<String>,
    pub draining: AtomicBool,
}

/// What a service needs to answer a call.
pub struct Call<'a> {
    pub inbox: &'a Inbox,
    pub outbox: &'a Outbox,
    pub account: &'a Account,
    pub peer: &'a Peer,
}

impl Calls {
    pub async fn answer(
        &self,
        request: Request<RecvStream>,
        response: SendResponse<Bytes>,
        peer: &Peer,
    ) {
        let _counted = peer.begin_call();
        let outbox = Outbox::new(response);
        let method = Method::of(request.uri().path());
        if let Err(status) = self.admit(method, &request) {
            self.service.metrics.called("refused", status.code());
            return outbox.finish(status);
        }
        let budget = if method.is_some() {
            &self.budget
        } else {
            &self.standard.budget
        };
        let account = budget.open(peer.id);
        let measured =
            method.map(|method| metrics::Call::begin(&self.service.metrics, method.name()));
        let status = self.run(method, request, &outbox, &account, peer).await;
        if let Some(measured) = &measured {
            measured.record(status.code());
        }
        outbox.finish(status);

        // The call stays open, for the budget and for a drain, until its replies have left or their room is needed.
        tokio::select! {
            biased;
            () = outbox.emptied() => return,
            _ = account.ended() => outbox.discard(),
        }
        if tokio::time::timeout(FRAME_TIME, outbox.emptied())
            .await
            .is_err()
        {
            peer.close();
        }
    }

    /// Health is open to all, and answers in a drain.
    fn admit(&self, method: Option<Method>, request: &Request<RecvStream>) -> Result<(), Status> {
        let path = request.uri().path();
        if standard::is_health(path) {
            return Ok(());
        }
        let given = request
            .headers()
            .get("authorization")
            .map_or(&[][..], |value| value.as_bytes());
        if self
            .token
            .as_ref()
            .is_some_and(|token| !carries_token(given, token))
        {
            return Err(Status::unauthenticated(
                "send the daemon's token as `authorization: Bearer TOKEN`",
            ));
        }
        if self.draining.load(Relaxed) {
            return Err(Status::unavailable("the daemon is shutting down"));
        }
        if method.is_none() && !standard::is_reflection(path) {
            return Err(Status::unimplemented(
                "the daemon has no such method; `wordkin proto` lists them",
            ));
        }
        Ok(())
    }

    /// Runs the service until it is done or something ends the call. Returning cancels the call's work.
    async fn run(
        &self,
        method: Option<Method>,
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
        // The client chooses how large the headers are, so they must not stay.
        drop(head.headers);
        let account = &open.account;
        let max_bytes = if method.is_some() {
            self.max_message_bytes
        } else {
            standard::MAX_REQUEST_BYTES
        };
        let inbox = Inbox::new(body, account.clone(), max_bytes, is_gzip);
        let call = Call {
            inbox: &inbox,
            outbox,
            account,
            peer,
        };
        let service = async {
            let _itself = account.take(CALL_BYTES)?;
            match method {
                Some(method) => self.service.answer(method, &call).await,
                None => self.standard.answer(head.uri, &call).await,
            }
        };
        let status = tokio::select! {
            biased;
            status = deadline.passed() => status,
            outcome = service => outcome.err().unwrap_or_else(|| Status::ok("")),
            status = open.ended() => status,
            status = inbox.collect_until_cancelled() => status,
            status = outbox.cancelled() => status,
        };
        deadline.explain(status)
    }
}

/// Whether the call's requests may be compressed with gzip, which is the only compression that is read.
fn is_gzip(headers: &HeaderMap) -> Result<bool, Status> {
    match headers.get("grpc-encoding").map(|value| value.as_bytes()) {
        None | Some(b"identity") => Ok(false),
        Some(b"gzip") => Ok(true),
        Some(_) => {
            let mut status = Status::unimplemented("compress requests with gzip, or not at all");
            status
                .metadata_mut()
                .insert(ACCEPT_ENCODING, MetadataValue::from_static(ENCODINGS));
            Err(status)
        }
    }
}
