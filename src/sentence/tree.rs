//! The nodes and labels of a sentence that came with a constituency tree.

use super::cells::Edit;
use super::copy::push_within;
use super::{Column, Sentence, Skeleton, Span, Syntax, append, escape};

use std::borrow::Cow;

pub(crate) const NO_PARENT: u32 = u32::MAX;
/// In NEGRA export the edge label follows the tag and the morphology.
const EDGE_AFTER_TAG: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NodeKind {
    Phrase,
    /// The preterminal of this token.
    Word(u32),
    /// A trace, another empty element, or metadata.
    Silent,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Node {
    pub kind: NodeKind,
    /// The cell that holds the label.
    pub label: u32,
    pub parent: u32,
}

#[inline]
pub(crate) fn is_separator(byte: u8) -> bool {
    matches!(byte, b'-' | b'=' | b'#')
}

/// Whether a root's label only wraps the tree.
pub(crate) fn is_wrapper(label: &str) -> bool {
    matches!(label, "" | "ROOT" | "VROOT" | "TOP")
}

/// A node's label, as in `NP-SBJ-1`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Label<'a> {
    /// `NP`
    pub category: &'a str,
    /// `-SBJ-1` in brackets, with its separator; the edge label in NEGRA export. Empty if there is none.
    pub function: &'a str,
}

impl<'a> Label<'a> {
    /// Splits at the first `-`, `=` or `#`. A label such as `-LRB-` is all category.
    #[inline]
    pub fn split(label: &'a str) -> Self {
        let bytes = label.as_bytes();
        let next_separator = |mut end: usize| {
            while end < bytes.len() && !is_separator(bytes[end]) {
                end += 1;
            }
            end
        };
        let mut end = next_separator(bytes.len().min(1));
        if end < bytes.len() && bytes[end] == b'-' {
            let rest = &bytes[end..];
            if bytes[0] == b'-' {
                end = next_separator(end + 1);
            } else if rest.starts_with(b"-LRB-") || rest.starts_with(b"-RRB-") {
                end = next_separator(end + 5);
            }
        }
        let (category, function) = label.split_at(end);
        Self { category, function }
    }

    /// The grammatical functions, without separators and without the numbers that link traces.
    pub fn functions(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let mut rest = self.function;
        let parts = std::iter::from_fn(move || {
            let start = rest.bytes().position(|byte| !is_separator(byte))?;
            let end = rest[start..]
                .bytes()
                .position(is_separator)
                .map_or(rest.len(), |length| start + length);
            let part;
            (part, rest) = rest.split_at(end);
            Some(&part[start..])
        });
        parts.filter(|part| !part.bytes().all(|byte| byte.is_ascii_digit()))
    }
}

impl Sentence {
    /// The indices of the tree's nodes.
    pub fn node_range(&self) -> std::ops::Range<usize> {
        0..self.nodes().len()
    }

