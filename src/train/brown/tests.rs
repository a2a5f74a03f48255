//! Holds the fast Brown clustering to the definition.

use super::window::Window;
use crate::train::graph::FIXED;
use crate::train::graph::tests::{DenseCounts, graph_of, graphs, scales};
use proptest::prelude::*;
use std::collections::{BTreeMap, BTreeSet};

/// The mutual information, up to constants, of the nodes that have a class so far.
fn information(unigrams: &[u64], bigrams: &[Vec<u64>], class_of: &[u32]) -> f64 {
    let mut tokens: BTreeMap<u32, f64> = BTreeMap::new();
    let mut cells: BTreeMap<(u32, u32), f64> = BTreeMap::new();
    for (node, &left) in class_of.iter().enumerate() {
        *tokens.entry(left).or_default() += unigrams[node] as f64;
        for (&count, &right) in bigrams[node].iter().zip(class_of) {
            if count > 0 {
                *cells.entry((left, right)).or_default() += count as f64;
            }
        }
    }
    let mut sum = 0.0;
    for ((left, right), n) in cells {
        sum += n * (n / tokens[&left] / tokens[&right]).ln();
    }
    sum
}

fn merged(class_of: &[u32], gone: u32, kept: u32) -> Vec<u32> {
    class_of
        .iter()
        .map(|&class| if class == gone { kept } else { class })
        .collect()
}

/// The most information that any one merge leaves.
fn best_merge(unigrams: &[u64], bigrams: &[Vec<u64>], class_of: &[u32]) -> f64 {
    let classes: BTreeSet<u32> = class_of[FIXED..].iter().copied().collect();
    let mut best = f64::MIN;
    for &a in &classes {
        for &b in classes.range(..a) {
            best = best.max(information(unigrams, bigrams, &merged(class_of, a, b)));
        }
    }
    best
}

/// Runs the clustering, and compares each merge with all the others that were possible.
fn check_every_merge(unigrams: &[u64], bigrams: &[Vec<u64>], clusters: usize) {
    const NEW_WORD_CLASS: u32 = u32::MAX;
    let graph = graph_of(unigrams, bigrams);
    let clusters = clusters.min(graph.words().len());
    let tolerance = 1e-10 * unigrams.iter().sum::<u64>() as f64;
    let is_best = |before: &[u32], after: &[u32]| {
        let best = best_merge(unigrams, bigrams, before);
        (information(unigrams, bigrams, after) - best).abs() < tolerance
    };
    let mut window = Window::new(&graph, clusters);
    for word in graph.words() {
        let before = [window.slots(), &[NEW_WORD_CLASS]].concat();
        window.add(&graph, word);
        let has_merged = word >= FIXED + clusters;
        if has_merged {
            assert!(is_best(&before, window.slots()), "word {word}");
        }
    }
    for _ in 1..clusters {
        let before = window.slots().to_vec();
        let (gone, kept) = window.merge_cheapest();
        let after = merged(&before, gone as u32, kept as u32);
        assert!(is_best(&before, &after));
    }
}

/// Kinds of text in which many pairs of words have the same loss.
#[derive(Clone, Copy, Debug)]
enum Ties {
    /// Each word is a sentence.
    List,
    /// Distinct words stand in lines of this length.
    Lines(usize),
    /// Each word stands between one of this many pairs of neighbours.
    Frames(usize),
    /// Words have the same contexts, with counts in proportion.
    Proportional,
    /// Each sentence is one word twice.
    Doubled,
    /// Each word of the first half precedes all of the second half but one, so tied pairs have many
    /// contexts and a loss above zero.
    Grid,
}

