//! Counts as plain text, as SRILM writes them: one or two words, and then their count.

use super::counter::{Counter, Pending};
use super::{Counts, Edge, ensure_countable};
use crate::Error;
use crate::corpus::{BOUNDARY, Corpus, Tally};
use crate::error::excerpt;
use crate::io::{Output, Source};
use crate::key::{Key, is_punctuation_as_read};
use crate::words::{as_field, from_field};
use crate::{Result, invalid};
use std::borrow::Cow;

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
    /// Reads n-gram text whose words were made with the corpus's key. Longer n-grams are passed over.
    ///
    /// A word's count is at least that of its bigrams on either side, so lines for single words may be missing.
    pub fn from_ngrams(corpus: &Corpus, stream: bool) -> Result<Self> {
        corpus.ensure_named()?;
        let key = corpus.key.key()?;
        let (mut tally, counter, mut pending) =
            (Tally::default(), Counter::default(), Pending::default());
        let (mut margins, mut total, mut has_longer): (Vec<[u64; 2]>, u64, bool) =
            Default::default();
        for source in Source::with_progress(&corpus.files, corpus.read.encoding, "reading")? {
            source.for_each_line(|line, _| {
                let mut fields = line.split([' ', '\t']).filter(|field| !field.is_empty());
                let count = fields
                    .next_back()
                    .and_then(|count| count.parse::<u64>().ok());
                let (Some(count), Some(first), second) = (count, fields.next(), fields.next())
                else {
                    return Err(invalid!(
                        "expected words and then a whole number, and found `{}`",
                        excerpt(line)
                    ));
                };
                [first]
                    .into_iter()
                    .chain(second)
                    .try_for_each(|word| ensure_kept(&key, word))?;
                let is_longer = fields.next().is_some();
                has_longer |= is_longer;
                let mut number = |word, count| match is_marker(word) {
                    true => BOUNDARY,
                    false => tally.add(&key.of_word(&from_field(word)), count),
                };
                let pair = match second {
                    _ if count == 0 || is_longer => return Ok(()),
                    Some(second) => [number(first, 0), number(second, 0)],
                    None => {
                        number(first, count);
                        return Ok(());
                    }
                };
                if stream && pair.contains(&BOUNDARY) {
                    return Err(Error::options(
                        "these counts mark sentence ends, so leave out [stream]",
                    ));
                }
                total = total.saturating_add(count);
                ensure_countable([total].into_iter())?;
                for (side, word) in pair.into_iter().enumerate() {
                    margins.resize(margins.len().max(word as usize + 1), [0; 2]);
                    margins[word as usize][side] += count;
                }
                Edge::split(pair[1], count)
                    .for_each(|edge| counter.add(&mut pending, pair[0], edge.node, edge.count));
                Ok(())
            })?;
        }
        if has_longer && total == 0 {
            return Err(invalid!(
                "there are lines of three or more words, but none of two; give 2-grams, each with only its count"
            ));
        }
        counter.flush(pending);
        tally.raise(margins.iter().map(|&[left, right]| left.max(right)));
        Self::finish(key, stream, tally, counter)
    }

    /// Writes every word and then every bigram.
    pub fn write_ngrams(&self, output: &mut Output) -> Result<()> {
        let words: Vec<Cow<'_, str>> = self.vocabulary.words.iter().map(spelled).collect();
        let name = |number: usize, side: usize| {
            number
                .checked_sub(1)
                .map_or(MARKERS[side], |word| &words[word])
        };
        let mut line = |words: &[&str], count: u64| {
            words
                .iter()
                .chain(&["\t", itoa::Buffer::new().format(count), "\n"])
                .try_for_each(|piece| output.write(piece))
        };
        words
            .iter()
            .zip(&self.vocabulary.counts)
            .try_for_each(|(word, &count)| line(&[word], count))?;
        self.bigrams.cells().try_for_each(|(left, right, count)| {
            line(
                &[name(left as usize, 0), " ", name(right as usize, 1)],
                count,
            )
        })
    }
}
