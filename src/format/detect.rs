//! Tells a file's format from its extension or, failing that, its first lines.

use super::Format;
use super::syntax::brackets::COMMENT_MARKS;
use crate::error::excerpt;
use crate::{Error, Result};

/// How much of a file's start is looked at.
const SAMPLE_BYTES: usize = 64 << 10;
/// How many lines are searched for a treebank that begins under a title.
const LONGEST_TITLE: usize = 200;
/// How many lines must end in a number for a file to be taken for a list of counts.
const LINES_WITH_COUNTS: usize = 5;

/// How a format is recognised by a file's first lines.
pub(super) struct Recognition {
    /// What speaks for this format, if anything does.
    pub evidence: fn(&FirstLines<'_>) -> Option<Evidence>,
    /// Counts the lines that look like this format's. That tells a treebank under a title from text
    /// that only quotes a tree or a row.
    pub count_own_lines: fn(&[&str]) -> usize,
}

/// A reason to take a file for some format, in order of precedence.
///
/// Between formats with equal evidence, the earlier in [`Format::ALL`] wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Evidence {
    /// The first line declares the format.
    Declaration,
    /// A leading comment is one that only this format has. An earlier line wins over a later one.
    Comment { line: usize },
    /// What follows the comments has this format's structure or values.
    Content,
    /// The first row has this format's number of columns.
    Width,
    /// The first row is more like this format than like text.
    Resemblance,
}

/// The start of a file, as trimmed lines without the blank ones.
pub(super) struct FirstLines<'a> {
    /// The leading lines that begin like a comment of any format.
    pub comments: &'a [&'a str],
    /// All later lines.
    pub body: &'a [&'a str],
    /// The tab-separated cells of the body's first line. It is empty unless the first is an ID.
    pub numbered_row: Vec<&'a str>,
}

impl<'a> FirstLines<'a> {
    fn new(lines: &'a [&'a str]) -> Self {
        let comment_count = lines.iter().take_while(|line| is_comment(line)).count();
        let (comments, body) = lines.split_at(comment_count);
        let numbered_row = match body.first() {
            Some(line) if begins_with_id(line) => line.split('\t').collect(),
            _ => Vec::new(),
        };
        Self {
            comments,
            body,
            numbered_row,
        }
    }
}

fn is_comment(line: &str) -> bool {
    line.starts_with('#') || COMMENT_MARKS.iter().any(|mark| line.starts_with(mark))
}

/// Whether the first cell is like `1`, `1-2` or `5.1`.
fn begins_with_id(line: &str) -> bool {
    let mut first_cell = line.bytes().take_while(|&byte| byte != b'\t');
    line.starts_with(|c: char| c.is_ascii_digit())
        && first_cell.all(|byte| matches!(byte, b'0'..=b'9' | b'-' | b'.'))
}

/// The format of a file that begins with `head`.
pub(super) fn detect(extension: Option<&str>, head: &[u8]) -> Result<Format> {
    if let Some(format) = extension.and_then(from_extension) {
        return Ok(format);
    }
    let sample = String::from_utf8_lossy(&head[..head.len().min(SAMPLE_BYTES)]);
    let lines: Vec<&str> = sample
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty())
        .collect();
    if let Some(format) = from_lines(&lines) {
        return Ok(format);
    }
    // Several formats use this extension, but plain text does not.
    if extension == Some("conll") {
        return Ok(Format::CONLLU);
    }
    ensure_plain_text(&lines)?;
    Ok(Format::TEXT)
}

fn from_extension(extension: &str) -> Option<Format> {
    let mut formats = Format::ALL.iter().copied();
    formats.find(|format| format.description.extensions.contains(&extension))
}

/// The format with the strongest evidence.
fn from_lines(lines: &[&str]) -> Option<Format> {
    let lines = FirstLines::new(lines);
    let candidates = Format::ALL.iter().filter_map(|&format| {
        let recognition = format.description.recognition.as_ref()?;
        let evidence = (recognition.evidence)(&lines)?;
        Some((format, evidence))
    });
    let (format, _) = candidates.min_by_key(|&(_, evidence)| evidence)?;
    Some(format)
}

