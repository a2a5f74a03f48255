//! Keys: how a token becomes the string that is clustered.
//!
//! A table stores its key, and training and look-up both go through it, so they cannot disagree.

mod comparison;
mod morphology;
mod placeholders;
mod punctuation;
mod spelling;
mod suffix;
mod tokens;
mod usage;
mod words;

pub(crate) use placeholders::placeholder;
pub(crate) use punctuation::is_punctuation_as_read;
pub use punctuation::{is_punctuation, is_punctuation_at, unless_punctuation};
pub(crate) use spelling::push_lowercase;
pub use spelling::{has_capital, nfc, plain_form};
pub use suffix::SuffixRule;
pub(crate) use tokens::TokenKey;
pub(crate) use usage::MorphUsage;

use crate::sentence::{Column, Sentence};
use crate::{Error, Result};
use morphology::MorphRule;
use serde::{Deserialize, Serialize};

/// Stands before a suffix in a `lemma+suffix` corpus, so that the suffix `a` is not the word `a`.
const SUFFIX_MARK: &str = "##";
/// Stands between a word and its tag or morphology.
const ATTACHMENT_MARK: char = '_';

/// What is clustered.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumMessage,
    strum::VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Unit {
    /// The word as written
    #[default]
    Form,
    /// Its lemma
    Lemma,
    /// Lemmas and suffixes as tokens of their own; the lemma is looked up
    #[serde(rename = "lemma+suffix")]
    #[strum(to_string = "lemma+suffix")]
    LemmaSuffix,
    /// The word and its tag, as in dogs_NOUN
    #[serde(rename = "form+tag")]
    #[strum(to_string = "form+tag")]
    FormTag,
    /// The lemma and its tag
    #[serde(rename = "lemma+tag")]
    #[strum(to_string = "lemma+tag")]
    LemmaTag,
    /// The lemma and the morphology that --morph picks
    #[serde(rename = "lemma+morph")]
    #[strum(to_string = "lemma+morph")]
    LemmaMorph,
}

/// Which of CoNLL's two tags to use. A format with only one tag gives that one.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumMessage,
    strum::VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Tagset {
    /// The coarse tag, column 4
    #[default]
    Upos,
    /// The treebank's own tag, column 5
    Xpos,
}

impl Tagset {
    /// Where this sentence has the tag.
    pub fn column(self, sentence: &Sentence) -> Column {
        let has_upos = |token| sentence.original(token, Column::Upos).is_some();
        let is_upos = self == Self::Upos
            && (sentence.layout().has(Column::Upos) || sentence.tokens().any(has_upos));
        if is_upos { Column::Upos } else { Column::Xpos }
    }
}

/// A rule that turns a token into the string that is clustered, which is always in Unicode NFC.
///
/// The default is [`Key::form`]. `Display` gives the flags with which the command line asks for it.
///
/// ```
/// use wordkin::{Key, Sentence};
///
/// let key = Key::form().lowercase().placeholders();
/// let sentence = Sentence::from_words(["Born", "1984"]);
/// assert_eq!(key.of(&sentence, 0).as_deref(), Some("born"));
/// assert_eq!(key.of(&sentence, 1).as_deref(), Some("<num>"));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
// A key that is only partly understood would give wrong clusters.
#[serde(deny_unknown_fields)]
pub struct Key {
    unit: Unit,
    pub(crate) lowercase: bool,
    pub(crate) placeholders: bool,
    pub(crate) drop_punctuation: bool,
    tagset: Tagset,
    suffix_rule: SuffixRule,
    pub(crate) morph: Vec<MorphRule>,
    /// Whether `lemma+morph` has the tag too.
    pub(crate) morph_tag: bool,
    /// Whether `İ` in lower case is `i`. In the files of 0.1.0, it is `i` and a combining dot.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) plain_i: bool,
}

impl Key {
    /// The word as it is written.
    pub fn form() -> Self {
        Self::default()
    }

