//! The options that say what to read, and how.

use super::{KeyOptions, one_of};
use crate::format::Format;
use crate::io::Encoding;
use crate::{Corpus, Error, Observer, Result, Source};
use clap::builder::PossibleValue;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// How to read files of sentences.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Input")]
pub struct ReadOptions {
    /// The input's format [default: from its extension or first lines]
    #[arg(long, value_parser = one_of(Format::ALL, describe))]
    format: Option<Format>,
    /// Split running text into sentences and tokens; short for --format raw
    #[arg(long, conflicts_with = "format")]
    tokenize: bool,
    /// The input's character encoding, such as latin1
    #[arg(long, default_value = "utf-8")]
    pub encoding: Encoding,
}

fn describe(format: &Format) -> PossibleValue {
    PossibleValue::new(format.name())
        .aliases(format.aliases())
        .help(format.summary())
}

impl ReadOptions {
    pub fn source(&self, path: impl AsRef<Path>) -> Source {
        let format = if self.tokenize {
            Some(Format::RAW)
        } else {
            self.format
        };
        Source::file(path)
            .with_encoding(self.encoding)
            .with_format(format)
    }

    pub fn sources(&self, paths: &[PathBuf]) -> Vec<Source> {
        paths.iter().map(|path| self.source(path)).collect()
    }
}

/// Files to learn from, and how their tokens become words.
#[derive(Clone, Debug, clap::Args)]
#[command(about = None, long_about = None)]
pub struct CorpusOptions {
    /// Tokenised text or treebanks, plain or compressed; - is standard input
    #[arg(id = "corpus", value_name = "CORPUS")]
    pub files: Vec<PathBuf>,
    #[command(flatten)]
    pub read: ReadOptions,
    #[command(flatten)]
    pub key: KeyOptions,
}

impl CorpusOptions {
    pub fn corpus(&self, observer: &Arc<dyn Observer>) -> Result<Corpus<'static>> {
        if self.files.is_empty() {
            return Err(Error::options(
                "name at least one corpus file, or - for standard input",
            ));
        }
        Ok(Corpus::files(self.read.sources(&self.files)).observed_by(observer.clone()))
    }
}
