//! The gRPC daemon, and the client that `apply --server` uses.
//!
//! The daemon takes its calls straight from `h2`. Tonic's server buffers requests and replies where they
//! cannot be counted, and has no way to end a call or a connection that has stalled.

mod access;
mod annotate;
mod budget;
mod call;
mod client;
mod connection;
mod daemon;
mod deadline;
mod inbox;
mod listen;
mod log;
mod metrics;
mod outbox;
mod peers;
mod reload;
mod reply;
mod service;
mod snapshot;
mod standard;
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

use crate::format::Format;
use std::sync::{Mutex, MutexGuard, PoisonError};

const FORMATS: [(proto::Format, Format); 8] = [
    (proto::Format::Conllu, Format::CONLLU),
    (proto::Format::ConlluPlus, Format::CONLLUP),
    (proto::Format::Conllx, Format::CONLLX),
    (proto::Format::Conll2009, Format::CONLL2009),
    (proto::Format::Brackets, Format::BRACKETS),
    (proto::Format::Export, Format::EXPORT),
    (proto::Format::Text, Format::TEXT),
    (proto::Format::Raw, Format::RAW),
];

/// So wide that a stalled stream cannot use up the window of its connection.
const CONNECTION_WINDOW: u32 = 1 << 30;

/// A gRPC message stands behind a byte that says whether it is compressed, and four that give its length.
const PREFIX_BYTES: usize = 5;

/// A panic must fail one call, and not every later user of a lock.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
