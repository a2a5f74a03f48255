//! `wordkin eval`

mod clusters;
mod coverage;
mod grid;
mod parses;

use crate::Result;
use serde::Serialize;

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
    Deps(parses::Deps),
    Trees(parses::Trees),
}

impl Eval {
    pub fn run(self, app: &super::App) -> Result<()> {
        super::print(match self.measure {
            Measure::Clusters(measure) => measure.run(self.json, app),
            Measure::Coverage(measure) => measure.run(self.json),
            Measure::Deps(measure) => measure.run(self.json),
            Measure::Trees(measure) => measure.run(self.json),
        }?)
    }
}

fn as_json(results: &impl Serialize) -> Result<String> {
    Ok(serde_json::to_string_pretty(results).map_err(std::io::Error::from)? + "\n")
}

/// One result as it is, or several as a list called `name`, beside whatever `common` has.
fn one_or_many(
    results: &[impl Serialize],
    name: &str,
    mut common: serde_json::Value,
) -> Result<String> {
    match (serde_json::json!(results), common.as_object_mut()) {
        (serde_json::Value::Array(mut all), Some(common)) if all.len() == 1 => common.extend(
            all[0]
                .as_object_mut()
                .map(std::mem::take)
                .unwrap_or_default(),
        ),
        (all, _) => common[name] = all,
    }
    as_json(&common)
}
