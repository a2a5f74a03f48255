//! Keys: how a token becomes the string that is clustered.
//!
//! A table stores its key, and training and look-up both go through it, so they cannot disagree.

mod morphology;
mod options;
mod placeholders;
mod punctuation;
mod spelling;
mod suffix;
mod usage;

pub use morphology::MorphRule;
pub use options::KeyOptions;
pub(crate) use placeholders::placeholder;
pub(crate) use punctuation::is_punctuation_as_read;
pub use punctuation::{is_punctuation, is_punctuation_at, unless_punctuation};
pub use spelling::plain_form;
pub(crate) use spelling::{nfc, push_lowercase};
pub use suffix::SuffixRule;
pub(crate) use usage::MorphUsage;

use crate::error::{Message, as_flag};
use crate::sentence::{Column, Sentence, escape::may_be_escaped, escape::unescape_leaf};
use crate::words::{WordSet, Words};
use crate::{Result, invalid};
use clap::ValueEnum;
use serde::{Deserialize, Serialize};
use spelling::{DOTTED_I, push_lowercase_with};
use std::borrow::Cow;
use std::fmt;

/// Stands before a suffix in a `lemma+suffix` corpus, so that the suffix `a` is not the word `a`.
pub const SUFFIX_MARK: &str = "##";
/// Stands between a word and its tag or morphology.
const ATTACHMENT_MARK: char = '_';

/// What is clustered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Unit {
    /// The word as written
    #[default]
    Form,
    /// Its lemma
    Lemma,
    /// Lemmas and suffixes as tokens of their own; the lemma is looked up
    #[value(name = "lemma+suffix")]
    #[serde(rename = "lemma+suffix")]
    LemmaSuffix,
    /// The word and its tag, as in dogs_NOUN
    #[value(name = "form+tag")]
    #[serde(rename = "form+tag")]
    FormTag,
    /// The lemma and its tag
    #[value(name = "lemma+tag")]
    #[serde(rename = "lemma+tag")]
    LemmaTag,
    /// The lemma and the morphology that --morph picks
    #[value(name = "lemma+morph")]
    #[serde(rename = "lemma+morph")]
    LemmaMorph,
}

/// Which of CoNLL's two tags to use. A format with only one tag gives that one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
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
        let coarse = || {
            sentence
                .tokens()
                .any(|token| sentence.original(token, Column::Upos).is_some())
        };
        let is_upos = self == Self::Upos && (sentence.layout().has(Column::Upos) || coarse());
        if is_upos { Column::Upos } else { Column::Xpos }
    }
}

/// A rule that turns a token into the string that is clustered. Keys are always in Unicode NFC.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Key {
    /// What is clustered.
    pub unit: Unit,
    /// Whether words are lower-cased. Tags keep their case.
    pub lowercase: bool,
    /// Whether numbers, dates, times, URLs and e-mail addresses become placeholders.
    pub placeholders: bool,
    /// Whether punctuation is left out.
    pub drop_punctuation: bool,
    /// The tag of `form+tag` and `lemma+tag`.
    pub tagset: Tagset,
    /// How `lemma+suffix` splits.
    pub suffix_rule: SuffixRule,
    /// The morphology of `lemma+morph`.
    pub morph: Vec<MorphRule>,
    /// Whether `lemma+morph` has the tag too.
    pub morph_tag: bool,
    /// Whether `İ` in lower case is `i`, and not `i` with a combining dot. The flags set it wherever case is changed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub plain_i: bool,
}

impl Key {
    /// The columns that the key is made from, besides the form.
    pub fn columns(&self) -> Vec<Column> {
        let tag = if self.tagset == Tagset::Upos {
            Column::Upos
        } else {
            Column::Xpos
        };
        match self.unit {
            Unit::Form => vec![],
            Unit::Lemma | Unit::LemmaSuffix => vec![Column::Lemma],
            Unit::FormTag => vec![tag],
            Unit::LemmaTag => vec![Column::Lemma, tag],
            Unit::LemmaMorph => vec![Column::Lemma, Column::Upos, Column::Xpos, Column::Feats],
        }
    }

