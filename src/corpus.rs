//! Corpora: files of sentences, read in parallel as a stream of word numbers.

use crate::Error;
use crate::format::{Blocks, ReadOptions, Sentences};
use crate::io::Source;
use crate::key::{Key, KeyOptions, MorphUsage};
use crate::parallel::for_each_ordered;
use crate::words::{WordSet, WordStream, Words};
use crate::{Result, invalid};
use rayon::slice::ParallelSliceMut;
use std::cmp::Reverse;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

/// The number that stands for a sentence's end. Words are numbered from 1.
pub(crate) const BOUNDARY: u32 = 0;

/// Files to learn from, and how their tokens become words.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(about = None, long_about = None)]
pub struct Corpus {
    /// Tokenised text or treebanks, plain or compressed; - is standard input
    #[arg(id = "corpus", value_name = "CORPUS")]
    pub files: Vec<PathBuf>,
    /// How to read them.
    #[command(flatten)]
    pub read: ReadOptions,
    /// How tokens become words.
    #[command(flatten)]
    pub key: KeyOptions,
    /// Whether this is only a shard or a sample, in which a rule for morphology need not apply.
    #[arg(skip)]
    pub is_sample: bool,
}

/// A stretch of a corpus.
pub(crate) struct Piece {
    /// Word numbers, with [`BOUNDARY`] behind each sentence.
    pub numbers: Vec<u32>,
    pub starts_file: bool,
}

/// Words with their counts, numbered in the order that threads happened to meet them.
#[derive(Default)]
pub(crate) struct Tally {
    words: WordSet,
    /// By number.
    counts: Vec<u64>,
}

/// Words by falling count and then by bytes, an order that depends on neither threads nor the order of files.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Vocabulary {
    /// The words.
    pub words: Words,
    /// Their counts.
    pub counts: Vec<u64>,
}

struct Encoder<'a> {
    /// This thread's own numbering of spellings, which needs no lock.
    spellings: WordStream,
    /// For each spelling, its word's common number and its count.
    seen: Vec<(u32, u64)>,
    key: String,
    usage: MorphUsage<'a>,
}

impl Corpus {
    /// Fails if no file was named.
    pub(crate) fn ensure_named(&self) -> Result<()> {
        if self.files.is_empty() {
            Err(invalid!(
                "name at least one corpus file, or - for standard input"
            ))
        } else {
            Ok(())
        }
    }

    /// Runs `work` on every piece in parallel, and then `consume` on each in order.
    pub(crate) fn encode<State: Send>(
        &self,
        key: &Key,
        new_state: impl Fn() -> State + Sync,
        work: impl Fn(&mut State, &mut Piece) + Sync,
        mut consume: impl FnMut(&mut State, Piece) -> Result<()> + Send,
    ) -> Result<(Tally, Vec<State>)> {
        let sources = Source::with_progress(&self.files, self.read.encoding, "reading")?;
        let common = Mutex::new(WordStream::default());
        let mut usage =
            MorphUsage::of(if self.is_sample { &[] } else { &key.morph }, key.morph_tag);
        let workers = for_each_ordered(
            Blocks::of_all(sources, self.read.format(), true),
            || (Encoder::new(usage.clone()), new_state()),
            |(encoder, state), block| {
                let mut piece = Piece {
                    numbers: Vec::with_capacity(block.bytes.len() / 4),
                    starts_file: block.starts_file,
                };
                encoder.encode(Sentences::new(block)?, key, &common, &mut piece.numbers)?;
                work(state, &mut piece);
                Ok(piece)
            },
            |(_, state), piece| consume(state, piece),
        )?;
        let words = common
            .into_inner()
            .unwrap_or_else(PoisonError::into_inner)
            .into_set();
        let mut counts = vec![0; words.words().len() + 1];
        for (encoder, _) in &workers {
            encoder
                .seen
                .iter()
                .for_each(|&(number, count)| counts[number as usize] += count);
            usage.join(&encoder.usage);
        }
        if !words.words().is_empty() {
            usage.ensure_all_applied()?;
        }
        Ok((
            Tally { words, counts },
            workers.into_iter().map(|(_, state)| state).collect(),
        ))
    }
}

impl<'a> Encoder<'a> {
    fn new(usage: MorphUsage<'a>) -> Self {
        Self {
            spellings: WordStream::default(),
            seen: Vec::new(),
            key: String::new(),
            usage,
        }
    }

