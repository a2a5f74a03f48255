//! Reads a file sentence by sentence, alone or in step with others.

use super::{Blocks, Format, Sentences};
use crate::error::excerpt;
use crate::io::{Encoding, Source};
use crate::sentence::{Sentence, escape::unescape_leaf};
use crate::{Place, Result, invalid};
use std::path::Path;
use unicode_normalization::UnicodeNormalization;

/// How to read files of sentences.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Input")]
pub struct ReadOptions {
    /// The input's format [default: from its extension or first lines]
    #[arg(long)]
    pub format: Option<Format>,
    /// Split running text into sentences and tokens; short for --format raw
    #[arg(long, conflicts_with = "format")]
    pub tokenize: bool,
    /// The input's character encoding, such as latin1
    #[arg(long, default_value = "utf-8")]
    pub encoding: Encoding,
}

impl ReadOptions {
    /// The format that was asked for, if any.
    pub fn format(&self) -> Option<Format> {
        self.tokenize.then_some(Format::Raw).or(self.format)
    }
}

/// The sentences of a file, one at a time.
pub struct Reader {
    blocks: Blocks,
    sentences: Option<Sentences>,
    file: Place,
    count: u64,
}

impl Reader {
    /// Opens a file, or standard input for `-`.
    pub fn open(path: &Path, options: &ReadOptions) -> Result<Self> {
        let source = Source::new(path, options.encoding);
        let blocks = Blocks::open(&source, options.format())?;
        Ok(Self { blocks, sentences: None, file: source.place(), count: 0 })
    }

    /// The format that was named or detected.
    pub fn format(&self) -> Format {
        self.blocks.dialect().format
    }

    /// The next sentence.
    pub fn next_sentence(&mut self) -> Result<Option<&mut Sentence>> {
        Ok(self.advance(|_| ())?.then(|| self.current_mut()))
    }

    /// Moves to the next sentence, and passes any header or comments on the way to `filler`.
    pub(crate) fn advance(&mut self, mut filler: impl FnMut(&Sentence)) -> Result<bool> {
        loop {
            while let Some(sentences) = &mut self.sentences
                && sentences.advance()?
            {
                if !sentences.current.is_filler() {
                    self.count += 1;
                    return Ok(true);
                }
                filler(&sentences.current);
            }
            self.sentences = self.blocks.next().map(|block| Sentences::new(block?)).transpose()?;
            if self.sentences.is_none() {
                return Ok(false);
            }
        }
    }

    /// The sentence that `advance` found.
    pub(crate) fn current(&self) -> &Sentence {
        &self.sentences.as_ref().expect("`advance` found a sentence").current
    }

    pub(crate) fn current_mut(&mut self) -> &mut Sentence {
        &mut self.sentences.as_mut().expect("`advance` found a sentence").current
    }

    /// Where the current sentence begins, or just the file at its end.
    pub fn place(&self) -> Place {
        self.sentences.as_ref().map_or_else(|| self.file.clone(), Sentences::place)
    }

    /// The number of sentences read so far.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// Moves on as `leader` just did, where `leader_found` is what its `advance` returned.
    pub(crate) fn follow(&mut self, leader: &Self, leader_found: bool, rule: Aligned) -> Result<()> {
        let (number, other) = (self.count + 1, &leader.file);
        match (leader_found, self.advance(|_| ())?) {
            (true, true) => align(leader.current(), self.current(), rule).map_err(|difference| {
                let place = leader.place();
                invalid!("sentence {number} does not line up with {place}: {difference}").at(self.place())
            }),
            (false, false) => Ok(()),
            (true, false) => {
                Err(invalid!("the file ends before sentence {number} of {other}").at(self.place()))
            }
            (false, true) => Err(invalid!("sentence {number} is past the end of {other}").at(self.place())),
        }
    }
}

/// What two versions of a sentence must share.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Aligned {
    /// The same words.
    Words,
    /// The same words, but the second may be a failed parse or have clusters in their place.
    Parse,
    /// The same number of words, unless the second is a failed parse.
    Length,
}

/// Checks that `found` has the tokens of `expected`, and otherwise says how it differs.
pub(crate) fn align(expected: &Sentence, found: &Sentence, rule: Aligned) -> Result<(), String> {
    if found.is_empty() && rule != Aligned::Words {
        return Ok(());
    }
    if found.len() != expected.len() {
        return Err(format!("it has {} words, not {}", found.len(), expected.len()));
    }
    for token in found.tokens().filter(|_| rule != Aligned::Length) {
        let (word, other) = (expected.original_form(token), found.original_form(token));
        if word != other && !same_word(word, other) && !(rule == Aligned::Parse && may_be_cluster(other)) {
            return Err(format!("word {} is `{}`, not `{}`", token + 1, excerpt(other), excerpt(word)));
        }
    }
    Ok(())
}

/// Formats and parsers spell brackets, spaces and accents in their own ways.
fn same_word(left: &str, right: &str) -> bool {
    let plain = |word: &str| {
        let mut leaf = String::new();
        crate::sentence::escape::push_in_tree(&mut leaf, &unescape_leaf(word).nfc().collect::<String>());
        leaf
    };
    plain(left) == plain(right)
}

fn may_be_cluster(word: &str) -> bool {
    word.ends_with(|c: char| c.is_ascii_digit()) || word.ends_with("UNK") || word.ends_with("PUNCT")
}
