//! Finds where a new item belongs in FEATS or MISC, 64 bytes at a time.

use fearless_simd::{prelude::*, u8x64};

/// In the `|`-separated list `text[..length]`, where the first item begins whose first two letters come after
/// `opening` without regard to case, or else `length`. `None` if an item begins with `opening`, or to be quick.
#[inline(always)]
pub(super) fn first_later_item<S: Simd>(
    simd: S,
    text: &[u8],
    length: usize,
    opening: [u8; 2],
) -> Option<usize> {
    let (mut place, mut after_bar, mut start) = (length, 1, 0);
    loop {
        let window: &[u8; 65] = text.get(start..)?.first_chunk()?;
        let (first, second) = (
            lowercase(simd, &window[..64]),
            lowercase(simd, &window[1..]),
        );
        let bars = first.simd_eq(b'|').to_bitmask();
        let inside = !u64::MAX.unbounded_shl((length - start) as u32);
        let starts = (bars << 1 | after_bar) & inside;
        // An item of one letter, or of none, would be compared by what stands behind it.
        let too_short = (starts & (bars | bars >> 1)) | ((starts | bars) & inside & !(inside >> 1));
        let ties = starts & first.simd_eq(opening[0]).to_bitmask();
        if too_short | (ties & second.simd_eq(opening[1]).to_bitmask()) != 0 {
            return None;
        }
        let later = (starts & first.simd_gt(opening[0]).to_bitmask())
            | (ties & second.simd_gt(opening[1]).to_bitmask());
        place = place.min(std::hint::select_unpredictable(
            later == 0,
            length,
            start + later.trailing_zeros() as usize,
        ));
        (start, after_bar) = (start + 64, bars >> 63);
        if start >= length {
            return Some(place);
        }
    }
}

#[inline(always)]
fn lowercase<S: Simd>(simd: S, bytes: &[u8]) -> u8x64<S> {
    let bytes = u8x64::from_slice(simd, bytes);
    (bytes - b'A')
        .simd_le(b'Z' - b'A')
        .select(bytes | 0x20, bytes)
}
