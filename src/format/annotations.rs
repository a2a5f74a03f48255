//! Lemmas, tags and morphology for a treebank, from a second file with the same tokens.

use super::{Aligned, Block, Reader, Sentences};
use crate::sentence::{Column, Sentence};
use crate::{Place, Result, Source};

const COLUMNS: [Column; 4] = [Column::Lemma, Column::Upos, Column::Xpos, Column::Feats];

/// An annotation file, read as far as the treebank has been.
pub(crate) struct Annotations {
    reader: Reader,
    /// Trees with no words since the last match. The file may or may not have a sentence for each.
    wordless: usize,
}

/// The annotation of one block: the values of its tokens, column by column and sentence by sentence.
#[derive(Debug, Default)]
pub(crate) struct Supplied {
    text: String,
    ends: Vec<usize>,
    taken: usize,
}

impl Annotations {
    pub fn open(source: &Source) -> Result<Self> {
        Ok(Self {
            reader: Reader::open(source)?,
            wordless: 0,
        })
    }

    /// Takes the annotation of the treebank's next block, and checks that it lines up.
    pub fn take(&mut self, block: &Block) -> Result<Supplied> {
        let mut supplied = Supplied::default();
        let mut sentences = Sentences::new(Block {
            bytes: block.bytes.clone(),
            start: block.start.clone(),
            ..*block
        })?;
        while sentences.advance()? {
            if sentences.current.is_empty() {
                self.wordless += usize::from(!sentences.current.is_filler());
                continue;
            }
            self.follow(Some(&sentences.current), || sentences.place())?;
            let annotated = self.reader.current();
            for (column, token) in COLUMNS
                .into_iter()
                .flat_map(|c| annotated.tokens().map(move |t| (c, t)))
            {
                supplied
                    .text
                    .push_str(annotated.get(token, column).unwrap_or_default());
                supplied.ends.push(supplied.text.len());
            }
        }
        Ok(supplied)
    }

    /// Fails if sentences are left over.
    pub fn finish(mut self) -> Result<()> {
        self.follow(None, || "the input".to_owned().into())
    }

    fn follow(&mut self, expected: Option<&Sentence>, place: impl Fn() -> Place) -> Result<()> {
        let spare = std::mem::take(&mut self.wordless);
        let mut next = || self.reader.follow(expected, &place, Aligned::Words);
        next().or_else(|first_fault| {
            if (0..spare).any(|_| next().is_ok()) {
                Ok(())
            } else {
                Err(first_fault)
            }
        })
    }
}

impl Supplied {
    /// Hands the next sentence of the block its columns.
    pub fn give(&mut self, sentence: &mut Sentence) {
        for column in COLUMNS {
            let start = |index: usize| index.checked_sub(1).map_or(0, |before| self.ends[before]);
            let indices = self.taken..self.taken + sentence.len();
            self.taken = indices.end;
            sentence.supply(
                column,
                indices.map(|index| &self.text[start(index)..self.ends[index]]),
            );
        }
    }
}
