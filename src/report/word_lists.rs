//! The table's words, in the form that `script/words.js` reads.

use crate::counts::Counts;
use crate::table::{Cut, Entry};
use serde::Serialize;
use std::cmp::Reverse;
use std::collections::HashMap;
use xxhash_rust::xxh3::xxh3_64;

/// A cluster's row on the page shows about this many of its words.
const PREVIEW_WORDS: usize = 10;

/// Every word of a table, by cluster.
#[derive(Serialize)]
pub(super) struct WordLists {
    /// One string for each cluster, in which every word is a line feed, its text, a tab and its
    /// count. A browser searches a few long strings far faster than it builds a million objects.
    lists: Vec<String>,
    order: Order,
}

/// How each list is ordered. The page shows a cluster's first words, so they should be typical.
#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum Order {
    /// By the table's own counts.
    TableCounts,
    /// By the counts of the corpus that the report is measured on.
    CorpusCounts,
    /// As in the file that the table was made from, which often has the commonest words first.
    File,
    /// By a hash, since the first words of the alphabet say little about a cluster.
    Shuffled,
}

impl WordLists {
    /// The counts of `corpus` stand in for those of a table that has none.
    pub(super) fn new(cut: &Cut<'_>, corpus: Option<&Counts>) -> Self {
        let clusters = cut.labels().len();
        let mut entries: Vec<Entry<'_>> = cut.entries().collect();
        let order = arrange(&mut entries, clusters, corpus);
        Self {
            lists: encode(&entries, clusters),
            order,
        }
    }
}

/// Puts the entries into the most telling order that there is, and says which that is.
fn arrange(entries: &mut [Entry<'_>], clusters: usize, corpus: Option<&Counts>) -> Order {
    if entries.iter().any(|entry| entry.count > 0) {
        return Order::TableCounts;
    }
    let mut order = Order::File;
    // The shuffle comes first even with a corpus, since it then orders the words of equal count.
    if is_alphabetical(entries, clusters) {
        entries.sort_by_cached_key(|entry| xxh3_64(entry.key.as_bytes()));
        order = Order::Shuffled;
    }
    if let Some(corpus) = corpus {
        rank_by(corpus, entries);
        order = Order::CorpusCounts;
    }
    order
}

/// Whether the clusters begin in the order of the alphabet, as those of mkcls do.
fn is_alphabetical(entries: &[Entry<'_>], clusters: usize) -> bool {
    let mut previews = vec![Vec::new(); clusters];
    for entry in entries {
        let preview = &mut previews[entry.cluster as usize];
        if preview.len() < PREVIEW_WORDS {
            preview.push(entry.key);
        }
    }
    let pairs = previews.iter().flat_map(|preview| preview.array_windows());
    let ascending = pairs.clone().filter(|[word, next]| word < next).count();
    // Half of the pairs ascend by chance, and in a file that was sorted by a locale not all do, so
    // the line is drawn at two thirds.
    3 * ascending > 2 * pairs.count()
}

/// Gives the entries their counts in a corpus, and sorts them by those.
fn rank_by(corpus: &Counts, entries: &mut [Entry<'_>]) {
    let vocabulary = corpus.vocabulary();
    let counts: HashMap<&str, u64> = vocabulary
        .words
        .iter()
        .zip(vocabulary.counts.iter().copied())
        .collect();
    for entry in entries.iter_mut() {
        entry.count = counts.get(entry.key).copied().unwrap_or(0);
    }
    entries.sort_by_key(|entry| Reverse(entry.count));
}

fn encode(entries: &[Entry<'_>], clusters: usize) -> Vec<String> {
    let mut lists = vec![String::new(); clusters];
    let mut digits = itoa::Buffer::new();
    for entry in entries {
        let list = &mut lists[entry.cluster as usize];
        list.push('\n');
        push_escaped(entry.key, list);
        list.push('\t');
        list.push_str(digits.format(entry.count));
    }
    lists
}

/// Escapes the two separators, and the backslash that escapes them.
fn push_escaped(word: &str, list: &mut String) {
    for character in word.chars() {
        match character {
            '\\' => list.push_str(r"\\"),
            '\n' => list.push_str(r"\n"),
            '\t' => list.push_str(r"\t"),
            _ => list.push(character),
        }
    }
}
