//! Cuts a file into blocks that end where a sentence does, so that each can be read on its own.

use super::bytes::end_line;
use super::detect::detect;
use super::{Block, Dialect, Format};
use crate::io::{Source, count_lines};
use crate::limits::MAX_SENTENCE_BYTES;
use crate::{Error, Locate, Place, Result};
use std::io::Read;

/// Small enough that a block, its index and its output stay in a core's cache.
const BLOCK_BYTES: usize = 128 << 10;
/// A block's buffer has some spare room, so that a little appended text does not move it.
const BLOCK_CAPACITY: usize = BLOCK_BYTES + BLOCK_BYTES / 8;
/// Text in memory is not worth cutting up to this size.
const LARGEST_UNCUT: usize = 2 * BLOCK_BYTES;

/// The blocks of one file.
pub(crate) struct Blocks {
    reader: Box<dyn Read + Send>,
    /// What has been read, but not yet handed out in a block.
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

    /// Like [`Blocks::open`], for a source that is already open.
    pub fn from_text(
        source: &Source,
        mut reader: Box<dyn Read + Send>,
        format: Option<Format>,
    ) -> Result<Self> {
        let mut pending = Vec::new();
        let at_end = fill(&mut reader, &mut pending, BLOCK_BYTES).at(source.place())?;
        let mut format = match format {
            Some(format) => format,
            None => detect(source.extension().as_deref(), &pending).at(source.place())?,
        };
        // A blank file is not an error, even in a format that must begin with a declaration.
        if pending.trim_ascii().is_empty() {
            format = Format::TEXT;
        }
        let next_start = source.place().line(1);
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

    /// Cuts a block that may be of any size.
    pub(super) fn of_block(block: Block) -> Self {
        let mut blocks = Self {
            reader: Box::new(std::io::empty()),
            pending: Vec::new(),
            at_end: true,
            dialect: block.dialect,
            next_start: block.start,
            starts_file: block.starts_file,
            cuts_lines: false,
        };
        if block.bytes.len() <= LARGEST_UNCUT {
            blocks.pending = block.bytes;
        } else {
            blocks.reader = Box::new(std::io::Cursor::new(block.bytes));
            blocks.at_end = false;
        }
        blocks
    }

    /// The blocks of one file after another. Each file is opened when its turn comes.
    pub fn of_all(sources: Vec<Source>, cuts_lines: bool) -> impl Iterator<Item = Result<Block>> {
        let open = move |source: Source| -> Box<dyn Iterator<Item = Result<Block>> + Send> {
            match Self::open(&source) {
                Ok(blocks) => Box::new(blocks.cutting_lines(cuts_lines)),
                Err(error) => Box::new(std::iter::once(Err(error))),
            }
        };
        sources.into_iter().flat_map(open)
    }

    /// Says whether a block may end inside a long line of text.
    pub fn cutting_lines(self, cuts_lines: bool) -> Self {
        Self { cuts_lines, ..self }
    }

    pub fn dialect(&self) -> Dialect {
        self.dialect
    }

    /// Reads until a whole block is pending, and returns its length, which is 0 at the end.
    fn read_to_boundary(&mut self) -> Result<usize> {
        let mut wanted = BLOCK_BYTES;
        loop {
            if !self.at_end {
                let file = Place {
                    line: None,
                    ..self.next_start.clone()
                };
                self.at_end = fill(&mut self.reader, &mut self.pending, wanted).at(file)?;
            }
            if self.at_end {
                return Ok(self.pending.len());
            }
            if let Some(length) = self.boundary() {
                return Ok(length);
            }
            if self.pending.len() > MAX_SENTENCE_BYTES {
                let error = Error::limit(
                    "the sentence that begins here is longer than the limit of 16 MiB",
                    "look for a missing sentence end, or name the right [format]",
                );
                return Err(error.at(&self.next_start));
            }
            // Doubling keeps the repeated searches linear in the length of the sentence.
            wanted = (2 * self.pending.len()).min(MAX_SENTENCE_BYTES + 1);
        }
    }

    /// The last place at which the pending text may be cut.
    fn boundary(&self) -> Option<usize> {
        let description = self.dialect.format.description;
        let between_sentences = (description.boundary)(&self.pending);
        if between_sentences.is_some() || !self.cuts_lines {
            return between_sentences;
        }
        let inside_sentence = description.boundary_inside_sentence?;
        inside_sentence(&self.pending)
    }

    /// Makes a block of the first `length` pending bytes. It takes the buffer with it, so only the
    /// short rest is copied.
    fn take_block(&mut self, length: usize) -> Block {
        let capacity = if self.at_end { 0 } else { BLOCK_CAPACITY };
        let mut rest = Vec::with_capacity(capacity);
        rest.extend_from_slice(&self.pending[length..]);
        let mut bytes = std::mem::replace(&mut self.pending, rest);
        bytes.truncate(length);

        let next_line = self.next_start.line.unwrap_or(1) + count_lines(&bytes);
        let next_start = self.next_start.line(next_line);
        Block {
            bytes,
            dialect: self.dialect,
            start: std::mem::replace(&mut self.next_start, next_start),
            starts_file: std::mem::take(&mut self.starts_file),
        }
    }
}

impl Iterator for Blocks {
    type Item = Result<Block>;

    fn next(&mut self) -> Option<Self::Item> {
        match self.read_to_boundary() {
            Ok(0) => None,
            Ok(length) => Some(Ok(self.take_block(length))),
            Err(error) => {
                // An error is the last item.
                self.at_end = true;
                self.pending = Vec::new();
                Some(Err(error))
            }
        }
    }
}

/// Reads until `bytes` is `wanted` long. Returns whether the input ended first.
fn fill(reader: &mut impl Read, bytes: &mut Vec<u8>, wanted: usize) -> std::io::Result<bool> {
    let mut length = bytes.len();
    bytes.resize(wanted.max(length), 0);
    while length < wanted {
        let read = reader.read(&mut bytes[length..])?;
        if read == 0 {
            bytes.truncate(length);
            end_line(bytes);
            return Ok(true);
        }
        length += read;
    }
    Ok(false)
}
