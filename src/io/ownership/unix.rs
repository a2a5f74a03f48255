//! The owner, group, mode and access control list of a file on Unix.

use std::fs::{File, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
use std::path::Path;
use tempfile::{Builder, NamedTempFile};

const OWNER_ONLY: u32 = 0o600;
const EVERYONE: u32 = 0o666;
const PERMISSION_BITS: u32 = 0o777;
const GROUP_BITS: u32 = 0o070;
const READ_BY_OTHERS: u32 = 0o004;

#[derive(Clone, Debug)]
pub struct Ownership {
    /// This is `None` where the user who runs the program is to be the owner.
    owner: Option<u32>,
    group: u32,
    mode: u32,
    access_list: Option<Vec<u8>>,
}

impl Ownership {
    /// The ownership of a file, if it exists.
    pub fn of(path: &Path) -> Option<Self> {
        Self::read(path).ok()
    }

    /// What makes the user's own copy of a file as private as that file, unless anyone may read it.
    pub fn of_copy(path: &Path) -> io::Result<Option<Self>> {
        let original = Self::read(path)?;
        if original.mode & READ_BY_OTHERS != 0 {
            return Ok(None);
        }
        Ok(Some(Self {
            owner: None,
            mode: (original.mode | OWNER_ONLY) & EVERYONE,
            ..original
        }))
    }

    pub fn no_wider_than(self, other: &Self) -> Self {
        Self {
            mode: self.mode & other.mode,
            ..self
        }
    }

    fn read(path: &Path) -> io::Result<Self> {
        let metadata = path.metadata()?;
        Ok(Self {
            owner: Some(metadata.uid()),
            group: metadata.gid(),
            mode: metadata.mode() & PERMISSION_BITS,
            access_list: access_list::read(path),
        })
    }

    fn give_to(&self, file: &File) -> io::Result<()> {
        // Only root may give a file away, and only a member may choose its group.
        let keeps_group = fchown(file, self.owner, Some(self.group))
            .or_else(|_| fchown(file, None, Some(self.group)))
            .is_ok();
        access_list::write(file, self.access_list.as_deref())?;
        let mut mode = self.mode;
        if !keeps_group {
            // The new group gets no more than everyone had on the old file.
            let group_limit = (self.mode << 3) & GROUP_BITS;
            mode &= !GROUP_BITS | group_limit;
        }
        file.set_permissions(Permissions::from_mode(mode))
    }
}

/// Without an `ownership`, the file gets the rights that any new one would.
pub fn create_temporary(
    prefix: &str,
    folder: &Path,
    ownership: Option<Ownership>,
) -> io::Result<NamedTempFile> {
    let create = |mode| {
        Builder::new()
            .prefix(prefix)
            .permissions(Permissions::from_mode(mode))
            .tempfile_in(folder)
    };
    let Some(ownership) = ownership else {
        return create(EVERYONE);
    };
    // Nobody else may open the file before it has its final rights.
    let temporary = create(OWNER_ONLY)?;
    ownership.give_to(temporary.as_file())?;
    Ok(temporary)
}

/// Where a file has an access control list, its mode alone would let in the whole group and shut
/// out the users who are listed.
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
            // The file may have inherited a list from its folder. If not, this fails harmlessly.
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
