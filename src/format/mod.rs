//! The file formats that hold sentences: telling them apart, cutting them into blocks and reading those.

mod ahead;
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
mod rows;
mod scan;
mod sentences;
mod text;

pub(crate) use annotations::{Annotations, Supplied};
pub(crate) use blocks::{Block, Blocks};
pub(crate) use conll::declares_columns;
pub(crate) use dialect::Dialect;
pub(crate) use lockstep::{Aligned, Lockstep, is_same_word};
pub use reader::Reader;
pub use rows::{FineTag, Row, write_ten_columns};
pub(crate) use sentences::Sentences;

use crate::Error;
use crate::format::scan::{Marks, Scan};
use std::fmt;

/// A file format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// CoNLL-U
    Conllu,
    /// CoNLL-U Plus, with a `# global.columns` line
    Conllup,
    /// CoNLL-X
    Conllx,
    /// CoNLL-2009
    Conll2009,
    /// Bracketed trees
    Brackets,
    /// NEGRA export, format 3 or 4
    Export,
    /// One sentence a line, with whitespace between tokens
    Text,
    /// Running text, to be split into sentences and tokens
    Raw,
}

#[allow(missing_docs)]
impl Format {
    pub const CONLLU: Self = Self::Conllu;
    pub const CONLLUP: Self = Self::Conllup;
    pub const CONLLX: Self = Self::Conllx;
    pub const CONLL2009: Self = Self::Conll2009;
    pub const BRACKETS: Self = Self::Brackets;
    pub const EXPORT: Self = Self::Export;
    pub const TEXT: Self = Self::Text;
    pub const RAW: Self = Self::Raw;

    /// Every format.
    pub const ALL: &[Self] = &[
        Self::CONLLU,
        Self::CONLLUP,
        Self::CONLLX,
        Self::CONLL2009,
        Self::BRACKETS,
        Self::EXPORT,
        Self::TEXT,
        Self::RAW,
    ];

    /// The name by which users ask for it.
    pub fn name(self) -> &'static str {
        [
            "conllu",
            "conllup",
            "conllx",
            "conll2009",
            "brackets",
            "export",
            "text",
            "raw",
        ][self as usize]
    }

    /// Its other names.
    pub fn aliases(self) -> &'static [&'static str] {
        let all: [&[&str]; 8] = [
            &["conll-u"],
            &["conllu-plus", "conll-u-plus"],
            &["conll-x", "conll"],
            &["conll09", "conll-2009"],
            &["ptb", "trees"],
            &["negra"],
            &["txt"],
            &[],
        ];
        all[self as usize]
    }

    /// What it is, in a line.
    pub fn summary(self) -> &'static str {
        [
            "CoNLL-U",
            "CoNLL-U Plus, with a `# global.columns` line",
            "CoNLL-X",
            "CoNLL-2009",
            "Bracketed trees",
            "NEGRA export, format 3 or 4",
            "One sentence a line, with whitespace between tokens",
            "Running text, to be split into sentences and tokens",
        ][self as usize]
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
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
