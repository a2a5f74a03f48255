//! Turns sentences into word numbers.
//!
//! Each thread numbers the spellings that it meets, which needs no lock. Only a new spelling is
//! made into a key, and is given the number that all threads share for that key.

use super::chunk::Chunk;
use super::{BOUNDARY, Piece, Tally};
use crate::key::{MorphUsage, has_capital};
use crate::words::WordStream;
use crate::{Key, Result, Sentence};
use std::sync::{Mutex, PoisonError};

/// One thread's numbering of spellings.
pub(super) struct Encoder<'a> {
    key: &'a Key,
    spellings: WordStream,
    /// What is known of each spelling, by its number.
    seen: Vec<Spelling>,
    buffer: String,
    usage: MorphUsage<'a>,
}

struct Spelling {
    /// The shared number of its key.
    word: u32,
    has_capital: bool,
    count: u64,
}

impl<'a> Encoder<'a> {
    pub fn new(key: &'a Key, usage: MorphUsage<'a>) -> Self {
        Self {
            key,
            spellings: WordStream::default(),
            seen: Vec::new(),
            buffer: String::new(),
            usage,
        }
    }

    pub fn encode(&mut self, chunk: Chunk<'_>, shared_words: &Mutex<WordStream>) -> Result<Piece> {
        let starts_file = chunk.starts_file();
        let mut numbers = Vec::with_capacity(chunk.bytes() / 4);
        let mut ends = Vec::new();
        chunk.for_each_sentence(
            #[inline(always)]
            |sentence| self.push_sentence(sentence, &mut numbers, &mut ends),
        )?;
        self.share_new_spellings(&mut numbers, shared_words);
        self.count_and_renumber(&mut numbers, &ends);
        Ok(Piece {
            numbers,
            starts_file,
        })
    }

    /// Appends the numbers of a sentence's spellings, and a place for its end.
    #[inline(always)]
    fn push_sentence(
        &mut self,
        sentence: &Sentence,
        numbers: &mut Vec<u32>,
        ends: &mut Vec<usize>,
    ) -> Result<()> {
        let block = sentence.block();
        let start = numbers.len();
        self.key.for_each_in(
            sentence,
            &mut self.buffer,
            #[inline(always)]
            |spelling| self.spellings.push(spelling, block, numbers),
        )?;
        self.usage.watch(sentence);
        // A chunk's first sentence may be the end of a long line whose words were in the last
        // chunk.
        let may_have_words = numbers.len() > start || start == 0;
        if may_have_words && !sentence.is_unfinished() {
            ends.push(numbers.len());
            numbers.push(0);
        }
        Ok(())
    }

    fn share_new_spellings(&mut self, numbers: &mut [u32], shared_words: &Mutex<WordStream>) {
        let spellings = self.spellings.flush(numbers);
        let mut indices = Vec::new();
        let mut shared_words = shared_words.lock().unwrap_or_else(PoisonError::into_inner);
        for new in self.seen.len()..spellings.len() {
            let key = self.key.of_spelling(spellings.get(new), &mut self.buffer);
            shared_words.push(&key, "", &mut indices);
        }
        shared_words.flush(&mut indices);
        drop(shared_words);
        for (index, new) in indices.iter().zip(self.seen.len()..) {
            self.seen.push(Spelling {
                word: index + 1,
                has_capital: has_capital(spellings.get(new)),
                count: 0,
            });
        }
    }

    /// Counts the spellings, and puts the shared numbers in place of theirs.
    fn count_and_renumber(&mut self, numbers: &mut [u32], ends: &[usize]) {
        if let Some(first) = self.seen.first_mut() {
            // Sentence ends pass for the first spelling, which keeps a branch out of the loop.
            first.count = first.count.wrapping_sub(ends.len() as u64);
            for number in numbers.iter_mut() {
                let spelling = &mut self.seen[*number as usize];
                spelling.count = spelling.count.wrapping_add(1);
                *number = spelling.word;
            }
        }
        for &end in ends {
            numbers[end] = BOUNDARY;
        }
    }

    /// Adds what this thread has met to what the others have.
    pub fn finish(self, tally: &mut Tally, usage: &mut MorphUsage<'a>) {
        for spelling in &self.seen {
            tally.add_to(spelling.word, spelling.count);
            if spelling.has_capital {
                tally.add_capitals(spelling.word, spelling.count);
            }
        }
        usage.join(&self.usage);
    }
}
