//! Attachment scores of dependency parses.

use super::{ByName, Matches, share};
use crate::config::options::ReadOptions;
use crate::format::{Aligned, Lockstep, Reader};
use crate::key::nfc;
use crate::sentence::{Column, Origin};
use crate::table::{Resolutions, Resolver, Table};
use crate::words::WordSet;
use crate::{Result, Sentence, invalid};
use serde::Serialize;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use unicode_properties::{GeneralCategoryGroup, UnicodeGeneralCategory};

/// Which tokens are scored, and on what.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Convention {
    /// Every token, on the full label, as eval07.pl does
    #[default]
    #[value(alias = "conll2007")]
    All,
    /// Without punctuation, as CoNLL-X's eval.pl does
    #[value(alias = "conll-x")]
    Conllx,
    /// Every token, on the label without its subtype, as udeval does
    #[value(aliases = ["conll18", "ud"])]
    Conll2018,
}

impl Convention {
    /// What it scores, in words.
    pub fn description(self) -> &'static str {
        match self {
            Self::All => "every token, punctuation included, on the full label",
            Self::Conllx => "every token but punctuation, on the full label (CoNLL-X)",
            Self::Conll2018 => {
                "every token, punctuation included, on the label without its subtype (CoNLL 2018)"
            }
        }
    }
}

/// How to score.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(about = None, long_about = None)]
pub struct DependencyScoring {
    /// Which tokens are scored, and on what
    #[arg(long, default_value = "all")]
    pub convention: Convention,
    /// Score apart the words that are and are not in this training treebank
    #[arg(long, value_name = "FILE")]
    pub train: Option<PathBuf>,
    /// Score apart the words that are and are not in this table
    #[arg(long, conflicts_with = "train")]
    pub table: Option<PathBuf>,
    /// How to read the files.
    #[command(flatten)]
    pub read: ReadOptions,
}

/// Tokens, and how many of them were right.
#[derive(Clone, Copy, Debug, Default, Serialize)]
#[serde(into = "Percentages")]
pub struct Tally {
    /// The tokens that were scored.
    pub tokens: u64,
    /// Those with the right head and label, the right head, and the right label.
    pub right: [u64; 3],
}

#[derive(Serialize)]
struct Percentages {
    tokens: u64,
    las: f64,
    uas: f64,
    label_accuracy: f64,
}

impl Tally {
    /// LAS, UAS and label accuracy.
    pub fn scores(&self) -> [f64; 3] {
        self.right.map(|right| 100.0 * share(right, self.tokens))
    }

    /// The labelled attachment score.
    pub fn las(&self) -> f64 {
        self.scores()[0]
    }

    fn add(&mut self, head: bool, label: bool) {
        self.tokens += 1;
        self.right
            .iter_mut()
            .zip([head && label, head, label])
            .for_each(|(count, right)| *count += u64::from(right));
    }
}

impl From<Tally> for Percentages {
    fn from(tally: Tally) -> Self {
        let [las, uas, label_accuracy] = tally.scores();
        Self {
            tokens: tally.tokens,
            las,
            uas,
            label_accuracy,
        }
    }
}

/// One system's scores.
#[derive(Debug, Default, Serialize)]
pub struct Scores {
    /// Over all tokens.
    #[serde(flatten)]
    pub overall: Tally,
    /// Over known and unknown words, if a training treebank or a table was given.
    pub by_knowledge: BTreeMap<String, Tally>,
    /// By gold coarse tag.
    pub by_tag: BTreeMap<String, Tally>,
    /// By relation, where an arc is correct if its head and label are.
    pub by_relation: BTreeMap<String, Matches>,
    /// For LAS and for UAS: each sentence's right and scored tokens.
    #[serde(skip)]
    pub sentences: [Vec<[u32; 2]>; 2],
}

#[derive(Default)]
struct Counting {
    scores: Scores,
    by_knowledge: ByName<Tally>,
    by_tag: ByName<Tally>,
    by_relation: ByName<Matches>,
}

/// What makes a word known.
enum Knowledge {
    Treebank(WordSet),
    Table(Resolver, Resolutions),
}

impl Knowledge {
    fn of(&mut self, sentence: &Sentence) -> Result<Vec<bool>> {
        match self {
            Self::Treebank(words) => Ok(sentence
                .original_forms()
                .map(|form| words.get(&nfc(form)).is_some())
                .collect()),
            Self::Table(resolver, found) => {
                resolver.sentence(sentence, found)?;
                Ok(found.clusters().iter().map(Option::is_some).collect())
            }
        }
    }
}

