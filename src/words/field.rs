//! Words in files whose fields are separated by blanks: n-gram counts, vectors and classes.

use std::borrow::Cow;

/// Undone from the last to the first.
const ESCAPES: [(&str, &str); 5] =
    [(r"\x", r"\x5cx"), (" ", r"\x20"), ("\t", r"\x09"), ("\n", r"\x0a"), ("<", r"\x3c")];

/// Writes blanks as `\x20` and the like. Percent signs would not do, since real corpora are full of `%20`.
pub(crate) fn as_field(word: &str) -> Cow<'_, str> {
    if !word.bytes().any(|byte| byte == b'\\' || byte <= b' ') {
        return word.into();
    }
    ESCAPES[..4].iter().fold(word.to_owned(), |word, (plain, escaped)| word.replace(plain, escaped)).into()
}

/// The same for a file with tabs between fields, where a space needs no escape.
pub(crate) fn as_tabbed_field(word: &str) -> Cow<'_, str> {
    match as_field(word) {
        Cow::Owned(field) => field.replace(r"\x20", " ").into(),
        plain => plain,
    }
}

pub(crate) fn from_field(field: &str) -> Cow<'_, str> {
    if !field.contains('\\') {
        return field.into();
    }
    ESCAPES.iter().rfold(field.to_owned(), |word, (plain, escaped)| word.replace(escaped, plain)).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_word_comes_back() {
        for word in ["10 000", r"\x20", r"a\ b", r"\x5cx", "a\tb\n", "%20"] {
            assert!(!as_field(word).contains(char::is_whitespace));
            assert_eq!(from_field(&as_field(word)), word);
        }
    }
}
