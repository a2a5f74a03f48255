//! Holds the fast Brown clustering to the definition.

use super::*;
use crate::train::graph::tests::{graph_of, graphs};
use proptest::prelude::*;
use std::collections::{BTreeMap, BTreeSet};

/// The mutual information, up to constants, of the nodes that have a class so far.
fn information(unigrams: &[u64], bigrams: &[Vec<u64>], class_of: &[u32]) -> f64 {
    let (mut tokens, mut pairs) = (BTreeMap::new(), BTreeMap::new());
    for (left, &class) in class_of.iter().enumerate() {
        *tokens.entry(class).or_insert(0.0) += unigrams[left] as f64;
        for (right, &other) in class_of
            .iter()
            .enumerate()
            .filter(|&(right, _)| bigrams[left][right] > 0)
        {
            *pairs.entry((class, other)).or_insert(0.0) += bigrams[left][right] as f64;
        }
    }
    pairs
        .iter()
        .map(|((left, right), &n): (_, &f64)| n * (n / tokens[left] / tokens[right]).ln())
        .sum()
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
    let pairs = classes
        .iter()
        .flat_map(|&a| classes.range(..a).map(move |&b| (a, b)));
    pairs
        .map(|(a, b)| information(unigrams, bigrams, &merged(class_of, a, b)))
        .fold(f64::MIN, f64::max)
}

/// Runs the clustering, and compares each merge with all the others that were possible.
fn check_every_merge(
    unigrams: &[u64],
    bigrams: &[Vec<u64>],
    clusters: usize,
) -> Result<(), TestCaseError> {
    let graph = graph_of(unigrams, bigrams);
    let clusters = clusters.min(graph.words().len());
    let tie = 1e-10 * unigrams.iter().sum::<u64>() as f64;
    let is_best = |before: &[u32], after: &[u32]| {
        (information(unigrams, bigrams, after) - best_merge(unigrams, bigrams, before)).abs() < tie
    };
    let mut window = Window::new(&graph, clusters);
    for word in graph.words() {
        let before = [window.slots(), &[u32::MAX]].concat();
        window.add(&graph, word);
        prop_assert!(
            word < FIXED + clusters || is_best(&before, window.slots()),
            "word {word}"
        );
    }
    for _ in 1..clusters {
        let before = window.slots().to_vec();
        let (gone, kept) = window.merge_cheapest();
        prop_assert!(is_best(&before, &merged(&before, gone as u32, kept as u32)));
    }
    Ok(())
}

/// Sentences over the words `0..words` in which many pairs have the same loss.
#[derive(Clone, Copy, Debug)]
enum Ties {
    List,
    /// Distinct words in lines of this length.
    Lines(usize),
    /// Each word stands in one of this many frames.
    Frames(usize),
    /// Words have the same contexts, with counts in proportion.
    Proportional,
    Doubled,
    /// Each word of the first half precedes all of the second half but one, so ties have many contexts and a loss.
    Grid,
}

impl Ties {
    fn sentences(self, words: usize) -> Vec<Vec<usize>> {
        let all = 0..words;
        let half = words / 2;
        match self {
            Self::List => all.map(|word| vec![word]).collect(),
            Self::Lines(length) => Vec::from_iter(all)
                .chunks(length)
                .map(<[_]>::to_vec)
                .collect(),
            Self::Frames(frames) => all
                .map(|word| vec![word % frames, word, frames + word % frames])
                .collect(),
            Self::Proportional => all
                .flat_map(|word| vec![vec![0, word, 1]; 1 + word % 3])
                .collect(),
            Self::Doubled => all.map(|word| vec![word, word]).collect(),
            Self::Grid => {
                let pairs =
                    (0..half).flat_map(|left| (half..words).map(move |right| vec![left, right]));
                pairs.filter(|pair| pair[0] + half != pair[1]).collect()
            }
        }
    }
}

/// The unigrams and bigrams of the sentences, each counted `scale` times.
fn counts_of(sentences: &[Vec<usize>], words: usize, scale: u64) -> (Vec<u64>, Vec<Vec<u64>>) {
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

/// One or two kinds of ties, and a few stray sentences that break some of them.
fn tied_graphs() -> impl Strategy<Value = (Vec<u64>, Vec<Vec<u64>>)> {
    let kind = prop_oneof![
        Just(Ties::List),
        (2..30usize).prop_map(Ties::Lines),
        (1..4usize).prop_map(Ties::Frames),
        Just(Ties::Proportional),
        Just(Ties::Doubled),
        Just(Ties::Grid),
    ];
    let kinds = prop::collection::vec(kind, 1..3);
    let scale = prop::sample::select(vec![1, 1, 7, 1 << 31]);
    (8..28usize, kinds, scale).prop_flat_map(|(words, kinds, scale)| {
        let strays = prop::collection::vec(prop::collection::vec(0..words, 1..4), 0..3);
        strays.prop_map(move |mut sentences| {
            sentences.extend(kinds.iter().flat_map(|kind| kind.sentences(words)));
            counts_of(&sentences, words, scale)
        })
    })
}

proptest! {
    #![proptest_config(crate::testing::seeded(150))]
    #[test]
    fn every_merge_is_the_cheapest((unigrams, bigrams) in graphs(), clusters in 1..9usize) {
        check_every_merge(&unigrams, &bigrams, clusters)?;
    }

    #[test]
    fn every_merge_is_a_cheapest_one_among_ties((unigrams, bigrams) in tied_graphs(), clusters in 1..24usize) {
        check_every_merge(&unigrams, &bigrams, clusters)?;
    }
}

#[test]
fn tied_pairs_are_not_computed_again_for_each_merge() {
    const WORDS: usize = 400;
    const CLUSTERS: usize = 200;
    let lines = [2, 10, WORDS].map(Ties::Lines);
    for kind in [
        Ties::List,
        Ties::Frames(5),
        Ties::Proportional,
        Ties::Doubled,
        Ties::Grid,
    ]
    .into_iter()
    .chain(lines)
    {
        let (unigrams, bigrams) = counts_of(&kind.sentences(WORDS), WORDS, 1);
        let graph = graph_of(&unigrams, &bigrams);
        let mut window = Window::new(&graph, CLUSTERS);
        graph.words().for_each(|word| window.add(&graph, word));
        for _ in 1..CLUSTERS {
            window.merge_cheapest();
        }
        // A merge may cost a few rows of pairs. All pairs would be a hundred rows.
        let rows_per_merge = window.refreshed_pairs() / CLUSTERS / WORDS;
        assert!(rows_per_merge < 5, "{kind:?}: {rows_per_merge}");
    }
}
