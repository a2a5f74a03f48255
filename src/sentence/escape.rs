//! Keeps text from changing the structure that it is written into.

use super::{Column, Syntax};
use std::borrow::Cow;
use std::fmt::Write;

/// Whether text needs no escaping in any syntax.
#[inline]
pub(super) fn is_plain(text: &str) -> bool {
    text.bytes()
        .all(|byte| byte.is_ascii_alphanumeric() || byte == b'#')
}

/// Appends `text` with each character that is `special` written as `%XX`, as in a URL.
#[inline]
pub fn push_escaped(out: &mut String, text: &str, special: impl Fn(char) -> bool) {
    if is_plain(text) {
        return out.push_str(text);
    }
    for character in text.chars() {
        if special(character) {
            for byte in character.encode_utf8(&mut [0; 4]).bytes() {
                let _ = write!(out, "%{byte:02X}");
            }
        } else {
            out.push(character);
        }
    }
}

/// Appends the value of a cell.
#[inline]
pub(super) fn push_cell(out: &mut String, value: &str, syntax: Syntax, column: Column) {
    let mut value = value;
    if column == Column::Form && passes_for_markup(value, syntax) {
        let _ = write!(out, "%{:02X}", value.as_bytes()[0]);
        value = &value[1..];
    }
    match (syntax, column) {
        (Syntax::Brackets, _) => push_in_tree(out, value),
        (Syntax::Tabs, Column::Form | Column::Lemma | Column::Misc) => {
            push_escaped(out, value, char::is_control)
        }
        _ => push_escaped(out, value, |c| c == ' ' || c.is_control()),
    }
}

/// Whether readers of a format would take this word for a comment, a blank line, a phrase or a trace.
fn passes_for_markup(word: &str, syntax: Syntax) -> bool {
    let is_keyword = |rest: &str| ["BOS", "EOS"].contains(&rest) || rest.parse::<u32>().is_ok();
    match syntax {
        Syntax::Export => word.starts_with("%%") || word.strip_prefix('#').is_some_and(is_keyword),
        Syntax::Brackets => is_trace(word.as_bytes()),
        Syntax::Tabs => {
            word.starts_with("# ") || (!word.is_empty() && word.trim_ascii().is_empty())
        }
        Syntax::Spaces => false,
    }
}

/// Whether a leaf is an empty element under any label, as `*T*-1` and `*pro*` are.
#[inline(always)]
pub(crate) fn is_trace(leaf: &[u8]) -> bool {
    const NAMES: [&[u8]; 9] = [
        b"T", b"ICH", b"pro", b"PRO", b"con", b"exp", b"arb", b"CL", b"EXP",
    ];
    match leaf {
        [b'*', b'-', index @ ..] => index.first().is_some_and(u8::is_ascii_digit),
        [b'*', rest @ ..] => NAMES.iter().any(|name| {
            rest.strip_prefix(*name)
                .is_some_and(|after| after.starts_with(b"*"))
        }),
        _ => false,
    }
}

/// Appends a word or label of a tree: parentheses in the Penn Treebank's spelling, and spaces escaped.
#[inline]
pub fn push_in_tree(out: &mut String, text: &str) {
    if is_plain(text) {
        return out.push_str(text);
    }
    let mut pieces = text.split_inclusive(['(', ')']);
    for piece in &mut pieces {
        let (body, parenthesis) = match piece.as_bytes()[piece.len() - 1] {
            b'(' => (&piece[..piece.len() - 1], "-LRB-"),
            b')' => (&piece[..piece.len() - 1], "-RRB-"),
            _ => (piece, ""),
        };
        push_escaped(out, body, char::is_whitespace);
        out.push_str(parenthesis);
    }
}

/// A word as [`push_in_tree`] writes it.
pub fn as_leaf(word: &str) -> String {
    let mut leaf = String::new();
    push_in_tree(&mut leaf, word);
    leaf
}

#[inline]
pub(crate) fn may_be_escaped(leaf: &str) -> bool {
    leaf.as_bytes()
        .array_windows()
        .any(|pair| matches!(pair, b"B-" | b"B*" | b"%2"))
}

/// What trees write for the signs that a leaf cannot hold, each with its sign.
pub(crate) const LEAF_SPELLINGS: [(&str, &str); 9] = [
    ("-LRB-", "("),
    ("-RRB-", ")"),
    ("*LRB*", "("),
    ("*RRB*", ")"),
    ("-LSB-", "["),
    ("-RSB-", "]"),
    ("-LCB-", "{"),
    ("-RCB-", "}"),
    ("%20", " "),
];

/// The word that a leaf stands for: `(` for `-LRB-`, and so on.
#[inline]
pub fn unescape_leaf(leaf: &str) -> Cow<'_, str> {
    let mut word = Cow::Borrowed(leaf);
    if may_be_escaped(leaf) {
        for (spelling, character) in LEAF_SPELLINGS {
            if word.contains(spelling) {
                word = word.replace(spelling, character).into();
            }
        }
    }
    word
}

/// Undoes [`push_escaped`] for the ASCII signs that labels have.
pub fn unescape_label(label: &str) -> String {
    let mut pieces = label.split('%');
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        match piece
            .get(..2)
            .and_then(|code| u8::from_str_radix(code, 16).ok())
        {
            Some(byte) if byte.is_ascii() => {
                plain.push(char::from(byte));
                plain.push_str(&piece[2..]);
            }
            _ => plain.extend(["%", piece]),
        }
    }
    plain
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_leaf_is_safe_and_comes_back() {
        let mut leaf = String::new();
        push_in_tree(&mut leaf, "f(x) :-)");
        assert_eq!(leaf, "f-LRB-x-RRB-%20:--RRB-");
        assert_eq!(unescape_leaf(&leaf), "f(x) :-)");
    }
}
