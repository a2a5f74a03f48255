//! `wordkin eval deps` and `wordkin eval trees`

use super::grid::{grid, row};
use super::one_or_many;
use crate::Result;
use crate::eval::Matches;
use crate::eval::bootstrap::{Bootstrap, Comparison};
use crate::eval::deps::{DependencyScoring, Tally};
use crate::eval::trees::TreeScoring;
use serde::Serialize;
use serde_json::json;
use std::collections::BTreeMap;
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
struct Files {
    /// The gold treebank
    gold: PathBuf,
    /// Parses of it. With several, each is compared with the first
    #[arg(required = true)]
    parsed: Vec<PathBuf>,
    #[command(flatten)]
    bootstrap: Bootstrap,
}

#[derive(Serialize)]
struct System<'a, Scores> {
    file: String,
    #[serde(flatten)]
    scores: &'a Scores,
    /// By measure.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    bootstrap: BTreeMap<&'static str, Comparison>,
}

type BySentence<Scores> = fn(&Scores) -> &[[u32; 2]];

impl Files {
    fn systems<'a, Scores>(
        &self,
        scores: &'a [Scores],
        measures: &[(&'static str, BySentence<Scores>)],
    ) -> Vec<System<'a, Scores>> {
        let system = |(file, scores): (&PathBuf, _)| System {
            file: file.display().to_string(),
            scores,
            bootstrap: BTreeMap::new(),
        };
        let mut systems: Vec<System<'a, Scores>> =
            self.parsed.iter().zip(scores).map(system).collect();
        for &(name, by_sentence) in measures.iter().filter(|_| scores.len() > 1) {
            let comparisons = self
                .bootstrap
                .compare(&scores.iter().map(by_sentence).collect::<Vec<_>>());
            systems
                .iter_mut()
                .zip(comparisons)
                .for_each(|(system, comparison)| system.bootstrap.extend([(name, comparison)]));
        }
        systems
    }
}

fn comparisons<Scores>(systems: &[System<'_, Scores>]) -> String {
    let rows = systems.iter().enumerate().flat_map(|(index, system)| {
        system.bootstrap.iter().map(
            move |(
                measure,
                Comparison {
                    interval: [low, high],
                    difference,
                    difference_interval: [least, most],
                    p,
                },
            )| {
                let mut cells = vec![
                    system.file.clone(),
                    measure.to_uppercase(),
                    format!("{low:.2} to {high:.2}"),
                ];
                cells.extend(
                    [
                        format!("{difference:+.2}"),
                        format!("{least:+.2} to {most:+.2}"),
                        format!("{p:.4}"),
                    ]
                    .into_iter()
                    .filter(|_| index > 0),
                );
                cells
            },
        )
    });
    grid(
        &[
            "paired bootstrap",
            "measure",
            "95% interval",
            "gain",
            "95% interval",
            "p",
        ],
        rows,
    )
}

fn by_label(noun: &str, labels: &BTreeMap<String, Matches>) -> String {
    grid(
        &[noun, "gold", "found", "precision", "recall", "F1"],
        labels
            .iter()
            .map(|(label, m)| row(label, &[m.gold, m.found], &m.scores())),
    )
}

/// Score dependency parses: LAS, UAS and label accuracy
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  wordkin eval deps gold.conllu baseline.conllu clusters.conllu --train train.conllu"
)]
pub struct Deps {
    #[command(flatten)]
    files: Files,
    #[command(flatten)]
    scoring: DependencyScoring,
}

impl Deps {
    pub fn run(self, json: bool) -> Result<String> {
        let scores = self.scoring.score(&self.files.gold, &self.files.parsed)?;
        let systems = self.files.systems(
            &scores,
            &[
                ("las", |scores| &scores.sentences[0]),
                ("uas", |scores| &scores.sentences[1]),
            ],
        );
        let scored = self.scoring.convention.description();
        if json {
            return one_or_many(&systems, "systems", json!({ "scored": scored }));
        }
        let tallies = |noun: &str, rows: Vec<(String, &Tally)>| {
            grid(
                &[noun, "tokens", "LAS", "UAS", "label"],
                rows.into_iter()
                    .map(|(name, tally)| row(name, &[tally.tokens], &tally.scores())),
            )
        };
        let overall = systems.iter().flat_map(|System { file, scores, .. }| {
            [(file.clone(), &scores.overall)].into_iter().chain(
                scores
                    .by_knowledge
                    .iter()
                    .map(|(kind, tally)| (format!("  {kind} words"), tally)),
            )
        });
        let mut parts = vec![
            format!("Scored: {scored}.\n\n"),
            tallies("system", overall.collect()),
            comparisons(&systems),
        ];
        if let [only] = &scores[..] {
            parts.push(by_label("relation", &only.by_relation));
            parts.push(tallies(
                "tag",
                only.by_tag
                    .iter()
                    .map(|(tag, tally)| (tag.clone(), tally))
                    .collect(),
            ));
        }
        Ok(parts.concat())
    }
}

/// Score constituency parses: labelled precision, recall and F1, and tag accuracy
#[derive(clap::Args)]
#[command(after_help = "Example:\n  wordkin eval trees gold.ptb parsed.ptb --params COLLINS.prm")]
pub struct Trees {
    #[command(flatten)]
    files: Files,
    #[command(flatten)]
    scoring: TreeScoring,
}

impl Trees {
    pub fn run(self, json: bool) -> Result<String> {
        let scores = self.scoring.score(&self.files.gold, &self.files.parsed)?;
        let (systems, scored) = (
            self.files
                .systems(&scores, &[("f1", |scores| &scores.by_sentence)]),
            self.scoring.description(),
        );
        if json {
            return one_or_many(&systems, "systems", json!({ "scored": scored }));
        }
        let overall = systems.iter().map(|System { file, scores, .. }| {
            let measures = [
                &scores.brackets.scores()[..],
                &[scores.short_sentences.scores()[2], scores.tag_accuracy],
            ]
            .concat();
            row(
                file,
                &[scores.sentences, scores.failed, scores.skipped],
                &measures,
            )
        });
        let heading = [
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
        let details = if let [only] = &scores[..] {
            by_label("tag", &only.by_tag)
        } else {
            comparisons(&systems)
        };
        Ok(format!(
            "Scored: {scored}.\n\n{}{details}",
            grid(&heading, overall)
        ))
    }
}
