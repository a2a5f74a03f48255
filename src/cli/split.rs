//! `wordkin split`

use super::App;
use crate::Result;

/// Cut a treebank into a held-out share and contiguous folds
#[derive(clap::Args)]
#[group(skip)]
#[command(after_help = "Example:\n  wordkin split tiger.export --held-out 0.1 --folds 3 -o parts")]
pub struct Split {
    #[command(flatten)]
    job: crate::treebank::Split,
}

impl Split {
    pub fn run(self, app: &App) -> Result<()> {
        for (path, sentences) in self.job.run()? {
            app.console
                .say(format_args!("{}: {sentences} sentences", path.display()));
        }
        Ok(())
    }
}
