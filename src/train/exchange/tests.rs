//! Holds greedy Exchange to the definition.

use super::classes::Classes;
use super::passes::first_classes;
use super::*;
use crate::random::Random;
use crate::train::graph::FIXED;
use crate::train::graph::tests::{graph_of, graphs};
use proptest::prelude::*;
use rand::SeedableRng;

/// `Σ n ln(n / (row sum × column sum))`, from nothing but the words' bigrams.
fn objective(bigrams: &[Vec<u64>], class_of: &[u32], classes: usize) -> f64 {
    let mut n = vec![vec![0.0; classes]; classes];
    for (row, &left) in bigrams.iter().zip(class_of) {
        row.iter()
            .zip(class_of)
            .for_each(|(&count, &right)| n[left as usize][right as usize] += count as f64);
    }
    let term = |a: usize, b: usize| {
        n[a][b]
            * (n[a][b] / n[a].iter().sum::<f64>() / n.iter().map(|row| row[b]).sum::<f64>()).ln()
    };
    (0..classes)
        .flat_map(|a| (0..classes).map(move |b| (a, b)))
        .filter(|&(a, b)| n[a][b] > 0.0)
        .map(|(a, b)| term(a, b))
        .sum()
}

proptest! {
    #![proptest_config(crate::testing::seeded(100))]
    #[test]
    fn each_word_goes_where_the_objective_is_highest((unigrams, bigrams) in graphs(), clusters in 2..5usize, seed in any::<u64>()) {
        let graph = graph_of(&unigrams, &bigrams);
        let start = first_classes(graph.words().len(), clusters, None, &mut Random::seed_from_u64(seed));
        let mut classes = Classes::new(&graph, start, clusters);
        let (mut scratch, no_noise) = (classes.scratch(), vec![0.0; classes.stride()]);
        for word in graph.words().chain(graph.words()) {
            let before = classes.class_of.clone();
            let moved_to = |class: u32| objective(&bigrams, &[&before[..word], &[class], &before[word + 1..]].concat(), classes.count);
            let is_alone = before.iter().filter(|&&class| class == before[word]).count() == 1;
            let allowed = (FIXED as u32..classes.count as u32).filter(|&class| !is_alone || class == before[word]);
            let (best, old) = (allowed.map(moved_to).fold(f64::MIN, f64::max), moved_to(before[word]));
            let proposal = classes.best_for(word, 0.0, &no_noise, &mut scratch);
            classes.try_move(word, proposal, &mut scratch);
            let new = objective(&bigrams, &classes.class_of, classes.count);
            // Classes are compared in `f32`, to within a thousandth of a nat a bigram.
            prop_assert!(new >= old && new >= best - 2e-3 * (2 * unigrams[word]) as f64, "{old} {new} {best}");
        }
    }

    #[test]
    fn greedy_passes_never_lower_the_objective_and_report_it_rightly((unigrams, bigrams) in graphs(), clusters in 1..5usize, seed in any::<u64>()) {
        let schedule = Schedule { search: Search::Greedy, passes: DEFAULT_PASSES, clusters };
        let (total, mut seen) = (bigrams.iter().flatten().sum::<u64>() as f64, Vec::new());
        Optimiser { graph: &graph_of(&unigrams, &bigrams), schedule, seed, reporter: &Reporter::default() }.run(None, |pass| {
            let objective = objective(&bigrams, &pass.classes.class_of, pass.classes.count);
            assert!((pass.classes.mutual_information() - (objective / total + total.ln()) / std::f64::consts::LN_2).abs() < 1e-9);
            seen.push(objective);
            Ok(())
        })?;
        prop_assert!(seen.is_sorted() && seen.len() < DEFAULT_PASSES as usize);
    }
}
