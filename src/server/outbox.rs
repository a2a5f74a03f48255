//! The replies and the status of one call, followed until the connection has written them.

use super::grpc::{ACCEPT_ENCODING, ENCODINGS};
use super::lock;
use super::reply::{Part, Reply};
use super::status::cancelled;
use bytes::Bytes;
use h2::{Reason, SendStream, server::SendResponse};
use hyper::header::{CONTENT_TYPE, HeaderMap, HeaderValue};
use std::future::poll_fn;
use std::sync::{Arc, Mutex};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tonic::Status;

/// A stream waits for its client once this much is unsent.
const BACKLOG_BYTES: usize = 128 << 10;
/// A reply of any size counts as at most this much, so that a second can be queued behind it.
const MAX_REPLY_WEIGHT: usize = BACKLOG_BYTES / 2;
/// The memory that `h2` needs to queue a reply, besides its bytes.
const QUEUEING_BYTES: usize = 512;

pub struct Outbox {
    state: Mutex<State>,
    /// Each unsent reply holds as many permits as it weighs.
    backlog: Arc<Semaphore>,
}

struct State {
    response: SendResponse<Bytes>,
    /// This exists once the headers have been sent.
    body: Option<SendStream<Bytes>>,
}

/// A part in `h2`'s queue. Its charge and permits are released when `h2` writes or discards it.
struct Unsent {
    part: Part,
    _permit: Arc<OwnedSemaphorePermit>,
}

impl AsRef<[u8]> for Unsent {
    fn as_ref(&self) -> &[u8] {
        self.part.bytes()
    }
}

impl Outbox {
    pub fn new(response: SendResponse<Bytes>) -> Self {
        Self {
            state: Mutex::new(State {
                response,
                body: None,
            }),
            backlog: Semaphore::new(BACKLOG_BYTES).into(),
        }
    }

    /// Sends the headers, which a stream's client may await before its first request.
    pub fn open(&self) -> Result<(), Status> {
        lock(&self.state).body().map(drop)
    }

    /// Queues a reply, once the client has taken enough of the earlier ones.
    pub async fn send(&self, reply: Reply) -> Result<(), Status> {
        let weight = (QUEUEING_BYTES + reply.len()).min(MAX_REPLY_WEIGHT);
        let acquiring = self.backlog.clone().acquire_many_owned(weight as u32);
        let permit = Arc::new(acquiring.await.map_err(|_| cancelled())?);
        let mut state = lock(&self.state);
        let body = state.body()?;
        for part in reply.parts {
            let unsent = Unsent {
                part,
                _permit: permit.clone(),
            };
            body.send_data(Bytes::from_owner(unsent), false)
                .map_err(|_| cancelled())?;
        }
        Ok(())
    }

    /// Queues the status behind the replies. A client that has left does not get it.
    pub fn finish(&self, status: Status) {
        let mut state = lock(&self.state);
        if let Some(body) = &mut state.body {
            let mut trailers = HeaderMap::new();
            let _ = status.add_header(&mut trailers);
            let _ = body.send_trailers(trailers);
        } else {
            let _ = state.response.send_response(status.into_http(), true);
        }
    }

    /// Waits until no reply is held any more.
    pub async fn emptied(&self) {
        // `acquire_many` may yield to other tasks even if all permits are free.
        if self.backlog.available_permits() < BACKLOG_BYTES {
            let _ = self.backlog.acquire_many(BACKLOG_BYTES as u32).await;
        }
    }

    /// Drops the unsent replies. gRPC clients report this reason as `RESOURCE_EXHAUSTED`.
    pub fn discard(&self) {
        lock(&self.state)
            .response
            .send_reset(Reason::ENHANCE_YOUR_CALM);
    }

    /// Waits until the client cancels the call, or its connection ends.
    pub async fn cancelled(&self) -> Status {
        let reset = poll_fn(|context| {
            let mut state = lock(&self.state);
            match &mut state.body {
                Some(body) => body.poll_reset(context),
                None => state.response.poll_reset(context),
            }
        });
        let _ = reset.await;
        cancelled()
    }
}

impl State {
    /// The stream for the replies. The first use sends the headers.
    fn body(&mut self) -> Result<&mut SendStream<Bytes>, Status> {
        let body = match self.body.take() {
            Some(body) => body,
            None => self.send_headers()?,
        };
        Ok(self.body.insert(body))
    }

    fn send_headers(&mut self) -> Result<SendStream<Bytes>, Status> {
        let mut head = hyper::Response::new(());
        let headers = head.headers_mut();
        headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/grpc"));
        headers.insert(ACCEPT_ENCODING, HeaderValue::from_static(ENCODINGS));
        let sent = self.response.send_response(head, false);
        sent.map_err(|_| cancelled())
    }
}
