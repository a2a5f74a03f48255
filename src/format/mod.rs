//! The file formats that hold sentences: telling them apart, cutting them into blocks and reading those.

mod annotations;
mod blocks;
mod brackets;
mod conll;
mod conll2009;
mod detect;
mod dialect;
mod export;
mod leaves;
mod lockstep;
mod raw;
mod reader;
mod sentences;
mod text;

pub(crate) use annotations::{Annotations, Supplied};
pub use blocks::Block;
pub(crate) use blocks::Blocks;
pub(crate) use conll::declares_columns;
pub(crate) use dialect::Dialect;
pub(crate) use lockstep::{Aligned, Lockstep, is_same_word};
pub use reader::{ReadOptions, Reader};
pub(crate) use sentences::Sentences;

use crate::Error;
use crate::math::scan::{Marks, Scan};
use clap::ValueEnum;
use std::fmt;

/// A file format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Format {
    /// CoNLL-U
    #[value(alias = "conll-u")]
    Conllu,
    /// CoNLL-U Plus, with a `# global.columns` line
    #[value(aliases = ["conllu-plus", "conll-u-plus"])]
    Conllup,
    /// CoNLL-X
    #[value(aliases = ["conll-x", "conll"])]
    Conllx,
    /// CoNLL-2009
    #[value(aliases = ["conll09", "conll-2009"])]
    Conll2009,
    /// Bracketed trees
    #[value(aliases = ["ptb", "trees"])]
    Brackets,
    /// NEGRA export, format 3 or 4
    #[value(alias = "negra")]
    Export,
    /// One sentence a line, with whitespace between tokens
    #[value(alias = "txt")]
    Text,
    /// Running text, to be split into sentences and tokens
    Raw,
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_possible_value()
            .map_or(Ok(()), |value| f.write_str(value.get_name()))
    }
}

/// An error at a byte of a block.
#[derive(Debug)]
struct Fault {
    offset: usize,
    error: Error,
}

impl Fault {
    #[cold]
    fn new(offset: usize, error: Error) -> Self {
        Self { offset, error }
    }
}

/// How far a reader has come in a block.
#[derive(Debug)]
struct Cursor {
    scan: Scan,
    mark: usize,
    position: usize,
}

impl Cursor {
    fn new(text: &[u8], marks: Marks) -> Self {
        Self {
            scan: Scan::of(text, marks),
            mark: 0,
            position: 0,
        }
    }

    fn skip_to(&mut self, position: usize) {
        self.position = position;
        self.mark = self
            .scan
            .marks
            .partition_point(|&mark| (mark as usize) < position);
    }
}

/// Files that were joined with `cat` have a byte order mark at the start of a later line.
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// The end of the line that holds `position`, before its line feed.
fn line_end(text: &[u8], position: usize) -> usize {
    memchr::memchr(b'\n', &text[position..]).map_or(text.len(), |length| position + length)
}

fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

#[inline]
fn number(digits: &[u8]) -> Option<u32> {
    let digit = |byte: &u8| byte.is_ascii_digit().then(|| u32::from(byte - b'0'));
    match digits {
        [ones] => digit(ones),
        [tens, ones] => Some(10 * digit(tens)? + digit(ones)?),
        _ => digits.iter().try_fold(0u32, |sum, byte| {
            sum.checked_mul(10)?.checked_add(digit(byte)?)
        }),
    }
}
