//! Bigram counts as the clustering methods see them: with a minimum count applied, and in both directions.

use crate::counts::{Adjacency, Counts, Edge};

/// Nodes 0 and 1 are the sentence boundary and the pool of rare words. They are contexts that never move or
/// merge, and classes 0 and 1 hold them alone.
pub const FIXED: usize = 2;
const RARE: u32 = 1;
/// A node's neighbours on the right and on the left.
pub const SIDES: [usize; 2] = [0, 1];

pub struct Graph {
    /// By node.
    pub unigrams: Vec<u64>,
    /// Successors, then predecessors.
    pub neighbours: [Adjacency; 2],
}

impl Graph {
    /// Keeps the commonest `words` words. Bigrams with the others are pooled, or in a stream dropped.
    pub fn new(owner: impl std::borrow::Borrow<Counts>, words: usize) -> Self {
        let counts = owner.borrow();
        let pools = !counts.is_stream();
        let unigrams = [&[1; FIXED], &counts.vocabulary().counts[..words]].concat();
        let node = |number: u32| match number as usize {
            0 => 0,
            kept if kept <= words => number + 1,
            _ => RARE,
        };
        let mut after_rare = vec![0; unigrams.len()];
        for edge in counts
            .bigrams
            .rows()
            .skip(words + 1)
            .flatten()
            .filter(|_| pools)
        {
            after_rare[node(edge.node) as usize] += u64::from(edge.count);
        }
        let mut successors = Adjacency::default();
        successors
            .edges
            .reserve(counts.bigrams.ends[words] as usize + unigrams.len());
        for (number, row) in counts.bigrams.rows().enumerate().take(words + 1) {
            let (boundary, row) = row.split_at(row.partition_point(|edge| edge.node == 0));
            let (frequent, rare) =
                row.split_at(row.partition_point(|edge| edge.node as usize <= words));
            let rare = Edge::split(RARE, if pools { Edge::total(rare) } else { 0 });
            let frequent = frequent.iter().map(|edge| Edge {
                node: edge.node + 1,
                ..*edge
            });
            successors.push_row(boundary.iter().copied().chain(rare).chain(frequent));
            if number == 0 {
                successors.push_row(
                    (0..)
                        .zip(&after_rare)
                        .flat_map(|(node, &count)| Edge::split(node, count)),
                );
            }
        }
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
        SIDES
            .iter()
            .map(|&side| 2 + self.neighbours[side].row(word).len().min(classes) as u64)
            .sum()
    }
}

#[cfg(test)]
pub mod tests {
    use super::*;
    use proptest::prelude::*;

    /// Graphs of skewed random text, with boundaries, rare words, repeats and counts scaled past `u32`.
    pub fn graphs() -> impl Strategy<Value = (Vec<u64>, Vec<Vec<u64>>)> {
        let text = prop::collection::vec(0.0..1.0f64, 60..400);
        (
            6..24usize,
            text,
            prop::sample::select(vec![1, 1, 7, 1 << 31]),
        )
            .prop_map(|(nodes, text, scale)| {
                let skewed = text.iter().map(|x| (x * x * nodes as f64) as usize);
                let text: Vec<usize> = (0..nodes).chain(skewed).collect();
                let (mut unigrams, mut bigrams) = (vec![0; nodes], vec![vec![0; nodes]; nodes]);
                text.iter().for_each(|&node| unigrams[node] += scale);
                text.array_windows()
                    .for_each(|&[left, right]| bigrams[left][right] += scale);
                (unigrams, bigrams)
            })
    }

    pub fn graph_of(unigrams: &[u64], bigrams: &[Vec<u64>]) -> Graph {
        let mut successors = Adjacency::default();
        for row in bigrams {
            successors.push_row(
                (0..)
                    .zip(row)
                    .flat_map(|(node, &count)| Edge::split(node, count)),
            );
        }
        Graph::from_successors(unigrams.to_vec(), successors)
    }
}
