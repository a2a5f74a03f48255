//! `wordkin eval deps`

use super::grid::{Row, grid, row};
use super::systems::{System, SystemOptions, comparison_grid, label_grid, to_json};
use crate::config::options::{ReadOptions, choice};
use crate::eval::{ArcCounts, ByKnowledge, Convention, DependencyScores, DependencyScoring};
use crate::{Result, Table};
use std::path::PathBuf;

/// Score dependency parses: LAS, UAS and label accuracy
#[derive(clap::Args)]
#[command(after_help = "Example:
  wordkin eval deps gold.conllu baseline.conllu clusters.conllu --train train.conllu")]
pub struct Deps {
    #[command(flatten)]
    systems: SystemOptions,
    /// Which tokens are scored, and on what
    #[arg(long, default_value_t, value_parser = choice::<Convention>())]
    convention: Convention,
    /// Score apart the words that are and are not in this training treebank
    #[arg(long, value_name = "FILE")]
    train: Option<PathBuf>,
    /// Score apart the words that are and are not in this table
    #[arg(long, conflicts_with = "train")]
    table: Option<PathBuf>,
    #[command(flatten)]
    read: ReadOptions,
}

impl Deps {
    pub fn run(self, as_json: bool) -> Result<String> {
        let options = &self.systems;
        let scoring = self.scoring()?;
        let gold = self.read.source(&options.gold);
        let parses = self.read.sources(&options.parsed);
        let mut systems = options.named(scoring.score(gold, parses)?);
        options.compare(&mut systems, "las", |scores| &scores.las_by_sentence)?;
        options.compare(&mut systems, "uas", |scores| &scores.uas_by_sentence)?;
        if as_json {
            to_json(&systems, scoring.description())
        } else {
            Ok(to_text(&systems, scoring.description()))
        }
    }

    fn scoring(&self) -> Result<DependencyScoring> {
        let mut scoring = DependencyScoring::new().convention(self.convention);
        if let Some(path) = &self.train {
            scoring = scoring.known_in_treebank(self.read.source(path));
        }
        if let Some(path) = &self.table {
            scoring = scoring.known_in_table(&Table::open(path)?);
        }
        Ok(scoring)
    }
}

fn to_text(systems: &[System<DependencyScores>], scored: &str) -> String {
    let mut text = format!("Scored: {scored}.\n\n");
    text += &attachment_grid("system", systems.iter().flat_map(system_rows));
    if let [only] = systems {
        let by_tag = only.scores.by_tag.iter();
        text += &label_grid("relation", &only.scores.by_relation);
        text += &attachment_grid(
            "tag",
            by_tag.map(|(tag, counts)| attachment_row(tag, counts)),
        );
    } else {
        text += &comparison_grid(systems);
    }
    text
}

fn system_rows(system: &System<DependencyScores>) -> Vec<Row> {
    let mut rows = vec![attachment_row(&system.file, &system.scores.overall)];
    let ByKnowledge { known, unknown } = &system.scores.by_knowledge;
    if !known.is_empty() {
        rows.push(attachment_row("  known words", known));
    }
    if !unknown.is_empty() {
        rows.push(attachment_row("  unknown words", unknown));
    }
    rows
}

fn attachment_grid(noun: &str, rows: impl Iterator<Item = Row>) -> String {
    grid(&[noun, "tokens", "LAS", "UAS", "label"], rows)
}

fn attachment_row(name: &str, counts: &ArcCounts) -> Row {
    let scores = [counts.las(), counts.uas(), counts.label_accuracy()];
    row(name, &[counts.tokens], &scores)
}
