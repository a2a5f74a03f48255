//! The flags that choose a key.

use super::{Key, MorphRule, SuffixRule, Tagset, Unit, morphology};
use crate::{Error, Result};

/// A key as the user asks for it.
#[derive(Clone, Debug, Default, PartialEq, clap::Args)]
#[command(next_help_heading = "Key")]
pub struct KeyOptions {
    /// What is clustered [default: form]
    #[arg(long)]
    pub key: Option<Unit>,
    /// Lower-case words
    #[arg(long)]
    pub lowercase: bool,
    /// Replace numbers, dates, times, URLs and e-mail addresses with placeholders
    #[arg(long)]
    pub placeholders: bool,
    /// Leave punctuation out, which makes its neighbours adjacent
    #[arg(long)]
    pub drop_punctuation: bool,
    /// The tag of form+tag and lemma+tag [default: upos]
    #[arg(long)]
    pub tagset: Option<Tagset>,
    /// How lemma+suffix splits: stem, length or lastN [default: stem]
    #[arg(long, value_name = "RULE")]
    pub suffix_rule: Option<SuffixRule>,
    /// Morphology to attach to lemmas: a preset such as verb+person, or FEATURES@TAGS as in Case,Gender@DET
    #[arg(long, value_name = "RULE")]
    pub morph: Vec<String>,
    /// Attach the tag along with that morphology
    #[arg(long, requires = "morph")]
    pub morph_tag: bool,
}

impl KeyOptions {
    /// The key, or `None` if no flag was given.
    pub fn chosen(&self) -> Result<Option<Key>> {
        let unit = self.key.unwrap_or(if self.morph.is_empty() {
            Unit::Form
        } else {
            Unit::LemmaMorph
        });
        if (unit == Unit::LemmaMorph) == self.morph.is_empty() {
            return Err(Error::options(
                "[key=lemma+morph] and [morph] go together; give both, or [morph] alone",
            ));
        } else if self.suffix_rule.is_some() && unit != Unit::LemmaSuffix {
            return Err(Error::options("[suffix_rule] needs [key=lemma+suffix]"));
        } else if self.tagset.is_some() && !matches!(unit, Unit::FormTag | Unit::LemmaTag) {
            return Err(Error::options("[tagset] needs [key=form+tag] or lemma+tag"));
        }
        let rules: Vec<Vec<MorphRule>> = self
            .morph
            .iter()
            .map(|rule| morphology::parse(rule))
            .collect::<Result<_>>()?;
        let mut key = Key {
            unit,
            lowercase: self.lowercase,
            placeholders: self.placeholders,
            drop_punctuation: self.drop_punctuation,
            tagset: self.tagset.unwrap_or_default(),
            suffix_rule: self.suffix_rule.unwrap_or_default(),
            morph: rules.concat(),
            morph_tag: self.morph_tag,
            plain_i: false,
        };
        key.plain_i = key.changes_case();
        Ok((*self != Self::default()).then_some(key))
    }

    /// The key, which is the default one if no flag was given.
    pub fn key(&self) -> Result<Key> {
        Ok(self.chosen()?.unwrap_or_default())
    }
}
