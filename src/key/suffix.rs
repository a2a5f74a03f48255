//! Splits a suffix off a word.

use super::spelling::{nfc, plain_form, push_lowercase_with};
use crate::sentence::{Column, Sentence};
use crate::{Error, Result, invalid};
use serde::{Deserialize, Serialize};
use std::{fmt, str::FromStr};
use unicode_normalization::char::{decompose_canonical, is_combining_mark};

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

    /// See [`Key::plain_i`](super::Key::plain_i).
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
        let suffix = self.split(&form, &nfc(lemma.unwrap_or_default()));
        push_lowercase_with(suffix, plain_i, out);
        !suffix.is_empty()
    }

    #[inline]
    fn split<'a>(self, form: &'a str, lemma: &str) -> &'a str {
        let rest = match self {
            Self::Stem => after_stem(form, lemma).or_else(|| {
                let (prefix, rest) = form.split_at_checked(2)?;
                prefix
                    .eq_ignore_ascii_case("ge")
                    .then(|| after_stem(rest, lemma))?
            }),
            Self::Length => form
                .char_indices()
                .nth(lemma.chars().count())
                .map(|(start, _)| &form[start..]),
            Self::Last(count) => {
                let letters = form
                    .char_indices()
                    .rev()
                    .take_while(|&(_, c)| c.is_alphabetic() || is_combining_mark(c));
                letters
                    .take(count.into())
                    .last()
                    .map(|(start, _)| &form[start..])
            }
        };
        let rest = rest.unwrap_or_default();
        rest.strip_prefix(['-', '\'', '’']).unwrap_or(rest)
    }
}

/// The form past its stem: the whole lemma, or at least two characters and half of it.
#[inline]
fn after_stem<'a>(form: &'a str, lemma: &str) -> Option<&'a str> {
    let (mut rest, mut shared, mut length) = (form, 0, 0);
    for letter in lemma.chars() {
        let mut ahead = rest.chars();
        let next = ahead.next().filter(|_| shared == length);
        if next.is_some_and(|next| next == letter || fold(next) == fold(letter)) {
            (rest, shared) = (ahead.as_str(), shared + 1);
        } else if matches!(letter, '+' | '#') {
            // These mark the joints of a compound.
            continue;
        }
        length += 1;
    }
    (shared > 0 && (shared == length || (shared >= 2 && 2 * shared >= length))).then_some(rest)
}

/// A letter without its case and diacritics.
#[inline]
fn fold(letter: char) -> char {
    if letter.is_ascii() {
        return letter.to_ascii_lowercase();
    }
    let mut base = None;
    // A Hangul syllable falls into several letters, and must stay whole.
    decompose_canonical(letter, |part| match base {
        None => base = Some(part),
        Some(_) if is_combining_mark(part) => {}
        Some(_) => base = Some(letter),
    });
    base.and_then(|base| base.to_lowercase().next())
        .unwrap_or(letter)
}

impl FromStr for SuffixRule {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match (name, name.strip_prefix("last").map(str::parse)) {
            ("stem", _) => Ok(Self::Stem),
            ("length", _) => Ok(Self::Length),
            ("last", _) => Ok(Self::Last(3)),
            (_, Some(Ok(count @ 1..))) => Ok(Self::Last(count)),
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
            assert_eq!(rule.split(form, lemma), suffix, "{form}");
        }
    }
}
