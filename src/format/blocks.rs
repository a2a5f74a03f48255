//! Cuts a file into blocks that end where a sentence does, so that each can be read on its own.

use super::{Dialect, Format, brackets, conll, detect::detect, export, raw, text};
use crate::io::{self, Encoding, Source};
use crate::limits::MAX_SENTENCE_BYTES;
use crate::{Error, Locate, Place, Result};
use std::io::Read;

/// Small enough that a block, its index and its output stay in a core's cache.
const BLOCK_BYTES: usize = 128 << 10;

/// Whole sentences of one file, not yet read.
#[derive(Debug)]
pub(crate) struct Block {
    pub(crate) bytes: Vec<u8>,
    pub(crate) dialect: Dialect,
    pub(crate) start: Place,
    pub(crate) starts_file: bool,
}

impl Block {
    /// Whole sentences in memory. Without a format, the first lines decide.
    pub fn new(text: &str, format: Option<Format>) -> Result<Self> {
        Self::part(
            text.into(),
            format,
            None,
            Place::from("text".to_owned()).line(1),
        )
    }

    /// Sentences from the middle of a file; `known` is that file's dialect, if any.
    pub(crate) fn part(
        mut bytes: Vec<u8>,
        format: Option<Format>,
        known: Option<Dialect>,
        start: Place,
    ) -> Result<Self> {
        if bytes.starts_with(super::BYTE_ORDER_MARK) || memchr::memchr(b'\r', &bytes).is_some() {
            let raw = std::mem::take(&mut bytes);
            Encoding::default()
                .decode(raw.as_slice())?
                .read_to_end(&mut bytes)?;
        }
        end_line(&mut bytes);
        let dialect = match known.filter(|_| !conll::declares_columns(&bytes)) {
            Some(dialect) => dialect.continued_by(&bytes),
            None => format
                .map_or_else(|| detect(None, &bytes), Ok)
                .and_then(|format| Dialect::new(format, &bytes)),
        };
        let dialect = dialect.at(&start)?;
        Ok(Self {
            bytes,
            dialect,
            start,
            starts_file: true,
        })
    }

    /// The format that was named or detected.
    pub fn format(&self) -> Format {
        self.dialect.format
    }

    /// The same sentences in blocks of the usual size, since reading a block takes several times its bytes.
    pub(crate) fn into_pieces(self) -> impl Iterator<Item = Result<Self>> + Send {
        let Self {
            bytes,
            dialect,
            start,
            starts_file,
        } = self;
        let (pending, unread) = match bytes.len() <= 2 * BLOCK_BYTES {
            true => (bytes, Vec::new()),
            false => (Vec::new(), bytes),
        };
        Blocks {
            at_end: unread.is_empty(),
            reader: Box::new(std::io::Cursor::new(unread)),
            pending,
            dialect,
            next_start: start,
            starts_file,
            cuts_lines: false,
        }
    }
}

/// The blocks of one file.
pub(crate) struct Blocks {
    reader: Box<dyn Read + Send>,
    pending: Vec<u8>,
    at_end: bool,
    dialect: Dialect,
    next_start: Place,
    starts_file: bool,
    cuts_lines: bool,
}

impl Blocks {
    pub fn open(source: &Source) -> Result<Self> {
        Self::from_text(source, source.open_text()?, source.format())
    }

    /// For a source that is already open.
    pub fn from_text(
        source: &Source,
        mut reader: Box<dyn Read + Send>,
        format: Option<Format>,
    ) -> Result<Self> {
        let mut pending = Vec::new();
        let at_end = fill(&mut reader, &mut pending, BLOCK_BYTES).at(source.place())?;
        let format = match format {
            Some(format) => format,
            None => detect(source.extension().as_deref(), &pending).at(source.place())?,
        };
        let next_start = source.place().line(1);
        let format = if pending.trim_ascii().is_empty() {
            Format::Text
        } else {
            format
        };
        let dialect = Dialect::new(format, &pending).at(&next_start)?;
        Ok(Self {
            reader,
            pending,
            at_end,
            dialect,
            next_start,
            starts_file: true,
            cuts_lines: false,
        })
    }

