//! Tells a file's format from its extension or, failing that, its first lines.

use super::{Format, brackets, conll, conll2009};
use crate::Error;
use crate::error::excerpt;
use crate::{Label, Result};

/// `head` is the start of the file. `.txt` and `.conll` are used for several formats, so they decide little.
pub fn detect(extension: Option<&str>, head: &[u8]) -> Result<Format> {
    let text = String::from_utf8_lossy(&head[..head.len().min(1 << 16)]);
    let lines: Vec<&str> = text
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty())
        .collect();
    Ok(match extension {
        Some("conllu") => Format::Conllu,
        Some("conllup") => Format::Conllup,
        Some("conllx") => Format::Conllx,
        Some("conll09" | "conll2009") => Format::Conll2009,
        Some("ptb" | "mrg" | "psd" | "penn" | "brackets" | "trees") => Format::Brackets,
        Some("export" | "negra") => Format::Export,
        Some("conll") => from_lines(&lines).unwrap_or(Format::Conllu),
        _ => match from_lines(&lines) {
            Some(format) => format,
            None => ensure_plain_text(&lines).map(|()| Format::Text)?,
        },
    })
}

/// Fails for what would be counted as words although it is not text.
fn ensure_plain_text(lines: &[&str]) -> Result<()> {
    if let Some((start, format)) = behind_title(lines) {
        return Err(Error::invalid(
            format!(
                "this is {format} from `{}` on, but `{}` stands before that",
                excerpt(lines[start]),
                excerpt(lines[0])
            ),
            "remove the title, or give [format=text]",
        ));
    }
    if is_list_of_counts(lines) {
        return Err(Error::invalid(
            "these lines end in counts",
            "for n-grams use `wordkin count [from_ngrams]`, or else give [format=text]",
        ));
    }
    Ok(())
}

/// The line at which a treebank begins behind a title or a heading row, and its format.
///
/// Text may quote a tree or a row, so most of what follows has to be like that too.
fn behind_title(lines: &[&str]) -> Option<(usize, Format)> {
    const LONGEST_TITLE: usize = 200;
    (1..lines.len().min(LONGEST_TITLE)).find_map(|start| {
        let format = from_lines(&lines[start..])?;
        let is_structured = |line: &&&str| match format {
            Format::Brackets => {
                line.starts_with(['(', '<']) && (line.ends_with([')', '>']) || !line.contains(' '))
            }
            Format::Export => line.starts_with(['#', '%']) || line.split_whitespace().count() >= 5,
            _ => line.starts_with('#') || line.contains('\t'),
        };
        let structured = lines[start..].iter().filter(is_structured).count();
        let has_tags =
            format != Format::Brackets || lines[start..].iter().any(|line| has_preterminal(line));
        (has_tags && 2 * structured >= lines.len()).then_some((start, format))
    })
}

fn from_lines(lines: &[&str]) -> Option<Format> {
    if conll::declares_columns(lines.first()?.as_bytes()) {
        return Some(Format::Conllup);
    }
    let mut lines = lines.iter().copied().peekable();
    while let Some(comment) = lines.next_if(|line| {
        ["#"]
            .iter()
            .chain(&brackets::COMMENT_MARKS)
            .any(|mark| line.starts_with(mark))
    }) {
        match comment.split_whitespace().collect::<Vec<_>>()[..] {
            ["#BOS" | "#FORMAT" | "#BOT", ..] => return Some(Format::Export),
            ["#", "sent_id" | "text", "=", ..] | ["#", "newdoc" | "newpar", ..] => {
                return Some(Format::Conllu);
            }
            _ => {}
        }
    }
    // The Chinese Treebank has its trees between tags such as `<S ID=1>`.
    let untagged = lines
        .clone()
        .map(|line| &line[brackets::markup_length(line.as_bytes()).unwrap_or(0)..]);
    let tree: Vec<&str> = untagged.filter(|line| !line.is_empty()).take(2).collect();
    let is_marked_up = lines.peek() != tree.first();
    let has_tags = || lines.clone().take(20).any(has_preterminal);
    let is_tree =
        begins_tree(&tree.join(" ")) || tree.first().is_some_and(|line| is_preterminal(line));
    if is_tree && (!is_marked_up || has_tags()) {
        return Some(Format::Brackets);
    }
    let row = lines.next()?;
    let cells: Vec<&str> = row.split('\t').collect();
    let is_conll2008 =
        conll2009::is_conll2008(&cells.iter().map(|cell| cell.as_bytes()).collect::<Vec<_>>());
    let has_id = cells[0].starts_with(|c: char| c.is_ascii_digit())
        && cells[0]
            .bytes()
            .all(|byte| byte.is_ascii_digit() || matches!(byte, b'-' | b'.'));
    match cells.len() {
        // Its reader says what to do with CoNLL-2008.
        width if has_id && (width >= conll2009::FEWEST_COLUMNS || is_conll2008) => {
            Some(Format::Conll2009)
        }
        6 | 8 if has_id => Some(Format::Conllx),
        10 if has_id && cells[8].parse::<u32>().is_ok() => Some(Format::Conllx),
        4.. if has_id => Some(Format::Conllu),
        // Tabs that an editor turned into spaces: the reader will say so, where text would count the columns.
        _ => is_spaced_row(row).then_some(Format::Conllu),
    }
}

