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
        for (right, &other) in class_of.iter().enumerate().filter(|&(right, _)| bigrams[left][right] > 0) {
            *pairs.entry((class, other)).or_insert(0.0) += bigrams[left][right] as f64;
        }
    }
    pairs.iter().map(|((left, right), &n): (_, &f64)| n * (n / tokens[left] / tokens[right]).ln()).sum()
}

fn merged(class_of: &[u32], gone: u32, kept: u32) -> Vec<u32> {
    class_of.iter().map(|&class| if class == gone { kept } else { class }).collect()
}

/// The most information that any one merge leaves.
fn best_merge(unigrams: &[u64], bigrams: &[Vec<u64>], class_of: &[u32]) -> f64 {
    let classes: BTreeSet<u32> = class_of[FIXED..].iter().copied().collect();
    let pairs = classes.iter().flat_map(|&a| classes.range(..a).map(move |&b| (a, b)));
    pairs.map(|(a, b)| information(unigrams, bigrams, &merged(class_of, a, b))).fold(f64::MIN, f64::max)
}

proptest! {
    #![proptest_config(crate::testing::seeded(150))]
    #[test]
    fn every_merge_is_the_cheapest((unigrams, bigrams) in graphs(), clusters in 1..9usize) {
        let graph = graph_of(&unigrams, &bigrams);
        let clusters = clusters.min(graph.words().len());
        let tie = 1e-10 * unigrams.iter().sum::<u64>() as f64;
        let is_best = |before: &[u32], after: &[u32]| {
            (information(&unigrams, &bigrams, after) - best_merge(&unigrams, &bigrams, before)).abs() < tie
        };
        let mut window = Window::new(clusters);
        for word in graph.words() {
            let before = [window.slots(), &[u32::MAX]].concat();
            window.add(&graph, word);
            prop_assert!(word < FIXED + clusters || is_best(&before, window.slots()), "word {word}");
        }
        let mut class_of = window.slots().to_vec();
        for _ in 1..clusters {
            let (gone, kept) = window.merge_cheapest();
            let after = merged(&class_of, gone as u32, kept as u32);
            prop_assert!(is_best(&class_of, &after));
            class_of = after;
        }
    }
}
