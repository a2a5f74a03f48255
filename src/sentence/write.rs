//! Writes a sentence back, with its edits.

use super::copy::push_from;
use super::{Column, Sentence, Syntax, escape};
use fearless_simd::dispatch;
use std::fmt;

impl Sentence {
    /// Appends the sentence with its edits, in the format that it was read in.
    ///
    /// Whatever was not edited, comments included, is copied as it came. A column that the format
    /// has no place for is left out. A sentence that was made from columns is written as CoNLL-U.
    /// `to_string` gives the same text.
    ///
    /// ```
    /// use wordkin::format::Reader;
    /// use wordkin::{Column, Source};
    ///
    /// let mut reader = Reader::open(&Source::memory("(S (NNS-HD Dogs)  (VBP bark))\n"))?;
    /// let mut out = String::new();
    /// while let Some(sentence) = reader.next_sentence()? {
    ///     sentence.set(0, Column::Xpos, "NOUN");
    ///     sentence.write(&mut out);
    /// }
    /// assert_eq!(out, "(S (NOUN-HD Dogs)  (VBP bark))\n");
    /// # Ok::<(), wordkin::Error>(())
    /// ```
    pub fn write(&self, out: &mut String) {
        if self.is_from_columns() {
            return self.write_as_conllu(out);
        }
        let copied = dispatch!(crate::simd::level(), _ => self.write_edited_part(out));
        out.push_str(&self.text[copied..self.skeleton.extent.end as usize]);
        out.push_str(self.skeleton.ending);
    }

    /// Appends the sentence up to its last edited cell. Returns where the unwritten input begins.
    #[inline(always)]
    fn write_edited_part(&self, out: &mut String) -> usize {
        if let Some(place) = self.only_edited_place() {
            let first_cells = self.skeleton.tokens.iter();
            return self.write_cells(first_cells.map(|&first| first as usize + place), out);
        }
        let cells = &self.skeleton.cells[..];
        let edited = &self.edited[..];
        let changed = (0..edited.len()).filter(|&cell| edited[cell] != cells[cell]);
        self.write_cells(changed, out)
    }

    /// Appends each of the `changed` cells behind the input that precedes it. Returns where the
    /// unwritten input begins.
    #[inline(always)]
    fn write_cells(&self, changed: impl Iterator<Item = usize>, out: &mut String) -> usize {
        let text = self.text.as_str();
        let cells = &self.skeleton.cells[..];
        let edited = &self.edited[..];
        let mut copied = self.skeleton.extent.start as usize;
        for cell in changed {
            push_from(out, text, copied..cells[cell].start as usize);
            push_from(out, text, edited[cell].range());
            copied = cells[cell].end as usize;
        }
        copied
    }

    fn write_as_conllu(&self, out: &mut String) {
        for token in self.tokens() {
            out.push_str(itoa::Buffer::new().format(token + 1));
            for column in Column::ALL {
                let value = self.get(token, column).unwrap_or("_");
                out.push('\t');
                escape::push_cell(out, value, Syntax::Tabs, column);
            }
            out.push('\n');
        }
        if !self.is_empty() {
            out.push('\n');
        }
    }
}

/// The sentence in its own format, or as CoNLL-U if that format has no place for a value that is
/// set.
impl fmt::Display for Sentence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        if self.added_columns().next().is_some() {
            self.write_as_conllu(&mut text);
        } else {
            self.write(&mut text);
        }
        f.write_str(&text)
    }
}

/// The text that [`Sentence::write`] appends, in quotes.
impl fmt::Debug for Sentence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Sentence").field(&self.to_string()).finish()
    }
}
