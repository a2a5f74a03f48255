//! `wordkin restore`

use crate::config::options::ReadOptions;
use crate::io::Files;
use crate::{Result, treebank};
use std::path::PathBuf;

/// Put the original tags, words, comments, multiword tokens and MISC back into a parser's output
#[derive(clap::Args)]
#[command(after_help = "Example:
  wordkin restore parsed.conll --original test.conllu --single-root -o parsed.conllu")]
pub struct Restore {
    /// Write here [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The parser's output, in UTF-8
    parsed: PathBuf,
    /// The file that the parser's input was made from; the input options describe this one
    #[arg(long, value_name = "FILE")]
    original: PathBuf,
    /// Where a sentence has several roots, attach the others to the one with the most words under
    /// it
    #[arg(long, alias = "repair-roots")]
    single_root: bool,
    /// Compare only the number of words, for a pipeline that rewrote them in its own way
    #[arg(long)]
    any_words: bool,
    #[command(flatten)]
    read: ReadOptions,
}

impl Restore {
    pub fn run(self) -> Result<()> {
        let inputs = [&self.parsed, &self.original];
        let mut output = Files::reading(inputs)?.create(self.output.as_deref())?;
        treebank::Restore::new(self.read.source(&self.original))
            .single_root(self.single_root)
            .any_words(self.any_words)
            .run(&self.parsed, &mut output)?;
        output.commit()
    }
}
