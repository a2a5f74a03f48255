//! CoNLL-U Plus, in which the first line names the columns.

use crate::Result;
use crate::format::description::{Columns, Description};
use crate::format::detect::{Evidence, FirstLines, Recognition};
use crate::format::syntax::{declaration, tabs};
use crate::format::{Dialect, Format};

impl Format {
    /// CoNLL-U Plus, with a `# global.columns` line.
    pub const CONLLUP: Self = Self::new(&DESCRIPTION);
}

static DESCRIPTION: Description = Description {
    name: "conllup",
    aliases: &["conllu-plus", "conll-u-plus"],
    summary: "CoNLL-U Plus, with a `# global.columns` line",
    extensions: &["conllup"],
    recognition: Some(Recognition {
        evidence,
        count_own_lines: tabs::count_own_lines,
    }),
    columns: Columns::Declared(dialect),
    header: Some(declaration::line_for),
    boundary: tabs::boundary,
    boundary_inside_sentence: None,
    rewrite: None,
    reader: tabs::READER,
};

fn evidence(lines: &FirstLines<'_>) -> Option<Evidence> {
    let first = lines.comments.first()?;
    declaration::declares_columns(first.as_bytes()).then_some(Evidence::Declaration)
}

fn dialect(head: &[u8]) -> Result<Dialect> {
    let layout = declaration::declared_layout(head)?;
    Ok(Dialect::with_layout(Format::CONLLUP, layout))
}
