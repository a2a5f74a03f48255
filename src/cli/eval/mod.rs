//! `wordkin eval`

mod cluster_text;
mod clusters;
mod coverage;
mod deps;
mod grid;
mod json;
mod systems;
mod trees;

use super::App;
use crate::config::options::ReadOptions;
use crate::{Result, Source};
use std::path::PathBuf;

/// Score parses, or measure clusters
#[derive(clap::Args)]
#[command(after_help = "Example:\n  wordkin eval deps gold.conllu baseline.conllu clusters.conllu")]
pub struct Eval {
    #[command(subcommand)]
    measure: Measure,
    /// Print JSON, with every breakdown
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Measure {
    Clusters(clusters::Clusters),
    Coverage(coverage::Coverage),
    Deps(deps::Deps),
    Trees(trees::Trees),
}

impl Eval {
    pub fn run(self, app: &App) -> Result<()> {
        let results = match self.measure {
            Measure::Clusters(measure) => measure.run(self.json, app)?,
            Measure::Coverage(measure) => measure.run(self.json, app)?,
            Measure::Deps(measure) => measure.run(self.json)?,
            Measure::Trees(measure) => measure.run(self.json)?,
        };
        super::print(results)
    }
}

/// The files of a corpus, whose readers give their notes to the console.
pub(super) fn observed_sources(paths: &[PathBuf], read: &ReadOptions, app: &App) -> Vec<Source> {
    let observed = |path| read.source(path).observed_by(app.observer());
    paths.iter().map(observed).collect()
}