    /// Fails if the sentence lacks what the key is made from.
    pub fn check(&self, sentence: &Sentence) -> Result<()> {
        if self.uses_lemma() {
            sentence.require(Column::Lemma)?;
        }
        match self.unit {
            Unit::FormTag | Unit::LemmaTag => sentence.require(self.tagset.column(sentence)),
            Unit::LemmaMorph if !sentence.has(Column::Feats) => sentence.require(Column::Feats),
            Unit::LemmaMorph => sentence
                .require(Column::Upos)
                .or_else(|_| sentence.require(Column::Xpos)),
            _ => Ok(()),
        }
    }

    /// A token's key, or `None` for punctuation that is left out.
    pub fn of(&self, sentence: &Sentence, token: usize) -> Option<String> {
        if self.leaves_out(sentence, token) {
            return None;
        }
        let mut key = String::new();
        self.write(sentence, token, &mut key);
        Some(key)
    }

    #[inline(always)]
    fn leaves_out(&self, sentence: &Sentence, token: usize) -> bool {
        self.drop_punctuation && is_punctuation_at(sentence, token)
    }

    /// Visits each token that has a key, with a spelling that [`Key::of_spelling`] turns into that key.
    ///
    /// That is left to the caller, who needs it only for a spelling that it has not met. So is unescaping a tree's
    /// `-LRB-`, unless `UNESCAPE` is set.
    #[inline(always)]
    pub(crate) fn for_each_spelling<const UNESCAPE: bool>(
        &self,
        sentence: &Sentence,
        buffer: &mut String,
        mut visit: impl FnMut(usize, &str),
    ) -> Result<()> {
        self.check(sentence)?;
        let column = if self.uses_lemma() {
            Column::Lemma
        } else {
            Column::Form
        };
        let unescapes = UNESCAPE && sentence.is_tree();
        if self.spells_as_written() && !self.drop_punctuation && !unescapes {
            sentence.for_each_original(column, visit);
            return Ok(());
        }
        sentence.for_each_original(
            column,
            #[inline(always)]
            |token, word| {
                if self.leaves_out(sentence, token) {
                    return;
                }
                let is_built = !self.spells_as_written() || (unescapes && may_be_escaped(word));
                if is_built {
                    self.write(sentence, token, buffer);
                }
                visit(token, if is_built { buffer } else { word });
            },
        );
        Ok(())
    }

    /// Whether spellings are words as they are written, and not keys already.
    #[inline]
    pub(crate) fn spells_as_written(&self) -> bool {
        matches!(self.unit, Unit::Form | Unit::Lemma)
    }

    /// Whether some words in NFC are not their own keys.
    #[inline]
    fn rewrites_words(&self) -> bool {
        self.lowercase || self.placeholders
    }

