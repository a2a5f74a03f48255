//! The keys of words that come without a sentence, as those in other tools' files do.

use super::spelling::push_lowercase_with;
use super::{ATTACHMENT_MARK, Key, Unit, morphology, nfc, placeholder};
use crate::error::Message;
use crate::words::{WordSet, Words};
use crate::{Error, Result};

impl Key {
    /// The key of a word that has no tag or morphology, whatever underscores it holds.
    pub(super) fn of_bare_word(&self, word: &str) -> String {
        let mut key = String::new();
        self.push_word(word, &mut key);
        key
    }

    /// The key of a word that ends in its tag or morphology, if this key has those.
    pub(crate) fn of_word(&self, whole: &str) -> String {
        let word = self.without_attachment(whole);
        let attachment = nfc(&whole[word.len()..]);
        self.of_bare_word(word) + attachment.as_ref()
    }

    /// Appends a word in this key's case, or its placeholder.
    pub(super) fn push_word(&self, word: &str, out: &mut String) {
        let word = nfc(word);
        if self.placeholders
            && let Some(placeholder) = placeholder(&word)
        {
            out.push_str(placeholder);
        } else if self.lowercase {
            push_lowercase_with(&word, self.plain_i, out);
        } else {
            out.push_str(&word);
        }
    }

    /// Brings another tool's words into this key's case and placeholders, so that look-ups find
    /// them.
    ///
    /// Returns the keys, and for each the index of its word. Where several words have one key, that
    /// is the word which equals the key, or else the first.
    pub(crate) fn conform(&self, words: Words) -> (Words, Vec<usize>) {
        if !self.rewrites_words() {
            let all = (0..words.len()).collect();
            return (words, all);
        }
        let mut keys = WordSet::default();
        let mut sources = Vec::new();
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

    /// Fails if the rules for morphology have left no mark on a corpus's words.
    ///
    /// Count files allow no closer check.
    pub(crate) fn ensure_used(&self, words: &Words) -> Result<()> {
        let has_attachment = |word: &str| self.without_attachment(word) != word;
        if self.morph.is_empty() || words.iter().any(has_attachment) {
            return Ok(());
        }
        let message = Message::from("`")
            .append(self.as_options())
            .text("` attaches nothing in this corpus; check the names of its features and tags");
        Err(Error::Options(message))
    }

    /// A key without whatever could be its tag or morphology.
    pub(crate) fn without_attachment<'a>(&self, key: &'a str) -> &'a str {
        let is_attached = |text: &str| match self.unit {
            Unit::LemmaMorph => morphology::is_attachment(&self.morph, self.morph_tag, text),
            _ => self.has_attachment(),
        };
        match key.rsplit_once(ATTACHMENT_MARK) {
            Some((word, rest)) if !word.is_empty() && is_attached(rest) => word,
            _ => key,
        }
    }

    /// Whether this text is surely a tag or morphology, if it stands behind a word's last
    /// underscore.
    pub(crate) fn is_usual_attachment(&self, text: &str) -> bool {
        self.unit != Unit::LemmaMorph || morphology::has_usual_values(text)
    }
}
