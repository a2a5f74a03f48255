//! `wordkin split`

use crate::{Result, progress};

/// Cut a treebank into a held-out share and contiguous folds
#[derive(clap::Args)]
#[group(skip)]
#[command(after_help = "Example:\n  wordkin split tiger.export --held-out 0.1 --folds 3 -o parts")]
pub struct Split {
    #[command(flatten)]
    job: crate::treebank::Split,
}

impl Split {
    pub fn run(self) -> Result<()> {
        for (path, sentences) in self.job.run()? {
            progress::note(format_args!("{}: {sentences} sentences", path.display()));
        }
        Ok(())
    }
}
