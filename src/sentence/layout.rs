//! The columns that a token can have, and where a format keeps them.

use std::fmt;

/// A kind of annotation on a token.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Column {
    /// The word.
    Form,
    /// Its dictionary form.
    Lemma,
    /// The coarse tag.
    Upos,
    /// The treebank's own tag, which in a tree is the preterminal.
    Xpos,
    /// Morphology, as `|`-separated items.
    Feats,
    /// The number of the head word.
    Head,
    /// The relation to the head, or the edge label in NEGRA export.
    Deprel,
    /// Enhanced dependencies.
    Deps,
    /// Anything else, as `|`-separated items.
    Misc,
}

impl Column {
    /// Every column, in the order of CoNLL-U.
    pub const ALL: [Self; 9] = {
        use Column::*;
        [Form, Lemma, Upos, Xpos, Feats, Head, Deprel, Deps, Misc]
    };

    /// The name that CoNLL-U gives it.
    pub fn name(self) -> &'static str {
        [
            "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC",
        ][self as usize]
    }
}

impl fmt::Display for Column {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// What separates cells, and so what has to be escaped inside one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Syntax {
    #[default]
    Tabs,
    Spaces,
    Brackets,
    Export,
}

/// For each column, its place among a token's cells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Layout {
    pub syntax: Syntax,
    /// The number of cells.
    pub width: u8,
    pub id: Option<u8>,
    pub places: [Option<u8>; Column::ALL.len()],
    /// CoNLL-2009 holds some columns twice. `places` has the predicted one and this the gold one, unless the
    /// reader has swapped them.
    pub gold_places: [Option<u8>; Column::ALL.len()],
    /// The place of CoNLL-X's PHEAD, which PDEPREL follows.
    pub projective_head: Option<u8>,
}

impl Layout {
    /// A layout whose cells are `columns`, from the cell `first` on.
    pub const fn new(syntax: Syntax, first: u8, columns: &[Column]) -> Self {
        let mut places = [None; Column::ALL.len()];
        let mut index = 0;
        while index < columns.len() {
            places[columns[index] as usize] = Some(first + index as u8);
            index += 1;
        }
        let gold_places = [None; Column::ALL.len()];
        Self {
            syntax,
            width: first + index as u8,
            id: None,
            places,
            gold_places,
            projective_head: None,
        }
    }

    pub fn projective_places(&self) -> impl Iterator<Item = u8> + use<> {
        self.projective_head
            .into_iter()
            .flat_map(|head| [head, head + 1])
    }

    pub fn has(&self, column: Column) -> bool {
        self.places[column as usize].is_some()
    }

    /// It does not branch on the cell, since short and blank ones come at random.
    #[inline(always)]
    pub fn is_blank(&self, cell: &[u8]) -> bool {
        let (length, sign) = if self.syntax == Syntax::Export {
            (2, b'-')
        } else {
            (1, b'_')
        };
        let (Some(&first), Some(&last)) = (cell.first(), cell.last()) else {
            return false;
        };
        (cell.len() ^ length) | usize::from((first ^ sign) | (last ^ sign)) == 0
    }

    /// What the format writes in a cell that has no value.
    pub fn blank(&self) -> &'static str {
        if self.syntax == Syntax::Export {
            "--"
        } else {
            "_"
        }
    }
}
