//! Reads the sentences of one block, one after another into the same memory.

use super::cursor::{Cursor, Fault};
use super::{Block, Dialect};
use crate::io::{count_lines, into_text};
use crate::limits::MAX_TOKEN_BYTES;
use crate::sentence::{Sentence, Skeleton};
use crate::{Error, Place, Result};
use std::cell::Cell;

/// The sentences of one block.
pub(crate) struct Sentences {
    /// The sentence that `advance` found. It owns the text of the whole block.
    pub current: Sentence,
    block_length: usize,
    cursor: Cursor,
    dialect: Dialect,
    lines: Lines,
}

impl Sentences {
    pub fn new(block: Block) -> Result<Self> {
        let description = block.dialect.format.description;
        let mut text = into_text(block.bytes, &block.start)?;
        if let Some(rewrite) = description.rewrite {
            let lines = Lines::new(block.start.clone());
            text = rewrite(&text).map_err(|fault| lines.locate(text.as_bytes(), fault))?;
        }
        Ok(Self {
            block_length: text.len(),
            cursor: Cursor::new(text.as_bytes(), description.reader.marks),
            current: Sentence::in_block(text),
            dialect: block.dialect,
            lines: Lines::new(block.start),
        })
    }

    /// Moves to the next sentence or stretch of comments. Returns whether there is one.
    ///
    /// After an error, the next call goes on behind the bad sentence.
    pub fn advance(&mut self) -> Result<bool> {
        let (text, skeleton) = self.current.start_next();
        assert_block_is_kept(text, self.block_length);
        match read_checked(text, &mut self.cursor, &self.dialect, skeleton) {
            Ok(found) => {
                self.current.read_label_annotations();
                Ok(found)
            }
            Err(fault) => {
                let reader = &self.dialect.format.description.reader;
                self.cursor
                    .skip_to(reader.next_sentence(text, fault.offset));
                Err(self.lines.locate(text, fault))
            }
        }
    }

    /// Reads the whole block now, so that another thread only has to [`select`](Self::select) each
    /// sentence.
    pub fn read_all(&mut self) -> Vec<Result<Skeleton>> {
        let mut skeletons = Vec::new();
        loop {
            match self.advance() {
                Ok(true) => skeletons.push(Ok(self.current.skeleton().clone())),
                Ok(false) => return skeletons,
                Err(error) => skeletons.push(Err(error)),
            }
        }
    }

    /// Makes one of the sentences from [`read_all`](Self::read_all) the current one.
    #[inline]
    pub(super) fn select(&mut self, skeleton: Skeleton) {
        let (text, current) = self.current.start_next();
        assert_block_is_kept(text, self.block_length);
        *current = skeleton;
        self.current.read_label_annotations();
    }

    /// Where the current sentence begins.
    pub fn place(&self) -> Place {
        // The lines of a rewritten block are not those of the file.
        if self.dialect.format.description.rewrite.is_some() {
            return Place {
                line: None,
                ..self.lines.start.clone()
            };
        }
        let before = self.current.input_before().as_bytes();
        self.lines.place(before, before.len())
    }
}

/// Assigning another sentence to the current one drops the block. Without this check, the rest of
/// the block's sentences could be lost in silence.
#[inline]
fn assert_block_is_kept(text: &[u8], block_length: usize) {
    assert!(
        text.len() == block_length,
        "a sentence that is being read was replaced; edit it in place"
    );
}

#[inline]
fn read_checked(
    text: &[u8],
    cursor: &mut Cursor,
    dialect: &Dialect,
    sentence: &mut Skeleton,
) -> Result<bool, Fault> {
    sentence.layout = dialect.layout;
    let read = dialect.format.description.reader.read;
    let found = read(text, cursor, dialect, sentence)?;
    check_lengths(sentence)?;
    Ok(found)
}

fn check_lengths(sentence: &Skeleton) -> Result<(), Fault> {
    if sentence.extent.range().len() <= MAX_TOKEN_BYTES {
        return Ok(());
    }
    for cell in &sentence.cells {
        if cell.range().len() > MAX_TOKEN_BYTES {
            let error = Error::limit(
                "a token is longer than the limit of 1 MiB",
                "remove it, or name the right [format]",
            );
            return Err(Fault::new(cell.start as usize, error));
        }
    }
    Ok(())
}

/// Turns offsets in a block into line numbers.
///
/// Lines are counted only for errors. Each count goes on from the last, so many errors stay cheap.
struct Lines {
    start: Place,
    last_count: Cell<LineCount>,
}

/// The number of line feeds before an offset.
#[derive(Clone, Copy, Default)]
struct LineCount {
    offset: usize,
    line_feeds: u64,
}

impl Lines {
    fn new(start: Place) -> Self {
        Self {
            start,
            last_count: Cell::default(),
        }
    }

    fn place(&self, text: &[u8], offset: usize) -> Place {
        let mut known = self.last_count.get();
        if known.offset > offset {
            known = LineCount::default();
        }
        let line_feeds = known.line_feeds + count_lines(&text[known.offset..offset]);
        self.last_count.set(LineCount { offset, line_feeds });
        let first_line = self.start.line.unwrap_or(1);
        self.start.line(first_line.saturating_add(line_feeds))
    }

    fn locate(&self, text: &[u8], fault: Fault) -> Error {
        fault.error.at(self.place(text, fault.offset))
    }
}
