//! Reads a file sentence by sentence.

use super::ahead::read_ahead;
use super::{Block, Blocks, Format, Sentences};
use crate::io::{Encoding, Source};
use crate::sentence::{Sentence, Skeleton};
use crate::{Place, Result, invalid};

/// The sentences of a file, one at a time.
///
/// The reader lends each sentence, and reuses its memory for the next. Clone one to keep it.
///
/// ```
/// use wordkin::format::{Format, Reader};
/// use wordkin::{Column, Source};
///
/// let source = Source::memory("(S (NNS Dogs) (VBP bark))\n(S (NNS Cats) (VBP purr))\n");
/// let mut reader = Reader::open(&source)?;
/// assert_eq!(reader.format(), Format::BRACKETS);
///
/// let mut sentences = Vec::new();
/// while let Some(sentence) = reader.next_sentence()? {
///     sentences.push(sentence.clone());
/// }
/// assert_eq!(sentences[0].form(0), "Dogs");
/// assert_eq!(sentences[1].get(1, Column::Xpos), Some("VBP"));
/// # Ok::<(), wordkin::Error>(())
/// ```
pub struct Reader {
    blocks: Box<dyn Iterator<Item = Result<ReadBlock>> + Send>,
    /// The block of the current sentence.
    block: Option<ReadBlock>,
    format: Format,
    file: Place,
    encoding: Encoding,
    count: u64,
}

/// A block whose sentences have all been found, perhaps by another thread.
struct ReadBlock {
    sentences: Sentences,
    /// The sentences that are still to be handed out.
    skeletons: std::vec::IntoIter<Result<Skeleton>>,
}

impl ReadBlock {
    fn new(block: Block) -> Result<Self> {
        let mut sentences = Sentences::new(block)?;
        let skeletons = sentences.read_all().into_iter();
        Ok(Self {
            sentences,
            skeletons,
        })
    }
}

impl Reader {
    /// Opens a source. Unless the source names a format, its extension or first lines decide.
    pub fn open(source: &Source) -> Result<Self> {
        Ok(Self::new(source, Blocks::open(source)?))
    }

    /// Like [`Reader::open`], for a job that reads the source more than once.
    pub(crate) fn open_again(source: &Source) -> Result<Self> {
        if !source.can_reopen() {
            let error = invalid!(
                "this input is read twice, so it cannot be a pipe; save it as a file first"
            );
            return Err(error.at(source.place()));
        }
        Self::open(source)
    }

    /// Like [`Reader::open`], but a very long line of text may come in several parts.
    pub(crate) fn of_corpus(source: &Source) -> Result<Self> {
        let blocks = Blocks::open(source)?.cutting_lines(true);
        Ok(Self::new(source, blocks))
    }

    fn new(source: &Source, blocks: Blocks) -> Self {
        Self {
            format: blocks.dialect().format,
            blocks: read_ahead(blocks.map(|block| ReadBlock::new(block?))),
            block: None,
            file: source.place(),
            encoding: source.encoding(),
            count: 0,
        }
    }

    /// The format that was named or detected.
    pub fn format(&self) -> Format {
        self.format
    }

    /// Has [`Reader::follow`] recognise words that this encoding garbled in the other file.
    pub(crate) fn beside_encoding(self, encoding: Encoding) -> Self {
        Self { encoding, ..self }
    }

    /// The encoding that may be to blame if words do not line up.
    pub(super) fn encoding(&self) -> Encoding {
        self.encoding
    }

    /// The next sentence, or `None` at the end of the file. A failed parse has no tokens.
    ///
    /// The sentence may be edited, but not replaced as a whole: see [`Sentence::clone`].
    pub fn next_sentence(&mut self) -> Result<Option<&mut Sentence>> {
        let found = self.advance(|_| ())?;
        Ok(found.then(|| self.current_mut()))
    }

    /// Moves to the next sentence, and passes any header or comments on the way to `on_comments`.
    pub(crate) fn advance(&mut self, mut on_comments: impl FnMut(&Sentence)) -> Result<bool> {
        loop {
            while let Some(block) = &mut self.block
                && let Some(skeleton) = block.skeletons.next()
            {
                block.sentences.select(skeleton?);
                let sentence = &block.sentences.current;
                if !sentence.is_only_comments() {
                    self.count += 1;
                    return Ok(true);
                }
                on_comments(sentence);
            }
            self.block = self.blocks.next().transpose()?;
            if self.block.is_none() {
                return Ok(false);
            }
        }
    }

    /// The sentence that `advance` found.
    pub(crate) fn current(&self) -> &Sentence {
        let block = self.block.as_ref().expect("`advance` found a sentence");
        &block.sentences.current
    }

    pub(crate) fn current_mut(&mut self) -> &mut Sentence {
        let block = self.block.as_mut().expect("`advance` found a sentence");
        &mut block.sentences.current
    }

    /// The file and line where the latest sentence begins, or just the file if there is none.
    pub fn place(&self) -> Place {
        match &self.block {
            Some(block) => block.sentences.place(),
            None => self.file.clone(),
        }
    }

    /// The number of sentences read so far.
    pub fn count(&self) -> u64 {
        self.count
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[should_panic(expected = "edit it in place")]
    fn replacing_a_lent_sentence_does_not_lose_the_next_in_silence() {
        let mut reader = Reader::open(&Source::memory("a b\nc d\n")).unwrap();
        let sentence = reader.next_sentence().unwrap().unwrap();
        *sentence = sentence.clone();
        let _ = reader.next_sentence();
    }
}
