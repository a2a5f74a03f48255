//! Counts as plain text, as SRILM writes them: one or two words, and then their count.

use super::counter::{Counter, Pending};
use super::{Counts, Edge, ensure_countable};
use crate::Error;
use crate::corpus::{BOUNDARY, Corpus, Tally};
use crate::error::excerpt;
use crate::io::Source;
use crate::key::{Key, has_capital, is_punctuation_as_read};
use crate::progress::Stage;
use crate::words::WordSet;
use crate::words::{as_field, from_field};
use crate::{Result, invalid};
use std::borrow::Cow;
use std::io::Write;

/// The sentence boundary, on the left and on the right of a bigram.
const MARKERS: [&str; 2] = ["<s>", "</s>"];

/// Google's Web 1T has the markers in capitals.
fn is_marker(word: &str) -> bool {
    MARKERS
        .iter()
        .any(|marker| marker.eq_ignore_ascii_case(word))
}

/// A word that looks like a marker has its `<` escaped.
fn spelled(word: &str) -> Cow<'_, str> {
    if is_marker(word) {
        word.replace('<', r"\x3c").into()
    } else {
        as_field(word)
    }
}

/// Fails for a word that the key would have left out of running text.
fn ensure_kept(key: &Key, word: &str) -> Result<()> {
    if key.drop_punctuation && is_punctuation_as_read(key.without_attachment(word)) {
        return Err(Error::invalid(
            format!(
                "`{}` was counted, and n-grams cannot be joined across it",
                excerpt(word)
            ),
            "leave out [drop_punctuation]",
        ));
    }
    Ok(())
}

impl Counts {
    /// Reads files of n-gram text whose words were made with `key`. Longer n-grams are passed over.
    ///
    /// A word's count is at least that of its bigrams on either side, so the lines for single
    /// words may be missing.
    pub fn from_ngrams(files: Corpus<'_>, key: Key) -> Result<Self> {
        if files.sources().is_empty() {
            return Err(Error::options(
                "n-grams are read from files; name at least one",
            ));
        }
        let mut reader = NgramReader::new(&key, &files);
        for source in Source::metered(files.sources(), &files.reporter, Stage::Reading)? {
            source.for_each_line(|line, _| reader.read_line(line))?;
        }
        let (tally, counter) = reader.finish()?;
        Self::finish(key, files.is_stream, tally, counter)
    }

    /// Writes every word and then every bigram, in many small writes.
    pub fn write_ngrams(&self, mut writer: impl Write) -> Result<()> {
        let words: Vec<Cow<'_, str>> = self.vocabulary.words.iter().map(spelled).collect();
        for (word, &count) in words.iter().zip(&self.vocabulary.counts) {
            write_line(&mut writer, &[word], count)?;
        }
        let [start, end] = MARKERS;
        let name = |number: u32, marker| match number {
            BOUNDARY => marker,
            _ => &*words[number as usize - 1],
        };
        for (left, right, count) in self.bigrams.cells() {
            write_line(
                &mut writer,
                &[name(left, start), " ", name(right, end)],
                count,
            )?;
        }
        Ok(())
    }
}

fn write_line(writer: &mut impl Write, ngram: &[&str], count: u64) -> std::io::Result<()> {
    let mut digits = itoa::Buffer::new();
    for piece in ngram.iter().chain(&["\t", digits.format(count), "\n"]) {
        writer.write_all(piece.as_bytes())?;
    }
    Ok(())
}

/// The sums of a word's bigrams, where it stands on the left and on the right.
#[derive(Clone, Copy, Default)]
struct Margins {
    left: u64,
    right: u64,
}

struct NgramReader<'a> {
    key: &'a Key,
    is_stream: bool,
    tally: Tally,
    counter: Counter,
    pending: Pending,
    /// The margins of each word, by its number.
    margins: Vec<Margins>,
    bigram_total: u64,
    has_longer_ngrams: bool,
}

impl<'a> NgramReader<'a> {
    fn new(key: &'a Key, files: &Corpus<'_>) -> Self {
        Self {
            key,
            is_stream: files.is_stream,
            tally: Tally::of(WordSet::default(), files.records_capitals(key)),
            counter: Counter::default(),
            pending: Pending::default(),
            margins: Vec::new(),
            bigram_total: 0,
            has_longer_ngrams: false,
        }
    }

    fn read_line(&mut self, line: &str) -> Result<()> {
        let mut fields = line.split([' ', '\t']).filter(|field| !field.is_empty());
        let count = fields
            .next_back()
            .and_then(|count| count.parse::<u64>().ok());
        let (Some(count), Some(first)) = (count, fields.next()) else {
            let found = excerpt(line);
            return Err(invalid!(
                "expected words and then a whole number, and found `{found}`"
            ));
        };
        let second = fields.next();
        ensure_kept(self.key, first)?;
        if let Some(second) = second {
            ensure_kept(self.key, second)?;
        }
        if fields.next().is_some() {
            self.has_longer_ngrams = true;
            return Ok(());
        }
        if count == 0 {
            return Ok(());
        }
        match second {
            Some(second) => self.add_bigram(first, second, count),
            None => {
                self.add_word(first, count);
                Ok(())
            }
        }
    }

    /// Returns the word's number.
    fn add_word(&mut self, field: &str, count: u64) -> u32 {
        if is_marker(field) {
            return BOUNDARY;
        }
        let word = from_field(field);
        let number = self.tally.add(&self.key.of_word(&word), count);
        if has_capital(&word) {
            self.tally.add_capitals(number, count);
        }
        number
    }

    fn add_bigram(&mut self, left: &str, right: &str, count: u64) -> Result<()> {
        let left = self.add_word(left, 0);
        let right = self.add_word(right, 0);
        if self.is_stream && (left == BOUNDARY || right == BOUNDARY) {
            return Err(Error::options(
                "these counts mark sentence ends, so leave out [stream]",
            ));
        }
        self.bigram_total = self.bigram_total.saturating_add(count);
        ensure_countable(&[self.bigram_total])?;

        let words = self.margins.len().max(left.max(right) as usize + 1);
        self.margins.resize(words, Margins::default());
        self.margins[left as usize].left += count;
        self.margins[right as usize].right += count;
        for edge in Edge::split(right, count) {
            self.counter
                .add(&mut self.pending, left, edge.node, edge.count);
        }
        Ok(())
    }

    fn finish(mut self) -> Result<(Tally, Counter)> {
        if self.has_longer_ngrams && self.bigram_total == 0 {
            return Err(invalid!(
                "there are lines of three or more words, but none of two; \
                 give 2-grams, each with only its count"
            ));
        }
        self.counter.flush(self.pending);
        let bounds = self.margins.iter().map(|word| word.left.max(word.right));
        self.tally.raise(bounds);
        Ok((self.tally, self.counter))
    }
}
