//! Removes the crossing branches of a NEGRA tree, by raising children to higher phrases.

use super::{Constituent, NO_PARENT, Node, NodeKind, Sentence, ancestry};
use std::cmp::Reverse;

/// The edge label of a phrase's head.
const HEAD: &str = "HD";

/// What [`Sentence::outline`] returns for a tree whose phrases may have gaps.
pub(super) fn outline(sentence: &Sentence) -> Vec<Constituent> {
    let nodes = sentence.nodes();
    let attached_before = count_attached_words(nodes);
    let top_down = top_down_order(nodes);
    let mut constituents = Constituent::of_leaves(nodes);
    let mut children: Vec<Vec<Constituent>> = vec![Vec::new(); nodes.len()];
    for &node in top_down.iter().rev() {
        let mut own_children = std::mem::take(&mut children[node]);
        own_children.sort_unstable_by_key(|child| child.start);
        if let Some(run) = best_run(sentence, node, &own_children, &attached_before) {
            constituents[node] = covering(node, run);
        }
        let kept = constituents[node];
        if kept.has_words()
            && let Some(siblings) = children.get_mut(nodes[node].parent as usize)
        {
            siblings.push(kept);
            let is_raised = |child: &Constituent| child.start < kept.start || child.end > kept.end;
            siblings.extend(own_children.into_iter().filter(is_raised));
        }
    }

    let mut outline: Vec<Constituent> = top_down.iter().map(|&node| constituents[node]).collect();
    outline.retain(Constituent::has_words);
    // The sort is stable, so of two nodes over the same words the higher stays first.
    outline.sort_by_key(|constituent| (constituent.start, Reverse(constituent.end)));
    outline
}

/// For each token and for the end, the number of earlier words that have a parent.
///
/// The other words are mostly punctuation, and do not count as a gap in a phrase.
fn count_attached_words(nodes: &[Node]) -> Vec<u32> {
    let mut count = 0;
    let mut counts = vec![count];
    for node in nodes {
        if matches!(node.kind, NodeKind::Word(_)) {
            count += u32::from(node.parent != NO_PARENT);
            counts.push(count);
        }
    }
    counts
}

/// The indices of the nodes, by increasing depth.
fn top_down_order(nodes: &[Node]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..nodes.len()).collect();
    order.sort_by_cached_key(|&node| ancestry(nodes, node).count());
    order
}

/// Of the runs of sorted `children` without a gap, the one with the phrase's head, or else the one
/// with the most tokens.
fn best_run<'a>(
    sentence: &Sentence,
    phrase: usize,
    children: &'a [Constituent],
    attached_before: &[u32],
) -> Option<&'a [Constituent]> {
    let are_adjacent = |left: &Constituent, right: &Constituent| {
        attached_before[left.end as usize] == attached_before[right.start as usize]
    };
    let is_head = |child: &Constituent| {
        // A raised child is the head of a lower phrase, if of any.
        let is_own_child = sentence.nodes()[child.node].parent as usize == phrase;
        let edge = || sentence.label(child.node).unwrap_or_default().function;
        is_own_child && edge().eq_ignore_ascii_case(HEAD)
    };
    children.chunk_by(are_adjacent).max_by_key(|run| {
        let has_head = run.iter().any(is_head);
        (has_head, covering(phrase, run).width())
    })
}

/// The constituent from the first to the last child of a run, which must not be empty.
fn covering(node: usize, run: &[Constituent]) -> Constituent {
    Constituent {
        node,
        start: run[0].start,
        end: run[run.len() - 1].end,
    }
}
