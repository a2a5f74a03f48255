//! Recognises the tokens that are too many to cluster one by one.

use super::Key;

/// Each placeholder and the words that it stands for. The first pattern that matches decides.
///
/// The report's script runs these, so they keep to the syntax that the `regex` crate shares with
/// JavaScript's `u` mode. [`placeholder`] is the fast version, and a test holds it to them.
const PATTERNS: [(&str, &str); 7] = [
    (
        "<url>",
        r"^(?:[Hh][Tt][Tt][Pp][Ss]?://|[Ff][Tt][Pp]://|[Ww]{3}\.)[\s\S]",
    ),
    (
        "<email>",
        r"^[^@]+@[\p{Alphabetic}\p{N}\-]+(?:\.[\p{Alphabetic}\p{N}\-]+)+$",
    ),
    (
        "<date>",
        r"^(?:[0-9]{4}-[0-9]{1,2}-[0-9]{1,2}|(?:[0-9]{1,2}-){2}(?:[0-9]{2}|[0-9]{4}))\.*$",
    ),
    (
        "<date>",
        r"^(?:[0-9]{4}/[0-9]{1,2}/[0-9]{1,2}|(?:[0-9]{1,2}/){2}(?:[0-9]{2}|[0-9]{4}))\.*$",
    ),
    (
        "<date>",
        r"^(?:[0-9]{4}\.[0-9]{1,2}\.[0-9]{1,2}|(?:[0-9]{1,2}\.){2}(?:[0-9]{2}|[0-9]{4}))\.*$",
    ),
    ("<time>", r"^[0-9]{1,2}:[0-9]{2}(?::[0-9]{2})?\.*$"),
    (
        "<num>",
        r"^[+\-\u2212.]*[0-9]+(?:[.,/' \u00a0\u202f][0-9]+)*\.?$",
    ),
];

const URL_PREFIXES: [&str; 4] = ["http://", "https://", "ftp://", "www."];
const DATE_SEPARATORS: [char; 3] = ['-', '/', '.'];
/// What may stand before a number's first digit: a sign, or the point of `.5`.
const NUMBER_PREFIXES: [char; 4] = ['+', '-', '−', '.'];
/// What may stand between digits: decimal marks, a fraction's slash and thousands separators.
const DIGIT_SEPARATORS: [char; 7] = ['.', ',', '/', '\'', ' ', '\u{a0}', '\u{202f}'];

impl Key {
    /// This key's placeholders, each with a regular expression. The first that matches decides.
    pub(crate) fn placeholder_patterns(&self) -> &'static [(&'static str, &'static str)] {
        if self.placeholders { &PATTERNS } else { &[] }
    }
}

/// The placeholder for a number, date, time, URL or e-mail address.
pub(crate) fn placeholder(word: &str) -> Option<&'static str> {
    // Most words are plain letters, and need none of the other checks.
    if word.bytes().all(|byte| byte.is_ascii_alphabetic()) {
        None
    } else if is_url(word) {
        Some("<url>")
    } else if let Some((user, host)) = word.split_once('@') {
        is_email(user, host).then_some("<email>")
    } else if is_date(word) {
        Some("<date>")
    } else if is_time(word) {
        Some("<time>")
    } else if is_number(word) {
        Some("<num>")
    } else {
        None
    }
}

fn is_url(word: &str) -> bool {
    URL_PREFIXES.iter().any(|prefix| {
        word.split_at_checked(prefix.len())
            .is_some_and(|(start, rest)| start.eq_ignore_ascii_case(prefix) && !rest.is_empty())
    })
}

fn is_email(user: &str, host: &str) -> bool {
    !user.is_empty() && host.contains('.') && host.split('.').all(is_domain_label)
}

fn is_domain_label(label: &str) -> bool {
    !label.is_empty() && label.chars().all(|c| c.is_alphanumeric() || c == '-')
}

/// A year of four digits may come first or last, and one of two digits only last.
fn is_date(word: &str) -> bool {
    DATE_SEPARATORS
        .into_iter()
        .filter_map(|separator| digit_group_lengths(word, separator))
        .any(|lengths| matches!(lengths[..], [4, 1..=2, 1..=2] | [1..=2, 1..=2, 2 | 4]))
}

/// A time has hours and minutes, and may have seconds.
fn is_time(word: &str) -> bool {
    let lengths = digit_group_lengths(word, ':');
    matches!(lengths.as_deref(), Some([1..=2, 2] | [1..=2, 2, 2]))
}

fn is_number(word: &str) -> bool {
    let unsigned = word.trim_start_matches(NUMBER_PREFIXES);
    // Many languages end an ordinal with a full stop.
    let cardinal = unsigned.strip_suffix('.').unwrap_or(unsigned);
    cardinal.split(DIGIT_SEPARATORS).all(is_digits)
}

