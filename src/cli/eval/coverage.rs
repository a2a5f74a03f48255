//! `wordkin eval coverage`

use super::as_json;
use super::grid::{grid, percent, row};
use crate::Result;
use crate::config::options::ReadOptions;
use crate::eval::agreement::Lexicon;
use crate::eval::coverage::{MIN_COUNTS, MISSES};
use crate::table::Table;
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
    #[arg(long, value_name = "N,...", value_delimiter = ',', default_values_t = MIN_COUNTS)]
    min_counts: Vec<u64>,
    /// Count punctuation too
    #[arg(long)]
    punctuation: bool,
    /// How many of the commonest misses to list
    #[arg(short = 'n', long, value_name = "N", default_value_t = MISSES)]
    top: usize,
    #[command(flatten)]
    read: ReadOptions,
}

impl Coverage {
    pub fn run(self, json: bool) -> Result<String> {
        let table = Table::open(&self.table)?;
        let lexicon = Lexicon::read(&self.read.sources(&self.treebank), table.key(), None)?;
        let report = lexicon.coverage(&table, &self.min_counts, self.punctuation, self.top);
        if json {
            return as_json(&report);
        }
        let rows = report.by_min_count.iter().map(|row| {
            vec![
                row.min_count.to_string(),
                percent(row.tokens),
                percent(row.types),
            ]
        });
        Ok(format!(
            "{} tokens of {} types, {} punctuation.\n\n{}{}",
            report.tokens,
            report.types,
            if self.punctuation { "with" } else { "without" },
            grid(&["minimum count", "tokens", "types"], rows),
            grid(
                &["not in the table", "tokens"],
                report
                    .misses
                    .iter()
                    .map(|&(word, count)| row(word, &[count], &[]))
            )
        ))
    }
}
