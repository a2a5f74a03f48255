//! One sentence type for every format.
//!
//! A sentence holds spans into the text that it was read from. Edits are appended behind that text, and
//! writing copies whatever no step touched, so nothing is lost and nothing is allocated per token.

mod arcs;
mod cells;
mod copy;
mod edit;
pub mod escape;
pub(crate) mod features;
mod item_search;
mod layout;
mod outline;
mod serial;
mod tree;
mod values;

pub(crate) use arcs::Origin;
pub use edit::Value;
pub use features::{Feature, Features};
pub use layout::Column;
pub(crate) use layout::{Layout, Syntax};
pub use outline::Constituent;
pub(crate) use serial::Serial;
pub use tree::Label;
pub(crate) use tree::{NO_PARENT, Node, NodeKind, is_separator, is_wrapper};

use crate::{Result, invalid};
use fearless_simd::dispatch;
use std::ops::Range;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Self {
        Self {
            start: start as u32,
            end: end as u32,
        }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// Where a reader found the parts of a sentence.
#[derive(Clone, Debug, Default)]
pub(crate) struct Skeleton {
    pub layout: Layout,
    /// The sentence, with its comments.
    pub extent: Span,
    /// What is written behind the extent.
    pub ending: &'static str,
    /// In the order of the file.
    pub cells: Vec<Span>,
    /// Each token's first cell.
    pub tokens: Vec<u32>,
    pub nodes: Vec<Node>,
    /// Whether a label is followed by `##lem=chat|g=m##` or the like.
    pub has_annotated_labels: bool,
}

impl Skeleton {
    /// Whether no token has a value at this place among its `cells`.
    pub fn is_blank_at(&self, place: u8, cells: &[Span], text: &[u8]) -> bool {
        let mut values = self
            .tokens
            .iter()
            .map(|&first| &text[cells[first as usize + usize::from(place)].range()]);
        values.all(|value| value.is_empty() || self.layout.is_blank(value))
    }
}

/// A sentence in any format. A token is its index, from 0.
///
/// Multiword ranges, empty nodes and traces are not tokens, and are written back as they came. The setters
/// escape whatever would change the file's structure.
///
/// ```
/// use wordkin::{Column, Sentence};
///
/// let mut sentence = Sentence::from_columns(&[(Column::Form, &["Dogs", "bark"])])?;
/// sentence.set(1, Column::Xpos, "VBP");
/// assert_eq!((sentence.form(1), sentence.get(1, Column::Xpos)), ("bark", Some("VBP")));
/// assert_eq!(sentence.get(0, Column::Xpos), None);
/// # Ok::<(), wordkin::Error>(())
/// ```
#[derive(Debug, Default)]
pub struct Sentence {
    /// The block of input, then this sentence's edits.
    text: String,
    input_length: usize,
    skeleton: Skeleton,
    /// The cells as edited. It stays empty until the first edit.
    edited: Vec<Span>,
    /// Columns from elsewhere, one span a token, which look-ups prefer to the file's own.
    supplied: [Vec<Span>; Column::ALL.len()],
    /// Columns that the format lacks and a step has set, one span a token.
    added: [Vec<Span>; Column::ALL.len()],
    has_outside_columns: bool,
    /// A bit for each column, and one more for any other edit.
    edited_columns: u16,
    serial: Serial,
}

impl Sentence {
    /// A sentence of words alone.
    pub fn from_words(words: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let words: Vec<_> = words.into_iter().collect();
        Self::from_columns(&[(Column::Form, &words)]).expect("one column has one length")
    }

    /// A sentence from columns of equal length.
    pub fn from_columns<S: AsRef<str>>(columns: &[(Column, &[S])]) -> Result<Self> {
        let mut sentence = Self::default();
        sentence.refill(
            columns
                .iter()
                .map(|(column, values)| (*column, values.iter().map(S::as_ref))),
        )?;
        Ok(sentence)
    }

    /// Makes this another sentence of the given columns, reusing its memory.
    pub(crate) fn refill<'a>(
        &mut self,
        columns: impl Iterator<Item = (Column, impl ExactSizeIterator<Item = &'a str>)> + Clone,
    ) -> Result<()> {
        self.input_length = 0;
        self.start_next();
        let Self {
            text,
            skeleton:
                Skeleton {
                    layout,
                    cells,
                    tokens,
                    ..
                },
            ..
        } = self;
        let width = columns.clone().count();
        let length = columns.clone().next().map_or(0, |(_, values)| values.len());
        *layout = Layout::default();
        cells.resize(width * length, Span::default());
        tokens.extend((0..length).map(|token| (token * width) as u32));
        for (place, (column, values)) in columns.enumerate() {
            if values.len() != length {
                tokens.clear();
                return Err(invalid!(
                    "expected {length} values in {column}, one a word, and found {}",
                    values.len()
                ));
            }
            layout.places[column as usize] = Some(place as u8);
            for (cell, value) in cells.iter_mut().skip(place).step_by(width).zip(values) {
                *cell = append(text, |text| text.push_str(value));
            }
        }
        self.input_length = self.text.len();
        Ok(())
    }

    /// A sentence that readers fill again and again from one block of input.
    pub(crate) fn in_block(text: String) -> Self {
        Self {
            input_length: text.len(),
            text,
            ..Self::default()
        }
    }

    /// Forgets the sentence, and gives a reader what it needs to find the next one in the block.
    pub(crate) fn start_next(&mut self) -> (&[u8], &mut Skeleton) {
        self.serial.advance();
        self.text.truncate(self.input_length);
        self.edited.clear();
        self.edited_columns = 0;
        if std::mem::take(&mut self.has_outside_columns) {
            self.supplied
                .iter_mut()
                .chain(&mut self.added)
                .for_each(Vec::clear);
        }
        self.skeleton.cells.clear();
        self.skeleton.tokens.clear();
        self.skeleton.nodes.clear();
        self.skeleton.has_annotated_labels = false;
        (self.text.as_bytes(), &mut self.skeleton)
    }

    pub(crate) fn skeleton(&self) -> &Skeleton {
        &self.skeleton
    }

    #[inline]
    pub(crate) fn serial(&self) -> Serial {
        self.serial
    }

    /// The number of tokens.
    #[inline]
    pub fn len(&self) -> usize {
        self.skeleton.tokens.len()
    }

    /// Whether there are no tokens, as in a failed parse.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The indices of the tokens.
    pub fn tokens(&self) -> Range<usize> {
        0..self.len()
    }

    /// Appends the sentence in the format that it was read in, or as CoNLL-U if it was made from columns.
    pub fn write(&self, out: &mut String) {
        if self.layout().width == 0 {
            return self.write_as_conllu(out);
        }
        let Skeleton {
            cells,
            tokens,
            extent,
            ending,
            ..
        } = &self.skeleton;
        let edited = &self.edited[..];
        let copied = dispatch!(crate::simd::level(), _ => match self.only_edited_place() {
            Some(place) => self.write_cells(tokens.iter().map(|&first| first as usize + place), out),
            None => self.write_cells((0..edited.len()).filter(|&cell| edited[cell] != cells[cell]), out),
        });
        out.push_str(&self.text[copied..extent.end as usize]);
        out.push_str(ending);
    }

    fn write_as_conllu(&self, out: &mut String) {
        for token in self.tokens() {
            out.push_str(itoa::Buffer::new().format(token + 1));
            for column in Column::ALL {
                out.push('\t');
                escape::push_cell(
                    out,
                    self.get(token, column).unwrap_or("_"),
                    Syntax::Tabs,
                    column,
                );
            }
            out.push('\n');
        }
        out.extend((!self.is_empty()).then_some('\n'));
    }

    /// Appends the sentence as far as the last of the `changed` cells, and returns how far that is.
    #[inline(always)]
    fn write_cells(&self, changed: impl Iterator<Item = usize>, out: &mut String) -> usize {
        let (text, cells, edited) = (
            self.text.as_str(),
            &self.skeleton.cells[..],
            &self.edited[..],
        );
        let mut copied = self.skeleton.extent.start as usize;
        for cell in changed {
            copy::push_from(out, text, copied..cells[cell].start as usize);
            copy::push_from(out, text, edited[cell].range());
            copied = cells[cell].end as usize;
        }
        copied
    }

    /// Whether this is only comments or a header, with no sentence in it.
    pub(crate) fn is_filler(&self) -> bool {
        self.is_empty() && self.skeleton.nodes.is_empty()
    }

    /// Whether this is part of a long line of text that goes on in the next block.
    pub(crate) fn is_unfinished(&self) -> bool {
        self.layout().syntax == Syntax::Spaces && self.skeleton.ending.is_empty()
    }

    /// The text that every value is a part of.
    #[inline]
    pub(crate) fn block(&self) -> &str {
        &self.text
    }

    /// The sentence before any edit.
    pub(crate) fn as_read(&self) -> &str {
        &self.text[self.skeleton.extent.range()]
    }

    /// The block of input up to the sentence's first cell.
    pub(crate) fn input_before(&self) -> &str {
        &self.text[..self
            .skeleton
            .cells
            .first()
            .unwrap_or(&self.skeleton.extent)
            .start as usize]
    }

    #[inline]
    pub(crate) fn layout(&self) -> &Layout {
        &self.skeleton.layout
    }
}

#[inline]
fn append(text: &mut String, write: impl FnOnce(&mut String)) -> Span {
    let start = text.len();
    write(text);
    Span::new(start, text.len())
}

/// The sentence in the format that it was read in, or as CoNLL-U if it was made from columns.
impl std::fmt::Display for Sentence {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut text = String::new();
        self.write(&mut text);
        f.write_str(&text)
    }
}
