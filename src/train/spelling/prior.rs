//! The model while Exchange runs, which follows the words as they move.

use super::{Trie, smoothing};
use crate::table::endings::ROOT;
use crate::train::kernels::{add_rows, add_scaled_ln};
use crate::vectors::Matrix;

/// A word's score in a class has this many times `ln P(class | spelling)`. It is added once a word,
/// and so decides rare words and leaves common ones alone.
pub(super) const WEIGHT: f32 = 2.0;
/// This much probability is added evenly over the classes, so that context can outweigh spelling.
pub(super) const FLOOR: f32 = 0.01;
/// Vector instructions add this many counts of a row in the time that one word's vote takes.
const CLASSES_PER_WORD: usize = 8;
/// An ending with at most this many words never gets a row, which would cost a cache miss.
const FEW_WORDS: usize = 32;

/// `P(class | spelling)` for each word, from the classes of all other words.
///
/// A short ending has many words, and a row with their number in each class. The few words of a
/// long ending are gone through one by one.
pub struct Prior<'a> {
    trie: &'a Trie,
    places: Vec<Place>,
    class_by_rank: Vec<u32>,
    rows: Vec<Row>,
    /// For each row, the ending's words in each class.
    counts: Matrix,
    smoothing: f32,
    /// The least probability that a class has.
    floor: f32,
}

/// Where a word's endings are.
#[derive(Clone, Copy, Default)]
struct Place {
    rank: u32,
    /// The row of its longest ending that has one.
    row: u32,
}

/// An ending that has a row.
struct Row {
    node: u32,
    /// The row of the next shorter ending.
    shorter: Option<u32>,
    words: u32,
}

impl<'a> Prior<'a> {
    /// `class_of` has each word's class, which is below `classes`.
    pub fn new(trie: &'a Trie, class_of: &[u32], classes: usize) -> Self {
        let mut prior = Self {
            trie,
            places: vec![Place::default(); class_of.len()],
            class_by_rank: trie.by_rank(class_of),
            rows: Vec::new(),
            counts: Matrix::zeros(0, classes),
            smoothing: smoothing(class_of.len()),
            floor: FLOOR / classes as f32,
        };
        prior.add_rows_from(ROOT, None);
        prior
    }

    fn add_rows_from(&mut self, node: usize, shorter: Option<u32>) {
        let trie = self.trie;
        let ranks = trie.nodes[node].ranks();
        let row = self.rows.len() as u32;
        self.rows.push(Row {
            node: node as u32,
            shorter,
            words: ranks.len() as u32,
        });
        self.counts.push_row(&[]);
        let counts = self.counts.row_mut(row as usize);
        for rank in ranks {
            counts[self.class_by_rank[rank] as usize] += 1.0;
            self.places[trie.sorted[rank] as usize] = Place {
                rank: rank as u32,
                row,
            };
        }
        let most_without_row = FEW_WORDS.max(counts.len() / CLASSES_PER_WORD);
        for child in trie.children(node) {
            if trie.nodes[child].ranks.len() > most_without_row {
                self.add_rows_from(child, Some(row));
            }
        }
    }

    /// Sets each class's probability for a word.
    ///
    /// With the recursion unrolled, each other word of an ending `e` votes for its class with the
    /// weight `left / (words(e) + α)`. `left` is 1 for the longest ending, and each ending leaves
    /// `α` times its weight for the next shorter one.
    pub fn set_probabilities(&self, word: usize, probabilities: &mut [f32]) {
        let mut left = 1.0;
        let mut own_weight = 0.0;
        let mut next_weight = |words: usize| {
            let weight = left / ((words - 1) as f32 + self.smoothing);
            left = weight * self.smoothing;
            own_weight += weight;
            weight
        };

        probabilities.fill(self.floor);
        let place = self.places[word];
        let mut node = self.trie.longest[word];
        while node != self.rows[place.row as usize].node {
            let ending = &self.trie.nodes[node as usize];
            let weight = next_weight(ending.ranks.len());
            for &class in &self.class_by_rank[ending.ranks()] {
                probabilities[class as usize] += weight;
            }
            node = ending.parent;
        }
        for row in rows_from(&self.rows, place.row) {
            let weight = next_weight(self.rows[row].words as usize);
            add_rows(probabilities, weight, &[self.counts.row(row)]);
        }

        // A word must not vote for its own class, and rounding must not take that below the floor.
        let own = &mut probabilities[self.class_by_rank[place.rank as usize] as usize];
        *own = (*own - own_weight).max(self.floor);
    }

    /// Takes the weighted logarithm of each class's probability off its cost.
    pub fn subtract_scores(probabilities: &[f32], costs: &mut [f32]) {
        add_scaled_ln(costs, -WEIGHT, probabilities);
    }

    /// By how many nats spelling favours a move, from the probabilities of a word's classes.
    pub fn gain(probabilities: &[f32], from: usize, to: usize) -> f32 {
        WEIGHT * libm::logf(probabilities[to] / probabilities[from])
    }

    pub fn move_word(&mut self, word: usize, to: u32) {
        let place = self.places[word];
        let from = std::mem::replace(&mut self.class_by_rank[place.rank as usize], to);
        for row in rows_from(&self.rows, place.row) {
            let counts = self.counts.row_mut(row);
            counts[from as usize] -= 1.0;
            counts[to as usize] += 1.0;
        }
    }
}

/// A row, and those of all shorter endings.
#[inline]
fn rows_from(rows: &[Row], longest: u32) -> impl Iterator<Item = usize> {
    let shorter = |&row: &u32| rows[row as usize].shorter;
    std::iter::successors(Some(longest), shorter).map(|row| row as usize)
}