    pub(crate) fn of_spelling<'a>(
        &self,
        spelling: &'a str,
        buffer: &'a mut String,
    ) -> Cow<'a, str> {
        if !(self.spells_as_written() && self.rewrites_words()) {
            return nfc(spelling);
        }
        buffer.clear();
        self.push_word(spelling, buffer);
        Cow::Borrowed(buffer)
    }

    /// Visits the spellings that a sentence adds to a corpus: its keys, and its suffixes under `lemma+suffix`.
    #[inline(always)]
    pub(crate) fn for_each_in(
        &self,
        sentence: &Sentence,
        buffer: &mut String,
        mut visit: impl FnMut(&str),
    ) -> Result<()> {
        if self.unit != Unit::LemmaSuffix {
            return self.for_each_spelling::<true>(
                sentence,
                buffer,
                #[inline(always)]
                |_, word| visit(word),
            );
        }
        let mut suffix = SUFFIX_MARK.to_owned();
        self.for_each_spelling::<true>(sentence, buffer, |token, lemma| {
            visit(lemma);
            suffix.truncate(SUFFIX_MARK.len());
            if self
                .suffix_rule
                .push_suffix_with(sentence, token, self.plain_i, &mut suffix)
            {
                visit(&suffix);
            }
        })
    }

    /// Replaces `key` with a token's key.
    fn write(&self, sentence: &Sentence, token: usize, key: &mut String) {
        self.write_spelled(sentence, token, sentence.is_tree(), key);
    }

    /// The same, with `-LRB-` and the like turned into brackets or left as they are.
    pub(crate) fn write_spelled(
        &self,
        sentence: &Sentence,
        token: usize,
        unescapes: bool,
        key: &mut String,
    ) {
        key.clear();
        self.push_word(&self.word_of(sentence, token, unescapes), key);
        match self.unit {
            Unit::FormTag | Unit::LemmaTag => {
                key.push(ATTACHMENT_MARK);
                key.push_str(&nfc(sentence
                    .original(token, self.tagset.column(sentence))
                    .unwrap_or("_")));
            }
            Unit::LemmaMorph => {
                morphology::attach(&self.morph, self.morph_tag, sentence, token, key)
            }
            _ => {}
        }
    }

    fn word_of<'a>(&self, sentence: &'a Sentence, token: usize, unescapes: bool) -> Cow<'a, str> {
        let lemma = self
            .uses_lemma()
            .then(|| sentence.original(token, Column::Lemma))
            .flatten();
        let word = lemma.unwrap_or_else(|| sentence.original_form(token));
        if unescapes {
            unescape_leaf(word)
        } else {
            word.into()
        }
    }

    /// A token's key without its tag or morphology.
    pub(crate) fn bare_word(&self, sentence: &Sentence, token: usize) -> String {
        self.of_bare_word(&self.word_of(sentence, token, sentence.is_tree()))
    }

    /// The same for a word that has neither, whatever underscores it holds.
    pub fn of_bare_word(&self, word: &str) -> String {
        let mut key = String::new();
        self.push_word(word, &mut key);
        key
    }

    /// The key of a word that a person typed, with its tag or morphology if the key has one.
    pub fn of_word(&self, typed: &str) -> String {
        let word = self.without_attachment(typed);
        self.of_bare_word(word) + &*nfc(&typed[word.len()..])
    }

    /// Brings another tool's words into this key's case and placeholders, since look-ups could not find them otherwise.
    ///
    /// Returns the keys, and the index of the word behind each: the one that was so already, or else the first.
    pub(crate) fn conform(&self, words: Words) -> (Words, Vec<usize>) {
        if !self.rewrites_words() {
            let all = (0..words.len()).collect();
            return (words, all);
        }
        let (mut keys, mut sources) = (WordSet::default(), Vec::new());
        for (index, word) in words.iter().enumerate() {
            let is_marker = word.starts_with('<') && word.ends_with('>');
            let key = if is_marker {
                word.to_owned()
            } else {
                self.of_word(word)
            };
            match sources.get_mut(keys.intern(&key) as usize) {
                None => sources.push(index),
                Some(source) if key == word => *source = index,
                Some(_) => {}
            }
        }
        (keys.into_words(), sources)
    }

    /// Fails if rules for morphology have left no mark on a corpus's words. Count files allow no closer check.
    pub(crate) fn ensure_used(&self, words: &Words) -> Result<()> {
        if self.morph.is_empty()
            || words
                .iter()
                .any(|word| self.without_attachment(word) != word)
        {
            return Ok(());
        }
        Err(invalid!(
            "`{self}` attaches nothing in this corpus; check the names of its features and tags"
        ))
    }

    /// Whether keys carry a tag or morphology.
    #[inline]
    pub fn has_attachment(&self) -> bool {
        matches!(self.unit, Unit::FormTag | Unit::LemmaTag | Unit::LemmaMorph)
    }

    /// A key less whatever could be its tag or morphology.
    pub fn without_attachment<'a>(&self, key: &'a str) -> &'a str {
        let is_attached = |text: &str| match self.unit {
            Unit::LemmaMorph => morphology::is_attachment(&self.morph, self.morph_tag, text),
            _ => self.has_attachment(),
        };
        match key.rsplit_once(ATTACHMENT_MARK) {
            Some((word, rest)) if !word.is_empty() && is_attached(rest) => word,
            _ => key,
        }
    }

    /// Whether this is surely a tag or morphology, if it stands behind a word's last underscore.
    pub(crate) fn is_usual_attachment(&self, text: &str) -> bool {
        self.unit != Unit::LemmaMorph || morphology::has_usual_values(text)
    }

    /// Whether keys come from lemmas.
    #[inline]
    pub fn uses_lemma(&self) -> bool {
        !matches!(self.unit, Unit::Form | Unit::FormTag)
    }

    /// Whether words or suffixes are lower-cased.
    pub(crate) fn changes_case(&self) -> bool {
        self.lowercase || self.unit == Unit::LemmaSuffix
    }

    /// Whether the same flags made both keys, in this release or in another.
    pub(crate) fn has_flags_of(&self, other: &Self) -> bool {
        *self
            == Self {
                plain_i: self.plain_i,
                ..other.clone()
            }
    }

    /// A word that `other` made, as this key of the same flags has it.
    pub(crate) fn adopt<'a>(&self, word: &'a str, other: &Self) -> Cow<'a, str> {
        let is_lowercased = self.lowercase || word.starts_with(SUFFIX_MARK);
        if self.plain_i && !other.plain_i && is_lowercased {
            nfc(&word.replace(DOTTED_I, "i")).into_owned().into()
        } else {
            word.into()
        }
    }

    /// Fails unless `other` is the same key. `whose` names where it came from.
    pub(crate) fn ensure_same(&self, other: &Self, whose: &str) -> Result<()> {
        if self.has_flags_of(other) {
            return Ok(());
        }
        Err(invalid!(
            "it was made with `{self}`, and {whose} `{other}`; make them again with one key"
        ))
    }

    fn push_word(&self, word: &str, out: &mut String) {
        let word = nfc(word);
        match self.placeholders.then(|| placeholder(&word)).flatten() {
            Some(placeholder) => out.push_str(placeholder),
            None if self.lowercase => push_lowercase_with(&word, self.plain_i, out),
            None => out.push_str(&word),
        }
    }
}

