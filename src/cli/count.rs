//! `wordkin count`

use crate::corpus::Corpus;
use crate::counts::Counts;
use crate::io::Files;
use crate::{Result, progress};
use std::path::PathBuf;

/// Count a corpus once for many builds, merge count files, or convert them to and from n-gram text
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  wordkin count part1.txt --lowercase -o part1.counts\n  \
                        wordkin count part1.counts part2.counts -o all.counts\n  wordkin count all.counts --to-ngrams"
)]
pub struct Count {
    /// The count file to write
    #[arg(
        short,
        long,
        value_name = "FILE",
        required_unless_present = "to_ngrams"
    )]
    output: Option<PathBuf>,
    /// Let bigrams cross line ends, as wcluster does
    #[arg(long)]
    stream: bool,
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
    corpus: Corpus,
}

impl Count {
    pub fn run(mut self) -> Result<()> {
        self.corpus.is_sample = self.allow_empty;
        let mut output = Files::reading(&self.corpus.files)?.create(self.output.as_deref())?;
        let counts = if self.from_ngrams {
            Counts::from_ngrams
        } else {
            Counts::of
        }(&self.corpus, self.stream)?;
        if !self.allow_empty {
            counts.vocabulary().ensure_has_words()?;
        }
        if self.to_ngrams {
            counts.write_ngrams(&mut output)
        } else {
            counts.write(&mut output)
        }?;
        output.commit()?;
        let words = &counts.vocabulary().counts;
        let (tokens, bigrams) = (words.iter().sum::<u64>(), counts.distinct_bigrams());
        progress::note(format_args!(
            "{tokens} tokens, {} words, {bigrams} distinct bigrams",
            words.len()
        ));
        Ok(())
    }
}
