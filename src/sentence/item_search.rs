//! Finds where a new item belongs in FEATS or MISC, 64 bytes at a time.

use fearless_simd::{prelude::*, u8x64};
use std::hint::select_unpredictable;

/// The bytes that are compared at once. Each gives one bit of a `u64` mask.
const CHUNK: usize = 64;
/// The bit that makes an ASCII capital a small letter.
const LOWERCASE_BIT: u8 = 0x20;

/// The offset of the first item in the list `text[..length]` whose first two letters come after
/// `prefix` without regard to case, or `length` if there is no such item.
///
/// Returns `None` if two letters cannot decide, because an item begins with `prefix` or is too
/// short. It also does so if `text` ends too soon behind the list for a whole chunk to be loaded.
#[inline(always)]
pub(super) fn first_later_item<S: Simd>(
    simd: S,
    text: &[u8],
    length: usize,
    prefix: [u8; 2],
) -> Option<usize> {
    let [first_letter, second_letter] = prefix;
    let mut found = length;
    let mut chunk_start = 0;
    // This is 1 if an item begins with the chunk.
    let mut carry = 1;
    loop {
        let chunk: &[u8; CHUNK + 1] = text.get(chunk_start..)?.first_chunk()?;
        let bytes = lowercase(simd, &chunk[..CHUNK]);
        let next_bytes = lowercase(simd, &chunk[1..]);

        let in_list = !u64::MAX.unbounded_shl((length - chunk_start) as u32);
        let last_byte = in_list & !(in_list >> 1);
        let bars = bytes.simd_eq(b'|').to_bitmask();
        let starts = (bars << 1 | carry) & in_list;
        // An item of one letter, or of none, would be compared by what stands behind it.
        let too_short = (starts & (bars | bars >> 1)) | ((starts | bars) & last_byte);
        let same_first = starts & bytes.simd_eq(first_letter).to_bitmask();
        let same_prefix = same_first & next_bytes.simd_eq(second_letter).to_bitmask();
        if too_short | same_prefix != 0 {
            return None;
        }

        let later_by_first = starts & bytes.simd_gt(first_letter).to_bitmask();
        let later_by_second = same_first & next_bytes.simd_gt(second_letter).to_bitmask();
        let later = later_by_first | later_by_second;
        let first_later = chunk_start + later.trailing_zeros() as usize;
        // The search goes on after a find, since a later item may still begin with `prefix`.
        found = found.min(select_unpredictable(later == 0, length, first_later));

        carry = bars >> (CHUNK - 1);
        chunk_start += CHUNK;
        if chunk_start >= length {
            return Some(found);
        }
    }
}

#[inline(always)]
fn lowercase<S: Simd>(simd: S, bytes: &[u8]) -> u8x64<S> {
    let bytes = u8x64::from_slice(simd, bytes);
    let is_capital = (bytes - b'A').simd_le(b'Z' - b'A');
    is_capital.select(bytes | LOWERCASE_BIT, bytes)
}
