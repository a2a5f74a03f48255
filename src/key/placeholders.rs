//! Recognises the tokens that are too many to cluster one by one.

use super::Key;

/// Each placeholder and the words that it stands for. The first pattern that matches decides.
///
/// The report's script runs these, so they keep to the syntax that the `regex` crate shares with JavaScript's
/// `u` mode. [`placeholder`] is the fast version, and a test holds it to them.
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

impl Key {
    /// The placeholders that this key uses, each with a regular expression. The first that matches decides.
    pub(crate) fn placeholder_patterns(&self) -> &'static [(&'static str, &'static str)] {
        if self.placeholders { &PATTERNS } else { &[] }
    }
}

/// The placeholder for a number, date, time, URL or e-mail address.
pub(crate) fn placeholder(word: &str) -> Option<&'static str> {
    if word.bytes().all(|byte| byte.is_ascii_alphabetic()) {
        return None;
    }
    let begins = |start: &str| {
        word.get(..start.len())
            .is_some_and(|head| head.eq_ignore_ascii_case(start))
    };
    if ["http://", "https://", "ftp://", "www."]
        .iter()
        .any(|start| begins(start) && word.len() > start.len())
    {
        return Some("<url>");
    }
    if let Some((user, host)) = word.split_once('@') {
        let is_label = |label: &str| {
            !label.is_empty() && label.chars().all(|c| c.is_alphanumeric() || c == '-')
        };
        return (!user.is_empty() && host.contains('.') && host.split('.').all(is_label))
            .then_some("<email>");
    }
    let is_digits =
        |group: &str| !group.is_empty() && group.bytes().all(|byte| byte.is_ascii_digit());
    let lengths = |separator: char| -> Option<Vec<usize>> {
        let groups = word.trim_end_matches('.').split(separator);
        word.contains(separator).then(|| {
            groups
                .map(|group| is_digits(group).then_some(group.len()))
                .collect()
        })?
    };
    let is_date =
        |lengths: Vec<usize>| matches!(lengths[..], [4, 1..=2, 1..=2] | [1..=2, 1..=2, 2 | 4]);
    let unsigned = word.trim_start_matches(['+', '-', '−', '.']);
    let unsigned = unsigned.strip_suffix('.').unwrap_or(unsigned);
    if ['-', '/', '.'].into_iter().filter_map(lengths).any(is_date) {
        Some("<date>")
    } else if matches!(lengths(':').as_deref(), Some([1..=2, 2] | [1..=2, 2, 2])) {
        Some("<time>")
    } else {
        unsigned
            .split(['.', ',', '/', '\'', ' ', '\u{a0}', '\u{202f}'])
            .all(is_digits)
            .then_some("<num>")
    }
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
        Some(PATTERNS[first].0)
    }

    /// Up to `most` of the pieces in a row.
    fn run_of(pieces: &'static [&'static str], most: usize) -> impl Strategy<Value = String> {
        prop::collection::vec(select(pieces), 0..=most).prop_map(|pieces| pieces.concat())
    }

    /// Random strings would almost never be dates or addresses, so these are built to be hits and near misses.
    fn words() -> impl Strategy<Value = String> {
        let groups = prop::collection::vec(select(DIGITS), 1..=4);
        let number =
            (groups, select(SEPARATORS)).prop_map(|(groups, separator)| groups.join(separator));
        let number = number.boxed();
        let mixed = (number.clone(), select(SEPARATORS), select(DIGITS))
            .prop_map(|(number, separator, last)| format!("{number}{separator}{last}"));
        let url = (select(SCHEMES), run_of(NAMES, 2))
            .prop_map(|(scheme, rest)| format!("{scheme}{rest}"));
        let email = (run_of(NAMES, 2), run_of(NAMES, 2), run_of(NAMES, 3))
            .prop_map(|(user, host, domain)| format!("{user}@{host}.{domain}"));
        let core = prop_oneof![5 => number, 2 => mixed, 1 => url, 2 => email];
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

    #[test]
    fn each_kind_is_told_from_words() {
        for (expected, words) in [
            (
                Some("<num>"),
                &[
                    "7",
                    "-3.5",
                    "1,000,000",
                    "10 000",
                    "3/4",
                    "12.",
                    ".5",
                    "1.000.000",
                ][..],
            ),
            (
                Some("<date>"),
                &["2024-01-31", "31.1.2024", "01/31/24", "2024.01.31."],
            ),
            (Some("<time>"), &["9:05", "23:59:59"]),
            (
                Some("<url>"),
                &["https://example.org/a@b.c", "WWW.example.org"],
            ),
            (Some("<email>"), &["a.b@example.org"]),
            (
                None,
                &[
                    "B52", "-", "...", "@home", "a@b", "www.", "3:2", "1990s", "é",
                ],
            ),
        ] {
            for word in words {
                assert_eq!(placeholder(word), expected, "{word}");
                assert_eq!(by_patterns(word), expected, "{word}");
            }
        }
    }
}
