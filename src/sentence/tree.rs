//! The nodes of a sentence that came with a constituency tree.

use super::{Column, Label, NO_PARENT, Node, NodeKind, Sentence, Span, Syntax};
use super::{append, escape, is_wrapper};
use std::borrow::Cow;
use std::ops::Range;

/// In NEGRA export, the edge label stands this many cells behind the tag.
const EDGE_AFTER_TAG: usize = 2;

impl Sentence {
    /// Whether the format holds constituency trees.
    pub fn is_tree(&self) -> bool {
        matches!(self.layout().syntax, Syntax::Brackets | Syntax::Export)
    }

    /// Whether a label's function is written behind its category, and not in a column of its own.
    pub fn has_joined_labels(&self) -> bool {
        self.layout().syntax == Syntax::Brackets
    }

    /// The indices of the tree's phrases, preterminals and traces, in the order of the file.
    ///
    /// It is empty if the format has no trees.
    pub fn node_range(&self) -> Range<usize> {
        0..self.nodes().len()
    }

    /// The token whose preterminal this node is, if it is one.
    #[inline]
    pub fn token_of(&self, node: usize) -> Option<usize> {
        match self.nodes()[node].kind {
            NodeKind::Word(token) => Some(token as usize),
            NodeKind::Phrase | NodeKind::EmptyElement => None,
        }
    }

    /// A node's label as earlier steps left it, or `None` for a trace or metadata.
    #[inline]
    pub fn label(&self, node: usize) -> Option<Label<'_>> {
        let node = &self.nodes()[node];
        (node.kind != NodeKind::EmptyElement).then(|| self.label_at(node.label as usize))
    }

    /// Whether a node is a phrase with no label, or a root such as `TOP` that only wraps the tree.
    pub fn only_wraps(&self, node: usize) -> bool {
        let Node { kind, parent, .. } = self.nodes()[node];
        let category = self.label(node).unwrap_or_default().category;
        let is_wrapping_root = parent == NO_PARENT && is_wrapper(category);
        kind == NodeKind::Phrase && (category.is_empty() || is_wrapping_root)
    }

    /// The label of a token's preterminal, if the sentence has a tree.
    pub fn preterminal(&self, token: usize) -> Option<Label<'_>> {
        if !self.is_tree() {
            return None;
        }
        let cell = self.cell(token, Column::Xpos)?;
        Some(self.label_at(cell))
    }

    /// Replaces a node's label. In brackets, the function must begin with its separator.
    pub fn set_label(&mut self, node: usize, label: Label<'_>) {
        let cell = self.nodes()[node].label as usize;
        if self.layout().syntax == Syntax::Export {
            self.set_label_cell(cell, label.category);
            self.set_label_cell(cell + EDGE_AFTER_TAG, label.function);
        } else {
            self.cells_mut()[cell] = append(&mut self.text, |text| {
                escape::push_in_tree(text, label.category);
                escape::push_in_tree(text, label.function);
            });
        }
    }

    fn set_label_cell(&mut self, cell: usize, value: &str) {
        let blank = self.layout().blank();
        let value = if value.is_empty() { blank } else { value };
        self.cells_mut()[cell] = self.append_escaped(value, Column::Xpos);
    }

    /// Takes the grammatical function off a token's preterminal, if the sentence has a tree.
    pub fn drop_function(&mut self, token: usize) {
        if self.layout().syntax == Syntax::Export {
            self.set(token, Column::Deprel, "");
        } else if let Some(label) = self.preterminal(token) {
            let function_length = label.function.len() as u32;
            self.update(token..token + 1, Column::Xpos, |edit| Span {
                start: edit.old.start,
                end: edit.old.end - function_length,
            });
        }
    }

    /// Makes words of the leaves that look like traces or metadata, if the tree then has exactly
    /// `words` words.
    ///
    /// A parser that is given the word `*pro*` returns it as a leaf like any other.
    pub(crate) fn take_all_leaves_as_words(&mut self, words: usize) {
        let nodes = self.nodes().iter();
        let leaves = nodes.filter(|node| node.kind != NodeKind::Phrase);
        if self.len() >= words || leaves.count() != words {
            return;
        }
        // Only brackets have such leaves, and there the label is a token's first cell.
        self.skeleton.make_tokens_of_all_leaves(0);
        self.serial.advance();
        self.read_label_annotations();
    }

    /// A node's label as brackets would have it.
    #[inline]
    pub(crate) fn whole_label(&self, node: usize) -> Cow<'_, str> {
        let cell = self.nodes()[node].label as usize;
        if !self.has_joined_labels() {
            let Label { category, function } = self.label_at(cell);
            if !function.is_empty() {
                return format!("{category}-{function}").into();
            }
        }
        self.cell_text(cell).into()
    }

    #[inline]
    pub(crate) fn nodes(&self) -> &[Node] {
        &self.skeleton.nodes
    }

    #[inline]
    fn label_at(&self, cell: usize) -> Label<'_> {
        if self.layout().syntax != Syntax::Export {
            return Label::split(self.cell_text(cell));
        }
        let edge = self.cells()[cell + EDGE_AFTER_TAG];
        Label {
            category: self.cell_text(cell),
            function: self.value(edge, Column::Deprel).unwrap_or_default(),
        }
    }
}
