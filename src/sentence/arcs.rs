//! A sentence's dependency arcs.

use super::access::NO_HEAD;
use super::{Column, Sentence};
use crate::error::excerpt;
use crate::{Result, invalid};

/// Which of CoNLL-2009's two sets of columns to read. Other formats have one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    Gold,
    /// The predicted columns alone. A parser that fails copies the gold ones through.
    Parser,
}

impl Sentence {
    /// A token's head, counted from 1 with 0 for the root, and its relation.
    #[inline]
    pub(crate) fn arc(&self, token: usize, origin: Origin) -> Result<(usize, &str)> {
        let read = |column| match origin {
            Origin::Gold => self.gold(token, column),
            Origin::Parser => self.predicted(token, column),
        };
        let head = read(Column::Head).unwrap_or("_");
        match head.parse() {
            Ok(head) if head <= self.len() => Ok((head, read(Column::Deprel).unwrap_or("_"))),
            _ => Err(invalid!(
                "word {} has the head `{}`, not a number from 0 to {}; check that this file \
                 is parsed",
                token + 1,
                excerpt(head),
                self.len()
            )),
        }
    }

    /// UPOS, or the only tag that the token has.
    pub(crate) fn coarse_tag(&self, token: usize) -> &str {
        self.gold(token, Column::Upos)
            .or_else(|| self.gold(token, Column::Xpos))
            .unwrap_or("_")
    }

    /// Sets as much of a token's arc as the format has columns for.
    pub(crate) fn set_arc(&mut self, token: usize, head: usize, relation: &str) {
        if self.has(Column::Head) {
            self.set(token, Column::Head, itoa::Buffer::new().format(head));
        }
        if self.has(Column::Deprel) {
            self.set(token, Column::Deprel, relation);
        }
    }

    /// Blanks DEPS and CoNLL-X's projective arcs, and overwrites CoNLL-2009's gold arcs with its
    /// predicted ones.
    pub(crate) fn drop_other_arcs(&mut self) {
        let layout = *self.layout();
        self.copy_to_twin(Column::Head);
        self.copy_to_twin(Column::Deprel);
        let deps = layout.place(Column::Deps);
        let blank = self.append_escaped("_", Column::Deps);
        for place in deps.into_iter().chain(layout.projective_places()) {
            for token in self.tokens() {
                let cell = self.first_cell(token) + place;
                if self.cell_text(cell) != "_" {
                    self.cells_mut()[cell] = blank;
                }
            }
        }
    }

    /// Blanks each head of -1, which Mate's tagger writes and most parsers refuse.
    pub fn blank_missing_heads(&mut self) {
        for token in self.tokens() {
            if self.plain_cell(token, Column::Head) == Some(NO_HEAD) {
                self.set(token, Column::Head, "");
            }
        }
    }
}
