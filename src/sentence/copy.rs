//! Appends short pieces of text.
//!
//! Cells are short and of every length, so `memcpy` mispredicts on nearly each. Copying a fixed window and
//! trimming it has no such branch.

use std::ops::Range;

pub(super) const WINDOW: usize = 96;
/// Follows a piece of text, so that a whole window can be read from anywhere in it.
pub(super) const PADDING: &str = match std::str::from_utf8(&[b' '; WINDOW]) {
    Ok(spaces) => spaces,
    Err(_) => unreachable!(),
};

/// `out.push_str(&text[range])`
#[inline(always)]
pub(super) fn push_from(out: &mut String, text: &str, range: Range<usize>) {
    let Some(window) = window(text, &range) else {
        return out.push_str(&text[range]);
    };
    // SAFETY: all that is kept is `text[range]`, which `window` found to be whole characters.
    let bytes = unsafe { out.as_mut_vec() };
    let end = bytes.len() + (range.end - range.start);
    bytes.extend_from_slice(window);
    bytes.truncate(end);
}

/// `text.extend_from_within(range)`
#[inline(always)]
pub(super) fn push_within(text: &mut String, range: Range<usize>) {
    if window(text, &range).is_none() {
        return text.extend_from_within(range);
    }
    // SAFETY: as in `push_from`.
    let bytes = unsafe { text.as_mut_vec() };
    let end = bytes.len() + (range.end - range.start);
    bytes.extend_from_within(range.start..range.start + WINDOW);
    bytes.truncate(end);
}

/// A window that begins with `text[range]`, if there is one and that is whole characters.
#[inline(always)]
fn window<'a>(text: &'a str, range: &Range<usize>) -> Option<&'a [u8; WINDOW]> {
    let window: &[u8; WINDOW] = text.as_bytes().get(range.start..)?.first_chunk()?;
    let begins_character = |byte: u8| byte & 0xC0 != 0x80;
    let after = *window.get(range.end.wrapping_sub(range.start))?;
    (begins_character(window[0]) & begins_character(after)).then_some(window)
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(200))]
        #[test]
        fn both_equal_a_plain_copy(before in "[aé]{0,5}", piece in "[aé]{0,80}", after in "[aé]{0,80}") {
            let (mut text, mut out) = ([&*before, &piece, &after].concat(), before.clone());
            push_from(&mut out, &text, before.len()..before.len() + piece.len());
            push_within(&mut text, before.len()..before.len() + piece.len());
            prop_assert_eq!([out, text], [[&*before, &piece].concat(), [&*before, &piece, &after, &piece].concat()]);
        }
    }
}
