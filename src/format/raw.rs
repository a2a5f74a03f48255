//! Splits running text into sentences and tokens, by rules that need no language.

use crate::key::placeholder;
use unicode_properties::{GeneralCategory, UnicodeGeneralCategory};
use unicode_segmentation::UnicodeSegmentation;

/// These are no words of their own, and often stand before a capital or a number. None may end in four small
/// letters, where [`boundary`] cuts.
const ABBREVIATIONS: [&str; 22] = [
    "Mr", "Mrs", "Ms", "Dr", "Prof", "St", "Mt", "Rev", "Capt", "Fig", "Vol", "vs", "cf", "pp",
    "Nr", "Hr", "bzw", "vgl", "ca", "dr", "pl", "kb",
];

/// A place where [`tokenize`] ends a sentence: a blank line, or a full stop between a word and a capital.
pub fn boundary(text: &[u8]) -> Option<usize> {
    let ends_sentence = |window: &[u8]| {
        matches!(
            window,
            [
                b'a'..=b'z',
                b'a'..=b'z',
                b'a'..=b'z',
                b'a'..=b'z',
                b'.',
                b' ' | b'\n',
                b'A'..=b'Z'
            ]
        )
    };
    super::conll::boundary(text).or_else(|| {
        text.windows(7)
            .rposition(ends_sentence)
            .map(|start| start + 6)
    })
}

/// Rewrites `text` as one sentence a line, with a space between tokens.
pub fn tokenize(text: &str) -> String {
    let mut out = String::with_capacity(text.len() + text.len() / 4);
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
            let is_abbreviation = is_abbreviation(chunk);
            if is_abbreviation || chunk.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
                push_token(&mut out, chunk);
                may_end = false;
            } else if has_other_stops(chunk) {
                may_end = push_sentences(&mut out, chunk);
            } else {
                push_tokens(&mut out, chunk);
                may_end = ends_in_stop(chunk);
            }
        }
    }
    end_sentence(&mut out);
    out
}

fn ends_in_stop(chunk: &str) -> bool {
    let closers = ['"', '\'', '”', '“', '’', '‘', '»', '«', '›', '‹', ')', ']'];
    chunk
        .trim_end_matches(closers)
        .ends_with(['.', '!', '?', '…'])
}

/// Whether a sentence may end in a sign of another script, or before such a script with no space between.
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

/// Splits at Unicode's sentence boundaries. Returns whether the last sentence may end with the chunk.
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

/// The library takes quadratic time on a long run of signs, so it is shown each run alone, with a letter on each side.
fn sentence_ends(chunk: &str) -> Vec<usize> {
    const LONGEST_RUN: usize = 64;
    let mut ends = Vec::new();
    let mut rest = 0;
    while let Some(letters) = chunk[rest..].find(|c: char| !c.is_alphanumeric()) {
        let run = rest + letters;
        rest = chunk[run..]
            .find(char::is_alphanumeric)
            .map_or(chunk.len(), |length| run + length);
        if rest - run > LONGEST_RUN {
            continue;
        }
        let start = chunk.floor_char_boundary(run.saturating_sub(1));
        // Any text ends in a boundary, so only a word behind the chunk shows a real one.
        let following = if rest == chunk.len() {
            " A"
        } else {
            &chunk[rest..chunk.ceil_char_boundary(rest + 1)]
        };
        let window = [&chunk[start..rest], following].concat();
        ends.extend(
            window
                .split_sentence_bound_indices()
                .skip(1)
                .map(|(end, _)| rest.min(start + end)),
        );
    }
    ends
}

/// An initial, letters with full stops between them as in `e.g.`, or a listed abbreviation.
fn is_abbreviation(chunk: &str) -> bool {
    chunk.strip_suffix('.').is_some_and(|stem| {
        let is_letter =
            |part: &str| part.chars().count() == 1 && part.chars().all(char::is_alphabetic);
        let is_initial =
            stem.contains('.') || (stem != "I" && stem.chars().all(char::is_uppercase));
        (is_initial && stem.split('.').all(is_letter)) || ABBREVIATIONS.contains(&stem)
    })
}

/// Splits at Unicode word boundaries, but keeps addresses, dates, hyphenated words and runs such as `...` whole.
fn push_tokens(out: &mut String, chunk: &str) {
    let core = chunk.trim_matches(|c: char| !c.is_alphanumeric() && c != '/');
    let core_start = core.as_ptr().addr() - chunk.as_ptr().addr();
    let whole = if placeholder(core).is_some() {
        core_start + 1..core_start + core.len()
    } else {
        0..0
    };
    for (start, piece) in chunk.split_word_bound_indices() {
        let (before, after) = chunk.split_at(start);
        let joins_words = |before: &str, after: &str| {
            before.ends_with(char::is_alphanumeric)
                && after
                    .strip_prefix('-')
                    .is_some_and(|rest| rest.starts_with(char::is_alphanumeric))
        };
        let glued = whole.contains(&start)
            || joins_words(before, after)
            || before
                .strip_suffix('-')
                .is_some_and(|stem| joins_words(stem, &chunk[stem.len()..]))
            || (matches!(piece, "." | "-") && before.ends_with(piece));
        if glued {
            out.push_str(piece);
        } else {
            push_token(out, piece);
        }
    }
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
    #[test]
    fn running_text_becomes_sentences_of_tokens() {
        let text = "A title\n\nDr. J. Ott didn't pay $3.50 (see https://a.org/x?y=1), e.g. for\nwell-known \
                    things... “Why?” she asked. At 10:30!";
        let expected = "A title\nDr. J. Ott didn't pay $ 3.50 ( see https://a.org/x?y=1 ) , e.g. for \
                        well-known things ...\n“ Why ? ” she asked .\nAt 10:30 !\n";
        assert_eq!(super::tokenize(text), expected);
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
            assert_eq!(super::tokenize(text), expected);
        }
    }

    #[test]
    fn no_abbreviation_ends_a_sentence_or_a_block() {
        for stem in super::ABBREVIATIONS {
            let text = format!("Gärten {stem}. Häuser");
            assert_eq!(
                (super::tokenize(&text), super::boundary(text.as_bytes())),
                (text + "\n", None)
            );
        }
    }
}