impl Key {
    /// The options that give this key.
    pub(crate) fn as_options(&self) -> Message {
        let unit = self.unit.to_possible_value().unwrap_or_default();
        let mut options = vec![("key", Some(unit.get_name().to_owned()))];
        if self.lowercase {
            options.push(("lowercase", None));
        }
        if self.placeholders {
            options.push(("placeholders", None));
        }
        if self.drop_punctuation {
            options.push(("drop_punctuation", None));
        }
        if self.tagset == Tagset::Xpos {
            options.push(("tagset", Some("xpos".to_owned())));
        }
        if self.suffix_rule != SuffixRule::default() {
            options.push(("suffix_rule", Some(self.suffix_rule.to_string())));
        }
        if self.morph_tag {
            options.push(("morph_tag", None));
        }
        for rule in &self.morph {
            options.push(("morph", Some(rule.to_string())));
        }
        let mut message = Message::default();
        for (index, (name, value)) in options.into_iter().enumerate() {
            let separator = if index == 0 { "" } else { " " };
            message = message.text(separator).option(name, value.as_deref());
        }
        message
    }
}

/// The flags that give this key.
impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.as_options().worded(as_flag))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn corpus(key: &Key) -> String {
        let sentence = Sentence::from_columns(&[
            (Column::Form, &["Cafe\u{301}s", ",", "12", "Öl"]),
            (Column::Lemma, &["cafe\u{301}", ",", "12", "_"]),
            (Column::Upos, &["NOUN", "PUNCT", "NUM", "X"]),
        ])
        .unwrap();
        let mut keys = Vec::new();
        let push =
            |spelling: &str| keys.push(key.of_spelling(spelling, &mut String::new()).into_owned());
        key.for_each_in(&sentence, &mut String::new(), push)
            .unwrap();
        keys.join(" ")
    }

    #[test]
    fn each_unit_gives_its_strings() {
        let of = |unit| Key {
            unit,
            ..Key::default()
        };
        assert_eq!(corpus(&of(Unit::Form)), "Cafés , 12 Öl");
        assert_eq!(corpus(&of(Unit::LemmaSuffix)), "café ##s , 12 Öl");
        assert_eq!(corpus(&of(Unit::LemmaTag)), "café_NOUN ,_PUNCT 12_NUM Öl_X");
        let tidy = Key {
            lowercase: true,
            placeholders: true,
            drop_punctuation: true,
            ..of(Unit::FormTag)
        };
        assert_eq!(corpus(&tidy), "cafés_NOUN <num>_NUM öl_X");
        assert_eq!(tidy.of_word("Cafés_NOUN"), "cafés_NOUN");
        assert_eq!(
            corpus(&Key {
                unit: Unit::Form,
                ..tidy.clone()
            }),
            "cafés <num> öl"
        );
        assert_eq!(tidy.of_word("me@cafe\u{301}.fr_X"), "<email>_X");
    }
}
