//! Writes a sentence of any format as the rows of a CoNLL file.

use crate::sentence::escape::{push_escaped, unescape_leaf};
use crate::{Column, Sentence};

/// One token's row, while it is being written. A target uses it to choose its own columns.
///
/// ```
/// use wordkin::format::Row;
/// use wordkin::{Column, Sentence};
///
/// let sentence = Sentence::from_words(["Hello"]);
/// let mut out = String::new();
/// let mut row = Row::start(&sentence, 0, &mut out);
/// row.push(sentence.get(0, Column::Lemma));
/// row.push(Some("X"));
/// row.end();
/// assert_eq!(out, "1\tHello\t_\tX\n");
/// ```
pub struct Row<'a> {
    sentence: &'a Sentence,
    out: &'a mut String,
    /// The values of a sentence that was made in memory can hold anything.
    escapes: bool,
}

impl<'a> Row<'a> {
    /// Writes ID and FORM. A tree's `-LRB-` and the like become the signs that they stand for.
    #[inline]
    pub fn start(sentence: &'a Sentence, token: usize, out: &'a mut String) -> Self {
        out.push_str(itoa::Buffer::new().format(token + 1));
        let escapes = sentence.is_from_columns();
        let mut row = Self {
            sentence,
            out,
            escapes,
        };
        let form = sentence.form(token);
        if sentence.is_tree() {
            row.push_escaped(&unescape_leaf(form));
        } else {
            row.push(Some(form));
        }
        row
    }

    /// Writes the next cell, which is `_` for `None`.
    ///
    /// The value must be one of the sentence's own, or else be free of tabs and line ends.
    #[inline(always)]
    pub fn push(&mut self, value: Option<&str>) {
        match value {
            Some(value) if self.escapes => self.push_escaped(value),
            Some(value) => {
                self.out.push('\t');
                self.sentence.push_value(value, self.out);
            }
            None => self.out.push_str("\t_"),
        }
    }

    #[inline(never)]
    fn push_escaped(&mut self, value: &str) {
        let value = if value.is_empty() { "_" } else { value };
        self.out.push('\t');
        push_escaped(self.out, value, char::is_control);
    }

    /// Ends the line.
    #[inline]
    pub fn end(self) {
        self.out.push('\n');
    }
}

/// What stands in the fifth column of a token that has no XPOS.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FineTag {
    /// A blank.
    Blank,
    /// The token's UPOS.
    Coarse,
}

/// Appends the words in the ten columns of CoNLL-U, and then a blank line.
///
/// Comments, multiword ranges and empty nodes are left out. From CoNLL-2009, the gold arcs are
/// written.
pub fn write_ten_columns(sentence: &Sentence, fine_tag: FineTag, out: &mut String) {
    let [_form, columns_after_form @ ..] = &Column::ALL;
    for token in sentence.tokens() {
        let mut row = Row::start(sentence, token, out);
        for &column in columns_after_form {
            let value = match column {
                Column::Xpos if fine_tag == FineTag::Coarse => sentence.finest_tag(token),
                Column::Head => sentence.gold(token, Column::Head),
                // Most cells can be copied without being looked at.
                _ if let Some(cell) = sentence.plain_cell(token, column) => Some(cell),
                Column::Deprel => sentence.gold(token, Column::Deprel),
                _ => sentence.get(token, column),
            };
            row.push(value);
        }
        row.end();
    }
    out.push('\n');
}
