//! Appends short pieces of text.
//!
//! Cells are short and of every length, so the branches in `memcpy` are mispredicted for nearly
//! each. Copying a window of fixed size and trimming the excess has no such branch.

use std::ops::Range;

/// The number of bytes that are copied at once. A longer piece is copied in the ordinary way.
pub(super) const WINDOW: usize = 96;
/// Follows a piece of text, so that a whole window can be read from anywhere in it.
pub(super) const PADDING: &str = match std::str::from_utf8(&[b' '; WINDOW]) {
    Ok(spaces) => spaces,
    Err(_) => unreachable!(),
};

/// Does what `out.push_str(&text[range])` does.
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

/// Does what `text.extend_from_within(range)` does.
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

/// The window that begins with `text[range]`. There is none if the text ends too soon, if the range
/// is too long, or if it splits a character.
#[inline(always)]
fn window<'a>(text: &'a str, range: &Range<usize>) -> Option<&'a [u8; WINDOW]> {
    let window: &[u8; WINDOW] = text.as_bytes().get(range.start..)?.first_chunk()?;
    let after = *window.get(range.end.wrapping_sub(range.start))?;
    // Unlike `&&`, `&` needs no second branch.
    (begins_character(window[0]) & begins_character(after)).then_some(window)
}

/// In UTF-8, only the later bytes of a character begin with the bits `10`.
#[inline(always)]
fn begins_character(byte: u8) -> bool {
    byte & 0b1100_0000 != 0b1000_0000
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    fn check_copies(before: &str, piece: &str, after: &str) {
        let mut text = [before, piece, after].concat();
        let range = before.len()..before.len() + piece.len();

        let mut out = before.to_owned();
        push_from(&mut out, &text, range.clone());
        assert_eq!(out, [before, piece].concat());

        push_within(&mut text, range);
        assert_eq!(text, [before, piece, after, piece].concat());
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(200))]
        #[test]
        fn both_equal_a_plain_copy(
            before in "[aé]{0,5}",
            piece in "[aé]{0,80}",
            after in "[aé]{0,80}",
        ) {
            check_copies(&before, &piece, &after);
        }
    }
}
