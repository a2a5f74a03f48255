//! CoNLL-2009, which has a gold and a predicted column for the lemma, tag, morphology and arc.

use crate::format::bytes::number;
use crate::format::cursor::{Cursor, Fault};
use crate::format::description::{Columns, Description};
use crate::format::detect::{Evidence, FirstLines, Recognition};
use crate::format::syntax::SentenceReader;
use crate::format::syntax::tabs::{self, ExtraCells};
use crate::format::{Dialect, Format};
use crate::sentence::{Column, ColumnSet, Layout, Skeleton};
use crate::{Result, invalid};

impl Format {
    /// CoNLL-2009.
    pub const CONLL2009: Self = Self::new(&DESCRIPTION);
}

static DESCRIPTION: Description = Description {
    name: "conll2009",
    aliases: &["conll09", "conll-2009"],
    summary: "CoNLL-2009",
    extensions: &["conll09", "conll2009"],
    recognition: Some(Recognition {
        evidence,
        count_own_lines: tabs::count_own_lines,
    }),
    columns: Columns::Inferred(dialect),
    header: None,
    boundary: tabs::boundary,
    boundary_inside_sentence: None,
    rewrite: None,
    reader: SentenceReader {
        read,
        ..tabs::READER
    },
};

// The places of the gold cells in a row, from 0. Each is followed by its predicted cell.
const LEMMA: u8 = 2;
const POS: u8 = 4;
const FEAT: u8 = 6;
const HEAD: u8 = 8;
const DEPREL: u8 = 10;

/// A file for parsing alone may end with PDEPREL.
const FEWEST_COLUMNS: usize = 12;
/// FILLPRED and PRED follow PDEPREL. Any number of APRED columns may follow those.
const FIXED_COLUMNS: usize = 14;

/// The format's one tag counts as XPOS.
const LAYOUT: Layout = Layout {
    width: FIXED_COLUMNS as u8,
    ..Layout::numbered(&[Column::Form])
        .with_gold_and_predicted(Column::Lemma, LEMMA)
        .with_gold_and_predicted(Column::Xpos, POS)
        .with_gold_and_predicted(Column::Feats, FEAT)
        .with_gold_and_predicted(Column::Head, HEAD)
        .with_gold_and_predicted(Column::Deprel, DEPREL)
};

/// The columns that a tagger predicts, each with the place of its gold cell.
const TAGGED: [(Column, u8); 3] = [
    (Column::Lemma, LEMMA),
    (Column::Xpos, POS),
    (Column::Feats, FEAT),
];
const ALL_TAGGED: ColumnSet = ColumnSet::EMPTY
    .with(Column::Lemma)
    .with(Column::Xpos)
    .with(Column::Feats);

fn evidence(lines: &FirstLines<'_>) -> Option<Evidence> {
    let cells = lines.numbered_row.iter();
    let row: Vec<&[u8]> = cells.map(|cell| cell.as_bytes()).collect();
    // CoNLL-2008 is claimed so that `dialect` can say how to convert it.
    if is_conll2008(&row) {
        return Some(Evidence::Content);
    }
    (row.len() >= FEWEST_COLUMNS).then_some(Evidence::Width)
}

fn dialect(head: &[u8]) -> Result<Dialect> {
    let mut predicted = ColumnSet::EMPTY;
    for row in tabs::first_rows(head).filter(|row| row.len() >= FEWEST_COLUMNS) {
        predicted = predicted.union(predicted_in_row(|place| row[place]));
    }
    Ok(Dialect {
        format: Format::CONLL2009,
        layout: layout(head)?,
        predicted,
    })
}

fn layout(head: &[u8]) -> Result<Layout> {
    let Some(row) = tabs::first_rows(head).next() else {
        return Ok(LAYOUT);
    };
    if is_conll2008(&row) {
        return Err(invalid!(
            "this is CoNLL-2008, which is not read; make CoNLL-X of it with \
             `awk -v OFS='\\t' \
             'NF {{ $0 = $1 OFS $6 OFS $7 OFS $8 OFS $8 OFS \"_\" OFS $9 OFS $10 }} 1'`"
        ));
    }
    let mut layout = LAYOUT;
    if (FEWEST_COLUMNS..FIXED_COLUMNS).contains(&row.len()) {
        layout.width = row.len() as u8;
    }
    Ok(layout)
}

/// Whether the cells make sense under the column names of CoNLL-2008.
fn is_conll2008(row: &[&[u8]]) -> bool {
    let Some((first_cells, later_cells)) = row.split_first_chunk() else {
        return false;
    };
    let [_, form, lemma, gpos, ppos, split_form, split_lemma, pposs] = *first_cells;
    // CoNLL-2009 has PHEAD, which has no letters, in the place of this relation.
    if let [head, deprel, _pred, ..] = later_cells
        && number(head).is_some()
        && deprel.iter().any(u8::is_ascii_alphabetic)
    {
        return true;
    }
    // The split columns mostly repeat the word, its lemma and a tag. CoNLL-2009 repeats the lemma
    // in the place of GPOS instead.
    let repeats_word = split_form == form && split_lemma == lemma;
    let repeats_tag = pposs == gpos || pposs == ppos;
    repeats_word && repeats_tag && lemma.iter().any(u8::is_ascii_lowercase) && gpos != lemma
}

/// The columns that one row shows to have predictions. `cell` gives the row's cell at a place.
///
/// One sure prediction shows that a tagger has run, and then even its blank cells are predictions.
/// A tag or morphology that equals the gold one is not sure, since a step writes to both cells.
#[inline]
fn predicted_in_row<'a>(cell: impl Fn(usize) -> &'a [u8]) -> ColumnSet {
    let mut filled = ColumnSet::EMPTY;
    for (column, gold_place) in TAGGED {
        let gold_place = usize::from(gold_place);
        let predicted = cell(gold_place + 1);
        if matches!(predicted, b"" | b"_") {
            continue;
        }
        if column == Column::Lemma || predicted != cell(gold_place) {
            return ALL_TAGGED;
        }
        filled = filled.with(column);
    }
    filled
}

fn read(
    text: &[u8],
    cursor: &mut Cursor,
    dialect: &Dialect,
    sentence: &mut Skeleton,
) -> Result<bool, Fault> {
    let found = tabs::read_rows(text, cursor, ExtraCells::Allowed, sentence)?;
    if dialect.predicted != ALL_TAGGED && !sentence.tokens.is_empty() {
        fall_back_to_gold(text, dialect.predicted, sentence);
    }
    Ok(found)
}

/// Has a sentence read the gold cells of each column for which neither it nor its file has
/// predictions.
fn fall_back_to_gold(text: &[u8], predicted_in_file: ColumnSet, sentence: &mut Skeleton) {
    let mut predicted = predicted_in_file;
    for &first_cell in &sentence.tokens {
        let cell = |place: usize| &text[sentence.cells[first_cell as usize + place].range()];
        predicted = predicted.union(predicted_in_row(cell));
    }
    for (column, _) in TAGGED {
        if !predicted.contains(column) {
            sentence.layout.swap_gold_and_predicted(column);
        }
    }
}
