//! `wordkin report`

use crate::Result;
use crate::io::Files;
use std::path::PathBuf;

/// Write one HTML page to browse a table, and to choose a number of clusters or a prefix length by eye
#[derive(clap::Args)]
#[group(skip)]
#[command(
    after_help = "Example:\n  wordkin report news.kin --treebank train.conllu --corpus news.txt -o report.html"
)]
pub struct Report {
    /// Write here [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    job: crate::report::Report,
}

impl Report {
    pub fn run(self, app: &super::App) -> Result<()> {
        let inputs = [&self.job.table]
            .into_iter()
            .chain(&self.job.treebank)
            .chain(&self.job.corpus);
        let mut output = Files::reading(inputs)?.create(self.output.as_deref())?;
        self.job.write(&mut output, app.observer())?;
        output.commit()
    }
}
