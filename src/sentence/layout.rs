//! Where a format keeps each column.

use super::Column;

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
    /// The place of the word's number.
    pub id: Option<u8>,
    /// The place of each column, in the order of [`Column::ALL`].
    pub places: [Option<u8>; Column::ALL.len()],
    /// CoNLL-2009 holds some columns twice. `places` has the predicted one and this the gold one,
    /// unless the reader has swapped them.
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
        Self {
            syntax,
            width: first + columns.len() as u8,
            id: None,
            places,
            gold_places: [None; Column::ALL.len()],
            projective_head: None,
        }
    }

    /// A CoNLL layout: the word's number, and then `columns`.
    pub const fn numbered(columns: &[Column]) -> Self {
        Self {
            id: Some(0),
            ..Self::new(Syntax::Tabs, 1, columns)
        }
    }

    /// Adds a column whose gold cell is directly followed by its predicted one.
    pub const fn with_gold_and_predicted(mut self, column: Column, gold_place: u8) -> Self {
        self.gold_places[column as usize] = Some(gold_place);
        self.places[column as usize] = Some(gold_place + 1);
        self
    }

    pub fn swap_gold_and_predicted(&mut self, column: Column) {
        let index = column as usize;
        std::mem::swap(&mut self.places[index], &mut self.gold_places[index]);
    }

    #[inline(always)]
    pub fn place(&self, column: Column) -> Option<usize> {
        self.places[column as usize].map(usize::from)
    }

    #[inline(always)]
    pub fn gold_place(&self, column: Column) -> Option<usize> {
        self.gold_places[column as usize].map(usize::from)
    }

    /// The places of PHEAD and PDEPREL, if there are any.
    pub fn projective_places(&self) -> impl Iterator<Item = usize> + use<> {
        let head = self.projective_head.map(usize::from);
        head.into_iter().flat_map(|head| [head, head + 1])
    }

    pub fn has(&self, column: Column) -> bool {
        self.places[column as usize].is_some()
    }

    /// Whether a cell is [`Layout::blank`].
    ///
    /// Short and blank cells come at random, so a branch on each comparison would often be
    /// mispredicted. The differences are combined into one number instead.
    #[inline(always)]
    pub fn is_blank(&self, cell: &[u8]) -> bool {
        let is_export = self.syntax == Syntax::Export;
        let length = if is_export { "--".len() } else { "_".len() };
        let sign = if is_export { b'-' } else { b'_' };
        let (Some(&first), Some(&last)) = (cell.first(), cell.last()) else {
            return false;
        };
        let differences = (cell.len() ^ length) | usize::from((first ^ sign) | (last ^ sign));
        differences == 0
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
