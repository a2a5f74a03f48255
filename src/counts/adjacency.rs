//! A sparse matrix of counts, row by row.

use bytemuck::{Pod, Zeroable};

/// Part of a bigram's count. One past `u32::MAX` takes several edges, which keeps all the others small.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Edge {
    pub node: u32,
    pub count: u32,
}

impl Edge {
    /// The edges that make up a count: full ones, and then the rest.
    pub fn split(node: u32, count: u64) -> impl Iterator<Item = Self> {
        let most = u64::from(u32::MAX);
        (0..count.div_ceil(most)).map(move |piece| Self {
            node,
            count: (count - piece * most).min(most) as u32,
        })
    }

    pub fn total(edges: &[Self]) -> u64 {
        edges.iter().map(|edge| u64::from(edge.count)).sum()
    }
}

/// Each row's edges, by rising node.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Adjacency {
    pub ends: Vec<u64>,
    pub edges: Vec<Edge>,
}

impl Adjacency {
    pub fn push_row(&mut self, edges: impl Iterator<Item = Edge>) {
        self.edges.extend(edges);
        self.ends.push(self.edges.len() as u64);
    }

    #[inline]
    pub fn row(&self, row: usize) -> &[Edge] {
        let start = row.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.edges[start as usize..self.ends[row] as usize]
    }

    pub fn rows(&self) -> impl Iterator<Item = &[Edge]> + Clone {
        (0..self.ends.len()).map(|row| self.row(row))
    }

    /// Every edge with its row.
    pub fn pairs(&self) -> impl Iterator<Item = (u32, Edge)> + Clone {
        self.rows()
            .zip(0..)
            .flat_map(|(edges, row)| edges.iter().map(move |&edge| (row, edge)))
    }

    /// Every row and node, with their whole count.
    pub fn cells(&self) -> impl Iterator<Item = (u32, u32, u64)> {
        let cells_of = |(edges, row)| {
            <[Edge]>::chunk_by(edges, |a, b| a.node == b.node)
                .map(move |same| (row, same[0].node, Edge::total(same)))
        };
        self.rows().zip(0..).flat_map(cells_of)
    }

    pub fn transposed(&self) -> Self {
        // Each row's start, which becomes its end as the row fills.
        let mut ends = vec![0; self.ends.len()];
        self.edges
            .iter()
            .for_each(|edge| ends[edge.node as usize] += 1);
        let mut total = 0;
        ends.iter_mut()
            .for_each(|end| total += std::mem::replace(end, total));
        let mut edges = bytemuck::zeroed_vec(self.edges.len());
        self.pairs().for_each(|(row, edge)| {
            edges[ends[edge.node as usize] as usize] = Edge { node: row, ..edge };
            ends[edge.node as usize] += 1;
        });
        Self { ends, edges }
    }
}
