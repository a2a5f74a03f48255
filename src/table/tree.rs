//! The cluster tree: bit-strings from merges, and coarser clusters from the tree.

use super::Table;
use crate::{Result, invalid};

/// The two nodes that a merge joins, which get the bits 0 and 1.
///
/// With `k` clusters, nodes below `k` are the clusters, and merge `i` makes node `k + i`.
pub type Merge = [u32; 2];

/// How finely to label words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Granularity {
    /// The table's own clusters.
    Full,
    /// At most this many bits of each path.
    Bits(usize),
    /// This many clusters, by undoing the last merges.
    Clusters(usize),
}

/// A granularity as the user asks for it.
#[derive(Clone, Debug, clap::Args)]
#[command(about = None, long_about = None)]
pub struct GranularityOptions {
    /// Use only this many bits of each path
    #[arg(long, value_name = "N")]
    bits: Option<usize>,
    /// Cut the tree to this many clusters, by merge order
    #[arg(long, value_name = "N", conflicts_with = "bits")]
    clusters: Option<usize>,
}

impl GranularityOptions {
    /// The granularity.
    pub fn get(&self) -> Granularity {
        self.bits
            .map(Granularity::Bits)
            .or(self.clusters.map(Granularity::Clusters))
            .unwrap_or(Granularity::Full)
    }
}

/// Each cluster's bit-string.
pub(crate) fn paths_of(merges: &[Merge]) -> Result<Vec<String>> {
    cut(merges, merges.len() + 1)
}

/// For each cluster, the path of its ancestor among the last `clusters` nodes that were left to merge.
fn cut(merges: &[Merge], clusters: usize) -> Result<Vec<String>> {
    let leaves = merges.len() + 1;
    let mut paths = vec![None; leaves + merges.len()];
    paths[leaves + merges.len() - 1] = Some(String::new());
    let broken = || invalid!("the merges do not form a tree");
    for (undone, (index, merge)) in merges.iter().enumerate().rev().enumerate() {
        let path = paths[leaves + index].take().ok_or_else(broken)?;
        for (&child, bit) in merge.iter().zip(["0", "1"]) {
            let bit = if undone + 1 < clusters { bit } else { "" };
            *paths[..leaves + index]
                .get_mut(child as usize)
                .ok_or_else(broken)? = Some(format!("{path}{bit}"));
        }
    }
    // A lone cluster still needs a label.
    let label = |path: String| {
        if path.is_empty() {
            "0".to_owned()
        } else {
            path
        }
    };
    paths
        .into_iter()
        .take(leaves)
        .map(|path| path.map(label).ok_or_else(broken))
        .collect()
}

impl Table {
    /// Each cluster's label at a granularity.
    pub fn labels_at(&self, granularity: Granularity) -> Result<Vec<String>> {
        match granularity {
            Granularity::Full => Ok(self.labels().map(str::to_owned).collect()),
            _ if !self.has_paths() => Err(invalid!(
                "the table has flat classes, so it has no prefixes or cuts; use it whole, or build one with a tree"
            )),
            Granularity::Bits(0) | Granularity::Clusters(0) => {
                Err(invalid!("bits and clusters begin at 1"))
            }
            Granularity::Bits(bits) => Ok(self
                .labels()
                .map(|path| path.chars().take(bits).collect())
                .collect()),
            Granularity::Clusters(_) if self.merges().len() + 1 != self.cluster_count() => {
                Err(invalid!(
                    "imported paths do not say in which order clusters merged; give bits= instead"
                ))
            }
            Granularity::Clusters(clusters) => cut(self.merges(), clusters),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_undoes_the_last_merges_wherever_they_are() {
        let merges = [[0, 1], [2, 3], [4, 5]];
        assert_eq!(cut(&merges, 1).unwrap(), ["0", "0", "0", "0"]);
        assert_eq!(cut(&merges, 3).unwrap(), ["0", "0", "10", "11"]);
        assert_eq!(cut(&merges, 9).unwrap(), ["00", "01", "10", "11"]);
    }

    #[test]
    fn merges_that_are_no_tree_are_refused() {
        assert!(
            [[[0, 1], [0, 3]], [[0, 9], [2, 3]], [[0, 4], [2, 3]]]
                .iter()
                .all(|merges| paths_of(merges).is_err())
        );
    }
}
