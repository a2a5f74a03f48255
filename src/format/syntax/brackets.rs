//! Bracketed trees, in any spread over lines, with comments and markup between them.

use super::lexer::{Lexeme, without_annotation};
use super::{SentenceReader, leaves};
use crate::error::excerpt;
use crate::format::bytes::{BYTE_ORDER_MARK, is_space, line_end};
use crate::format::cursor::{Cursor, Fault};
use crate::format::scan::Marks;
use crate::limits::MAX_TREE_DEPTH;
use crate::sentence::{
    Column, Layout, NO_PARENT, Node, NodeKind, Skeleton, Span, Syntax, ancestry,
};
use crate::{Error, invalid};
use memchr::{memchr_iter, memmem};

pub const LAYOUT: Layout = Layout::new(Syntax::Brackets, 0, &[Column::Xpos, Column::Form]);

pub const READER: SentenceReader = SentenceReader {
    marks: Marks::Parentheses,
    read: |text, cursor, _, tree| read(text, cursor, tree),
    can_resume_at: |text| text.starts_with(b"("),
};

/// What begins a line of comment between trees.
pub const COMMENT_MARKS: [&str; 3] = ["%%", ";;", "*x*"];

/// A fault within this many marks of the end of a text may only be due to where the text was cut.
const MARKS_NEAR_END: usize = 2;
/// A backslash within this many bytes of a fault may have caused it.
const BYTES_NEAR_FAULT: usize = 1000;

/// The length of SGML such as `<S ID=1>` that stands before a tree or on a line of its own.
pub fn markup_length(text: &[u8]) -> Option<usize> {
    if !text.starts_with(b"<") {
        return None;
    }
    let length = text
        .iter()
        .position(|byte| matches!(byte, b'(' | b'\n'))
        .unwrap_or(text.len());
    let markup = text[..length].trim_ascii_end();
    (markup.ends_with(b">") && !is_unparsed_sentence(markup)).then_some(length)
}

/// Whether an `<S>` element holds words. They must not be skipped, as a date or a title is.
fn is_unparsed_sentence(markup: &[u8]) -> bool {
    let is_text = |part: &[u8]| part.trim_ascii().first().is_some_and(|&byte| byte != b'<');
    let is_sentence = markup.starts_with(b"<S ") || markup.starts_with(b"<S>");
    is_sentence && markup.split(|&byte| byte == b'>').any(is_text)
}

/// A place between two trees, near the end of the text.
pub fn boundary(text: &[u8]) -> Option<usize> {
    boundary_by_counting(text).or_else(|| boundary_by_reading(text))
}

/// The last line that begins with a parenthesis, if all earlier parentheses are closed.
fn boundary_by_counting(text: &[u8]) -> Option<usize> {
    let line_feed = memmem::rfind(text, b"\n(")?;
    let before = &text[..line_feed];
    if memchr_iter(b'(', before).count() != memchr_iter(b')', before).count() {
        return None;
    }
    // The tag `$(` and comments can hold parentheses that make the count prove nothing.
    let occurs = |mark: &str| memmem::find(before, mark.as_bytes()).is_some();
    if occurs("$(") || COMMENT_MARKS.into_iter().any(occurs) {
        return None;
    }
    Some(line_feed + 1)
}

/// The end of the last tree that can be read.
fn boundary_by_reading(text: &[u8]) -> Option<usize> {
    // The last word may be cut off.
    let last_space = text.iter().rposition(|&byte| is_space(byte))?;
    let text = &text[..last_space];
    let mut cursor = Cursor::new(text, Marks::Parentheses);
    let mut last_end = None;
    loop {
        let mut tree = Skeleton::default();
        match read(text, &mut cursor, &mut tree) {
            Ok(true) if !tree.nodes.is_empty() => last_end = Some(cursor.position),
            // More text will not mend this fault, so the block ends here and its reader reports it.
            Err(_) if cursor.mark + MARKS_NEAR_END < cursor.scan.marks.len() => {
                return Some(text.len());
            }
            _ => return last_end,
        }
    }
}

/// Reads the next tree, with the comments before it and the space after it. Returns whether there
/// was any text.
fn read(text: &[u8], cursor: &mut Cursor, tree: &mut Skeleton) -> Result<bool, Fault> {
    read_with_comments(text, cursor, tree).map_err(|fault| with_backslash_hint(text, fault))
}

/// Adds a hint if the file seems to escape its brackets with backslashes.
///
/// `\)` cannot be read as an escape, since `(SYM \)` is a backslash in the Penn Treebank.
#[cold]
fn with_backslash_hint(text: &[u8], fault: Fault) -> Fault {
    let start = fault.offset.saturating_sub(BYTES_NEAR_FAULT);
    let end = text.len().min(fault.offset + BYTES_NEAR_FAULT);
    let has_escape = text[start..end]
        .windows(2)
        .any(|pair| matches!(pair, br"\(" | br"\)"));
    if !has_escape || !matches!(fault.error, Error::Invalid(_)) {
        return fault;
    }
    let hint = r"a backslash does not escape a bracket, so write -LRB- for `\(` and -RRB- for `\)`";
    let message = fault.error.message().text(format!(" ({hint})"));
    Fault::new(fault.offset, Error::Invalid(message))
}

fn read_with_comments(
    text: &[u8],
    cursor: &mut Cursor,
    tree: &mut Skeleton,
) -> Result<bool, Fault> {
    let start = cursor.position;
    if let Some(root) = skip_to_tree(text, cursor)? {
        read_tree(text, root, cursor, tree)?;
        leaves::check_not_numbered(text, tree).map_err(|error| Fault::new(root, error))?;
    }
    let (_, end) = cursor.peek(text);
    cursor.position = end;
    tree.extent = Span::new(start, end);
    tree.ending = "";
    Ok(end > start)
}

