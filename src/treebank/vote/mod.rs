//! Parser combination: each parser votes for its arcs, and the heaviest tree wins.

mod ballots;
mod voters;

use super::arcs::write_parsed;
use crate::eval::some_parses;
use crate::format::{Alignment, Lockstep};
use crate::{Error, Result, Source};
use ballots::Ballots;
use std::io::Write;
use voters::{HeldOut, Voter};

/// What a parser's vote is worth.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumMessage, strum::VariantArray,
)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Weights {
    /// The same for all (MaltBlender's -w 2)
    Equal,
    /// Its held-out LAS (-w 3)
    Las,
    /// Its held-out LAS on words with that coarse tag (-w 4)
    Tag,
}

/// How the label of an arc is chosen.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    strum::Display,
    strum::EnumMessage,
    strum::VariantArray,
)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum LabelVote {
    /// The label of the weightiest parser that chose the winning head (MaltBlender's -l 1)
    First,
    /// By the vote of all parsers (-l 2)
    All,
    /// By the vote of those that chose the winning head (-l 3)
    #[default]
    Head,
    /// Heads and labels are voted on as pairs (-l 4)
    Pair,
}

/// Combines several parsers' dependency trees into one tree with one root.
///
/// The [module](super) has an example.
#[derive(Clone, Debug, Default)]
pub struct Vote {
    weights: Option<Weights>,
    labels: LabelVote,
    held_out: Option<HeldOut>,
}

impl Vote {
    /// Gives each parser the same weight, and lets those that chose a head vote on its label.
    pub fn new() -> Self {
        Self::default()
    }

    /// Chooses the weights, which are otherwise [`Weights::Las`] with held-out data and else equal.
    pub fn weights(self, weights: impl Into<Option<Weights>>) -> Self {
        Self {
            weights: weights.into(),
            ..self
        }
    }

    /// Says how labels are chosen.
    pub fn labels(self, labels: LabelVote) -> Self {
        Self { labels, ..self }
    }

    /// Weighs the parsers by their parses of a gold treebank, given in the order of the voters.
    pub fn held_out(
        mut self,
        gold: impl Into<Source>,
        parses: impl IntoIterator<Item = impl Into<Source>>,
    ) -> Self {
        self.held_out = Some(HeldOut {
            gold: gold.into(),
            parses: parses.into_iter().map(Into::into).collect(),
        });
        self
    }

    /// Writes the first parse with the winning arcs, and returns the number of sentences.
    ///
    /// All parses must be of the same sentences. An earlier parse wins a tie.
    pub fn run(
        &self,
        parses: impl IntoIterator<Item = impl Into<Source>>,
        mut writer: impl Write,
    ) -> Result<u64> {
        let mut parses = some_parses(parses)?;
        let voters = self.voters(parses.len())?;
        let first = parses.remove(0);
        let mut files = Lockstep::open(&first, &parses)?;
        let mut text = String::new();
        while files.advance(Alignment::Words, |comments| comments.write(&mut text))? {
            let changes = Ballots::collect(&files, &voters, self.labels)?.changes();
            let sentence = files.leader.current_mut();
            for (token, arc) in changes {
                sentence.set_arc(token, arc.head, &arc.label);
            }
            write_parsed(sentence, &mut text);
            writer.write_all(text.as_bytes())?;
            text.clear();
        }
        writer.write_all(text.as_bytes())?;
        Ok(files.leader.count())
    }

    fn voters(&self, parsers: usize) -> Result<Vec<Voter>> {
        match (self.weights, &self.held_out) {
            (Some(Weights::Equal), _) | (None, None) => Ok(voters::equal(parsers)),
            (weights, Some(held_out)) => held_out.voters(parsers, weights.unwrap_or(Weights::Las)),
            (Some(weights), None) => Err(Error::options(&format!(
                "[weights={weights}] needs [held_out], on which the parsers are scored"
            ))),
        }
    }
}
