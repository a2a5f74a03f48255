//! Checks that bytes are text.

use crate::{Error, Place, Result};

pub(crate) fn count_lines(text: &[u8]) -> u64 {
    memchr::memchr_iter(b'\n', text).count() as u64
}

/// Checks bytes that begin at `start`, and names the line of the first one that is not text.
pub(crate) fn into_text(bytes: Vec<u8>, start: &Place) -> Result<String> {
    if let Err((offset, error)) = check_text(&bytes) {
        let line = start.line.unwrap_or(1) + count_lines(&bytes[..offset]);
        return Err(error.at(start.line(line)));
    }
    // SAFETY: `check_text` has validated these bytes, several times faster than `from_utf8` would.
    Ok(unsafe { String::from_utf8_unchecked(bytes) })
}

/// The text, or else the offset of the first byte that is not text, with the reason.
pub(crate) fn check_text(bytes: &[u8]) -> Result<&str, (usize, Error)> {
    if let Some(offset) = memchr::memchr(0, bytes) {
        return Err((offset, explain_binary(bytes)));
    }
    simdutf8::compat::from_utf8(bytes).map_err(|error| {
        let offset = error.valid_up_to();
        let cause = format!("byte {:#04x} is not UTF-8", bytes[offset]);
        let advice = "name the file's encoding, as in [encoding=latin1]";
        (offset, Error::invalid(cause, advice))
    })
}

fn explain_binary(bytes: &[u8]) -> Error {
    match bytes.first_chunk() {
        Some(b"wordkinT") => Error::invalid(
            "this is a wordkin table, not text",
            "`wordkin export` writes it as text",
        ),
        Some(b"wordkinC") => Error::invalid(
            "this is a count file, not text",
            "only count, build and eval take one, and not from a pipe",
        ),
        _ => Error::invalid(
            "found a NUL byte, so this is not text",
            "if it is UTF-16, give [encoding=utf-16le]",
        ),
    }
}
