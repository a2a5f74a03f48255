//! Word and bigram counts, which are all that Brown and Exchange clustering need of a corpus.

mod adjacency;
mod counter;
mod counting;
mod file;
mod ngrams;

pub(crate) use adjacency::{Adjacency, Edge};
pub(crate) use file::is_count_file;

use crate::corpus::{Corpus, Tally, Vocabulary};
use crate::limits::MAX_TOKENS;
use crate::{Error, Key, Result};
use counter::Counter;
use counting::Wanted;

/// Exact counts of words and bigrams, before any minimum count is applied.
///
/// ```
/// use wordkin::{Counts, Key};
///
/// let counts = Counts::of([["The", "dog"], ["the", "cat"]], Key::form().lowercase())?;
/// let vocabulary = counts.vocabulary();
/// assert_eq!((vocabulary.words.get(0), vocabulary.counts[0]), ("the", 2));
/// assert_eq!(Counts::from_bytes(&counts.to_bytes())?, counts);
/// # Ok::<(), wordkin::Error>(())
/// ```
#[derive(Debug, PartialEq)]
pub struct Counts {
    key: Key,
    is_stream: bool,
    vocabulary: Vocabulary,
    /// Each word's successors. Row 0 is the sentence boundary, and words follow from 1.
    pub(crate) bigrams: Adjacency,
}

impl Counts {
    /// Counts sentences of words, or any other [`Corpus`].
    ///
    /// Count files among a corpus's files are added in. They bring their own key and treatment of
    /// sentence ends, which must agree with each other and with the key given here. With `None` for
    /// the key it is theirs, or else [`Key::form`].
    pub fn of<'a>(corpus: impl Into<Corpus<'a>>, key: impl Into<Option<Key>>) -> Result<Self> {
        let wanted = key.into().map_or(Wanted::Any, Wanted::Options);
        counting::count(corpus.into(), wanted)
    }

    /// Counts a corpus into the very words that a table with this key has.
    pub(crate) fn for_table(corpus: Corpus<'_>, key: &Key) -> Result<Self> {
        counting::count(corpus, Wanted::Exactly(key.clone()))
    }

    /// How tokens became words.
    pub fn key(&self) -> &Key {
        &self.key
    }

    /// Whether bigrams run across sentence ends.
    pub fn is_stream(&self) -> bool {
        self.is_stream
    }

    /// The words and their counts.
    pub fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }

    /// Whether they record the [capitals](Corpus::capitals) that a lower-cased key hides.
    pub fn has_capitals(&self) -> bool {
        self.vocabulary.capitals.is_some()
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

    fn finish(key: Key, is_stream: bool, tally: Tally, counter: Counter) -> Result<Self> {
        let (vocabulary, renumbered) = tally.ranked();
        ensure_countable(&vocabulary.counts)?;
        Ok(Self {
            key,
            is_stream,
            vocabulary,
            bigrams: counter.into_adjacency(&renumbered),
        })
    }
}

fn ensure_countable(counts: &[u64]) -> Result<()> {
    let total = counts.iter().copied().fold(0, u64::saturating_add);
    if total > MAX_TOKENS {
        return Err(Error::limit(
            "the counts add up to over 2^48",
            "scale them down",
        ));
    }
    Ok(())
}
