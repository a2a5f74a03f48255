//! A tree as it is scored: its words' tags, and its brackets over the words that count.

use super::labels::{Labels, Meaning};
use crate::Sentence;
use crate::sentence::NodeKind;
use std::collections::HashMap;

/// A phrase. Two that cover the same words have the same `words`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Bracket {
    /// The first word, the one behind the last, and the number of its [`Gaps`] or 0 for none.
    pub words: [u32; 3],
    /// Parents come before their children.
    order: u32,
    pub name: u32,
}

/// Numbers for the sets of words that discontinuous phrases cover.
#[derive(Default)]
pub(super) struct Gaps(HashMap<Vec<u32>, u32>);

#[derive(Default)]
pub(super) struct Flat {
    pub tags: Vec<Meaning>,
    /// Whether each word is scored.
    pub is_kept: Vec<bool>,
    pub brackets: Vec<Bracket>,
    /// In a tree that keeps its crossing branches, the words of each bracket.
    yields: Vec<Vec<u32>>,
}

impl Flat {
    /// Reads a tree, with the words kept that its own tags keep. Any crossing branches are undone.
    pub fn read(&mut self, tree: &Sentence, labels: &mut Labels<'_>, scores_root: bool) {
        self.clear();
        let mut is_root = true;
        for constituent in tree.outline() {
            let meaning = labels.meaning(tree, constituent.node);
            is_root &= meaning.is_wrapper && constituent.width() == tree.len();
            if tree.token_of(constituent.node).is_some() {
                self.push_word(meaning);
            } else if let Some(name) = meaning.bracket.filter(|_| scores_root || !is_root) {
                self.push_bracket(constituent.start, constituent.end, name);
            }
        }
    }

    /// The same, but each phrase covers just the words under it, adjacent or not.
    pub fn read_with_gaps(&mut self, tree: &Sentence, labels: &mut Labels<'_>, scores_root: bool) {
        self.clear();
        let nodes = tree.nodes();
        let mut yields = vec![Vec::new(); nodes.len()];
        for (index, node) in nodes.iter().enumerate() {
            let NodeKind::Word(token) = node.kind else {
                continue;
            };
            self.push_word(labels.meaning(tree, index));
            let mut ancestor = node.parent as usize;
            while let Some(words) = yields.get_mut(ancestor) {
                words.push(token);
                ancestor = nodes[ancestor].parent as usize;
            }
        }
        for (node, words) in yields
            .into_iter()
            .enumerate()
            .filter(|(_, words)| !words.is_empty())
        {
            let meaning = labels.meaning(tree, node);
            let is_root = meaning.is_wrapper && words.len() == tree.len();
            if let Some(name) = meaning.bracket.filter(|_| scores_root || !is_root) {
                self.push_bracket(words[0], words[words.len() - 1] + 1, name);
                self.yields.push(words);
            }
        }
    }

    /// Takes the words that are not kept out of the brackets, and sorts those by their words.
    pub fn finish(&mut self, gaps: &mut Gaps) {
        if !self.yields.is_empty() || self.is_kept.contains(&false) {
            let mut kept_before = vec![0];
            for (token, &is_kept) in self.is_kept.iter().enumerate() {
                kept_before.push(kept_before[token] + u32::from(is_kept));
            }
            for Bracket {
                words: [start, end, _],
                ..
            } in &mut self.brackets
            {
                *start = kept_before[*start as usize];
                *end = kept_before[*end as usize];
            }
            for (bracket, words) in self.brackets.iter_mut().zip(&self.yields) {
                let kept = words.iter().filter(|&&word| self.is_kept[word as usize]);
                bracket.words =
                    gaps.describe(kept.map(|&word| kept_before[word as usize]).collect());
            }
            self.brackets.retain(
                |Bracket {
                     words: [start, end, _],
                     ..
                 }| start < end,
            );
        }
        self.brackets.sort_unstable();
    }

    /// The tokens that are scored.
    pub fn kept(&self) -> impl Iterator<Item = usize> {
        (0..self.is_kept.len()).filter(|&token| self.is_kept[token])
    }

    fn clear(&mut self) {
        self.tags.clear();
        self.is_kept.clear();
        self.brackets.clear();
        self.yields.clear();
    }

    fn push_word(&mut self, tag: Meaning) {
        self.tags.push(tag);
        self.is_kept.push(!tag.deletes_word);
    }

    fn push_bracket(&mut self, start: u32, end: u32, name: u32) {
        self.brackets.push(Bracket {
            words: [start, end, 0],
            order: self.brackets.len() as u32,
            name,
        });
    }
}

impl Gaps {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// See [`Bracket::words`].
    fn describe(&mut self, words: Vec<u32>) -> [u32; 3] {
        let (Some(&first), Some(&last)) = (words.first(), words.last()) else {
            return [0; 3];
        };
        if (last + 1 - first) as usize == words.len() {
            return [first, last + 1, 0];
        }
        let unused = self.0.len() as u32 + 1;
        [first, last + 1, *self.0.entry(words).or_insert(unused)]
    }
}
