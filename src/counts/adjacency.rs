//! A sparse matrix of counts, stored row by row.

use bytemuck::{Pod, Zeroable};

/// A column of a row, with its count. A count over `u32::MAX` is spread over several edges, so that
/// an edge takes only eight bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Edge {
    pub node: u32,
    pub count: u32,
}

impl Edge {
    /// The edges that make up a count: any that hold `u32::MAX`, and then the remainder. A count
    /// of zero has none.
    pub fn split(node: u32, count: u64) -> impl Iterator<Item = Self> {
        const MAX: u64 = u32::MAX as u64;
        (0..count.div_ceil(MAX)).map(move |piece| Self {
            node,
            count: (count - piece * MAX).min(MAX) as u32,
        })
    }

    pub fn total(edges: &[Self]) -> u64 {
        edges.iter().map(|edge| u64::from(edge.count)).sum()
    }
}

/// A square matrix in compressed sparse row form. Each row's edges are sorted by node.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Adjacency {
    /// The index in `edges` at which each row ends.
    pub ends: Vec<u64>,
    pub edges: Vec<Edge>,
}

impl Adjacency {
    pub fn push_row(&mut self, edges: impl Iterator<Item = Edge>) {
        self.edges.extend(edges);
        self.ends.push(self.edges.len() as u64);
    }

    /// Appends a row, given its count for every node.
    pub fn push_dense_row(&mut self, counts: impl Iterator<Item = u64>) {
        let cells = (0..).zip(counts);
        self.push_row(cells.flat_map(|(node, count)| Edge::split(node, count)));
    }

    #[inline]
    pub fn row(&self, row: usize) -> &[Edge] {
        let start = if row == 0 { 0 } else { self.ends[row - 1] };
        &self.edges[start as usize..self.ends[row] as usize]
    }

    pub fn rows(&self) -> impl Iterator<Item = &[Edge]> + Clone {
        (0..self.ends.len()).map(|row| self.row(row))
    }

    /// The row, node and whole count of every cell that is not zero.
    pub fn cells(&self) -> impl Iterator<Item = (u32, u32, u64)> {
        self.rows().zip(0..).flat_map(|(edges, row)| {
            let cells = edges.chunk_by(|a, b| a.node == b.node);
            cells.map(move |pieces| (row, pieces[0].node, Edge::total(pieces)))
        })
    }

    /// Swaps rows and columns, by a counting sort.
    pub fn transposed(&self) -> Self {
        // Each cursor begins at the start of a new row, and is at its end once the row is filled.
        let mut cursors = self.column_starts();
        let mut edges = bytemuck::zeroed_vec(self.edges.len());
        for (row_edges, row) in self.rows().zip(0..) {
            for &edge in row_edges {
                let cursor = &mut cursors[edge.node as usize];
                edges[*cursor as usize] = Edge { node: row, ..edge };
                *cursor += 1;
            }
        }
        Self {
            ends: cursors,
            edges,
        }
    }

    /// For each column, the number of edges in the columns before it.
    fn column_starts(&self) -> Vec<u64> {
        let mut entries = vec![0; self.ends.len()];
        for edge in &self.edges {
            entries[edge.node as usize] += 1;
        }
        // The lengths become starts in place, since the vocabulary may be large.
        let mut start = 0;
        for entry in &mut entries {
            let length = *entry;
            *entry = start;
            start += length;
        }
        entries
    }
}
