//! A hash index over a list of words.

use super::{Words, WordsView};
use bytemuck::{Pod, Zeroable};

/// An entry of an open-addressed index. Most words fit in `head`, so finding them touches nothing else.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Slot {
    head: u64,
    /// Three more bytes of the word, under its length plus one. Zero in an empty slot.
    neck: u32,
    word: u32,
}

const INLINE_BYTES: usize = 11;
/// The lowest bytes, by their number.
const MASKS: [u128; INLINE_BYTES + 1] = {
    let (mut masks, mut length) = ([0; INLINE_BYTES + 1], 1);
    while length <= INLINE_BYTES {
        (masks[length], length) = (masks[length - 1] << 8 | 0xff, length + 1);
    }
    masks
};

/// What an index needs of a word. This hash and the search below are part of the table format.
#[derive(Clone, Copy, Default)]
pub(crate) struct Query {
    head: u64,
    neck: u32,
    hash: u64,
}

impl Query {
    pub fn new(word: &str) -> Self {
        Self::within(word, "")
    }

    /// For a word that may be part of `text`. Loading past its end and masking beats branching on its length.
    #[inline(always)]
    pub fn within(word: &str, text: &str) -> Self {
        Self::of(word, opening(word, text))
    }

    /// The same with ASCII letters in lower case. It is of use only if it is whole.
    #[inline(always)]
    pub fn lowercase_within(word: &str, text: &str) -> Self {
        Self::of(
            word,
            opening(word, text).map(|byte| byte.to_ascii_lowercase()),
        )
    }

    #[inline(always)]
    fn of(word: &str, opening: [u8; 16]) -> Self {
        let bytes = u128::from_le_bytes(opening) & MASKS[word.len().min(INLINE_BYTES)];
        let (head, neck) = (
            bytes as u64,
            (bytes >> 64) as u32 | (word.len().min(254) as u32 + 1) << 24,
        );
        let hash = match word.len() {
            ..=INLINE_BYTES => {
                let product = u128::from(head ^ 0x243f_6a88_85a3_08d3)
                    * u128::from(u64::from(neck) ^ 0x9e37_79b9_7f4a_7c15);
                (product as u64 ^ (product >> 64) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15)
            }
            _ => xxhash_rust::xxh3::xxh3_64(word.as_bytes()),
        };
        Self { head, neck, hash }
    }

    /// Whether the query holds all of its word.
    #[inline(always)]
    pub fn is_whole(&self) -> bool {
        self.neck >> 24 <= INLINE_BYTES as u32 + 1
    }

    /// The word of a whole query.
    fn word<'a>(&self, room: &'a mut [u8; 16]) -> &'a str {
        *room = (u128::from(self.head) | u128::from(self.neck) << 64).to_le_bytes();
        std::str::from_utf8(&room[..(self.neck >> 24) as usize - 1]).unwrap_or_default()
    }

    /// Whether the word of a whole query is all ASCII.
    #[inline(always)]
    pub fn is_ascii(&self) -> bool {
        (self.head | u64::from(self.neck)) & 0x8080_8080_8080_8080 == 0
    }

    #[inline(always)]
    pub fn first_byte(&self) -> u8 {
        self.head as u8
    }

    #[inline(always)]
    pub fn prefetch(&self, slots: &[Slot]) {
        crate::simd::prefetch(slots.as_ptr().wrapping_add(self.home(slots)));
    }

    #[inline(always)]
    fn home(&self, slots: &[Slot]) -> usize {
        ((u128::from(self.hash) * slots.len() as u128) >> 64) as usize
    }

    /// The index of `word` among `words`, or else the empty slot where it belongs. A whole query ignores `word`.
    #[inline(always)]
    pub fn find(&self, word: &str, slots: &[Slot], words: WordsView<'_>) -> Result<u32, usize> {
        let mut place = self.home(slots);
        for _ in 0..slots.len() {
            let Slot {
                head,
                neck,
                word: index,
            } = slots[place];
            if (head == self.head) & (neck == self.neck)
                && (self.is_whole() || words.bytes(index as usize) == word.as_bytes())
            {
                return Ok(index);
            } else if neck == 0 {
                break;
            }
            place = if place + 1 == slots.len() {
                0
            } else {
                place + 1
            };
        }
        Err(place)
    }

    fn slot(&self, word: usize) -> Slot {
        Slot {
            head: self.head,
            neck: self.neck,
            word: word as u32,
        }
    }
}

