//! The endings that the words of a corpus share.

use crate::table::endings::{Case, ROOT, symbols};
use crate::words::Words;
use rayon::prelude::*;
use std::ops::Range;

/// Every ending that at least two words have.
pub struct Trie {
    /// The nodes in depth-first order, which keeps a word's longer endings together in memory.
    pub(super) nodes: Vec<Node>,
    /// The words in the order of their symbols. A word's place in this order is its rank.
    pub(super) sorted: Vec<u32>,
    /// The node of each word's longest ending.
    pub(super) longest: Vec<u32>,
}

pub(super) struct Node {
    pub symbol: u32,
    /// The root is its own parent.
    pub parent: u32,
    /// The first node behind this one's descendants.
    end: u32,
    /// The ranks of the words that have this ending.
    pub ranks: Range<u32>,
}

/// The symbols of all words, end to end.
struct Paths {
    symbols: Vec<u32>,
    starts: Vec<usize>,
}

impl Trie {
    pub fn new(words: &Words, cases: &[Case]) -> Self {
        let paths = Paths::new(words, cases);
        let mut sorted: Vec<u32> = (0..words.len() as u32).collect();
        sorted.par_sort_by_key(|&word| paths.of(word));
        let sorted_paths: Vec<&[u32]> = sorted.iter().map(|&word| paths.of(word)).collect();
        let root = Node {
            symbol: 0,
            parent: ROOT as u32,
            end: 0,
            ranks: 0..words.len() as u32,
        };
        let mut trie = Self {
            nodes: Vec::new(),
            sorted,
            longest: vec![0; words.len()],
        };
        trie.add(root, 0, &sorted_paths);
        trie
    }

    /// Adds a node whose words share `depth` symbols, and a child for each next symbol.
    fn add(&mut self, node: Node, depth: usize, sorted_paths: &[&[u32]]) {
        let index = self.nodes.len();
        let paths = &sorted_paths[node.ranks()];
        let mut start = node.ranks.start;
        self.nodes.push(node);
        for group in paths.chunk_by(|path, other| path.get(depth) == other.get(depth)) {
            let ranks = start..start + group.len() as u32;
            start = ranks.end;
            if let Some(&symbol) = group[0].get(depth)
                && group.len() > 1
            {
                let child = Node {
                    symbol,
                    parent: index as u32,
                    end: 0,
                    ranks,
                };
                self.add(child, depth + 1, sorted_paths);
            } else {
                for rank in ranks {
                    self.longest[self.sorted[rank as usize] as usize] = index as u32;
                }
            }
        }
        self.nodes[index].end = self.nodes.len() as u32;
    }

    /// A node's children, in the order of their symbols.
    pub(super) fn children(&self, node: usize) -> impl Iterator<Item = usize> {
        let end = self.nodes[node].end as usize;
        let if_inside = move |child: usize| (child < end).then_some(child);
        let next_sibling = move |&child: &usize| if_inside(self.nodes[child].end as usize);
        std::iter::successors(if_inside(node + 1), next_sibling)
    }

    /// One value for each word, in the order of their ranks.
    pub(super) fn by_rank(&self, by_word: &[u32]) -> Vec<u32> {
        let value_of = |&word: &u32| by_word[word as usize];
        self.sorted.iter().map(value_of).collect()
    }
}

impl Node {
    #[inline]
    pub fn ranks(&self) -> Range<usize> {
        self.ranks.start as usize..self.ranks.end as usize
    }
}

impl Paths {
    fn new(words: &Words, cases: &[Case]) -> Self {
        let mut paths = Self {
            symbols: Vec::new(),
            starts: vec![0],
        };
        for (word, &case) in words.iter().zip(cases) {
            paths.symbols.extend(symbols(word, case));
            paths.starts.push(paths.symbols.len());
        }
        paths
    }

    #[inline]
    fn of(&self, word: u32) -> &[u32] {
        let word = word as usize;
        &self.symbols[self.starts[word]..self.starts[word + 1]]
    }
}
