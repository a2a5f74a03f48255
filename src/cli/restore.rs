//! `wordkin restore`

use crate::Result;
use crate::io::Files;
use std::path::PathBuf;

/// Put the original tags, words, comments, multiword tokens and MISC back into a parser's output
#[derive(clap::Args)]
#[group(skip)]
#[command(
    after_help = "Example:\n  wordkin restore parsed.conll --original test.conllu --single-root -o parsed.conllu"
)]
pub struct Restore {
    /// Write here [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    job: crate::treebank::Restore,
}

impl Restore {
    pub fn run(self) -> Result<()> {
        let inputs = [&self.job.parsed, &self.job.original];
        let mut output = Files::reading(inputs)?.create(self.output.as_deref())?;
        self.job.run(&mut output)?;
        output.commit()
    }
}
