//! Puts back what a pipeline and a parser took out.

mod dependencies;
mod roots;
mod trees;

use super::arcs::write_with_arc_columns;
use crate::format::{Alignment, Format, Reader};
use crate::{Result, Sentence, Source};
use dependencies::restore_arcs;
use std::io::Write;
use trees::TreeRestorer;

/// Puts the original words, tags, comments, multiword tokens and MISC back into a parser's output.
///
/// ```
/// use wordkin::Source;
/// use wordkin::treebank::Restore;
///
/// // The parser was given clusters in place of the words and in the tags.
/// let original = Source::memory("(S (N Dogs) (V bark))\n");
/// let parsed = Source::memory("(S (NP (N01 01)) (V10 10))\n");
///
/// let mut restored = Vec::new();
/// Restore::new(original).run(parsed, &mut restored)?;
/// assert_eq!(restored, b"(S (NP (N Dogs)) (V bark))\n");
/// # Ok::<(), wordkin::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Restore {
    original: Source,
    joins_roots: bool,
    accepts_any_words: bool,
}

impl Restore {
    /// Restores from the file that the parser's input was made from.
    pub fn new(original: impl Into<Source>) -> Self {
        Self {
            original: original.into(),
            joins_roots: false,
            accepts_any_words: false,
        }
    }

    /// Says whether further roots are attached to the one with the most words under it.
    pub fn single_root(self, joins_roots: bool) -> Self {
        Self {
            joins_roots,
            ..self
        }
    }

    /// Says whether to compare only the number of words, as suits a pipeline that rewrote them.
    pub fn any_words(self, accepts_any_words: bool) -> Self {
        Self {
            accepts_any_words,
            ..self
        }
    }

    /// Writes a parser's output with the original's text, and returns the number of sentences.
    pub fn run(&self, parsed: impl Into<Source>, mut writer: impl Write) -> Result<u64> {
        let mut original = Reader::open(&self.original)?;
        let mut parsed = Reader::open(&parsed.into())?.beside_encoding(self.original.encoding());
        let tree_restorer = if parsed.format() == Format::BRACKETS {
            Some(TreeRestorer::new(&self.original)?)
        } else {
            None
        };
        let rule = if self.accepts_any_words {
            Alignment::Length
        } else {
            Alignment::Parse
        };
        // Headers and comments between sentences have no place among trees that are one a line.
        let copy_comments = |comments: &Sentence, text: &mut String| {
            if tree_restorer.is_none() {
                write_with_arc_columns(comments, &[], text);
            }
        };

        let mut text = String::new();
        while original.advance(|comments| copy_comments(comments, &mut text))? {
            if original.current().is_empty() {
                // A tree without words was never given to the parser, so it is copied.
                text.push_str(original.current().to_string().trim());
                text.push('\n');
                continue;
            }
            parsed.follow(Some(original.current()), || original.place(), rule)?;
            match &tree_restorer {
                Some(restorer) => restorer.write(parsed.current(), original.current(), &mut text),
                None => restore_arcs(&mut parsed, &mut original, self.joins_roots, &mut text)?,
            }
            writer.write_all(text.as_bytes())?;
            text.clear();
        }
        parsed.follow(None, || original.place(), rule)?;
        writer.write_all(text.as_bytes())?;
        Ok(original.count())
    }
}
