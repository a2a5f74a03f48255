//! Changing a token's values.

use super::{Column, Features, Sentence, Span, Syntax, append, escape};

impl Sentence {
    /// Replaces a value; an empty one blanks it. A preterminal keeps its grammatical function.
    #[inline]
    pub fn set(&mut self, token: usize, column: Column, value: &str) {
        let value = if value.is_empty() { self.layout().blank() } else { value };
        let mut span = self.append_escaped(value, column);
        if (self.layout().syntax, column) == (Syntax::Brackets, Column::Xpos) {
            span.end = self.append_function(token);
        }
        self.update(token, column, |_, _| span);
    }

    /// Merges features into FEATS or MISC. Each goes to its place in name order, and replaces its own old value.
    #[inline]
    pub fn set_features(&mut self, token: usize, column: Column, features: &Features) {
        let blank = self.layout().blank();
        self.update(token, column, |text, old| {
            let is_blank = &text.as_bytes()[old.range()] == blank.as_bytes();
            let new = features.merge(text, if is_blank { 0..0 } else { old.range() });
            if new.range().is_empty() { append(text, |text| text.push_str(blank)) } else { new }
        });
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

    /// The columns that a step has set although the format lacks them.
    pub(crate) fn added_columns(&self) -> impl Iterator<Item = Column> + '_ {
        let candidates = if self.has_outside_columns { &Column::ALL[..] } else { &[] };
        candidates.iter().copied().filter(|&column| !self.added[column as usize].is_empty())
    }

    #[inline]
    pub(super) fn cells_mut(&mut self) -> &mut [Span] {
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
    #[inline]
    pub(super) fn update(
        &mut self,
        token: usize,
        column: Column,
        mut new: impl FnMut(&mut String, Span) -> Span,
    ) {
        self.edited_columns |= 1 << column as u8;
        let Some(cell) = self.cell(&self.layout().places, token, column) else {
            self.has_outside_columns = true;
            let added = &mut self.added[column as usize];
            added.extend(self.supplied[column as usize].iter().skip(added.len()));
            added.resize(self.skeleton.tokens.len(), Span::default());
            added[token] = new(&mut self.text, added[token]);
            return;
        };
        let gold = self.cell(&self.layout().gold_places, token, column);
        for cell in std::iter::once(cell).chain(gold) {
            let old = self.cells_mut()[cell];
            self.edited[cell] = new(&mut self.text, old);
        }
    }
}
