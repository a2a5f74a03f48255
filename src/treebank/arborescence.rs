//! The maximum spanning arborescence: Chu-Liu-Edmonds, with Tarjan's heaps.
//!
//! Each node chooses its heaviest incoming arc. Where the choices form a cycle, that is contracted
//! into a new node, which chooses in its turn. At the end the cycles are expanded again.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

const ROOT: usize = 0;

/// A possible head for a node. Node 0 is the root.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Arc {
    pub head: usize,
    pub dependent: usize,
    pub weight: i64,
}

/// Each node's head in the heaviest tree in which the root has one child. The arcs must allow such
/// a tree.
pub(crate) fn best_heads(nodes: usize, arcs: &[Arc]) -> Vec<usize> {
    let mut graph = ContractedGraph::new(nodes, arcs);
    for start in 1..nodes {
        graph.walk_from(start);
    }
    graph.expand(nodes)
}

/// An arc in a heap. Of two with the same weight, the one that was listed first is the greater.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    weight: i128,
    arc: Reverse<usize>,
}

/// The arcs into a node.
#[derive(Default)]
struct Incoming {
    heap: BinaryHeap<Candidate>,
    /// This is added to every weight in the heap, so all can be changed in constant time.
    offset: i128,
}

impl Incoming {
    /// Moves the smaller heap into the larger, so that no arc moves more than `log n` times.
    fn absorb(&mut self, mut other: Self) {
        if other.heap.len() > self.heap.len() {
            std::mem::swap(self, &mut other);
        }
        let shift = other.offset - self.offset;
        let shifted = other.heap.into_iter().map(|candidate| Candidate {
            weight: candidate.weight + shift,
            ..candidate
        });
        self.heap.extend(shifted);
    }
}

/// An original node or a contracted cycle.
struct Node {
    incoming: Incoming,
    /// The index of the arc that it chose.
    chosen: usize,
    /// The cycle that it is a member of, or else the node itself.
    cycle: usize,
    /// A cycle around it at any depth, or else the node itself. This is the link of a union-find.
    ancestor: usize,
    /// The start of the walk that visited it.
    walk: Option<usize>,
}

impl Node {
    fn new(index: usize) -> Self {
        Self {
            incoming: Incoming::default(),
            chosen: 0,
            cycle: index,
            ancestor: index,
            walk: None,
        }
    }
}

struct ContractedGraph<'a> {
    arcs: &'a [Arc],
    /// The original nodes, and then the cycles in the order that they were found.
    nodes: Vec<Node>,
}

impl<'a> ContractedGraph<'a> {
    fn new(node_count: usize, arcs: &'a [Arc]) -> Self {
        // An arc from the root costs more than all arcs weigh, so the best tree takes just one.
        let total_weight: i128 = arcs.iter().map(|arc| i128::from(arc.weight).abs()).sum();
        let root_penalty = total_weight + 1;
        let mut nodes: Vec<Node> = (0..node_count).map(Node::new).collect();
        for (index, arc) in arcs.iter().enumerate() {
            let penalty = if arc.head == ROOT { root_penalty } else { 0 };
            nodes[arc.dependent].incoming.heap.push(Candidate {
                weight: i128::from(arc.weight) - penalty,
                arc: Reverse(index),
            });
        }
        nodes[ROOT].walk = Some(ROOT);
        Self { arcs, nodes }
    }

    /// Follows the heaviest arcs from dependent to head and contracts each cycle on the way, until
    /// it meets a node that is already connected to the root.
    fn walk_from(&mut self, start: usize) {
        let mut path = Vec::new();
        let mut node = self.outermost(start);
        while self.nodes[node].walk.is_none() {
            self.nodes[node].walk = Some(start);
            path.push(node);
            node = self.choose_head(node);
            if self.nodes[node].walk == Some(start)
                && let Some(cycle_start) = path.iter().rposition(|&visited| visited == node)
            {
                node = self.contract(&path[cycle_start..]);
                path.truncate(cycle_start);
            }
        }
    }

    /// Chooses the heaviest arc into a node from outside it, and returns the node that it leaves.
    fn choose_head(&mut self, node: usize) -> usize {
        loop {
            let heaviest = self.nodes[node].incoming.heap.pop();
            let candidate = heaviest.expect("the root can reach every node");
            let Reverse(arc) = candidate.arc;
            let head = self.outermost(self.arcs[arc].head);
            if head != node {
                self.nodes[node].chosen = arc;
                // From now on, another arc is worth only what it gains by replacing this one.
                self.nodes[node].incoming.offset = -candidate.weight;
                return head;
            }
        }
    }

