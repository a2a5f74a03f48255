//! Escapes words for files whose fields are separated by blanks: n-gram counts, vectors and
//! classes.

use std::borrow::Cow;

/// The characters that C and Java take for blanks, with their escapes. Percent-encoding would not
/// do, since corpora are full of `%20`.
const BLANKS: [(char, &str); 6] = [
    (' ', r"\x20"),
    ('\t', r"\x09"),
    ('\n', r"\x0a"),
    ('\x0b', r"\x0b"),
    ('\x0c', r"\x0c"),
    ('\r', r"\x0d"),
];
/// N-gram files escape the `<` of a word that looks like a sentence marker. A backslash is escaped
/// only where it would begin an escape, so `\x5c` is an escape only if an `x` follows it.
const OTHER_ESCAPES: [(char, &str); 2] = [('<', r"\x3c"), ('\\', r"\x5cx")];
const ESCAPE_LENGTH: usize = r"\x20".len();

/// If the text starts with an escape, the character that it stands for.
fn leading_escape(text: &str) -> Option<char> {
    BLANKS
        .into_iter()
        .chain(OTHER_ESCAPES)
        .find(|(_, escape)| text.starts_with(escape))
        .map(|(character, _)| character)
}

/// Writes blanks as `\x20` and the like. A backslash stays as it is, unless it would be read as
/// the start of an escape.
pub(crate) fn as_field(word: &str) -> Cow<'_, str> {
    if !word.bytes().any(|byte| byte == b'\\' || byte <= b' ') {
        return word.into();
    }
    let mut field = String::new();
    for (start, character) in word.char_indices() {
        match BLANKS.iter().find(|(blank, _)| *blank == character) {
            Some((_, escape)) => field.push_str(escape),
            None if leading_escape(&word[start..]).is_some() => field.push_str(r"\x5c"),
            None => field.push(character),
        }
    }
    field.into()
}

/// Like [`as_field`], for a reader that splits only at tabs. Spaces stay as they are, unless the
/// word begins or ends with one.
pub(crate) fn as_tabbed_field(word: &str) -> Cow<'_, str> {
    match as_field(word) {
        Cow::Owned(field) if word.trim_matches(' ') == word => field.replace(r"\x20", " ").into(),
        field => field,
    }
}

/// Undoes [`as_field`] and [`as_tabbed_field`].
pub(crate) fn from_field(field: &str) -> Cow<'_, str> {
    if !field.contains('\\') {
        return field.into();
    }
    let mut word = String::new();
    let mut rest = field;
    while let Some(character) = rest.chars().next() {
        if let Some(unescaped) = leading_escape(rest) {
            word.push(unescaped);
            rest = &rest[ESCAPE_LENGTH..];
        } else {
            word.push(character);
            rest = &rest[character.len_utf8()..];
        }
    }
    word.into()
}

/// Decodes a word that word2vec wrote. It truncates long words at a fixed byte, and a character
/// that was cut there becomes U+FFFD. Any other invalid UTF-8 gives `None`.
pub(crate) fn from_truncated_bytes(bytes: &[u8]) -> Option<Cow<'_, str>> {
    /// A word of fewer bytes than this is unlikely to have been truncated.
    const SHORTEST_CUT: usize = 40;
    let error = match std::str::from_utf8(bytes) {
        Ok(word) => return Some(word.into()),
        Err(error) => error,
    };
    let ends_inside_character = error.error_len().is_none();
    // The `é` of a Latin-1 `café` also looks like the start of a character that was cut.
    let (valid, rest) = bytes.split_at(error.valid_up_to());
    let is_latin1 = valid.is_ascii() && valid.len() < SHORTEST_CUT && matches!(rest, [0xc4..=0xff]);
    if ends_inside_character && !is_latin1 {
        Some(String::from_utf8_lossy(bytes))
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    /// Words made of blanks and pieces of escapes.
    const AWKWARD_WORDS: &str = r"(\\|x|20|5c|3c|\\x|[ \t\r\né%]){0,8}";

    fn check_round_trip(word: &str) {
        assert!(!as_field(word).contains(char::is_whitespace));
        assert_eq!(from_field(&as_field(word)), word);
        assert_eq!(from_field(&as_tabbed_field(word)), word);
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(1000))]
        #[test]
        fn any_word_comes_back(word in AWKWARD_WORDS) {
            check_round_trip(&word);
        }
    }
}
