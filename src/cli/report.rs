//! `wordkin report`

use super::App;
use super::eval::observed_sources;
use crate::config::options::{ReadOptions, choice};
use crate::io::Files;
use crate::key::Tagset;
use crate::{Result, Table, report};
use std::path::PathBuf;

/// Write one HTML page to browse a table, and to choose a number of clusters or a prefix length by
/// eye
#[derive(clap::Args)]
#[command(after_help = "Example:
  wordkin report news.kin --treebank train.conllu --corpus news.txt -o report.html")]
pub struct Report {
    /// Write here [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The table
    table: PathBuf,
    /// Treebanks, for tags, coverage, purity and adjusted MI
    #[arg(long, value_name = "FILE", num_args = 1..)]
    treebank: Vec<PathBuf>,
    /// Text or count files to measure AMI on [default: the treebanks]
    #[arg(long, value_name = "FILE", num_args = 1..)]
    corpus: Vec<PathBuf>,
    /// Which tags
    #[arg(long, default_value_t, value_parser = choice::<Tagset>())]
    tagset: Tagset,
    #[command(flatten)]
    read: ReadOptions,
}

impl Report {
    pub fn run(self, app: &App) -> Result<()> {
        let mut inputs = vec![&self.table];
        inputs.extend(&self.treebank);
        inputs.extend(&self.corpus);
        let mut output = Files::reading(inputs)?.create(self.output.as_deref())?;
        report::Report::new(&Table::open(&self.table)?)
            .treebanks(observed_sources(&self.treebank, &self.read, app))
            .corpus(observed_sources(&self.corpus, &self.read, app))
            .tagset(self.tagset)
            .observed_by(app.observer())
            .write(&mut output)?;
        output.commit()
    }
}
