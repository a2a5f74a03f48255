//! Changing a token's values.

use super::copy::{PADDING, WINDOW, push_from};
use super::{Column, Features, Sentence, Span, Syntax, append, escape};

/// A value that a step sets on many tokens. It is checked for signs that need escaping only once.
#[derive(Clone, Debug)]
pub struct Value {
    /// With room behind it for a whole window.
    padded: String,
    is_plain: bool,
}

impl Value {
    /// The value as text.
    #[inline]
    pub fn as_str(&self) -> &str {
        &self.padded[..self.padded.len() - WINDOW]
    }
}

impl<S: AsRef<str>> From<S> for Value {
    fn from(text: S) -> Self {
        let text = text.as_ref();
        Self { padded: [text, PADDING].concat(), is_plain: !text.is_empty() && escape::is_plain(text) }
    }
}

impl Sentence {
    /// Replaces a value; an empty one blanks it. A preterminal keeps its grammatical function.
    pub fn set(&mut self, token: usize, column: Column, value: &str) {
        let span = self.append_escaped(if value.is_empty() { self.layout().blank() } else { value }, column);
        self.set_appended(token, column, span);
    }

    /// Like [`Sentence::set`], but faster.
    #[inline(always)]
    pub fn set_value(&mut self, token: usize, column: Column, value: &Value) {
        if !value.is_plain {
            return self.set(token, column, value.as_str());
        }
        let span =
            append(&mut self.text, |text| push_from(text, &value.padded, 0..value.padded.len() - WINDOW));
        self.set_appended(token, column, span);
    }

    #[inline(always)]
    fn set_appended(&mut self, token: usize, column: Column, mut span: Span) {
        if (self.layout().syntax, column) == (Syntax::Brackets, Column::Xpos) {
            span.end = self.append_function(token);
        }
        self.update(token, column, |_, _| span);
    }

    /// Merges features into FEATS or MISC. Each goes to its place in name order, and replaces its own old value.
    #[inline(always)]
    pub fn set_features(&mut self, token: usize, column: Column, features: &Features) {
        let layout = *self.layout();
        self.update(
            token,
            column,
            #[inline(always)]
            |text, old| {
                let is_blank = layout.is_blank(&text.as_bytes()[old.range()]);
                let new = features
                    .merge(text, old.start as usize..if is_blank { old.start } else { old.end } as usize);
                match (new.range().is_empty(), is_blank) {
                    (true, false) => append(text, |text| text.push_str(layout.blank())),
                    (is_empty, _) => std::hint::select_unpredictable(is_empty, old, new),
                }
            },
        );
    }

    /// The bytes that edits take up so far.
    pub fn edit_size(&self) -> usize {
        self.text.len() - self.input_length
    }

    /// Takes a column from an annotation file, one value a token.
    pub(crate) fn supply<'a>(&mut self, column: Column, values: impl Iterator<Item = &'a str>) {
        self.has_outside_columns = true;
        let spans = values.map(|value| append(&mut self.text, |text| text.push_str(value)));
        self.supplied[column as usize].extend(spans);
    }

    /// Gives each blank column of CoNLL-2009 the value of its gold or predicted twin.
    pub(crate) fn fill_twins(&mut self) {
        if self.layout().gold_places.iter().all(Option::is_none) {
            return;
        }
        for (token, column) in self.tokens().flat_map(|token| Column::ALL.map(|column| (token, column))) {
            let Some(gold) = self.cell(&self.layout().gold_places, token, column) else { continue };
            let Some(predicted) = self.cell(&self.layout().places, token, column) else { continue };
            for (to, from) in [(gold, predicted), (predicted, gold)] {
                if self.value(self.cells()[to], column).is_none() {
                    self.cells_mut()[to] = self.cells()[from];
                }
            }
        }
    }

    /// Whether a step has set this column, to a new value or not.
    pub(crate) fn is_edited(&self, column: Column) -> bool {
        self.edited_columns >> column as u8 & 1 == 1
    }

    /// The place among a token's cells, if all edits are to one such place. Writing then need not search for them.
    pub(super) fn only_edited_place(&self) -> Option<usize> {
        let column =
            self.edited_columns.is_power_of_two().then(|| self.edited_columns.trailing_zeros() as usize)?;
        self.layout()
            .places
            .get(column)?
            .filter(|_| self.layout().gold_places[column].is_none())
            .map(usize::from)
    }

    /// The columns that a step has set although the format lacks them.
    pub(crate) fn added_columns(&self) -> impl Iterator<Item = Column> + '_ {
        let candidates = if self.has_outside_columns { &Column::ALL[..] } else { &[] };
        candidates.iter().copied().filter(|&column| !self.added[column as usize].is_empty())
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
        append(&mut self.text, |text| match (syntax, column) {
            (Syntax::Brackets, _) => escape::push_in_tree(text, value),
            (Syntax::Tabs, Column::Form | Column::Lemma | Column::Misc) => {
                escape::push_escaped(text, value, char::is_control);
            }
            _ => escape::push_escaped(text, value, |c| c == ' ' || c.is_control()),
        })
    }

    /// Replaces the span of a column, and of its gold twin if it has one.
    #[inline(always)]
    pub(super) fn update(
        &mut self,
        token: usize,
        column: Column,
        mut new: impl FnMut(&mut String, Span) -> Span,
    ) {
        self.edited_columns |= 1 << column as u8;
        match (self.cell(&self.layout().places, token, column), self.layout().gold_places[column as usize]) {
            (Some(cell), None) => {
                let old = self.column_cells_mut()[cell];
                self.edited[cell] = new(&mut self.text, old);
            }
            _ => self.update_twins_or_outside(token, column, &mut new),
        }
    }

    #[inline(never)]
    fn update_twins_or_outside(
        &mut self,
        token: usize,
        column: Column,
        new: &mut dyn FnMut(&mut String, Span) -> Span,
    ) {
        let cells = [&self.layout().places, &self.layout().gold_places]
            .map(|places| self.cell(places, token, column));
        for cell in cells.into_iter().flatten() {
            let old = self.cells_mut()[cell];
            self.edited[cell] = new(&mut self.text, old);
        }
        if cells[0].is_none() {
            self.has_outside_columns = true;
            let added = &mut self.added[column as usize];
            added.extend(self.supplied[column as usize].iter().skip(added.len()));
            added.resize(self.skeleton.tokens.len(), Span::default());
            added[token] = new(&mut self.text, added[token]);
        }
    }
}
