//! Holds greedy Exchange to the definition.

use super::classes::Classes;
use super::passes::first_classes;
use super::*;
use crate::random::Random;
use crate::table::endings::Case;
use crate::train::graph::FIXED;
use crate::train::graph::tests::{graph_of, graphs};
use crate::train::spelling::Prior;
use proptest::prelude::*;
use rand::SeedableRng;

/// `Σ n ln(n / (row sum × column sum))`, from nothing but the words' bigrams.
fn objective(bigrams: &[Vec<u64>], class_of: &[u32], classes: usize) -> f64 {
    let mut cells = vec![vec![0.0; classes]; classes];
    for (row, &left) in bigrams.iter().zip(class_of) {
        for (&count, &right) in row.iter().zip(class_of) {
            cells[left as usize][right as usize] += count as f64;
        }
    }
    let mut sum = 0.0;
    for row in &cells {
        let row_sum: f64 = row.iter().sum();
        for (column, &n) in row.iter().enumerate() {
            let column_sum: f64 = cells.iter().map(|row| row[column]).sum();
            if n > 0.0 {
                sum += n * (n / row_sum / column_sum).ln();
            }
        }
    }
    sum
}

/// A word's score in each class: the objective with the word there, and what its spelling adds.
fn scores(
    bigrams: &[Vec<u64>],
    classes: &Classes<'_>,
    trie: Option<&Trie>,
    word: usize,
) -> Vec<f64> {
    let mut spelling_costs = vec![0.0; classes.stride()];
    if let Some(trie) = trie {
        let prior = Prior::new(trie, &classes.class_of[FIXED..], classes.count);
        let mut probabilities = vec![0.0; classes.stride()];
        prior.set_probabilities(word - FIXED, &mut probabilities);
        Prior::subtract_scores(&probabilities, &mut spelling_costs);
    }
    let mut class_of = classes.class_of.clone();
    let score = |class: usize| {
        class_of[word] = class as u32;
        objective(bigrams, &class_of, classes.count) - f64::from(spelling_costs[class])
    };
    (0..classes.count).map(score).collect()
}

/// Made-up endings, which every second and every fourth word share.
fn trie_for(words: usize) -> Trie {
    let spelled = (0..words).map(|word| format!("{word:b}").replace('1', "a"));
    Trie::new(&spelled.collect(), &vec![Case::Lower; words])
}

/// Makes two greedy passes, and compares each move with all the others that were possible.
fn check_every_move(
    unigrams: &[u64],
    bigrams: &[Vec<u64>],
    clusters: usize,
    uses_spelling: bool,
    seed: u64,
) {
    let graph = graph_of(unigrams, bigrams);
    let trie = uses_spelling.then(|| trie_for(graph.words().len()));
    let mut random = Random::seed_from_u64(seed);
    let start = first_classes(graph.words().len(), clusters, None, &mut random);
    let mut classes = Classes::new(&graph, start, clusters);
    if let Some(trie) = &trie {
        classes.add_spelling(trie);
    }
    let mut scratch = classes.scratch();
    let no_noise = vec![0.0; classes.stride()];
    for word in graph.words().chain(graph.words()) {
        let current = classes.class_of[word];
        let is_alone = classes
            .class_of
            .iter()
            .filter(|&&class| class == current)
            .count()
            == 1;
        let scores = scores(bigrams, &classes, trie.as_ref(), word);
        let proposal = classes.propose(word, 0.0, &no_noise, &mut scratch);
        let has_moved = classes.try_move(word, proposal, &mut scratch);
        if is_alone {
            assert!(!has_moved);
            continue;
        }
        let old = scores[current as usize];
        let new = scores[classes.class_of[word] as usize];
        let best = scores[FIXED..].iter().copied().fold(f64::MIN, f64::max);
        // Each of two classes is scored in `f32`, to within a thousandth of a nat a bigram.
        let word_bigrams = 2 * unigrams[word];
        let tolerance = 2e-3 * word_bigrams as f64;
        // The prior's logarithm is approximate.
        let slack = if uses_spelling { 1e-3 } else { 0.0 };
        assert!(new >= old - slack, "{old} fell to {new}");
        assert!(new >= best - tolerance, "{new} is short of {best}");
    }
}

/// The objective after a pass, which must agree with the mutual information that the pass reports.
fn checked_objective(bigrams: &[Vec<u64>], pass: PassEnd<'_>) -> f64 {
    let objective = objective(bigrams, &pass.classes.class_of, pass.classes.count);
    let total = bigrams.iter().flatten().sum::<u64>() as f64;
    let bits = (objective / total + total.ln()) / std::f64::consts::LN_2;
    assert!((pass.classes.mutual_information() - bits).abs() < 1e-9);
    objective
}

proptest! {
    #![proptest_config(crate::testing::seeded(100))]
    #[test]
    fn each_word_goes_where_the_objective_is_highest(
        (unigrams, bigrams) in graphs(),
        clusters in 2..5usize,
        uses_spelling in any::<bool>(),
        seed in any::<u64>(),
    ) {
        check_every_move(&unigrams, &bigrams, clusters, uses_spelling, seed);
    }

    #[test]
    fn greedy_passes_never_lower_the_objective_and_report_it_rightly(
        (unigrams, bigrams) in graphs(),
        clusters in 1..5usize,
        seed in any::<u64>(),
    ) {
        let optimiser = Optimiser {
            graph: &graph_of(&unigrams, &bigrams),
            schedule: Schedule { search: Search::Greedy, passes: DEFAULT_PASSES, clusters },
            spelling: None,
            seed,
            reporter: &Reporter::default(),
        };
        let mut objectives = Vec::new();
        optimiser.run(None, |pass| {
            objectives.push(checked_objective(&bigrams, pass));
            Ok(())
        })?;
        prop_assert!(objectives.is_sorted());
        prop_assert!(objectives.len() < DEFAULT_PASSES as usize);
    }
}
