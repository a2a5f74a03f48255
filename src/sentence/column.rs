//! The columns that a token can have.

use std::fmt;

/// A kind of annotation on a token.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Column {
    /// The word.
    Form,
    /// Its dictionary form.
    Lemma,
    /// The coarse tag.
    Upos,
    /// The treebank's own tag, which in a tree is the preterminal.
    Xpos,
    /// Morphology, as `|`-separated items.
    Feats,
    /// The number of the head word.
    Head,
    /// The relation to the head, or the edge label in NEGRA export.
    Deprel,
    /// Enhanced dependencies.
    Deps,
    /// Anything else, as `|`-separated items.
    Misc,
}

impl Column {
    /// Every column, in the order of CoNLL-U.
    pub const ALL: [Self; 9] = {
        use Column::*;
        [Form, Lemma, Upos, Xpos, Feats, Head, Deprel, Deps, Misc]
    };

    /// The name that CoNLL-U gives it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Form => "FORM",
            Self::Lemma => "LEMMA",
            Self::Upos => "UPOS",
            Self::Xpos => "XPOS",
            Self::Feats => "FEATS",
            Self::Head => "HEAD",
            Self::Deprel => "DEPREL",
            Self::Deps => "DEPS",
            Self::Misc => "MISC",
        }
    }
}

impl fmt::Display for Column {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// A set of columns, with a bit for each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct ColumnSet {
    bits: u16,
}

impl ColumnSet {
    pub const EMPTY: Self = Self { bits: 0 };

    #[inline(always)]
    pub const fn with(self, column: Column) -> Self {
        Self {
            bits: self.bits | 1 << column as u8,
        }
    }

    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self {
            bits: self.bits | other.bits,
        }
    }

    #[inline]
    pub fn contains(self, column: Column) -> bool {
        self.with(column) == self
    }

    /// The set's column, if it has exactly one.
    #[inline]
    pub fn only_member(self) -> Option<Column> {
        if !self.bits.is_power_of_two() {
            return None;
        }
        Some(Column::ALL[self.bits.trailing_zeros() as usize])
    }
}
