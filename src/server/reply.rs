//! A reply, built in parts that are each charged to the budget until they have been sent.

use super::PREFIX_BYTES;
use super::budget::{Account, Share};
use super::proto::SentenceError;
use prost::Message;
use tonic::Status;

/// Any reply may be this large, however small its request.
const FREE_REPLY_BYTES: usize = 32 << 20;
/// An error can be a hundred times the size of its sentence, so errors need a limit of their own.
const MAX_ERROR_BYTES: usize = 32 << 20;
/// Output is charged in steps of this size, which keeps the budget's lock out of the work on each sentence.
const STEP_BYTES: usize = 64 << 10;

pub struct Part {
    bytes: Vec<u8>,
    _share: Share,
}

impl Part {
    pub fn new(account: &Account, pieces: &[&[u8]]) -> Result<Self, Status> {
        let share = account.take(pieces.iter().map(|piece| piece.len()).sum())?;
        Ok(Self {
            bytes: pieces.concat(),
            _share: share,
        })
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }
}

/// Whole messages, as they go over the wire.
pub struct Reply(pub Vec<Part>);

impl Reply {
    pub fn of(account: &Account, message: &impl Message) -> Result<Self, Status> {
        Draft::new(account, 0).finish(&[], &[&message.encode_to_vec()])
    }
}

/// A reply in the making. The caller writes into a buffer of its own, and hands that over whenever it is
/// full.
pub struct Draft {
    account: Account,
    parts: Vec<Part>,
    appended: usize,
    /// It stands for the caller's buffer.
    buffer: Share,
    growth: usize,
    /// It rises as the request is read, so that a step that writes without measure is stopped early.
    max_bytes: usize,
    errors: u64,
    error_bytes: usize,
}

impl Draft {
    pub const PART_BYTES: usize = 256 << 10;

    /// `growth` is how many times its request the reply may be.
    pub fn new(account: &Account, growth: usize) -> Self {
        Self {
            account: account.clone(),
            parts: Vec::new(),
            appended: 0,
            buffer: account.empty_share(),
            growth,
            max_bytes: FREE_REPLY_BYTES,
            errors: 0,
            error_bytes: 0,
        }
    }

    pub fn appended(&self) -> usize {
        self.appended
    }

    pub fn errors(&self) -> u64 {
        self.errors
    }

    /// Notes that this much more of the request is being answered.
    #[inline]
    pub fn count_item(&mut self, item: &[u8]) {
        // An item has at least two bytes before it, for its field and its length.
        self.max_bytes += self.growth * (item.len() + 2);
    }

    pub fn count_error(&mut self, error: &SentenceError) -> Result<(), Status> {
        self.errors += 1;
        self.error_bytes += error.encoded_len();
        if self.error_bytes <= MAX_ERROR_BYTES {
            return Ok(());
        }
        Err(Status::resource_exhausted(format!(
            "{} sentences have failed, which is too many for one reply; send less at once to see why",
            self.errors
        )))
    }

    /// Charges for a buffer that has grown to this size.
    #[inline]
    pub fn cover(&mut self, buffered: usize) -> Result<(), Status> {
        if buffered <= self.buffer.bytes() + STEP_BYTES {
            return Ok(());
        }
        self.check_size(buffered)?;
        self.buffer.resize(buffered)
    }

    #[inline]
    pub fn take_if_full(&mut self, buffer: &mut Vec<u8>) -> Result<(), Status> {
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

    /// The message is `opening`, then all that was appended, and then `rest`.
    pub fn finish(mut self, opening: &[u8], rest: &[&[u8]]) -> Result<Reply, Status> {
        self.buffer.resize(0)?;
        let rest_bytes: usize = rest.iter().map(|piece| piece.len()).sum();
        let length =
            u32::try_from(opening.len() + self.appended + rest_bytes).map_err(|_| too_large())?;
        let mut prefix = [0; PREFIX_BYTES];
        prefix[1..].copy_from_slice(&length.to_be_bytes());
        let mut first = vec![&prefix[..], opening];
        if self.parts.is_empty() && rest_bytes <= Self::PART_BYTES {
            first.extend(rest);
        } else {
            rest.iter().try_for_each(|piece| self.append(piece))?;
        }
        self.parts.insert(0, Part::new(&self.account, &first)?);
        Ok(Reply(self.parts))
    }

    fn check_size(&self, buffered: usize) -> Result<(), Status> {
        if self.appended + buffered <= self.max_bytes {
            Ok(())
        } else {
            Err(too_large())
        }
    }
}

fn too_large() -> Status {
    Status::resource_exhausted("the reply is too large for its request; send less at once")
}
