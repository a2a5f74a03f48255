//! Holds the model of spelling to its definition.

use super::guesses::{TRUST, WORDS_PER_CAPITAL};
use super::prior::{FLOOR, WEIGHT};
use super::*;
use crate::table::endings::{Case, guess, symbols};
use crate::vectors::Matrix;
use crate::words::{WordSet, Words};
use proptest::prelude::*;

const CLASSES: usize = 5;
const WORD: &str = "[abé1ж-]{1,6}";

/// Distinct words, each with a case and a class.
#[derive(Debug)]
struct Vocabulary {
    words: Words,
    cases: Vec<Case>,
    classes: Vec<u32>,
}

fn vocabularies() -> impl Strategy<Value = Vocabulary> {
    let case = prop::sample::select(vec![Case::Lower, Case::Lower, Case::Capital, Case::Initial]);
    prop::collection::vec((WORD, case, 0..CLASSES as u32), 1..400).prop_map(|rows| {
        let mut words = WordSet::default();
        let mut cases = Vec::new();
        let mut classes = Vec::new();
        for (word, case, class) in rows {
            if words.intern(&word) as usize == cases.len() {
                cases.push(case);
                classes.push(class);
            }
        }
        Vocabulary {
            words: words.into_words(),
            cases,
            classes,
        }
    })
}

impl Vocabulary {
    fn path(&self, word: usize) -> Vec<u32> {
        symbols(self.words.get(word), self.cases[word]).collect()
    }

    /// The recursion itself, over the endings of `path` that at least `fewest` of the voters have.
    fn probabilities(&self, path: &[u32], voters: &[usize], fewest: usize, alpha: f64) -> Vec<f64> {
        let mut probabilities = vec![0.0; CLASSES];
        for length in 0..=path.len() {
            let has_ending = |word: &&usize| self.path(**word).starts_with(&path[..length]);
            let sharers: Vec<&usize> = voters.iter().filter(has_ending).collect();
            if length > 0 && sharers.len() < fewest {
                break;
            }
            for (class, probability) in (0..).zip(&mut probabilities) {
                let members = sharers.iter().filter(|word| self.classes[***word] == class);
                let votes = members.count() as f64 + alpha * *probability;
                *probability = votes / (sharers.len() as f64 + alpha);
            }
        }
        probabilities
    }
}

fn check_prior(vocabulary: &Vocabulary, prior: &Prior<'_>, word: usize) {
    let words = vocabulary.words.len();
    let others: Vec<usize> = (0..words).filter(|&other| other != word).collect();
    let alpha = f64::from(smoothing(words));
    let mut expected = vocabulary.probabilities(&vocabulary.path(word), &others, 1, alpha);
    for probability in &mut expected {
        *probability += f64::from(FLOOR) / CLASSES as f64;
    }
    let mut costs = Matrix::zeros(1, CLASSES);
    let mut probabilities = Matrix::zeros(1, CLASSES);
    prior.set_probabilities(word, probabilities.row_mut(0));
    Prior::subtract_scores(probabilities.row(0), costs.row_mut(0));
    for class in 0..CLASSES {
        let score = f64::from(WEIGHT) * expected[class].ln();
        assert!((f64::from(costs.row(0)[class]) + score).abs() < 1e-3);
        let gain = f64::from(WEIGHT) * (expected[class] / expected[0]).ln();
        assert!((f64::from(Prior::gain(probabilities.row(0), 0, class)) - gain).abs() < 1e-3);
    }
}

fn check_guess(vocabulary: &Vocabulary, word: &str, has_capital: bool) {
    let trie = Trie::new(&vocabulary.words, &vocabulary.cases);
    let endings = best_guesses(&trie, &vocabulary.classes, CLASSES);
    let guessed = guess(&endings, word, has_capital).unwrap();

    let capitalised = vocabulary
        .cases
        .iter()
        .filter(|&&case| case == Case::Capital);
    let fewest = vocabulary.words.len().div_ceil(WORDS_PER_CAPITAL).max(2);
    let case = if has_capital && capitalised.count() >= fewest {
        Case::Capital
    } else {
        Case::Lower
    };
    let path: Vec<u32> = symbols(word, case).collect();
    let all: Vec<usize> = (0..vocabulary.words.len()).collect();
    let alpha = f64::from(smoothing(all.len())) / TRUST;
    let probabilities = vocabulary.probabilities(&path, &all, 2, alpha);
    let highest = probabilities.iter().copied().fold(0.0, f64::max);
    assert!(probabilities[guessed as usize] > highest - 1e-12);
}

proptest! {
    #![proptest_config(crate::testing::seeded(100))]
    #[test]
    fn the_prior_follows_moves_and_leaves_each_word_itself_out(
        mut vocabulary in vocabularies(),
        moves in prop::collection::vec((any::<prop::sample::Index>(), 0..CLASSES as u32), 1..12),
    ) {
        let trie = Trie::new(&vocabulary.words, &vocabulary.cases);
        let mut prior = Prior::new(&trie, &vocabulary.classes, CLASSES);
        for (word, class) in moves {
            let word = word.index(vocabulary.words.len());
            check_prior(&vocabulary, &prior, word);
            prior.move_word(word, class);
            vocabulary.classes[word] = class;
            check_prior(&vocabulary, &prior, word);
        }
    }

    #[test]
    fn a_guess_is_the_likeliest_class(
        vocabulary in vocabularies(),
        words in prop::collection::vec((WORD, any::<bool>()), 1..8),
    ) {
        for (word, has_capital) in words {
            check_guess(&vocabulary, &word, has_capital);
        }
    }
}
