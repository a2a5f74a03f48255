//! Tokenised text, which a file is taken for if it shows no other format.

use crate::format::Format;
use crate::format::description::{Columns, Description};
use crate::format::syntax::spaces;

impl Format {
    /// One sentence a line, with whitespace between tokens.
    pub const TEXT: Self = Self::new(&DESCRIPTION);
}

static DESCRIPTION: Description = Description {
    name: "text",
    aliases: &["txt"],
    summary: "One sentence a line, with whitespace between tokens",
    // Treebanks are often named `.txt` too.
    extensions: &[],
    recognition: None,
    columns: Columns::Fixed(spaces::LAYOUT),
    header: None,
    boundary: spaces::boundary,
    boundary_inside_sentence: Some(spaces::boundary_inside_line),
    rewrite: None,
    reader: spaces::READER,
};
