//! CoNLL-U, the format of Universal Dependencies.

use crate::Result;
use crate::format::description::{Columns, Description};
use crate::format::detect::{Evidence, FirstLines, Recognition};
use crate::format::syntax::{declaration, tabs};
use crate::format::{Dialect, Format};
use crate::sentence::{Column, Layout};

impl Format {
    /// CoNLL-U.
    pub const CONLLU: Self = Self::new(&DESCRIPTION);
}

static DESCRIPTION: Description = Description {
    name: "conllu",
    aliases: &["conll-u"],
    summary: "CoNLL-U",
    extensions: &["conllu"],
    recognition: Some(Recognition {
        evidence,
        count_own_lines: tabs::count_own_lines,
    }),
    columns: Columns::Declared(dialect),
    header: None,
    boundary: tabs::boundary,
    boundary_inside_sentence: None,
    rewrite: None,
    reader: tabs::READER,
};

const LAYOUT: Layout = Layout::numbered(&Column::ALL);

/// A numbered line with fewer cells than this is more likely to be text than a broken row.
const FEWEST_CELLS: usize = 4;

fn evidence(lines: &FirstLines<'_>) -> Option<Evidence> {
    if let Some(line) = lines.comments.iter().position(|line| is_metadata(line)) {
        return Some(Evidence::Comment { line });
    }
    // A broken row counts too. The reader then says what is wrong, where text would have its
    // columns counted as words.
    let is_row =
        lines.numbered_row.len() >= FEWEST_CELLS || has_spaces_for_tabs(lines.body.first()?);
    is_row.then_some(Evidence::Resemblance)
}

fn is_metadata(comment: &str) -> bool {
    let words: Vec<&str> = comment.split_whitespace().collect();
    matches!(
        words[..],
        ["#", "sent_id" | "text", "=", ..] | ["#", "newdoc" | "newpar", ..]
    )
}

/// Whether this is the first row of a sentence, after an editor has turned its tabs into spaces.
fn has_spaces_for_tabs(line: &str) -> bool {
    let cells: Vec<&str> = line.split_whitespace().collect();
    cells.len() >= usize::from(LAYOUT.width) && cells.starts_with(&["1"]) && cells.contains(&"_")
}

/// A file that declares other columns than the usual ten is CoNLL-U Plus.
fn dialect(head: &[u8]) -> Result<Dialect> {
    if declaration::declares_columns(head) {
        let layout = declaration::declared_layout(head)?;
        if layout != LAYOUT {
            return Ok(Dialect::with_layout(Format::CONLLUP, layout));
        }
    }
    Ok(Dialect::with_layout(Format::CONLLU, LAYOUT))
}
