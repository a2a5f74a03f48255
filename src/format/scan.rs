//! Finds the bytes that give a text its structure, 64 at a time.

use fearless_simd::{dispatch, prelude::*, u8x64};

/// The bytes that are compared at once. Each gives one bit of a `u64` mask.
const CHUNK: usize = 64;
/// The marks that are written at once.
const BATCH: usize = 16;
/// The bits of a `u128` that are left at the least, after a shift by less than a byte.
const BITS_PER_LOAD: usize = 120;
/// So many masks of set bits follow the text's own, so that a `u128` can be loaded at its end.
const PADDING_MASKS: usize = 2;

/// Which positions to mark.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Marks {
    /// Every tab and line feed.
    Fields,
    /// The first byte of each run of non-space, and the first byte after it.
    Words,
    /// The same, where parentheses also end a run and are marked themselves.
    Parentheses,
}

/// What one pass over a text has found.
#[derive(Debug)]
pub(crate) struct Scan {
    /// The marked positions, in order.
    pub marks: Vec<u32>,
    /// A bit for each byte, which is set for a line feed and for all behind the text.
    line_ends: Vec<u8>,
}

impl Scan {
    pub fn of(text: &[u8], marks: Marks) -> Self {
        dispatch!(crate::simd::level(), simd => scan(simd, text, marks))
    }

    /// The first line feed at or behind `position`, or the end of the text.
    #[inline(always)]
    pub fn line_end(&self, mut position: usize) -> usize {
        loop {
            let bits = self.line_ends[position / 8..]
                .first_chunk()
                .map_or(0, |&bytes| u128::from_le_bytes(bytes));
            let ahead = bits >> (position % 8);
            if ahead != 0 {
                return position + ahead.trailing_zeros() as usize;
            }
            position += BITS_PER_LOAD;
        }
    }
}

/// This and its helpers must be inlined to be compiled with the vector instructions.
#[inline(always)]
fn scan<S: Simd>(simd: S, text: &[u8], marks: Marks) -> Scan {
    let (chunks, rest) = text.as_chunks::<CHUNK>();
    // Spaces fill the last chunk, so a word at the end of the text has its end marked too.
    let mut last_chunk = [b' '; CHUNK];
    last_chunk[..rest.len()].copy_from_slice(rest);

    // Most texts have less than one mark in three bytes.
    let mut positions = Vec::with_capacity(text.len() / 3 + CHUNK);
    let mut line_ends = vec![u64::MAX.to_le_bytes(); chunks.len() + 1 + PADDING_MASKS];
    let mut carry = 0;
    for (index, chunk) in chunks.iter().chain([&last_chunk]).enumerate() {
        let bytes = u8x64::from_slice(simd, chunk);
        line_ends[index] = bytes.simd_eq(b'\n').to_bitmask().to_le_bytes();
        let found = match marks {
            Marks::Fields => in_range(bytes, b'\t', b'\n'),
            Marks::Words => word_edges(spaces(bytes), &mut carry),
            Marks::Parentheses => {
                let parentheses = in_range(bytes, b'(', b')');
                word_edges(spaces(bytes) | parentheses, &mut carry) | parentheses
            }
        };
        push_positions(&mut positions, index as u32 * CHUNK as u32, found);
    }

    let behind_text = u64::MAX << rest.len();
    let last_mask = &mut line_ends[chunks.len()];
    *last_mask = (u64::from_le_bytes(*last_mask) | behind_text).to_le_bytes();
    Scan {
        marks: positions,
        line_ends: line_ends.into_flattened(),
    }
}

/// A bit for each byte from `low` to `high`. Lower bytes wrap around, so one comparison is enough.
#[inline(always)]
fn in_range<S: Simd>(bytes: u8x64<S>, low: u8, high: u8) -> u64 {
    (bytes - low).simd_le(high - low).to_bitmask()
}

/// A bit for each byte of ASCII whitespace.
#[inline(always)]
fn spaces<S: Simd>(bytes: u8x64<S>) -> u64 {
    let controls = (bytes - b'\t').simd_le(b'\r' - b'\t');
    (bytes.simd_eq(b' ') | controls).to_bitmask()
}

/// A bit for each byte at which a word begins or ends. `carry` is 1 if the last chunk ended inside
/// a word, and is updated for the next.
#[inline(always)]
fn word_edges(separators: u64, carry: &mut u64) -> u64 {
    let in_word = !separators;
    let after_word_byte = in_word << 1 | *carry;
    *carry = in_word >> (CHUNK - 1);
    in_word ^ after_word_byte
}

/// Appends the position of each set bit, counted from `chunk_start`.
///
/// Writing whole batches and trimming the excess costs less than a mispredicted branch per mark.
#[inline(always)]
fn push_positions(positions: &mut Vec<u32>, chunk_start: u32, mut bits: u64) {
    let end = positions.len() + bits.count_ones() as usize;
    while positions.len() < end {
        let mut batch = [0; BATCH];
        for position in &mut batch {
            *position = chunk_start + bits.trailing_zeros();
            // This clears the lowest set bit.
            bits &= bits.wrapping_sub(1);
        }
        positions.extend_from_slice(&batch);
    }
    positions.truncate(end);
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    /// Short texts with every kind of byte, or lines too long for one load of `line_end`.
    const TEXTS: &str = "[aé'*() \t\n\x0b\x08\x0e]{0,200}|(a{0,300}\n){0,3}";

    fn naive_marks(text: &[u8], marks: Marks) -> Vec<u32> {
        let is_among = |set: &[u8], at: usize| text.get(at).is_some_and(|byte| set.contains(byte));
        let is_edge = |separators: &[u8], at: usize| {
            let in_word = |at: usize| at < text.len() && !is_among(separators, at);
            in_word(at) != in_word(at.wrapping_sub(1))
        };
        let is_marked = |&at: &usize| match marks {
            Marks::Fields => is_among(b"\t\n", at),
            Marks::Words => is_edge(b" \t\n\x0b", at),
            Marks::Parentheses => is_edge(b" \t\n\x0b()", at) || is_among(b"()", at),
        };
        let positions = (0..=text.len()).filter(is_marked);
        positions.map(|at| at as u32).collect()
    }

    fn naive_line_end(text: &[u8], position: usize) -> usize {
        let line_feed = (position..text.len()).find(|&at| text[at] == b'\n');
        line_feed.unwrap_or(text.len())
    }

    fn check_scan(text: &[u8]) {
        for marks in [Marks::Fields, Marks::Words, Marks::Parentheses] {
            let expected = naive_marks(text, marks);
            for level in crate::simd::supported_levels() {
                let found = dispatch!(level, simd => scan(simd, text, marks));
                assert_eq!(found.marks, expected);
                for position in 0..=text.len() {
                    assert_eq!(found.line_end(position), naive_line_end(text, position));
                }
            }
        }
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(100))]
        #[test]
        fn marks_agree_with_a_loop_over_bytes(text in TEXTS) {
            check_scan(text.as_bytes());
        }
    }
}
