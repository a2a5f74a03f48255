//! A word's bigrams, summed by the class of the other word.

use super::graph::{Graph, SIDES};

/// A sparse row and column of the class bigram matrix, for a word or cluster that is looking for a class.
pub struct Profile {
    /// For each side, the count with every class.
    counts: [Vec<u64>; 2],
    /// For each side, the classes whose count is not zero.
    contexts: [Vec<u32>; 2],
    /// Bigrams of the word with itself.
    pub own: u64,
}

impl Profile {
    pub fn new(classes: usize) -> Self {
        Self {
            counts: SIDES.map(|_| vec![0; classes]),
            contexts: Default::default(),
            own: 0,
        }
    }

    pub fn clear(&mut self) {
        for (counts, contexts) in self.counts.iter_mut().zip(&mut self.contexts) {
            contexts
                .drain(..)
                .for_each(|class| counts[class as usize] = 0);
        }
        self.own = 0;
    }

    /// Becomes the profile of `word`, counting only the nodes that `class_of` covers.
    pub fn gather(&mut self, graph: &Graph, word: usize, class_of: &[u32]) {
        self.clear();
        for side in SIDES {
            let (counts, contexts) = (&mut self.counts[side], &mut self.contexts[side]);
            let edges = graph.neighbours[side].row(word);
            contexts.resize(edges.len().min(counts.len()) + 1, 0);
            let mut found = 0;
            for edge in edges {
                if edge.node as usize == word {
                    self.own += if side == 0 { edge.count.into() } else { 0 };
                } else if let Some(&class) = class_of.get(edge.node as usize) {
                    // Always storing, and moving on only for a new class, spares an unpredictable branch.
                    contexts[found] = class;
                    found += usize::from(counts[class as usize] == 0);
                    counts[class as usize] += u64::from(edge.count);
                } else {
                    break;
                }
            }
            contexts.truncate(found);
        }
    }

    /// Sets a count that is still zero.
    pub fn insert(&mut self, side: usize, class: usize, count: u64) {
        if count > 0 {
            self.counts[side][class] = count;
            self.contexts[side].push(class as u32);
        }
    }

    #[inline]
    pub fn count(&self, side: usize, class: usize) -> u64 {
        self.counts[side][class]
    }

    /// The classes on one side, with their counts.
    #[inline]
    pub fn side(&self, side: usize) -> impl ExactSizeIterator<Item = (usize, u64)> {
        self.contexts[side]
            .iter()
            .map(move |&class| (class as usize, self.count(side, class as usize)))
    }

    /// Every side and class, with its count.
    #[inline]
    pub fn cells(&self) -> impl Iterator<Item = (usize, usize, u64)> {
        let of = |side| {
            self.side(side)
                .map(move |(class, count)| (side, class, count))
        };
        of(0).chain(of(1))
    }

    /// The word's bigrams on one side.
    pub fn total(&self, side: usize) -> u64 {
        self.own + self.side(side).map(|(_, count)| count).sum::<u64>()
    }

    /// The number of sides and classes with a count.
    pub fn len(&self) -> usize {
        self.contexts[0].len() + self.contexts[1].len()
    }
}
