//! Punctuation is told from the form, so that tagged and untagged input agree.

use super::plain_form;
use crate::Sentence;
use unicode_properties::{GeneralCategoryGroup, UnicodeGeneralCategory};

/// Whether a token's word, as it was read, is all punctuation.
#[inline(always)]
pub fn is_punctuation_at(sentence: &Sentence, token: usize) -> bool {
    let is_word = sentence.original_form(token).as_bytes().first().is_some_and(u8::is_ascii_alphanumeric);
    !is_word && is_punctuation(&plain_form(sentence, token))
}

/// Whether a word is all punctuation. Signs that are read aloud, such as `%` and `&`, are words.
#[inline]
pub fn is_punctuation(word: &str) -> bool {
    word.chars().all(|c| match c {
        '%' | '‰' | '&' | '#' | '@' | '§' | '$' | '+' | '<' | '=' | '>' | '^' | '|' | '~' => false,
        _ if c.is_ascii() => c.is_ascii_punctuation(),
        '“' | '”' | '‘' | '’' | '„' | '«' | '»' | '–' | '—' | '´' => true,
        _ => c.general_category_group() == GeneralCategoryGroup::Punctuation,
    })
}
