//! The conventions of the shared tasks.

use crate::Sentence;
use unicode_properties::{GeneralCategoryGroup, UnicodeGeneralCategory};

/// Which tokens of a dependency parse are scored, and on what.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    strum::Display,
    strum::EnumMessage,
    strum::VariantArray,
)]
#[non_exhaustive]
pub enum Convention {
    /// Every token, on the full label, as eval07.pl does
    #[default]
    #[strum(to_string = "all", serialize = "conll2007")]
    All,
    /// Without punctuation, as CoNLL-X's eval.pl does
    #[strum(to_string = "conllx", serialize = "conll-x")]
    Conllx,
    /// Every token, on the label without its subtype, as udeval does
    #[strum(to_string = "conll2018", serialize = "conll18", serialize = "ud")]
    Conll2018,
}

impl Convention {
    pub(super) fn description(self) -> &'static str {
        match self {
            Self::All => "every token, punctuation included, on the full label",
            Self::Conllx => "every token but punctuation, on the full label (CoNLL-X)",
            Self::Conll2018 => {
                "every token, punctuation included, on the label without its subtype (CoNLL 2018)"
            }
        }
    }

    #[inline]
    pub(super) fn scores_token(self, gold: &Sentence, token: usize) -> bool {
        self != Self::Conllx || !gold.form(token).chars().all(is_punctuation)
    }

    /// The part of a label that must be right.
    #[inline]
    pub(super) fn scored_part(self, label: &str) -> &str {
        if self == Self::Conll2018 {
            label.split(':').next().unwrap_or(label)
        } else {
            label
        }
    }
}

/// eval.pl takes punctuation to be what Unicode calls so, which includes `%` and `&`.
fn is_punctuation(character: char) -> bool {
    character.general_category_group() == GeneralCategoryGroup::Punctuation
}
