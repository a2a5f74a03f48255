//! The requests of one call, charged to the budget as they arrive.

use super::budget::Account;
use super::grpc::PREFIX_BYTES;
use super::lock;
use super::request::{Request, SizeLimit};
use super::status::cancelled;
use bytes::{Buf, BytesMut};
use h2::RecvStream;
use std::future::poll_fn;
use std::sync::Mutex;
use std::task::{Context, Poll};
use tonic::Status;

/// Only each step of this size counts as progress, so a trickle of bytes still counts as stalled.
const PROGRESS_BYTES: usize = 64 << 10;
/// A request's buffer grows by this factor, so a length that is announced but not sent is cheap.
const BUFFER_GROWTH: usize = 8;
/// Up to this size, the whole buffer is allocated at once.
const FIRST_BUFFER_BYTES: usize = 256 << 10;

pub struct Inbox {
    account: Account,
    limit: SizeLimit,
    accepts_compressed: bool,
    state: Mutex<State>,
}

struct State {
    body: RecvStream,
    /// This never passes the stream's window, which opens again only as bytes are taken from here.
    arrived: BytesMut,
    /// Whether the client has sent its last byte.
    has_ended: bool,
    partial: Option<Partial>,
}

/// The request that is being received.
struct Partial {
    request: Request,
    /// The length that its prefix has announced.
    length: usize,
}

impl Inbox {
    pub fn new(
        body: RecvStream,
        account: Account,
        limit: SizeLimit,
        accepts_compressed: bool,
    ) -> Self {
        let state = State {
            body,
            arrived: BytesMut::new(),
            has_ended: false,
            partial: None,
        };
        Self {
            account,
            limit,
            accepts_compressed,
            state: Mutex::new(state),
        }
    }

    /// The next request, or `None` after the last. Dropping the future loses nothing.
    pub async fn next(&self) -> Result<Option<Request>, Status> {
        // Small requests are answered on this thread, so a flood of them has to yield to others.
        tokio::task::coop::consume_budget().await;
        poll_fn(|context| self.poll_next(context)).await
    }

    /// The request of a call that takes exactly one.
    pub async fn only(&self) -> Result<Request, Status> {
        let not_one = || Status::internal("this call takes exactly one request");
        let request = self.next().await?.ok_or_else(not_one)?;
        if self.next().await?.is_some() {
            return Err(not_one());
        }
        Ok(request)
    }

    /// Gathers what arrives while the call is busy, until the client cancels it.
    ///
    /// Left in `h2`, each tiny frame would take hundreds of bytes.
    pub async fn collect_until_cancelled(&self) -> Status {
        poll_fn(|context| match lock(&self.state).collect(context) {
            Ok(()) => Poll::Pending,
            Err(status) => Poll::Ready(status),
        })
        .await
    }

    fn poll_next(&self, context: &mut Context<'_>) -> Poll<Result<Option<Request>, Status>> {
        let mut state = lock(&self.state);
        state.collect(context)?;
        let available = state.arrived.len();
        let request = self.assemble(&mut state)?;
        let taken = available - state.arrived.len();
        state.release(taken)?;

        if request.is_some() {
            return Poll::Ready(Ok(request));
        }
        if !state.has_ended {
            return Poll::Pending;
        }
        if state.partial.is_some() || !state.arrived.is_empty() {
            return Poll::Ready(Err(Status::internal("the call ends inside a request")));
        }
        Poll::Ready(Ok(None))
    }

    /// Moves what has arrived into the current request, and returns that once it is whole.
    fn assemble(&self, state: &mut State) -> Result<Option<Request>, Status> {
        if state.partial.is_none() && state.arrived.len() >= PREFIX_BYTES {
            state.partial = Some(self.read_prefix(&mut state.arrived)?);
        }
        let Some(partial) = &mut state.partial else {
            return Ok(None);
        };
        let received = partial.request.bytes.len();
        let taken = state.arrived.len().min(partial.length - received);
        partial.reserve(received + taken)?;
        if (received + taken) / PROGRESS_BYTES > received / PROGRESS_BYTES {
            self.account.note_progress();
        }
        partial
            .request
            .bytes
            .extend_from_slice(&state.arrived[..taken]);
        state.arrived.advance(taken);
        let whole = state.partial.take_if(|partial| partial.is_whole());
        Ok(whole.map(|whole| whole.request))
    }

    fn read_prefix(&self, arrived: &mut BytesMut) -> Result<Partial, Status> {
        let flag = arrived.get_u8();
        let length = arrived.get_u32() as usize;
        let is_compressed = match flag {
            0 => false,
            1 if self.accepts_compressed => true,
            _ => {
                return Err(Status::internal(
                    "a compressed request needs the header `grpc-encoding: gzip`",
                ));
            }
        };
        self.limit.check(length)?;
        let request = Request {
            bytes: Vec::new(),
            charge: self.account.empty_charge(),
            is_compressed,
            limit: self.limit,
        };
        Ok(Partial { request, length })
    }
}

impl Partial {
    fn is_whole(&self) -> bool {
        self.request.bytes.len() == self.length
    }

    /// Makes the buffer hold at least `needed` bytes, and charges for it.
    fn reserve(&mut self, needed: usize) -> Result<(), Status> {
        let request = &mut self.request;
        if needed <= request.bytes.capacity() {
            return Ok(());
        }
        // The steps are counted down from the whole length, so that the last one fits exactly.
        let mut capacity = self.length;
        while capacity > FIRST_BUFFER_BYTES && capacity / BUFFER_GROWTH >= needed {
            capacity /= BUFFER_GROWTH;
        }
        request.charge.resize_towards(capacity, self.length)?;
        request.bytes.reserve_exact(capacity - request.bytes.len());
        Ok(())
    }
}

impl State {
    /// Takes all the frames that `h2` has for this call.
    fn collect(&mut self, context: &mut Context<'_>) -> Result<(), Status> {
        while !self.has_ended {
            match self.body.poll_data(context) {
                Poll::Ready(Some(Ok(frame))) => self.arrived.extend_from_slice(&frame),
                Poll::Ready(Some(Err(_))) => return Err(cancelled()),
                Poll::Ready(None) => self.has_ended = true,
                Poll::Pending => break,
            }
        }
        Ok(())
    }

    /// Lets the client send as many bytes as have been taken.
    fn release(&mut self, taken: usize) -> Result<(), Status> {
        let window = self.body.flow_control();
        window.release_capacity(taken).map_err(|_| cancelled())?;
        if self.arrived.is_empty() {
            // An idle stream should not keep its buffer.
            self.arrived = BytesMut::new();
        }
        Ok(())
    }
}
