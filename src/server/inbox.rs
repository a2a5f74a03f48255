//! The requests of one call, charged to the budget as they arrive and as they are decompressed.

use super::budget::{Account, Share};
use super::{PREFIX_BYTES, lock, standard};
use bytes::{Buf, BytesMut};
use h2::RecvStream;
use std::future::poll_fn;
use std::io::Read;
use std::sync::Mutex;
use std::task::{Context, Poll};
use tonic::Status;

/// The header that tells clients how they may compress requests, and its value.
pub const ACCEPT_ENCODING: &str = "grpc-accept-encoding";
pub const ENCODINGS: &str = "gzip,identity";
/// A request makes progress with each step of this size, so that a trickle of bytes cannot keep its room.
const PROGRESS_BYTES: usize = 64 << 10;
/// A request's buffer grows by this factor, so a length that is announced and never sent costs little.
const GROWTH: usize = 8;
/// Below this size, the whole buffer is made at once.
const FIRST_BUFFER_BYTES: usize = 256 << 10;

/// One message, not yet decoded.
pub struct Request {
    pub bytes: Vec<u8>,
    pub share: Share,
    pub is_compressed: bool,
    max_bytes: usize,
}

impl Request {
    pub fn decompressed(mut self) -> Result<Self, Status> {
        if !self.is_compressed {
            return Ok(self);
        }
        let mut decoder = flate2::bufread::MultiGzDecoder::new(&self.bytes[..]);
        let mut plain = Vec::new();
        let mut capacity = self.bytes.len().max(1 << 10);
        loop {
            capacity = (4 * capacity).min(self.max_bytes + 1);
            self.share.resize(self.bytes.len() + capacity)?;
            let room = capacity - plain.len();
            plain.reserve_exact(room);
            let read = decoder.by_ref().take(room as u64).read_to_end(&mut plain);
            if read.map_err(|_| Status::internal("the request is not valid gzip"))? < room {
                break;
            }
            if plain.len() > self.max_bytes {
                return Err(too_large(self.max_bytes));
            }
        }
        plain.shrink_to_fit();
        self.share.resize(plain.len())?;
        Ok(Self {
            bytes: plain,
            is_compressed: false,
            ..self
        })
    }
}

fn too_large(max_bytes: usize) -> Status {
    let remedy = if max_bytes == standard::MAX_REQUEST_BYTES {
        ""
    } else {
        ", or raise --max-message-mib"
    };
    Status::resource_exhausted(format!(
        "the message is too large; send less at once{remedy}"
    ))
}

pub struct Inbox {
    account: Account,
    max_bytes: usize,
    accepts_compressed: bool,
    state: Mutex<State>,
}

struct State {
    body: RecvStream,
    /// At most the stream's window, which opens again only as these bytes are taken.
    arrived: BytesMut,
    is_complete: bool,
    /// The request that is being received, and the length that it will have.
    partial: Option<(Request, usize)>,
}

impl Inbox {
    pub fn new(
        body: RecvStream,
        account: Account,
        max_bytes: usize,
        accepts_compressed: bool,
    ) -> Self {
        let state = State {
            body,
            arrived: BytesMut::new(),
            is_complete: false,
            partial: None,
        };
        Self {
            account,
            max_bytes,
            accepts_compressed,
            state: Mutex::new(state),
        }
    }

    /// The next request, or `None` behind the last. Dropping the future loses nothing.
    pub async fn next(&self) -> Result<Option<Request>, Status> {
        // Small requests are answered on the spot, and a flood of them must not keep the thread.
        tokio::task::coop::consume_budget().await;
        poll_fn(|context| {
            let mut state = lock(&self.state);
            state.collect(context)?;
            let available = state.arrived.len();
            let request = self.assemble(&mut state)?;
            let taken = available - state.arrived.len();
            state
                .body
                .flow_control()
                .release_capacity(taken)
                .map_err(|_| cancelled())?;
            if state.arrived.is_empty() {
                state.arrived = BytesMut::new();
            }
            match request {
                None if !state.is_complete => Poll::Pending,
                None if state.partial.is_some() || !state.arrived.is_empty() => {
                    Poll::Ready(Err(Status::internal("the call ends inside a request")))
                }
                request => Poll::Ready(Ok(request)),
            }
        })
        .await
    }

    /// The request of a call that takes exactly one.
    pub async fn only(&self) -> Result<Request, Status> {
        let not_one = || Status::internal("this call takes exactly one request");
        let request = self.next().await?.ok_or_else(not_one)?;
        if self.next().await?.is_some() {
            Err(not_one())
        } else {
            Ok(request)
        }
    }

    /// Gathers what arrives while the call is busy. In `h2`, each tiny frame would take hundreds of bytes.
    pub async fn collect_until_cancelled(&self) -> Status {
        poll_fn(|context| {
            lock(&self.state)
                .collect(context)
                .err()
                .map_or(Poll::Pending, Poll::Ready)
        })
        .await
    }

    /// Moves what has arrived into the current request, and returns that once it is whole.
    fn assemble(&self, state: &mut State) -> Result<Option<Request>, Status> {
        if state.partial.is_none() && state.arrived.len() >= PREFIX_BYTES {
            let flag = state.arrived.get_u8();
            let length = state.arrived.get_u32() as usize;
            state.partial = Some((self.begin(flag, length)?, length));
        }
        let Some((request, length)) = &mut state.partial else {
            return Ok(None);
        };
        let taken = state.arrived.len().min(*length - request.bytes.len());
        let needed = request.bytes.len() + taken;
        if needed > request.bytes.capacity() {
            let mut capacity = *length;
            while capacity > FIRST_BUFFER_BYTES && capacity / GROWTH >= needed {
                capacity /= GROWTH;
            }
            request.share.resize_towards(capacity, *length)?;
            request.bytes.reserve_exact(capacity - request.bytes.len());
        }
        if needed / PROGRESS_BYTES > request.bytes.len() / PROGRESS_BYTES {
            self.account.note_progress();
        }
        request.bytes.extend_from_slice(&state.arrived[..taken]);
        state.arrived.advance(taken);
        let whole = state
            .partial
            .take_if(|(request, length)| request.bytes.len() == *length);
        Ok(whole.map(|(request, _)| request))
    }

    fn begin(&self, flag: u8, length: usize) -> Result<Request, Status> {
        let is_compressed = match flag {
            0 => false,
            1 if self.accepts_compressed => true,
            _ => {
                return Err(Status::internal(
                    "a compressed request needs the header `grpc-encoding: gzip`",
                ));
            }
        };
        if length > self.max_bytes {
            return Err(too_large(self.max_bytes));
        }
        let share = self.account.empty_share();
        Ok(Request {
            bytes: Vec::new(),
            share,
            is_compressed,
            max_bytes: self.max_bytes,
        })
    }
}

impl State {
    fn collect(&mut self, context: &mut Context<'_>) -> Result<(), Status> {
        while !self.is_complete {
            match self.body.poll_data(context) {
                Poll::Ready(Some(frame)) => self
                    .arrived
                    .extend_from_slice(&frame.map_err(|_| cancelled())?),
                Poll::Ready(None) => self.is_complete = true,
                Poll::Pending => break,
            }
        }
        Ok(())
    }
}

pub fn cancelled() -> Status {
    Status::cancelled("the client has cancelled the call")
}
