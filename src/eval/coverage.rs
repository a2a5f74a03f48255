//! How much of a treebank a table covers.

use super::agreement::Lexicon;
use super::share;
use crate::table::{Resolver, Table};
use serde::Serialize;
use std::cmp::Reverse;

/// The minimum counts that are shown by default.
pub const MIN_COUNTS: [u64; 5] = [1, 3, 20, 50, 100];
/// How many of the commonest misses are listed by default.
pub const MISSES: usize = 20;

/// The coverage that the table would have with one minimum count.
#[derive(Debug, Serialize)]
pub struct CoverageRow {
    /// That minimum count.
    pub min_count: u64,
    /// The share of the treebank's tokens.
    pub tokens: f64,
    /// The share of its types.
    pub types: f64,
}

/// Coverage by minimum count.
#[derive(Debug, Serialize)]
pub struct CoverageReport<'a> {
    /// The treebank's tokens.
    pub tokens: u64,
    /// Its types.
    pub types: u64,
    /// Only the first, for a table without counts.
    pub by_min_count: Vec<CoverageRow>,
    /// The commonest words that the table lacks, with their counts.
    pub misses: Vec<(&'a str, u64)>,
}

impl Lexicon {
    /// How much of this lexicon is in the table, and the `top` commonest words that are not.
    pub fn coverage(
        &self,
        table: &Table,
        min_counts: &[u64],
        with_punctuation: bool,
        top: usize,
    ) -> CoverageReport<'_> {
        let resolver = Resolver::new(table);
        let words = self
            .counts()
            .filter(|&(.., is_punctuation)| with_punctuation || !is_punctuation);
        let words: Vec<(&str, u64, Option<u64>)> = words
            .map(|(word, count, _)| {
                (
                    word.as_str(),
                    count,
                    resolver
                        .resolve(word)
                        .and_then(|found| resolver.entry(found))
                        .map(|entry| entry.count.max(1)),
                )
            })
            .collect();
        let (tokens, types) = (words.iter().map(|word| word.1).sum(), words.len() as u64);
        let row = |&min_count: &u64| {
            let covered = words.iter().filter(|word| word.2 >= Some(min_count));
            CoverageRow {
                min_count,
                tokens: share(covered.clone().map(|word| word.1).sum(), tokens),
                types: share(covered.count() as u64, types),
            }
        };
        let has_counts = table.counts().first().is_some_and(|&count| count > 0);
        let mut misses: Vec<(&str, u64)> = words
            .iter()
            .filter(|word| word.2.is_none())
            .map(|word| (word.0, word.1))
            .collect();
        misses.sort_unstable_by_key(|&(word, count)| (Reverse(count), word));
        misses.truncate(top);
        CoverageReport {
            tokens,
            types,
            by_min_count: if has_counts { min_counts } else { &[1] }
                .iter()
                .map(row)
                .collect(),
            misses,
        }
    }
}
