//! Splits a suffix off a word.

use super::spelling::{nfc, plain_form, push_lowercase_with};
use crate::sentence::{Column, Sentence};
use crate::{Error, Result, invalid};
use serde::{Deserialize, Serialize};
use std::{fmt, str::FromStr};
use unicode_normalization::char::{decompose_canonical, is_combining_mark};

/// The number of letters that the rule `last` takes if it names none.
const DEFAULT_LETTERS: u8 = 3;
/// The fewest characters of a stem that is not the whole lemma.
const SHORTEST_STEM: usize = 2;
/// German participles put this before the stem, as in `gemacht`.
const PARTICIPLE_PREFIX: &str = "ge";
/// These may stand between a stem and its suffix, as in `EU-ban`, and belong to neither.
const SUFFIX_SEPARATORS: [char; 3] = ['-', '\'', '’'];

/// Where a word's suffix begins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SuffixRule {
    /// Behind what the word shares with its lemma, if that is enough to be a stem.
    #[default]
    Stem,
    /// Behind as many characters as the lemma has.
    Length,
    /// This many letters from the end. It needs no lemma.
    Last(u8),
}

impl SuffixRule {
    /// Whether the rule reads the lemma.
    pub fn uses_lemma(self) -> bool {
        !matches!(self, Self::Last(_))
    }

    /// Appends a token's suffix in lower case, and returns whether it has one.
    #[inline]
    pub fn push_suffix(self, sentence: &Sentence, token: usize, out: &mut String) -> bool {
        self.push_suffix_with(sentence, token, true, out)
    }

    /// Appends a token's suffix, with `İ` treated as [`Key::plain_i`](super::Key::plain_i) says.
    #[inline]
    pub(super) fn push_suffix_with(
        self,
        sentence: &Sentence,
        token: usize,
        plain_i: bool,
        out: &mut String,
    ) -> bool {
        let lemma = sentence.original(token, Column::Lemma);
        if self.uses_lemma() && lemma.is_none_or(|lemma| lemma == sentence.original_form(token)) {
            return false;
        }
        let form = plain_form(sentence, token);
        let form = nfc(&form);
        let lemma = nfc(lemma.unwrap_or_default());
        let suffix = self.suffix_of(&form, &lemma);
        push_lowercase_with(suffix, plain_i, out);
        !suffix.is_empty()
    }

    /// The suffix, which is empty if the form has none.
    #[inline]
    fn suffix_of<'a>(self, form: &'a str, lemma: &str) -> &'a str {
        let ending = match self {
            Self::Stem => after_stem(form, lemma).or_else(|| after_participle_stem(form, lemma)),
            Self::Length => after_characters(form, lemma.chars().count()),
            Self::Last(count) => last_letters(form, count.into()),
        };
        let ending = ending.unwrap_or_default();
        ending.strip_prefix(SUFFIX_SEPARATORS).unwrap_or(ending)
    }
}

/// What follows the stem, which is the start that a form shares with its lemma.
///
/// A stem must be the whole lemma, or at least half of it and [`SHORTEST_STEM`] characters.
#[inline]
fn after_stem<'a>(form: &'a str, lemma: &str) -> Option<&'a str> {
    let mut rest = form;
    let mut stem_length = 0;
    let mut lemma_length = 0;
    for letter in lemma.chars() {
        let all_matched = stem_length == lemma_length;
        if all_matched && let Some(after) = strip_letter(rest, letter) {
            rest = after;
            stem_length += 1;
        } else if matches!(letter, '+' | '#') {
            // These mark the joints of a compound, as in `meg+néz`, and do not count as letters.
            continue;
        }
        lemma_length += 1;
    }
    let is_whole_lemma = stem_length > 0 && stem_length == lemma_length;
    let is_long_enough = stem_length >= SHORTEST_STEM && 2 * stem_length >= lemma_length;
    (is_whole_lemma || is_long_enough).then_some(rest)
}

#[inline]
fn after_participle_stem<'a>(form: &'a str, lemma: &str) -> Option<&'a str> {
    let (prefix, rest) = form.split_at_checked(PARTICIPLE_PREFIX.len())?;
    if !prefix.eq_ignore_ascii_case(PARTICIPLE_PREFIX) {
        return None;
    }
    after_stem(rest, lemma)
}

#[inline]
fn after_characters(form: &str, count: usize) -> Option<&str> {
    let (start, _) = form.char_indices().nth(count)?;
    Some(&form[start..])
}

/// Up to `count` of the letters that a form ends in. A combining mark counts as a letter.
#[inline]
fn last_letters(form: &str, count: usize) -> Option<&str> {
    let letters = form
        .char_indices()
        .rev()
        .take_while(|&(_, c)| c.is_alphabetic() || is_combining_mark(c));
    let (start, _) = letters.take(count).last()?;
    Some(&form[start..])
}

/// The text behind its first character, if that is `letter` but for case and diacritics.
#[inline]
fn strip_letter(text: &str, letter: char) -> Option<&str> {
    let mut characters = text.chars();
    let first = characters.next()?;
    let is_same = first == letter || fold(first) == fold(letter);
    is_same.then_some(characters.as_str())
}

/// A letter without its case and diacritics.
#[inline]
fn fold(letter: char) -> char {
    if letter.is_ascii() {
        return letter.to_ascii_lowercase();
    }
    let mut base = None;
    decompose_canonical(letter, |part| {
        if base.is_none() {
            base = Some(part);
        } else if !is_combining_mark(part) {
            // A Hangul syllable decomposes into several letters, and must stay whole.
            base = Some(letter);
        }
    });
    let lowercase = base.and_then(|base| base.to_lowercase().next());
    lowercase.unwrap_or(letter)
}

impl FromStr for SuffixRule {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        if let Some(digits) = name.strip_prefix("last")
            && let Ok(count @ 1..) = digits.parse()
        {
            return Ok(Self::Last(count));
        }
        match name {
            "stem" => Ok(Self::Stem),
            "length" => Ok(Self::Length),
            "last" => Ok(Self::Last(DEFAULT_LETTERS)),
            _ => Err(invalid!(
                "the rules are stem, length, last (three letters) and lastN, as in last2"
            )),
        }
    }
}

impl fmt::Display for SuffixRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Stem => f.write_str("stem"),
            Self::Length => f.write_str("length"),
            Self::Last(count) => write!(f, "last{count}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::SuffixRule::*;

    #[test]
    fn each_rule_cuts_where_it_should() {
        for (rule, form, lemma, suffix) in [
            (Stem, "Donostiara", "Donostia", "ra"),
            (Stem, "Gauean", "gau", "ean"),
            (Stem, "haientzako", "haiek", "ntzako"),
            (Stem, "da", "izan", ""),
            (Stem, "almát", "alma", "t"),
            (Stem, "Häusern", "Haus", "ern"),
            (Stem, "gemacht", "machen", "t"),
            (Stem, "megnézte", "meg+néz", "te"),
            (Stem, "EU-ban", "EU", "ban"),
            (Stem, "C++'s", "C++", "s"),
            (Stem, "am", "abbey", ""),
            (Stem, "간다", "가", ""),
            (Length, "haientzako", "haiek", "tzako"),
            (Length, "da", "izan", ""),
            (Last(3), "almáért", "", "ért"),
            (Last(3), "of", "", "of"),
            (Last(3), "1990s", "", "s"),
            (Last(3), "?", "", ""),
        ] {
            assert_eq!(rule.suffix_of(form, lemma), suffix, "{form}");
        }
    }
}
