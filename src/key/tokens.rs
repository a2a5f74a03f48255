//! The keys of a sentence's tokens.

use super::{
    ATTACHMENT_MARK, Key, SUFFIX_MARK, Unit, has_capital, is_punctuation_as_read,
    is_punctuation_at, morphology, nfc, placeholder,
};
use crate::Result;
use crate::sentence::escape::{may_be_escaped, unescape_leaf};
use crate::sentence::{Column, Sentence};
use std::borrow::Cow;

/// All that a [`Resolver`](crate::table::Resolver) needs to know of a token.
#[derive(Clone, Debug, Default)]
pub(crate) struct TokenKey {
    key: String,
    /// The length of the key without its tag or morphology.
    word_length: usize,
    /// The key with `-LRB-` and the like in their other spelling. It is empty for most words.
    other_spelling: String,
    /// Whether the word began with a capital, which the key may hide.
    pub has_capital: bool,
    /// Whether no token could have this key, as for a typed word that lacks its tag.
    is_impossible: bool,
}

impl TokenKey {
    /// The key of a word whose tag or morphology, if any, is already split off with its underscore.
    pub fn of_word(key: &Key, word: &str, attachment: &str) -> Self {
        let bare = key.of_bare_word(word);
        let other_spelling = match unescape_leaf(word) {
            Cow::Owned(unescaped) => key.of_bare_word(&unescaped) + attachment,
            Cow::Borrowed(_) => String::new(),
        };
        let lacks_tag = attachment.is_empty() && matches!(key.unit, Unit::FormTag | Unit::LemmaTag);
        let is_left_out = key.drop_punctuation && is_punctuation_as_read(word);
        Self {
            is_impossible: lacks_tag || is_left_out,
            word_length: bare.len(),
            key: bare + attachment,
            other_spelling,
            has_capital: has_capital(word),
        }
    }

    /// Becomes the key of a token, reusing its memory.
    pub fn fill(&mut self, key: &Key, sentence: &Sentence, token: usize) {
        let is_tree = sentence.is_tree();
        self.word_length = key.write(sentence, token, is_tree, &mut self.key);
        self.has_capital = key.has_capital_at(sentence, token);
        self.is_impossible = false;
        self.other_spelling.clear();
        if may_be_escaped(sentence.original_form(token)) {
            key.write(sentence, token, !is_tree, &mut self.other_spelling);
        }
    }

    pub fn as_str(&self) -> &str {
        &self.key
    }

    /// The key, unless no token could have it.
    pub fn if_possible(&self) -> Option<&str> {
        (!self.is_impossible).then_some(&self.key)
    }

    pub fn into_string(self) -> String {
        self.key
    }

    /// The key without its tag or morphology.
    pub fn word(&self) -> &str {
        &self.key[..self.word_length]
    }

    pub fn other_spelling(&self) -> Option<&str> {
        Some(self.other_spelling.as_str()).filter(|spelling| !spelling.is_empty())
    }
}