/// Passes comments and markup. Returns the offset of the next tree, if there is one.
#[inline]
fn skip_to_tree(text: &[u8], cursor: &mut Cursor) -> Result<Option<usize>, Fault> {
    loop {
        match cursor.peek(text) {
            (Lexeme::End, _) => return Ok(None),
            (Lexeme::Open, root) => return Ok(Some(root)),
            (Lexeme::Atom, start) => skip_comment_or_markup(text, start, cursor)?,
            (Lexeme::Close, at) => {
                let error = invalid!("a `)` closes nothing; inside a word, write it as -RRB-");
                return Err(Fault::new(at, error));
            }
        }
    }
}

fn skip_comment_or_markup(text: &[u8], start: usize, cursor: &mut Cursor) -> Result<(), Fault> {
    let rest = &text[start..];
    if COMMENT_MARKS
        .iter()
        .any(|mark| rest.starts_with(mark.as_bytes()))
    {
        cursor.skip_to(line_end(text, start));
        return Ok(());
    }
    if let Some(length) = markup_length(rest) {
        cursor.skip_to(start + length);
        return Ok(());
    }
    let end = cursor.pass_atom();
    if &text[start..end] == BYTE_ORDER_MARK {
        return Ok(());
    }
    let found = excerpt(&text[start..line_end(text, start)]);
    let error =
        invalid!("`{found}` is outside any tree; mend the brackets, or begin a comment with %%");
    Err(Fault::new(start, error))
}

/// Reads the tree that opens at the offset `root`. Each parent comes before its children.
fn read_tree(
    text: &[u8],
    root: usize,
    cursor: &mut Cursor,
    tree: &mut Skeleton,
) -> Result<(), Fault> {
    // The innermost phrase that is still open, and the number of open phrases.
    let mut parent = NO_PARENT;
    let mut depth = 0;
    loop {
        match cursor.peek(text) {
            (Lexeme::Open, open) => {
                cursor.pass_parenthesis();
                let whole_label = cursor.read_label(text, open);
                let label = without_annotation(text, whole_label);
                tree.has_annotated_labels |= label != whole_label;
                if let Some(word) = cursor.read_word(text, whole_label, depth > 0) {
                    close_leaf(text, root, cursor)?;
                    push_leaf(text, label, word, parent, tree);
                } else if depth == MAX_TREE_DEPTH {
                    return Err(too_deep(root));
                } else {
                    parent = push_phrase(label, parent, tree);
                    depth += 1;
                }
            }
            (Lexeme::Close, at) => {
                cursor.pass_parenthesis();
                if leaves::is_childless(parent, tree) {
                    let (next, _) = cursor.peek(text);
                    leaves::check_childless(text, tree, next == Lexeme::Close)
                        .map_err(|error| Fault::new(at, error))?;
                }
                parent = tree.nodes[parent as usize].parent;
                depth -= 1;
            }
            (Lexeme::Atom, at) => return Err(word_beside_bracket(at)),
            (Lexeme::End, _) => return Err(never_closed(root)),
        }
        if depth == 0 {
            return Ok(());
        }
    }
}

/// Passes the parenthesis that must follow a word.
#[inline(always)]
fn close_leaf(text: &[u8], root: usize, cursor: &mut Cursor) -> Result<(), Fault> {
    match cursor.peek(text) {
        (Lexeme::Close, _) => {
            cursor.pass_parenthesis();
            Ok(())
        }
        (Lexeme::End, _) => Err(never_closed(root)),
        (_, at) => Err(word_beside_bracket(at)),
    }
}

/// Adds a phrase, and returns its index.
#[inline(always)]
fn push_phrase(label: Span, parent: u32, tree: &mut Skeleton) -> u32 {
    let index = tree.nodes.len() as u32;
    tree.nodes.push(Node {
        kind: NodeKind::Phrase,
        label: tree.cells.len() as u32,
        parent,
    });
    tree.cells.push(label);
    index
}

/// Adds a preterminal with its word, which becomes a token unless it is an empty element.
#[inline(always)]
fn push_leaf(text: &[u8], label: Span, word: Span, parent: u32, tree: &mut Skeleton) {
    let label_cell = tree.cells.len() as u32;
    let labels_above = ancestry(&tree.nodes, parent as usize).map(|node| tree.label_of(node, text));
    let mut kind = NodeKind::EmptyElement;
    if !leaves::is_empty_element(&text[label.range()], &text[word.range()], labels_above) {
        kind = NodeKind::Word(tree.tokens.len() as u32);
        tree.tokens.push(label_cell);
    }
    tree.cells.push(label);
    tree.cells.push(word);
    tree.nodes.push(Node {
        kind,
        label: label_cell,
        parent,
    });
}

#[cold]
fn never_closed(root: usize) -> Fault {
    let error = invalid!("the tree that begins here is never closed; add the missing `)`");
    Fault::new(root, error)
}

#[cold]
fn word_beside_bracket(offset: usize) -> Fault {
    let error = invalid!("a word stands beside a bracket; give each word a tag of its own");
    Fault::new(offset, error)
}

#[cold]
fn too_deep(root: usize) -> Fault {
    let cause = format!("the tree is over {MAX_TREE_DEPTH} levels deep; look for a missing `)`");
    Fault::new(root, Error::Limit(cause.into()))
}
