//! What `eval deps` and `eval trees` share: several systems' parses, and their comparison.

use super::grid::{Row, grid, row};
use super::json;
use crate::Result;
use crate::eval::{Bootstrap, Comparison, Matches, Ratio};
use crate::train::DEFAULT_SEED;
use clap::builder::RangedI64ValueParser;
use serde::Serialize;
use std::collections::BTreeMap;
use std::path::PathBuf;

/// The files to score, and how the systems are compared.
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct SystemOptions {
    /// The gold treebank
    pub gold: PathBuf,
    /// Parses of it. With several, each is compared with the first
    #[arg(required = true)]
    pub parsed: Vec<PathBuf>,
    /// Bootstrap samples, when several systems are compared
    #[arg(long, value_name = "N", default_value_t = Bootstrap::DEFAULT_SAMPLES)]
    #[arg(value_parser = sample_count())]
    samples: u32,
    /// The bootstrap's seed
    #[arg(long, value_name = "N", default_value_t = DEFAULT_SEED)]
    seed: u64,
}

fn sample_count() -> RangedI64ValueParser<u32> {
    let range = i64::from(Bootstrap::MIN_SAMPLES)..=i64::from(Bootstrap::MAX_SAMPLES);
    clap::value_parser!(u32).range(range)
}

/// The results of one file of parses.
#[derive(Serialize)]
pub struct System<Scores> {
    pub file: String,
    #[serde(flatten)]
    pub scores: Scores,
    /// The comparison with the first system, for each measure.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    bootstrap: BTreeMap<&'static str, Comparison>,
}

impl SystemOptions {
    /// Gives each system's scores the name of its file.
    pub fn named<Scores>(&self, scores: Vec<Scores>) -> Vec<System<Scores>> {
        let mut systems = Vec::new();
        for (path, scores) in self.parsed.iter().zip(scores) {
            systems.push(System {
                file: path.display().to_string(),
                scores,
                bootstrap: BTreeMap::new(),
            });
        }
        systems
    }

    /// Compares the systems on one measure, if there are several.
    pub fn compare<Scores>(
        &self,
        systems: &mut [System<Scores>],
        measure: &'static str,
        by_sentence: fn(&Scores) -> &[Ratio],
    ) -> Result<()> {
        if systems.len() < 2 {
            return Ok(());
        }
        let bootstrap = Bootstrap::new().samples(self.samples).seed(self.seed);
        let ratios = systems.iter().map(|system| by_sentence(&system.scores));
        let comparisons = bootstrap.compare(ratios)?;
        for (system, comparison) in systems.iter_mut().zip(comparisons) {
            system.bootstrap.insert(measure, comparison);
        }
        Ok(())
    }
}

/// `scored` says in words what was scored.
pub fn to_json(systems: &[System<impl Serialize>], scored: &str) -> Result<String> {
    let mut fields = json::one_or_many(systems, "systems");
    fields.insert("scored".to_owned(), scored.into());
    json::pretty(&fields)
}

pub fn comparison_grid<Scores>(systems: &[System<Scores>]) -> String {
    let mut rows = Vec::new();
    for (index, system) in systems.iter().enumerate() {
        let is_baseline = index == 0;
        for (measure, comparison) in &system.bootstrap {
            let interval = comparison.interval;
            let mut cells = vec![
                system.file.clone(),
                measure.to_uppercase(),
                format!("{:.2} to {:.2}", interval.low, interval.high),
            ];
            if !is_baseline {
                cells.extend(gain_cells(comparison));
            }
            rows.push(cells);
        }
    }
    let heading = [
        "paired bootstrap",
        "measure",
        "95% interval",
        "gain",
        "95% interval",
        "p",
    ];
    grid(&heading, rows)
}

fn gain_cells(comparison: &Comparison) -> Row {
    let interval = comparison.difference_interval;
    vec![
        format!("{:+.2}", comparison.difference),
        format!("{:+.2} to {:+.2}", interval.low, interval.high),
        format!("{:.4}", comparison.p),
    ]
}

/// Precision, recall and F1 for each label. `noun` says what the labels are.
pub fn label_grid(noun: &str, labels: &BTreeMap<String, Matches>) -> String {
    let rows = labels.iter().map(|(label, matches)| {
        let scores = [matches.precision(), matches.recall(), matches.f1()];
        row(label, &[matches.gold, matches.found], &scores)
    });
    grid(&[noun, "gold", "found", "precision", "recall", "F1"], rows)
}
