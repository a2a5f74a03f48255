//! The model of spelling that a table stores: a trie of word endings, each with a cluster.

use bytemuck::{Pod, Zeroable};

/// An ending has at most this many characters, which leaves room for a tag or morphology.
const LONGEST_ENDING: usize = 32;
pub(crate) const ROOT: usize = 0;

/// A node of the trie. Nodes are in breadth-first order, and siblings are sorted by symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Ending {
    /// The last of the [`symbols`] that lead here.
    pub symbol: u32,
    /// The guess for a word whose longest stored ending this is.
    pub cluster: u32,
    /// The children are the nodes from this one up to the next node's first child.
    pub first_child: u32,
}

/// How a word usually begins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Case {
    /// Without a capital, as do all words of a script that has none.
    Lower = 0,
    Capital = 1,
    /// With a capital that says nothing, because the word mostly begins a sentence.
    Initial = 2,
}

/// A word's path through the trie: its case, its shape, and its characters from the last.
#[inline]
pub(crate) fn symbols(word: &str, case: Case) -> impl Iterator<Item = u32> {
    let has_digit = word.bytes().any(|byte| byte.is_ascii_digit());
    let has_letter = word.contains(char::is_alphabetic);
    let shape = u32::from(has_digit) + 2 * u32::from(has_letter);
    let symbol_of = |sign: char| u32::from(if sign.is_ascii_digit() { '0' } else { sign });
    let ending = word.chars().rev().take(LONGEST_ENDING).map(symbol_of);
    [case as u32, shape].into_iter().chain(ending)
}

/// The cluster of a word's longest ending in the trie, or `None` if the trie is empty.
#[inline]
pub(crate) fn guess(endings: &[Ending], word: &str, has_capital: bool) -> Option<u32> {
    // A corpus that was put in lower case beforehand has taught nothing about capitals.
    let case = if has_capital && child(endings, ROOT, Case::Capital as u32).is_some() {
        Case::Capital
    } else {
        Case::Lower
    };
    let mut node = ROOT;
    for symbol in symbols(word, case) {
        match child(endings, node, symbol) {
            Some(child) => node = child,
            None => break,
        }
    }
    Some(endings.get(node)?.cluster)
}

/// The last node has no children, and a forged file may name some that do not exist.
#[inline]
fn child(endings: &[Ending], node: usize, symbol: u32) -> Option<usize> {
    let first = endings.get(node)?.first_child as usize;
    let end = endings.get(node + 1)?.first_child as usize;
    let children = endings.get(first..end)?;
    let index = children.binary_search_by_key(&symbol, |child| child.symbol);
    Some(first + index.ok()?)
}
