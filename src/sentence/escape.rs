//! Keeps text from changing the structure that it is written into.
//!
//! The setters of a [`Sentence`](crate::Sentence) escape by themselves. These functions are for a
//! target that writes a syntax of its own, or for reading such output back.
//!
//! ```
//! use wordkin::escape::{as_leaf, push_escaped, unescape_label, unescape_leaf};
//!
//! assert_eq!(as_leaf("f(x)"), "f-LRB-x-RRB-");
//! assert_eq!(unescape_leaf("f-LRB-x-RRB-"), "f(x)");
//!
//! let mut label = String::new();
//! push_escaped(&mut label, "NP-SBJ", |sign| sign == '-');
//! assert_eq!(label, "NP%2DSBJ");
//! assert_eq!(unescape_label(&label), "NP-SBJ");
//! ```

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
///
/// `special` must not hold for an ASCII letter, a digit or `#`, since text of those alone is copied
/// without asking. `%` is escaped only if it is `special` too.
#[inline]
pub fn push_escaped(out: &mut String, text: &str, special: impl Fn(char) -> bool) {
    if is_plain(text) {
        return out.push_str(text);
    }
    for character in text.chars() {
        if special(character) {
            for byte in character.encode_utf8(&mut [0; 4]).bytes() {
                push_code(out, byte);
            }
        } else {
            out.push(character);
        }
    }
}

fn push_code(out: &mut String, byte: u8) {
    // Writing to a string cannot fail.
    let _ = write!(out, "%{byte:02X}");
}

/// Appends the value of a cell.
#[inline]
pub(super) fn push_cell(out: &mut String, value: &str, syntax: Syntax, column: Column) {
    let mut value = value;
    if column == Column::Form && passes_for_markup(value, syntax) {
        // All markup begins with an ASCII byte, and escaping that is enough.
        push_code(out, value.as_bytes()[0]);
        value = &value[1..];
    }
    match (syntax, column) {
        (Syntax::Brackets, _) => push_in_tree(out, value),
        // CoNLL-U allows spaces in these columns.
        (Syntax::Tabs, Column::Form | Column::Lemma | Column::Misc) => {
            push_escaped(out, value, char::is_control)
        }
        _ => push_escaped(out, value, |c| c == ' ' || c.is_control()),
    }
}

/// Whether a reader would take this word for a comment, a blank line, a phrase or a trace.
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

/// Appends a word or label of a bracketed tree.
///
/// Parentheses become `-LRB-` and `-RRB-`, as in the Penn Treebank, and whitespace becomes `%XX`.
#[inline]
pub fn push_in_tree(out: &mut String, text: &str) {
    if is_plain(text) {
        return out.push_str(text);
    }
    for piece in text.split_inclusive(['(', ')']) {
        let body = piece.strip_suffix(['(', ')']).unwrap_or(piece);
        push_escaped(out, body, char::is_whitespace);
        if piece.ends_with('(') {
            out.push_str("-LRB-");
        } else if piece.ends_with(')') {
            out.push_str("-RRB-");
        }
    }
}

/// A word as [`push_in_tree`] writes it.
pub fn as_leaf(word: &str) -> String {
    let mut leaf = String::new();
    push_in_tree(&mut leaf, word);
    leaf
}

/// A quick test that holds for every leaf with one of the [`LEAF_SPELLINGS`], and for few others.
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

/// The word that a tree's leaf stands for.
///
/// `-LRB-` or `*LRB*` becomes `(`, `-LSB-` becomes `[` and `-LCB-` becomes `{`, and likewise for
/// the closing brackets. `%20` becomes a space. Other `%XX` codes are left as they are.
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

/// Undoes [`push_escaped`] for ASCII signs, which are all that labels need. Any other `%` is kept.
pub fn unescape_label(label: &str) -> String {
    let mut pieces = label.split('%');
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (sign, rest) = split_code(piece).unwrap_or(('%', piece));
        plain.push(sign);
        plain.push_str(rest);
    }
    plain
}

/// The ASCII sign for the two hexadecimal digits that begin the text, and the text behind them.
fn split_code(text: &str) -> Option<(char, &str)> {
    let (digits, rest) = text.split_at_checked(2)?;
    let byte = u8::from_str_radix(digits, 16).ok()?;
    byte.is_ascii().then_some((char::from(byte), rest))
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
