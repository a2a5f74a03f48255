//! Dense rows of `f32`, padded so that vector kernels never have a remainder to handle.

use bytemuck::{Pod, Zeroable};

/// One cache line, which is also the size of the widest vector register.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Line([f32; Matrix::LANES]);

/// Each row starts at a cache line, and is padded with zeros to a whole number of them.
#[derive(Clone)]
pub(crate) struct Matrix {
    lines: Vec<Line>,
    stride: usize,
}

impl Matrix {
    /// The number of values in a cache line.
    pub const LANES: usize = 16;

    pub fn zeros(rows: usize, columns: usize) -> Self {
        let stride = Self::stride_for(columns);
        Self {
            lines: vec![Line::zeroed(); rows * stride / Self::LANES],
            stride,
        }
    }

    /// The memory that a matrix of this shape takes.
    pub fn bytes(rows: usize, columns: usize) -> f64 {
        rows as f64 * (Self::stride_for(columns) * size_of::<f32>()) as f64
    }

    fn stride_for(columns: usize) -> usize {
        columns.max(1).next_multiple_of(Self::LANES)
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.values().len() / self.stride
    }

    pub fn push_row(&mut self, values: &[f32]) {
        let row = self.len();
        let lines = self.lines.len() + self.stride / Self::LANES;
        self.lines.resize(lines, Line::zeroed());
        self.row_mut(row)[..values.len()].copy_from_slice(values);
    }

    /// The length of a row with its padding.
    #[inline]
    pub fn stride(&self) -> usize {
        self.stride
    }

    /// All rows end to end, with their padding.
    #[inline]
    pub fn values(&self) -> &[f32] {
        bytemuck::cast_slice(&self.lines)
    }

    #[inline]
    pub fn values_mut(&mut self) -> &mut [f32] {
        bytemuck::cast_slice_mut(&mut self.lines)
    }

    /// A row with its padding.
    #[inline]
    pub fn row(&self, row: usize) -> &[f32] {
        &self.values()[row * self.stride..][..self.stride]
    }

    #[inline]
    pub fn row_mut(&mut self, row: usize) -> &mut [f32] {
        let stride = self.stride;
        &mut self.values_mut()[row * stride..][..stride]
    }
}
