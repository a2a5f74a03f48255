//! A reply, built in parts that are each charged to the budget until they have been sent.

use super::budget::{Account, Charge};
use super::proto::SentenceError;
use super::{grpc, status};
use prost::Message;
use tonic::Status;

/// Any reply may be this large, however small its request.
const BASE_REPLY_BYTES: usize = 32 << 20;
/// An error can be a hundred times the size of its sentence, so errors need a limit of their own.
const MAX_ERROR_BYTES: usize = 32 << 20;
/// Output is charged in steps of this size, so that most sentences do not take the budget's lock.
const CHARGE_STEP_BYTES: usize = 64 << 10;
/// In a request, an item's key and length take at least this much.
const ITEM_HEADER_BYTES: usize = 2;

/// Some bytes of a reply, with their charge.
pub struct Part {
    bytes: Vec<u8>,
    _charge: Charge,
}

impl Part {
    /// Joins the pieces into one part.
    pub fn new(account: &Account, pieces: &[&[u8]]) -> Result<Self, Status> {
        let charge = account.charge(total_len(pieces))?;
        Ok(Self {
            bytes: pieces.concat(),
            _charge: charge,
        })
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }
}

/// Messages with their gRPC prefixes, ready to send.
pub struct Reply {
    pub parts: Vec<Part>,
}

impl Reply {
    pub fn of(account: &Account, message: &impl Message) -> Result<Self, Status> {
        ReplyBuilder::new(account, 0).finish(&[], &[&message.encode_to_vec()])
    }

    pub fn len(&self) -> usize {
        self.parts.iter().map(|part| part.bytes.len()).sum()
    }
}

/// A reply that is being built.
///
/// The caller writes into a buffer of its own, and appends that to the draft whenever it is full.
pub struct ReplyBuilder {
    account: Account,
    parts: Vec<Part>,
    appended: usize,
    /// The charge for the caller's buffer.
    buffer_charge: Charge,
    max_growth: usize,
    /// The limit rises as the request is read, so a step with runaway output is stopped early.
    max_bytes: usize,
    errors: u64,
    error_bytes: usize,
}

impl ReplyBuilder {
    /// A buffer of this size counts as full.
    pub const PART_BYTES: usize = 256 << 10;

    /// The reply may be `max_growth` times as large as its request.
    pub fn new(account: &Account, max_growth: usize) -> Self {
        Self {
            account: account.clone(),
            parts: Vec::new(),
            appended: 0,
            buffer_charge: account.empty_charge(),
            max_growth,
            max_bytes: BASE_REPLY_BYTES,
            errors: 0,
            error_bytes: 0,
        }
    }

    /// A capacity at which the buffer for a request of this size seldom has to grow.
    pub fn buffer_capacity(request_bytes: usize) -> usize {
        (3 * request_bytes).min(2 * Self::PART_BYTES)
    }

    /// The number of bytes that have been appended.
    pub fn appended(&self) -> usize {
        self.appended
    }

    /// The number of errors that have been counted.
    pub fn errors(&self) -> u64 {
        self.errors
    }

    /// Raises the reply's limit for one more item of the request.
    #[inline]
    pub fn allow_for(&mut self, item: &[u8]) {
        self.max_bytes += self.max_growth * (item.len() + ITEM_HEADER_BYTES);
    }

    pub fn count_error(&mut self, error: &SentenceError) -> Result<(), Status> {
        self.errors += 1;
        self.error_bytes += error.encoded_len();
        if self.error_bytes > MAX_ERROR_BYTES {
            let errors = self.errors;
            let cause = format!("{errors} sentences have failed, which is too many for one reply");
            return Err(status::exhausted(&cause, "send less at once to see why"));
        }
        Ok(())
    }

    /// Charges for the caller's buffer, which has grown to this size.
    #[inline]
    pub fn charge_for_buffer(&mut self, buffered: usize) -> Result<(), Status> {
        if buffered <= self.buffer_charge.bytes() + CHARGE_STEP_BYTES {
            return Ok(());
        }
        self.check_size(buffered)?;
        self.buffer_charge.resize(buffered)
    }

    /// Appends the buffer and clears it, if it is full.
    #[inline]
    pub fn flush_if_full(&mut self, buffer: &mut Vec<u8>) -> Result<(), Status> {
        if buffer.len() >= Self::PART_BYTES {
            self.append(buffer)?;
            buffer.clear();
        }
        Ok(())
    }

    pub fn append(&mut self, bytes: &[u8]) -> Result<(), Status> {
        self.check_size(bytes.len())?;
        for piece in bytes.chunks(2 * Self::PART_BYTES) {
            self.parts.push(Part::new(&self.account, &[piece])?);
        }
        self.appended += bytes.len();
        Ok(())
    }

    /// Makes one message of `head`, all that was appended, and `tail`.
    pub fn finish(mut self, head: &[u8], tail: &[&[u8]]) -> Result<Reply, Status> {
        self.buffer_charge.resize(0)?;
        let tail_bytes = total_len(tail);
        let length = head.len() + self.appended + tail_bytes;
        let length = u32::try_from(length).map_err(|_| too_large())?;
        let prefix = grpc::prefix(length);
        let mut first_part = vec![&prefix[..], head];
        if self.parts.is_empty() && tail_bytes <= Self::PART_BYTES {
            // A small reply is a single part, and so needs no more frames than its size demands.
            first_part.extend(tail);
        } else {
            for piece in tail {
                self.append(piece)?;
            }
        }
        self.parts.insert(0, Part::new(&self.account, &first_part)?);
        Ok(Reply { parts: self.parts })
    }

    fn check_size(&self, buffered: usize) -> Result<(), Status> {
        if self.appended + buffered > self.max_bytes {
            return Err(too_large());
        }
        Ok(())
    }
}

fn total_len(pieces: &[&[u8]]) -> usize {
    pieces.iter().map(|piece| piece.len()).sum()
}

fn too_large() -> Status {
    status::exhausted(
        "the reply is too large for its request",
        "send less at once",
    )
}
