//! Bracketed trees, in any spread over lines.

use super::{BYTE_ORDER_MARK, Cursor, Fault, is_space, leaves, line_end};
use crate::error::excerpt;
use crate::format::scan::Marks;
use crate::limits::MAX_TREE_DEPTH;
use crate::sentence::{Column, Layout, NO_PARENT, Node, NodeKind, Skeleton, Span, Syntax};
use crate::{Error, invalid};
use memchr::{memchr_iter, memmem};

pub const LAYOUT: Layout = Layout::new(Syntax::Brackets, 0, &[Column::Xpos, Column::Form]);

/// What begins a line of comment between trees.
pub const COMMENT_MARKS: [&str; 3] = ["%%", ";;", "*x*"];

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
    // Words in place of a sentence's tree must not be passed over, as a date or a title is.
    let has_text = || {
        markup
            .split(|&byte| byte == b'>')
            .any(|part| part.trim_ascii().first().is_some_and(|&byte| byte != b'<'))
    };
    let has_sentence = (markup.starts_with(b"<S ") || markup.starts_with(b"<S>")) && has_text();
    (markup.ends_with(b">") && !has_sentence).then_some(length)
}

/// A place between two trees.
pub fn boundary(text: &[u8]) -> Option<usize> {
    // Nearly always, a line that begins with a parenthesis begins a tree, and counting proves it.
    if let Some(line_feed) = memmem::rfind(text, b"\n(") {
        let before = &text[..line_feed];
        let balanced = memchr_iter(b'(', before).count() == memchr_iter(b')', before).count();
        if balanced
            && ["$("]
                .iter()
                .chain(&COMMENT_MARKS)
                .all(|mark| memmem::find(before, mark.as_bytes()).is_none())
        {
            return Some(line_feed + 1);
        }
    }
    let text = &text[..text.iter().rposition(|&byte| is_space(byte))?];
    let mut cursor = Cursor::new(text, Marks::Parentheses);
    let mut last_end = None;
    loop {
        let mut tree = Skeleton::default();
        match read(text, &mut cursor, &mut tree) {
            Ok(true) if !tree.nodes.is_empty() => last_end = Some(cursor.position),
            // A fault short of the end will not go away with more text. The block's reader reports it.
            Err(_) if cursor.mark + 2 < cursor.scan.marks.len() => return Some(text.len()),
            _ => return last_end,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Piece {
    Open,
    Close,
    Atom,
    End,
}

impl Cursor {
    /// The next piece and where it starts.
    #[inline(always)]
    fn peek(&mut self, text: &[u8]) -> (Piece, usize) {
        loop {
            let start = self
                .scan
                .marks
                .get(self.mark)
                .map_or(text.len(), |&mark| mark as usize);
            match text.get(start) {
                None => return (Piece::End, start),
                Some(b'(') => return (Piece::Open, start),
                Some(b')') => return (Piece::Close, start),
                Some(&byte) if is_space(byte) => self.mark += 1,
                Some(_) => return (Piece::Atom, start),
            }
        }
    }

    /// Passes the atom that `peek` found, and returns its end.
    #[inline(always)]
    fn pass_atom(&mut self) -> usize {
        self.mark += 1;
        self.scan.marks[self.mark] as usize
    }
}

/// Reads the next tree, with the comments before it and the space after it. Returns whether there was any text.
pub fn read(text: &[u8], cursor: &mut Cursor, tree: &mut Skeleton) -> Result<bool, Fault> {
    read_with_comments(text, cursor, tree).map_err(|fault| blame_backslash(text, fault))
}

/// `\)` cannot be read as an escape, since `(SYM \)` is a backslash in the Penn Treebank.
#[cold]
fn blame_backslash(text: &[u8], fault: Fault) -> Fault {
    const NEARBY: usize = 1000;
    let nearby = &text[fault.offset.saturating_sub(NEARBY)..text.len().min(fault.offset + NEARBY)];
    if !matches!(fault.error, Error::Invalid(_))
        || !nearby
            .windows(2)
            .any(|pair| matches!(pair, br"\(" | br"\)"))
    {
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
    loop {
        match cursor.peek(text) {
            (Piece::End, _) => break,
            (Piece::Open, root) => {
                read_tree(text, root, cursor, tree)?;
                leaves::check_order(text, tree).map_err(|error| Fault::new(root, error))?;
                break;
            }
            (_, at)
                if COMMENT_MARKS
                    .iter()
                    .any(|mark| text[at..].starts_with(mark.as_bytes())) =>
            {
                cursor.skip_to(line_end(text, at));
            }
            (Piece::Atom, at) if let Some(length) = markup_length(&text[at..]) => {
                cursor.skip_to(at + length)
            }
            (Piece::Atom, at) if text[at..cursor.pass_atom()] == *BYTE_ORDER_MARK => {}
            (Piece::Atom, at) => {
                let found = excerpt(&text[at..line_end(text, at)]);
                let cause = invalid!(
                    "`{found}` is outside any tree; mend the brackets, or begin a comment with %%"
                );
                return Err(Fault::new(at, cause));
            }
            (Piece::Close, at) => {
                return Err(Fault::new(
                    at,
                    invalid!("a `)` closes nothing; inside a word, write it as -RRB-"),
                ));
            }
        }
    }
    cursor.position = cursor.peek(text).1;
    (tree.extent, tree.ending) = (Span::new(start, cursor.position), "");
    Ok(cursor.position > start)
}

fn read_tree(
    text: &[u8],
    root: usize,
    cursor: &mut Cursor,
    tree: &mut Skeleton,
) -> Result<(), Fault> {
    let (mut parent, mut depth) = (NO_PARENT, 0);
    let unclosed = || {
        Fault::new(
            root,
            invalid!("the tree that begins here is never closed; add the missing `)`"),
        )
    };
    let mixed = |at| {
        Fault::new(
            at,
            invalid!("a word stands beside a bracket; give each word a tag of its own"),
        )
    };
    loop {
        match cursor.peek(text) {
            (Piece::Open, open) => {
                cursor.mark += 1;
                let whole_label = read_label(text, open, cursor);
                let label = without_annotation(text, whole_label);
                tree.has_annotated_labels |= label != whole_label;
                let mut node = Node {
                    kind: NodeKind::Phrase,
                    label: tree.cells.len() as u32,
                    parent,
                };
                tree.cells.push(label);
                if let Some(word) = read_word(text, whole_label, depth > 0, cursor) {
                    match cursor.peek(text) {
                        (Piece::Close, _) => cursor.mark += 1,
                        (Piece::End, _) => return Err(unclosed()),
                        (_, at) => return Err(mixed(at)),
                    }
                    node.kind = NodeKind::Silent;
                    let ancestors =
                        std::iter::successors(tree.nodes.get(parent as usize), |node| {
                            tree.nodes.get(node.parent as usize)
                        });
                    let above =
                        ancestors.map(|node| &text[tree.cells[node.label as usize].range()]);
                    if !leaves::is_silent(&text[label.range()], &text[word.range()], above) {
                        node.kind = NodeKind::Word(tree.tokens.len() as u32);
                        tree.tokens.push(node.label);
                    }
                    tree.cells.push(word);
                } else if depth == MAX_TREE_DEPTH {
                    let cause = format!(
                        "the tree is over {MAX_TREE_DEPTH} levels deep; look for a missing `)`"
                    );
                    return Err(Fault::new(root, Error::Limit(cause.into())));
                } else {
                    (parent, depth) = (tree.nodes.len() as u32, depth + 1);
                }
                tree.nodes.push(node);
            }
            (Piece::Close, at) => {
                cursor.mark += 1;
                if leaves::is_childless(parent, tree) {
                    let ends_parent = cursor.peek(text).0 == Piece::Close;
                    leaves::check_childless(text, tree, ends_parent)
                        .map_err(|error| Fault::new(at, error))?;
                }
                (parent, depth) = (tree.nodes[parent as usize].parent, depth - 1);
            }
            (Piece::Atom, at) => return Err(mixed(at)),
            (Piece::End, _) => return Err(unclosed()),
        }
        if depth == 0 {
            return Ok(());
        }
    }
}

#[inline(always)]
fn read_label(text: &[u8], open: usize, cursor: &mut Cursor) -> Span {
    let (Piece::Atom, start) = cursor.peek(text) else {
        return Span::new(open + 1, open + 1);
    };
    let mut end = cursor.pass_atom();
    if text[start..].starts_with(b"$(") {
        cursor.mark += 1;
        end += 1;
        if cursor.peek(text) == (Piece::Atom, end) {
            end = cursor.pass_atom();
        }
    }
    Span::new(start, end)
}

/// The label of `NC##lem=chat|g=m##`, as the SPMRL shared tasks write it, is `NC`.
#[inline(always)]
fn without_annotation(text: &[u8], label: Span) -> Span {
    let Some([_, inside @ .., b'#', b'#']) = text.get(label.range()) else {
        return label;
    };
    match memmem::find(inside, b"##") {
        Some(length) => Span {
            end: label.start + 1 + length as u32,
            ..label
        },
        None => label,
    }
}

/// Reads the word behind a label, if one follows. It may hold spaces and matched parentheses, or be a parenthesis.
#[inline(always)]
fn read_word(text: &[u8], label: Span, nested: bool, cursor: &mut Cursor) -> Option<Span> {
    let (piece, start) = cursor.peek(text);
    if piece != Piece::Atom {
        let is_word = text.get(start + 1) == Some(&b')') && nested && label.start < label.end;
        return (is_word && start > label.end as usize).then(|| {
            cursor.mark += 1;
            Span::new(start, start + 1)
        });
    }
    let (mut end, mut open) = (cursor.pass_atom(), 0);
    loop {
        match cursor.peek(text) {
            (Piece::Atom, _) => {
                end = cursor.pass_atom();
                continue;
            }
            (Piece::Open, at) if at == end => open += 1,
            (Piece::Close, at) if at == end && open > 0 => open -= 1,
            _ => return Some(Span::new(start, end)),
        }
        cursor.mark += 1;
        end += 1;
    }
}
