//! Reads the sentences of one block, one after another into the same memory.

use super::{Block, Cursor, Dialect, Fault, Format, brackets, conll, export, line_end, raw, text};
use crate::format::scan::Marks;
use crate::io::{count_lines, into_text};
use crate::limits::MAX_TOKEN_BYTES;
use crate::sentence::{Sentence, Skeleton, Syntax};
use crate::{Error, Place, Result};
use std::cell::Cell;

pub(crate) struct Sentences {
    /// The sentence that `advance` found.
    pub current: Sentence,
    cursor: Cursor,
    dialect: Dialect,
    lines: Lines,
}

impl Sentences {
    pub fn new(block: Block) -> Result<Self> {
        let Block {
            bytes,
            dialect,
            start,
            ..
        } = block;
        let mut text = into_text(bytes, &start)?;
        if dialect.format == Format::Raw {
            text = raw::tokenize(&text);
        }
        let marks = match dialect.layout.syntax {
            Syntax::Tabs => Marks::Fields,
            Syntax::Spaces | Syntax::Export => Marks::Words,
            Syntax::Brackets => Marks::Parentheses,
        };
        let cursor = Cursor::new(text.as_bytes(), marks);
        Ok(Self {
            current: Sentence::in_block(text),
            cursor,
            dialect,
            lines: Lines {
                start,
                counted: Cell::default(),
            },
        })
    }

    /// Moves to the next sentence or stretch of comments. Returns whether there is one.
    ///
    /// After an error, it goes on behind the bad sentence.
    pub fn advance(&mut self) -> Result<bool> {
        let (text, skeleton) = self.current.start_next();
        skeleton.layout = self.dialect.layout;
        let found = match self.dialect.layout.syntax {
            Syntax::Tabs => conll::read(text, &mut self.cursor, &self.dialect, skeleton),
            Syntax::Spaces => Ok(text::read(text, &mut self.cursor, skeleton)),
            Syntax::Brackets => brackets::read(text, &mut self.cursor, skeleton),
            Syntax::Export => export::read(text, &mut self.cursor, skeleton),
        };
        let found = found.and_then(|found| check_lengths(skeleton).map(|()| found));
        let found = found.map_err(|Fault { offset, error }| {
            self.cursor
                .skip_to(next_sentence(text, offset, self.dialect.layout.syntax));
            error.at(self.lines.place(text, offset))
        })?;
        self.current.read_label_annotations();
        Ok(found)
    }

    /// Reads the whole block now, which leaves another thread only to put each skeleton into `current`.
    pub fn read_all(&mut self) -> Vec<Result<Skeleton>> {
        let next = || {
            self.advance()
                .map(|found| found.then(|| self.current.skeleton().clone()))
                .transpose()
        };
        std::iter::from_fn(next).collect()
    }

    /// Where the current sentence begins.
    pub fn place(&self) -> Place {
        match self.dialect.format {
            Format::Raw => Place {
                line: None,
                ..self.lines.start.clone()
            },
            _ => {
                let before = self.current.input_before().as_bytes();
                self.lines.place(before, before.len())
            }
        }
    }
}

/// Lines are counted only for errors, and on from the last one, so that many errors stay cheap.
struct Lines {
    start: Place,
    /// An offset, and the number of line feeds before it.
    counted: Cell<(usize, u64)>,
}

impl Lines {
    fn place(&self, text: &[u8], offset: usize) -> Place {
        let (from, before) = Some(self.counted.get())
            .filter(|&(from, _)| from <= offset)
            .unwrap_or_default();
        let passed = before + count_lines(&text[from..offset]);
        self.counted.set((offset, passed));
        self.start
            .line(self.start.line.unwrap_or(1).saturating_add(passed))
    }
}

/// The first line behind `offset` that looks like the start of a sentence.
fn next_sentence(text: &[u8], offset: usize, syntax: Syntax) -> usize {
    let mut lines = memchr::memchr_iter(b'\n', &text[offset..]).map(|length| offset + length + 1);
    let begins = |&line: &usize| match syntax {
        Syntax::Tabs => text[line..line_end(text, line)].trim_ascii().is_empty(),
        Syntax::Spaces => true,
        Syntax::Brackets => text[line..].starts_with(b"("),
        Syntax::Export => text[line..].starts_with(b"#BOS"),
    };
    lines.find(begins).unwrap_or(text.len())
}

fn check_lengths(sentence: &Skeleton) -> Result<(), Fault> {
    if sentence.extent.range().len() > MAX_TOKEN_BYTES
        && let Some(cell) = sentence
            .cells
            .iter()
            .find(|cell| cell.range().len() > MAX_TOKEN_BYTES)
    {
        let error = Error::limit(
            "a token is longer than the limit of 1 MiB",
            "remove it, or name the right [format]",
        );
        return Err(Fault::new(cell.start as usize, error));
    }
    Ok(())
}
