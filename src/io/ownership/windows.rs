//! On Windows, a new file inherits its folder's access control list, and no other is carried over.

use std::fs::File;
use std::io;
use std::path::Path;
use tempfile::{Builder, NamedTempFile};

/// No file has one, since there is never anything to carry over.
#[derive(Clone, Debug)]
pub struct Ownership;

impl Ownership {
    pub fn of(_path: &Path) -> Option<Self> {
        None
    }

    pub fn of_copy(_path: &Path) -> io::Result<Option<Self>> {
        Ok(None)
    }

    pub fn no_wider_than(self, _other: &Self) -> Self {
        self
    }
}

pub fn create_temporary(
    prefix: &str,
    folder: &Path,
    _ownership: Option<Ownership>,
) -> io::Result<NamedTempFile> {
    // `tempfile_in` would set the attribute "temporary", which outlives renaming and makes backup
    // programs skip the file.
    Builder::new()
        .prefix(prefix)
        .make_in(folder, |path| File::create_new(path))
}
