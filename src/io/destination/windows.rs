//! Handles, access rights and sharing on Windows.

use std::fs::File;
use std::io;
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::io::AsHandle;
use std::path::Path;

/// The right to delete a file, which replacing it also needs.
const DELETE: u32 = 0x0001_0000;
const ERROR_SHARING_VIOLATION: i32 = 32;
const ERROR_CANT_RESOLVE_FILENAME: i32 = 1921;

pub fn duplicate(stream: impl AsHandle) -> io::Result<File> {
    Ok(stream.as_handle().try_clone_to_owned()?.into())
}

pub fn may_write(path: &Path) -> bool {
    let opened = File::options().write(true).open(path);
    !opened.is_err_and(|error| error.kind() == io::ErrorKind::PermissionDenied)
}

pub fn too_many_links() -> io::Error {
    io::Error::from_raw_os_error(ERROR_CANT_RESOLVE_FILENAME)
}

/// Most programs lock a file against replacement while they have it open. Without this check, a
/// run would learn of that only when all its work was done.
pub fn ensure_not_locked(path: &Path) -> io::Result<()> {
    match File::options().access_mode(DELETE).open(path) {
        Err(error) if error.raw_os_error() == Some(ERROR_SHARING_VIOLATION) => Err(
            io::Error::other("another program has this file open; close it, or write to another"),
        ),
        _ => Ok(()),
    }
}
