//! How much of a treebank a table covers.

use super::Lexicon;
use crate::eval::share;
use crate::table::Resolver;
use crate::{Error, Result, Source, Table};
use serde::{Serialize, Serializer};
use std::cmp::Reverse;

/// Measures how many of a treebank's tokens and types a table has, by minimum count.
///
/// ```
/// use wordkin::eval::CoverageScoring;
/// use wordkin::{Key, Source, Table};
///
/// let table = Table::import(&Source::memory("0\tthe\t9\n1\tdog\t4\n"), None, Key::form())?;
/// let coverage = CoverageScoring::new().score(&table, [Source::memory("the dog saw the cat")])?;
/// assert_eq!(coverage.by_min_count[0].tokens, 0.6);
/// assert_eq!(coverage.misses[0].word, "cat");
/// # Ok::<(), wordkin::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct CoverageScoring {
    min_counts: Vec<u64>,
    counts_punctuation: bool,
    misses: usize,
}

/// How much of a treebank a table has.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Coverage {
    /// The number of the treebank's tokens.
    pub tokens: u64,
    /// The number of its types.
    pub types: u64,
    /// A row for each minimum count. A table without counts has one row, for a minimum of 1.
    pub by_min_count: Vec<CoverageRow>,
    /// How much of it the table lacks and guesses, if the table [can](Table::can_guess).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub guessed: Option<Guessed>,
    /// The commonest words that the table lacks.
    pub misses: Vec<MissingWord>,
}

/// The part of a treebank whose clusters are guessed from spelling.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Guessed {
    /// The share of the treebank's tokens.
    pub tokens: f64,
    /// The share of its types.
    pub types: f64,
}

/// The coverage that a table would have if it had been built with a minimum count.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CoverageRow {
    /// The minimum count.
    pub min_count: u64,
    /// The share of the treebank's tokens that the table would have.
    pub tokens: f64,
    /// The share of its types.
    pub types: f64,
}

/// A word of the treebank that the table lacks. It is serialised as a pair.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MissingWord {
    /// The word, as the table's key spells it.
    pub word: String,
    /// How often the treebank has it.
    pub count: u64,
}

impl Serialize for MissingWord {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (&self.word, self.count).serialize(serializer)
    }
}

/// A word of the treebank that has been looked up in the table.
struct WordCounts<'a> {
    word: &'a str,
    in_treebank: u64,
    /// This is at least 1 for a word that the table has, even if the table has no counts.
    in_table: Option<u64>,
}

impl CoverageScoring {
    /// The minimum counts, unless others are given.
    pub const DEFAULT_MIN_COUNTS: [u64; 5] = [1, 3, 20, 50, 100];
    /// The number of missing words that are listed, unless another is given.
    pub const DEFAULT_MISSES: usize = 20;

    /// Leaves punctuation out, and has the default minimum counts.
    pub fn new() -> Self {
        Self {
            min_counts: Self::DEFAULT_MIN_COUNTS.to_vec(),
            counts_punctuation: false,
            misses: Self::DEFAULT_MISSES,
        }
    }

    /// Sets the minimum counts to measure at.
    pub fn min_counts(mut self, min_counts: impl IntoIterator<Item = u64>) -> Self {
        self.min_counts = min_counts.into_iter().collect();
        self
    }

    /// Says whether punctuation is counted too.
    pub fn punctuation(self, counts_punctuation: bool) -> Self {
        Self {
            counts_punctuation,
            ..self
        }
    }

    /// Sets how many of the commonest missing words are listed.
    pub fn misses(self, misses: usize) -> Self {
        Self { misses, ..self }
    }

    /// Measures a table's coverage of treebanks or text.
    pub fn score(
        &self,
        table: &Table,
        treebanks: impl IntoIterator<Item = impl Into<Source>>,
    ) -> Result<Coverage> {
        let treebanks: Vec<Source> = treebanks.into_iter().map(Into::into).collect();
        if treebanks.is_empty() {
            return Err(Error::options("there are no treebanks; give at least one"));
        }
        let lexicon = Lexicon::read(&treebanks, table.key(), None)?;
        Ok(self.score_lexicon(table, &lexicon))
    }

    pub(crate) fn score_lexicon(&self, table: &Table, lexicon: &Lexicon) -> Coverage {
        let words = self.look_up(table, lexicon);
        let tokens = words.iter().map(|word| word.in_treebank).sum();
        let types = words.len() as u64;
        let row = |&min_count: &u64| {
            let covered = words.iter().filter(|word| word.is_covered(min_count));
            let covered_tokens = covered.clone().map(|word| word.in_treebank).sum();
            CoverageRow {
                min_count,
                tokens: share(covered_tokens, tokens),
                types: share(covered.count() as u64, types),
            }
        };
        let guessed = || {
            let unknown = words.iter().filter(|word| word.in_table.is_none());
            Guessed {
                tokens: share(unknown.clone().map(|word| word.in_treebank).sum(), tokens),
                types: share(unknown.count() as u64, types),
            }
        };
        let has_counts = table.counts().first().is_some_and(|&count| count > 0);
        let min_counts: &[u64] = if has_counts { &self.min_counts } else { &[1] };
        Coverage {
            tokens,
            types,
            by_min_count: min_counts.iter().map(row).collect(),
            guessed: table.can_guess().then(guessed),
            misses: self.commonest_misses(&words),
        }
    }

    fn look_up<'a>(&self, table: &Table, lexicon: &'a Lexicon) -> Vec<WordCounts<'a>> {
        let resolver = Resolver::new(table);
        let mut words = Vec::new();
        for word in &lexicon.words {
            if word.is_punctuation && !self.counts_punctuation {
                continue;
            }
            let found = resolver.resolve(&word.key);
            words.push(WordCounts {
                word: word.key.as_str(),
                in_treebank: word.count(),
                in_table: found.map(|found| resolver.count(found).max(1)),
            });
        }
        words
    }

    fn commonest_misses(&self, words: &[WordCounts<'_>]) -> Vec<MissingWord> {
        let mut misses: Vec<&WordCounts<'_>> = words
            .iter()
            .filter(|word| word.in_table.is_none())
            .collect();
        misses.sort_unstable_by_key(|miss| (Reverse(miss.in_treebank), miss.word));
        let listed = |miss: &WordCounts<'_>| MissingWord {
            word: miss.word.to_owned(),
            count: miss.in_treebank,
        };
        misses.into_iter().take(self.misses).map(listed).collect()
    }
}

impl Default for CoverageScoring {
    fn default() -> Self {
        Self::new()
    }
}

impl WordCounts<'_> {
    fn is_covered(&self, min_count: u64) -> bool {
        self.in_table.is_some_and(|count| count >= min_count)
    }
}
