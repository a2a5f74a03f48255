//! Making sentences, and reusing one's memory for the next.

use super::{Column, ColumnSet, Layout, Sentence, Skeleton, Span, append};
use crate::{Result, invalid};

impl Sentence {
    /// A sentence of words alone.
    pub fn from_words(words: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let words: Vec<_> = words.into_iter().collect();
        Self::from_columns(&[(Column::Form, &words)]).expect("one column has one length")
    }

    /// A sentence from columns that each have one value a token. It fails if their lengths differ,
    /// or if one is given twice.
    pub fn from_columns<S: AsRef<str>>(columns: &[(Column, &[S])]) -> Result<Self> {
        let mut seen = ColumnSet::EMPTY;
        for &(column, _) in columns {
            if seen.contains(column) {
                return Err(invalid!("{column} is given twice; keep one"));
            }
            seen = seen.with(column);
        }
        let columns = columns
            .iter()
            .map(|(column, values)| (*column, values.iter().map(S::as_ref)));
        let mut sentence = Self::default();
        sentence.refill(columns)?;
        Ok(sentence)
    }

    /// Makes this another sentence of the given columns, reusing its memory.
    pub(crate) fn refill<'a>(
        &mut self,
        columns: impl Iterator<Item = (Column, impl ExactSizeIterator<Item = &'a str>)> + Clone,
    ) -> Result<()> {
        self.input_length = 0;
        self.start_next();
        let width = columns.clone().count();
        let length = columns.clone().next().map_or(0, |(_, values)| values.len());

        let skeleton = &mut self.skeleton;
        skeleton.layout = Layout::default();
        skeleton.cells.resize(width * length, Span::default());
        let first_cells = (0..length).map(|token| (token * width) as u32);
        skeleton.tokens.extend(first_cells);
        for (place, (column, values)) in columns.enumerate() {
            if values.len() != length {
                skeleton.tokens.clear();
                return Err(invalid!(
                    "expected {length} values in {column}, one a word, and found {}",
                    values.len()
                ));
            }
            skeleton.layout.places[column as usize] = Some(place as u8);
            let cells = skeleton.cells.iter_mut().skip(place).step_by(width);
            for (cell, value) in cells.zip(values) {
                *cell = append(&mut self.text, |text| text.push_str(value));
            }
        }
        self.input_length = self.text.len();
        Ok(())
    }

    /// Whether any column has been set since the sentence was read or made.
    pub(crate) fn has_edits(&self) -> bool {
        self.edited_columns != ColumnSet::EMPTY
    }

    /// Lets keys see the values that have been set so far, as if the sentence had been read so.
    pub(crate) fn take_edits_as_input(&mut self) {
        // Whatever was looked up for the sentence may no longer hold.
        self.serial.advance();
        if !self.has_edits() {
            return;
        }
        for column in Column::ALL {
            if self.is_edited(column) {
                let value = |token| self.get(token, column).unwrap_or_default().to_owned();
                let values: Vec<String> = self.tokens().map(value).collect();
                self.supply(column, values.iter().map(String::as_str));
            }
        }
    }

    /// A sentence that readers fill again and again from one block of input.
    pub(crate) fn in_block(text: String) -> Self {
        Self {
            input_length: text.len(),
            text,
            ..Self::default()
        }
    }

    /// Forgets the sentence. Returns the block, and an empty skeleton for a reader to fill.
    pub(crate) fn start_next(&mut self) -> (&[u8], &mut Skeleton) {
        self.serial.advance();
        self.text.truncate(self.input_length);
        self.edited.clear();
        self.edited_columns = ColumnSet::EMPTY;
        self.has_other_edits = false;
        if self.has_outside_columns {
            self.has_outside_columns = false;
            for spans in self.supplied.iter_mut().chain(&mut self.added) {
                spans.clear();
            }
        }
        self.skeleton.clear();
        (self.text.as_bytes(), &mut self.skeleton)
    }
}
