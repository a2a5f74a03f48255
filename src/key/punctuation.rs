//! Punctuation is told from the form, so that tagged and untagged input agree.

use crate::sentence::escape::unescape_leaf;
use crate::{Column, Sentence};
use unicode_properties::{GeneralCategoryGroup, UnicodeGeneralCategory};

/// Whether a token's word, as it was read, is all punctuation. `-LRB-` is, in any format.
#[inline]
pub fn is_punctuation_at(sentence: &Sentence, token: usize) -> bool {
    is_punctuation_as_read(sentence.original_form(token))
}

/// For each token, what `of_word` gives it, or for punctuation what `of_punctuation` makes of that.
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
            let (value, is_punctuation) = (of_word(token), is_punctuation_as_read(form));
            values.push(std::hint::select_unpredictable(
                is_punctuation,
                of_punctuation(value),
                value,
            ));
        },
    );
    values
}

/// The same for a word alone.
#[inline(always)]
pub(crate) fn is_punctuation_as_read(form: &str) -> bool {
    // For each first byte, the length up to which it settles the question, and its answer. That spares a branch.
    const SETTLED: [(u8, bool); 256] = {
        let (mut table, mut byte) = ([(0, false); 256], 0u8);
        while byte.is_ascii() {
            table[byte as usize] = (
                if byte.is_ascii_alphanumeric() {
                    u8::MAX
                } else {
                    1
                },
                is_ascii_punctuation(byte),
            );
            byte += 1;
        }
        table
    };
    match form
        .as_bytes()
        .first()
        .map(|&first| SETTLED[usize::from(first)])
    {
        Some((longest, answer)) if form.len() <= longest.into() => answer,
        _ => is_punctuation(&unescape_leaf(form)),
    }
}

const fn is_ascii_punctuation(byte: u8) -> bool {
    byte.is_ascii_punctuation()
        && !matches!(
            byte,
            b'%' | b'&' | b'#' | b'@' | b'$' | b'+' | b'<' | b'=' | b'>' | b'^' | b'|' | b'~'
        )
}

/// Whether a word is all punctuation. Signs that are read aloud, such as `%` and `&`, are words.
#[inline]
pub fn is_punctuation(word: &str) -> bool {
    word.chars().all(|c| match c {
        _ if c.is_ascii() => is_ascii_punctuation(c as u8),
        '‰' | '§' => false,
        '“' | '”' | '‘' | '’' | '„' | '«' | '»' | '–' | '—' | '´' => true,
        _ => c.general_category_group() == GeneralCategoryGroup::Punctuation,
    })
}
