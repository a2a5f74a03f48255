//! A corpus that is counted for evaluation.

use super::class_model::ClassModel;
use crate::corpus::BOUNDARY;
use crate::counts::is_count_file;
use crate::format::Reader;
use crate::key::nfc;
use crate::table::{Cut, Resolver};
use crate::words::{Query, Slot, index};
use crate::{Corpus, Counts, Key, Result, Source, Table};

/// The words and bigrams of a corpus. Words are numbered from 1, after the sentence boundary.
pub(crate) struct CountedText {
    counts: Counts,
    /// The hash index of the vocabulary.
    slots: Vec<Slot>,
    /// The number of the word that the corpus begins with, if that is known.
    pub(super) first_word: Option<u32>,
}

/// A text whose words have been looked up in a table, which is done once for all of its cuts.
pub(crate) struct ClusteredText<'a> {
    text: &'a CountedText,
    /// The cluster of each word of the vocabulary.
    clusters: Vec<Option<u32>>,
}

impl CountedText {
    /// Counts a corpus with a table's key.
    pub fn new(corpus: Corpus<'_>, key: &Key) -> Result<Self> {
        let first_file = corpus.sources().first().cloned();
        let counts = Counts::for_table(corpus.sample(true).capitals(false), key)?;
        counts.vocabulary().ensure_has_words()?;
        counts.ensure_has_bigrams()?;
        let words = &counts.vocabulary().words;
        let mut text = Self {
            slots: index(words, words.len()),
            counts,
            first_word: None,
        };
        if let Some(file) = &first_file
            && !text.counts.is_stream()
            && file.can_reopen()
            && !is_count_file(file)
            && let Some(word) = first_word_of(file, key)?
        {
            text.first_word = text.number_of(&nfc(&word));
        }
        Ok(text)
    }

    pub fn counts(&self) -> &Counts {
        &self.counts
    }

    /// Looks every word up. One that occurs under `min_count` times counts as not in the table.
    pub fn clustered(&self, table: &Table, min_count: u64) -> ClusteredText<'_> {
        let resolver = Resolver::new(table);
        let cluster_of = |word: &str, count: u64| {
            if count < min_count {
                return None;
            }
            Some(resolver.counted(word)?.cluster)
        };
        let vocabulary = self.counts.vocabulary();
        let words = vocabulary.words.iter().zip(&vocabulary.counts);
        ClusteredText {
            text: self,
            clusters: words
                .map(|(word, &count)| cluster_of(word, count))
                .collect(),
        }
    }

    /// For each word number of another text, the number of the same word in this one.
    pub(super) fn numbers_for(&self, other: &Self) -> Vec<Option<u32>> {
        let mut numbers = vec![Some(BOUNDARY)];
        let words = &other.counts.vocabulary().words;
        numbers.extend(words.iter().map(|word| self.number_of(word)));
        numbers
    }

    fn number_of(&self, word: &str) -> Option<u32> {
        let words = self.counts.vocabulary().words.view();
        let index = Query::new(word).find(word, &self.slots, words).ok()?;
        Some(index + 1)
    }
}

impl<'a> ClusteredText<'a> {
    /// The class bigram model for a cut of the table that the words were looked up in.
    pub fn model(&self, cut: &'a Cut<'a>) -> ClassModel<'a> {
        ClassModel::new(self.text, &self.clusters, cut)
    }
}

fn first_word_of(file: &Source, key: &Key) -> Result<Option<String>> {
    let mut reader = Reader::of_corpus(file)?;
    while let Some(sentence) = reader.next_sentence()? {
        if let Some(word) = sentence.tokens().find_map(|token| key.of(sentence, token)) {
            return Ok(Some(word));
        }
    }
    Ok(None)
}
