//! Small operations on text as bytes.

/// Files that were joined with `cat` have a byte order mark at the start of a later line.
pub(super) const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// The end of the line that holds `position`, before its line feed.
pub(super) fn line_end(text: &[u8], position: usize) -> usize {
    memchr::memchr(b'\n', &text[position..]).map_or(text.len(), |length| position + length)
}

/// Gives the last line a line feed if it has none.
pub(super) fn end_line(bytes: &mut Vec<u8>) {
    if bytes.last().is_some_and(|&byte| byte != b'\n') {
        bytes.push(b'\n');
    }
}

/// Unlike [`u8::is_ascii_whitespace`], this includes the vertical tab.
pub(super) fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

/// Parses decimal digits. No digits at all give 0.
#[inline]
pub(super) fn number(digits: &[u8]) -> Option<u32> {
    let digit = |byte: &u8| byte.is_ascii_digit().then(|| u32::from(byte - b'0'));
    match digits {
        // Nearly all IDs are this short, and cannot overflow.
        [ones] => digit(ones),
        [tens, ones] => Some(10 * digit(tens)? + digit(ones)?),
        _ => digits.iter().try_fold(0u32, |sum, byte| {
            sum.checked_mul(10)?.checked_add(digit(byte)?)
        }),
    }
}
