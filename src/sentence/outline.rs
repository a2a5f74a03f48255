//! A sentence's tree as brackets can show it: words in order, no traces and no crossing branches.

use super::{Node, NodeKind, Sentence, Syntax, uncross};

/// A node and the tokens under it, as [`Sentence::outline`] gives them.
#[derive(Clone, Copy, Debug)]
pub struct Constituent {
    /// The node's index, for [`Sentence::label`] and [`Sentence::token_of`].
    pub node: usize,
    /// Its first token.
    pub start: u32,
    /// The token behind its last.
    pub end: u32,
}

impl Constituent {
    /// The number of its tokens.
    pub fn width(&self) -> usize {
        (self.end - self.start) as usize
    }

    /// A constituent for each node, in which only the preterminals have their words so far.
    pub(super) fn of_leaves(nodes: &[Node]) -> Vec<Self> {
        let of_node = |(index, node): (usize, &Node)| match node.kind {
            NodeKind::Word(token) => Self {
                node: index,
                start: token,
                end: token + 1,
            },
            // These bounds give way to those of any child under `min` and `max`.
            NodeKind::Phrase | NodeKind::EmptyElement => Self {
                node: index,
                start: u32::MAX,
                end: 0,
            },
        };
        nodes.iter().enumerate().map(of_node).collect()
    }

    pub(super) fn has_words(&self) -> bool {
        self.end > 0
    }
}

impl Sentence {
    /// The nodes that have words under them, parents first and left to right.
    ///
    /// This is the tree as a parser would see it. Traces are left out, with the phrases that hold
    /// nothing else. NEGRA export may have crossing branches. There, a phrase with gaps keeps the
    /// unbroken part with its head, or else its longest, and its other children go to its parent.
    ///
    /// There may be several topmost nodes. The outline is empty if the format has no trees.
    pub fn outline(&self) -> Vec<Constituent> {
        if self.layout().syntax == Syntax::Export {
            return uncross::outline(self);
        }
        let mut constituents = Constituent::of_leaves(self.nodes());
        // Children follow their parents, so going backwards completes each before it is used.
        for (index, node) in self.nodes().iter().enumerate().rev() {
            let child = constituents[index];
            if let Some(parent) = constituents.get_mut(node.parent as usize) {
                parent.start = parent.start.min(child.start);
                parent.end = parent.end.max(child.end);
            }
        }
        constituents.retain(Constituent::has_words);
        constituents
    }

    /// Appends an [outline](Sentence::outline) as brackets, with a space before each opening one.
    ///
    /// `write_node` is given a node's index, and appends what follows its opening bracket: a
    /// phrase's label, or a preterminal's tag and word. It must do its own
    /// [escaping](crate::escape). Phrases may be removed from the outline first.
    ///
    /// ```
    /// use wordkin::{Source, format::Reader};
    ///
    /// let tree = "(S (NP-SBJ (-NONE- *)) (VP (VB Go) (ADVP-DIR (RB home))))";
    /// let mut reader = Reader::open(&Source::memory(tree))?;
    /// let sentence = reader.next_sentence()?.expect("there is a tree");
    ///
    /// let mut out = String::new();
    /// sentence.write_outline(&sentence.outline(), &mut out, |node, out| {
    ///     out.push_str(sentence.label(node).unwrap_or_default().category);
    ///     if let Some(token) = sentence.token_of(node) {
    ///         out.push(' ');
    ///         out.push_str(sentence.form(token));
    ///     }
    /// });
    /// assert_eq!(out, " (S (VP (VB Go) (ADVP (RB home))))");
    /// # Ok::<(), wordkin::Error>(())
    /// ```
    pub fn write_outline(
        &self,
        outline: &[Constituent],
        out: &mut String,
        mut write_node: impl FnMut(usize, &mut String),
    ) {
        let mut open_ends = Vec::new();
        for constituent in outline {
            out.push_str(" (");
            write_node(constituent.node, out);
            open_ends.push(constituent.end);
            // A word closes its own bracket, and those of all phrases that end with it.
            if self.token_of(constituent.node).is_some() {
                while open_ends.last() == Some(&constituent.end) {
                    open_ends.pop();
                    out.push(')');
                }
            }
        }
    }
}
