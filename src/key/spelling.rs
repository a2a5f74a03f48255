//! One spelling for each word: unescaped, composed, and perhaps in lower case.

use crate::Sentence;
use crate::sentence::escape::unescape_leaf;
use std::borrow::Cow;
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

/// `İ` in lower case by Unicode's default rule: an `i` and a combining dot.
pub(super) const DOTTED_I: &str = "i\u{307}";

/// The first byte of U+0300 in UTF-8. NFC changes no text whose characters are all below that.
const FIRST_COMBINING_BYTE: u8 = 0xCC;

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

/// Whether a word begins with a capital letter, in any script.
#[inline]
pub fn has_capital(word: &str) -> bool {
    word.starts_with(char::is_uppercase)
}

/// A quick check, which may say no to a word that is in NFC but never says yes wrongly.
#[inline]
fn is_surely_nfc(word: &str) -> bool {
    word.bytes().all(|byte| byte < FIRST_COMBINING_BYTE)
        || is_nfc_quick(word.chars()) == IsNormalized::Yes
}

/// A word in Unicode's composed normal form. Most words are in it already, and are not copied.
#[inline]
pub fn nfc(word: &str) -> Cow<'_, str> {
    if is_surely_nfc(word) {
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

/// Appends a word in lower case and in NFC. `İ` becomes `i` if `plain_i`, or else [`DOTTED_I`].
#[inline]
pub(super) fn push_lowercase_with(word: &str, plain_i: bool, out: &mut String) {
    if only_ascii_can_change(word) {
        // Changing the case in place spares an allocation.
        let start = out.len();
        out.push_str(word);
        out[start..].make_ascii_lowercase();
        return;
    }
    let mut lowered = nfc(word).to_lowercase();
    // This also removes the dot from a word that another tool has already put in lower case.
    if plain_i && lowered.contains(DOTTED_I) {
        lowered = lowered.replace(DOTTED_I, "i");
    }
    out.push_str(&nfc(&lowered));
}

/// Whether a word is in NFC, and its characters outside ASCII are all in lower case.
#[inline]
fn only_ascii_can_change(word: &str) -> bool {
    let is_ascii_or_lowercase = |c: char| c.is_ascii() || c.is_lowercase();
    word.is_ascii() || (is_surely_nfc(word) && word.chars().all(is_ascii_or_lowercase))
}
