//! Reading a token's values.

use super::copy::push_from;
use super::{Column, Label, Sentence, Span, Syntax, features};
use crate::{Error, Result};

/// What Mate's tagger writes where a word has no head yet.
pub(super) const NO_HEAD: &str = "-1";

impl Sentence {
    /// Whether the input has a place for this column. Its values may still be blank.
    pub fn has(&self, column: Column) -> bool {
        self.layout().has(column) || !self.supplied[column as usize].is_empty()
    }

    /// The token's word, as earlier steps left it.
    #[inline]
    pub fn form(&self, token: usize) -> &str {
        self.get(token, Column::Form).unwrap_or_default()
    }

    /// A value as earlier steps left it, or `None` if it is blank or there is no such column.
    ///
    /// In brackets, XPOS is the preterminal without its grammatical function.
    #[inline]
    pub fn get(&self, token: usize, column: Column) -> Option<&str> {
        if self.layout().has(column) {
            return self.value_in_cells(self.cells(), token, column);
        }
        let mut spans = &self.added[column as usize];
        if spans.is_empty() {
            spans = &self.supplied[column as usize];
        }
        self.value(*spans.get(token)?, column)
    }

    /// A value as it was read, or as an annotation file supplied it. Keys are made from these.
    #[inline]
    pub fn original(&self, token: usize, column: Column) -> Option<&str> {
        let supplied = self.supplied[column as usize]
            .get(token)
            .and_then(|&span| self.value(span, column));
        supplied.or_else(|| self.value_in_cells(&self.skeleton.cells, token, column))
    }

    /// The token's word as it was read.
    #[inline]
    pub fn original_form(&self, token: usize) -> &str {
        if let Some(span) = self.supplied[Column::Form as usize].get(token) {
            return &self.text[span.range()];
        }
        match self.cell(token, Column::Form) {
            Some(cell) => &self.text[self.skeleton.cells[cell].range()],
            None => "",
        }
    }

    /// Every token's word as it was read.
    #[inline(always)]
    pub(crate) fn original_forms(&self) -> impl Iterator<Item = &str> {
        let text = self.text.as_str();
        let cells = &self.skeleton.cells[..];
        let place = self.layout().place(Column::Form);
        self.skeleton.tokens.iter().map(move |&first| match place {
            Some(place) => &text[cells[first as usize + place].range()],
            None => "",
        })
    }

    /// Visits every token with its value as [`Sentence::original`] gives it, or else with its word.
    ///
    /// This is not an iterator because its `next` would not be inlined, which makes a step slower.
    #[inline(always)]
    pub(crate) fn for_each_original(&self, column: Column, mut visit: impl FnMut(usize, &str)) {
        let text = self.text.as_str();
        let layout = *self.layout();
        let cells = &self.skeleton.cells[..];
        // A supplied value comes before the cell, so such a column always takes the slow path.
        let place = if self.supplied[column as usize].is_empty() {
            layout.place(column)
        } else {
            None
        };
        for (token, &first) in self.skeleton.tokens.iter().enumerate() {
            let mut value = match place {
                Some(place) => &text[cells[first as usize + place].range()],
                None => "",
            };
            if value.is_empty() || (column != Column::Form && layout.is_blank(value.as_bytes())) {
                value = self.original_or_form(token, column);
            }
            visit(token, value);
        }
    }

    #[inline(never)]
    fn original_or_form(&self, token: usize, column: Column) -> &str {
        self.original(token, column)
            .unwrap_or_else(|| self.original_form(token))
    }

    /// Like [`Sentence::get`], but prefers the gold cell where CoNLL-2009 also has a predicted one.
    pub fn gold(&self, token: usize, column: Column) -> Option<&str> {
        self.gold_cell(token, column)
            .and_then(|cell| self.value(self.cells()[cell], column))
            .or_else(|| self.get(token, column))
    }

    /// HEAD or DEPREL, but never from the gold column of CoNLL-2009.
    pub(super) fn predicted(&self, token: usize, column: Column) -> Option<&str> {
        let cell = self.cell(token, column)?;
        self.value(self.cells()[cell], column)
    }

    /// The value of the item called `name` in FEATS or MISC.
    pub fn feature(&self, token: usize, column: Column, name: &str) -> Option<&str> {
        features::find(self.get(token, column)?, name)
    }

    /// XPOS, or UPOS if the token has no XPOS.
    #[inline]
    pub fn finest_tag(&self, token: usize) -> Option<&str> {
        self.get(token, Column::Xpos)
            .or_else(|| self.get(token, Column::Upos))
    }

