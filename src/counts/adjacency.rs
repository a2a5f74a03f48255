//! A sparse matrix of counts, row by row.

use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;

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
        (0..count.div_ceil(most))
            .map(move |piece| Self { node, count: (count - piece * most).min(most) as u32 })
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
    /// From `(row, edge)` pairs, which are gone through twice. A row keeps their order.
    pub fn grouped(rows: usize, pairs: impl Iterator<Item = (u32, Edge)> + Clone) -> Self {
        let mut ends = vec![0; rows];
        pairs.clone().for_each(|(row, _)| ends[row as usize] += 1);
        let mut total = 0;
        ends.iter_mut().for_each(|end| total += std::mem::replace(end, total));
        let mut edges = bytemuck::zeroed_vec(total as usize);
        pairs.for_each(|(row, edge)| {
            edges[ends[row as usize] as usize] = edge;
            ends[row as usize] += 1;
        });
        Self { ends, edges }
    }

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
        self.rows().zip(0..).flat_map(|(edges, row)| edges.iter().map(move |&edge| (row, edge)))
    }

    pub fn transposed(&self) -> Self {
        Self::grouped(
            self.ends.len(),
            self.pairs().map(|(row, edge)| (edge.node, Edge { node: row, ..edge })),
        )
    }

    pub fn sort_rows(&mut self) {
        let (mut rest, mut start) = (self.edges.as_mut_slice(), 0);
        let mut take_row =
            |&end: &u64| rest.split_off_mut(..(end - std::mem::replace(&mut start, end)) as usize);
        let rows: Vec<&mut [Edge]> =
            self.ends.iter().filter_map(&mut take_row).filter(|row| row.len() > 1).collect();
        let order = |edge: &Edge| u64::from(edge.node) << 32 | u64::from(!edge.count);
        rows.into_par_iter().with_max_len(256).for_each(|row| row.sort_unstable_by_key(order));
    }
}
