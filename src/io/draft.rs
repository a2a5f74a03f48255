//! A temporary file that will take another's place, with that one's owner and mode.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use tempfile::TempPath;

const OWNER_ONLY: u32 = 0o600;
const EVERYONE: u32 = 0o666;
const GROUP_BITS: u32 = 0o070;
const READ_BY_OTHERS: u32 = 0o004;

/// The temporary files that have not been moved into place.
fn unfinished() -> MutexGuard<'static, Vec<PathBuf>> {
    static UNFINISHED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Deletes the temporary file of every [`Output`](super::Output) that is still open. For a program that is being ended.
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
    /// Without an `ownership`, the file is made as any new one would be.
    pub fn beside(target: PathBuf, ownership: Option<Ownership>) -> io::Result<(File, Self)> {
        let folder = target.parent().unwrap_or(&target);
        let first_mode = if ownership.is_some() {
            OWNER_ONLY
        } else {
            EVERYONE
        };
        let mut builder = tempfile::Builder::new();
        builder
            .prefix(".wordkin-")
            .permissions(Permissions::from_mode(first_mode));

        // The lock keeps a signal from missing a file that is made but not yet listed.
        let mut unfinished = unfinished();
        let (file, path) = builder.tempfile_in(folder)?.into_parts();
        if let Some(ownership) = ownership {
            ownership.give_to(&file)?;
        }
        unfinished.push(path.to_path_buf());
        Ok((file, Self { path, target }))
    }

    pub fn move_into_place(&self) -> io::Result<()> {
        fs::rename(&self.path, &self.target)
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        unfinished().retain(|path| **path != *self.path);
    }
}

/// Who may do what with a file.
#[derive(Clone, Debug)]
pub(super) struct Ownership {
    owner: Option<u32>,
    group: u32,
    mode: u32,
    access_list: Option<Vec<u8>>,
}

impl Ownership {
    pub fn of(path: &Path) -> io::Result<Self> {
        let file = path.metadata()?;
        Ok(Self {
            owner: Some(file.uid()),
            group: file.gid(),
            mode: file.mode() & 0o777,
            access_list: access_list::read(path),
        })
    }

    /// What the user's own copy of a file needs to be as private as that, or `None` if anyone may read it.
    pub fn of_copy(path: &Path) -> io::Result<Option<Self>> {
        let original = Self::of(path)?;
        let is_private = original.mode & READ_BY_OTHERS == 0;
        let mode = (original.mode | OWNER_ONLY) & EVERYONE;
        Ok(is_private.then_some(Self {
            owner: None,
            mode,
            ..original
        }))
    }

    pub fn no_wider_than(self, other: &Self) -> Self {
        Self {
            mode: self.mode & other.mode,
            ..self
        }
    }

    fn give_to(&self, file: &File) -> io::Result<()> {
        // Only root may give a file away, and only a member may choose its group.
        let keeps_group = fchown(file, self.owner, Some(self.group))
            .or_else(|_| fchown(file, None, Some(self.group)))
            .is_ok();
        access_list::write(file, self.access_list.as_deref())?;
        // Another group gets no more than everyone had.
        let group_limit = if keeps_group {
            GROUP_BITS
        } else {
            (self.mode << 3) & GROUP_BITS
        };
        file.set_permissions(Permissions::from_mode(
            self.mode & (!GROUP_BITS | group_limit),
        ))
    }
}

/// On a file with an access control list, the mode alone would let in the whole group and shut out those listed.
#[cfg(target_os = "linux")]
mod access_list {
    use rustix::fs::{XattrFlags, fremovexattr, fsetxattr, getxattr};
    use std::{fs::File, io, path::Path};

    const NAME: &str = "system.posix_acl_access";

    pub fn read(path: &Path) -> Option<Vec<u8>> {
        let mut list = vec![0; 1 << 16];
        let length = getxattr(path, NAME, &mut list[..]).ok()?;
        list.truncate(length);
        Some(list)
    }

    pub fn write(file: &File, list: Option<&[u8]>) -> io::Result<()> {
        match list {
            Some(list) => fsetxattr(file, NAME, list, XattrFlags::empty())?,
            // The folder may have handed down a list. This fails where there is none.
            None => _ = fremovexattr(file, NAME),
        }
        Ok(())
    }
}

#[cfg(not(target_os = "linux"))]
mod access_list {
    use std::{fs::File, io, path::Path};

    pub fn read(_: &Path) -> Option<Vec<u8>> {
        None
    }

    pub fn write(_: &File, _: Option<&[u8]>) -> io::Result<()> {
        Ok(())
    }
}
