//! Opening, decoding and safely writing files, and working through them on all cores.

mod ahead;
mod compression;
pub(crate) mod container;
mod destination;
mod draft;
mod encoding;
mod files;
mod input;
mod newlines;
mod ordered;
mod output;

pub(crate) use ahead::read_ahead;
pub(crate) use compression::content_extension;
pub use draft::remove_unfinished_outputs;
pub use encoding::Encoding;
pub use files::Files;
pub use input::Source;
pub(crate) use input::{check_text, count_lines, into_text, is_stdin};
pub(crate) use ordered::for_each_ordered;
pub use output::Output;
pub(crate) use output::digest_of_file;
