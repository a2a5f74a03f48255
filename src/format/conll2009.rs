//! CoNLL-2009, which has a gold and a predicted column for the lemma, the tag, the morphology and the arc.

use super::conll::{CONLLU, first_rows};
use super::number;
use crate::sentence::{Column, Layout, Skeleton};
use crate::{Result, invalid};

/// Its one tag counts as XPOS. Any number of APRED columns may follow these.
const LAYOUT: Layout = Layout {
    width: 14,
    places: [
        Some(1),
        Some(3),
        None,
        Some(5),
        Some(7),
        Some(9),
        Some(11),
        None,
        None,
    ],
    gold_places: [
        None,
        Some(2),
        None,
        Some(4),
        Some(6),
        Some(8),
        Some(10),
        None,
        None,
    ],
    ..CONLLU
};
/// A file for parsing alone may end with PDEPREL.
pub const FEWEST_COLUMNS: usize = 12;

/// What a tagger predicts, each with the place of its gold cell. The predicted cell is the next.
const TAGGED: [(Column, usize); 3] = [(Column::Lemma, 2), (Column::Xpos, 4), (Column::Feats, 6)];

/// The layout of a file that begins like this.
pub fn layout(head: &[u8]) -> Result<Layout> {
    let Some(row) = first_rows(head).next() else {
        return Ok(LAYOUT);
    };
    if is_conll2008(&row) {
        return Err(invalid!(
            "this is CoNLL-2008, which is not read; make CoNLL-X of it with \
             `awk -v OFS='\\t' 'NF {{ $0 = $1 OFS $6 OFS $7 OFS $8 OFS $8 OFS \"_\" OFS $9 OFS $10 }} 1'`"
        ));
    }
    let width = if (FEWEST_COLUMNS..14).contains(&row.len()) {
        row.len() as u8
    } else {
        LAYOUT.width
    };
    Ok(Layout { width, ..LAYOUT })
}

pub fn is_conll2008(row: &[&[u8]]) -> bool {
    let is_relation = |cell: &[u8]| cell.iter().any(u8::is_ascii_alphabetic);
    let has_arc = row.len() > 10 && number(row[8]).is_some() && is_relation(row[9]);
    // SPLIT_FORM, SPLIT_LEMMA and PPOSS mostly repeat the word, its lemma and a tag. CoNLL-2009 repeats the lemma
    // in PLEMMA instead.
    let repeats_word =
        row.len() >= 8 && row[5..7] == row[1..3] && row[2].iter().any(u8::is_ascii_lowercase);
    has_arc || (repeats_word && row[3..5].contains(&row[7]) && row[3] != row[2])
}

/// For each of [`TAGGED`], whether the predicted column is the one to read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Predicted([bool; 3]);

impl Predicted {
    const ALL: Self = Self([true; 3]);

    pub fn in_head(head: &[u8]) -> Self {
        let rows = first_rows(head).filter(|row| row.len() >= FEWEST_COLUMNS);
        rows.map(|row| Self::in_row(|place| row[place]))
            .fold(Self::default(), Self::or)
    }

    pub fn or(self, other: Self) -> Self {
        Self(std::array::from_fn(|index| self.0[index] || other.0[index]))
    }

    /// Once a tagger has been at work, even a blank cell is its prediction.
    ///
    /// A tag or morphology that equals the gold one proves less, since a step writes to both places.
    #[inline]
    fn in_row<'a>(cell: impl Fn(usize) -> &'a [u8]) -> Self {
        let mut found = Self::default();
        for (index, (column, gold)) in TAGGED.into_iter().enumerate() {
            let predicted = cell(gold + 1);
            found.0[index] = !matches!(predicted, b"" | b"_");
            if found.0[index] && (column == Column::Lemma || predicted != cell(gold)) {
                return Self::ALL;
            }
        }
        found
    }

    /// Has a sentence read its gold columns where neither the file nor the sentence has predictions.
    pub fn choose_columns(self, text: &[u8], sentence: &mut Skeleton) {
        if self == Self::ALL {
            return;
        }
        let in_row = |&first: &u32| {
            Self::in_row(|place| &text[sentence.cells[first as usize + place].range()])
        };
        let predicted = sentence.tokens.iter().map(in_row).fold(self, Self::or);
        let Layout {
            places,
            gold_places,
            ..
        } = &mut sentence.layout;
        for ((column, _), is_predicted) in TAGGED.into_iter().zip(predicted.0) {
            if !is_predicted {
                std::mem::swap(
                    &mut places[column as usize],
                    &mut gold_places[column as usize],
                );
            }
        }
    }
}
