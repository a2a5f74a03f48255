//! Lemmas, tags and morphology for a treebank, from a second file with the same tokens.

use super::{Alignment, Block, Reader, Sentences};
use crate::sentence::{Column, Sentence};
use crate::{Place, Result, Source};

const COLUMNS: [Column; 4] = [Column::Lemma, Column::Upos, Column::Xpos, Column::Feats];

/// An annotation file, read as far as the treebank has been.
pub(crate) struct Annotations {
    reader: Reader,
    /// The number of trees without words since the last match. The annotation file may or may not
    /// have a sentence for each.
    wordless_trees: usize,
}

impl Annotations {
    pub fn open(source: &Source) -> Result<Self> {
        Ok(Self {
            reader: Reader::open(source)?,
            wordless_trees: 0,
        })
    }

    /// Takes the annotation of the treebank's next block, and checks that it lines up.
    pub fn take(&mut self, block: &Block) -> Result<Supplied> {
        let mut supplied = Supplied::default();
        let mut sentences = Sentences::new(block.clone())?;
        while sentences.advance()? {
            let sentence = &sentences.current;
            if !sentence.is_empty() {
                self.follow(Some(sentence), || sentences.place())?;
                supplied.push(self.reader.current());
            } else if !sentence.is_only_comments() {
                self.wordless_trees += 1;
            }
        }
        Ok(supplied)
    }

    /// Fails if sentences are left over.
    pub fn finish(mut self) -> Result<()> {
        self.follow(None, || "the input".to_owned().into())
    }

    /// Like [`Reader::follow`], but may pass over one sentence for each tree without words.
    fn follow(&mut self, expected: Option<&Sentence>, place: impl Fn() -> Place) -> Result<()> {
        let retries = std::mem::take(&mut self.wordless_trees);
        let Err(first_error) = self.reader.follow(expected, &place, Alignment::Words) else {
            return Ok(());
        };
        for _ in 0..retries {
            if self
                .reader
                .follow(expected, &place, Alignment::Words)
                .is_ok()
            {
                return Ok(());
            }
        }
        Err(first_error)
    }
}

/// The annotation of one block, as a queue of values in order of sentence, column and token.
#[derive(Debug, Default)]
pub(crate) struct Supplied {
    text: String,
    /// Where each value ends in `text`.
    ends: Vec<usize>,
    /// The number of values that have been handed out.
    taken: usize,
}

impl Supplied {
    fn push(&mut self, annotated: &Sentence) {
        for column in COLUMNS {
            for token in annotated.tokens() {
                let value = annotated.get(token, column).unwrap_or_default();
                self.text.push_str(value);
                self.ends.push(self.text.len());
            }
        }
    }

    /// Hands the next sentence of the block its columns.
    pub fn give(&mut self, sentence: &mut Sentence) {
        for column in COLUMNS {
            let indices = self.taken..self.taken + sentence.len();
            self.taken = indices.end;
            sentence.supply(column, indices.map(|index| self.value(index)));
        }
    }

    #[inline]
    fn value(&self, index: usize) -> &str {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.text[start..self.ends[index]]
    }
}
