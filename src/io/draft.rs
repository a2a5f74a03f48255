//! A temporary file that will take another file's place.

use super::ownership::{Ownership, create_temporary};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use tempfile::TempPath;

/// The temporary files that have not been moved into place.
fn unfinished() -> MutexGuard<'static, Vec<PathBuf>> {
    static UNFINISHED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Deletes the temporary file of every [`Output`](super::Output) that is still open.
///
/// A program calls this when a signal ends it, since no destructor will run.
pub fn remove_unfinished_outputs() {
    for path in unfinished().drain(..) {
        let _ = fs::remove_file(path);
    }
}

pub(super) struct Draft {
    path: TempPath,
    pub target: PathBuf,
}

impl Draft {
    /// Creates an empty draft in the target's folder, since renaming cannot cross file systems.
    pub fn beside(target: PathBuf, ownership: Option<Ownership>) -> io::Result<(File, Self)> {
        let folder = target.parent().unwrap_or(&target);
        // The lock keeps a signal from missing a file that is made but not yet listed.
        let mut unfinished = unfinished();
        let (file, path) = create_temporary(".wordkin-", folder, ownership)?.into_parts();
        unfinished.push(path.to_path_buf());
        Ok((file, Self { path, target }))
    }

    /// Replaces the target in one step.
    pub fn move_into_place(&self) -> io::Result<()> {
        rename(&self.path, &self.target)
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        unfinished().retain(|path| **path != *self.path);
    }
}

#[cfg(unix)]
fn rename(from: &Path, to: &Path) -> io::Result<()> {
    fs::rename(from, to)
}

/// Tries for about a second, since virus scanners and indexers briefly lock the files they read.
#[cfg(windows)]
fn rename(from: &Path, to: &Path) -> io::Result<()> {
    for milliseconds in [10, 30, 100, 300, 600] {
        if fs::rename(from, to).is_ok() {
            return Ok(());
        }
        std::thread::sleep(std::time::Duration::from_millis(milliseconds));
    }
    fs::rename(from, to)
}
