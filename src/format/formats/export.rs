//! NEGRA export, the format of the German treebanks with crossing branches.

use crate::format::Format;
use crate::format::description::{Columns, Description};
use crate::format::detect::{Evidence, FirstLines, Recognition};
use crate::format::syntax::export;

impl Format {
    /// NEGRA export, format 3 or 4.
    pub const EXPORT: Self = Self::new(&DESCRIPTION);
}

static DESCRIPTION: Description = Description {
    name: "export",
    aliases: &["negra"],
    summary: "NEGRA export, format 3 or 4",
    extensions: &["export", "negra"],
    recognition: Some(Recognition {
        evidence,
        count_own_lines,
    }),
    // The reader changes to format 4 for each sentence that has lemmas.
    columns: Columns::Fixed(export::FORMAT_3),
    header: None,
    boundary: export::boundary,
    boundary_inside_sentence: None,
    rewrite: None,
    reader: export::READER,
};

fn evidence(lines: &FirstLines<'_>) -> Option<Evidence> {
    let line = lines.comments.iter().position(|line| has_keyword(line))?;
    Some(Evidence::Comment { line })
}

fn has_keyword(line: &str) -> bool {
    let first_word = line.split_whitespace().next();
    matches!(first_word, Some("#BOS" | "#FORMAT" | "#BOT"))
}

fn count_own_lines(lines: &[&str]) -> usize {
    lines.iter().filter(|line| is_own_line(line)).count()
}

fn is_own_line(line: &str) -> bool {
    line.starts_with(['#', '%']) || line.split_whitespace().count() >= export::FEWEST_FIELDS
}