    /// The lemma, or the word if the token has none.
    pub fn lemma() -> Self {
        Self::of_unit(Unit::Lemma)
    }

    /// The lemma. In a corpus, each word's suffix follows it as a token of its own.
    pub fn lemma_and_suffix(suffix_rule: SuffixRule) -> Self {
        Self {
            suffix_rule,
            plain_i: true,
            ..Self::of_unit(Unit::LemmaSuffix)
        }
    }

    /// The word and its tag, as in `dogs_NOUN`.
    pub fn form_and_tag(tagset: Tagset) -> Self {
        Self {
            tagset,
            ..Self::of_unit(Unit::FormTag)
        }
    }

    /// The lemma and its tag, as in `dog_NOUN`.
    pub fn lemma_and_tag(tagset: Tagset) -> Self {
        Self {
            tagset,
            ..Self::of_unit(Unit::LemmaTag)
        }
    }

    /// The lemma and some of its morphology, as in `der_nom.masc`, and perhaps its tag as well.
    ///
    /// A rule is a preset such as `verb+person`, or `FEATURES@TAGS` as in `Case,Gender@DET`.
    pub fn lemma_and_morphology(rules: &[impl AsRef<str>], with_tag: bool) -> Result<Self> {
        if rules.is_empty() {
            return Err(Error::options("[morph] needs at least one rule"));
        }
        let mut morph = Vec::new();
        for rule in rules {
            morph.extend(morphology::parse(rule.as_ref())?);
        }
        Ok(Self {
            morph,
            morph_tag: with_tag,
            ..Self::of_unit(Unit::LemmaMorph)
        })
    }

    fn of_unit(unit: Unit) -> Self {
        Self {
            unit,
            ..Self::default()
        }
    }

    /// Puts words in lower case. Tags keep their case.
    pub fn lowercase(self) -> Self {
        Self {
            lowercase: true,
            plain_i: true,
            ..self
        }
    }

    /// Replaces numbers, dates, times, URLs and e-mail addresses with placeholders such as `<num>`.
    pub fn placeholders(self) -> Self {
        Self {
            placeholders: true,
            ..self
        }
    }

    /// Leaves punctuation out, which makes its neighbours adjacent.
    pub fn drop_punctuation(self) -> Self {
        Self {
            drop_punctuation: true,
            ..self
        }
    }

    /// What is clustered.
    pub fn unit(&self) -> Unit {
        self.unit
    }

    /// The columns that the key is made from, besides the form.
    pub fn columns(&self) -> Vec<Column> {
        let tag = match self.tagset {
            Tagset::Upos => Column::Upos,
            Tagset::Xpos => Column::Xpos,
        };
        match self.unit {
            Unit::Form => vec![],
            Unit::Lemma | Unit::LemmaSuffix => vec![Column::Lemma],
            Unit::FormTag => vec![tag],
            Unit::LemmaTag => vec![Column::Lemma, tag],
            Unit::LemmaMorph => vec![Column::Lemma, Column::Upos, Column::Xpos, Column::Feats],
        }
    }

    /// Whether keys carry a tag or morphology.
    #[inline]
    pub(crate) fn has_attachment(&self) -> bool {
        matches!(self.unit, Unit::FormTag | Unit::LemmaTag | Unit::LemmaMorph)
    }

    #[inline]
    fn uses_lemma(&self) -> bool {
        !matches!(self.unit, Unit::Form | Unit::FormTag)
    }

    /// Whether some words in NFC are not their own keys.
    #[inline]
    fn rewrites_words(&self) -> bool {
        self.lowercase || self.placeholders
    }

    /// Whether counting can see capitals that the keys then lack.
    pub(crate) fn hides_capitals(&self) -> bool {
        self.lowercase && self.spells_as_written()
    }

    /// Whether words or suffixes are put in lower case.
    pub(crate) fn changes_case(&self) -> bool {
        self.lowercase || self.unit == Unit::LemmaSuffix
    }
}
