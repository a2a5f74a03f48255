//! Which leaves of a bracketed tree are words, which are empty elements, and which are errors.

use crate::error::excerpt;
use crate::format::bytes::number;
use crate::sentence::escape::is_trace;
use crate::sentence::{NodeKind, Skeleton, is_separator, is_wrapper};
use crate::{Result, invalid};

/// The phrases that hold `0` or `*` directly when they are empty, as in `(WNP-1 0)`.
const PHRASES: [&[u8]; 7] = [b"NP", b"PP", b"ADJP", b"ADVP", b"QP", b"IP", b"CP"];

/// Whether a leaf is an empty element or metadata, as the Penn Treebank and the Penn historical
/// corpora write them.
#[inline(always)]
pub fn is_empty_element<'a>(
    label: &[u8],
    word: &[u8],
    mut labels_above: impl Iterator<Item = &'a [u8]>,
) -> bool {
    if matches!(label, b"-NONE-" | b"CODE") {
        return true;
    }
    // A sentence's ID stands beside its tree. Inside the tree, ID is a tag like any other.
    if label == b"ID" {
        return labels_above.all(only_wraps);
    }
    match word {
        b"0" => match category(label) {
            // Only the historical corpora have these clauses, and only they leave such words empty.
            b"C" | b"P" | b"TO" => {
                labels_above.any(|above| matches!(category(above), b"IP" | b"CP"))
            }
            category => PHRASES.contains(&category.strip_prefix(b"W").unwrap_or(category)),
        },
        b"*" => PHRASES.contains(&category(label)),
        _ => is_trace(word),
    }
}

/// Whether the node that was read last is this phrase itself, so that nothing stands under it.
#[inline(always)]
pub fn is_childless(phrase: u32, tree: &Skeleton) -> bool {
    let phrase = phrase as usize;
    phrase + 1 == tree.nodes.len() && tree.nodes[phrase].kind == NodeKind::Phrase
}

/// Fails if the last node, which has only a label, is really a word, as in `(NN (cat))`.
///
/// Two kinds of such nodes are allowed: a failed parse such as `(null)`, and an empty phrase such
/// as `(NP)` beside other children.
#[cold]
pub fn check_childless(text: &[u8], tree: &Skeleton, is_last_child: bool) -> Result<()> {
    let Some((node, earlier)) = tree.nodes.split_last() else {
        return Ok(());
    };
    let label = tree.label_of(node, text);
    let is_failed_parse = earlier
        .iter()
        .all(|above| only_wraps(tree.label_of(above, text)));
    let is_first_child = node.parent as usize + 1 == earlier.len();
    let is_only_child = is_first_child && is_last_child;
    let is_category = label.is_ascii() && !label.iter().any(u8::is_ascii_lowercase);
    if label.is_empty() || is_failed_parse || (is_category && !is_only_child) {
        return Ok(());
    }
    let word = excerpt(label);
    Err(invalid!(
        "`({word})` is neither a phrase nor a tagged word; if words have brackets of their own, \
         as in `(NN ({word}))`, take those off"
    ))
}

/// Fails for a tree in disco-dop's brackets, whose words are numbered and may be out of order.
#[inline]
pub fn check_not_numbered(text: &[u8], tree: &Skeleton) -> Result<()> {
    let word_of = |&label_cell: &u32| &text[tree.cells[label_cell as usize + 1].range()];
    let mut numbers = tree.tokens.iter().map(word_of).map(word_number);
    let is_numbered = if tree.tokens.len() > 1 {
        numbers.all(|number| number.is_some())
    } else {
        numbers.next() == Some(Some(0))
    };
    if is_numbered {
        return Err(invalid!(
            "words such as `0=is` are disco-dop's discbracket format; convert it with \
             `discodop treetransforms --inputfmt=discbracket --outputfmt=export`"
        ));
    }
    Ok(())
}

/// The number in a word such as `0=is`.
#[inline]
fn word_number(word: &[u8]) -> Option<u32> {
    let digits = word.iter().take_while(|byte| byte.is_ascii_digit()).count();
    if digits == 0 || word.get(digits) != Some(&b'=') {
        return None;
    }
    number(&word[..digits])
}

fn category(label: &[u8]) -> &[u8] {
    let mut parts = label.split(|&byte| is_separator(byte));
    parts.next().unwrap_or_default()
}

fn only_wraps(label: &[u8]) -> bool {
    std::str::from_utf8(label).is_ok_and(is_wrapper)
}
