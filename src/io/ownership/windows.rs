//! Access control lists on Windows.

use std::fs::File;
use std::io;
use std::os::windows::ffi::OsStrExt;
use std::path::Path;
use tempfile::{Builder, NamedTempFile};
use windows_sys::Win32::Security::{DACL_SECURITY_INFORMATION, GetFileSecurityW, SetFileSecurityW};

/// A list has at most 64 kB, and its descriptor a small header besides.
const DESCRIPTOR_WORDS: usize = 17 << 10;

/// A security descriptor that holds a file's access control list, in words so that it is aligned.
#[derive(Clone, Debug)]
pub struct Ownership(Vec<u32>);

impl Ownership {
    /// This is `None` for a missing file, and on a file system that has no such lists.
    pub fn of(path: &Path) -> Option<Self> {
        let name = wide(path);
        let mut descriptor = vec![0; DESCRIPTOR_WORDS];
        let capacity = size_of_val(&descriptor[..]) as u32;
        let mut length = 0;
        // SAFETY: the name ends in a zero, and the buffer has the capacity that is stated.
        let is_read = unsafe {
            let buffer = descriptor.as_mut_ptr().cast();
            GetFileSecurityW(
                name.as_ptr(),
                DACL_SECURITY_INFORMATION,
                buffer,
                capacity,
                &mut length,
            )
        };
        (is_read != 0).then_some(Self(descriptor))
    }

    /// The list of an input, which its parts take over, unless that would leave them unwritable.
    pub fn of_copy(path: &Path) -> io::Result<Option<Self>> {
        let may_write = File::options().write(true).open(path).is_ok();
        Ok(if may_write { Self::of(path) } else { None })
    }

    /// Lists cannot be intersected as modes can, so that of the main output holds.
    pub fn no_wider_than(self, _other: &Self) -> Self {
        self
    }

    fn give_to(mut self, path: &Path) -> io::Result<()> {
        let name = wide(path);
        // SAFETY: the name ends in a zero, and the descriptor is as the system wrote it.
        let is_set = unsafe {
            SetFileSecurityW(
                name.as_ptr(),
                DACL_SECURITY_INFORMATION,
                self.0.as_mut_ptr().cast(),
            )
        };
        if is_set == 0 {
            return Err(io::Error::last_os_error());
        }
        Ok(())
    }
}

/// Without an `ownership`, the file inherits its folder's list as any new one does.
pub fn create_temporary(
    prefix: &str,
    folder: &Path,
    ownership: Option<Ownership>,
) -> io::Result<NamedTempFile> {
    // `tempfile_in` would set the attribute "temporary", which outlives renaming and makes backup
    // programs skip the file.
    let file = Builder::new()
        .prefix(prefix)
        .make_in(folder, |path| File::create_new(path))?;
    if let Some(ownership) = ownership {
        ownership.give_to(file.path())?;
    }
    Ok(file)
}

fn wide(path: &Path) -> Vec<u16> {
    path.as_os_str().encode_wide().chain([0]).collect()
}
