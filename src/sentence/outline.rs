//! A sentence's tree as brackets can show it: words in order, no traces and no crossing branches.

use super::{NO_PARENT, NodeKind, Sentence, Syntax};

/// A node and the tokens under it.
#[derive(Clone, Copy, Debug)]
pub struct Constituent {
    /// The node's index.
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
}

impl Sentence {
    /// Writes brackets, each behind a space. `write_node` gives a phrase's label, or a tag and its word.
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
            while self.token_of(constituent.node).is_some()
                && open_ends.pop_if(|end| *end == constituent.end).is_some()
            {
                out.push(')');
            }
        }
    }

    /// The nodes that have words under them, parents first and left to right.
    pub fn outline(&self) -> Vec<Constituent> {
        let empty = |node| Constituent {
            node,
            start: u32::MAX,
            end: 0,
        };
        let mut constituents: Vec<Constituent> = (0..self.nodes().len()).map(empty).collect();
        if self.layout().syntax == Syntax::Export {
            return self.uncrossed(constituents);
        }
        for (index, node) in self.nodes().iter().enumerate().rev() {
            if let NodeKind::Word(token) = node.kind {
                (constituents[index].start, constituents[index].end) = (token, token + 1);
            }
            let Constituent { start, end, .. } = constituents[index];
            if let Some(parent) = constituents.get_mut(node.parent as usize) {
                (parent.start, parent.end) = (parent.start.min(start), parent.end.max(end));
            }
        }
        constituents.retain(|constituent| constituent.end > 0);
        constituents
    }

    /// A phrase with gaps keeps the unbroken run that holds its head, or else its longest, and its other
    /// children rise to its parent. Words with no parent, mostly punctuation, make no gap.
    fn uncrossed(&self, mut constituents: Vec<Constituent>) -> Vec<Constituent> {
        let nodes = self.nodes();
        let mut attached_before = vec![0];
        let mut children = vec![Vec::new(); nodes.len()];
        for (index, node) in nodes.iter().enumerate() {
            if let NodeKind::Word(token) = node.kind {
                (constituents[index].start, constituents[index].end) = (token, token + 1);
                attached_before
                    .push(attached_before[token as usize] + u32::from(node.parent != NO_PARENT));
            }
        }
        let depth = |node: usize| {
            std::iter::successors(nodes.get(node), |node| nodes.get(node.parent as usize)).count()
        };
        let mut deepest_first: Vec<(usize, usize)> =
            (0..nodes.len()).map(|node| (depth(node), node)).collect();
        deepest_first.sort_unstable_by(|a, b| b.cmp(a));
        for &(_, node) in &deepest_first {
            let mut own: Vec<Constituent> = std::mem::take(&mut children[node]);
            own.sort_unstable_by_key(|child| child.start);
            let adjacent = |a: &Constituent, b: &Constituent| {
                attached_before[a.end as usize] == attached_before[b.start as usize]
            };
            let is_head = |child: &Constituent| {
                nodes[child.node].parent as usize == node
                    && self
                        .label(child.node)
                        .is_some_and(|label| label.function.eq_ignore_ascii_case("HD"))
            };
            let extent = |run: &[Constituent]| (run[0].start, run[run.len() - 1].end);
            let rank =
                |run: &&[Constituent]| (run.iter().any(is_head), extent(run).1 - extent(run).0);
            if let Some(run) = own.chunk_by(adjacent).max_by_key(rank) {
                (constituents[node].start, constituents[node].end) = extent(run);
            }
            let kept = constituents[node];
            if let Some(siblings) = children
                .get_mut(nodes[node].parent as usize)
                .filter(|_| kept.end > 0)
            {
                siblings.push(kept);
                siblings.extend(
                    own.iter()
                        .filter(|child| child.start < kept.start || child.end > kept.end),
                );
            }
        }
        let mut outline: Vec<Constituent> = deepest_first
            .iter()
            .rev()
            .map(|&(_, node)| constituents[node])
            .filter(|kept| kept.end > 0)
            .collect();
        // The sort is stable, so of two nodes over the same words the higher stays first.
        outline.sort_by_key(|constituent| (constituent.start, std::cmp::Reverse(constituent.end)));
        outline
    }
}
