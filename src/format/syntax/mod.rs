//! The readers, one for each [`Syntax`](crate::sentence::Syntax). Formats may share one.

pub mod brackets;
pub mod declaration;
pub mod export;
mod leaves;
mod lexer;
mod phrase_numbers;
pub mod spaces;
pub mod tabs;

use super::Dialect;
use super::cursor::{Cursor, Fault};
use super::scan::Marks;
use crate::sentence::Skeleton;

/// How the sentences of a block are found.
pub(super) struct SentenceReader {
    /// The positions that `read` needs from the scan of the block.
    pub marks: Marks,
    pub read: ReadSentence,
    /// Whether reading can go on at the start of this text, which begins a line, after an error.
    pub can_resume_at: fn(&[u8]) -> bool,
}

/// Fills an empty skeleton, which has the dialect's layout, with the sentence at the cursor. Moves
/// the cursor behind it, and returns whether there was anything left to read.
pub(super) type ReadSentence =
    fn(text: &[u8], &mut Cursor, &Dialect, &mut Skeleton) -> Result<bool, Fault>;

impl SentenceReader {
    /// Where to go on after an error at `offset`.
    pub fn next_sentence(&self, text: &[u8], offset: usize) -> usize {
        let line_feeds = memchr::memchr_iter(b'\n', &text[offset..]);
        let mut line_starts = line_feeds.map(|length| offset + length + 1);
        line_starts
            .find(|&start| (self.can_resume_at)(&text[start..]))
            .unwrap_or(text.len())
    }
}
