//! Where edits go: the cells of the input, their gold twins, and columns that the format lacks.

use super::copy::PADDING;
use super::{Column, Sentence, Span, append, escape};
use std::ops::Range;

/// One cell to replace. Its new value goes to the end of the text.
pub(super) struct Edit<'a> {
    pub text: &'a mut String,
    pub token: usize,
    pub old: Span,
}

impl Sentence {
    /// Replaces the spans of a column, and of its gold twin if it has one.
    #[inline(always)]
    pub(super) fn update(
        &mut self,
        tokens: Range<usize>,
        column: Column,
        mut new: impl FnMut(Edit<'_>) -> Span,
    ) {
        self.edited_columns |= 1 << column as u8;
        let Some(mut place) = self.layout().places[column as usize] else {
            return self.update_outside(tokens, column, &mut new);
        };
        let mut twin = self.layout().gold_places[column as usize];
        self.column_cells_mut();
        let (text, cells) = (&mut self.text, &mut self.edited[..]);
        loop {
            for (token, &first) in tokens.clone().zip(&self.skeleton.tokens[tokens.clone()]) {
                let cell = &mut cells[first as usize + usize::from(place)];
                *cell = new(Edit {
                    text,
                    token,
                    old: *cell,
                });
            }
            let Some(next) = twin.take() else { return };
            place = next;
        }
    }

    #[inline(never)]
    fn update_outside(
        &mut self,
        tokens: Range<usize>,
        column: Column,
        new: &mut dyn FnMut(Edit<'_>) -> Span,
    ) {
        self.has_outside_columns = true;
        let added = &mut self.added[column as usize];
        added.extend(self.supplied[column as usize].iter().skip(added.len()));
        added.resize(self.skeleton.tokens.len(), Span::default());
        for token in tokens {
            added[token] = new(Edit {
                text: &mut self.text,
                token,
                old: added[token],
            });
        }
    }

    /// Lets the last edits be copied by whole windows too.
    #[inline]
    pub(super) fn pad(&mut self) {
        self.text.push_str(PADDING);
    }

    /// Takes a column from outside the cells, one value a token.
    pub(crate) fn supply<'a>(&mut self, column: Column, values: impl Iterator<Item = &'a str>) {
        self.has_outside_columns = true;
        let spans = values.map(|value| append(&mut self.text, |text| text.push_str(value)));
        self.supplied[column as usize].clear();
        self.supplied[column as usize].extend(spans);
    }

    /// If the place of a CoNLL-2009 column that is not read is blank throughout, copies the one that is read there.
    ///
    /// Never the other way round, which would pass gold values off as predictions.
    #[inline]
    pub(crate) fn fill_twin(&mut self, column: Column) {
        let is_blank = |twin| {
            self.skeleton
                .is_blank_at(twin, self.cells(), self.text.as_bytes())
        };
        if self.layout().gold_places[column as usize].is_some_and(is_blank) {
            self.copy_to_twin(column);
        }
    }

    pub(super) fn copy_to_twin(&mut self, column: Column) {
        let layout = self.layout();
        let (Some(from), Some(to)) = (
            layout.places[column as usize],
            layout.gold_places[column as usize],
        ) else {
            return;
        };
        for token in self.tokens() {
            let row = self.skeleton.tokens[token] as usize;
            self.cells_mut()[row + usize::from(to)] = self.cells()[row + usize::from(from)];
        }
    }

    /// Whether a step has set this column, to a new value or not.
    pub(crate) fn is_edited(&self, column: Column) -> bool {
        self.edited_columns >> column as u8 & 1 == 1
    }

    /// The place among a token's cells, if all edits are to one such place. Writing then need not search for them.
    pub(super) fn only_edited_place(&self) -> Option<usize> {
        let column = self
            .edited_columns
            .is_power_of_two()
            .then(|| self.edited_columns.trailing_zeros() as usize)?;
        self.layout()
            .places
            .get(column)?
            .filter(|_| self.layout().gold_places[column].is_none())
            .map(usize::from)
    }

    /// The columns that a step has set although the format lacks them.
    pub(crate) fn added_columns(&self) -> impl Iterator<Item = Column> + '_ {
        let candidates = if self.has_outside_columns {
            &Column::ALL[..]
        } else {
            &[]
        };
        candidates
            .iter()
            .copied()
            .filter(|&column| !self.added[column as usize].is_empty())
    }

    /// For edits that are not simply to a column of a token.
    #[inline]
    pub(super) fn cells_mut(&mut self) -> &mut [Span] {
        self.edited_columns |= 1 << Column::ALL.len();
        self.column_cells_mut()
    }

    #[inline]
    fn column_cells_mut(&mut self) -> &mut [Span] {
        if self.edited.is_empty() {
            self.edited.extend_from_slice(&self.skeleton.cells);
        }
        &mut self.edited
    }

    #[inline]
    pub(super) fn append_escaped(&mut self, value: &str, column: Column) -> Span {
        let syntax = self.layout().syntax;
        append(&mut self.text, |text| {
            escape::push_cell(text, value, syntax, column)
        })
    }
}
