//! Splits running text into sentences and tokens, by rules that need no language.
//!
//! A chunk is a stretch of text between spaces, which may hold several tokens.

use crate::key::placeholder;
use std::ops::Range;
use unicode_properties::{GeneralCategory, UnicodeGeneralCategory};
use unicode_segmentation::UnicodeSegmentation;

/// Abbreviations that are not also words, and often stand before a capital or a number.
///
/// None may end in four small letters, or [`last_sure_sentence_end`] would cut behind it.
const ABBREVIATIONS: [&str; 22] = [
    "Mr", "Mrs", "Ms", "Dr", "Prof", "St", "Mt", "Rev", "Capt", "Fig", "Vol", "vs", "cf", "pp",
    "Nr", "Hr", "bzw", "vgl", "ca", "dr", "pl", "kb",
];

/// Quotation marks and brackets, which may follow the sign that ends a sentence.
const CLOSERS: [char; 12] = ['"', '\'', '”', '“', '’', '‘', '»', '«', '›', '‹', ')', ']'];
/// A run of signs with more bytes than this is not searched for sentence ends.
const LONGEST_RUN: usize = 64;

/// The last place where [`tokenize`] is sure to begin a sentence: at a capital that follows four
/// small letters, a full stop and a space.
pub(super) fn last_sure_sentence_end(text: &[u8]) -> Option<usize> {
    const PATTERN_LENGTH: usize = "word. A".len();
    let ends_sentence = |window: &[u8]| match window {
        [word @ .., b'.', b' ' | b'\n', b'A'..=b'Z'] => word.iter().all(u8::is_ascii_lowercase),
        _ => false,
    };
    let start = text.windows(PATTERN_LENGTH).rposition(ends_sentence)?;
    Some(start + PATTERN_LENGTH - 1)
}

/// Rewrites `text` as one sentence a line, with a space between tokens.
pub(super) fn tokenize(text: &str) -> String {
    let mut out = String::with_capacity(text.len() + text.len() / 4);
    // Whether the sentence ends here, unless a lower-case word follows.
    let mut may_end = false;
    for line in text.lines() {
        if line.trim().is_empty() {
            end_sentence(&mut out);
        }
        for chunk in line.split_whitespace() {
            let letter = chunk.chars().find(|c| c.is_alphanumeric());
            if may_end && !letter.is_some_and(char::is_lowercase) {
                end_sentence(&mut out);
            }
            may_end = push_chunk(&mut out, chunk);
        }
    }
    end_sentence(&mut out);
    out
}

/// Appends the tokens of a chunk. Returns whether a sentence may end with it.
#[inline]
fn push_chunk(out: &mut String, chunk: &str) -> bool {
    if is_abbreviation(chunk) || chunk.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        push_token(out, chunk);
        false
    } else if has_other_stops(chunk) {
        push_sentences(out, chunk)
    } else {
        push_tokens(out, chunk);
        ends_in_stop(chunk)
    }
}

fn ends_in_stop(chunk: &str) -> bool {
    chunk
        .trim_end_matches(CLOSERS)
        .ends_with(['.', '!', '?', '…'])
}

/// Whether the chunk has punctuation of a script other than Latin, or a `!` or `?` directly before
/// a letter of a script without case.
fn has_other_stops(chunk: &str) -> bool {
    use GeneralCategory::{ClosePunctuation, OtherLetter, OtherPunctuation};
    let is_stop = |(start, c): (usize, char)| match c {
        '!' | '?' => {
            chunk[start + 1..].starts_with(|next: char| next.general_category() == OtherLetter)
        }
        // Latin letters and quotation marks are far the commonest, and need no look-up.
        ..='\u{2ff}' | '‘'..='‟' | '…' => false,
        _ => matches!(c.general_category(), OtherPunctuation | ClosePunctuation),
    };
    !chunk.is_ascii() && chunk.char_indices().any(is_stop)
}

/// Splits at Unicode's sentence boundaries. Returns whether a sentence may end with the chunk.
fn push_sentences(out: &mut String, chunk: &str) -> bool {
    let mut start = 0;
    for end in sentence_ends(chunk) {
        push_tokens(out, &chunk[start..end]);
        if end == chunk.len() {
            return true;
        }
        end_sentence(out);
        start = end;
    }
    push_tokens(out, &chunk[start..]);
    ends_in_stop(chunk)
}

