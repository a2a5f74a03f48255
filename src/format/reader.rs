//! Reads a file sentence by sentence, alone or in step with others.

use super::ahead::read_ahead;
use super::{Blocks, Format, Sentences};
use crate::io::{Encoding, Source};
use crate::sentence::{Sentence, Skeleton};
use crate::{Place, Result};

type Skeletons = std::vec::IntoIter<Result<Skeleton>>;
type Parsed = (Skeletons, Sentences);

/// The sentences of a file, one at a time.
pub struct Reader {
    blocks: Box<dyn Iterator<Item = Result<Parsed>> + Send>,
    format: Format,
    sentences: Option<Sentences>,
    skeletons: Skeletons,
    file: Place,
    encoding: Encoding,
    count: u64,
}

impl Reader {
    /// Opens a source.
    pub fn open(source: &Source) -> Result<Self> {
        Self::new(source, false)
    }

    /// Like [`Reader::open`], for a job that reads the source more than once.
    pub(crate) fn open_again(source: &Source) -> Result<Self> {
        if !source.can_reopen() {
            let error = crate::invalid!(
                "this input is read twice, so it cannot be a pipe; save it as a file first"
            );
            return Err(error.at(source.place()));
        }
        Self::open(source)
    }

    /// Like [`Reader::open`], but a very long line of text may come in several parts.
    pub(crate) fn of_corpus(source: &Source) -> Result<Self> {
        Self::new(source, true)
    }

    fn new(source: &Source, cuts_lines: bool) -> Result<Self> {
        let blocks = Blocks::open(source)?.cutting_lines(cuts_lines);
        let format = blocks.dialect().format;
        let parse = |mut sentences: Sentences| (sentences.read_all().into_iter(), sentences);
        let blocks = read_ahead(blocks.map(move |block| Sentences::new(block?).map(parse)));
        Ok(Self {
            blocks,
            format,
            sentences: None,
            skeletons: Skeletons::default(),
            file: source.place(),
            encoding: source.encoding(),
            count: 0,
        })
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

    /// The next sentence.
    pub fn next_sentence(&mut self) -> Result<Option<&mut Sentence>> {
        Ok(self.advance(|_| ())?.then(|| self.current_mut()))
    }

    /// Moves to the next sentence, and passes any header or comments on the way to `filler`.
    pub(crate) fn advance(&mut self, mut filler: impl FnMut(&Sentence)) -> Result<bool> {
        loop {
            while let Some(sentences) = &mut self.sentences
                && let Some(skeleton) = self.skeletons.next()
            {
                *sentences.current.start_next().1 = skeleton?;
                sentences.current.read_label_annotations();
                if !sentences.current.is_filler() {
                    self.count += 1;
                    return Ok(true);
                }
                filler(&sentences.current);
            }
            let Some((skeletons, sentences)) = self.blocks.next().transpose()? else {
                self.sentences = None;
                return Ok(false);
            };
            (self.skeletons, self.sentences) = (skeletons, Some(sentences));
        }
    }

    /// The sentence that `advance` found.
    pub(crate) fn current(&self) -> &Sentence {
        &self
            .sentences
            .as_ref()
            .expect("`advance` found a sentence")
            .current
    }

    pub(crate) fn current_mut(&mut self) -> &mut Sentence {
        &mut self
            .sentences
            .as_mut()
            .expect("`advance` found a sentence")
            .current
    }

    /// Where the current sentence begins, or just the file at its end.
    pub fn place(&self) -> Place {
        self.sentences
            .as_ref()
            .map_or_else(|| self.file.clone(), Sentences::place)
    }

    /// The number of sentences read so far.
    pub fn count(&self) -> u64 {
        self.count
    }
}
