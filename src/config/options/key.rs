//! The options that choose a key.

use super::choice;
use crate::key::{Key, SuffixRule, Tagset, Unit};
use crate::{Error, Result};

/// A key as the user asks for it.
#[derive(Clone, Debug, Default, PartialEq, clap::Args)]
#[command(next_help_heading = "Key")]
pub struct KeyOptions {
    /// What is clustered [default: form]
    #[arg(long, value_parser = choice::<Unit>())]
    key: Option<Unit>,
    /// Lower-case words
    #[arg(long)]
    lowercase: bool,
    /// Replace numbers, dates, times, URLs and e-mail addresses with placeholders
    #[arg(long)]
    placeholders: bool,
    /// Leave punctuation out, which makes its neighbours adjacent
    #[arg(long)]
    drop_punctuation: bool,
    /// The tag of form+tag and lemma+tag [default: upos]
    #[arg(long, value_parser = choice::<Tagset>())]
    tagset: Option<Tagset>,
    /// How lemma+suffix splits: stem, length or lastN [default: stem]
    #[arg(long, value_name = "RULE")]
    suffix_rule: Option<SuffixRule>,
    /// Morphology to attach to lemmas: a preset such as verb+person, or FEATURES@TAGS as in
    /// Case,Gender@DET
    #[arg(long, value_name = "RULE")]
    morph: Vec<String>,
    /// Attach the tag along with that morphology
    #[arg(long, requires = "morph")]
    morph_tag: bool,
}

impl KeyOptions {
    /// The key, or `None` if no option was given.
    pub fn chosen(&self) -> Result<Option<Key>> {
        if *self == Self::default() {
            return Ok(None);
        }
        self.key().map(Some)
    }

    /// The key, which is the default one if no option was given.
    pub fn key(&self) -> Result<Key> {
        let tagset = self.tagset.unwrap_or_default();
        let mut key = match self.unit()? {
            Unit::Form => Key::form(),
            Unit::Lemma => Key::lemma(),
            Unit::LemmaSuffix => Key::lemma_and_suffix(self.suffix_rule.unwrap_or_default()),
            Unit::FormTag => Key::form_and_tag(tagset),
            Unit::LemmaTag => Key::lemma_and_tag(tagset),
            Unit::LemmaMorph => Key::lemma_and_morphology(&self.morph, self.morph_tag)?,
        };
        if self.lowercase {
            key = key.lowercase();
        }
        if self.placeholders {
            key = key.placeholders();
        }
        if self.drop_punctuation {
            key = key.drop_punctuation();
        }
        Ok(key)
    }

    /// The unit, which must be one that the other options apply to.
    fn unit(&self) -> Result<Unit> {
        let has_morphology = !self.morph.is_empty();
        let implied = if has_morphology {
            Unit::LemmaMorph
        } else {
            Unit::Form
        };
        let unit = self.key.unwrap_or(implied);
        if has_morphology != (unit == Unit::LemmaMorph) {
            return Err(Error::options(
                "[key=lemma+morph] and [morph] go together; give both, or [morph] alone",
            ));
        }
        if self.suffix_rule.is_some() && unit != Unit::LemmaSuffix {
            return Err(Error::options("[suffix_rule] needs [key=lemma+suffix]"));
        }
        if self.tagset.is_some() && !matches!(unit, Unit::FormTag | Unit::LemmaTag) {
            return Err(Error::options("[tagset] needs [key=form+tag] or lemma+tag"));
        }
        Ok(unit)
    }
}
