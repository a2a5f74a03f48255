//! The gRPC daemon, and the client that `apply --server` uses.
//!
//! A [`Daemon`] holds the options. Loading it reads the tables, and starting it gives a [`Handle`]
//! that reloads and stops it. It runs on the caller's tokio runtime and logs through `tracing`.
//! Signals, the log's subscriber and the panic hook are left to the program.
//!
//! ```no_run
//! use std::sync::Arc;
//! use wordkin::{server::Daemon, transform::Registry};
//!
//! let daemon = Daemon {
//!     config: "wordkin.toml".into(),
//!     listen: "127.0.0.1:0".parse()?,
//!     ..Daemon::default()
//! };
//! let loaded = daemon.load(Registry::builtin(), Arc::new(()))?;
//! tokio::runtime::Runtime::new()?.block_on(async {
//!     let handle = loaded.start().await?;
//!     println!("listening on {}", handle.address());
//!     handle.reload().await?;
//!     handle.stop().await;
//!     Ok::<(), wordkin::Error>(())
//! })?;
//! # Ok::<(), wordkin::Error>(())
//! ```
//!
//! The daemon takes its calls straight from `h2`. Tonic's server buffers requests and replies where
//! they cannot be counted, and has no way to end a call or a connection that has stalled.

// A call passes through `connection`, `router`, `service` and `session`, and then runs as a job of
// `workers`. Each of these imports only from those after it.
mod access;
mod address;
mod annotate;
mod budget;
mod call;
mod client;
mod connection;
mod daemon;
mod deadline;
mod grpc;
mod handle;
mod inbox;
mod listen;
mod loader;
mod lookup;
mod metrics;
mod outbox;
mod peers;
mod protobuf;
mod reload;
mod reply;
mod request;
mod router;
mod service;
mod session;
mod snapshot;
mod standard;
mod status;
#[cfg(unix)]
mod unix_socket;
mod warning;
mod wire;
mod workers;

pub use access::Access;
pub use address::Address;
pub use client::Remote;
pub use daemon::{Daemon, Loaded};
pub use handle::Handle;

use std::sync::{Mutex, MutexGuard, PoisonError};

/// The messages and client of `wordkin.v1`.
#[allow(missing_docs, clippy::all)]
pub mod proto {
    tonic::include_proto!("wordkin.v1");

    /// The schema as text.
    pub const SCHEMA: &str = include_str!("../../proto/wordkin/v1/wordkin.proto");
    /// The schema as a `FileDescriptorSet`.
    pub const DESCRIPTORS: &[u8] = tonic::include_file_descriptor_set!("descriptors");
}

/// Ignores poisoning, because a panic must fail one call and not every later user of the lock.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
