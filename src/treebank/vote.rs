//! Parser combination: each parser votes for its arcs, and the heaviest tree wins.

use super::arborescence::{Arc, best_heads, is_tree};
use super::arcs::write_parsed;
use crate::config::options::ReadOptions;
use crate::eval::deps::{DependencyScoring, Tally};
use crate::format::{Aligned, Lockstep};
use crate::io::Output;
use crate::sentence::{Origin, Sentence};
use crate::{Locate, Result};
use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;

/// A full vote. Whole numbers keep ties exact, and leave room below for the preference for earlier parsers.
const FULL_VOTE: f64 = 1e9;
/// So many of the words that got a vote as root may take in words that no voted arc can attach.
const MOST_ROOTS: usize = 8;

/// What a parser's vote is worth.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Weights {
    /// The same for all (MaltBlender's -w 2)
    Equal,
    /// Its held-out LAS (-w 3)
    Las,
    /// Its held-out LAS on words with that coarse tag (-w 4)
    Tag,
}

/// How labels are chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum LabelVote {
    /// The label of the weightiest parser that chose the winning head (MaltBlender's -l 1)
    First,
    /// By the vote of all parsers (-l 2)
    All,
    /// By the vote of those that chose the winning head (-l 3)
    Head,
    /// Heads and labels are voted on as pairs (-l 4)
    Pair,
}

/// The parses to combine, and how.
#[derive(Clone, Debug, clap::Args)]
#[command(about = None, long_about = None)]
pub struct Vote {
    /// Parses of the same sentences. The first gives all other columns but DEPS, and wins ties
    #[arg(value_name = "PARSED", required = true)]
    pub parses: Vec<PathBuf>,
    /// What a parser's vote is worth [default: las with --held-out, and otherwise equal]
    #[arg(long, requires_ifs = [("las", "held_out"), ("tag", "held_out")])]
    pub weights: Option<Weights>,
    /// How labels are chosen
    #[arg(long, default_value = "head")]
    pub labels: LabelVote,
    /// A gold treebank, and then each parser's parse of it in the order of PARSED
    #[arg(long, value_name = "FILE", num_args = 2..)]
    pub held_out: Vec<PathBuf>,
    /// How to read the files.
    #[command(flatten)]
    pub read: ReadOptions,
}

#[derive(Default)]
struct Voter {
    weight: i64,
    by_tag: BTreeMap<String, i64>,
}

/// One parser's arc for one word.
#[derive(Clone, Copy)]
struct Ballot<'a> {
    head: usize,
    label: &'a str,
    weight: i64,
}

impl Vote {
    /// Writes the first parse with the winning heads and labels. Returns the number of sentences.
    pub fn run(&self, output: &mut Output) -> Result<u64> {
        let voters = self.voters()?;
        let mut files = Lockstep::open(
            &self.read.source(&self.parses[0]),
            &self.read.sources(&self.parses[1..]),
        )?;
        let mut text = String::new();
        while files.advance(Aligned::Words, |filler| filler.write(&mut text))? {
            let sentence = files.leader.current();
            let mut ballots = Vec::with_capacity(sentence.len() * voters.len());
            for token in sentence.tokens() {
                for (reader, voter) in files.readers().zip(&voters) {
                    let (head, label) = reader
                        .current()
                        .arc(token, Origin::Parser)
                        .map_err(|error| error.at(reader.place()))?;
                    ballots.push(Ballot {
                        head,
                        label,
                        weight: voter.weight_for(sentence, token),
                    });
                }
            }
            let winners = self.count(&ballots.chunks(voters.len()).collect::<Vec<_>>());
            let sentence = files.leader.current_mut();
            winners
                .into_iter()
                .for_each(|(token, head, label)| sentence.set_arc(token, head, &label));
            write_parsed(sentence, &mut text);
            output.write_all(text.drain(..).as_str().as_bytes())?;
        }
        output.write_all(text.as_bytes())?;
        Ok(files.leader.count())
    }

    fn voters(&self) -> Result<Vec<Voter>> {
        let weigh = |share: f64, index: usize| {
            (share * FULL_VOTE) as i64 + (self.parses.len() - index) as i64
        };
        let Some((gold, parses)) = self
            .held_out
            .split_first()
            .filter(|_| self.weights != Some(Weights::Equal))
        else {
            return Ok((0..self.parses.len())
                .map(|index| Voter {
                    weight: weigh(1.0, index),
                    ..Voter::default()
                })
                .collect());
        };
        if parses.len() != self.parses.len() {
            return Err(crate::Error::options(&format!(
                "[held_out] needs the gold file and then {} parses, one for each parser",
                self.parses.len()
            )));
        }
        let scores = DependencyScoring {
            read: self.read.clone(),
            ..DependencyScoring::default()
        }
        .score(gold, parses)
        .at("--held-out".to_owned())?;
        let voter = |(index, scores): (usize, crate::eval::deps::Scores)| {
            let weight = |tally: &Tally| weigh(tally.las() / 100.0, index);
            let by_tag = scores
                .by_tag
                .iter()
                .filter(|_| self.weights == Some(Weights::Tag));
            Voter {
                weight: weight(&scores.overall),
                by_tag: by_tag
                    .map(|(tag, tally)| (tag.clone(), weight(tally)))
                    .collect(),
            }
        };
        Ok(scores.into_iter().enumerate().map(voter).collect())
    }