impl DependencyScoring {
    /// Scores each parse of the gold sentences.
    pub fn score(&self, gold: &Path, parses: &[PathBuf]) -> Result<Vec<Scores>> {
        let (mut files, mut knowledge) = (
            Lockstep::open(&self.read.source(gold), &self.read.sources(parses))?,
            self.knowledge()?,
        );
        let mut systems: Vec<Counting> = parses.iter().map(|_| Counting::default()).collect();
        while files.advance(Aligned::Parse, |_| ())? {
            let (gold, at_gold) = (files.leader.current(), |error: crate::Error| {
                error.at(files.leader.place())
            });
            if !gold.has(Column::Head) {
                return Err(at_gold(invalid!(
                    "this format has no heads; for constituency trees, use `eval trees`"
                )));
            }
            let known = knowledge
                .as_mut()
                .map(|knowledge| knowledge.of(gold))
                .transpose()
                .map_err(at_gold)?
                .unwrap_or_default();
            for (reader, system) in files.followers.iter().zip(&mut systems) {
                let (parse, mut tally) = (reader.current(), Tally::default());
                if parse.is_empty() {
                    return Err(invalid!("this is not a dependency parse").at(reader.place()));
                }
                for token in gold.tokens().filter(|&token| self.is_scored(gold, token)) {
                    let (head, label) = gold.arc(token, Origin::Gold).map_err(at_gold)?;
                    let (found_head, found) = parse
                        .arc(token, Origin::Parser)
                        .map_err(|error| error.at(reader.place()))?;
                    let (label, found) = (self.scored_part(label), self.scored_part(found));
                    let (head, is_labelled) = (head == found_head, label == found);
                    count_label(
                        &mut system.by_relation,
                        [(label, gold.block()), (found, parse.block())],
                        head && is_labelled,
                    );
                    let by_knowledge = known.get(token).map(|&known| {
                        system
                            .by_knowledge
                            .entry(if known { "known" } else { "unknown" }, "")
                    });
                    let tallies = [
                        &mut tally,
                        &mut system.scores.overall,
                        system.by_tag.entry(gold.coarse_tag(token), gold.block()),
                    ];
                    tallies
                        .into_iter()
                        .chain(by_knowledge)
                        .for_each(|tally| tally.add(head, is_labelled));
                }
                for (sentences, right) in system.scores.sentences.iter_mut().zip(tally.right) {
                    sentences.push([right as u32, tally.tokens as u32]);
                }
            }
        }
        if files.leader.count() == 0 {
            return Err(invalid!("there are no sentences to score").at(gold));
        }
        let finish = |Counting {
                          scores,
                          by_knowledge,
                          by_tag,
                          by_relation,
                      }| Scores {
            by_knowledge: by_knowledge.into_map(),
            by_tag: by_tag.into_map(),
            by_relation: by_relation.into_map(),
            ..scores
        };
        Ok(systems.into_iter().map(finish).collect())
    }

    fn knowledge(&self) -> Result<Option<Knowledge>> {
        if let Some(path) = &self.table {
            return Ok(Some(Knowledge::Table(
                Resolver::new(&Table::open(path)?),
                Resolutions::default(),
            )));
        }
        let Some(path) = &self.train else {
            return Ok(None);
        };
        let (mut reader, mut words) = (Reader::open(&self.read.source(path))?, WordSet::default());
        while let Some(sentence) = reader.next_sentence()? {
            for form in sentence.original_forms() {
                words.intern(&nfc(form));
            }
        }
        Ok(Some(Knowledge::Treebank(words)))
    }

    /// eval.pl's punctuation is Unicode's, `%` and `&` included.
    fn is_scored(&self, gold: &Sentence, token: usize) -> bool {
        self.convention != Convention::Conllx
            || gold
                .form(token)
                .chars()
                .any(|c| c.general_category_group() != GeneralCategoryGroup::Punctuation)
    }

    fn scored_part<'a>(&self, label: &'a str) -> &'a str {
        if self.convention == Convention::Conll2018 {
            label.split(':').next().unwrap_or(label)
        } else {
            label
        }
    }
}

/// Counts one token's gold and found label.
fn count_label(
    by_label: &mut ByName<Matches>,
    [(gold, gold_text), (found, found_text)]: [(&str, &str); 2],
    is_correct: bool,
) {
    let entry = by_label.entry(gold, gold_text);
    (entry.gold, entry.correct) = (entry.gold + 1, entry.correct + u64::from(is_correct));
    if gold == found {
        entry
    } else {
        by_label.entry(found, found_text)
    }
    .found += 1;
}
