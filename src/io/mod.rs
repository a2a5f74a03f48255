//! Opening, decoding and safely writing files.

mod compression;
mod destination;
mod draft;
mod encoding;
mod files;
mod identity;
mod input;
mod newlines;
mod output;
mod ownership;

pub(crate) use compression::{content_extension, decompress};
pub use draft::remove_unfinished_outputs;
pub use encoding::Encoding;
pub use files::Files;
pub use input::Source;
pub(crate) use input::{check_text, count_lines, into_text, is_stdin};
pub use output::Output;
pub(crate) use output::{digest_of_file, hexadecimal};
