//! Words in files whose fields are separated by blanks: n-gram counts, vectors and classes.

use std::borrow::Cow;

/// What C and Java take for blanks, with their escapes. Percent signs would not do, since corpora are full of `%20`.
const BLANKS: [(char, &str); 6] = [
    (' ', r"\x20"),
    ('\t', r"\x09"),
    ('\n', r"\x0a"),
    ('\x0b', r"\x0b"),
    ('\x0c', r"\x0c"),
    ('\r', r"\x0d"),
];
const ESCAPE_LENGTH: usize = 4;

/// The character that the escape at the start of this text stands for.
fn escaped_at(text: &str) -> Option<char> {
    let mut escapes = BLANKS.into_iter().chain([('<', r"\x3c"), ('\\', r"\x5cx")]);
    escapes
        .find(|(_, escape)| text.starts_with(escape))
        .map(|(plain, _)| plain)
}

/// Writes blanks as `\x20` and the like. A backslash stays as it is, unless it would be read as such an escape.
pub(crate) fn as_field(word: &str) -> Cow<'_, str> {
    if !word.bytes().any(|byte| byte == b'\\' || byte <= b' ') {
        return word.into();
    }
    let mut field = String::new();
    for (start, character) in word.char_indices() {
        match BLANKS.iter().find(|(blank, _)| *blank == character) {
            Some((_, escape)) => field.push_str(escape),
            None if escaped_at(&word[start..]).is_some() => field.push_str(r"\x5c"),
            None => field.push(character),
        }
    }
    field.into()
}

/// The same for a reader that splits at tabs alone, where a space inside a word needs no escape.
pub(crate) fn as_tabbed_field(word: &str) -> Cow<'_, str> {
    match as_field(word) {
        Cow::Owned(field) if word.trim_matches(' ') == word => field.replace(r"\x20", " ").into(),
        field => field,
    }
}

pub(crate) fn from_field(field: &str) -> Cow<'_, str> {
    if !field.contains('\\') {
        return field.into();
    }
    let mut word = String::new();
    let mut rest = field;
    while let Some(character) = rest.chars().next() {
        let escaped = escaped_at(rest);
        word.push(escaped.unwrap_or(character));
        rest = &rest[if escaped.is_some() {
            ESCAPE_LENGTH
        } else {
            character.len_utf8()
        }..];
    }
    word.into()
}

/// A word of word2vec's, which cuts long ones at a fixed byte. A character that was cut becomes U+FFFD.
pub(crate) fn from_cut_bytes(bytes: &[u8]) -> Option<Cow<'_, str>> {
    const SHORTEST_CUT: usize = 40;
    let Err(error) = std::str::from_utf8(bytes) else {
        return Some(String::from_utf8_lossy(bytes));
    };
    let (whole, rest) = bytes.split_at(error.valid_up_to());
    // The `é` of a Latin-1 `café` looks like the start of a character too.
    let is_latin1 = whole.is_ascii() && whole.len() < SHORTEST_CUT && matches!(rest, [0xc4..=0xff]);
    (error.error_len().is_none() && !is_latin1).then(|| String::from_utf8_lossy(bytes))
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(1000))]
        #[test]
        fn any_word_comes_back(word in r"(\\|x|20|5c|3c|\\x|[ \t\r\né%]){0,8}") {
            prop_assert!(!as_field(&word).contains(char::is_whitespace));
            prop_assert_eq!(from_field(&as_field(&word)).into_owned(), word.clone());
            prop_assert_eq!(from_field(&as_tabbed_field(&word)).into_owned(), word);
        }
    }
}