/// Fails for a file that is not text, and whose annotation would otherwise be counted as words.
fn ensure_plain_text(lines: &[&str]) -> Result<()> {
    for start in 1..lines.len().min(LONGEST_TITLE) {
        if let Some(format) = treebank_from(start, lines) {
            let title = excerpt(lines[0]);
            let beginning = excerpt(lines[start]);
            return Err(Error::invalid(
                format!("this is {format} from `{beginning}` on, but `{title}` stands before that"),
                "remove the title, or give [format=text]",
            ));
        }
    }
    if is_list_of_counts(lines) {
        return Err(Error::invalid(
            "these lines end in counts",
            "for n-grams use `wordkin count [from_ngrams]`, or else give [format=text]",
        ));
    }
    Ok(())
}

/// The format of a treebank that begins at the line `start`, and makes up half or more of `lines`.
fn treebank_from(start: usize, lines: &[&str]) -> Option<Format> {
    let format = from_lines(&lines[start..])?;
    let recognition = format.description.recognition.as_ref()?;
    let own_lines = (recognition.count_own_lines)(&lines[start..]);
    (2 * own_lines >= lines.len()).then_some(format)
}

/// Whether the first lines each end in a tab and a number, as in n-gram counts and cluster files.
fn is_list_of_counts(lines: &[&str]) -> bool {
    let Some(first_lines) = lines.get(..LINES_WITH_COUNTS) else {
        return false;
    };
    first_lines.iter().all(|line| ends_in_count(line))
}

fn ends_in_count(line: &str) -> bool {
    line.rsplit_once('\t')
        .is_some_and(|(_, last)| last.parse::<u64>().is_ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn first_lines_decide_where_the_extension_does_not() {
        for (head, format) in [
            ("( see above ) and ( below )\n", Format::TEXT),
            ("(a) first (b) second\n", Format::TEXT),
            ("# a hashtag\n1 more line\n", Format::TEXT),
            ("1\tA numbered sentence .\n", Format::TEXT),
            ("%% note\n( (S (NN x)))\n", Format::BRACKETS),
            ("(ROOT\n  (NP (NN x)))\n", Format::BRACKETS),
            ("(())\n", Format::BRACKETS),
            ("<S ID=1>\n( (IP (NN x)))\n</S>\n", Format::BRACKETS),
            ("<doc id=\"1\">\n(Born (1900)) some text\n", Format::TEXT),
            ("<3 you\n<b>\nplain text\n", Format::TEXT),
            ("A talk\n(Laughter (loud))\n(Applause)\n", Format::TEXT),
            (
                "Trees look like\nthis one :\n(S (NN dog))\nand have tags .\n",
                Format::TEXT,
            ),
            (";; note\n(NN dog)\n", Format::BRACKETS),
            ("%% note\n#BOS 1\n", Format::EXPORT),
            ("# note\n1-2\tau\t_\t_\t_\t_\t_\t_\t_\t_\n", Format::CONLLU),
            ("1\tx\t_\t_\t_\t_\t0\troot\t0\troot\n", Format::CONLLX),
            ("1 x _ _ _ _ 0 root _ _\n", Format::CONLLU),
            (
                "1\tx\t_\t_\t_\t_\t_\t_\t_\t_\t_\t_\t_\t_\n",
                Format::CONLL2009,
            ),
            ("# text = x\n#BOS 1\n", Format::CONLLU),
            ("#BOS 1\n# text = x\n", Format::EXPORT),
            ("# sent_id = 1\n(NN dog)\n", Format::CONLLU),
            (
                "1\tdogs\tdog\tNNS\tNNS\tdogs\tdog\tNNS\n",
                Format::CONLL2009,
            ),
            ("# global.columns = FORM\nx\n", Format::CONLLUP),
        ] {
            let detected = detect(Some("txt"), head.as_bytes()).unwrap();
            assert_eq!(detected, format, "{head}");
        }
    }
}
