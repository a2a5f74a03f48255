//! Punctuation is told from the form, so that tagged and untagged input agree.

use crate::sentence::escape::unescape_leaf;
use crate::{Column, Sentence};
use std::hint::select_unpredictable;
use unicode_properties::{GeneralCategoryGroup, UnicodeGeneralCategory};

/// Whether a word is all punctuation. Signs that are read aloud, such as `%` and `&`, are words.
#[inline]
pub fn is_punctuation(word: &str) -> bool {
    word.chars().all(|c| match c {
        _ if c.is_ascii() => is_ascii_punctuation(c as u8),
        '‰' | '§' => false,
        // The common marks skip the search in Unicode's tables. `´` is often typed as a quote.
        '“' | '”' | '‘' | '’' | '„' | '«' | '»' | '–' | '—' | '´' => true,
        _ => c.general_category_group() == GeneralCategoryGroup::Punctuation,
    })
}

const fn is_ascii_punctuation(byte: u8) -> bool {
    let is_read_aloud = matches!(
        byte,
        b'%' | b'&' | b'#' | b'@' | b'$' | b'+' | b'<' | b'=' | b'>' | b'^' | b'|' | b'~'
    );
    byte.is_ascii_punctuation() && !is_read_aloud
}

/// Whether a token's word, as it was read, is all punctuation. `-LRB-` is, in any format.
#[inline]
pub fn is_punctuation_at(sentence: &Sentence, token: usize) -> bool {
    is_punctuation_as_read(sentence.original_form(token))
}

/// Gives each token the value `of_word(token)`, which for punctuation then goes through
/// `of_punctuation`.
///
/// Both functions run for every token, so they should be cheap and free of side effects.
#[inline(always)]
pub fn unless_punctuation<T: Copy>(
    sentence: &Sentence,
    of_word: impl Fn(usize) -> T,
    of_punctuation: impl Fn(T) -> T,
) -> Vec<T> {
    let mut values = Vec::with_capacity(sentence.len());
    sentence.for_each_original(
        Column::Form,
        #[inline(always)]
        |token, form| {
            let as_word = of_word(token);
            let is_punctuation = is_punctuation_as_read(form);
            let as_punctuation = of_punctuation(as_word);
            // Punctuation comes at irregular places, so a branch would often be mispredicted.
            let value = select_unpredictable(is_punctuation, as_punctuation, as_word);
            values.push(value);
        },
    );
    values
}

/// Whether a form is all punctuation once `-LRB-` and the like are unescaped.
#[inline(always)]
pub(crate) fn is_punctuation_as_read(form: &str) -> bool {
    if let Some(&first) = form.as_bytes().first() {
        let shortcut = SHORTCUTS[usize::from(first)];
        if form.len() <= usize::from(shortcut.longest_form) {
            return shortcut.is_punctuation;
        }
    }
    is_punctuation(&unescape_leaf(form))
}

/// What the first byte of a form says about the whole form.
#[derive(Clone, Copy)]
struct Shortcut {
    /// The answer holds for forms of up to this many bytes.
    longest_form: u8,
    is_punctuation: bool,
}

/// The shortcut for each first byte.
///
/// A form that begins with an ASCII letter or digit is a word, and any other ASCII byte decides
/// only if it stands alone. Words and single marks thus take the same branch, which is predictable.
const SHORTCUTS: [Shortcut; 256] = {
    let undecided = Shortcut {
        longest_form: 0,
        is_punctuation: false,
    };
    let mut shortcuts = [undecided; 256];
    let mut byte = 0u8;
    while byte.is_ascii() {
        let begins_word = byte.is_ascii_alphanumeric();
        shortcuts[byte as usize] = Shortcut {
            longest_form: if begins_word { u8::MAX } else { 1 },
            is_punctuation: is_ascii_punctuation(byte),
        };
        byte += 1;
    }
    shortcuts
};
