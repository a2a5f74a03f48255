//! Bracketed trees, as in the Penn Treebank.

use crate::Label;
use crate::format::Format;
use crate::format::description::{Columns, Description};
use crate::format::detect::{Evidence, FirstLines, Recognition};
use crate::format::syntax::brackets;

impl Format {
    /// Bracketed trees.
    pub const BRACKETS: Self = Self::new(&DESCRIPTION);
}

static DESCRIPTION: Description = Description {
    name: "brackets",
    aliases: &["ptb", "trees"],
    summary: "Bracketed trees",
    extensions: &["ptb", "mrg", "psd", "penn", "brackets", "trees"],
    recognition: Some(Recognition {
        evidence,
        count_own_lines,
    }),
    columns: Columns::Fixed(brackets::LAYOUT),
    header: None,
    boundary: brackets::boundary,
    boundary_inside_sentence: None,
    rewrite: None,
    reader: brackets::READER,
};

/// Text can have markup and parentheses too, so a tagged word must follow within this many lines.
const LINES_TO_FIND_A_TAG: usize = 20;

fn evidence(lines: &FirstLines<'_>) -> Option<Evidence> {
    // The Chinese Treebank has its trees between SGML tags such as `<S ID=1>`.
    let stripped = lines.body.iter().map(|line| without_markup(line));
    let opening: Vec<&str> = stripped.filter(|line| !line.is_empty()).take(2).collect();
    let first = opening.first()?;
    if !begins_tree(&opening.join(" ")) && !is_preterminal(first) {
        return None;
    }
    let has_markup = lines.body.first() != Some(first);
    let mut nearby = lines.body.iter().take(LINES_TO_FIND_A_TAG);
    if has_markup && !nearby.any(|line| has_preterminal(line)) {
        return None;
    }
    Some(Evidence::Content)
}

fn count_own_lines(lines: &[&str]) -> usize {
    // Without any tagged word, these are only remarks in parentheses.
    if !lines.iter().any(|line| has_preterminal(line)) {
        return 0;
    }
    lines.iter().filter(|line| is_tree_or_markup(line)).count()
}

fn is_tree_or_markup(line: &str) -> bool {
    line.starts_with(['(', '<']) && (line.ends_with([')', '>']) || !line.contains(' '))
}

fn without_markup(line: &str) -> &str {
    let length = brackets::markup_length(line.as_bytes()).unwrap_or(0);
    &line[length..]
}

/// A tree begins with two opening parentheses that have at most a label between them. A label
/// follows, or the end of the failed parse `(())`.
fn begins_tree(text: &str) -> bool {
    let Some((label, inner)) = text.strip_prefix('(').and_then(|rest| rest.split_once('(')) else {
        return false;
    };
    let is_one_label = !label.trim_end().contains([' ', ')']);
    is_one_label && (inner.starts_with("))") || !inner.starts_with([' ', ')']))
}

fn has_preterminal(line: &str) -> bool {
    let mut innermost_brackets = line
        .split_inclusive(')')
        .filter_map(|piece| Some(&piece[piece.rfind('(')?..]));
    innermost_brackets.any(is_preterminal)
}

/// Whether this is a tagged word, as in `(NN dog)`, `(VB-HD go)` or `(NC##lem=chat## chats)`.
fn is_preterminal(bracket: &str) -> bool {
    let inside = bracket
        .strip_prefix('(')
        .and_then(|rest| rest.strip_suffix(')'));
    let Some((label, word)) = inside.and_then(|inside| inside.split_once(' ')) else {
        return false;
    };
    let tag = Label::split(label).category;
    tag.len() > 1 && tag.bytes().all(|byte| byte.is_ascii_uppercase()) && !word.contains(' ')
}
