//! EVALB's `QUOTE_LABEL`.
//!
//! A quote may be punctuation, which is deleted, or a word such as the possessive `'`. Where a gold
//! tree and its parse disagree on that, the quote is kept in both, so that their words line up.

use super::flat::FlatTree;
use crate::Sentence;

/// The words that EVALB takes for quotes.
const QUOTES: [&str; 3] = ["'", "\"", "/"];

pub(super) fn is_quote(tree: &Sentence, flat: &FlatTree, token: usize) -> bool {
    flat.tags[token].may_tag_quote && QUOTES.contains(&tree.form(token))
}

/// Keeps a quote in both trees if only one deletes it, and as many kept words precede it in each.
pub(super) fn put_back(
    gold_tree: &Sentence,
    gold: &mut FlatTree,
    parse: &Sentence,
    found: &mut FlatTree,
) {
    let mut in_gold = Cursor::new(gold_tree, gold);
    let mut in_parse = Cursor::new(parse, found);
    while let Some((gold_token, found_token)) = next_pair(&in_gold, &in_parse) {
        gold.is_kept[gold_token] = true;
        found.is_kept[found_token] = true;
        in_gold.position = gold_token + 1;
        in_parse.position = found_token + 1;
    }
}

/// The next gold token to keep, and the token of the parse that goes with it.
fn next_pair(gold: &Cursor, found: &Cursor) -> Option<(usize, usize)> {
    let deleted_in_parse = || gold.kept_quote().zip(found.deleted_quote());
    let deleted_in_gold = || gold.deleted_quote().zip(found.kept_quote());
    let kept_in_both = || gold.kept_word().zip(found.kept_word());
    deleted_in_parse()
        .or_else(deleted_in_gold)
        .or_else(kept_in_both)
}

/// A position among a tree's words, as they were before any quote was put back.
struct Cursor {
    position: usize,
    is_quote: Vec<bool>,
    kept_words: Vec<usize>,
    deleted_quotes: Vec<usize>,
}

impl Cursor {
    fn new(tree: &Sentence, flat: &FlatTree) -> Self {
        let is_quote: Vec<bool> = tree
            .tokens()
            .map(|token| is_quote(tree, flat, token))
            .collect();
        let deleted_quotes = tree
            .tokens()
            .filter(|&token| is_quote[token] && !flat.is_kept[token])
            .collect();
        Self {
            position: 0,
            is_quote,
            kept_words: flat.kept().collect(),
            deleted_quotes,
        }
    }

    /// The next word that is kept.
    fn kept_word(&self) -> Option<usize> {
        self.next_of(&self.kept_words)
    }

    /// The next word that is kept, if it is a quote.
    fn kept_quote(&self) -> Option<usize> {
        self.kept_word().filter(|&word| self.is_quote[word])
    }

    /// The next deleted quote, if it comes before the next word that is kept.
    fn deleted_quote(&self) -> Option<usize> {
        let quote = self.next_of(&self.deleted_quotes)?;
        let comes_first = self.kept_word().is_none_or(|word| quote < word);
        comes_first.then_some(quote)
    }

    fn next_of(&self, sorted_tokens: &[usize]) -> Option<usize> {
        let passed = sorted_tokens.partition_point(|&token| token < self.position);
        sorted_tokens.get(passed).copied()
    }
}
