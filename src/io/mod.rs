//! Opening, decoding and safely writing files.

mod compression;
mod destination;
mod draft;
mod encoding;
mod files;
mod identity;
mod newlines;
mod output;
mod ownership;
mod sink;
mod source;
mod text;

pub(crate) use compression::{content_extension, decompress};
pub use draft::remove_unfinished_outputs;
pub use encoding::Encoding;
pub use files::Files;
pub use output::Output;
pub(crate) use output::{digest_of_file, hexadecimal, save};
pub use source::Source;
pub(crate) use source::is_stdin;
pub(crate) use text::{check_text, count_lines, into_text};
