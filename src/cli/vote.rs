//! `wordkin vote`

use crate::Result;
use crate::io::Files;
use std::path::PathBuf;

/// Combine several parsers' dependency trees into one tree with one root
#[derive(clap::Args)]
#[group(skip)]
#[command(
    after_help = "Example:\n  wordkin vote a.conllu b.conllu c.conllu -o voted.conllu --held-out dev.conllu a.dev b.dev c.dev"
)]
pub struct Vote {
    /// Write here [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    job: crate::treebank::Vote,
}

impl Vote {
    pub fn run(self) -> Result<()> {
        let inputs = self.job.parses.iter().chain(&self.job.held_out);
        let mut output = Files::reading(inputs)?.create(self.output.as_deref())?;
        self.job.run(&mut output)?;
        output.commit()
    }
}
