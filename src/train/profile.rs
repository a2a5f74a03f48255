//! A word's bigrams, summed by the class of the other word.

use super::graph::{Graph, LEFT, RIGHT, SIDES};

/// The sparse row and column that a word or cluster would add to the class bigram matrix.
pub struct Profile {
    /// For each side, the count with every class.
    counts: [Vec<u64>; 2],
    /// For each side, the classes whose count is not zero.
    contexts: [Vec<u32>; 2],
    /// Bigrams of the word with itself, which `counts` leaves out.
    pub self_bigrams: u64,
}

impl Profile {
    pub fn new(classes: usize) -> Self {
        Self {
            counts: SIDES.map(|_| vec![0; classes]),
            contexts: Default::default(),
            self_bigrams: 0,
        }
    }

    pub fn clear(&mut self) {
        for (counts, contexts) in self.counts.iter_mut().zip(&mut self.contexts) {
            for &class in contexts.iter() {
                counts[class as usize] = 0;
            }
            contexts.clear();
        }
        self.self_bigrams = 0;
    }

    /// Becomes the profile of `word`. Nodes past the end of `class_of` have no class yet, and their
    /// bigrams are left out.
    pub fn gather(&mut self, graph: &Graph, word: usize, class_of: &[u32]) {
        self.clear();
        for side in SIDES {
            let counts = &mut self.counts[side];
            let contexts = &mut self.contexts[side];
            let edges = graph.neighbours[side].row(word);
            // The loop may store one entry past the last class that it finds.
            contexts.resize(edges.len().min(counts.len()) + 1, 0);
            let mut found = 0;
            for edge in edges {
                if edge.node as usize == word {
                    // Both sides list these bigrams, and they must be counted once.
                    if side == RIGHT {
                        self.self_bigrams += u64::from(edge.count);
                    }
                } else if let Some(&class) = class_of.get(edge.node as usize) {
                    // Always storing, and advancing only for a new class, spares an unpredictable
                    // branch.
                    contexts[found] = class;
                    found += usize::from(counts[class as usize] == 0);
                    counts[class as usize] += u64::from(edge.count);
                } else {
                    // Edges are sorted by node, so no later one has a class either.
                    break;
                }
            }
            contexts.truncate(found);
        }
    }

    /// Sets a count, which must be zero so far.
    pub fn insert(&mut self, side: usize, class: usize, count: u64) {
        if count > 0 {
            self.counts[side][class] = count;
            self.contexts[side].push(class as u32);
        }
    }

    /// The word's bigrams with a class on that side of it.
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

    /// The side, class and value of every count that is not zero.
    #[inline]
    pub fn cells(&self) -> impl Iterator<Item = (usize, usize, u64)> {
        let cells_on = |side| {
            self.side(side)
                .map(move |(class, count)| (side, class, count))
        };
        cells_on(RIGHT).chain(cells_on(LEFT))
    }

    /// All the word's bigrams on one side, including those with itself.
    pub fn total(&self, side: usize) -> u64 {
        self.self_bigrams + self.side(side).map(|(_, count)| count).sum::<u64>()
    }

    /// The number of [`Profile::cells`].
    pub fn cell_count(&self) -> usize {
        self.contexts[RIGHT].len() + self.contexts[LEFT].len()
    }

    /// What the word adds to the diagonal cell of a class when it is a member.
    #[inline(always)]
    pub fn diagonal_count(&self, class: usize) -> u64 {
        self.count(RIGHT, class) + self.count(LEFT, class) + self.self_bigrams
    }
}
