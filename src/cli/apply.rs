//! `wordkin apply`

use crate::pipeline::{Batch, Config, Pipeline, Plan, Target, insist_on};
use crate::server::Remote;
use crate::transform::{Registry, Step};
use crate::{Result, invalid, progress};
use std::path::{Path, PathBuf};

const DEFAULT_CONFIG: &str = "wordkin.toml";

/// Annotate treebanks or text with a pipeline of steps
///
/// With no --step, --for, --config or --server, it uses wordkin.toml if the current folder has one.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
    wordkin apply train.conllu --step 'feats table=news.kin' --step suffix --for malt -o train.conll\n  \
    wordkin apply train.conllu -c wordkin.toml --pipeline malt\n  wordkin apply train.conllu --server 127.0.0.1:50051")]
#[command(group(clap::ArgGroup::new("local").args(["steps", "target", "untagged", "config", "annotations"]).multiple(true).conflicts_with("server")))]
pub struct Apply {
    /// A step with its options, as in 'feats table=news.kin'; `wordkin steps` lists them
    #[arg(
        long = "step",
        value_name = "'NAME OPTION=VALUE...'",
        conflicts_with = "pipeline"
    )]
    steps: Vec<Step>,
    /// Write what this parser needs
    #[arg(long = "for", value_name = "PARSER")]
    target: Option<Target>,
    /// The parser uses no tags: accept input without them, and leave them out of input that has them
    #[arg(long)]
    untagged: bool,
    /// A configuration with named tables and pipelines
    #[arg(short, long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// The pipeline to run, if there are several
    #[arg(long, value_name = "NAME")]
    pipeline: Option<String>,
    #[command(flatten)]
    batch: Batch,
    #[command(flatten)]
    remote: Remote,
}

impl Apply {
    pub fn run(self, registry: &Registry) -> Result<()> {
        if let Some(server) = &self.remote.server {
            progress::note(
                self.remote
                    .run(server, self.pipeline.as_deref(), &self.batch)?,
            );
            return Ok(());
        }
        let (config, path) = self.config()?;
        let mut plan = match path {
            Some(_) if self.steps.is_empty() => config.plan(self.pipeline.as_deref())?.clone(),
            _ => Plan {
                steps: self.steps,
                ..Plan::default()
            },
        };
        plan.target = self.target.or(plan.target);
        plan.untagged |= self.untagged;
        let (output, files) = self.batch.open()?;
        let mut tables = config.tables_among(files)?;
        let pipeline = Pipeline::new(&plan, registry, &mut tables)?;
        insist_on(
            self.remote.expect_version.as_deref().unwrap_or_default(),
            &pipeline.version(),
        )?;
        progress::note(self.batch.run(&pipeline, output, &mut tables.files)?);
        Ok(())
    }

    fn config(&self) -> Result<(Config, Option<PathBuf>)> {
        let has_plan = !self.steps.is_empty() || (self.target.is_some() && self.pipeline.is_none());
        let path = match &self.config {
            Some(path) => path.clone(),
            None if !has_plan && Path::new(DEFAULT_CONFIG).exists() => DEFAULT_CONFIG.into(),
            None if self.pipeline.is_some() => {
                return Err(invalid!("--pipeline needs a configuration; give -c FILE"));
            }
            None => return Ok((Config::default(), None)),
        };
        Ok((Config::read(&path)?, Some(path)))
    }
}
