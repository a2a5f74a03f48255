//! CoNLL-X, which has a projective arc where CoNLL-U has DEPS and MISC.

use crate::format::bytes::number;
use crate::format::description::{Columns, Description};
use crate::format::detect::{Evidence, FirstLines, Recognition};
use crate::format::syntax::tabs;
use crate::format::{Dialect, Format};
use crate::sentence::{Column, Layout};
use crate::{Error, Result};
use Column::{Deprel, Feats, Form, Head, Lemma, Upos, Xpos};

impl Format {
    /// CoNLL-X.
    pub const CONLLX: Self = Self::new(&DESCRIPTION);
}

static DESCRIPTION: Description = Description {
    name: "conllx",
    aliases: &["conll-x", "conll"],
    summary: "CoNLL-X",
    extensions: &["conllx"],
    recognition: Some(Recognition {
        evidence,
        count_own_lines: tabs::count_own_lines,
    }),
    columns: Columns::Inferred(dialect),
    header: None,
    boundary: tabs::boundary,
    boundary_inside_sentence: None,
    rewrite: None,
    reader: tabs::READER,
};

// The places of some cells in a row, from 0.
const POSTAG: usize = 4;
const HEAD: usize = 6;
const PHEAD: usize = 8;

const FULL_WIDTH: usize = 10;
/// The width of a parser's input, which may end before HEAD.
const WITHOUT_ARCS: usize = HEAD;
/// The width of a treebank that ends before PHEAD.
const WITHOUT_PROJECTIVE_ARCS: usize = PHEAD;

const LAYOUT: Layout = Layout {
    width: FULL_WIDTH as u8,
    projective_head: Some(PHEAD as u8),
    ..Layout::numbered(&[Form, Lemma, Upos, Xpos, Feats, Head, Deprel])
};

fn evidence(lines: &FirstLines<'_>) -> Option<Evidence> {
    let row = &lines.numbered_row;
    let fits = match row.len() {
        WITHOUT_ARCS | WITHOUT_PROJECTIVE_ARCS => true,
        // CoNLL-U is as wide, but has no plain number in this cell.
        FULL_WIDTH => row[PHEAD].parse::<u32>().is_ok(),
        _ => false,
    };
    fits.then_some(Evidence::Width)
}

fn dialect(head: &[u8]) -> Result<Dialect> {
    let layout = match tabs::first_rows(head).next().map(|row| row.len()) {
        Some(width @ (WITHOUT_ARCS | WITHOUT_PROJECTIVE_ARCS)) => short_layout(head, width)?,
        _ => LAYOUT,
    };
    Ok(Dialect::with_layout(Format::CONLLX, layout))
}

/// The first `width` columns. Heads in the wrong place show that a file has some other selection.
fn short_layout(head: &[u8], width: usize) -> Result<Layout> {
    let rows: Vec<_> = tabs::first_rows(head)
        .filter(|row| row.len() == width)
        .collect();
    let has_early_heads = (POSTAG..HEAD).any(|place| has_heads_at(place, &rows));
    let first_head = rows.first().and_then(|row| row.get(HEAD));
    if has_early_heads || first_head.is_some_and(|cell| !may_be_head(cell)) {
        return Err(Error::invalid(
            format!("these {width} columns are not the first of CoNLL-X"),
            "name them in a first line such as \
             `# global.columns = ID FORM LEMMA UPOS HEAD DEPREL`, and give [format=conllup]",
        ));
    }
    let columns_after_id = &Column::ALL[..width - 1];
    Ok(Layout::numbered(columns_after_id))
}

/// Whether every cell at this place may be a head, and one of them is the root.
fn has_heads_at(place: usize, rows: &[Vec<&[u8]>]) -> bool {
    rows.iter().all(|row| may_be_head(row[place])) && rows.iter().any(|row| row[place] == b"0")
}

fn may_be_head(cell: &[u8]) -> bool {
    number(cell).is_some() || matches!(cell, b"_" | b"-1")
}
