//! `wordkin eval trees`

use super::grid::{Row, grid, row};
use super::systems::{System, SystemOptions, comparison_grid, label_grid, to_json};
use crate::Result;
use crate::config::options::ReadOptions;
use crate::eval::{EvalbParameters, TreeScores, TreeScoring};
use std::path::PathBuf;

const HEADING: [&str; 9] = [
    "system",
    "sentences",
    "failed",
    "skipped",
    "precision",
    "recall",
    "F1",
    "F1, short",
    "tags",
];

/// Score constituency parses: labelled precision, recall and F1, and tag accuracy
#[derive(clap::Args)]
#[command(after_help = "Example:\n  wordkin eval trees gold.ptb parsed.ptb --params COLLINS.prm")]
pub struct Trees {
    #[command(flatten)]
    systems: SystemOptions,
    /// Labels and tags must match in their grammatical functions too
    #[arg(long)]
    functions: bool,
    /// An EVALB parameter file
    #[arg(short, long, value_name = "FILE", alias = "prm")]
    params: Option<PathBuf>,
    /// Score as EVALB does, which skips failed parses, other words and mis-tagged punctuation;
    /// skipped sentences are counted
    #[arg(long, conflicts_with = "functions")]
    evalb: bool,
    #[command(flatten)]
    read: ReadOptions,
}

impl Trees {
    pub fn run(self, as_json: bool) -> Result<String> {
        let options = &self.systems;
        let scoring = self.scoring()?;
        let gold = self.read.source(&options.gold);
        let parses = self.read.sources(&options.parsed);
        let mut systems = options.named(scoring.score(gold, parses)?);
        options.compare(&mut systems, "f1", |scores| &scores.f1_by_sentence)?;
        if as_json {
            to_json(&systems, scoring.description())
        } else {
            Ok(to_text(&systems, scoring.description()))
        }
    }

    fn scoring(&self) -> Result<TreeScoring> {
        let parameters = match &self.params {
            Some(path) => EvalbParameters::read(path)?,
            None => EvalbParameters::default(),
        };
        Ok(TreeScoring::new()
            .functions(self.functions)
            .evalb(self.evalb)
            .parameters(parameters))
    }
}

fn to_text(systems: &[System<TreeScores>], scored: &str) -> String {
    let mut text = format!("Scored: {scored}.\n\n");
    text += &grid(&HEADING, systems.iter().map(system_row));
    if let [only] = systems {
        text += &label_grid("tag", &only.scores.by_tag);
    } else {
        text += &comparison_grid(systems);
    }
    text
}

fn system_row(system: &System<TreeScores>) -> Row {
    let scores = &system.scores;
    let counts = [scores.sentences, scores.failed, scores.skipped];
    let percentages = [
        scores.brackets.precision(),
        scores.brackets.recall(),
        scores.brackets.f1(),
        scores.short_sentences.f1(),
        scores.tag_accuracy,
    ];
    row(&system.file, &counts, &percentages)
}
