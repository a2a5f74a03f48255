//! A table seen at a coarser granularity.

use super::{Entry, Granularity, Table};
use crate::Result;
use crate::words::Words;

/// A table whose clusters are joined wherever a granularity gives them the same label.
pub struct Cut<'a> {
    table: &'a Table,
    labels: Words,
    coarser: Vec<u32>,
}

impl Table {
    /// This table at a granularity.
    pub fn cut(&self, granularity: Granularity) -> Result<Cut<'_>> {
        let own = self.labels_at(granularity)?;
        // Bit-strings go in the tree's order, and class numbers in their own.
        let order = |label: &'_ String| {
            (
                if self.has_paths() { 0 } else { label.len() },
                label.clone(),
            )
        };
        let mut labels: Vec<(usize, String)> = own.iter().map(order).collect();
        labels.sort_unstable();
        labels.dedup();
        let coarser = own
            .iter()
            .map(|label| labels.binary_search(&order(label)).unwrap_or_default() as u32)
            .collect();
        Ok(Cut {
            table: self,
            labels: labels.into_iter().map(|(_, label)| label).collect(),
            coarser,
        })
    }
}

impl<'a> Cut<'a> {
    /// The table itself.
    pub fn table(&self) -> &'a Table {
        self.table
    }

    /// The distinct labels, in order. The clusters of a cut are indices into these.
    pub fn labels(&self) -> &Words {
        &self.labels
    }

    /// The cluster that one of the table's own is part of.
    pub fn coarser(&self, cluster: u32) -> usize {
        self.coarser[cluster as usize] as usize
    }

    /// The cluster of a key.
    pub fn cluster(&self, key: &str) -> Option<usize> {
        self.table.cluster(key).map(|cluster| self.coarser(cluster))
    }

    /// Every entry, commonest first.
    pub fn entries(&self) -> impl Iterator<Item = Entry<'a>> {
        self.table.entries().map(|entry| Entry {
            cluster: self.coarser[entry.cluster as usize],
            ..entry
        })
    }
}
