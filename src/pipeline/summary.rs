//! What a run did, in the words that end `apply`.

use crate::transform::Coverage;
use std::fmt;

/// Below this share of known tokens, the table and the input can hardly belong together.
const SUSPICIOUS_SHARE: f64 = 0.3;

/// How well one table knew the input.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TableCoverage {
    /// What the user called the table.
    pub table: String,
    /// The flags of its key.
    pub key: String,
    /// The counts.
    pub coverage: Coverage,
}

/// The totals of a run. `Display` gives them with any warnings.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    /// The pipeline's version.
    pub version: String,
    /// The sentences that were read.
    pub sentences: u64,
    /// Their tokens.
    pub tokens: u64,
    /// The sentences with no words, which the target parser cannot read.
    pub left_out: u64,
    /// Each table's coverage.
    pub tables: Vec<TableCoverage>,
}

impl Summary {
    /// Adds the totals of another part of the same run.
    pub fn add(&mut self, part: Self) {
        self.version = part.version;
        self.sentences += part.sentences;
        self.tokens += part.tokens;
        self.left_out += part.left_out;
        for (index, table) in part.tables.into_iter().enumerate() {
            match self.tables.get_mut(index) {
                Some(total) => total.coverage += table.coverage,
                None => self.tables.push(table),
            }
        }
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            version,
            sentences,
            tokens,
            left_out,
            tables,
        } = self;
        for TableCoverage {
            table,
            key,
            coverage,
        } in tables
        {
            if coverage.tokens > 0 && known_share(coverage) < SUSPICIOUS_SHARE {
                writeln!(
                    f,
                    "warning: {table} knows few of these words. Its key is `{key}`; \
                     check that its words were made that way (lemmas or forms, case, tags), \
                     and that the language and encoding match"
                )?;
            }
        }
        if *left_out > 0 {
            writeln!(
                f,
                "{left_out} trees have no words and were left out; `wordkin restore` puts them back"
            )?;
        }
        write!(
            f,
            "pipeline {version}: {sentences} sentences, {tokens} tokens"
        )?;
        for TableCoverage {
            table, coverage, ..
        } in tables
        {
            let Coverage {
                tokens,
                known,
                guessed,
            } = coverage;
            let percent = 100.0 * known_share(coverage);
            write!(
                f,
                "; coverage of {table}: {percent:.1}% ({known} of {tokens})"
            )?;
            if *guessed > 0 {
                write!(f, ", and {guessed} guessed")?;
            }
        }
        Ok(())
    }
}

fn known_share(coverage: &Coverage) -> f64 {
    coverage.known as f64 / coverage.tokens.max(1) as f64
}
