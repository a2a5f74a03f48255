//! The words of a corpus, with their counts.

use super::BOUNDARY;
use crate::words::{WordSet, Words};
use crate::{Error, Result};
use rayon::slice::ParallelSliceMut;

/// Words by falling count and then by bytes, an order that no thread or order of files can change.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Vocabulary {
    /// The words.
    pub words: Words,
    /// Their counts.
    pub counts: Vec<u64>,
    /// How often each word began with a capital, if the key hides that and it has been counted.
    pub(crate) capitals: Option<Vec<u64>>,
}

impl Vocabulary {
    /// Fails if there are no words.
    pub fn ensure_has_words(&self) -> Result<()> {
        if self.words.is_empty() {
            return Err(Error::NoWords);
        }
        Ok(())
    }

    /// The words that occur at least `min_count` times, of which there must be one.
    pub(crate) fn frequent(&self, min_count: u64) -> Result<Self> {
        self.ensure_has_words()?;
        let kept = self.counts.partition_point(|&count| count >= min_count);
        if kept == 0 {
            let highest = self.counts[0];
            return Err(Error::MinCountTooHigh { min_count, highest });
        }
        Ok(Self {
            words: self.words.iter().take(kept).collect(),
            counts: self.counts[..kept].to_vec(),
            capitals: self.capitals.as_ref().map(|all| all[..kept].to_vec()),
        })
    }
}

/// Words with their counts, numbered from 1 in the order in which threads happened to meet them.
pub(crate) struct Tally {
    words: WordSet,
    /// Each number's count.
    counts: Vec<u64>,
    /// How many of each number's tokens began with a capital, as long as that is known of all.
    capitals: Option<Vec<u64>>,
}

/// A word while it is sorted.
struct Ranked {
    count: u64,
    /// The word's first bytes as a number, which settles most ties without a look at the word.
    prefix: u64,
    index: usize,
}

impl Tally {
    /// These words, each with a count of zero.
    pub fn of(words: WordSet, counts_capitals: bool) -> Self {
        let counts = vec![0; words.words().len() + 1];
        Self {
            words,
            capitals: counts_capitals.then(|| counts.clone()),
            counts,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.words.words().is_empty()
    }

    /// Adds to a word's count, and returns its number.
    pub fn add(&mut self, word: &str, count: u64) -> u32 {
        let number = self.words.intern(word) + 1;
        self.counts.resize(self.words.words().len() + 1, 0);
        if let Some(capitals) = &mut self.capitals {
            capitals.resize(self.counts.len(), 0);
        }
        self.add_to(number, count);
        number
    }

    /// Adds to the count of the word with this number.
    pub fn add_to(&mut self, number: u32, count: u64) {
        let total = &mut self.counts[number as usize];
        *total = total.saturating_add(count);
    }

    /// Says that so many of a word's tokens began with a capital.
    pub fn add_capitals(&mut self, number: u32, count: u64) {
        if let Some(capitals) = &mut self.capitals {
            let total = &mut capitals[number as usize];
            *total = total.saturating_add(count);
        }
    }

    /// Stops counting capitals, because those of a part of the corpus are not known.
    pub fn forget_capitals(&mut self) {
        self.capitals = None;
    }

    /// Raises each count to a lower bound. The bounds come in the order of the words' numbers.
    pub fn raise(&mut self, bounds: impl Iterator<Item = u64>) {
        for (count, bound) in self.counts.iter_mut().zip(bounds) {
            *count = bound.max(*count);
        }
    }

    /// The vocabulary, and for each old number the new one: [`BOUNDARY`], or the word's rank from
    /// 1.
    pub fn ranked(self) -> (Vocabulary, Vec<u32>) {
        let words = self.words.into_words();
        let rank = |(index, word)| Ranked {
            count: self.counts[index + 1],
            prefix: prefix_of(word),
            index,
        };
        let mut order: Vec<Ranked> = words.iter().enumerate().map(rank).collect();
        order.par_sort_unstable_by(|a, b| {
            let by_count = b.count.cmp(&a.count);
            by_count
                .then(a.prefix.cmp(&b.prefix))
                .then_with(|| words.get(a.index).cmp(words.get(b.index)))
        });

        let mut renumbered = vec![BOUNDARY; words.len() + 1];
        for (word, rank) in order.iter().zip(1..) {
            renumbered[word.index + 1] = rank;
        }
        let in_order = |values: Vec<u64>| order.iter().map(|word| values[word.index + 1]).collect();
        let vocabulary = Vocabulary {
            capitals: self.capitals.map(in_order),
            words: order.iter().map(|word| words.get(word.index)).collect(),
            counts: order.iter().map(|word| word.count).collect(),
        };
        (vocabulary, renumbered)
    }
}

fn prefix_of(word: &str) -> u64 {
    let padded = word.bytes().chain([0; 8]).take(8);
    padded.fold(0, |prefix, byte| prefix << 8 | u64::from(byte))
}
