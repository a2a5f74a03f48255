//! Appends short pieces of text.
//!
//! Cells are short and of every length, so `memcpy` mispredicts on nearly each. Copying a fixed window and
//! trimming it has no such branch.

use std::ops::Range;

pub(super) const WINDOW: usize = 32;

/// `out.push_str(&text[range])`
#[inline(always)]
pub(super) fn push_from(out: &mut String, text: &str, range: Range<usize>) {
    let piece = &text[range.clone()];
    match text.as_bytes()[range.start..].first_chunk() {
        // SAFETY: the window begins with `piece`.
        Some(window) if piece.len() <= WINDOW => unsafe { push_window(out, *window, piece.len()) },
        _ => out.push_str(piece),
    }
}

/// `text.extend_from_within(range)`
#[inline(always)]
pub(super) fn push_within(text: &mut String, range: Range<usize>) {
    let length = text[range.clone()].len();
    match text.as_bytes()[range.start..].first_chunk() {
        // SAFETY: the window begins with `text[range]`.
        Some(&window) if length <= WINDOW => unsafe { push_window(text, window, length) },
        _ => text.extend_from_within(range),
    }
}

/// # Safety
///
/// `window[..length]` must be UTF-8.
#[inline(always)]
unsafe fn push_window(out: &mut String, window: [u8; WINDOW], length: usize) {
    // SAFETY: what the caller does not vouch for is cut off before the string can be seen again.
    let bytes = unsafe { out.as_mut_vec() };
    let end = bytes.len() + length;
    bytes.extend_from_slice(&window);
    bytes.truncate(end);
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(200))]
        #[test]
        fn both_equal_a_plain_copy(before in "[aé]{0,5}", piece in "[aé]{0,30}", after in "[aé]{0,30}") {
            let (mut text, mut out) = ([&*before, &piece, &after].concat(), before.clone());
            push_from(&mut out, &text, before.len()..before.len() + piece.len());
            push_within(&mut text, before.len()..before.len() + piece.len());
            prop_assert_eq!([out, text], [[&*before, &piece].concat(), [&*before, &piece, &after, &piece].concat()]);
        }
    }
}
