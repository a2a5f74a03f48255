//! The parts of a corpus that threads take in turn.

use crate::format::{Block, Sentences};
use crate::limits::MAX_TOKEN_BYTES;
use crate::words::Words;
use crate::{Column, Error, Result, Sentence, invalid};

/// Sentences in memory are handed out about this many words at a time, as a block of text has.
const CHUNK_WORDS: usize = 1 << 14;

pub(super) type Chunks<'a> = Box<dyn Iterator<Item = Result<Chunk<'a>>> + Send + 'a>;

pub(super) enum Chunk<'a> {
    Block(Block),
    Words {
        /// The number of the first sentence, counted from 1.
        first: usize,
        words: Words,
        /// For each sentence, the number of words up to its end.
        ends: Vec<usize>,
    },
    Sentences {
        first: usize,
        sentences: Vec<&'a Sentence>,
    },
}

pub(super) fn of_words<'a>(
    sentences: impl Iterator<Item = Result<impl IntoIterator<Item: AsRef<str>>>> + Send + 'a,
) -> Chunks<'a> {
    let mut sentences = sentences.fuse();
    let mut taken = 0;
    Box::new(std::iter::from_fn(move || {
        let first = taken + 1;
        let mut words = Words::default();
        let mut ends = Vec::new();
        while words.len() + ends.len() < CHUNK_WORDS
            && let Some(sentence) = sentences.next()
        {
            taken += 1;
            let sentence = match sentence {
                Ok(sentence) => sentence,
                Err(error) => return Some(Err(error.at(format!("sentence {taken}")))),
            };
            for word in sentence {
                words.push(word.as_ref());
            }
            ends.push(words.len());
        }
        (!ends.is_empty()).then_some(Ok(Chunk::Words { first, words, ends }))
    }))
}

pub(super) fn of_sentences<'a>(all: impl Iterator<Item = &'a Sentence> + Send + 'a) -> Chunks<'a> {
    let mut all = all.fuse();
    let mut taken = 0;
    Box::new(std::iter::from_fn(move || {
        let mut sentences = Vec::new();
        let mut words = 0;
        while words + sentences.len() < CHUNK_WORDS
            && let Some(sentence) = all.next()
        {
            words += sentence.len();
            sentences.push(sentence);
        }
        let first = taken + 1;
        taken += sentences.len();
        (!sentences.is_empty()).then_some(Ok(Chunk::Sentences { first, sentences }))
    }))
}

impl Chunk<'_> {
    /// The size of the text.
    pub fn bytes(&self) -> usize {
        match self {
            Self::Block(block) => block.bytes.len(),
            Self::Words { words, .. } => words.view().text.len(),
            Self::Sentences { sentences, .. } => {
                let forms = sentences
                    .iter()
                    .flat_map(|sentence| sentence.original_forms());
                forms.map(str::len).sum()
            }
        }
    }

    pub fn starts_file(&self) -> bool {
        matches!(self, Self::Block(block) if block.starts_file)
    }

    /// Visits each sentence, and adds its place to any error.
    #[inline(always)]
    pub fn for_each_sentence(self, mut visit: impl FnMut(&Sentence) -> Result<()>) -> Result<()> {
        match self {
            Self::Block(block) => {
                let mut sentences = Sentences::new(block)?;
                while sentences.advance()? {
                    visit(&sentences.current).map_err(|error| error.at(sentences.place()))?;
                }
            }
            Self::Words { first, words, ends } => {
                let mut sentence = Sentence::default();
                let mut start = 0;
                for (end, number) in ends.into_iter().zip(first..) {
                    let forms = (start..end).map(|index| words.get(index));
                    sentence.refill(std::iter::once((Column::Form, forms)))?;
                    visit_checked(&sentence, number, &mut visit)?;
                    start = end;
                }
            }
            Self::Sentences { first, sentences } => {
                for (sentence, number) in sentences.into_iter().zip(first..) {
                    if sentence.has_edits() {
                        let mut copy = sentence.clone();
                        copy.take_edits_as_input();
                        visit_checked(&copy, number, &mut visit)?;
                    } else {
                        visit_checked(sentence, number, &mut visit)?;
                    }
                }
            }
        }
        Ok(())
    }
}

/// Visits a sentence from memory, whose words no reader has checked.
fn visit_checked(
    sentence: &Sentence,
    number: usize,
    visit: &mut impl FnMut(&Sentence) -> Result<()>,
) -> Result<()> {
    check_words(sentence)
        .and_then(|()| visit(sentence))
        .map_err(|error| error.at(format!("sentence {number}")))
}

fn check_words(sentence: &Sentence) -> Result<()> {
    for token in sentence.tokens() {
        let word = sentence.original_form(token);
        let number = token + 1;
        if word.is_empty() {
            return Err(invalid!("word {number} is empty; leave it out"));
        }
        if word.contains('\0') {
            return Err(invalid!("word {number} has a NUL character; leave it out"));
        }
        if word.len() > MAX_TOKEN_BYTES {
            let cause = format!("word {number} is longer than the limit of 1 MiB");
            return Err(Error::limit(cause, "leave it out"));
        }
    }
    Ok(())
}