    /// The blocks of one file after another.
    pub fn of_all(sources: Vec<Source>, cuts_lines: bool) -> impl Iterator<Item = Result<Block>> {
        sources.into_iter().flat_map(move |source| {
            let (blocks, failure) = match Self::open(&source) {
                Ok(blocks) => (Some(blocks.cutting_lines(cuts_lines)), None),
                Err(error) => (None, Some(Err(error))),
            };
            blocks.into_iter().flatten().chain(failure)
        })
    }

    /// Whether a block may end inside a long line of text.
    pub fn cutting_lines(self, cuts_lines: bool) -> Self {
        Self { cuts_lines, ..self }
    }

    pub fn dialect(&self) -> Dialect {
        self.dialect
    }

    fn boundary(&self) -> Option<usize> {
        let text = self.pending.as_slice();
        let inside_line =
            |allowed: bool| allowed.then(|| text::boundary_inside_line(text)).flatten();
        match self.dialect.format {
            Format::Conllu | Format::Conllup | Format::Conllx | Format::Conll2009 => {
                conll::boundary(text)
            }
            Format::Brackets => brackets::boundary(text),
            Format::Export => export::boundary(text),
            Format::Text => text::boundary(text).or_else(|| inside_line(self.cuts_lines)),
            Format::Raw => raw::boundary(text)
                .or_else(|| text::boundary(text))
                .or_else(|| inside_line(true)),
        }
    }

    fn read_block(&mut self) -> Result<Option<Block>> {
        let mut wanted = BLOCK_BYTES;
        let length = loop {
            if !self.at_end {
                let file = Place {
                    line: None,
                    ..self.next_start.clone()
                };
                self.at_end = fill(&mut self.reader, &mut self.pending, wanted).at(file)?;
            }
            if self.at_end {
                break self.pending.len();
            } else if let Some(length) = self.boundary() {
                break length;
            } else if self.pending.len() > MAX_SENTENCE_BYTES {
                let error = Error::limit(
                    "the sentence that begins here is longer than the limit of 16 MiB",
                    "look for a missing sentence end, or name the right [format]",
                );
                return Err(error.at(&self.next_start));
            }
            wanted = (2 * self.pending.len()).min(MAX_SENTENCE_BYTES + 1);
        };
        let mut rest = Vec::with_capacity(if self.at_end {
            0
        } else {
            BLOCK_BYTES + BLOCK_BYTES / 8
        });
        rest.extend_from_slice(&self.pending[length..]);
        let mut bytes = std::mem::replace(&mut self.pending, rest);
        bytes.truncate(length);
        let next_start = self
            .next_start
            .line(self.next_start.line.unwrap_or(1) + io::count_lines(&bytes));
        let start = std::mem::replace(&mut self.next_start, next_start);
        let starts_file = std::mem::take(&mut self.starts_file);
        Ok((length > 0).then_some(Block {
            bytes,
            dialect: self.dialect,
            start,
            starts_file,
        }))
    }
}

impl Iterator for Blocks {
    type Item = Result<Block>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read_block()
            .inspect_err(|_| (self.at_end, self.pending) = (true, Vec::new()))
            .transpose()
    }
}

/// Reads until `bytes` is `wanted` long. Returns whether the input ended first.
fn fill(reader: &mut impl Read, bytes: &mut Vec<u8>, wanted: usize) -> std::io::Result<bool> {
    let mut length = bytes.len();
    bytes.resize(wanted.max(length), 0);
    while length < wanted {
        match reader.read(&mut bytes[length..])? {
            0 => {
                bytes.truncate(length);
                end_line(bytes);
                return Ok(true);
            }
            read => length += read,
        }
    }
    Ok(false)
}

fn end_line(bytes: &mut Vec<u8>) {
    if bytes.last().is_some_and(|&byte| byte != b'\n') {
        bytes.push(b'\n');
    }
}
