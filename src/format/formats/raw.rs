//! Running text, which is tokenised and then read as plain text.

use crate::format::Format;
use crate::format::description::{Columns, Description};
use crate::format::syntax::{spaces, tabs};
use crate::format::tokenize::{last_sure_sentence_end, tokenize};

impl Format {
    /// Running text, to be split into sentences and tokens.
    pub const RAW: Self = Self::new(&DESCRIPTION);
}

static DESCRIPTION: Description = Description {
    name: "raw",
    aliases: &[],
    summary: "Running text, to be split into sentences and tokens",
    extensions: &[],
    recognition: None,
    columns: Columns::Fixed(spaces::LAYOUT),
    header: None,
    boundary,
    boundary_inside_sentence: None,
    rewrite: Some(|block| Ok(tokenize(block))),
    reader: spaces::READER,
};

/// Cuts at a blank line or a full stop, which end a sentence anyway. Text that has neither is cut
/// at a line end or a space, which adds a sentence end.
fn boundary(text: &[u8]) -> Option<usize> {
    tabs::boundary(text)
        .or_else(|| last_sure_sentence_end(text))
        .or_else(|| spaces::boundary(text))
        .or_else(|| spaces::boundary_inside_line(text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_ends_at_the_surest_boundary() {
        for (text, block) in [
            ("One\n\nTwo words. Three\nfour five", "One\n\n"),
            ("Two words. Three\nfour five", "Two words. "),
            ("Three\nfour five", "Three\n"),
            ("four five", "four "),
        ] {
            assert_eq!(boundary(text.as_bytes()), Some(block.len()));
        }
    }
}
