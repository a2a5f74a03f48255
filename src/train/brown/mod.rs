//! Brown clustering in Liang's windowed form: add the next word, and merge the cheapest of all pairs.
//!
//! The result is exact, but almost no pair is ever computed. A new word is screened against all clusters in
//! `f32`, and close candidates are settled in `f64`. Two old clusters are rarely the cheapest pair, so
//! [`bounds`] only proves that they are not. Where many pairs tie, [`shortlist`] spares looking at them all again.

mod bounds;
mod clusters;
mod contexts;
mod shortlist;
#[cfg(test)]
mod tests;
mod window;

use super::graph::{FIXED, Graph};
use crate::progress::Progress;
use crate::table::Merge;
use window::Window;

/// Flat clusters, numbered by their commonest word, and the tree over them.
#[derive(Debug, PartialEq)]
pub struct Hierarchy {
    /// By word, from the graph's first word on.
    pub clusters: Vec<u32>,
    pub merges: Vec<Merge>,
}

/// Clusters the graph's words, of which there must be at least `clusters`.
pub fn cluster(graph: &Graph, clusters: usize) -> Hierarchy {
    // Inside the pool, this thread shares each parallel batch instead of waiting for it.
    rayon::scope(|_| cluster_here(graph, clusters))
}

fn cluster_here(graph: &Graph, clusters: usize) -> Hierarchy {
    let mut window = Window::new(graph, clusters);
    let progress = Progress::start(
        "clustering",
        Some(graph.words().map(|word| graph.effort(word, clusters)).sum()),
    );
    let mut effort = 0;
    for word in graph.words() {
        window.add(graph, word);
        effort += graph.effort(word, clusters);
        if effort > 1 << 14 {
            progress.advance(std::mem::take(&mut effort));
        }
    }
    let (numbers, mut node_in) =
        number_by_first_word(&window.slots()[FIXED..], clusters + FIXED + 1);
    let mut first_cluster: Vec<u32> = (0..clusters as u32).collect();
    let merges = (clusters as u32..).take(clusters - 1).map(|parent| {
        let (gone, kept) = window.merge_cheapest();
        let mut children = [node_in[gone], std::mem::replace(&mut node_in[kept], parent)];
        // The side with the commoner word gets the bit 0.
        children.sort_by_key(|&child| first_cluster[child as usize]);
        first_cluster.push(first_cluster[children[0] as usize]);
        children
    });
    let merges = merges.collect();
    Hierarchy {
        merges,
        clusters: numbers,
    }
}

/// Renumbers groups from 0 in the order of their first members. Returns each member's number, and each group's.
pub fn number_by_first_word(groups: &[u32], group_count: usize) -> (Vec<u32>, Vec<u32>) {
    let (mut numbers, mut next) = (vec![u32::MAX; group_count], 0);
    let renumber = |&group: &u32| {
        let number = &mut numbers[group as usize];
        if *number == u32::MAX {
            (*number, next) = (next, next + 1);
        }
        *number
    };
    (groups.iter().map(renumber).collect(), numbers)
}
