//! Tells the tag or morphology at the end of a table's word from an underscore inside the word.

use super::Table;
use std::collections::{BTreeMap, BTreeSet};

/// The endings, such as `_plur`, that a table's key has attached to its words.
pub(crate) struct Attachments<'a>(BTreeSet<&'a str>);

impl Table {
    /// Under `lemma+morph`, only some words have one, so `dog_plur` and `ad_hoc` look alike.
    ///
    /// An ending counts if it is made of usual values. Failing that, several words must share it, and it must not
    /// be a word itself, as the end of `afin_de` is.
    pub(crate) fn attachments(&self) -> Attachments<'_> {
        let key = self.key();
        let mut words_with: BTreeMap<&str, usize> = BTreeMap::new();
        for entry in self.entries().take_while(|_| key.has_attachment()) {
            let ending = &entry.key[key.without_attachment(entry.key).len()..];
            *words_with.entry(ending).or_default() += 1;
        }
        words_with.remove("");
        words_with.retain(|ending, words| {
            let values = &ending[1..];
            key.is_usual_attachment(values) || (*words > 1 && self.cluster(values).is_none())
        });
        Attachments(words_with.into_keys().collect())
    }
}

impl<'a> Attachments<'a> {
    pub fn iter(&self) -> impl Iterator<Item = &'a str> {
        self.0.iter().copied()
    }

    /// A word of the table, less its ending.
    pub fn strip<'b>(&self, word: &'b str) -> &'b str {
        let start = word
            .rfind('_')
            .filter(|&start| start > 0 && self.0.contains(&word[start..]));
        &word[..start.unwrap_or(word.len())]
    }
}
