//! The command line, one file a verb.

mod apply;
mod build;
mod count;
mod embed;
mod eval;
mod export;
mod import;
mod inspect;
mod manual;
mod report;
mod restore;
mod serve;
mod split;
mod vote;

use crate::io::{Files, remove_unfinished_outputs};
use crate::transform::Registry;
use crate::{Error, Result, progress};
use clap::{Parser, Subcommand};
use signal_hook::consts::{SIGINT, SIGTERM};
use std::io::ErrorKind;
use std::process::ExitCode;

/// Word clusters from unlabelled text, and parser features from word clusters
#[derive(Parser)]
#[command(name = "wordkin", version, max_term_width = 110)]
#[command(
    after_help = "Example:\n  wordkin build brown news.txt -k 800 -o news.kin\n  \
                        wordkin apply train.conllu --step 'feats table=news.kin' --for malt -o train.conll"
)]
struct Cli {
    #[command(subcommand)]
    verb: Verb,
    /// The number of threads [default: one a core]
    #[arg(long, global = true, value_name = "N", help_heading = "General", value_parser = clap::value_parser!(u16).range(1..=1024))]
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
    Serve(serve::Serve),
    Restore(restore::Restore),
    Split(split::Split),
    Eval(eval::Eval),
    Vote(vote::Vote),
    Report(report::Report),
    #[command(flatten)]
    Manual(manual::Manual),
}

/// Runs the whole command line, daemon included, with the steps of `registry`.
pub fn main(registry: Registry) -> ExitCode {
    let Err(error) = run(Cli::parse(), registry) else {
        return ExitCode::SUCCESS;
    };
    if matches!(error.cause(), Error::Io(error) if error.kind() == ErrorKind::BrokenPipe) {
        // What a shell reports for SIGPIPE: the reader has left, and the job is not done.
        return ExitCode::from(141);
    }
    progress::show();
    progress::note(format_args!(
        "error: {}",
        error.worded(crate::error::as_flag)
    ));
    ExitCode::FAILURE
}

fn run(
    Cli {
        verb,
        threads,
        quiet,
    }: Cli,
    registry: Registry,
) -> Result<()> {
    if !quiet {
        progress::show();
    }
    if let Some(threads) = threads {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads.into())
            .build_global()
            .map_err(std::io::Error::other)?;
    }
    if !matches!(verb, Verb::Serve(_)) {
        tidy_up_on_signals()?;
    }
    match verb {
        Verb::Build(verb) => verb.run(),
        Verb::Count(verb) => verb.run(),
        Verb::Embed(verb) => verb.run(),
        Verb::Import(verb) => verb.run(),
        Verb::Export(verb) => verb.run(),
        Verb::Inspect(verb) => verb.run(),
        Verb::Apply(verb) => verb.run(&registry),
        Verb::Serve(verb) => verb.daemon.run(registry),
        Verb::Restore(verb) => verb.run(),
        Verb::Split(verb) => verb.run(),
        Verb::Eval(verb) => verb.run(),
        Verb::Vote(verb) => verb.run(),
        Verb::Report(verb) => verb.run(),
        Verb::Manual(verb) => verb.run(&registry),
    }
}

/// Removes unfinished files on Ctrl-C. SIGHUP is left alone, since `nohup` must be able to ignore it.
fn tidy_up_on_signals() -> Result<()> {
    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM])?;
    std::thread::spawn(move || {
        if let Some(signal) = signals.forever().next() {
            remove_unfinished_outputs();
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    });
    Ok(())
}

/// Writes a result to standard output.
fn print(text: impl AsRef<[u8]>) -> Result<()> {
    let mut output = Files::default().create(None)?;
    output.write(text)?;
    output.commit()
}
