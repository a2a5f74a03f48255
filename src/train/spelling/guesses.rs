//! Boils the finished model down to the likeliest cluster of each ending, which a table stores.

use super::{Trie, smoothing};
use crate::table::endings::{Case, Ending, ROOT};
use std::collections::VecDeque;

/// Guesses are smoothed this many times less than the prior. They need no well-spread
/// probabilities, and an ending with few words must be able to overrule a shorter one.
pub(super) const TRUST: f64 = 10.0;
/// With fewer than one word in this many capitalised, a corpus was put in lower case beforehand.
/// What is left, such as `NUM` or `URL`, says nothing about names.
pub(super) const WORDS_PER_CAPITAL: usize = 100;

/// `cluster_of` has each word's cluster, which is below `clusters`.
pub fn best_guesses(trie: &Trie, cluster_of: &[u32], clusters: usize) -> Vec<Ending> {
    let mut search = Search {
        trie,
        cluster_by_rank: trie.by_rank(cluster_of),
        smoothing: f64::from(smoothing(cluster_of.len())) / TRUST,
        scores: vec![0.0; clusters],
        saved: Vec::new(),
    };
    let mut root = search.visit(ROOT, 1.0, 0);
    let has_capitals = WORDS_PER_CAPITAL * capitalised_words(trie) >= cluster_of.len();
    // A guess does not see the sentence, and so has no use for `Case::Initial`.
    root.children.retain(|case| {
        case.symbol == Case::Lower as u32 || (case.symbol == Case::Capital as u32 && has_capitals)
    });
    breadth_first(root)
}

fn capitalised_words(trie: &Trie) -> usize {
    let mut cases = trie.children(ROOT).map(|child| &trie.nodes[child]);
    let capital = cases.find(|case| case.symbol == Case::Capital as u32);
    capital.map_or(0, |case| case.ranks.len())
}

/// An ending, with those longer ones that lead to another guess.
struct Branch {
    symbol: u32,
    cluster: usize,
    children: Vec<Branch>,
}

/// A walk down the trie that touches only the clusters of each ending's own words.
struct Search<'a> {
    trie: &'a Trie,
    cluster_by_rank: Vec<u32>,
    smoothing: f64,
    /// `P(cluster | ending)`, times a factor that grows with each step down, so that a step only
    /// adds to the scores.
    scores: Vec<f64>,
    /// Clusters with their earlier scores, which the way back up restores.
    saved: Vec<(usize, f64)>,
}

impl Search<'_> {
    /// `factor` and `best` are the parent's. Only a cluster whose score grows can overtake `best`.
    fn visit(&mut self, node: usize, factor: f64, mut best: usize) -> Branch {
        let trie = self.trie;
        let ranks = trie.nodes[node].ranks();
        let vote = factor / self.smoothing;
        let own_factor = factor + vote * ranks.len() as f64;
        let saved_before = self.saved.len();
        for &cluster in &self.cluster_by_rank[ranks] {
            let cluster = cluster as usize;
            self.saved.push((cluster, self.scores[cluster]));
            self.scores[cluster] += vote;
            if self.scores[cluster] > self.scores[best] {
                best = cluster;
            }
        }

        let mut children = Vec::new();
        for child in trie.children(node) {
            let child = self.visit(child, own_factor, best);
            // The root keeps all its children, since a guess asks which cases there are.
            if node == ROOT || child.cluster != best || !child.children.is_empty() {
                children.push(child);
            }
        }
        for (cluster, score) in self.saved.drain(saved_before..).rev() {
            self.scores[cluster] = score;
        }
        Branch {
            symbol: trie.nodes[node].symbol,
            cluster: best,
            children,
        }
    }
}

fn breadth_first(root: Branch) -> Vec<Ending> {
    let mut endings = Vec::new();
    let mut queue = VecDeque::from([root]);
    while let Some(branch) = queue.pop_front() {
        endings.push(Ending {
            symbol: branch.symbol,
            cluster: branch.cluster as u32,
            first_child: (endings.len() + 1 + queue.len()) as u32,
        });
        queue.extend(branch.children);
    }
    endings
}
