//! Splits a line of a cluster file into its fields.

use crate::error::excerpt;
use crate::io::check_text;
use crate::words::from_truncated_bytes;
use crate::{Result, invalid};
use std::borrow::Cow;

/// How the `.cats` file begins that mkcls writes beside its classes.
const MKCLS_CATS_HEADING: &str = ";KategProblem";

/// A word and its label in either order, and perhaps the word's count.
pub(super) struct Fields<'a> {
    pub first: &'a str,
    pub second: &'a str,
    pub count: Option<u64>,
}

impl<'a> Fields<'a> {
    pub fn parse(line: &'a str) -> Result<Self> {
        if line.starts_with(MKCLS_CATS_HEADING) {
            return Err(invalid!(
                "commas make mkcls's .cats file ambiguous; import the file beside it, without .cats"
            ));
        }
        Self::from_list(&split(line)).ok_or_else(|| {
            invalid!(
                "expected `bits word [count]` or `word class [count]` \
                 with tabs or spaces between, and found `{}`",
                excerpt(line)
            )
        })
    }

    fn from_list(fields: &[&'a str]) -> Option<Self> {
        let [first, second, rest @ ..] = fields else {
            return None;
        };
        let count = match rest {
            [] => None,
            [count] => Some(count.parse().ok()?),
            _ => return None,
        };
        Some(Self {
            first,
            second,
            count,
        })
    }
}

/// Splits at tabs if those separate the fields, so that a word may hold spaces.
fn split(line: &str) -> Vec<&str> {
    let fields: Vec<&str> = line
        .trim_ascii_end()
        .split('\t')
        .filter(|field| !field.is_empty())
        .map(trim_unless_blank)
        .collect();
    if fields.len() >= 2 {
        fields
    } else {
        split_at_blanks(line)
    }
}

/// A field that is nothing but spaces is a word, since some tools cluster the space as a token.
fn trim_unless_blank(field: &str) -> &str {
    let trimmed = field.trim_ascii();
    if trimmed.is_empty() { field } else { trimmed }
}

fn split_at_blanks(line: &str) -> Vec<&str> {
    let fields: Vec<&str> = line
        .split([' ', '\t'])
        .filter(|field| !field.is_empty())
        .collect();
    // If only a label is left, the word may have been a space beside the separator.
    match fields[..] {
        [class] if line.starts_with("  ") => vec![" ", class],
        [bits] if line.ends_with("\t ") => vec![bits, " "],
        _ => fields,
    }
}

/// A line as text. Its first word may end inside a character, since word2vec truncates long words.
pub(super) fn decode(line: &[u8]) -> Result<Cow<'_, str>> {
    match check_text(line) {
        Ok(text) => Ok(text.into()),
        Err((_, error)) => decode_truncated(line).map(Cow::Owned).ok_or(error),
    }
}

fn decode_truncated(line: &[u8]) -> Option<String> {
    let word_length = line.iter().position(u8::is_ascii_whitespace)?;
    let (word, rest) = line.split_at(word_length);
    let word = from_truncated_bytes(word)?;
    if word.contains('\0') {
        return None;
    }
    let rest = check_text(rest).ok()?;
    Some(format!("{word}{rest}"))
}
