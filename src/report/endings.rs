//! A table's model of spelling, in the form that `script/key.js` reads.

use crate::table::Cut;
use serde::Serialize;

/// The fields of the trie's nodes, each in a list. They are empty if the table does not guess.
#[derive(Default, Serialize)]
pub(super) struct Endings {
    symbols: Vec<u32>,
    /// The guesses, as indices into the cut's labels.
    clusters: Vec<usize>,
    first_children: Vec<u32>,
}

impl Endings {
    pub(super) fn new(cut: &Cut<'_>) -> Self {
        let table = cut.table();
        let mut endings = Self::default();
        for ending in table.endings() {
            // A forged file may name a cluster that does not exist.
            if ending.cluster as usize >= table.cluster_count() {
                return Self::default();
            }
            endings.symbols.push(ending.symbol);
            endings.clusters.push(cut.coarser(ending.cluster));
            endings.first_children.push(ending.first_child);
        }
        endings
    }
}