/// The lengths of the groups of digits between separators, such as 4, 2 and 2 for `2024-01-31`.
///
/// Full stops at the end are ignored. A word that has no separator, or a group that is not all
/// digits, gives `None`.
fn digit_group_lengths(word: &str, separator: char) -> Option<Vec<usize>> {
    if !word.contains(separator) {
        return None;
    }
    word.trim_end_matches('.')
        .split(separator)
        .map(|group| is_digits(group).then_some(group.len()))
        .collect()
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::{PATTERNS, placeholder};
    use proptest::prelude::*;
    use proptest::sample::select;
    use regex::RegexSet;
    use std::sync::LazyLock;

    const DIGITS: &[&str] = &["1", "7", "12", "31", "59", "123", "2024", "12345", "٣", ""];
    const SEPARATORS: &[&str] = &[
        "-", "/", ".", ":", ",", "'", " ", "\u{a0}", "\u{202f}", "\u{2009}",
    ];
    const EDGES: &[&str] = &["+", "-", "−", ".", ".", "\n", "a", "@"];
    const SCHEMES: &[&str] = &[
        "http://",
        "hTTpS://",
        "httpſ://",
        "FTP://",
        "ftps://",
        "wWw.",
        "ww.",
        "http:/",
    ];
    const NAMES: &[&str] = &[
        "a", "Z", "é", "猫", "7", "½", "ि", "\u{301}", "-", "_", "@", ".", "\n",
    ];

    fn by_patterns(word: &str) -> Option<&'static str> {
        static SET: LazyLock<RegexSet> =
            LazyLock::new(|| RegexSet::new(PATTERNS.map(|(_, pattern)| pattern)).unwrap());
        let first = SET.matches(word).into_iter().next()?;
        let (placeholder, _) = PATTERNS[first];
        Some(placeholder)
    }

    /// Up to `most` of the pieces in a row.
    fn run_of(pieces: &'static [&'static str], most: usize) -> impl Strategy<Value = String> {
        prop::collection::vec(select(pieces), 0..=most).prop_map(|pieces| pieces.concat())
    }

    /// Groups of digits with one kind of separator.
    fn numbers() -> impl Strategy<Value = String> {
        let groups = prop::collection::vec(select(DIGITS), 1..=4);
        (groups, select(SEPARATORS)).prop_map(|(groups, separator)| groups.join(separator))
    }

    /// Groups of digits whose last separator may differ from the others.
    fn mixed_numbers() -> impl Strategy<Value = String> {
        (numbers(), select(SEPARATORS), select(DIGITS))
            .prop_map(|(number, separator, last)| format!("{number}{separator}{last}"))
    }

    fn urls() -> impl Strategy<Value = String> {
        (select(SCHEMES), run_of(NAMES, 2)).prop_map(|(scheme, rest)| format!("{scheme}{rest}"))
    }

    fn emails() -> impl Strategy<Value = String> {
        (run_of(NAMES, 2), run_of(NAMES, 2), run_of(NAMES, 3))
            .prop_map(|(user, host, domain)| format!("{user}@{host}.{domain}"))
    }

    /// Matches and near misses. Random strings would almost never be dates or addresses.
    fn words() -> impl Strategy<Value = String> {
        let core = prop_oneof![5 => numbers(), 2 => mixed_numbers(), 1 => urls(), 2 => emails()];
        let edge = || prop_oneof![Just(String::new()), run_of(EDGES, 2)];
        (edge(), core, edge()).prop_map(|(before, core, after)| format!("{before}{core}{after}"))
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(100_000))]
        #[test]
        fn the_fast_function_agrees_with_the_patterns(word in words()) {
            prop_assert_eq!(placeholder(&word), by_patterns(&word));
        }
    }

    #[track_caller]
    fn assert_all_give(expected: Option<&str>, words: &[&str]) {
        for word in words {
            assert_eq!(placeholder(word), expected, "{word}");
            assert_eq!(by_patterns(word), expected, "{word}");
        }
    }

    #[test]
    fn each_kind_is_told_from_words() {
        assert_all_give(Some("<num>"), &["7", "-3.5", "3/4", "12.", ".5"]);
        assert_all_give(Some("<num>"), &["1,000,000", "10 000", "1.000.000"]);
        assert_all_give(Some("<date>"), &["2024-01-31", "2024.01.31."]);
        assert_all_give(Some("<date>"), &["31.1.2024", "01/31/24"]);
        assert_all_give(Some("<time>"), &["9:05", "23:59:59"]);
        assert_all_give(Some("<url>"), &["https://example.org/a@b.c"]);
        assert_all_give(Some("<url>"), &["WWW.example.org"]);
        assert_all_give(Some("<email>"), &["a.b@example.org"]);
        assert_all_give(None, &["B52", "-", "...", "3:2", "1990s", "é"]);
        assert_all_give(None, &["@home", "a@b", "www."]);
    }
}
