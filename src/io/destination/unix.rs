//! Descriptors and access rights on Unix.

use std::fs::File;
use std::io;
use std::os::fd::AsFd;
use std::path::Path;

pub fn duplicate(stream: impl AsFd) -> io::Result<File> {
    Ok(stream.as_fd().try_clone_to_owned()?.into())
}

pub fn may_write(path: &Path) -> bool {
    rustix::fs::access(path, rustix::fs::Access::WRITE_OK).is_ok()
}

pub fn too_many_links() -> io::Error {
    rustix::io::Errno::LOOP.into()
}

/// Whether this is `/dev/fd`, or what that links to on Linux.
pub fn holds_descriptors(folder: &Path) -> bool {
    let own_process = Path::new("/proc").join(std::process::id().to_string());
    folder == Path::new("/dev/fd") || (folder.starts_with(own_process) && folder.ends_with("fd"))
}

/// Opens a path such as `/dev/fd/3`, and keeps what has already been written to it.
pub fn open_descriptor(path: &Path) -> io::Result<File> {
    if path.ends_with("1") {
        duplicate(io::stdout())
    } else if path.ends_with("2") {
        duplicate(io::stderr())
    } else if path.symlink_metadata()?.permissions().readonly() {
        Err(io::Error::other(
            "this descriptor is open only for reading; write to another",
        ))
    } else {
        File::options().append(true).open(path)
    }
}
