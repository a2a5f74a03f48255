//! The maximum spanning arborescence: Chu-Liu-Edmonds, with Tarjan's heaps.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// A possible head for a node. Node 0 is the root.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Arc {
    pub head: usize,
    pub dependent: usize,
    pub weight: i64,
}

/// The arcs into a node or a contracted cycle, each worth its entry plus `offset`.
#[derive(Default)]
struct Incoming {
    heap: BinaryHeap<(i128, Reverse<usize>)>,
    offset: i128,
}

/// Each node's head in the heaviest tree in which the root has one child. The arcs must allow such a tree.
pub(crate) fn best_heads(nodes: usize, arcs: &[Arc]) -> Vec<usize> {
    // An arc from the root costs more than all others weigh, so the best tree takes just one.
    let toll = 1 + arcs
        .iter()
        .map(|arc| i128::from(arc.weight).abs())
        .sum::<i128>();
    let mut incoming: Vec<Incoming> = (0..nodes).map(|_| Incoming::default()).collect();
    for (index, arc) in arcs.iter().enumerate() {
        incoming[arc.dependent].heap.push((
            i128::from(arc.weight) - if arc.head == 0 { toll } else { 0 },
            Reverse(index),
        ));
    }
    // Each cycle becomes a new node. `inside` is the one that a node went into, and `shortcut` finds the outermost.
    let (mut inside, mut shortcut): (Vec<usize>, Vec<usize>) =
        ((0..nodes).collect(), (0..nodes).collect());
    let (mut chosen, mut walk_of) = (vec![0; 2 * nodes], vec![None; 2 * nodes]);
    walk_of[0] = Some(0);
    for start in 1..nodes {
        let (mut path, mut node) = (Vec::new(), outermost(&mut shortcut, start));
        while walk_of[node].is_none() {
            walk_of[node] = Some(start);
            path.push(node);
            let source = loop {
                let (weight, Reverse(index)) = incoming[node]
                    .heap
                    .pop()
                    .expect("the root can reach every node");
                let source = outermost(&mut shortcut, arcs[index].head);
                if source != node {
                    (chosen[node], incoming[node].offset) = (index, -weight);
                    break source;
                }
            };
            node = source;
            if let Some(first) = (walk_of[source] == Some(start))
                .then(|| path.iter().rposition(|&on| on == source))
                .flatten()
            {
                node = inside.len();
                let mut merged = Incoming::default();
                for member in path.drain(first..) {
                    (inside[member], shortcut[member]) = (node, node);
                    merged.absorb(std::mem::take(&mut incoming[member]));
                }
                inside.push(node);
                shortcut.push(node);
                incoming.push(merged);
            }
        }
    }
    // From the outermost cycles in, an arc overrules the choice of every cycle that it enters.
    let (mut heads, mut overruled) = (vec![0; nodes], vec![false; inside.len()]);
    for node in (1..inside.len()).rev() {
        if !overruled[node] {
            let Arc {
                head, dependent, ..
            } = arcs[chosen[node]];
            heads[dependent] = head;
            let entered = std::iter::successors(Some(dependent), |&member| Some(inside[member]));
            entered
                .take_while(|&member| member != node)
                .for_each(|member| overruled[member] = true);
        }
    }
    heads
}

fn outermost(shortcut: &mut [usize], mut node: usize) -> usize {
    while shortcut[node] != node {
        shortcut[node] = shortcut[shortcut[node]];
        node = shortcut[node];
    }
    node
}

impl Incoming {
    fn absorb(&mut self, mut other: Self) {
        if other.heap.len() > self.heap.len() {
            std::mem::swap(self, &mut other);
        }
        self.heap.extend(
            other
                .heap
                .into_iter()
                .map(|(weight, index)| (weight + other.offset - self.offset, index)),
        );
    }
}

/// Whether these heads, with a stand-in at index 0, form a tree in which the root has one child.
pub(crate) fn is_tree(heads: &[usize]) -> bool {
    let mut walk_of = vec![0; heads.len()];
    let reaches_root = |start: usize| {
        let mut node = start;
        while node != 0 && walk_of[node] == 0 {
            (walk_of[node], node) = (start, heads[node]);
        }
        walk_of[node] != start
    };
    heads[1..].iter().filter(|&&head| head == 0).count() == 1 && (1..heads.len()).all(reaches_root)
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(300))]
        #[test]
        fn the_tree_is_as_heavy_as_brute_force_finds(nodes in 2..7usize, weights in prop::array::uniform::<_, 36>(0..6i64)) {
            let weight = |heads: &[usize]| (1..nodes).map(|dependent| weights[6 * heads[dependent] + dependent]).sum::<i64>();
            let pairs = (0..nodes).flat_map(|head| (1..nodes).map(move |dependent| (head, dependent)));
            let arcs: Vec<Arc> = pairs.map(|(head, dependent)| Arc { head, dependent, weight: weights[6 * head + dependent] }).collect();
            let digits = |code: usize| (0..nodes as u32).map(|place| code * nodes / nodes.pow(place) % nodes).collect::<Vec<_>>();
            let plainly_a_tree = |heads: &[usize]| {
                let climb = |node: usize| (0..nodes).fold(node, |node, _| heads[node]);
                heads[1..].iter().filter(|&&head| head == 0).count() == 1 && (1..nodes).all(|node| climb(node) == 0)
            };
            let mut all: Vec<Vec<usize>> = (0..nodes.pow(nodes as u32 - 1)).map(digits).collect();
            prop_assert!(all.iter().all(|heads| is_tree(heads) == plainly_a_tree(heads)));
            all.retain(|heads| plainly_a_tree(heads));
            let found = best_heads(nodes, &arcs);
            prop_assert!(plainly_a_tree(&found));
            prop_assert_eq!(Some(weight(&found)), all.iter().map(|heads| weight(heads)).max());
        }
    }
}
