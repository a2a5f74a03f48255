//! Finds the bytes that give a text its structure, 64 at a time.

use fearless_simd::{dispatch, prelude::*, u8x64};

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
            let ahead = self.line_ends[position / 8..]
                .first_chunk()
                .map_or(0, |&bits| u128::from_le_bytes(bits));
            match ahead >> (position % 8) {
                0 => position += 120,
                ahead => return position + ahead.trailing_zeros() as usize,
            }
        }
    }
}

#[inline(always)]
fn scan<S: Simd>(simd: S, text: &[u8], marks: Marks) -> Scan {
    let (chunks, rest) = text.as_chunks::<64>();
    let mut last = [b' '; 64];
    last[..rest.len()].copy_from_slice(rest);
    let mut positions = Vec::with_capacity(text.len() / 3 + 64);
    let (mut line_ends, mut inside_word) = (vec![u64::MAX.to_le_bytes(); chunks.len() + 3], 0);
    for (index, chunk) in chunks.iter().chain([&last]).enumerate() {
        let bytes = u8x64::from_slice(simd, chunk);
        line_ends[index] = bytes.simd_eq(b'\n').to_bitmask().to_le_bytes();
        let mut found = match marks {
            Marks::Fields => (bytes - b'\t').simd_le(1).to_bitmask(),
            Marks::Words | Marks::Parentheses => {
                let spaces =
                    (bytes.simd_eq(b' ') | (bytes - b'\t').simd_le(b'\r' - b'\t')).to_bitmask();
                let parentheses = match marks {
                    Marks::Parentheses => (bytes - b'(').simd_le(1).to_bitmask(),
                    _ => 0,
                };
                let words = !(spaces | parentheses);
                let edges = words ^ (words << 1 | inside_word);
                inside_word = words >> 63;
                edges | parentheses
            }
        };
        // Writing sixteen at a time and trimming costs less than a mispredicted branch per mark.
        let end = positions.len() + found.count_ones() as usize;
        while positions.len() < end {
            let mut batch = [0; 16];
            for position in &mut batch {
                *position = index as u32 * 64 + found.trailing_zeros();
                found &= found.wrapping_sub(1);
            }
            positions.extend_from_slice(&batch);
        }
        positions.truncate(end);
    }
    line_ends[chunks.len()] =
        (u64::from_le_bytes(line_ends[chunks.len()]) | u64::MAX << rest.len()).to_le_bytes();
    Scan {
        marks: positions,
        line_ends: line_ends.into_flattened(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(100))]
        #[test]
        fn marks_agree_with_a_loop_over_bytes(text in "[aé'*() \t\n\x0b\x08\x0e]{0,200}|(a{0,300}\n){0,3}") {
            let text = text.as_bytes();
            let among = |set: &[u8], at: usize| text.get(at).is_some_and(|byte| set.contains(byte));
            let edge = |stops: &[u8], at: usize| {
                let in_word = |at: usize| at < text.len() && !among(stops, at);
                in_word(at) != in_word(at.wrapping_sub(1))
            };
            for marks in [Marks::Fields, Marks::Words, Marks::Parentheses] {
                let expected: Vec<u32> = (0..=text.len())
                    .filter(|&at| match marks {
                        Marks::Fields => among(b"\t\n", at),
                        Marks::Words => edge(b" \t\n\x0b", at),
                        Marks::Parentheses => edge(b" \t\n\x0b()", at) || among(b"()", at),
                    })
                    .map(|at| at as u32)
                    .collect();
                for level in crate::simd::supported_levels() {
                    let found = dispatch!(level, simd => scan(simd, text, marks));
                    prop_assert_eq!(&found.marks, &expected);
                    let line_end = |at| (at..text.len()).find(|&at| text[at] == b'\n').unwrap_or(text.len());
                    prop_assert!((0..=text.len()).all(|at| found.line_end(at) == line_end(at)));
                }
            }
        }
    }
}
