//! `wordkin vote`

use crate::Result;
use crate::config::options::{ReadOptions, choice};
use crate::io::Files;
use crate::treebank::{self, LabelVote, Weights};
use std::path::PathBuf;

/// Combine several parsers' dependency trees into one tree with one root
#[derive(clap::Args)]
#[command(after_help = "Example:
  wordkin vote a.conllu b.conllu c.conllu -o voted.conllu --held-out dev.conllu a.dev b.dev c.dev")]
pub struct Vote {
    /// Write here [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Parses of the same sentences. The first gives all other columns but DEPS, and wins ties
    #[arg(value_name = "PARSED", required = true)]
    parses: Vec<PathBuf>,
    /// What a parser's vote is worth [default: las with --held-out, and otherwise equal]
    #[arg(long, value_parser = choice::<Weights>())]
    #[arg(requires_ifs = [("las", "held_out"), ("tag", "held_out")])]
    weights: Option<Weights>,
    /// How labels are chosen
    #[arg(long, default_value_t, value_parser = choice::<LabelVote>())]
    labels: LabelVote,
    /// A gold treebank, and then each parser's parse of it in the order of PARSED
    #[arg(long, value_name = "FILE", num_args = 2..)]
    held_out: Vec<PathBuf>,
    #[command(flatten)]
    read: ReadOptions,
}

impl Vote {
    pub fn run(self) -> Result<()> {
        let inputs = self.parses.iter().chain(&self.held_out);
        let mut output = Files::reading(inputs)?.create(self.output.as_deref())?;
        let mut vote = treebank::Vote::new()
            .weights(self.weights)
            .labels(self.labels);
        if let Some((gold, parses)) = self.held_out.split_first() {
            vote = vote.held_out(self.read.source(gold), self.read.sources(parses));
        }
        vote.run(self.read.sources(&self.parses), &mut output)?;
        output.commit()
    }
}
