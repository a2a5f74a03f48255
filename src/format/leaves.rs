//! Which leaves of a bracketed tree are words. Any other must be an empty element or metadata, or it is an error.

use crate::error::excerpt;
use crate::sentence::escape::is_trace;
use crate::sentence::{Node, NodeKind, Skeleton, is_separator, is_wrapper};
use crate::{Result, invalid};

/// Whether a leaf is an empty element or metadata, in the style of the Penn Treebank or its historical corpora.
#[inline(always)]
pub fn is_silent<'a>(
    label: &'a [u8],
    word: &[u8],
    mut labels_above: impl Iterator<Item = &'a [u8]>,
) -> bool {
    const PHRASES: [&[u8]; 7] = [b"NP", b"PP", b"ADJP", b"ADVP", b"QP", b"IP", b"CP"];
    let category = |label: &'a [u8]| {
        label
            .split(|&byte| is_separator(byte))
            .next()
            .unwrap_or_default()
    };
    match word {
        _ if matches!(label, b"-NONE-" | b"CODE") => true,
        // A sentence's ID stands beside its tree. Inside the tree, ID is a tag like any other.
        _ if label == b"ID" => labels_above.all(wraps),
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

/// Fails if the bracket that was read last, and holds only a label, is a word as some treebanks write one.
///
/// Parsers write `(null)` and the like when they fail, and an empty phrase such as `(NP)` may stand beside others.
#[cold]
pub fn check_childless(text: &[u8], tree: &Skeleton, ends_parent: bool) -> Result<()> {
    let label_of = |node: &Node| &text[tree.cells[node.label as usize].range()];
    let Some((node, earlier)) = tree.nodes.split_last() else {
        return Ok(());
    };
    let label = label_of(node);
    let is_failed_parse = earlier.iter().all(|above| wraps(label_of(above)));
    let is_only_child = node.parent as usize + 1 == earlier.len() && ends_parent;
    let is_category = label.is_ascii() && !label.iter().any(u8::is_ascii_lowercase);
    if label.is_empty() || is_failed_parse || (is_category && !is_only_child) {
        return Ok(());
    }
    let word = excerpt(label);
    Err(invalid!(
        "`({word})` is neither a phrase nor a tagged word; if words have brackets of their own, as in \
         `(NN ({word}))`, take those off"
    ))
}

/// Fails for a discontinuous tree in disco-dop's brackets, whose words are numbered and out of order.
#[inline]
pub fn check_order(text: &[u8], tree: &Skeleton) -> Result<()> {
    let word = |&label: &u32| &text[tree.cells[label as usize + 1].range()];
    let index = |word: &[u8]| {
        let digits = word.iter().take_while(|byte| byte.is_ascii_digit()).count();
        (digits > 0 && word.get(digits) == Some(&b'=')).then(|| super::number(&word[..digits]))?
    };
    let words = || tree.tokens.iter().map(word);
    if words().all(|word| index(word).is_some())
        && (words().len() > 1 || words().any(|word| index(word) == Some(0)))
    {
        return Err(invalid!(
            "words such as `0=is` are disco-dop's discbracket format; convert it with \
             `discodop treetransforms --inputfmt=discbracket --outputfmt=export`"
        ));
    }
    Ok(())
}

/// Whether the node that was read last is this phrase itself, so that nothing stands under it.
#[inline(always)]
pub fn is_childless(phrase: u32, tree: &Skeleton) -> bool {
    phrase as usize + 1 == tree.nodes.len() && tree.nodes[phrase as usize].kind == NodeKind::Phrase
}

fn wraps(label: &[u8]) -> bool {
    std::str::from_utf8(label).is_ok_and(is_wrapper)
}
