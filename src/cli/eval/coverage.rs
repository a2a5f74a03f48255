//! `wordkin eval coverage`

use super::grid::{grid, percent, row};
use super::{json, observed_sources};
use crate::cli::App;
use crate::config::options::ReadOptions;
use crate::eval::{self, CoverageRow, CoverageScoring, MissingWord};
use crate::{Result, Table};
use std::path::PathBuf;

/// Measure how many of a treebank's tokens and types a table has, by minimum count
#[derive(clap::Args)]
#[command(after_help = "Example:\n  wordkin eval coverage news.kin train.conllu")]
pub struct Coverage {
    /// The table
    table: PathBuf,
    /// The treebank
    #[arg(required = true)]
    treebank: Vec<PathBuf>,
    /// The minimum counts to show
    #[arg(long, value_name = "N,...", value_delimiter = ',')]
    #[arg(default_values_t = CoverageScoring::DEFAULT_MIN_COUNTS)]
    min_counts: Vec<u64>,
    /// Count punctuation too
    #[arg(long)]
    punctuation: bool,
    /// How many of the commonest misses to list
    #[arg(short = 'n', long, value_name = "N")]
    #[arg(default_value_t = CoverageScoring::DEFAULT_MISSES)]
    top: usize,
    #[command(flatten)]
    read: ReadOptions,
}

impl Coverage {
    pub fn run(self, as_json: bool, app: &App) -> Result<String> {
        let table = Table::open(&self.table)?;
        let coverage = CoverageScoring::new()
            .min_counts(self.min_counts.iter().copied())
            .punctuation(self.punctuation)
            .misses(self.top)
            .score(&table, observed_sources(&self.treebank, &self.read, app))?;
        if as_json {
            json::pretty(&coverage)
        } else {
            Ok(self.as_text(&coverage))
        }
    }

    fn as_text(&self, coverage: &eval::Coverage) -> String {
        let with_or_without = if self.punctuation { "with" } else { "without" };
        let mut text = format!(
            "{} tokens of {} types, {with_or_without} punctuation.\n\n",
            coverage.tokens, coverage.types
        );
        text += &min_count_grid(&coverage.by_min_count);
        if let Some(guessed) = coverage.guessed {
            text += &format!(
                "The table lacks {} of the tokens and {} of the types, and has guessed their clusters.\n\n",
                percent(guessed.tokens),
                percent(guessed.types)
            );
        }
        text += &miss_grid(&coverage.misses);
        text
    }
}

fn min_count_grid(rows: &[CoverageRow]) -> String {
    let cells = |row: &CoverageRow| {
        let min_count = row.min_count.to_string();
        vec![min_count, percent(row.tokens), percent(row.types)]
    };
    let heading = ["minimum count", "tokens", "types"];
    grid(&heading, rows.iter().map(cells))
}

fn miss_grid(misses: &[MissingWord]) -> String {
    let cells = |miss: &MissingWord| row(&miss.word, &[miss.count], &[]);
    grid(&["not in the table", "tokens"], misses.iter().map(cells))
}
