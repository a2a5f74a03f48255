//! Tokenised text: a sentence a line, and ASCII whitespace between tokens.

use super::{BYTE_ORDER_MARK, Cursor, is_space};
use crate::sentence::{Column, Layout, Skeleton, Span, Syntax};

pub const LAYOUT: Layout = Layout::new(Syntax::Spaces, 0, &[Column::Form]);

pub fn boundary(text: &[u8]) -> Option<usize> {
    memchr::memrchr(b'\n', text).map(|line_feed| line_feed + 1)
}

/// The start of the last token. Cutting there leaves the line's end with a token, so it is not taken for blank.
pub fn boundary_inside_line(text: &[u8]) -> Option<usize> {
    text.windows(2)
        .rposition(|pair| is_space(pair[0]) && !is_space(pair[1]))
        .map(|space| space + 1)
}

/// Reads the next line that has tokens. Returns whether there was one.
pub fn read(text: &[u8], cursor: &mut Cursor, sentence: &mut Skeleton) -> bool {
    while let Some(&first) = cursor.scan.marks.get(cursor.mark) {
        let end = cursor.scan.line_end(first as usize);
        let words = cursor.scan.marks[cursor.mark..]
            .as_chunks()
            .0
            .iter()
            .map(|&[start, end]| Span { start, end });
        sentence
            .cells
            .extend(words.take_while(|word| word.end as usize <= end));
        cursor.mark += 2 * sentence.cells.len();
        let mut start = text[..first as usize]
            .iter()
            .rposition(|&byte| byte == b'\n')
            .map_or(0, |at| at + 1);
        if text[start..].starts_with(BYTE_ORDER_MARK) {
            start += BYTE_ORDER_MARK.len();
            sentence.cells[0].start = start as u32;
            sentence.cells.retain(|word| word.start < word.end);
        }
        if !sentence.cells.is_empty() {
            sentence.tokens.extend(0..sentence.cells.len() as u32);
            sentence.extent = Span::new(start, end);
            sentence.ending = if end < text.len() { "\n" } else { "" };
            return true;
        }
    }
    false
}
