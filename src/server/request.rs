//! One request as it was received, and its decompression.

use super::budget::Charge;
use super::status;
use flate2::bufread::MultiGzDecoder;
use std::io::Read;
use tonic::Status;

/// The buffer for decompression grows by this factor, and is charged for before each step.
const BUFFER_GROWTH: usize = 4;
const SMALLEST_BUFFER_BYTES: usize = 1 << 10;

/// The largest request that a service takes, both before and after decompression.
#[derive(Clone, Copy)]
pub struct SizeLimit {
    pub bytes: usize,
    /// What a client that passes the limit is told to do, with options in square brackets.
    pub advice: &'static str,
}

impl SizeLimit {
    pub fn check(self, length: usize) -> Result<(), Status> {
        if length > self.bytes {
            return Err(status::exhausted("the message is too large", self.advice));
        }
        Ok(())
    }
}

/// One message, not yet decoded.
pub struct Request {
    pub bytes: Vec<u8>,
    /// The charge for those bytes.
    pub charge: Charge,
    pub is_compressed: bool,
    pub limit: SizeLimit,
}

impl Request {
    pub fn decompressed(mut self) -> Result<Self, Status> {
        if !self.is_compressed {
            return Ok(self);
        }
        let mut decoder = MultiGzDecoder::new(&self.bytes[..]);
        let mut plain = Vec::new();
        let mut capacity = self.bytes.len().max(SMALLEST_BUFFER_BYTES);
        loop {
            // One byte past the limit is enough to show that the message is too large.
            capacity = (BUFFER_GROWTH * capacity).min(self.limit.bytes + 1);
            self.charge.resize(self.bytes.len() + capacity)?;
            let wanted = capacity - plain.len();
            plain.reserve_exact(wanted);
            let read = decoder.by_ref().take(wanted as u64).read_to_end(&mut plain);
            let read = read.map_err(|_| Status::internal("the request is not valid gzip"))?;
            if read < wanted {
                break;
            }
            self.limit.check(plain.len())?;
        }
        plain.shrink_to_fit();
        self.charge.resize(plain.len())?;
        Ok(Self {
            bytes: plain,
            is_compressed: false,
            ..self
        })
    }
}