    /// Makes a new node of a cycle's members, and returns it.
    fn contract(&mut self, members: &[usize]) -> usize {
        let index = self.nodes.len();
        let mut cycle = Node::new(index);
        for &member in members {
            let member = &mut self.nodes[member];
            member.cycle = index;
            member.ancestor = index;
            cycle.incoming.absorb(std::mem::take(&mut member.incoming));
        }
        self.nodes.push(cycle);
        index
    }

    /// The outermost cycle around a node, or else the node itself. Each call halves the path to it.
    fn outermost(&mut self, mut node: usize) -> usize {
        while self.nodes[node].ancestor != node {
            let parent = self.nodes[node].ancestor;
            let grandparent = self.nodes[parent].ancestor;
            self.nodes[node].ancestor = grandparent;
            node = grandparent;
        }
        node
    }

    /// The heads of the original nodes. Going from the outermost cycles inwards, each chosen arc
    /// replaces the choices of all the nodes that it enters on the way to its dependent.
    fn expand(&self, node_count: usize) -> Vec<usize> {
        let mut heads = vec![ROOT; node_count];
        let mut is_replaced = vec![false; self.nodes.len()];
        for node in (1..self.nodes.len()).rev() {
            if is_replaced[node] {
                continue;
            }
            let arc = self.arcs[self.nodes[node].chosen];
            heads[arc.dependent] = arc.head;
            let mut entered = arc.dependent;
            while entered != node {
                is_replaced[entered] = true;
                entered = self.nodes[entered].cycle;
            }
        }
        heads
    }
}

/// Whether the heads form a tree in which the root has one child. The root's own entry is ignored.
pub(crate) fn is_tree(heads: &[usize]) -> bool {
    const UNVISITED: usize = 0;
    let root_children = heads[1..].iter().filter(|&&head| head == ROOT).count();
    if root_children != 1 {
        return false;
    }
    let mut visited_from = vec![UNVISITED; heads.len()];
    for start in 1..heads.len() {
        let mut node = start;
        while node != ROOT && visited_from[node] == UNVISITED {
            visited_from[node] = start;
            node = heads[node];
        }
        let is_cycle = visited_from[node] == start;
        if is_cycle {
            return false;
        }
    }
    true
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    const MAX_NODES: usize = 6;

    /// Every way to give each node a head, whether or not it makes a tree.
    fn all_assignments(nodes: usize) -> Vec<Vec<usize>> {
        let mut assignments = vec![vec![ROOT]];
        for _ in 1..nodes {
            let mut longer = Vec::new();
            for heads in &assignments {
                for head in 0..nodes {
                    longer.push([heads.as_slice(), &[head]].concat());
                }
            }
            assignments = longer;
        }
        assignments
    }

    fn naive_is_tree(heads: &[usize]) -> bool {
        let nodes = heads.len();
        let reaches_root = |start: usize| (0..nodes).fold(start, |node, _| heads[node]) == ROOT;
        let root_children = heads[1..].iter().filter(|&&head| head == ROOT).count();
        root_children == 1 && (1..nodes).all(reaches_root)
    }

    fn check_against_brute_force(nodes: usize, weights: &[i64]) {
        let arc_weight = |head: usize, dependent: usize| weights[MAX_NODES * head + dependent];
        let tree_weight =
            |heads: &[usize]| -> i64 { (1..nodes).map(|node| arc_weight(heads[node], node)).sum() };
        let mut heaviest = i64::MIN;
        for heads in all_assignments(nodes) {
            assert_eq!(is_tree(&heads), naive_is_tree(&heads));
            if naive_is_tree(&heads) {
                heaviest = heaviest.max(tree_weight(&heads));
            }
        }

        let mut arcs = Vec::new();
        for head in 0..nodes {
            for dependent in 1..nodes {
                arcs.push(Arc {
                    head,
                    dependent,
                    weight: arc_weight(head, dependent),
                });
            }
        }
        let found = best_heads(nodes, &arcs);
        assert!(naive_is_tree(&found));
        assert_eq!(tree_weight(&found), heaviest);
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(300))]
        #[test]
        fn the_tree_is_as_heavy_as_brute_force_finds(
            nodes in 2..=MAX_NODES,
            weights in prop::collection::vec(0..6i64, MAX_NODES * MAX_NODES),
        ) {
            check_against_brute_force(nodes, &weights);
        }
    }
}
