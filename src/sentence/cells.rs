//! Where edits go: the cells of the input, their twins, and columns that the format lacks.

use super::copy::PADDING;
use super::{Column, Sentence, Span, append, escape};
use std::ops::Range;

/// One cell to replace.
pub(super) struct Edit<'a> {
    /// The sentence's text, to which a new value is appended.
    pub text: &'a mut String,
    pub token: usize,
    pub old: Span,
}

impl Sentence {
    /// Gives the cells of a column, and its twins if it has any, the spans that `new` returns.
    #[inline(always)]
    pub(super) fn update(
        &mut self,
        tokens: Range<usize>,
        column: Column,
        mut new: impl FnMut(Edit<'_>) -> Span,
    ) {
        self.edited_columns = self.edited_columns.with(column);
        let Some(mut place) = self.layout().place(column) else {
            return self.update_added(tokens, column, new);
        };
        let mut twin_place = self.layout().gold_place(column);
        self.start_editing();
        let text = &mut self.text;
        let cells = &mut self.edited[..];
        let first_cells = &self.skeleton.tokens[tokens.clone()];
        // The twins are a second round of the same loop, which saves a copy of `new`.
        loop {
            for (token, &first) in tokens.clone().zip(first_cells) {
                let cell = &mut cells[first as usize + place];
                let old = *cell;
                *cell = new(Edit { text, token, old });
            }
            match twin_place.take() {
                Some(next) => place = next,
                None => return,
            }
        }
    }

    /// Updates a column that the format lacks. It starts from the supplied values, if any.
    ///
    /// `new` must be inlined here too, or each of its vector instructions would become a call.
    #[inline(always)]
    fn update_added(
        &mut self,
        tokens: Range<usize>,
        column: Column,
        mut new: impl FnMut(Edit<'_>) -> Span,
    ) {
        self.has_outside_columns = true;
        let text = &mut self.text;
        let added = &mut self.added[column as usize];
        added.extend(self.supplied[column as usize].iter().skip(added.len()));
        added.resize(self.skeleton.tokens.len(), Span::default());
        for token in tokens {
            let old = added[token];
            added[token] = new(Edit { text, token, old });
        }
    }

    /// Appends padding, so that the fast copy also works for the last edits.
    #[inline]
    pub(super) fn pad(&mut self) {
        self.text.push_str(PADDING);
    }

    /// Takes a column from outside the cells, one value a token.
    pub(crate) fn supply<'a>(&mut self, column: Column, values: impl Iterator<Item = &'a str>) {
        self.has_outside_columns = true;
        let spans = &mut self.supplied[column as usize];
        spans.clear();
        for value in values {
            spans.push(append(&mut self.text, |text| text.push_str(value)));
        }
    }

    /// Copies a column to its twins, if those are all blank.
    ///
    /// The reverse is never done, since it would pass gold values off as predictions.
    #[inline]
    pub(crate) fn fill_twin(&mut self, column: Column) {
        if let Some(twin_place) = self.layout().gold_place(column)
            && self.is_blank_at(twin_place)
        {
            self.copy_to_twin(column);
        }
    }

    /// Whether no token has a value at this place.
    fn is_blank_at(&self, place: usize) -> bool {
        let text = self.text.as_bytes();
        let cells = self.cells();
        self.skeleton.tokens.iter().all(|&first| {
            let value = &text[cells[first as usize + place].range()];
            value.is_empty() || self.layout().is_blank(value)
        })
    }

    pub(super) fn copy_to_twin(&mut self, column: Column) {
        let layout = self.layout();
        let (Some(from), Some(to)) = (layout.place(column), layout.gold_place(column)) else {
            return;
        };
        for token in self.tokens() {
            let first = self.first_cell(token);
            self.cells_mut()[first + to] = self.cells()[first + from];
        }
    }

    /// Whether a step has set this column, to a new value or not.
    pub(crate) fn is_edited(&self, column: Column) -> bool {
        self.edited_columns.contains(column)
    }

    /// The place of all edits, if they have only one. Writing then need not search for them.
    pub(super) fn only_edited_place(&self) -> Option<usize> {
        let column = self.edited_columns.only_member()?;
        if self.has_other_edits || self.layout().gold_place(column).is_some() {
            return None;
        }
        self.layout().place(column)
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

    /// All cells, for edits that do not go through [`Sentence::update`].
    #[inline]
    pub(super) fn cells_mut(&mut self) -> &mut [Span] {
        self.has_other_edits = true;
        self.start_editing();
        &mut self.edited
    }

    /// Edits go to a copy of the cells, since writing needs the original ones too.
    #[inline]
    fn start_editing(&mut self) {
        if self.edited.is_empty() {
            self.edited.extend_from_slice(&self.skeleton.cells);
        }
    }

    #[inline]
    pub(super) fn append_escaped(&mut self, value: &str, column: Column) -> Span {
        let syntax = self.layout().syntax;
        append(&mut self.text, |text| {
            escape::push_cell(text, value, syntax, column)
        })
    }
}
