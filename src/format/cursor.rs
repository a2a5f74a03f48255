//! Positions in a block: how far a reader has come, and where it failed.

use super::scan::{Marks, Scan};
use crate::Error;

/// How far a reader has come in a block.
#[derive(Debug)]
pub(super) struct Cursor {
    pub scan: Scan,
    /// The index of the next unread mark of the scan.
    pub mark: usize,
    /// The offset of the next unread byte.
    pub position: usize,
}

impl Cursor {
    pub fn new(text: &[u8], marks: Marks) -> Self {
        Self {
            scan: Scan::of(text, marks),
            mark: 0,
            position: 0,
        }
    }

    pub fn skip_to(&mut self, position: usize) {
        let marks = &self.scan.marks;
        self.mark = marks.partition_point(|&mark| (mark as usize) < position);
        self.position = position;
    }
}

/// An error at a byte of a block. The offset becomes a line number when the error is reported.
#[derive(Debug)]
pub(super) struct Fault {
    pub offset: usize,
    pub error: Error,
}

impl Fault {
    #[cold]
    pub fn new(offset: usize, error: Error) -> Self {
        Self { offset, error }
    }
}
