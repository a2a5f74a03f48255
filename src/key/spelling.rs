//! One spelling for each word: unescaped, composed, and perhaps in lower case.

use crate::Sentence;
use crate::sentence::escape::unescape_leaf;
use std::borrow::Cow;
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

pub(super) const DOTTED_I: &str = "i\u{307}";

/// A token's word as it was read, with a tree's `-LRB-` and the like turned back into brackets.
#[inline]
pub fn plain_form(sentence: &Sentence, token: usize) -> Cow<'_, str> {
    let form = sentence.original_form(token);
    if sentence.is_tree() {
        unescape_leaf(form)
    } else {
        form.into()
    }
}

#[inline]
fn is_nfc(word: &str) -> bool {
    // Nothing below U+0300, whose first byte is 0xCC, is changed by composition.
    word.bytes().all(|byte| byte < 0xCC) || is_nfc_quick(word.chars()) == IsNormalized::Yes
}

#[inline]
pub(crate) fn nfc(word: &str) -> Cow<'_, str> {
    if is_nfc(word) {
        word.into()
    } else {
        word.nfc().collect::<String>().into()
    }
}

/// Appends a word in lower case, with a plain `i` for `İ`.
#[inline]
pub(crate) fn push_lowercase(word: &str, out: &mut String) {
    push_lowercase_with(word, true, out);
}

/// Without `plain_i`, `İ` becomes an `i` and a combining dot, as in Unicode's rule for all languages.
#[inline]
pub(super) fn push_lowercase_with(word: &str, plain_i: bool, out: &mut String) {
    let start = out.len();
    if word.is_ascii() || (is_nfc(word) && word.chars().all(|c| c.is_ascii() || c.is_lowercase())) {
        out.push_str(word);
        out[start..].make_ascii_lowercase();
    } else {
        let mut lowered = nfc(word).to_lowercase();
        // Other tools have lower-cased many a file by Unicode's rule, so the dot goes wherever it came from.
        if plain_i && lowered.contains(DOTTED_I) {
            lowered = lowered.replace(DOTTED_I, "i");
        }
        out.push_str(&nfc(&lowered));
    }
}
