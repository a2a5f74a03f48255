//! What a plugin says about a parser, so that the parser trains correctly the first time.

use super::{FeatureColumn, Setup};
use crate::format::Format;
use crate::{Column, Result, Sentence};

/// A parser to write for. Only [`Target::profile`] and [`Target::write`] are required.
///
/// `examples/mst-target` is a whole crate that adds one.
pub trait Target: Send + Sync {
    /// The facts that a pipeline is built and checked by.
    fn profile(&self) -> Profile;

    /// Writes a sentence that has words, after the steps have run.
    fn write(&self, sentence: &mut Sentence, sink: Sink<'_>) -> Result<()>;

    /// Gives a sentence that is not written as text the values that `write` would write.
    ///
    /// It may change the columns in [`Profile::rewrites`]. `features` names those that steps add.
    fn finish(&self, _sentence: &mut Sentence, _features: &[String]) {}

    /// Adds any step that the parser needs, and that the user's steps have not made needless.
    fn complete(&self, _setup: &mut Setup<'_>) -> Result<()> {
        Ok(())
    }

    /// Whether this sentence's values in a column would be missing from the parser's input.
    ///
    /// It is asked about the columns that a step such as `script` has changed in places.
    fn loses(&self, column: Column, _sentence: &Sentence) -> bool {
        !self.profile().reads.contains(&column)
    }

    /// The files that go beside the parser's input. The first suits the parser's defaults.
    fn companions(&self) -> Vec<Companion> {
        Vec::new()
    }

    /// Revises the companions in the light of some whole sentences, as they were written.
    fn revise(&self, _companions: &mut [Companion], _written: &str) {}
}

/// What a pipeline needs to know of a parser. Fill in what differs from [`Profile::named`].
#[derive(Clone, Copy, Debug)]
pub struct Profile {
    /// What users give to `--for`.
    pub name: &'static str,
    /// What is written, in a line for `--help`.
    pub summary: &'static str,
    /// The columns that reach the parser. It is an error if a step writes any other.
    pub reads: &'static [Column],
    /// The columns that [`Target::finish`] may change.
    pub rewrites: &'static [Column],
    /// Whether the parser takes tags from its input, and does no tagging of its own.
    pub needs_tags: bool,
    /// Where steps put features, unless the user says otherwise.
    pub feature_column: FeatureColumn,
    /// What joins a real tag to its cluster, if the parser wants both in XPOS.
    pub tag_joiner: Option<char>,
    /// The format in which stretches without words, such as comments, are passed on.
    pub native_format: Option<Format>,
    /// The extensions of the companions that hold something for every sentence.
    pub growing_companions: &'static [&'static str],
}

impl Profile {
    /// A parser that reads every column, and needs tags.
    pub const fn named(name: &'static str, summary: &'static str) -> Self {
        Self {
            name,
            summary,
            reads: &Column::ALL,
            rewrites: &[],
            needs_tags: true,
            feature_column: FeatureColumn::Feats,
            tag_joiner: None,
            native_format: None,
            growing_companions: &[],
        }
    }
}

/// Where a target writes a sentence.
#[non_exhaustive]
pub struct Sink<'a> {
    /// The parser's input.
    pub text: &'a mut String,
    /// The text of each of [`Profile::growing_companions`], or none if they are not being written.
    pub companions: &'a mut [String],
    /// The format that the sentence was read from.
    pub format: Format,
    /// The names of the features that the steps add.
    pub features: &'a [String],
}

/// A file that goes beside a parser's input, and does not grow with it.
#[derive(Clone, Debug, Default)]
pub struct Companion {
    /// What is added to the output's name.
    pub extension: &'static str,
    /// The content.
    pub text: String,
    /// A last line, if the parser allows comments. `VERSION` in it becomes the pipeline's version.
    pub comment: String,
    /// The parser's algorithms that it suits, if each needs its own.
    pub algorithms: &'static [&'static str],
}

impl Companion {
    pub(crate) fn with_version(&self, version: &str) -> String {
        format!("{}{}", self.text, self.comment.replace("VERSION", version))
    }
}
