//! A table seen at a coarser granularity.

use super::{Entry, Granularity, Table};
use crate::Result;
use crate::words::Words;

/// A table whose clusters are joined wherever a granularity gives them the same label.
pub struct Cut<'a> {
    table: &'a Table,
    granularity: Granularity,
    labels: Words,
    coarser: Vec<u32>,
}

impl Table {
    /// This table at a granularity.
    pub fn cut(&self, granularity: Granularity) -> Result<Cut<'_>> {
        let own = self.labels_at(granularity)?;
        let order = |label| self.sort_key(label);
        let mut labels: Vec<&str> = own.iter().map(String::as_str).collect();
        labels.sort_unstable_by_key(|label| order(label));
        labels.dedup();
        let index_of = |label| labels.partition_point(|other| order(other) < order(label)) as u32;
        let coarser = own.iter().map(|label| index_of(label)).collect();
        Ok(Cut {
            table: self,
            granularity,
            labels: labels.iter().collect(),
            coarser,
        })
    }

    /// Bit-strings go in the order of the tree, and class numbers by their length and then their
    /// digits.
    fn sort_key<'a>(&self, label: &'a str) -> (usize, &'a str) {
        let length = if self.has_paths() { 0 } else { label.len() };
        (length, label)
    }
}

impl<'a> Cut<'a> {
    /// The table itself.
    pub fn table(&self) -> &'a Table {
        self.table
    }

    /// How finely the table is cut.
    pub fn granularity(&self) -> Granularity {
        self.granularity
    }

    /// The distinct labels, in order. The clusters of a cut are indices into these.
    pub fn labels(&self) -> &Words {
        &self.labels
    }

    /// The cluster that one of the table's own is part of.
    pub fn coarser(&self, cluster: u32) -> usize {
        self.coarser[cluster as usize] as usize
    }

    /// Every entry, commonest first.
    pub fn entries(&self) -> impl Iterator<Item = Entry<'a>> {
        self.table.entries().map(|entry| Entry {
            cluster: self.coarser[entry.cluster as usize],
            ..entry
        })
    }
}
