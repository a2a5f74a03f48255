//! Opening, decoding and safely writing files, and working through them on all cores.

mod ahead;
mod compression;
pub(crate) mod container;
mod input;
mod newlines;
mod ordered;
mod output;

pub(crate) use ahead::read_ahead;
pub(crate) use compression::content_extension;
pub use input::{Encoding, Source};
pub(crate) use input::{count_lines, decode, into_text, is_stdin};
pub(crate) use ordered::for_each_ordered;
pub use output::{Output, remove_unfinished_outputs};
