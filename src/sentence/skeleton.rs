//! Where a reader found the parts of a sentence.

use super::Layout;
use std::ops::Range;

/// A stretch of a sentence's text, in bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Self {
        Self {
            start: start as u32,
            end: end as u32,
        }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// The parent of a root. It is beyond all nodes, so looking it up with `get` gives `None`.
pub(crate) const NO_PARENT: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NodeKind {
    Phrase,
    /// The preterminal of this token.
    Word(u32),
    /// A trace, another empty element, or metadata.
    EmptyElement,
}

/// A node of a constituency tree.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Node {
    pub kind: NodeKind,
    /// The cell that holds the label.
    pub label: u32,
    /// The index of the parent, or [`NO_PARENT`].
    pub parent: u32,
}

/// A node, its parent, and so on up to the root.
#[inline(always)]
pub(crate) fn ancestry(nodes: &[Node], node: usize) -> impl Iterator<Item = &Node> {
    std::iter::successors(nodes.get(node), |node| nodes.get(node.parent as usize))
}

/// A sentence's structure, without its text.
#[derive(Clone, Debug, Default)]
pub(crate) struct Skeleton {
    pub layout: Layout,
    /// The sentence, with its comments. All cells lie inside it.
    pub extent: Span,
    /// What is written behind the extent.
    pub ending: &'static str,
    /// The cells, in the order of the file.
    pub cells: Vec<Span>,
    /// Each token's first cell.
    pub tokens: Vec<u32>,
    /// The nodes of the tree, if there is one, in the order of the file.
    pub nodes: Vec<Node>,
    /// Whether a label is followed by `##lem=chat|g=m##` or the like.
    pub has_annotated_labels: bool,
}

impl Skeleton {
    /// Forgets the cells, tokens and nodes, but keeps their memory.
    #[inline]
    pub fn clear(&mut self) {
        self.cells.clear();
        self.tokens.clear();
        self.nodes.clear();
        self.has_annotated_labels = false;
    }

    /// A node's label as it was read from `text`.
    #[inline(always)]
    pub fn label_of<'a>(&self, node: &Node, text: &'a [u8]) -> &'a [u8] {
        &text[self.cells[node.label as usize].range()]
    }

    /// Numbers the tokens anew, so that every node but the phrases is one. `label_place` is the
    /// place of the label among a token's cells.
    pub fn make_tokens_of_all_leaves(&mut self, label_place: u32) {
        self.tokens.clear();
        for node in &mut self.nodes {
            if node.kind != NodeKind::Phrase {
                node.kind = NodeKind::Word(self.tokens.len() as u32);
                self.tokens.push(node.label - label_place);
            }
        }
    }
}
