//! Bracket scores of constituency parses.

mod flat;
mod labels;
mod pairing;
mod parameters;
mod quotes;
mod scorer;

pub use parameters::EvalbParameters;

use super::{Matches, Ratio, given_name, some_parses};
use crate::{Error, Result, Source, invalid};
use serde::Serialize;
use std::collections::BTreeMap;

/// Scores constituency parses: labelled precision, recall and F1, and tag accuracy.
///
/// ```
/// use wordkin::Source;
/// use wordkin::eval::TreeScoring;
///
/// let gold = Source::memory("(S (NP (D the) (N dog)) (V barks))");
/// let parse = Source::memory("(S (D the) (N dog) (V barks))");
/// let scores = TreeScoring::new().score(gold, [parse])?;
/// assert_eq!(scores[0].brackets.precision(), 100.0);
/// assert_eq!(scores[0].brackets.recall(), 50.0);
/// # Ok::<(), wordkin::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct TreeScoring {
    scores_functions: bool,
    is_evalb: bool,
    parameters: EvalbParameters,
}

/// The scores of one system's constituency parses.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TreeScores {
    /// The brackets of all sentences.
    #[serde(flatten)]
    pub brackets: Matches,
    /// The brackets of sentences up to the cut-off length.
    pub short_sentences: Matches,
    /// The percentage of words with the right tag, in sentences that were parsed.
    pub tag_accuracy: f64,
    /// The number of sentences.
    pub sentences: u64,
    /// Those that the parser gave up on.
    pub failed: u64,
    /// Those that are in no score, which happens only under EVALB's rules.
    pub skipped: u64,
    /// The words of each tag.
    pub by_tag: BTreeMap<String, Matches>,
    /// Each sentence's part in the F1, for a [`Bootstrap`](super::Bootstrap).
    #[serde(skip)]
    pub f1_by_sentence: Vec<Ratio>,
}

impl TreeScoring {
    /// Scores labelled brackets, without the root, traces or grammatical functions.
    pub fn new() -> Self {
        Self::default()
    }

    /// Says whether labels and tags must match in their grammatical functions too.
    pub fn functions(self, scores_functions: bool) -> Self {
        Self {
            scores_functions,
            ..self
        }
    }

    /// Says whether to give EVALB's own figures, which cannot include functions.
    ///
    /// EVALB skips a failed parse, and a sentence with other words or a mis-tagged deleted word.
    /// Otherwise every sentence is scored, and a failed parse loses all its brackets.
    pub fn evalb(self, is_evalb: bool) -> Self {
        Self { is_evalb, ..self }
    }

    /// Applies a parameter file, with or without [EVALB's rules](TreeScoring::evalb).
    pub fn parameters(self, parameters: EvalbParameters) -> Self {
        Self { parameters, ..self }
    }

    /// What is scored, in words.
    pub fn description(&self) -> &'static str {
        if self.is_evalb {
            "labelled brackets by EVALB's rules"
        } else if self.scores_functions {
            "labelled brackets with functions, without the root; a failed parse loses its brackets"
        } else {
            "labelled brackets without functions or the root; a failed parse loses its brackets"
        }
    }

    /// Scores each parse of the gold trees.
    pub fn score(
        &self,
        gold: impl Into<Source>,
        parses: impl IntoIterator<Item = impl Into<Source>>,
    ) -> Result<Vec<TreeScores>> {
        if self.is_evalb && self.scores_functions {
            return Err(Error::options(
                "EVALB does not score functions; leave out [evalb] or [functions]",
            ));
        }
        let gold = gold.into();
        let parses = some_parses(parses)?;
        let systems = if self.is_evalb {
            let score = |parsed| pairing::score_as_evalb(self, &gold, parsed);
            parses.iter().map(score).collect::<Result<_>>()?
        } else {
            pairing::score_in_lockstep(self, &gold, &parses)?
        };
        if systems.iter().any(|scores| scores.sentences == 0) {
            return Err(invalid!("there are no trees to score").at(given_name(&gold)));
        }
        Ok(systems)
    }
}
