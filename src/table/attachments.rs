//! Tells the tag or morphology at the end of a table's word from an underscore inside the word.

use super::Table;
use std::collections::{BTreeMap, BTreeSet};

/// The endings, such as `_plur`, that a table's key has attached to its words.
#[derive(Default)]
pub(crate) struct Attachments(BTreeSet<String>);

impl Table {
    pub(crate) fn attachments(&self) -> &Attachments {
        self.0.attachments.get_or_init(|| Attachments::of(self))
    }
}

impl Attachments {
    /// Under `lemma+morph` only some words have an ending, so `dog_plur` and `ad_hoc` look alike.
    ///
    /// An ending counts if it is made of usual values. Failing that, several words must share it,
    /// and it must not be a word itself, as the end of `afin_de` is.
    fn of(table: &Table) -> Self {
        let key = table.key();
        if !key.has_attachment() {
            return Self::default();
        }
        let mut words_with: BTreeMap<&str, usize> = BTreeMap::new();
        for entry in table.entries() {
            let ending = &entry.key[key.without_attachment(entry.key).len()..];
            *words_with.entry(ending).or_default() += 1;
        }
        words_with.remove("");
        words_with.retain(|ending, words| {
            let values = &ending[1..];
            key.is_usual_attachment(values) || (*words > 1 && !table.has_word(values))
        });
        Self(words_with.into_keys().map(str::to_owned).collect())
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }

    /// Splits a word from its ending, which is empty if it has none.
    pub fn split<'a>(&self, whole: &'a str) -> (&'a str, &'a str) {
        match whole.rfind('_') {
            Some(start @ 1..) if self.0.contains(&whole[start..]) => whole.split_at(start),
            _ => (whole, ""),
        }
    }
}
