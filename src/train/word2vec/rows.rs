//! Vectors that several threads train at once.
//!
//! word2vec lets its threads race, which in Rust would be undefined behaviour. Here a thread locks
//! each row for one step, and does without a row that is already locked, so no thread ever waits.

use crate::simd::prefetch;
use crate::vectors::Matrix;
use std::sync::{Mutex, MutexGuard};

const CACHE_LINE_BYTES: usize = 64;

pub struct SharedRows<'a> {
    rows: Vec<Mutex<&'a mut [f32]>>,
    /// The address of the first row, from which any row can be prefetched without its lock.
    first_address: usize,
    row_bytes: usize,
}

/// A row that one thread has to itself.
pub struct LockedRow<'lock, 'a> {
    guard: MutexGuard<'lock, &'a mut [f32]>,
}

impl AsMut<[f32]> for LockedRow<'_, '_> {
    #[inline(always)]
    fn as_mut(&mut self) -> &mut [f32] {
        &mut self.guard
    }
}

impl<'a> SharedRows<'a> {
    pub fn new(matrix: &'a mut Matrix) -> Self {
        let stride = matrix.stride();
        let values = matrix.values_mut();
        Self {
            first_address: values.as_ptr().addr(),
            row_bytes: stride * size_of::<f32>(),
            rows: values.chunks_mut(stride).map(Mutex::new).collect(),
        }
    }

    /// Locks a row, unless this or another thread already has.
    #[inline(always)]
    pub fn try_lock(&self, row: u32) -> Option<LockedRow<'_, 'a>> {
        let guard = self.rows[row as usize].try_lock().ok()?;
        Some(LockedRow { guard })
    }

    /// Starts to bring a row and its lock into the cache.
    #[inline(always)]
    pub fn prefetch(&self, row: u32) {
        prefetch(&self.rows[row as usize]);
        let start = self.first_address + row as usize * self.row_bytes;
        for address in (start..start + self.row_bytes).step_by(CACHE_LINE_BYTES) {
            prefetch(std::ptr::without_provenance::<u8>(address));
        }
    }
}
