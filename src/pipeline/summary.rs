//! What a run did, in the words that end `apply`.

use crate::transform::Coverage;
use std::fmt;

/// Below this share of known tokens, the table and the input can hardly belong together.
const SUSPICIOUS_SHARE: f64 = 0.3;

/// How well one table knew the input.
#[derive(Clone, Debug)]
pub struct TableCoverage {
    /// What the user called the table.
    pub table: String,
    /// The flags of its key.
    pub key: String,
    /// The counts.
    pub coverage: Coverage,
}

/// The totals of a run.
#[derive(Clone, Debug, Default)]
pub struct Summary {
    /// The pipeline's version.
    pub version: String,
    /// Sentences read.
    pub sentences: u64,
    /// Tokens read.
    pub tokens: u64,
    /// Sentences with no words, which the target parser cannot read.
    pub left_out: u64,
    /// Each table's coverage.
    pub tables: Vec<TableCoverage>,
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let share = |Coverage { tokens, known }| crate::eval::share(known, tokens);
        for TableCoverage {
            table,
            key,
            coverage,
        } in &self.tables
        {
            if coverage.tokens > 0 && share(*coverage) < SUSPICIOUS_SHARE {
                writeln!(
                    f,
                    "warning: {table} knows few of these words. Its key is `{key}`; check that its words were \
                     made that way (lemmas or forms, case, tags), and that the language and encoding match"
                )?;
            }
        }
        if self.left_out > 0 {
            writeln!(
                f,
                "{} trees have no words and were left out; `wordkin restore` puts them back",
                self.left_out
            )?;
        }
        write!(
            f,
            "pipeline {}: {} sentences, {} tokens",
            self.version, self.sentences, self.tokens
        )?;
        for TableCoverage {
            table, coverage, ..
        } in &self.tables
        {
            let percent = 100.0 * share(*coverage);
            write!(
                f,
                "; coverage of {table}: {percent:.1}% ({} of {})",
                coverage.known, coverage.tokens
            )?;
        }
        Ok(())
    }
}
