//! Recognises the tokens that are too many to cluster one by one.

/// The placeholder for a number, date, time, URL or e-mail address.
pub(crate) fn placeholder(word: &str) -> Option<&'static str> {
    if word.bytes().all(|byte| byte.is_ascii_alphabetic()) {
        return None;
    }
    let begins = |start: &str| word.get(..start.len()).is_some_and(|head| head.eq_ignore_ascii_case(start));
    if ["http://", "https://", "ftp://", "www."].iter().any(|start| begins(start) && word.len() > start.len())
    {
        return Some("<url>");
    }
    if let Some((user, host)) = word.split_once('@') {
        let is_label =
            |label: &str| !label.is_empty() && label.chars().all(|c| c.is_alphanumeric() || c == '-');
        return (!user.is_empty() && host.contains('.') && host.split('.').all(is_label))
            .then_some("<email>");
    }
    let is_digits = |group: &str| !group.is_empty() && group.bytes().all(|byte| byte.is_ascii_digit());
    let lengths = |separator: char| -> Option<Vec<usize>> {
        let groups = word.trim_end_matches('.').split(separator);
        word.contains(separator)
            .then(|| groups.map(|group| is_digits(group).then_some(group.len())).collect())?
    };
    let is_date = |lengths: Vec<usize>| matches!(lengths[..], [4, 1..=2, 1..=2] | [1..=2, 1..=2, 2 | 4]);
    let unsigned = word.trim_start_matches(['+', '-', '−', '.']);
    let unsigned = unsigned.strip_suffix('.').unwrap_or(unsigned);
    if ['-', '/', '.'].into_iter().filter_map(lengths).any(is_date) {
        Some("<date>")
    } else if matches!(lengths(':').as_deref(), Some([1..=2, 2] | [1..=2, 2, 2])) {
        Some("<time>")
    } else {
        unsigned.split(['.', ',', '/', '\'', ' ', '\u{a0}', '\u{202f}']).all(is_digits).then_some("<num>")
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_kind_is_told_from_words() {
        for (expected, words) in [
            (Some("<num>"), &["7", "-3.5", "1,000,000", "10 000", "3/4", "12.", ".5", "1.000.000"][..]),
            (Some("<date>"), &["2024-01-31", "31.1.2024", "01/31/24", "2024.01.31."]),
            (Some("<time>"), &["9:05", "23:59:59"]),
            (Some("<url>"), &["https://example.org/a@b.c", "WWW.example.org"]),
            (Some("<email>"), &["a.b@example.org"]),
            (None, &["B52", "-", "...", "@home", "a@b", "www.", "3:2", "1990s", "é"]),
        ] {
            words.iter().for_each(|word| assert_eq!(super::placeholder(word), expected, "{word}"));
        }
    }
}
