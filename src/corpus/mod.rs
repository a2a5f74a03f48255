//! Corpora: sentences in files or in memory, which are read in parallel as word numbers.

mod chunk;
mod encoder;
mod vocabulary;

pub(crate) use vocabulary::Tally;
pub use vocabulary::Vocabulary;

use crate::format::Blocks;
use crate::key::MorphUsage;
use crate::parallel::for_each_ordered;
use crate::progress::{Observer, Reporter, Stage};
use crate::words::WordStream;
use crate::{Error, Key, Result, Sentence, Source};
use chunk::{Chunk, Chunks};
use encoder::Encoder;
use std::sync::{Arc, Mutex, PoisonError};

/// The number that stands for a sentence's end. Words are numbered from 1.
pub(crate) const BOUNDARY: u32 = 0;

/// Sentences to learn from. They are read once, in bounded memory and on all cores.
///
/// Any sentences of words convert into a corpus, so `Counts::of(&sentences, key)` needs no more.
///
/// ```
/// use wordkin::{Corpus, Counts, Key, Source};
///
/// let text = "the dog barks\nthe cat sleeps\n";
/// let from_words = Counts::of(text.lines().map(str::split_whitespace), Key::form())?;
/// let from_files = Counts::of(Corpus::files([Source::memory(text)]), Key::form())?;
/// assert_eq!(from_words, from_files);
/// # Ok::<(), wordkin::Error>(())
/// ```
pub struct Corpus<'a> {
    input: Input<'a>,
    pub(crate) is_stream: bool,
    pub(crate) is_sample: bool,
    counts_capitals: bool,
    pub(crate) reporter: Reporter,
}

enum Input<'a> {
    Files(Vec<Source>),
    Memory(Chunks<'a>),
}

/// A stretch of a corpus.
pub(crate) struct Piece {
    /// Word numbers, with [`BOUNDARY`] behind each sentence.
    pub numbers: Vec<u32>,
    pub starts_file: bool,
}

impl<'a> Corpus<'a> {
    /// Text or treebanks, given as paths or as [`Source`]s. For counting, any may be a count file.
    pub fn files(files: impl IntoIterator<Item = impl Into<Source>>) -> Self {
        Self::new(Input::Files(files.into_iter().map(Into::into).collect()))
    }

    /// Sentences of words from an iterator that can fail. The first error ends the work.
    pub fn fallible<S: IntoIterator<Item: AsRef<str>>, E: Into<Error>>(
        sentences: impl IntoIterator<Item = Result<S, E>, IntoIter: Send + 'a>,
    ) -> Self {
        let sentences = sentences.into_iter().map(|item| item.map_err(Into::into));
        Self::new(Input::Memory(chunk::of_words(sentences)))
    }

    /// Sentences with lemmas, tags or morphology, for a key that reads those.
    pub fn annotated(
        sentences: impl IntoIterator<Item = &'a Sentence, IntoIter: Send + 'a>,
    ) -> Self {
        Self::new(Input::Memory(chunk::of_sentences(sentences.into_iter())))
    }

    fn new(input: Input<'a>) -> Self {
        Self {
            input,
            is_stream: false,
            is_sample: false,
            counts_capitals: true,
            reporter: Reporter::default(),
        }
    }

    /// Says whether bigrams run across the sentence ends within a file, as in wcluster.
    ///
    /// By default they do not, and the sentence boundary is a context of its own.
    pub fn stream(self, is_stream: bool) -> Self {
        Self { is_stream, ..self }
    }

    /// Says whether this is only a shard or a sample, to which a rule for morphology need not
    /// apply.
    pub fn sample(self, is_sample: bool) -> Self {
        Self { is_sample, ..self }
    }

    /// Says whether counts under a lower-cased key record how often each word had a capital.
    ///
    /// By default they do, for [`Exchange::spelling`](crate::Exchange::spelling). Count files among
    /// the corpus's files decide this for themselves.
    pub fn capitals(self, counts_capitals: bool) -> Self {
        Self {
            counts_capitals,
            ..self
        }
    }

