//! The constants of the protocol that several parts of the daemon and its client share.

use super::proto;
use crate::format::Format;

/// The full name of the service.
pub const SERVICE: &str = "wordkin.v1.Wordkin";

/// Every message has a prefix: one byte that says whether it is compressed, and four of length.
pub const PREFIX_BYTES: usize = 5;

/// The header that tells clients how they may compress requests.
pub const ACCEPT_ENCODING: &str = "grpc-accept-encoding";
/// The value of that header.
pub const ENCODINGS: &str = "gzip,identity";

/// A connection's flow-control window is so wide that stalled streams cannot use it up.
pub const CONNECTION_WINDOW: u32 = 1 << 30;

/// Each format of the schema, beside the library's.
pub const FORMATS: [(proto::Format, Format); 8] = [
    (proto::Format::Conllu, Format::CONLLU),
    (proto::Format::ConlluPlus, Format::CONLLUP),
    (proto::Format::Conllx, Format::CONLLX),
    (proto::Format::Conll2009, Format::CONLL2009),
    (proto::Format::Brackets, Format::BRACKETS),
    (proto::Format::Export, Format::EXPORT),
    (proto::Format::Text, Format::TEXT),
    (proto::Format::Raw, Format::RAW),
];

/// The prefix of an uncompressed message.
pub fn prefix(length: u32) -> [u8; PREFIX_BYTES] {
    let mut prefix = [0; PREFIX_BYTES];
    prefix[1..].copy_from_slice(&length.to_be_bytes());
    prefix
}
