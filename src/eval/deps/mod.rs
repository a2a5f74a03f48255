//! Attachment scores of dependency parses.

mod convention;
mod known_words;
mod scorer;
mod scores;

pub use convention::Convention;
pub use scores::{ArcCounts, ByKnowledge, DependencyScores};

use super::{given_name, some_parses};
use crate::format::{Alignment, Lockstep, Reader};
use crate::{Column, Result, Source, Table, invalid};
use known_words::{KnownIn, KnownWords};
use scorer::Scorer;

/// Scores dependency parses: LAS, UAS and label accuracy. The [module](super) has an example.
#[derive(Clone, Debug, Default)]
pub struct DependencyScoring {
    convention: Convention,
    known_in: Option<KnownIn>,
}

impl DependencyScoring {
    /// Scores every token, on the full label.
    pub fn new() -> Self {
        Self::default()
    }

    /// Chooses which tokens are scored, and on what.
    pub fn convention(self, convention: Convention) -> Self {
        Self { convention, ..self }
    }

    /// Scores apart the words that are and are not in a training treebank, in place of any table.
    pub fn known_in_treebank(self, treebank: impl Into<Source>) -> Self {
        Self {
            known_in: Some(KnownIn::Treebank(treebank.into())),
            ..self
        }
    }

    /// Scores apart the words that are and are not in a table, in place of any training treebank.
    pub fn known_in_table(self, table: &Table) -> Self {
        Self {
            known_in: Some(KnownIn::Table(table.clone())),
            ..self
        }
    }

    /// What is scored, in words.
    pub fn description(&self) -> &'static str {
        self.convention.description()
    }

    /// Scores each parse of the gold sentences. Files that do not line up are an error.
    pub fn score(
        &self,
        gold: impl Into<Source>,
        parses: impl IntoIterator<Item = impl Into<Source>>,
    ) -> Result<Vec<DependencyScores>> {
        self.score_sources(&gold.into(), &some_parses(parses)?)
    }

    fn score_sources(&self, gold: &Source, parses: &[Source]) -> Result<Vec<DependencyScores>> {
        let mut files = Lockstep::open(gold, parses)?;
        let mut known_words = self.known_in.as_ref().map(KnownWords::new).transpose()?;
        let new_scorer = |_| Scorer::new(self.convention);
        let mut scorers: Vec<Scorer> = parses.iter().map(new_scorer).collect();
        while files.advance(Alignment::Parse, |_| ())? {
            let gold_file = &files.leader;
            ensure_heads(gold_file)?;
            let is_known = match &mut known_words {
                Some(words) => words
                    .find_in(gold_file.current())
                    .map_err(|error| error.at(gold_file.place()))?,
                None => Vec::new(),
            };
            for (parsed_file, scorer) in files.followers.iter().zip(&mut scorers) {
                scorer.add(gold_file, parsed_file, &is_known)?;
            }
        }
        if files.leader.count() == 0 {
            return Err(invalid!("there are no sentences to score").at(given_name(gold)));
        }
        Ok(scorers.into_iter().map(Scorer::finish).collect())
    }
}

fn ensure_heads(file: &Reader) -> Result<()> {
    if file.current().has(Column::Head) {
        return Ok(());
    }
    let error = invalid!("this format has no heads; for constituency trees, use `eval trees`");
    Err(error.at(file.place()))
}
