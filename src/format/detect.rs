//! Tells a file's format from its extension or, failing that, its first lines.

use super::{Format, brackets, conll};

/// `head` is the start of the file. `.txt` and `.conll` are used for several formats, so they decide little.
pub fn detect(extension: Option<&str>, head: &[u8]) -> Format {
    match extension {
        Some("conllu") => Format::Conllu,
        Some("conllup") => Format::Conllup,
        Some("conllx") => Format::Conllx,
        Some("conll09" | "conll2009") => Format::Conll2009,
        Some("ptb" | "mrg" | "psd" | "penn" | "brackets" | "trees") => Format::Brackets,
        Some("export" | "negra") => Format::Export,
        Some("conll") => from_lines(head).unwrap_or(Format::Conllu),
        _ => from_lines(head).unwrap_or(Format::Text),
    }
}

fn from_lines(head: &[u8]) -> Option<Format> {
    if conll::declares_columns(head) {
        return Some(Format::Conllup);
    }
    let text = String::from_utf8_lossy(&head[..head.len().min(1 << 16)]);
    let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty()).peekable();
    while let Some(comment) =
        lines.next_if(|line| ["#"].iter().chain(&brackets::COMMENT_MARKS).any(|mark| line.starts_with(mark)))
    {
        match comment.split_whitespace().collect::<Vec<_>>()[..] {
            ["#BOS" | "#FORMAT" | "#BOT", ..] => return Some(Format::Export),
            ["#", "sent_id" | "text", "=", ..] | ["#", "newdoc" | "newpar", ..] => {
                return Some(Format::Conllu);
            }
            _ => {}
        }
    }
    let rows: Vec<&str> = lines.take(2).collect();
    if begins_tree(&rows.join(" ")) || rows.first().is_some_and(|row| is_lone_preterminal(row)) {
        return Some(Format::Brackets);
    }
    let cells: Vec<&str> = rows.first()?.split('\t').collect();
    let has_id = cells[0].starts_with(|c: char| c.is_ascii_digit())
        && cells[0].bytes().all(|byte| byte.is_ascii_digit() || matches!(byte, b'-' | b'.'));
    match cells.len() {
        13.. if has_id => Some(Format::Conll2009),
        10 if has_id && cells[8].parse::<u32>().is_ok() => Some(Format::Conllx),
        4.. if has_id => Some(Format::Conllu),
        // Tabs that an editor turned into spaces: the reader will say so, where text would count the columns.
        _ => is_spaced_row(rows[0]).then_some(Format::Conllu),
    }
}

/// As in `(NN dog)`.
fn is_lone_preterminal(line: &str) -> bool {
    let inside = line
        .strip_prefix('(')
        .and_then(|rest| rest.strip_suffix(')'))
        .and_then(|inside| inside.split_once(' '));
    inside.is_some_and(|(tag, word)| {
        tag.len() > 1 && tag.bytes().all(|byte| byte.is_ascii_uppercase()) && !word.contains(' ')
    })
}

/// Whether the first lines each end in a tab and a number, as in n-gram counts and cluster files.
pub fn is_list_of_counts(head: &[u8]) -> bool {
    let has_count = |line: &&[u8]| {
        line.rsplit(|&byte| byte == b'\t')
            .next()
            .is_some_and(|last| last.len() < line.len() && super::number(last).is_some() && !last.is_empty())
    };
    head.split(|&byte| byte == b'\n').take(5).filter(has_count).count() == 5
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
    !label.trim_end().contains([' ', ')']) && (inner.starts_with("))") || !inner.starts_with([' ', ')']))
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
            (";; note\n(NN dog)\n", Format::Brackets),
            ("%% note\n#BOS 1\n", Format::Export),
            ("# note\n1-2\tau\t_\t_\t_\t_\t_\t_\t_\t_\n", Format::Conllu),
            ("1\tx\t_\t_\t_\t_\t0\troot\t0\troot\n", Format::Conllx),
            ("1 x _ _ _ _ 0 root _ _\n", Format::Conllu),
            ("1\tx\t_\t_\t_\t_\t_\t_\t_\t_\t_\t_\t_\t_\n", Format::Conll2009),
            ("# global.columns = FORM\nx\n", Format::Conllup),
        ] {
            assert_eq!(detect(Some("txt"), head.as_bytes()), format, "{head}");
        }
    }
}
