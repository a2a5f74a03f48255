//! A hash index over a list of words, with open addressing and linear probing.
//!
//! Tables store their index, so the hash, the layout of a slot and the order of probing are part of
//! the file format.

use super::{Words, WordsView};
use bytemuck::{Pod, Zeroable};

/// A slot holds this many of a word's first bytes. Most words fit, and finding those reads nothing
/// but the slot.
const INLINE_BYTES: usize = 11;
/// The position of the length in `tail_and_length`.
const LENGTH_SHIFT: u32 = 24;
/// Longer words are recorded as having this length, so that the length plus one fits in a byte.
const MAX_RECORDED_LENGTH: usize = 254;

/// The start of a word is read with one load of this many bytes.
const LOAD_BYTES: usize = size_of::<u128>();
/// `MASKS[n]` keeps the lowest `n` bytes.
const MASKS: [u128; INLINE_BYTES + 1] = {
    let mut masks = [0; INLINE_BYTES + 1];
    let mut length = 1;
    while length <= INLINE_BYTES {
        masks[length] = (1 << (8 * length)) - 1;
        length += 1;
    }
    masks
};

/// An entry of the index. An empty one is all zeros.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Slot {
    /// The word's first eight bytes, in little-endian order and padded with zeros.
    head: u64,
    /// The low three bytes continue the word. The high byte is the word's length plus one, so even
    /// the empty word differs from an empty slot.
    tail_and_length: u32,
    /// The word's index in the list.
    word: u32,
}

/// A word prepared for look-up: its hash, and the fields that its [`Slot`] would have.
#[derive(Clone, Copy, Default)]
pub(crate) struct Query {
    head: u64,
    tail_and_length: u32,
    hash: u64,
}

impl Query {
    pub fn new(word: &str) -> Self {
        Self::within(word, "")
    }

    /// Like [`Query::new`], but faster if `word` is a slice of `text`. It can then load past the
    /// word's end and mask off the excess, with no branch on the length.
    #[inline(always)]
    pub fn within(word: &str, text: &str) -> Self {
        Self::from_start(word, load_start(word, text))
    }

    /// Like [`Query::within`], with ASCII letters in lower case. Only the inline bytes are changed,
    /// so the query is of no use unless it [is whole](Query::is_inline).
    #[inline(always)]
    pub fn lowercase_within(word: &str, text: &str) -> Self {
        let start = load_start(word, text).map(|byte| byte.to_ascii_lowercase());
        Self::from_start(word, start)
    }

    #[inline(always)]
    fn from_start(word: &str, start: [u8; LOAD_BYTES]) -> Self {
        let inline_bytes = u128::from_le_bytes(start) & MASKS[word.len().min(INLINE_BYTES)];
        let head = inline_bytes as u64;
        let tail = (inline_bytes >> u64::BITS) as u32;
        let length_plus_one = word.len().min(MAX_RECORDED_LENGTH) as u32 + 1;
        let tail_and_length = tail | (length_plus_one << LENGTH_SHIFT);
        let hash = if word.len() <= INLINE_BYTES {
            hash_inline(head, tail_and_length)
        } else {
            xxhash_rust::xxh3::xxh3_64(word.as_bytes())
        };
        Self {
            head,
            tail_and_length,
            hash,
        }
    }

    /// Whether the word is so short that the query holds all of it.
    #[inline(always)]
    pub fn is_inline(&self) -> bool {
        self.length_plus_one() <= INLINE_BYTES + 1
    }

    #[inline(always)]
    fn length_plus_one(&self) -> usize {
        (self.tail_and_length >> LENGTH_SHIFT) as usize
    }

