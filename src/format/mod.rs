//! The file formats that hold sentences.
//!
//! A [`Reader`] gives the sentences of a file in any [`Format`]. [`Sentence::write`] writes one
//! back as it came, and [`Row`] and [`write_ten_columns`] write it as CoNLL rows for a parser.
//!
//! [`Sentence::write`]: crate::Sentence::write

// Each format is described by one file in `formats`. With that description, `detect` recognises a
// file, `blocks` cuts it between sentences, and `sentences` runs a reader from `syntax` on a block.

mod ahead;
mod annotations;
mod block;
mod blocks;
mod bytes;
mod cursor;
mod description;
mod detect;
mod dialect;
mod formats;
mod lockstep;
mod reader;
mod rows;
mod scan;
mod sentences;
mod syntax;
mod tokenize;

pub(crate) use annotations::{Annotations, Supplied};
pub(crate) use block::Block;
pub(crate) use blocks::Blocks;
pub use description::Format;
pub(crate) use dialect::Dialect;
pub(crate) use lockstep::{Alignment, Lockstep, is_same_word};
pub use reader::Reader;
pub use rows::{FineTag, Row, write_ten_columns};
pub(crate) use sentences::Sentences;
pub(crate) use syntax::declaration::declares_columns;
