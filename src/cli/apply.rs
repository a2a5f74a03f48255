//! `wordkin apply`

use super::{App, TARGET};
use crate::config::Config;
use crate::config::options::ReadOptions;
use crate::pipeline::{Batch, PipelineBuilder, Summary};
use crate::transform::StepText;
use crate::{Error, Pipeline, Result, Source};
use clap::ArgGroup;
use std::path::{Path, PathBuf};

const DEFAULT_CONFIG: &str = "wordkin.toml";

/// Annotate treebanks or text with a pipeline of steps
///
/// With no --step, --for, --config or --server, it uses wordkin.toml if the current folder has one.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  wordkin apply train.conllu --step 'feats table=news.kin' --step suffix --for malt -o train.conll
  wordkin apply train.conllu -c wordkin.toml --pipeline malt
  wordkin apply train.conllu --server 127.0.0.1:50051")]
#[command(group = local_arguments())]
pub struct Apply {
    /// A step with its options, as in 'feats table=news.kin'; `wordkin steps` lists them
    #[arg(long = "step", value_name = "'NAME OPTION=VALUE...'")]
    #[arg(conflicts_with = "pipeline")]
    steps: Vec<StepText>,
    /// Write what this parser needs
    #[arg(long = "for", value_name = TARGET)]
    target: Option<String>,
    /// The parser uses no tags: accept input without them, and leave them out of input that has
    /// them
    #[arg(long)]
    untagged: bool,
    /// A configuration with named tables and pipelines
    #[arg(short, long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// The pipeline to run, if there are several
    #[arg(long, value_name = "NAME")]
    pipeline: Option<String>,
    /// Treebanks or text, plain or compressed
    #[arg(value_name = "INPUT", default_value = "-")]
    inputs: Vec<PathBuf>,
    /// Write here, and a target's companions beside it [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Replace companions that have been edited
    #[arg(long)]
    force: bool,
    /// A CoNLL or export file with the same tokens, which supplies lemmas, tags and morphology
    #[arg(long, value_name = "FILE")]
    annotations: Option<PathBuf>,
    #[command(flatten)]
    read: ReadOptions,
    /// Run the pipeline on this daemon: HOST:PORT or unix:PATH
    #[cfg(feature = "server")]
    #[arg(long, value_name = "ADDRESS", help_heading = "Daemon")]
    server: Option<crate::server::Address>,
    /// Fail unless the pipeline has this version
    #[arg(long, value_name = "VERSION", help_heading = "Daemon", value_parser = version)]
    expect_version: Option<String>,
    #[cfg(feature = "server")]
    #[command(flatten)]
    access: super::serve::AccessOptions,
}

/// The arguments that make no sense when a daemon runs the pipeline.
fn local_arguments() -> ArgGroup {
    let names = ["steps", "target", "untagged", "config", "annotations"];
    let group = ArgGroup::new("local").args(names).multiple(true);
    #[cfg(feature = "server")]
    let group = group.conflicts_with("server");
    group
}

/// An empty version is most likely a shell variable that was never set, and must not turn the check
/// off.
fn version(text: &str) -> Result<String> {
    match text.trim() {
        "" => Err(Error::options(
            "the version is empty; give the one that `apply` printed",
        )),
        version => Ok(version.to_owned()),
    }
}

impl Apply {
    pub fn run(self, app: &App) -> Result<()> {
        let batch = self.batch(app);
        #[cfg(feature = "server")]
        if let Some(address) = self.server {
            let remote = crate::server::Remote {
                address,
                access: self.access.into(),
                pipeline: self.pipeline,
                expected_version: self.expect_version,
            };
            app.console.say(remote.run(&batch)?);
            return Ok(());
        }
        app.console.say(self.run_here(&batch, app)?);
        Ok(())
    }

    fn batch(&self, app: &App) -> Batch {
        let output = self.output.as_deref().unwrap_or(Path::new("-"));
        let batch = Batch::new(self.read.sources(&self.inputs), output)
            .force(self.force)
            .registry(app.registry.clone())
            .observed_by(app.observer());
        match &self.annotations {
            // The format that was named is that of the inputs alone.
            Some(path) => batch.annotations(Source::file(path).with_encoding(self.read.encoding)),
            None => batch,
        }
    }

    fn run_here(&self, batch: &Batch, app: &App) -> Result<Summary> {
        let path = self.config_path()?;
        let config = match path {
            Some(path) => Config::read(path, app.registry.clone())?,
            None => Config::empty(app.registry.clone()),
        };
        let config = config.observed_by(app.observer());
        let builder = if path.is_some() && self.steps.is_empty() {
            config.builder(self.pipeline.as_deref())?
        } else {
            Pipeline::builder()
        };
        let builder = self.add_flags(builder, app)?;

        // The output is opened first, since a table may take long to build.
        let (output, files) = batch.open()?;
        let mut tables = config.tables_among(files)?;
        let pipeline = builder.build_with(&mut tables)?;
        if let Some(version) = &self.expect_version {
            pipeline.ensure_version(version)?;
        }
        batch.run_into(&pipeline, output, &mut tables.files)
    }

    fn add_flags(&self, mut builder: PipelineBuilder, app: &App) -> Result<PipelineBuilder> {
        for step in &self.steps {
            builder = builder.step_from(&app.registry, step.clone());
        }
        if let Some(name) = &self.target {
            builder = builder.shared_target(app.registry.target(name)?);
        }
        if self.untagged {
            builder = builder.untagged(true);
        }
        Ok(builder)
    }

    fn config_path(&self) -> Result<Option<&Path>> {
        let has_own_pipeline =
            !self.steps.is_empty() || (self.target.is_some() && self.pipeline.is_none());
        let default = Path::new(DEFAULT_CONFIG);
        match &self.config {
            Some(path) => Ok(Some(path)),
            None if !has_own_pipeline && default.exists() => Ok(Some(default)),
            None if self.pipeline.is_some() => Err(Error::options(
                "[pipeline] needs a configuration; give -c FILE",
            )),
            None => Ok(None),
        }
    }
}