fn has_preterminal(line: &str) -> bool {
    let mut innermost = line
        .split_inclusive(')')
        .filter_map(|piece| Some(&piece[piece.rfind('(')?..]));
    innermost.any(is_preterminal)
}

/// As in `(NN dog)`, `(VB-HD go)` or `(NC##lem=chat## chats)`.
fn is_preterminal(bracket: &str) -> bool {
    let inside = bracket
        .strip_prefix('(')
        .and_then(|rest| rest.strip_suffix(')'));
    inside
        .and_then(|inside| inside.split_once(' '))
        .is_some_and(|(label, word)| {
            let tag = Label::split(label).category;
            tag.len() > 1
                && tag.bytes().all(|byte| byte.is_ascii_uppercase())
                && !word.contains(' ')
        })
}

/// Whether the first lines each end in a tab and a number, as in n-gram counts and cluster files.
fn is_list_of_counts(lines: &[&str]) -> bool {
    let has_count = |line: &&str| {
        line.rsplit_once('\t')
            .is_some_and(|(_, last)| last.parse::<u64>().is_ok())
    };
    lines
        .first_chunk::<5>()
        .is_some_and(|first| first.iter().all(has_count))
}

fn is_spaced_row(line: &str) -> bool {
    let fields: Vec<&str> = line.split_whitespace().collect();
    fields.len() >= 10 && fields[0] == "1" && fields.contains(&"_")
}

/// Two opening parentheses with at most a label between, and then a label or the end of a failed parse.
fn begins_tree(text: &str) -> bool {
    let Some((label, inner)) = text.strip_prefix('(').and_then(|rest| rest.split_once('(')) else {
        return false;
    };
    !label.trim_end().contains([' ', ')'])
        && (inner.starts_with("))") || !inner.starts_with([' ', ')']))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn first_lines_decide_where_the_extension_does_not() {
        for (head, format) in [
            ("( see above ) and ( below )\n", Format::Text),
            ("(a) first (b) second\n", Format::Text),
            ("# a hashtag\n1 more line\n", Format::Text),
            ("1\tA numbered sentence .\n", Format::Text),
            ("%% note\n( (S (NN x)))\n", Format::Brackets),
            ("(ROOT\n  (NP (NN x)))\n", Format::Brackets),
            ("(())\n", Format::Brackets),
            ("<S ID=1>\n( (IP (NN x)))\n</S>\n", Format::Brackets),
            ("<doc id=\"1\">\n(Born (1900)) some text\n", Format::Text),
            ("<3 you\n<b>\nplain text\n", Format::Text),
            ("A talk\n(Laughter (loud))\n(Applause)\n", Format::Text),
            (
                "Trees look like\nthis one :\n(S (NN dog))\nand have tags .\n",
                Format::Text,
            ),
            (";; note\n(NN dog)\n", Format::Brackets),
            ("%% note\n#BOS 1\n", Format::Export),
            ("# note\n1-2\tau\t_\t_\t_\t_\t_\t_\t_\t_\n", Format::Conllu),
            ("1\tx\t_\t_\t_\t_\t0\troot\t0\troot\n", Format::Conllx),
            ("1 x _ _ _ _ 0 root _ _\n", Format::Conllu),
            (
                "1\tx\t_\t_\t_\t_\t_\t_\t_\t_\t_\t_\t_\t_\n",
                Format::Conll2009,
            ),
            ("# global.columns = FORM\nx\n", Format::Conllup),
        ] {
            assert_eq!(
                detect(Some("txt"), head.as_bytes()).unwrap(),
                format,
                "{head}"
            );
        }
    }
}
