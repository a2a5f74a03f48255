//! The gRPC daemon, and the client that `apply --server` uses.

mod access;
mod annotate;
mod client;
mod daemon;
mod gate;
mod listen;
mod metrics;
mod service;
mod snapshot;
mod wire;
mod workers;

pub use access::Access;
pub use client::Remote;
pub use daemon::Daemon;
pub use listen::Address;

/// The messages and client of `wordkin.v1`.
#[allow(missing_docs, clippy::all)]
pub mod proto {
    tonic::include_proto!("wordkin.v1");

    /// The schema as text.
    pub const SCHEMA: &str = include_str!("../../proto/wordkin/v1/wordkin.proto");
    /// The schema as a `FileDescriptorSet`.
    pub const DESCRIPTORS: &[u8] = tonic::include_file_descriptor_set!("descriptors");
}

/// The service, which takes structured sentences and lists of words as [`wire::Encoded`].
#[allow(clippy::all)]
mod routes {
    include!(concat!(env!("OUT_DIR"), "/routes/wordkin.v1.rs"));
}

use crate::format::Format;

const FORMATS: [(proto::Format, Format); 8] = [
    (proto::Format::Conllu, Format::Conllu),
    (proto::Format::ConlluPlus, Format::Conllup),
    (proto::Format::Conllx, Format::Conllx),
    (proto::Format::Conll2009, Format::Conll2009),
    (proto::Format::Brackets, Format::Brackets),
    (proto::Format::Export, Format::Export),
    (proto::Format::Text, Format::Text),
    (proto::Format::Raw, Format::Raw),
];

/// So wide that a stalled stream cannot use up the window of its connection.
const CONNECTION_WINDOW: u32 = 1 << 30;
