//! Word and bigram counts: all that Brown and Exchange clustering need of a corpus.

mod adjacency;
mod counter;
mod file;
mod ngrams;

pub(crate) use adjacency::{Adjacency, Edge};
pub(crate) use file::is_count_file;

use crate::corpus::{BOUNDARY, Corpus, Piece, Tally, Vocabulary};
use crate::key::Key;
use crate::limits::MAX_TOKENS;
use crate::{Error, Locate, Result};
use counter::{Counter, Pending};
use std::path::PathBuf;

/// Exact counts, before any minimum count is applied.
#[derive(Debug, PartialEq)]
pub struct Counts {
    key: Key,
    stream: bool,
    vocabulary: Vocabulary,
    /// Each word's successors. Row 0 is the sentence boundary, and words follow from 1.
    pub(crate) bigrams: Adjacency,
}

impl Counts {
    /// Counts a corpus, some or all of whose files may be count files.
    ///
    /// With `stream`, bigrams run across sentence ends within a file. Otherwise the boundary is a context of its
    /// own. Count files bring their key and that setting, and must agree with each other and with any given.
    pub fn of(corpus: &Corpus, stream: bool) -> Result<Self> {
        Self::count(corpus, corpus.key.chosen()?, true, stream)
    }

    /// The same with a table's key.
    pub(crate) fn with_key(corpus: &Corpus, key: Key, stream: bool) -> Result<Self> {
        Self::count(corpus, Some(key), false, stream)
    }

    /// If the key comes from flags, count files alone keep their own lower case of `İ`, and so their words.
    fn count(corpus: &Corpus, key: Option<Key>, is_from_flags: bool, stream: bool) -> Result<Self> {
        corpus.ensure_named()?;
        let (saved, texts): (Vec<PathBuf>, Vec<PathBuf>) = corpus
            .files
            .iter()
            .cloned()
            .partition(|path| is_count_file(path));
        let first = saved.first().map(|path| Self::open(path)).transpose()?;
        let mut key = key
            .or_else(|| first.as_ref().map(|first| first.key.clone()))
            .unwrap_or_default();
        if let Some(first) = first
            .as_ref()
            .filter(|_| is_from_flags && key.changes_case())
        {
            let is_plain = |path: &PathBuf| Self::open(path).is_ok_and(|other| other.key.plain_i);
            key.plain_i = first.key.plain_i || !texts.is_empty() || saved[1..].iter().any(is_plain);
        }
        let stream = stream || first.as_ref().is_some_and(|first| first.stream);
        let is_complete = saved.len() == 1
            && texts.is_empty()
            && first.as_ref().is_some_and(|first| first.key == key);
        let mut loaded = first
            .into_iter()
            .map(Ok)
            .chain(saved.iter().skip(1).map(|path| Self::open(path)));
        let mut next_saved = |path: &PathBuf| {
            let counts = loaded.next().expect("each count file is loaded once")?;
            counts
                .ensure_made_with(&key, stream)
                .at(path.as_path())
                .map(|()| counts)
        };
        if is_complete {
            return next_saved(&saved[0]);
        }
        let counter = Counter::default();
        let is_sample = corpus.is_sample || !saved.is_empty();
        let mut tally = count_text(
            &Corpus {
                files: texts,
                is_sample,
                ..corpus.clone()
            },
            &key,
            stream,
            &counter,
        )?;
        for path in &saved {
            next_saved(path)?.add_to(&key, &mut tally, &counter);
        }
        Self::finish(key, stream, tally, counter)
    }

    /// How tokens became words.
    pub fn key(&self) -> &Key {
        &self.key
    }

    /// Whether bigrams run across sentence ends.
    pub fn is_stream(&self) -> bool {
        self.stream
    }

    /// The words and their counts.
    pub fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }

    /// The number of distinct bigrams.
    pub fn distinct_bigrams(&self) -> usize {
        self.bigrams.cells().count()
    }

    /// Fails for counts of single words alone, from which no clusters can be learned.
    pub(crate) fn ensure_has_bigrams(&self) -> Result<()> {
        if self.bigrams.edges.is_empty() && self.vocabulary.words.len() > 1 {
            return Err(Error::invalid(
                "the counts have no bigrams",
                "with [from_ngrams], give the file of 2-grams too",
            ));
        }
        Ok(())
    }

    fn ensure_made_with(&self, key: &Key, stream: bool) -> Result<()> {
        self.key.ensure_same(key, "this job uses")?;
        if self.stream == stream {
            return Ok(());
        }
        let (this, other) = if stream {
            ("without", "with")
        } else {
            ("with", "without")
        };
        Err(Error::options(&format!(
            "it was counted {this} [stream], and the rest {other}; count them all one way"
        )))
    }

    fn add_to(&self, key: &Key, tally: &mut Tally, counter: &Counter) {
        let words = self.vocabulary.words.iter().zip(&self.vocabulary.counts);
        let numbers: Vec<u32> = [BOUNDARY]
            .into_iter()
            .chain(words.map(|(word, &count)| tally.add(&key.adopt(word, &self.key), count)))
            .collect();
        let mut pending = Pending::default();
        for (row, &left) in self.bigrams.rows().zip(&numbers) {
            row.iter().for_each(|edge| {
                counter.add(&mut pending, left, numbers[edge.node as usize], edge.count)
            });
        }
        counter.flush(pending);
    }

    fn finish(key: Key, stream: bool, tally: Tally, counter: Counter) -> Result<Self> {
        let (vocabulary, renumbered) = tally.ranked();
        ensure_countable(vocabulary.counts.iter().copied())?;
        Ok(Self {
            key,
            stream,
            vocabulary,
            bigrams: counter.into_adjacency(&renumbered),
        })
    }
}

fn ensure_countable(counts: impl Iterator<Item = u64>) -> Result<()> {
    match counts.fold(0, u64::saturating_add) {
        ..=MAX_TOKENS => Ok(()),
        _ => Err(Error::Limit(
            "the counts add up to over 2^48; scale them down".into(),
        )),
    }
}

fn count_text(corpus: &Corpus, key: &Key, stream: bool, counter: &Counter) -> Result<Tally> {
    let mut last = BOUNDARY;
    let (tally, pending) = corpus.encode(
        key,
        Pending::default,
        |pending, Piece { numbers, .. }| {
            if stream {
                numbers.retain(|&number| number != BOUNDARY);
            }
            numbers
                .array_windows()
                .for_each(|&[left, right]| counter.add(pending, left, right, 1));
        },
        // Only the bigram between two pieces needs their order.
        |pending,
         Piece {
             numbers,
             starts_file,
         }| {
            let left = if starts_file { BOUNDARY } else { last };
            if let Some(&right) = numbers.first()
                && (left != BOUNDARY || (!stream && right != BOUNDARY))
            {
                counter.add(pending, left, right, 1);
            }
            last = numbers.last().copied().unwrap_or(left);
            Ok(())
        },
    )?;
    pending
        .into_iter()
        .for_each(|pending| counter.flush(pending));
    Ok(tally)
}