impl Key {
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
        self.write(sentence, token, sentence.is_tree(), &mut key);
        Some(key)
    }

    #[inline(always)]
    pub(crate) fn leaves_out(&self, sentence: &Sentence, token: usize) -> bool {
        self.drop_punctuation && is_punctuation_at(sentence, token)
    }

    /// Visits each token that has a key, with a spelling from which [`Key::of_spelling`] makes it.
    ///
    /// That last step is left to the caller, who needs it only for a spelling that it has not met.
    /// So is the unescaping of a tree's `-LRB-`, unless `UNESCAPE` is set.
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
                    self.write(sentence, token, sentence.is_tree(), buffer);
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

    /// The key of a spelling that [`Key::for_each_spelling`] gave.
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

    /// Visits the spellings that a sentence adds to a corpus.
    ///
    /// They are those of its tokens, and under `lemma+suffix` those of their suffixes.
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
        let rule = self.suffix_rule;
        let mut suffix = SUFFIX_MARK.to_owned();
        self.for_each_spelling::<true>(sentence, buffer, |token, lemma| {
            visit(lemma);
            suffix.truncate(SUFFIX_MARK.len());
            if rule.push_suffix_with(sentence, token, self.plain_i, &mut suffix) {
                visit(&suffix);
            }
        })
    }

    /// Replaces `key` with a token's key, and returns its length before any tag or morphology.
    ///
    /// `unescapes` says whether `-LRB-` and the like become the signs that they stand for.
    fn write(&self, sentence: &Sentence, token: usize, unescapes: bool, key: &mut String) -> usize {
        let word = self.word_of(sentence, token);
        key.clear();
        if unescapes {
            self.push_word(&unescape_leaf(word), key);
        } else {
            self.push_word(word, key);
        }
        let word_length = key.len();
        match self.unit {
            Unit::FormTag | Unit::LemmaTag => {
                let tag = sentence.original(token, self.tagset.column(sentence));
                key.push(ATTACHMENT_MARK);
                key.push_str(&nfc(tag.unwrap_or("_")));
            }
            Unit::LemmaMorph => {
                morphology::attach(&self.morph, self.morph_tag, sentence, token, key);
            }
            _ => {}
        }
        word_length
    }

    /// Whether the form or lemma from which a token's key is made begins with a capital.
    #[inline]
    pub(crate) fn has_capital_at(&self, sentence: &Sentence, token: usize) -> bool {
        has_capital(self.word_of(sentence, token))
    }

    /// Whether a token's key has a placeholder for its word, which must be in NFC.
    #[inline]
    pub(crate) fn has_placeholder_at(&self, sentence: &Sentence, token: usize) -> bool {
        self.placeholders && placeholder(self.word_of(sentence, token)).is_some()
    }

    #[inline]
    fn word_of<'a>(&self, sentence: &'a Sentence, token: usize) -> &'a str {
        if self.uses_lemma()
            && let Some(lemma) = sentence.original(token, Column::Lemma)
        {
            return lemma;
        }
        sentence.original_form(token)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::key::{SuffixRule, Tagset};

    fn corpus(key: &Key) -> String {
        let sentence = Sentence::from_columns(&[
            (Column::Form, &["Cafe\u{301}s", ",", "12", "Öl"]),
            (Column::Lemma, &["cafe\u{301}", ",", "12", "_"]),
            (Column::Upos, &["NOUN", "PUNCT", "NUM", "X"]),
        ])
        .unwrap();
        let mut keys = Vec::new();
        let mut buffer = String::new();
        let push = |spelling: &str| keys.push(key.of_spelling(spelling, &mut buffer).into_owned());
        key.for_each_in(&sentence, &mut String::new(), push)
            .unwrap();
        keys.join(" ")
    }

    #[test]
    fn each_unit_gives_its_strings() {
        assert_eq!(corpus(&Key::form()), "Cafés , 12 Öl");
        let with_suffix = Key::lemma_and_suffix(SuffixRule::Stem);
        assert_eq!(corpus(&with_suffix), "café ##s , 12 Öl");
        let with_tag = Key::lemma_and_tag(Tagset::Upos);
        assert_eq!(corpus(&with_tag), "café_NOUN ,_PUNCT 12_NUM Öl_X");
    }

    #[test]
    fn case_and_placeholders_change_the_word_and_not_its_tag() {
        let tidy = |key: Key| key.lowercase().placeholders().drop_punctuation();
        assert_eq!(corpus(&tidy(Key::form())), "cafés <num> öl");
        let with_tag = tidy(Key::form_and_tag(Tagset::Upos));
        assert_eq!(corpus(&with_tag), "cafés_NOUN <num>_NUM öl_X");
        assert_eq!(with_tag.of_word("Cafés_NOUN"), "cafés_NOUN");
        assert_eq!(with_tag.of_word("me@cafe\u{301}.fr_X"), "<email>_X");
    }
}