    fn encode(
        &mut self,
        mut sentences: Sentences,
        key: &Key,
        common: &Mutex<WordStream>,
        out: &mut Vec<u32>,
    ) -> Result<()> {
        let mut ends = Vec::new();
        while sentences.advance()? {
            let (block, start) = (sentences.current.block(), out.len());
            let pushed = key.for_each_in(
                &sentences.current,
                &mut self.key,
                #[inline(always)]
                |spelling| self.spellings.push(spelling, block, out),
            );
            pushed.map_err(|error| error.at(sentences.place()))?;
            self.usage.watch(&sentences.current);
            if !sentences.current.is_unfinished() && (out.len() > start || start == 0) {
                ends.push(out.len());
                out.push(0);
            }
        }
        let spellings = self.spellings.settle(out);
        let (mut common, mut numbers) = (
            common.lock().unwrap_or_else(PoisonError::into_inner),
            Vec::new(),
        );
        (self.seen.len()..spellings.len()).for_each(|new| {
            common.push(
                &key.of_spelling(spellings.get(new), &mut self.key),
                "",
                &mut numbers,
            )
        });
        common.settle(&mut numbers);
        drop(common);
        self.seen
            .extend(numbers.iter().map(|number| (number + 1, 0)));
        if let Some((_, count)) = self.seen.first_mut() {
            // Sentence ends stand in as the first spelling, which keeps a branch out of the loop.
            *count = count.wrapping_sub(ends.len() as u64);
            for spelling in out.iter_mut() {
                let (number, count) = &mut self.seen[*spelling as usize];
                (*spelling, *count) = (*number, count.wrapping_add(1));
            }
        }
        ends.into_iter().for_each(|end| out[end] = BOUNDARY);
        Ok(())
    }
}

impl Tally {
    /// Adds to a word's count, and returns its number.
    pub fn add(&mut self, word: &str, count: u64) -> u32 {
        let number = self.words.intern(word) + 1;
        self.counts.resize(self.words.words().len() + 1, 0);
        self.counts[number as usize] = self.counts[number as usize].saturating_add(count);
        number
    }

    /// Raises each word's count to at least `least[its number]`.
    pub fn raise(&mut self, least: impl Iterator<Item = u64>) {
        self.counts
            .iter_mut()
            .zip(least)
            .for_each(|(count, least)| *count = least.max(*count));
    }

    /// The vocabulary, and for each old number the new one: [`BOUNDARY`], or the word's place from 1.
    pub fn ranked(self) -> (Vocabulary, Vec<u32>) {
        let words = self.words.into_words();
        // Comparing the first bytes as a number spares most look-ups of the words themselves.
        let start = |word: &str| {
            word.bytes()
                .chain([0; 8])
                .take(8)
                .fold(0, |start, byte| start << 8 | u64::from(byte))
        };
        let entry = |(index, word)| (Reverse(self.counts[index + 1]), start(word), index);
        let mut order: Vec<(Reverse<u64>, u64, usize)> =
            words.iter().enumerate().map(entry).collect();
        order.par_sort_unstable_by(|a, b| {
            (a.0, a.1)
                .cmp(&(b.0, b.1))
                .then_with(|| words.get(a.2).cmp(words.get(b.2)))
        });
        let mut renumbered = vec![BOUNDARY; words.len() + 1];
        order
            .iter()
            .zip(1..)
            .for_each(|(&(.., index), place)| renumbered[index + 1] = place);
        let counts = order.iter().map(|&(Reverse(count), ..)| count).collect();
        (
            Vocabulary {
                words: order.iter().map(|&(.., index)| words.get(index)).collect(),
                counts,
            },
            renumbered,
        )
    }
}

impl Vocabulary {
    /// Fails if there are no words.
    pub fn ensure_has_words(&self) -> Result<()> {
        if self.words.is_empty() {
            Err(Error::NoWords)
        } else {
            Ok(())
        }
    }

    /// The words that occur at least `min_count` times, of which there must be one.
    pub fn frequent(&self, min_count: u64) -> Result<Self> {
        self.ensure_has_words()?;
        match self.counts.partition_point(|&count| count >= min_count) {
            0 => Err(Error::MinCountTooHigh {
                min_count,
                highest: self.counts[0],
            }),
            kept => Ok(Self {
                words: self.words.iter().take(kept).collect(),
                counts: self.counts[..kept].to_vec(),
            }),
        }
    }
}
