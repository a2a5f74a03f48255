//! Vectors that several threads train at once.
//!
//! word2vec lets its threads race, which in Rust would be undefined. Here a thread borrows each row for one
//! step, and simply does without a row that is already lent, so nobody ever waits.

use crate::simd::prefetch;
use crate::vectors::Matrix;
use std::sync::{Mutex, MutexGuard};

pub struct SharedRows<'a> {
    rows: Vec<Mutex<&'a mut [f32]>>,
    first_address: usize,
    row_bytes: usize,
}

/// A row that one thread has to itself.
pub struct Lent<'lock, 'a>(MutexGuard<'lock, &'a mut [f32]>);

impl AsMut<[f32]> for Lent<'_, '_> {
    #[inline(always)]
    fn as_mut(&mut self) -> &mut [f32] {
        &mut self.0
    }
}

impl<'a> SharedRows<'a> {
    pub fn new(matrix: &'a mut Matrix) -> Self {
        let (stride, first_address) = (matrix.stride(), matrix.values().as_ptr().addr());
        let rows = matrix
            .values_mut()
            .chunks_mut(stride)
            .map(Mutex::new)
            .collect();
        Self {
            rows,
            first_address,
            row_bytes: stride * size_of::<f32>(),
        }
    }

    /// The row, unless this or another thread has it.
    #[inline(always)]
    pub fn borrow(&self, row: u32) -> Option<Lent<'_, 'a>> {
        self.rows[row as usize].try_lock().ok().map(Lent)
    }

    #[inline(always)]
    pub fn prefetch(&self, row: u32) {
        prefetch(&self.rows[row as usize]);
        let start = self.first_address + row as usize * self.row_bytes;
        (start..start + self.row_bytes)
            .step_by(64)
            .for_each(|line| prefetch(std::ptr::without_provenance::<u8>(line)));
    }
}