    /// The tokens whose winning arc is not the first parser's, each with that arc.
    fn count(&self, words: &[&[Ballot<'_>]]) -> Vec<(usize, usize, String)> {
        let support = |ballots: &[Ballot<'_>], own: &Ballot<'_>| {
            let agrees = |other: &&Ballot<'_>| {
                other.head == own.head
                    && (self.labels != LabelVote::Pair || other.label == own.label)
            };
            ballots
                .iter()
                .filter(agrees)
                .map(|ballot| ballot.weight)
                .sum::<i64>()
        };
        let favourite = |ballots: &&[Ballot<'_>]| {
            ballots
                .iter()
                .rev()
                .max_by_key(|own| support(ballots, own))
                .map_or(0, |own| own.head)
        };
        let mut heads: Vec<usize> = [0].into_iter().chain(words.iter().map(favourite)).collect();
        if !is_tree(&heads) {
            let arcs_of = |(ballots, dependent): (&&[Ballot<'_>], usize)| {
                ballots
                    .iter()
                    .map(|own| Arc {
                        head: own.head,
                        dependent,
                        weight: support(ballots, own),
                    })
                    .collect::<Vec<_>>()
            };
            heads = best_heads(
                heads.len(),
                &completed(
                    words.iter().zip(1..).flat_map(arcs_of).collect(),
                    words.len(),
                ),
            );
        }
        let winner = |(token, (ballots, &head)): (usize, (&&[Ballot<'_>], &usize))| {
            let label = self.label(ballots, head, words);
            ((head, label) != (ballots[0].head, ballots[0].label))
                .then(|| (token, head, label.to_owned()))
        };
        words
            .iter()
            .zip(&heads[1..])
            .enumerate()
            .filter_map(winner)
            .collect()
    }

    fn label<'a>(&self, ballots: &[Ballot<'a>], head: usize, words: &[&[Ballot<'a>]]) -> &'a str {
        let best = |may_vote: &dyn Fn(&&Ballot<'a>) -> bool| {
            let agreeing = |own: &Ballot<'a>| {
                ballots
                    .iter()
                    .filter(may_vote)
                    .filter(|other| other.label == own.label)
                    .map(|other| other.weight)
                    .sum()
            };
            let strength = |own: &&Ballot<'a>| {
                if self.labels == LabelVote::First {
                    own.weight
                } else {
                    agreeing(own)
                }
            };
            ballots
                .iter()
                .rev()
                .filter(may_vote)
                .max_by_key(strength)
                .map(|ballot| ballot.label)
        };
        // A root's label does not suit another arc, nor the other way round.
        let suits = |ballot: &&Ballot<'a>| (ballot.head == 0) == (head == 0);
        let chosen = (self.labels != LabelVote::All)
            .then(|| best(&|ballot| ballot.head == head))
            .flatten();
        chosen
            .or_else(|| best(&suits))
            .unwrap_or_else(|| match head {
                0 => words
                    .iter()
                    .copied()
                    .flatten()
                    .find(suits)
                    .map_or("root", |ballot| ballot.label),
                _ => "dep",
            })
    }
}

impl Voter {
    fn weight_for(&self, sentence: &Sentence, token: usize) -> i64 {
        let by_tag = (!self.by_tag.is_empty())
            .then(|| self.by_tag.get(sentence.coarse_tag(token)))
            .flatten();
        by_tag.copied().unwrap_or(self.weight)
    }
}

/// Adds arcs of no weight, so that a tree with one root always exists. Where weights tie, earlier arcs win.
fn completed(mut arcs: Vec<Arc>, words: usize) -> Vec<Arc> {
    let mut roots: Vec<Arc> = arcs.iter().copied().filter(|arc| arc.head == 0).collect();
    roots.sort_by_key(|arc| (-arc.weight, arc.dependent));
    roots.dedup_by_key(|arc| arc.dependent);
    for dependent in 1..=words {
        let heads = roots
            .iter()
            .take(MOST_ROOTS)
            .map(|root| root.dependent)
            .chain([dependent - 1, words.min(dependent + 1), 0]);
        arcs.extend(heads.map(|head| Arc {
            head,
            dependent,
            weight: 0,
        }));
    }
    arcs
}
