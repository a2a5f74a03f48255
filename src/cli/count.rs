//! `wordkin count`

use super::App;
use crate::config::options::CorpusOptions;
use crate::io::Files;
use crate::{Counts, Error, Result};
use std::path::PathBuf;

/// Count a corpus once for many builds, merge count files, or convert them to and from n-gram text
#[derive(clap::Args)]
#[command(after_help = "Examples:
  wordkin count part1.txt --lowercase -o part1.counts
  wordkin count part1.counts part2.counts -o all.counts
  wordkin count all.counts --to-ngrams")]
pub struct Count {
    /// The count file to write
    #[arg(short, long, value_name = "FILE")]
    #[arg(required_unless_present = "to_ngrams")]
    output: Option<PathBuf>,
    /// Let bigrams cross line ends, as wcluster does
    #[arg(long)]
    stream: bool,
    /// With --lowercase, also record how often each word had a capital, for `build exchange
    /// --spelling`
    #[arg(long, conflicts_with = "to_ngrams")]
    capitals: bool,
    /// The inputs are n-gram text: one or two words a line, and then their count
    #[arg(long)]
    from_ngrams: bool,
    /// Write n-gram text, to standard output unless -o is given
    #[arg(long)]
    to_ngrams: bool,
    /// Accept a shard that has no words, or none that a --morph rule applies to
    #[arg(long)]
    allow_empty: bool,
    #[command(flatten)]
    corpus: CorpusOptions,
}

impl Count {
    pub fn run(self, app: &App) -> Result<()> {
        let mut output = Files::reading(&self.corpus.files)?.create(self.output.as_deref())?;
        let counts = self.count(app)?;
        let vocabulary = counts.vocabulary();
        if !self.allow_empty {
            vocabulary.ensure_has_words()?;
        }
        if self.capitals && counts.key().lowercase && !counts.has_capitals() {
            return Err(Error::options(
                "[capitals] needs the key `form` or `lemma`, and text or count files that have them",
            ));
        }
        if self.to_ngrams {
            counts.write_ngrams(&mut output)?;
        } else {
            counts.write(&mut output)?;
        }
        output.commit()?;
        app.console.say(format_args!(
            "{} tokens, {} words, {} distinct bigrams",
            vocabulary.counts.iter().sum::<u64>(),
            vocabulary.words.len(),
            counts.distinct_bigrams()
        ));
        Ok(())
    }

    fn count(&self, app: &App) -> Result<Counts> {
        let key = self.corpus.key.chosen()?;
        let corpus = self.corpus.corpus(&app.observer())?;
        let corpus = corpus
            .stream(self.stream)
            .capitals(self.capitals)
            .sample(self.allow_empty);
        if self.from_ngrams {
            Counts::from_ngrams(corpus, key.unwrap_or_default())
        } else {
            Counts::of(corpus, key)
        }
    }
}
