//! A tree as it is scored: its words' tags, and its brackets over the words that count.

use super::labels::{Labels, ScoredLabel};
use crate::Sentence;
use crate::sentence::NodeKind;
use std::collections::HashMap;

/// The `gap_pattern` of a phrase whose words are adjacent.
const NO_GAPS: u32 = 0;

/// The words that a phrase covers. Two spans are equal just if they have the same words.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Span {
    /// The first word.
    start: u32,
    /// The word behind the last.
    end: u32,
    /// The number that [`GapPatterns`] gives to the words of a discontinuous phrase.
    gap_pattern: u32,
}

/// A phrase. Brackets are sorted by their spans, and within one span parents come first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Bracket {
    pub span: Span,
    /// The position at which the bracket was read.
    order: u32,
    pub name: u32,
}

/// Numbers the sets of words that discontinuous phrases cover, in a gold tree and its parse alike.
#[derive(Default)]
pub(super) struct GapPatterns {
    numbers: HashMap<Vec<u32>, u32>,
}

/// The tags and brackets of one tree. Its memory is reused from tree to tree.
#[derive(Default)]
pub(super) struct FlatTree {
    pub tags: Vec<ScoredLabel>,
    /// Whether each word is scored. It begins as the word's own tag says.
    pub is_kept: Vec<bool>,
    pub brackets: Vec<Bracket>,
    /// The words of each bracket, if the tree was read with its gaps.
    yields: Vec<Vec<u32>>,
}

impl FlatTree {
    /// Reads a tree, and undoes any crossing branches.
    pub fn read(&mut self, tree: &Sentence, labels: &mut Labels<'_>, scores_root: bool) {
        self.clear();
        // The root is the wrappers at the very top, and ends at the first node that is not one.
        let mut is_root = true;
        for constituent in tree.outline() {
            let label = labels.of_node(tree, constituent.node);
            is_root &= label.is_wrapper && constituent.width() == tree.len();
            if tree.token_of(constituent.node).is_some() {
                self.push_word(label);
            } else if let Some(name) = label.bracket
                && (scores_root || !is_root)
            {
                self.push_bracket(constituent.start, constituent.end, name);
            }
        }
    }

    /// Reads a tree in which each phrase covers just the words under it, adjacent or not.
    pub fn read_with_gaps(&mut self, tree: &Sentence, labels: &mut Labels<'_>, scores_root: bool) {
        self.clear();
        let nodes = tree.nodes();
        let mut yields = vec![Vec::new(); nodes.len()];
        for (index, node) in nodes.iter().enumerate() {
            let NodeKind::Word(token) = node.kind else {
                continue;
            };
            self.push_word(labels.of_node(tree, index));
            let mut ancestor = node.parent as usize;
            while let Some(words) = yields.get_mut(ancestor) {
                words.push(token);
                ancestor = nodes[ancestor].parent as usize;
            }
        }
        for (node, words) in yields.into_iter().enumerate() {
            let (Some(&first), Some(&last)) = (words.first(), words.last()) else {
                continue;
            };
            let label = labels.of_node(tree, node);
            let is_root = label.is_wrapper && words.len() == tree.len();
            if let Some(name) = label.bracket
                && (scores_root || !is_root)
            {
                self.push_bracket(first, last + 1, name);
                self.yields.push(words);
            }
        }
    }

    /// Takes the words that are not kept out of the brackets, and sorts the brackets.
    pub fn finish(&mut self, gap_patterns: &mut GapPatterns) {
        if !self.yields.is_empty() || self.is_kept.contains(&false) {
            self.renumber_spans(gap_patterns);
            self.brackets.retain(|bracket| !bracket.span.is_empty());
        }
        self.brackets.sort_unstable();
    }

    /// The tokens that are scored.
    pub fn kept(&self) -> impl Iterator<Item = usize> {
        (0..self.is_kept.len()).filter(|&token| self.is_kept[token])
    }

    /// The sentence's length, as it is compared with the cut-off.
    pub fn length(&self) -> usize {
        self.tags.iter().filter(|tag| tag.adds_length).count()
    }

    /// Makes the spans count only the words that are kept.
    fn renumber_spans(&mut self, gap_patterns: &mut GapPatterns) {
        let mut kept_before = vec![0];
        for (token, &is_kept) in self.is_kept.iter().enumerate() {
            kept_before.push(kept_before[token] + u32::from(is_kept));
        }
        for Bracket { span, .. } in &mut self.brackets {
            span.start = kept_before[span.start as usize];
            span.end = kept_before[span.end as usize];
        }
        for (bracket, words) in self.brackets.iter_mut().zip(&self.yields) {
            let kept = words.iter().filter(|&&word| self.is_kept[word as usize]);
            let renumbered = kept.map(|&word| kept_before[word as usize]).collect();
            bracket.span = gap_patterns.span_of(renumbered);
        }
    }

    fn clear(&mut self) {
        self.tags.clear();
        self.is_kept.clear();
        self.brackets.clear();
        self.yields.clear();
    }

    fn push_word(&mut self, tag: ScoredLabel) {
        self.tags.push(tag);
        self.is_kept.push(!tag.deletes_word);
    }

    fn push_bracket(&mut self, start: u32, end: u32, name: u32) {
        self.brackets.push(Bracket {
            span: Span::continuous(start, end),
            order: self.brackets.len() as u32,
            name,
        });
    }
}

impl Span {
    fn continuous(start: u32, end: u32) -> Self {
        Self {
            start,
            end,
            gap_pattern: NO_GAPS,
        }
    }

    fn is_empty(self) -> bool {
        self.start >= self.end
    }
}

impl GapPatterns {
    pub fn clear(&mut self) {
        self.numbers.clear();
    }

    /// The span of some words, which must be in ascending order.
    fn span_of(&mut self, words: Vec<u32>) -> Span {
        let (Some(&first), Some(&last)) = (words.first(), words.last()) else {
            return Span::default();
        };
        let mut span = Span::continuous(first, last + 1);
        let has_gaps = (span.end - span.start) as usize != words.len();
        if has_gaps {
            let unused = NO_GAPS + 1 + self.numbers.len() as u32;
            span.gap_pattern = *self.numbers.entry(words).or_insert(unused);
        }
        span
    }
}
