//! One sentence type for every format.
//!
//! A sentence holds spans into the block of text that it was read from. Edits are appended behind
//! that text, and writing copies whatever no step touched. So nothing is lost, and nothing is
//! allocated per token.
//!
//! Each span is a *cell*: one value, or one label of a tree. A token's cells are consecutive, and
//! the layout gives each column its *place* among them. CoNLL-2009 has two cells for some columns,
//! a gold and a predicted one. The one that is not read is called the *twin*.

mod access;
mod arcs;
mod build;
mod cells;
mod clone;
mod column;
mod copy;
mod edit;
pub mod escape;
pub(crate) mod features;
mod item_search;
mod label;
mod layout;
mod merge;
mod outline;
mod serial;
mod skeleton;
mod spmrl;
mod tree;
mod uncross;
mod value;
mod write;

pub(crate) use arcs::Origin;
pub use column::Column;
pub(crate) use column::ColumnSet;
pub use features::{Feature, Features};
pub use label::Label;
pub(crate) use label::{is_separator, is_wrapper};
pub(crate) use layout::{Layout, Syntax};
pub use outline::Constituent;
pub(crate) use serial::Serial;
pub(crate) use skeleton::{NO_PARENT, Node, NodeKind, Skeleton, Span, ancestry};
pub use value::Value;

use std::ops::Range;

/// A sentence in any format. A token is its index, from 0.
///
/// Multiword ranges, empty nodes and traces are not tokens, and are written back as they came. The
/// setters escape whatever would change the file's structure. A sentence from a treebank of
/// constituents also has nodes: see [`Sentence::node_range`] and [`Sentence::outline`].
///
/// Methods that take a token or a node may panic if the sentence has no such index.
///
/// ```
/// use wordkin::{Column, Sentence};
///
/// let mut sentence = Sentence::from_columns(&[(Column::Form, &["Dogs", "bark"])])?;
/// sentence.set(1, Column::Xpos, "VBP");
/// assert_eq!(sentence.form(1), "bark");
/// assert_eq!(sentence.get(1, Column::Xpos), Some("VBP"));
/// assert_eq!(sentence.get(0, Column::Xpos), None);
/// # Ok::<(), wordkin::Error>(())
/// ```
#[derive(Default)]
pub struct Sentence {
    /// The block of input, and then this sentence's edits.
    text: String,
    /// Where the input ends in `text`.
    input_length: usize,
    skeleton: Skeleton,
    /// The cells as edited. It stays empty until the first edit.
    edited: Vec<Span>,
    /// Columns from elsewhere, one span a token, which look-ups prefer to the file's own.
    supplied: [Vec<Span>; Column::ALL.len()],
    /// Columns that the format lacks and a step has set, one span a token.
    added: [Vec<Span>; Column::ALL.len()],
    /// If this is false, `supplied` and `added` are empty and need not be looked at.
    has_outside_columns: bool,
    edited_columns: ColumnSet,
    /// Whether cells were edited other than by setting a column, as the labels of phrases are.
    has_other_edits: bool,
    serial: Serial,
}

impl Sentence {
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

    pub(crate) fn skeleton(&self) -> &Skeleton {
        &self.skeleton
    }

    #[inline]
    pub(crate) fn layout(&self) -> &Layout {
        &self.skeleton.layout
    }

    #[inline]
    pub(crate) fn serial(&self) -> Serial {
        self.serial
    }

    /// Whether this is only comments or a header, with no sentence in it.
    pub(crate) fn is_only_comments(&self) -> bool {
        self.is_empty() && self.skeleton.nodes.is_empty()
    }

    /// Whether this is part of a long line of text that goes on in the next block.
    pub(crate) fn is_unfinished(&self) -> bool {
        self.layout().syntax == Syntax::Spaces && self.skeleton.ending.is_empty()
    }

    /// Whether this was made from columns. Only a reader gives the layout a width.
    #[inline]
    pub(crate) fn is_from_columns(&self) -> bool {
        self.layout().width == 0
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
        let first = self.skeleton.cells.first().unwrap_or(&self.skeleton.extent);
        &self.text[..first.start as usize]
    }
}

/// The span of whatever `write` appends to the text.
#[inline]
fn append(text: &mut String, write: impl FnOnce(&mut String)) -> Span {
    let start = text.len();
    write(text);
    Span::new(start, text.len())
}
