//! The command line, one file a verb. Each verb turns its flags into calls of the library.

mod apply;
mod build;
mod console;
mod count;
mod embed;
mod eval;
mod export;
mod import;
mod inspect;
mod manual;
mod process;
mod report;
mod restore;
#[cfg(feature = "server")]
mod serve;
mod split;
mod vote;

use crate::error::as_flag;
use crate::io::Files;
use crate::transform::Registry;
use crate::{Error, Observer, Result};
use clap::builder::{PossibleValue, PossibleValuesParser};
use clap::{Arg, Command, CommandFactory, FromArgMatches, Parser, Subcommand};
use console::Console;
use std::io::{ErrorKind, Write};
use std::process::ExitCode;
use std::sync::Arc;

/// What a shell reports for SIGPIPE, which means that the reader has left before the job was done.
const BROKEN_PIPE: u8 = 141;
/// The value name of every argument that takes a target.
const TARGET: &str = "PARSER";

/// Word clusters from unlabelled text, and parser features from word clusters
#[derive(Parser)]
#[command(name = "wordkin", version, max_term_width = 110)]
#[command(after_help = "Example:
  wordkin build brown news.txt -k 800 -o news.kin
  wordkin apply train.conllu --step 'feats table=news.kin' --for malt -o train.conll")]
struct Cli {
    #[command(subcommand)]
    verb: Verb,
    /// The number of threads [default: one a core]
    #[arg(long, global = true, value_name = "N", help_heading = "General")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Show no progress, notes or coverage
    #[arg(short, long, global = true, help_heading = "General")]
    quiet: bool,
}

#[derive(Subcommand)]
enum Verb {
    Build(build::Build),
    Count(count::Count),
    Embed(embed::Embed),
    Import(import::Import),
    Export(export::Export),
    Inspect(inspect::Inspect),
    Apply(apply::Apply),
    #[cfg(feature = "server")]
    Serve(serve::Serve),
    Restore(restore::Restore),
    Split(split::Split),
    Eval(eval::Eval),
    Vote(vote::Vote),
    Report(report::Report),
    #[command(flatten)]
    Manual(manual::Manual),
}

/// What every verb is given.
struct App {
    registry: Registry,
    console: Arc<Console>,
}

impl App {
    fn observer(&self) -> Arc<dyn Observer> {
        self.console.clone()
    }
}

/// Runs the whole command line, daemon included, with the steps and targets of `registry`.
pub fn main(registry: Registry) -> ExitCode {
    let matches = command(&registry).get_matches();
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let Err(error) = run(cli, registry) else {
        return ExitCode::SUCCESS;
    };
    if matches!(error.cause(), Error::Io(error) if error.kind() == ErrorKind::BrokenPipe) {
        return ExitCode::from(BROKEN_PIPE);
    }
    console::say(format_args!("error: {}", error.worded(as_flag)));
    ExitCode::FAILURE
}

/// The command line, with the registry's targets as the choices of every argument that takes one.
fn command(registry: &Registry) -> Command {
    let profiles = registry.targets().map(|target| target.profile());
    let names = profiles.map(|profile| PossibleValue::new(profile.name).help(profile.summary));
    let targets = PossibleValuesParser::new(names);
    let with_targets = |argument: Arg| match argument.get_value_names() {
        Some([name]) if *name == TARGET => argument.value_parser(targets.clone()),
        _ => argument,
    };
    Cli::command().mut_subcommands(|verb| verb.mut_args(with_targets))
}

fn run(cli: Cli, registry: Registry) -> Result<()> {
    #[cfg(feature = "allocator")]
    process::fit_allocator_to_limits();
    if let Some(threads) = cli.threads {
        process::set_threads(threads.into())?;
    }
    if !cli.verb.handles_signals() {
        process::tidy_up_when_ended()?;
    }
    let app = &App {
        registry,
        console: Arc::new(Console::new(cli.quiet)),
    };
    match cli.verb {
        Verb::Build(verb) => verb.run(app),
        Verb::Count(verb) => verb.run(app),
        Verb::Embed(verb) => verb.run(app),
        Verb::Import(verb) => verb.run(app),
        Verb::Export(verb) => verb.run(app),
        Verb::Inspect(verb) => verb.run(app),
        Verb::Apply(verb) => verb.run(app),
        #[cfg(feature = "server")]
        Verb::Serve(verb) => verb.run(app),
        Verb::Restore(verb) => verb.run(),
        Verb::Split(verb) => verb.run(app),
        Verb::Eval(verb) => verb.run(app),
        Verb::Vote(verb) => verb.run(),
        Verb::Report(verb) => verb.run(app),
        Verb::Manual(verb) => verb.run(app),
    }
}

impl Verb {
    fn handles_signals(&self) -> bool {
        #[cfg(feature = "server")]
        if let Self::Serve(_) = self {
            return true;
        }
        false
    }
}

/// Writes a result to standard output.
fn print(text: impl AsRef<[u8]>) -> Result<()> {
    let mut output = Files::default().create(None)?;
    output.write_all(text.as_ref())?;
    output.commit()
}