    /// Recovers the word of a whole query, in `buffer`.
    #[inline]
    pub fn word<'a>(&self, buffer: &'a mut [u8; LOAD_BYTES]) -> &'a str {
        let bytes = u128::from(self.head) | (u128::from(self.tail_and_length) << u64::BITS);
        *buffer = bytes.to_le_bytes();
        let length = self.length_plus_one() - 1;
        std::str::from_utf8(&buffer[..length]).unwrap_or_default()
    }

    /// Whether the word of a whole query is all ASCII. Its length is too small to set a high bit.
    #[inline(always)]
    pub fn is_ascii(&self) -> bool {
        const HIGH_BITS: u64 = 0x8080_8080_8080_8080;
        (self.head | u64::from(self.tail_and_length)) & HIGH_BITS == 0
    }

    /// Starts to fetch the slot that [`Query::find`] will read first.
    #[inline(always)]
    pub fn prefetch(&self, slots: &[Slot]) {
        crate::simd::prefetch(slots.as_ptr().wrapping_add(self.first_probe(slots)));
    }

    /// Scales the hash to the number of slots, which is faster than taking a remainder.
    #[inline(always)]
    fn first_probe(&self, slots: &[Slot]) -> usize {
        ((u128::from(self.hash) * slots.len() as u128) >> u64::BITS) as usize
    }

    /// The index of `word` among `words`, or else the position of the empty slot where it belongs.
    /// A whole query ignores `word`.
    #[inline(always)]
    pub fn find(&self, word: &str, slots: &[Slot], words: WordsView<'_>) -> Result<u32, usize> {
        let mut position = self.first_probe(slots);
        // The index of a damaged file may have no empty slot to end the search.
        for _ in 0..slots.len() {
            let slot = slots[position];
            // With `&` in place of `&&`, the two comparisons take one branch.
            let starts_alike =
                (slot.head == self.head) & (slot.tail_and_length == self.tail_and_length);
            if starts_alike
                && (self.is_inline() || words.bytes(slot.word as usize) == word.as_bytes())
            {
                return Ok(slot.word);
            }
            if slot.tail_and_length == 0 {
                break;
            }
            position += 1;
            if position == slots.len() {
                position = 0;
            }
        }
        Err(position)
    }

    /// The slot for this query's word, given its index in the list.
    pub(super) fn slot(&self, word: usize) -> Slot {
        Slot {
            head: self.head,
            tail_and_length: self.tail_and_length,
            word: word as u32,
        }
    }
}

/// Hashes a word that fits in a slot, by folding the two halves of one wide product.
#[inline(always)]
fn hash_inline(head: u64, tail_and_length: u32) -> u64 {
    // These are the first 64 bits of the two numbers' fractions.
    const PI: u64 = 0x243f_6a88_85a3_08d3;
    const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
    let product = u128::from(head ^ PI) * u128::from(u64::from(tail_and_length) ^ GOLDEN_RATIO);
    let folded = product as u64 ^ (product >> u64::BITS) as u64;
    folded.wrapping_mul(GOLDEN_RATIO)
}

/// The first bytes of a word. Those past its end are arbitrary.
#[inline(always)]
fn load_start(word: &str, text: &str) -> [u8; LOAD_BYTES] {
    // If the word is not a slice of the text, this offset is out of range.
    let offset = word.as_ptr().addr().wrapping_sub(text.as_ptr().addr());
    let from_word_on = text.as_bytes().get(offset..);
    match from_word_on.and_then(<[u8]>::first_chunk) {
        Some(&bytes) => bytes,
        None => copy_start(word.as_bytes()),
    }
}

#[inline(never)]
fn copy_start(word: &[u8]) -> [u8; LOAD_BYTES] {
    let length = word.len().min(LOAD_BYTES);
    let mut bytes = [0; LOAD_BYTES];
    bytes[..length].copy_from_slice(&word[..length]);
    bytes
}

/// Builds an index that `capacity` words would fill to two thirds. Words are inserted in order, so
/// the earlier ones take fewer probes to find.
pub(crate) fn index(words: &Words, capacity: usize) -> Vec<Slot> {
    let mut slots: Vec<Slot> = bytemuck::zeroed_vec(capacity + capacity / 2 + 1);
    for (index, word) in words.iter().enumerate() {
        let query = Query::within(word, &words.text);
        if let Err(vacancy) = query.find(word, &slots, words.view()) {
            slots[vacancy] = query.slot(index);
        }
    }
    slots
}
