//! A sentence's dependency arcs.

use super::{Column, Sentence};
use crate::error::excerpt;
use crate::{Result, invalid};

/// Which of CoNLL-2009's two sets of columns to read. Other formats have one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    Gold,
    /// Never the gold columns, which a parser that failed would have copied through.
    Parser,
}

impl Sentence {
    /// A token's head, counted from 1 with 0 for the root, and its relation.
    #[inline]
    pub(crate) fn arc(&self, token: usize, origin: Origin) -> Result<(usize, &str)> {
        let read = |column| {
            if origin == Origin::Gold { self.gold(token, column) } else { self.predicted(token, column) }
        };
        let head = read(Column::Head).unwrap_or("_");
        match head.parse() {
            Ok(head) if head <= self.len() => Ok((head, read(Column::Deprel).unwrap_or("_"))),
            _ => Err(invalid!(
                "word {} has the head `{}`, not a number from 0 to {}; check that this file is parsed",
                token + 1,
                excerpt(head),
                self.len()
            )),
        }
    }

    /// UPOS, or the only tag that the token has.
    pub(crate) fn coarse_tag(&self, token: usize) -> &str {
        self.gold(token, Column::Upos).or_else(|| self.gold(token, Column::Xpos)).unwrap_or("_")
    }

    /// Sets a token's arc. CoNLL-2009 keeps its gold columns.
    pub(crate) fn set_arc(&mut self, token: usize, head: usize, relation: &str) {
        for (column, value) in [(Column::Head, itoa::Buffer::new().format(head)), (Column::Deprel, relation)]
        {
            if let Some(cell) = self.cell(&self.layout().places, token, column) {
                self.cells_mut()[cell] = self.append_escaped(value, column);
            }
        }
    }
}