impl Ties {
    /// Sentences over the words `0..words`.
    fn sentences(self, words: usize) -> Vec<Vec<usize>> {
        let all = 0..words;
        match self {
            Self::List => all.map(|word| vec![word]).collect(),
            Self::Lines(length) => {
                let text: Vec<usize> = all.collect();
                text.chunks(length).map(<[usize]>::to_vec).collect()
            }
            Self::Frames(frames) => all
                .map(|word| vec![word % frames, word, frames + word % frames])
                .collect(),
            Self::Proportional => all
                .flat_map(|word| std::iter::repeat_n(vec![0, word, 1], 1 + word % 3))
                .collect(),
            Self::Doubled => all.map(|word| vec![word, word]).collect(),
            Self::Grid => grid_sentences(words),
        }
    }
}

fn grid_sentences(words: usize) -> Vec<Vec<usize>> {
    let half = words / 2;
    let mut sentences = Vec::new();
    for left in 0..half {
        for right in half..words {
            if right != left + half {
                sentences.push(vec![left, right]);
            }
        }
    }
    sentences
}

/// The unigrams and bigrams of the sentences, each counted `scale` times.
fn counts_of(sentences: &[Vec<usize>], words: usize, scale: u64) -> DenseCounts {
    const BOUNDARY: usize = 0;
    let nodes = FIXED + words;
    let mut unigrams = vec![0; nodes];
    let mut bigrams = vec![vec![0; nodes]; nodes];
    for sentence in sentences {
        let mut previous = BOUNDARY;
        for node in sentence.iter().map(|word| FIXED + word).chain([BOUNDARY]) {
            unigrams[node] += scale;
            bigrams[previous][node] += scale;
            previous = node;
        }
    }
    (unigrams, bigrams)
}

/// Counts with one or two kinds of ties, and a few stray sentences that break some of them.
fn tied_graphs() -> impl Strategy<Value = DenseCounts> {
    let kind = prop_oneof![
        Just(Ties::List),
        (2..30usize).prop_map(Ties::Lines),
        (1..4usize).prop_map(Ties::Frames),
        Just(Ties::Proportional),
        Just(Ties::Doubled),
        Just(Ties::Grid),
    ];
    let kinds = prop::collection::vec(kind, 1..3);
    (8..28usize, kinds, scales()).prop_flat_map(|(words, kinds, scale)| {
        let stray = prop::collection::vec(0..words, 1..4);
        prop::collection::vec(stray, 0..3).prop_map(move |mut sentences| {
            for kind in &kinds {
                sentences.extend(kind.sentences(words));
            }
            counts_of(&sentences, words, scale)
        })
    })
}

proptest! {
    #![proptest_config(crate::testing::seeded(150))]
    #[test]
    fn every_merge_is_the_cheapest((unigrams, bigrams) in graphs(), clusters in 1..9usize) {
        check_every_merge(&unigrams, &bigrams, clusters);
    }

    #[test]
    fn every_merge_is_a_cheapest_one_among_ties(
        (unigrams, bigrams) in tied_graphs(),
        clusters in 1..24usize,
    ) {
        check_every_merge(&unigrams, &bigrams, clusters);
    }
}

#[test]
fn tied_pairs_are_not_computed_again_for_each_merge() {
    const WORDS: usize = 400;
    const CLUSTERS: usize = 200;
    let kinds = [
        Ties::List,
        Ties::Lines(2),
        Ties::Lines(10),
        Ties::Lines(WORDS),
        Ties::Frames(5),
        Ties::Proportional,
        Ties::Doubled,
        Ties::Grid,
    ];
    for kind in kinds {
        let (unigrams, bigrams) = counts_of(&kind.sentences(WORDS), WORDS, 1);
        let graph = graph_of(&unigrams, &bigrams);
        let mut window = Window::new(&graph, CLUSTERS);
        for word in graph.words() {
            window.add(&graph, word);
        }
        for _ in 1..CLUSTERS {
            window.merge_cheapest();
        }
        // A merge may cost a few rows of pairs. All pairs would be a hundred rows.
        let rows_per_merge = window.refreshed_pairs() / CLUSTERS / WORDS;
        assert!(rows_per_merge < 5, "{kind:?}: {rows_per_merge}");
    }
}
