//! Bigram counts as the clustering methods see them: with a minimum count applied, and in both
//! directions.

use crate::counts::{Adjacency, Counts, Edge};
use std::borrow::Borrow;

/// The node for the sentence boundary.
pub const BOUNDARY: u32 = 0;
/// The node that pools all the rare words.
const RARE: u32 = 1;
/// The number of nodes before the first word. [`BOUNDARY`] and [`RARE`] are contexts that never
/// move or merge, and classes 0 and 1 hold them alone.
pub const FIXED: usize = 2;

/// The side of a node that its successors are on.
pub const RIGHT: usize = 0;
/// The side of a node that its predecessors are on.
pub const LEFT: usize = 1;
pub const SIDES: [usize; 2] = [RIGHT, LEFT];

#[inline(always)]
pub fn opposite(side: usize) -> usize {
    1 - side
}

pub struct Graph {
    /// Each node's number of tokens.
    pub unigrams: Vec<u64>,
    /// For each side, every node's neighbours there.
    pub neighbours: [Adjacency; 2],
}

impl Graph {
    /// Keeps the commonest `words` words. Bigrams with others are pooled, or in a stream dropped.
    pub fn new(owner: impl Borrow<Counts>, words: usize) -> Self {
        let counts = owner.borrow();
        let pools = !counts.is_stream();
        let unigrams = [&[1; FIXED], &counts.vocabulary().counts[..words]].concat();
        let successors = successors_by_node(&counts.bigrams, words, pools);
        // Freeing the counts before the transpose is made lowers the peak of memory.
        drop(owner);
        Self::from_successors(unigrams, successors)
    }

    pub fn from_successors(unigrams: Vec<u64>, successors: Adjacency) -> Self {
        let predecessors = successors.transposed();
        Self {
            unigrams,
            neighbours: [successors, predecessors],
        }
    }

    /// The nodes that are words, commonest first.
    pub fn words(&self) -> std::ops::Range<usize> {
        FIXED..self.unigrams.len()
    }

    /// A rough measure of the time that scoring a word takes, for progress bars.
    pub fn effort(&self, word: usize, classes: usize) -> u64 {
        const OVERHEAD: u64 = 2;
        let on_side = |side: usize| {
            let contexts = self.neighbours[side].row(word).len().min(classes);
            OVERHEAD + contexts as u64
        };
        on_side(RIGHT) + on_side(LEFT)
    }
}

/// The node for a row or column of [`Counts`], where the boundary is 0 and words follow from 1.
fn node_of(number: u32, words: usize) -> u32 {
    if number == 0 {
        BOUNDARY
    } else if number as usize <= words {
        number + 1
    } else {
        RARE
    }
}

/// Turns the bigrams of [`Counts`] into those of nodes. Unless `pools_rare` is set, [`RARE`] gets
/// no bigrams.
fn successors_by_node(bigrams: &Adjacency, words: usize, pools_rare: bool) -> Adjacency {
    let nodes = FIXED + words;
    let mut after_rare = vec![0; nodes];
    if pools_rare {
        let rare_rows = &bigrams.edges[bigrams.ends[words] as usize..];
        for edge in rare_rows {
            after_rare[node_of(edge.node, words) as usize] += u64::from(edge.count);
        }
    }
    let mut successors = Adjacency::default();
    let kept_edges = bigrams.ends[words] as usize;
    successors.edges.reserve(kept_edges + nodes);
    successors.push_row(row_by_node(bigrams.row(0), words, pools_rare));
    successors.push_dense_row(after_rare.into_iter());
    for number in 1..=words {
        successors.push_row(row_by_node(bigrams.row(number), words, pools_rare));
    }
    successors
}

/// Renumbers one row of [`Counts`], and keeps its edges sorted by node.
fn row_by_node(row: &[Edge], words: usize, pools_rare: bool) -> impl Iterator<Item = Edge> {
    let first_word = row.partition_point(|edge| edge.node == 0);
    let (boundary, row) = row.split_at(first_word);
    let first_rare = row.partition_point(|edge| edge.node as usize <= words);
    let (frequent, rare) = row.split_at(first_rare);
    let rare_count = if pools_rare { Edge::total(rare) } else { 0 };
    let pooled = Edge::split(RARE, rare_count);
    let frequent = frequent.iter().map(|edge| Edge {
        node: edge.node + 1,
        count: edge.count,
    });
    boundary.iter().copied().chain(pooled).chain(frequent)
}

#[cfg(test)]
pub mod tests {
    use super::*;
    use proptest::prelude::*;

    /// Each node's unigrams, and a full matrix of bigrams.
    pub type DenseCounts = (Vec<u64>, Vec<Vec<u64>>);

    /// Factors for all counts. The largest takes them past `u32`.
    pub fn scales() -> impl Strategy<Value = u64> {
        prop::sample::select(vec![1, 1, 7, 1 << 31])
    }

    /// The counts of skewed random text, with boundaries, rare words and repeats.
    pub fn graphs() -> impl Strategy<Value = DenseCounts> {
        let draws = prop::collection::vec(0.0..1.0f64, 60..400);
        (6..24usize, draws, scales())
            .prop_map(|(nodes, draws, scale)| count_skewed_text(nodes, &draws, scale))
    }

    /// The text has each node once, and then one for each uniform draw, with low nodes favoured.
    fn count_skewed_text(nodes: usize, draws: &[f64], scale: u64) -> DenseCounts {
        let skewed = draws.iter().map(|x| (x * x * nodes as f64) as usize);
        let text: Vec<usize> = (0..nodes).chain(skewed).collect();
        let mut unigrams = vec![0; nodes];
        for &node in &text {
            unigrams[node] += scale;
        }
        let mut bigrams = vec![vec![0; nodes]; nodes];
        for &[left, right] in text.array_windows() {
            bigrams[left][right] += scale;
        }
        (unigrams, bigrams)
    }

    pub fn graph_of(unigrams: &[u64], bigrams: &[Vec<u64>]) -> Graph {
        let mut successors = Adjacency::default();
        for row in bigrams {
            successors.push_dense_row(row.iter().copied());
        }
        Graph::from_successors(unigrams.to_vec(), successors)
    }
}