    /// The label of a phrase or preterminal as earlier steps left it, or `None` for a trace or metadata.
    #[inline]
    pub fn label(&self, node: usize) -> Option<Label<'_>> {
        let node = &self.nodes()[node];
        (node.kind != NodeKind::Silent).then(|| self.label_at(node.label as usize))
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
        self.is_tree()
            .then(|| self.cell(&self.layout().places, token, Column::Xpos))?
            .map(|cell| self.label_at(cell))
    }

    /// Replaces a node's label. In brackets, `function` begins with its separator.
    pub fn set_label(&mut self, node: usize, label: Label<'_>) {
        let cell = self.nodes()[node].label as usize;
        if self.layout().syntax == Syntax::Export {
            for (cell, value) in [
                (cell, label.category),
                (cell + EDGE_AFTER_TAG, label.function),
            ] {
                let value = if value.is_empty() { "--" } else { value };
                self.cells_mut()[cell] = self.append_escaped(value, Column::Xpos);
            }
        } else {
            self.cells_mut()[cell] = append(&mut self.text, |text| {
                escape::push_in_tree(text, label.category);
                escape::push_in_tree(text, label.function);
            });
        }
    }

    /// Takes the grammatical function off a token's preterminal. Other formats have none.
    pub fn drop_function(&mut self, token: usize) {
        match (
            self.layout().syntax,
            self.preterminal(token).map(|label| label.function.len()),
        ) {
            (Syntax::Export, _) => self.set(token, Column::Deprel, ""),
            (_, Some(length)) => {
                self.update(token..token + 1, Column::Xpos, |Edit { old, .. }| Span {
                    end: old.end - length as u32,
                    ..old
                })
            }
            (_, None) => {}
        }
    }

    /// Whether the format holds constituency trees.
    pub fn is_tree(&self) -> bool {
        matches!(self.layout().syntax, Syntax::Brackets | Syntax::Export)
    }

    /// Whether a label's function is written behind its category, and not in a column of its own.
    pub fn has_joined_labels(&self) -> bool {
        self.layout().syntax == Syntax::Brackets
    }

    /// What follows a token's label in the trees of the SPMRL shared tasks, as in `##lem=chat|g=m##`, or else nothing.
    pub(crate) fn label_annotation(&self, token: usize) -> &str {
        let Some(label) = self.cell(&self.layout().places, token, Column::Xpos) else {
            return "";
        };
        let form = self
            .cell(&self.layout().places, token, Column::Form)
            .unwrap_or(label);
        let cells = &self.skeleton.cells;
        let between = self
            .text
            .get(cells[label].end as usize..cells[form].start as usize);
        between
            .filter(|_| self.has_joined_labels())
            .unwrap_or_default()
            .trim_ascii()
    }

    /// Makes those annotations the tokens' lemmas and morphology.
    #[inline]
    pub(crate) fn read_label_annotations(&mut self) {
        if !self.skeleton.has_annotated_labels {
            return;
        }
        let (mut lemmas, mut morphology) = (Vec::new(), Vec::new());
        for token in self.tokens() {
            let annotation = self.label_annotation(token);
            let items = annotation
                .get(2..annotation.len().saturating_sub(2))
                .unwrap_or_default()
                .split('|');
            let lemma = items.clone().find_map(|item| item.strip_prefix("lem="));
            lemmas.push(escape::unescape_leaf(lemma.unwrap_or_default()).into_owned());
            let features =
                items.filter(|item| !item.starts_with("lem=") && !matches!(*item, "" | "_"));
            morphology.push(features.collect::<Vec<_>>().join("|"));
        }
        self.supply(Column::Lemma, lemmas.iter().map(String::as_str));
        self.supply(Column::Feats, morphology.iter().map(String::as_str));
    }

    /// Makes words of the leaves that look like traces or metadata, if the tree then has this many words.
    ///
    /// A parser that is given the word `*pro*` returns it as a leaf like any other.
    pub(crate) fn take_all_leaves_as_words(&mut self, words: usize) {
        let Skeleton { nodes, tokens, .. } = &mut self.skeleton;
        let is_leaf = |node: &Node| node.kind != NodeKind::Phrase;
        if tokens.len() >= words || nodes.iter().filter(|node| is_leaf(node)).count() != words {
            return;
        }
        tokens.clear();
        for node in nodes.iter_mut().filter(|node| is_leaf(node)) {
            node.kind = NodeKind::Word(tokens.len() as u32);
            tokens.push(node.label);
        }
        self.serial.advance();
        self.read_label_annotations();
    }

    /// The token whose preterminal this node is.
    #[inline]
    pub fn token_of(&self, node: usize) -> Option<usize> {
        if let NodeKind::Word(token) = self.nodes()[node].kind {
            Some(token as usize)
        } else {
            None
        }
    }

    /// A node's label as brackets would have it.
    #[inline]
    pub(crate) fn whole_label(&self, node: usize) -> Cow<'_, str> {
        let cell = self.nodes()[node].label as usize;
        match (!self.has_joined_labels()).then(|| self.label_at(cell)) {
            Some(Label { category, function }) if !function.is_empty() => {
                format!("{category}-{function}").into()
            }
            _ => self.text[self.cells()[cell].range()].into(),
        }
    }

    #[inline]
    pub(crate) fn nodes(&self) -> &[Node] {
        &self.skeleton.nodes
    }

    #[inline]
    fn label_at(&self, cell: usize) -> Label<'_> {
        let text = |cell: usize| &self.text[self.cells()[cell].range()];
        match self.layout().syntax {
            Syntax::Export => {
                let function = self.value(self.cells()[cell + EDGE_AFTER_TAG], Column::Deprel);
                Label {
                    category: text(cell),
                    function: function.unwrap_or_default(),
                }
            }
            _ => Label::split(text(cell)),
        }
    }
}

/// Copies the function of a bracketed label to the end of the text.
#[inline(always)]
pub(super) fn push_function(text: &mut String, label: Span) {
    let length = Label::split(&text[label.range()]).function.len();
    push_within(text, label.end as usize - length..label.end as usize);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_split_where_treebanks_mean_them_to() {
        for (label, category) in [
            ("NP-SBJ-1", "NP"),
            ("NP=2", "NP"),
            ("NN#NK", "NN"),
            ("#", "#"),
            ("-LRB-", "-LRB-"),
            ("-PUNCT--NK", "-PUNCT-"),
            ("$-LRB--X", "$-LRB-"),
            ("$(", "$("),
            ("É-X", "É"),
            ("", ""),
        ] {
            assert_eq!(Label::split(label).category, category);
        }
        assert!(
            Label::split("NP-SBJ-TMP=2-1")
                .functions()
                .eq(["SBJ", "TMP"])
        );
    }
}
