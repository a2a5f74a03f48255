//! Names a key by its options, and compares the keys of different files.

use super::spelling::DOTTED_I;
use super::{Key, SUFFIX_MARK, SuffixRule, Tagset, nfc};
use crate::error::{Message, as_flag};
use crate::{Error, Result};
use std::borrow::Cow;
use std::fmt;

impl Key {
    /// The options that give this key.
    pub(crate) fn as_options(&self) -> Message {
        let mut others = Vec::new();
        if self.lowercase {
            others.push(("lowercase", None));
        }
        if self.placeholders {
            others.push(("placeholders", None));
        }
        if self.drop_punctuation {
            others.push(("drop_punctuation", None));
        }
        if self.tagset != Tagset::default() {
            others.push(("tagset", Some(self.tagset.to_string())));
        }
        if self.suffix_rule != SuffixRule::default() {
            others.push(("suffix_rule", Some(self.suffix_rule.to_string())));
        }
        if self.morph_tag {
            others.push(("morph_tag", None));
        }
        for rule in &self.morph {
            others.push(("morph", Some(rule.to_string())));
        }
        let mut message = Message::default().option("key", Some(&self.unit.to_string()));
        for (name, value) in others {
            message = message.text(" ").option(name, value.as_deref());
        }
        message
    }

    /// Whether the same options made both keys, in this release or in another.
    pub(crate) fn has_options_of(&self, other: &Self) -> bool {
        self.as_options() == other.as_options()
    }

    /// Fails unless this key, which a table or count file has, is the `expected` one.
    pub(crate) fn ensure_same(&self, expected: &Self, expected_by: &'static str) -> Result<()> {
        if self.has_options_of(expected) {
            return Ok(());
        }
        Err(Error::KeyMismatch {
            found: Box::new(self.clone()),
            expected: Box::new(expected.clone()),
            expected_by,
        })
    }

    /// A word that `other` made, as this key has it. The two differ at most in how they lower `İ`.
    pub(crate) fn adopt<'a>(&self, word: &'a str, other: &Self) -> Cow<'a, str> {
        let is_lowercased = self.lowercase || word.starts_with(SUFFIX_MARK);
        if self.plain_i && !other.plain_i && is_lowercased {
            nfc(&word.replace(DOTTED_I, "i")).into_owned().into()
        } else {
            word.into()
        }
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.as_options().worded(as_flag))
    }
}