    /// Fails unless the input has this column, and some token has a value in it.
    ///
    /// The only word of a sentence may lack a value, and a sentence without words always passes.
    pub fn require(&self, column: Column) -> Result<()> {
        if self.is_empty() {
            return Ok(());
        }
        let has_value = |token| self.original(token, column).is_some();
        if self.has(column) && (self.len() == 1 || self.tokens().any(has_value)) {
            return Ok(());
        }
        Err(Error::MissingColumn(column))
    }

    /// Appends any text. A part of the sentence's own text, known by its address, is copied faster.
    #[inline(always)]
    pub(crate) fn push_value(&self, value: &str, out: &mut String) {
        match value.as_ptr().addr().checked_sub(self.text.as_ptr().addr()) {
            Some(start) if start < self.text.len() => {
                push_from(out, &self.text, start..start + value.len())
            }
            _ => out.push_str(value),
        }
    }

    /// The text of a CoNLL cell, even if that is `_`, so that it can be copied to a CoNLL row.
    ///
    /// Returns `None` if the cell is empty or has a twin, and in other formats.
    #[inline(always)]
    pub(crate) fn plain_cell(&self, token: usize, column: Column) -> Option<&str> {
        let layout = self.layout();
        if layout.syntax != Syntax::Tabs || layout.gold_place(column).is_some() {
            return None;
        }
        let text = self.cell_text(self.cell(token, column)?);
        (!text.is_empty()).then_some(text)
    }

    /// A token's line of input.
    pub(crate) fn row(&self, token: usize) -> &str {
        let first_cell = self.skeleton.cells[self.first_cell(token)];
        let rest = &self.text[first_cell.start as usize..];
        rest.lines().next().unwrap_or_default()
    }

    /// The cells that CoNLL-2009 has behind PDEPREL, with their tabs: FILLPRED, PRED and any APRED.
    pub fn semantic_roles(&self, token: usize) -> Option<&str> {
        // No other format has gold columns.
        self.layout().gold_place(Column::Deprel)?;
        let relation = self.cell(token, Column::Deprel)?;
        let start = self.skeleton.cells[relation].start as usize;
        let rest_of_row = self.text[start..].lines().next()?;
        let (_, roles) = rest_of_row.split_once('\t')?;
        Some(roles)
    }

    /// The cells as earlier steps left them.
    #[inline]
    pub(super) fn cells(&self) -> &[Span] {
        if self.edited.is_empty() {
            &self.skeleton.cells
        } else {
            &self.edited
        }
    }

    #[inline(always)]
    pub(super) fn cell_text(&self, cell: usize) -> &str {
        &self.text[self.cells()[cell].range()]
    }

    #[inline(always)]
    pub(super) fn first_cell(&self, token: usize) -> usize {
        self.skeleton.tokens[token] as usize
    }

    /// The index of a token's cell for a column.
    #[inline]
    pub(super) fn cell(&self, token: usize, column: Column) -> Option<usize> {
        Some(self.first_cell(token) + self.layout().place(column)?)
    }

    #[inline]
    fn gold_cell(&self, token: usize, column: Column) -> Option<usize> {
        Some(self.first_cell(token) + self.layout().gold_place(column)?)
    }

    /// A token's value among `cells`, which are the original or the edited ones.
    #[inline(always)]
    fn value_in_cells(&self, cells: &[Span], token: usize, column: Column) -> Option<&str> {
        let cell = self.cell(token, column)?;
        let value = match self.value(cells[cell], column) {
            Some(value) => value,
            // A CoNLL-2009 file that has not been parsed has only gold arcs.
            None if matches!(column, Column::Head | Column::Deprel) => {
                let gold_cell = self.gold_cell(token, column)?;
                self.value(cells[gold_cell], column)?
            }
            None => return None,
        };
        if self.layout().syntax == Syntax::Brackets && column == Column::Xpos {
            return Some(Label::split(value).category);
        }
        Some(value)
    }

    /// The text of a span, unless it means that this column has no value.
    #[inline(always)]
    pub(super) fn value(&self, span: Span, column: Column) -> Option<&str> {
        let value = &self.text[span.range()];
        let is_blank = match column {
            Column::Form => false,
            Column::Head if value == NO_HEAD => true,
            _ => self.layout().is_blank(value.as_bytes()),
        };
        (!value.is_empty() && !is_blank).then_some(value)
    }
}
