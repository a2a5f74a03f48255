//! word2vec's binary form: a header line, and then for each word the word, a space and its `f32`s.

use super::{Rows, Shape, decode_word, ensure_finite, text};
use crate::limits::MAX_TOKEN_BYTES;
use crate::{Result, Source, invalid};
use std::io::{BufRead, Read};

/// How far behind the header to look for control characters, which no text file has.
const SAMPLE_BYTES: usize = 4096;

pub(super) struct Header {
    pub shape: Shape,
    /// The length in bytes, with the line feed.
    pub length: usize,
}

/// The header of a file that begins with these bytes, if the file is binary.
///
/// The text form has the same header, so only the rows tell them apart. A text file whose first row
/// is faulty must still be read as text, so that its error names the fault.
pub(super) fn detect(head: &[u8]) -> Option<Header> {
    let first_line = head.split_inclusive(|&byte| byte == b'\n').next()?;
    let shape = Shape::of(first_line).ok()?;
    let length = first_line.len();
    let body = &head[length..];
    let is_binary = shape.has_header()
        && !begins_with_text_row(body, shape.dimensions)
        && has_binary_bytes(body.trim_ascii_start(), shape.dimensions);
    is_binary.then_some(Header { shape, length })
}

fn begins_with_text_row(body: &[u8], dimensions: usize) -> bool {
    let first_row = body
        .split(|byte| matches!(byte, b'\r' | b'\n'))
        .find(|line| !line.trim_ascii().is_empty())
        .unwrap_or_default();
    text::parse_row(first_row, &mut vec![0.0; dimensions]).is_ok()
}

fn has_binary_bytes(body: &[u8], dimensions: usize) -> bool {
    let is_unprintable = |byte: &u8| !byte.is_ascii_graphic() && !byte.is_ascii_whitespace();
    let is_control = |byte: &u8| byte.is_ascii() && is_unprintable(byte);
    if body.iter().take(SAMPLE_BYTES).any(is_control) {
        return true;
    }
    // Words may have bytes outside ASCII, so those count only where the first vector would be.
    let from_first_space = body.iter().skip_while(|&&byte| byte != b' ');
    let mut first_vector = from_first_space.take(1 + size_of::<f32>() * dimensions);
    first_vector.any(is_unprintable)
}

/// Reads the rows that follow the header.
pub(super) fn read(mut stream: impl BufRead, shape: Shape, source: &Source) -> Result<Rows> {
    let mut rows = Rows::new(shape);
    let mut word = Vec::new();
    let mut vector = vec![0f32; shape.dimensions];
    while read_word(&mut stream, &mut word)? {
        let number = rows.rows_read + 1;
        stream
            .read_exact(bytemuck::cast_slice_mut(&mut vector))
            .map_err(|_| invalid!("the file ends inside row {number}; get a whole copy"))?;
        add_row(&mut rows, word.trim_ascii(), &vector, source)
            .map_err(|error| error.at(format!("row {number}")))?;
    }
    Ok(rows)
}

/// Replaces `word` with the next word and the blanks around it. Returns false at the file's end.
fn read_word(stream: &mut impl BufRead, word: &mut Vec<u8>) -> Result<bool> {
    word.clear();
    let mut limited = stream.by_ref().take(MAX_TOKEN_BYTES as u64);
    limited.read_until(b' ', word)?;
    if !word.trim_ascii().is_empty() {
        return Ok(true);
    }
    match stream.fill_buf()?.first() {
        // Some writers end each row with a line feed, so blanks may follow the last row.
        None => return Ok(false),
        // The space that was read is itself the word, and this one is the separator.
        Some(b' ') => stream.consume(1),
        Some(_) => {}
    }
    Ok(true)
}

fn add_row(rows: &mut Rows, word: &[u8], vector: &[f32], source: &Source) -> Result<()> {
    let utf8 = source.encoding().decode_word(word)?;
    ensure_finite(vector)?;
    rows.push(&decode_word(&utf8)?, vector);
    Ok(())
}
