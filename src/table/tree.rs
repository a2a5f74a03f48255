//! The cluster tree: bit-strings from merges, and coarser clusters from the tree.

use super::Table;
use crate::{Error, Result, invalid};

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

/// Each cluster's bit-string.
pub(crate) fn paths_of(merges: &[Merge]) -> Result<Vec<String>> {
    cut(merges, merges.len() + 1)
}

/// For each cluster, the path of its ancestor at the time when `clusters` nodes were left to merge.
fn cut(merges: &[Merge], clusters: usize) -> Result<Vec<String>> {
    let broken = || invalid!("the merges do not form a tree");
    let leaves = merges.len() + 1;
    let root = leaves + merges.len() - 1;
    let mut paths = vec![None; root + 1];
    paths[root] = Some(String::new());
    // The merges are undone from the last, and only the first few that are undone add a bit.
    for (undone, merge) in merges.iter().rev().enumerate() {
        let parent = root - undone;
        let path = paths[parent].take().ok_or_else(broken)?;
        let bits = if undone + 1 < clusters {
            ["0", "1"]
        } else {
            ["", ""]
        };
        for (&child, bit) in merge.iter().zip(bits) {
            let child_path = paths[..parent].get_mut(child as usize).ok_or_else(broken)?;
            *child_path = Some(format!("{path}{bit}"));
        }
    }
    paths.truncate(leaves);
    let label = |path: Option<String>| match path {
        // A lone cluster still needs a label.
        Some(path) if path.is_empty() => Ok("0".to_owned()),
        Some(path) => Ok(path),
        None => Err(broken()),
    };
    paths.into_iter().map(label).collect()
}

impl Table {
    /// Each cluster's label at a granularity.
    pub fn labels_at(&self, granularity: Granularity) -> Result<Vec<String>> {
        let prefix = |path: &str, bits| path.chars().take(bits).collect();
        let has_merges = self.merges().len() + 1 == self.cluster_count();
        match granularity {
            Granularity::Full => Ok(self.labels().map(str::to_owned).collect()),
            _ if !self.has_paths() => Err(Error::options(
                "the table has flat classes, so it has no prefixes or cuts; \
                 use it whole, or build one with a tree",
            )),
            Granularity::Bits(0) | Granularity::Clusters(0) => {
                Err(Error::options("bits and clusters begin at 1"))
            }
            Granularity::Bits(bits) => Ok(self.labels().map(|path| prefix(path, bits)).collect()),
            Granularity::Clusters(clusters) if has_merges => cut(self.merges(), clusters),
            Granularity::Clusters(_) => Err(Error::options(
                "imported paths do not say in which order clusters merged; give bits= instead",
            )),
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
        for merges in [[[0, 1], [0, 3]], [[0, 9], [2, 3]], [[0, 4], [2, 3]]] {
            assert!(paths_of(&merges).is_err());
        }
    }
}