/// Sixteen bytes that begin as the word does.
#[inline(always)]
fn opening(word: &str, text: &str) -> [u8; 16] {
    #[inline(never)]
    fn copied(word: &[u8]) -> [u8; 16] {
        let (mut bytes, length) = ([0; 16], word.len().min(16));
        bytes[..length].copy_from_slice(&word[..length]);
        bytes
    }
    let offset = word.as_ptr().addr().wrapping_sub(text.as_ptr().addr());
    let ahead = text.as_bytes().get(offset..).and_then(<[u8]>::first_chunk);
    ahead.copied().unwrap_or_else(|| copied(word.as_bytes()))
}

/// An index with room for `capacity` words. Earlier words get the shorter searches.
pub(crate) fn index(words: &Words, capacity: usize) -> Vec<Slot> {
    let mut slots: Vec<Slot> = bytemuck::zeroed_vec(capacity + capacity / 2 + 1);
    for (index, word) in words.iter().enumerate() {
        let query = Query::within(word, &words.text);
        if let Err(place) = query.find(word, &slots, words.view()) {
            slots[place] = query.slot(index);
        }
    }
    slots
}

/// A growing set of words, numbered from 0 in the order that they came.
#[derive(Debug, Default)]
pub(crate) struct WordSet {
    words: Words,
    slots: Vec<Slot>,
}

impl WordSet {
    pub fn get(&self, word: &str) -> Option<u32> {
        Query::new(word)
            .find(word, &self.slots, self.words.view())
            .ok()
    }

    /// The word's number, which is the old length for a new word.
    pub fn intern(&mut self, word: &str) -> u32 {
        self.intern_within(word, "")
    }

    /// See [`Query::within`].
    #[inline(always)]
    pub fn intern_within(&mut self, word: &str, text: &str) -> u32 {
        let query = Query::within(word, text);
        query
            .find(word, &self.slots, self.words.view())
            .unwrap_or_else(|place| self.insert(word, place, query))
    }

    #[inline(never)]
    fn insert(&mut self, word: &str, place: usize, query: Query) -> u32 {
        let number = self.words.len();
        self.words.push(word);
        if 5 * self.words.len() > 3 * self.slots.len() {
            self.slots = index(&self.words, 3 * self.words.len());
        } else {
            self.slots[place] = query.slot(number);
        }
        number as u32
    }

    pub fn words(&self) -> &Words {
        &self.words
    }

    pub fn into_words(self) -> Words {
        self.words
    }
}

/// Numbers a stream of words. Short ones wait in a queue while their slots are fetched from memory.
#[derive(Default)]
pub(crate) struct WordStream {
    set: WordSet,
    /// Each waiting query, with its place among the numbers.
    waiting: Vec<(Query, usize)>,
}

impl WordStream {
    /// Appends the word's number, which is right only after [`WordStream::settle`]. See [`Query::within`] for `text`.
    #[inline(always)]
    pub fn push(&mut self, word: &str, text: &str, numbers: &mut Vec<u32>) {
        let query = Query::within(word, text);
        if !query.is_whole() {
            return numbers.push(self.set.intern(word));
        }
        query.prefetch(&self.set.slots);
        self.waiting.push((query, numbers.len()));
        numbers.push(0);
        if self.waiting.len() == 128 {
            self.settle(numbers);
        }
    }

    /// Fills in the numbers that are still owed, and returns every word so far.
    #[inline(never)]
    pub fn settle(&mut self, numbers: &mut [u32]) -> &Words {
        for (query, place) in self.waiting.drain(..) {
            numbers[place] = query
                .find("", &self.set.slots, self.set.words.view())
                .unwrap_or_else(|vacancy| {
                    self.set.insert(query.word(&mut [0; 16]), vacancy, query)
                });
        }
        &self.set.words
    }

    pub fn into_set(self) -> WordSet {
        self.set
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use std::collections::HashMap;

    proptest! {
        #![proptest_config(crate::testing::seeded(50))]
        #[test]
        fn the_set_agrees_with_a_hash_map(words in prop::collection::vec("(aaaaaaaaa)?[ab\0é]{0,5}", 0..300)) {
            let (mut set, mut expected) = (WordSet::default(), HashMap::new());
            for word in &words {
                prop_assert_eq!(set.get(word), expected.get(word).copied());
                let next = expected.len() as u32;
                prop_assert_eq!(set.intern(word), *expected.entry(word).or_insert(next));
            }
            let (mut stream, mut numbers, text) = (WordStream::default(), Vec::new(), words.join(" "));
            text.split(' ').for_each(|word| stream.push(word, &text, &mut numbers));
            let seen = stream.settle(&mut numbers);
            prop_assert!(numbers.iter().map(|&number| seen.get(number as usize)).eq(text.split(' ')));
            prop_assert_eq!(seen.len(), expected.len().max(1));
        }
    }
}
