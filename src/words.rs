//! Lists of words and a hash index over them, as flat arrays that a file can hold as they are.

use bytemuck::{Pod, Zeroable};

/// Strings, end to end.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Words {
    text: String,
    ends: Vec<u64>,
}

impl Words {
    /// Adds a word, whose index is the old length.
    pub fn push(&mut self, word: &str) {
        self.text.push_str(word);
        self.ends.push(self.text.len() as u64);
    }

    /// The number of words.
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// The word at an index.
    #[inline]
    pub fn get(&self, index: usize) -> &str {
        &self.text[self.view().range(index)]
    }

    /// The words in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> {
        (0..self.len()).map(|index| self.get(index))
    }

    #[inline]
    pub(crate) fn view(&self) -> WordsView<'_> {
        WordsView { text: self.text.as_bytes(), ends: &self.ends }
    }
}

impl<S: AsRef<str>> FromIterator<S> for Words {
    fn from_iter<I: IntoIterator<Item = S>>(iter: I) -> Self {
        let mut words = Self::default();
        iter.into_iter().for_each(|word| words.push(word.as_ref()));
        words
    }
}

/// [`Words`] as they lie in a file, where the arrays may hold anything.
#[derive(Clone, Copy)]
pub(crate) struct WordsView<'a> {
    pub text: &'a [u8],
    pub ends: &'a [u64],
}

impl<'a> WordsView<'a> {
    #[inline]
    fn range(&self, index: usize) -> std::ops::Range<usize> {
        let end = |index: usize| self.ends.get(index).map_or(0, |&end| end as usize);
        end(index.wrapping_sub(1))..end(index)
    }

    /// Empty if the arrays are not sound.
    #[inline]
    pub fn bytes(&self, index: usize) -> &'a [u8] {
        self.text.get(self.range(index)).unwrap_or_default()
    }

    pub fn get(&self, index: usize) -> &'a str {
        std::str::from_utf8(self.bytes(index)).unwrap_or_default()
    }
}

/// An entry of an open-addressed index. Most words fit in `head`, so finding them touches nothing else.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Slot {
    /// The word's first seven bytes, under its length. Zero in an empty slot.
    head: u64,
    pub word: u32,
    pub value: u32,
}

const HEAD_BYTES: usize = 7;

#[inline]
fn head(word: &[u8]) -> u64 {
    let length = word.len();
    let bytes = match (word.first_chunk(), word.first_chunk(), word.last_chunk()) {
        (Some(&eight), ..) => u64::from_le_bytes(eight) << 8 >> 8,
        (_, Some(&first), Some(&last)) => {
            u64::from(u32::from_le_bytes(first)) | u64::from(u32::from_le_bytes(last)) << (8 * (length - 4))
        }
        _ if length == 0 => 0,
        _ => [0, length / 2, length - 1].iter().fold(0, |bytes, &at| bytes | u64::from(word[at]) << (8 * at)),
    };
    bytes | (length.min(254) as u64 + 1) << 56
}

/// The slot that holds `word`, or else the empty one where it belongs. This search is part of the table format.
#[inline]
fn probe(slots: &[Slot], words: WordsView<'_>, word: &[u8]) -> Result<usize, (usize, u64)> {
    let head = head(word);
    let is_short = word.len() <= HEAD_BYTES;
    let hash = match is_short {
        true => (head ^ head >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15),
        false => xxhash_rust::xxh3::xxh3_64(word),
    };
    let mut place = ((u128::from(hash) * slots.len() as u128) >> 64) as usize;
    for _ in 0..slots.len() {
        let slot = &slots[place];
        if slot.head == head && (is_short || words.bytes(slot.word as usize) == word) {
            return Ok(place);
        } else if slot.head == 0 {
            break;
        }
        place = if place + 1 == slots.len() { 0 } else { place + 1 };
    }
    Err((place, head))
}

#[inline]
pub(crate) fn find<'a>(slots: &'a [Slot], words: WordsView<'_>, word: &str) -> Option<&'a Slot> {
    probe(slots, words, word.as_bytes()).ok().map(|place| &slots[place])
}

/// An index with room for `capacity` words. Earlier words get the shorter searches.
pub(crate) fn index(words: &Words, capacity: usize, mut value: impl FnMut(usize) -> u32) -> Vec<Slot> {
    let mut slots = vec![Slot::default(); capacity + capacity / 2 + 1];
    for (index, word) in words.iter().enumerate() {
        if let Err((place, head)) = probe(&slots, words.view(), word.as_bytes()) {
            slots[place] = Slot { head, word: index as u32, value: value(index) };
        }
    }
    slots
}

/// A growing map from words to numbers.
#[derive(Debug, Default)]
pub(crate) struct WordMap {
    words: Words,
    slots: Vec<Slot>,
    values: Vec<u32>,
}

impl WordMap {
    #[inline]
    pub fn get(&self, word: &str) -> Option<u32> {
        find(&self.slots, self.words.view(), word).map(|slot| slot.value)
    }

    /// The word's number; a new word gets `new(the number of words so far)`.
    #[inline]
    pub fn get_or_insert_with(&mut self, word: &str, new: impl FnOnce(u32) -> u32) -> u32 {
        match probe(&self.slots, self.words.view(), word.as_bytes()) {
            Ok(place) => self.slots[place].value,
            Err(vacancy) => self.insert(word, vacancy, new(self.words.len() as u32)),
        }
    }

    /// Numbers words from 0 in the order that they are first seen.
    #[inline]
    pub fn intern(&mut self, word: &str) -> u32 {
        self.get_or_insert_with(word, |next| next)
    }

    #[inline(never)]
    fn insert(&mut self, word: &str, (place, head): (usize, u64), value: u32) -> u32 {
        self.words.push(word);
        self.values.push(value);
        if 2 * self.words.len() > self.slots.len() {
            self.slots = index(&self.words, 3 * self.words.len(), |index| self.values[index]);
        } else {
            self.slots[place] = Slot { head, word: self.words.len() as u32 - 1, value };
        }
        value
    }

    pub fn words(&self) -> &Words {
        &self.words
    }

    pub fn into_words(self) -> Words {
        self.words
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
        fn the_map_agrees_with_a_hash_map(words in prop::collection::vec("(aaaaaa)?[ab\0é]{0,5}", 0..300)) {
            let (mut map, mut expected) = (WordMap::default(), HashMap::new());
            for word in &words {
                prop_assert_eq!(map.get(word), expected.get(word).copied());
                let next = expected.len() as u32;
                prop_assert_eq!(map.intern(word), *expected.entry(word).or_insert(next));
            }
        }
    }
}