/// The offsets in a chunk at which Unicode's rules end a sentence.
///
/// `unicode_segmentation` takes quadratic time on a long run of signs, so it is shown each run
/// alone, with one letter on each side.
fn sentence_ends(chunk: &str) -> Vec<usize> {
    let mut ends = Vec::new();
    let mut searched = 0;
    while let Some(run) = next_run_of_signs(chunk, searched) {
        searched = run.end;
        if run.len() > LONGEST_RUN {
            continue;
        }
        let start = chunk.floor_char_boundary(run.start.saturating_sub(1));
        // Any text ends in a boundary, so only a word behind the chunk shows a real one.
        let following = if run.end == chunk.len() {
            " A"
        } else {
            &chunk[run.end..chunk.ceil_char_boundary(run.end + 1)]
        };
        let context = [&chunk[start..run.end], following].concat();
        for (next_sentence, _) in context.split_sentence_bound_indices().skip(1) {
            ends.push(run.end.min(start + next_sentence));
        }
    }
    ends
}

/// The first stretch at or behind `from` that has neither letters nor digits.
fn next_run_of_signs(chunk: &str, from: usize) -> Option<Range<usize>> {
    let start = from + chunk[from..].find(|c: char| !c.is_alphanumeric())?;
    let end = chunk[start..]
        .find(char::is_alphanumeric)
        .map_or(chunk.len(), |length| start + length);
    Some(start..end)
}

/// Whether this is an initial, letters with full stops as in `e.g.`, or a listed abbreviation.
fn is_abbreviation(chunk: &str) -> bool {
    let Some(stem) = chunk.strip_suffix('.') else {
        return false;
    };
    let is_letter = |part: &str| part.chars().count() == 1 && part.chars().all(char::is_alphabetic);
    let may_be_initials =
        stem.contains('.') || (stem != "I" && stem.chars().all(char::is_uppercase));
    (may_be_initials && stem.split('.').all(is_letter)) || ABBREVIATIONS.contains(&stem)
}

/// Splits at Unicode's word boundaries, but keeps addresses, dates, hyphenated words and runs such
/// as `...` whole.
fn push_tokens(out: &mut String, chunk: &str) {
    let unbreakable = inside_of_address_or_number(chunk);
    for (start, piece) in chunk.split_word_bound_indices() {
        let before = &chunk[..start];
        let continues_token = unbreakable.contains(&start)
            || is_inner_hyphen(chunk, start)
            || (before.ends_with('-') && is_inner_hyphen(chunk, start - 1))
            || (matches!(piece, "." | "-") && before.ends_with(piece));
        if continues_token {
            out.push_str(piece);
        } else {
            push_token(out, piece);
        }
    }
}

/// If the chunk is an address or a number between punctuation, the offsets inside that.
fn inside_of_address_or_number(chunk: &str) -> Range<usize> {
    let core = chunk.trim_matches(|c: char| !c.is_alphanumeric() && c != '/');
    if placeholder(core).is_none() {
        return 0..0;
    }
    let start = core.as_ptr().addr() - chunk.as_ptr().addr();
    start + 1..start + core.len()
}

/// Whether a hyphen stands at this offset, with a letter or digit on each side.
fn is_inner_hyphen(chunk: &str, offset: usize) -> bool {
    let (before, rest) = chunk.split_at(offset);
    let Some(after) = rest.strip_prefix('-') else {
        return false;
    };
    before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric)
}

fn push_token(out: &mut String, token: &str) {
    if !out.is_empty() && !out.ends_with('\n') {
        out.push(' ');
    }
    out.push_str(token);
}

fn end_sentence(out: &mut String) {
    if !out.is_empty() && !out.ends_with('\n') {
        out.push('\n');
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn running_text_becomes_sentences_of_tokens() {
        let text = "A title\n\nDr. J. Ott didn't pay $3.50 (see https://a.org/x?y=1), e.g. for\n\
                    well-known things... “Why?” she asked. At 10:30!";
        let expected = "A title\n\
                        Dr. J. Ott didn't pay $ 3.50 ( see https://a.org/x?y=1 ) , e.g. for \
                        well-known things ...\n\
                        “ Why ? ” she asked .\n\
                        At 10:30 !\n";
        assert_eq!(tokenize(text), expected);
    }

    #[test]
    fn sentences_of_any_script_end_where_unicode_says() {
        for (text, expected) in [
            ("یہ کتاب ہے۔ وہ قلم ہے۔", "یہ کتاب ہے ۔\nوہ قلم ہے ۔\n"),
            ("「行く。」と", "「 行 く 。 」\nと\n"),
            ("好、走。来!去", "好 、 走 。\n来 !\n去\n"),
            ("Սա է։ Նա է։", "Սա է ։\nՆա է ։\n"),
            ("ሰላም ነው። እሺ", "ሰላም ነው ።\nእሺ\n"),
        ] {
            assert_eq!(tokenize(text), expected);
        }
    }

    #[test]
    fn no_abbreviation_ends_a_sentence_or_a_block() {
        for stem in ABBREVIATIONS {
            let text = format!("Gärten {stem}. Häuser");
            assert_eq!(last_sure_sentence_end(text.as_bytes()), None);
            assert_eq!(tokenize(&text), text + "\n");
        }
    }
}
