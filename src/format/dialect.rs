//! What a file's first lines say about all the rest.

use super::Format;
use super::description::Columns;
use crate::Result;
use crate::sentence::{ColumnSet, Layout};

/// A format with the columns that one file has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Dialect {
    pub format: Format,
    pub layout: Layout,
    /// Of the columns that have a gold and a predicted cell, those that the file has predicted.
    pub(super) predicted: ColumnSet,
}

impl Dialect {
    /// The dialect of a file that begins with `head`.
    pub fn new(format: Format, head: &[u8]) -> Result<Self> {
        match format.description.columns {
            Columns::Fixed(layout) => Ok(Self::with_layout(format, layout)),
            Columns::Declared(find) | Columns::Inferred(find) => find(head),
        }
    }

    pub(super) fn with_layout(format: Format, layout: Layout) -> Self {
        Self {
            format,
            layout,
            predicted: ColumnSet::EMPTY,
        }
    }

    /// The dialect of text that follows in a stream, and may come from this file or from the next.
    pub(super) fn continued_by(self, text: &[u8]) -> Result<Self> {
        let Columns::Inferred(find) = self.format.description.columns else {
            return Ok(self);
        };
        let mut next = find(text)?;
        next.predicted = next.predicted.union(self.predicted);
        Ok(next)
    }

    /// The line that a block from the middle of the file needs to be read alone. It may be empty.
    pub fn header(&self) -> String {
        match self.format.description.header {
            Some(header) => header(&self.layout),
            None => String::new(),
        }
    }
}
