//! `wordkin split`

use super::App;
use crate::config::options::{ReadOptions, fraction};
use crate::{Result, treebank};
use clap::value_parser;
use std::path::PathBuf;

/// Cut a treebank into a held-out share and contiguous folds
#[derive(clap::Args)]
#[command(after_help = "Example:\n  wordkin split tiger.export --held-out 0.1 --folds 3 -o parts")]
pub struct Split {
    /// The treebank, in any format; it is read twice, so it cannot be a pipe
    treebank: PathBuf,
    /// The folder to write train, test, fold1-train, fold1-test and so on into
    #[arg(short, long, value_name = "FOLDER")]
    output: PathBuf,
    /// The share of sentences, from the end, that goes to `test`
    #[arg(long, value_name = "SHARE", value_parser = fraction)]
    #[arg(default_value_t = treebank::Split::DEFAULT_HELD_OUT)]
    held_out: f64,
    /// Cut the rest into this many folds; 0 for none
    #[arg(long, value_name = "N", default_value_t = treebank::Split::DEFAULT_FOLDS)]
    #[arg(value_parser = value_parser!(u64).range(0..=treebank::Split::MAX_FOLDS))]
    folds: u64,
    /// Replace files in the folder that have the name of a part but other content
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    read: ReadOptions,
}

impl Split {
    pub fn run(self, app: &App) -> Result<()> {
        let files = treebank::Split::new()
            .held_out(self.held_out)
            .folds(self.folds)
            .force(self.force)
            .run(self.read.source(&self.treebank), &self.output)?;
        for file in files {
            let path = file.path.display();
            app.console
                .say(format_args!("{path}: {} sentences", file.sentences));
        }
        Ok(())
    }
}