    /// Reports the reading to an observer.
    pub fn observed_by(self, observer: Arc<dyn Observer>) -> Self {
        Self {
            reporter: Reporter::new(observer),
            ..self
        }
    }

    /// The files, of which a corpus in memory has none.
    pub(crate) fn sources(&self) -> &[Source] {
        match &self.input {
            Input::Files(sources) => sources,
            Input::Memory(_) => &[],
        }
    }

    /// Whether its counts under this key will record capitals.
    pub(crate) fn records_capitals(&self, key: &Key) -> bool {
        self.counts_capitals && key.hides_capitals()
    }

    /// Whether nothing is left to read.
    pub(crate) fn is_empty(&self) -> bool {
        matches!(&self.input, Input::Files(sources) if sources.is_empty())
    }

    /// Removes and returns the files that are `wanted`.
    pub(crate) fn take_files(&mut self, wanted: impl Fn(&Source) -> bool) -> Vec<Source> {
        match &mut self.input {
            Input::Files(sources) => sources.extract_if(.., |source| wanted(source)).collect(),
            Input::Memory(_) => Vec::new(),
        }
    }

    /// Runs `work` on every piece in parallel, and then `consume` on each in order.
    ///
    /// Returns the words with their counts, and each thread's state.
    pub(crate) fn encode<State: Send>(
        self,
        key: &Key,
        new_state: impl Fn() -> State + Sync,
        work: impl Fn(&mut State, &mut Piece) + Sync,
        mut consume: impl FnMut(&mut State, Piece) -> Result<()> + Send,
    ) -> Result<(Tally, Vec<State>)> {
        let rules = if self.is_sample { &[] } else { &key.morph[..] };
        let mut usage = MorphUsage::of(rules, key.morph_tag);
        let counts_capitals = self.records_capitals(key);
        let shared_words = Mutex::new(WordStream::default());
        let threads = for_each_ordered(
            self.into_chunks()?,
            || (Encoder::new(key, usage.clone()), new_state()),
            |(encoder, state), chunk| {
                let mut piece = encoder.encode(chunk, &shared_words)?;
                work(state, &mut piece);
                Ok(piece)
            },
            |(_, state), piece| consume(state, piece),
        )?;

        let words = shared_words
            .into_inner()
            .unwrap_or_else(PoisonError::into_inner);
        let mut tally = Tally::of(words.into_set(), counts_capitals);
        let mut states = Vec::new();
        for (encoder, state) in threads {
            encoder.finish(&mut tally, &mut usage);
            states.push(state);
        }
        if !tally.is_empty() {
            usage.ensure_all_applied()?;
        }
        Ok((tally, states))
    }

    fn into_chunks(self) -> Result<Box<dyn Iterator<Item = Result<Chunk<'a>>> + Send + 'a>> {
        match self.input {
            Input::Files(sources) => {
                let sources = Source::metered(&sources, &self.reporter, Stage::Reading)?;
                let blocks = Blocks::of_all(sources, true);
                Ok(Box::new(blocks.map(|block| block.map(Chunk::Block))))
            }
            Input::Memory(chunks) => {
                let meter = self.reporter.start(Stage::Reading, None);
                Ok(Box::new(chunks.map(move |chunk| {
                    let chunk = chunk?;
                    meter.advance(chunk.bytes() as u64)?;
                    Ok(chunk)
                })))
            }
        }
    }
}

/// Sentences of words, such as a `&Vec<Vec<String>>` or an iterator that makes them one by one.
///
/// A sentence is never cloned. The bound keeps out `io::Result<String>`, which is iterable too, and
/// would pass for a sentence of one word. For such an iterator there is [`Corpus::fallible`].
///
/// ```compile_fail,E0277
/// use std::io::BufRead;
/// let corpus = wordkin::Corpus::from(b"the dog barks\n".lines());
/// ```
impl<'a, I> From<I> for Corpus<'a>
where
    I: IntoIterator<IntoIter: Send + 'a, Item: IntoIterator<Item: AsRef<str>> + Clone + 'a>,
{
    fn from(sentences: I) -> Self {
        Self::new(Input::Memory(chunk::of_words(
            sentences.into_iter().map(Ok),
        )))
    }
}
