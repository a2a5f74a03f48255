//! Tokenised text: a sentence a line, and ASCII whitespace between tokens.

use super::SentenceReader;
use crate::format::Dialect;
use crate::format::bytes::{BYTE_ORDER_MARK, is_space};
use crate::format::cursor::{Cursor, Fault};
use crate::format::scan::Marks;
use crate::sentence::{Column, Layout, Skeleton, Span, Syntax};

pub const LAYOUT: Layout = Layout::new(Syntax::Spaces, 0, &[Column::Form]);

pub const READER: SentenceReader = SentenceReader {
    marks: Marks::Words,
    read,
    can_resume_at: |_| true,
};

/// The end of the last whole line.
pub fn boundary(text: &[u8]) -> Option<usize> {
    memchr::memrchr(b'\n', text).map(|line_feed| line_feed + 1)
}

/// The start of the last token.
///
/// The rest of the line must keep a token. Otherwise it would be skipped as blank, and the
/// sentence would never end.
pub fn boundary_inside_line(text: &[u8]) -> Option<usize> {
    let last_space = text
        .array_windows()
        .rposition(|&[byte, next]| is_space(byte) && !is_space(next))?;
    Some(last_space + 1)
}

/// Reads the next line that has tokens.
fn read(
    text: &[u8],
    cursor: &mut Cursor,
    _: &Dialect,
    sentence: &mut Skeleton,
) -> Result<bool, Fault> {
    while let Some(&first_word) = cursor.scan.marks.get(cursor.mark) {
        let mut start = line_start(text, first_word as usize);
        let end = cursor.scan.line_end(first_word as usize);
        take_words_before(end, cursor, &mut sentence.cells);
        if text[start..].starts_with(BYTE_ORDER_MARK) {
            // The scan took the byte order mark for the first word, or for a part of it.
            start += BYTE_ORDER_MARK.len();
            sentence.cells[0].start = start as u32;
            sentence.cells.retain(|word| word.start < word.end);
        }
        if !sentence.cells.is_empty() {
            sentence.tokens.extend(0..sentence.cells.len() as u32);
            sentence.extent = Span::new(start, end);
            sentence.ending = if end < text.len() { "\n" } else { "" };
            return Ok(true);
        }
    }
    Ok(false)
}

/// Moves the words up to `line_end` into `words`, which must be empty. Each word has two marks.
#[inline(always)]
fn take_words_before(line_end: usize, cursor: &mut Cursor, words: &mut Vec<Span>) {
    let (pairs, _) = cursor.scan.marks[cursor.mark..].as_chunks();
    let ahead = pairs.iter().map(|&[start, end]| Span { start, end });
    words.extend(ahead.take_while(|word| word.end as usize <= line_end));
    cursor.mark += 2 * words.len();
}

#[inline(always)]
fn line_start(text: &[u8], position: usize) -> usize {
    text[..position]
        .iter()
        .rposition(|&byte| byte == b'\n')
        .map_or(0, |line_feed| line_feed + 1)
}
