//! The text form: perhaps a header, and then a word and its numbers on each line.

use super::{Rows, Shape, decode_word, ensure_finite, no_vectors};
use crate::error::excerpt;
use crate::format::{Block, Blocks, Format};
use crate::parallel::for_each_ordered;
use crate::words::Words;
use crate::{Error, Locate, Result, Source, invalid};
use std::io::Read;

/// Reads a whole file, and parses its blocks of lines in parallel.
pub(super) fn read(stream: impl Read + Send + 'static, source: &Source) -> Result<Rows> {
    let file = source.place();
    let text = source.encoding().decode(stream).at(&file)?;
    let mut blocks = Blocks::from_text(source, text, Some(Format::TEXT))?;
    let Some(mut first) = blocks.next().transpose()? else {
        return Err(no_vectors().at(file));
    };
    let Some(first_line) = first_line(&mut first.bytes) else {
        return Err(no_vectors().at(file));
    };
    let shape = Shape::of(first_line).at(&first.start)?;
    if shape.has_header() {
        // A blank line is skipped like any other, and keeps the line numbers right.
        first_line.fill(b' ');
    }

    let mut rows = Rows::new(shape);
    for_each_ordered(
        std::iter::once(Ok(first)).chain(blocks),
        || (),
        |(), block| ParsedBlock::of(&block, shape.dimensions),
        |(), block| {
            let vectors = block.values.chunks(shape.dimensions);
            for (word, vector) in block.words.iter().zip(vectors) {
                rows.push(word, vector);
            }
            Ok(())
        },
    )?;
    Ok(rows)
}

/// The first line that is not blank, without its line feed.
fn first_line(text: &mut [u8]) -> Option<&mut [u8]> {
    let start = text.len() - text.trim_ascii_start().len();
    let length = memchr::memchr(b'\n', &text[start..])?;
    Some(&mut text[start..start + length])
}

#[derive(Default)]
struct ParsedBlock {
    words: Words,
    /// The words' vectors, end to end.
    values: Vec<f32>,
}

impl ParsedBlock {
    fn of(block: &Block, dimensions: usize) -> Result<Self> {
        let mut parsed = Self::default();
        let line_ends = memchr::memchr_iter(b'\n', &block.bytes);
        let line_numbers = block.start.line.unwrap_or(1)..;
        let mut start = 0;
        for (end, number) in line_ends.zip(line_numbers) {
            let line = &block.bytes[start..end];
            start = end + 1;
            if !line.trim_ascii().is_empty() {
                parsed
                    .push_row(line, dimensions)
                    .map_err(|error| error.at(block.start.line(number)))?;
            }
        }
        Ok(parsed)
    }

    fn push_row(&mut self, line: &[u8], dimensions: usize) -> Result<()> {
        let start = self.values.len();
        self.values.resize(start + dimensions, 0.0);
        let vector = &mut self.values[start..];
        let word = parse_row(line, vector)?;
        ensure_finite(vector)?;
        self.words.push(&decode_word(word)?);
        Ok(())
    }
}

/// Fills `vector` with a row's numbers, and returns its word.
///
/// A word may hold spaces, so the row is read from its end and the word is what remains.
pub(super) fn parse_row<'a>(row: &'a [u8], vector: &mut [f32]) -> Result<&'a [u8]> {
    let dimensions = vector.len();
    let word_may_be_blank = row.first().is_some_and(u8::is_ascii_whitespace);
    let mut rest = row.trim_ascii();
    for value in vector.iter_mut().rev() {
        let (before, field) = split_last_field(rest);
        let leaves_a_word = word_may_be_blank || !before.is_empty();
        match fast_float2::parse(field) {
            Ok(number) if leaves_a_word => *value = number,
            _ => return Err(unexpected_field(field, dimensions)),
        }
        rest = before.trim_ascii_end();
    }
    match surplus_number(rest) {
        Some(field) => Err(unexpected_field(field, dimensions)),
        None => Ok(rest),
    }
}

/// Splits behind the last blank. Without a blank, the first part is empty.
#[inline]
fn split_last_field(text: &[u8]) -> (&[u8], &[u8]) {
    let last_blank = text.iter().rposition(u8::is_ascii_whitespace);
    text.split_at(last_blank.map_or(0, |blank| blank + 1))
}

/// A number at the end of what should be the word, which shows that the row has too many.
fn surplus_number(word: &[u8]) -> Option<&[u8]> {
    let (before, field) = split_last_field(word);
    // The word itself may be a number with spaces in it, such as `10 000`.
    let is_digit_or_space = |byte: &u8| byte.is_ascii_digit() || *byte == b' ';
    if before.is_empty() || word.iter().all(is_digit_or_space) {
        return None;
    }
    // The words `nan` and `infinity` parse as numbers, but do not end in a digit.
    let ends_in_digit = field.last().is_some_and(u8::is_ascii_digit);
    let is_number = ends_in_digit && fast_float2::parse::<f32, _>(field).is_ok();
    is_number.then_some(field)
}

fn unexpected_field(field: &[u8], dimensions: usize) -> Error {
    let found = excerpt(field);
    invalid!("expected a word and {dimensions} numbers, and `{found}` does not fit; mend the row")
}
