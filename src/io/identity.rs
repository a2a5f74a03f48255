//! What makes two names one file.
//!
//! An identity keeps no file open. A run may have more inputs than the process has descriptors,
//! and on Windows an open file may not be replaceable.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Identity {
    /// A device and an inode, which Windows calls a volume and a file index.
    Numbered { device: u64, inode: u64 },
    /// A file that has no number, such as one that does not exist yet.
    Named(PathBuf),
}

impl Identity {
    /// Identifies a file by an absolute path that has no links.
    pub fn of_name(path: &Path) -> Self {
        // The usual file systems of Windows and macOS ignore case.
        if cfg!(any(windows, target_os = "macos")) {
            Self::Named(path.to_string_lossy().to_lowercase().into())
        } else {
            Self::Named(path.to_owned())
        }
    }
}

#[cfg(unix)]
impl Identity {
    /// Identifies a regular file. Reading a terminal or a socket does not rule out writing to it.
    pub fn of_file(path: &Path) -> Option<Self> {
        let metadata = path.metadata().ok().filter(std::fs::Metadata::is_file)?;
        // On macOS, `/dev/fd/0` and its like show the device of their file only once opened.
        if cfg!(target_os = "macos") && path.starts_with("/dev") {
            return Self::of_open_file(&File::open(path).ok()?);
        }
        Some(Self::of_metadata(&metadata))
    }

    /// Identifies the regular file that standard input is redirected from.
    pub fn of_standard_input() -> Option<Self> {
        use std::os::fd::AsFd;

        let descriptor = io::stdin().as_fd().try_clone_to_owned().ok()?;
        Self::of_open_file(&descriptor.into())
    }

    /// Identifies an open file or pipe, but not a terminal or `/dev/null`.
    pub fn of_stream(stream: &File, _name: &Path) -> io::Result<Option<Self>> {
        use std::os::unix::fs::FileTypeExt;

        let metadata = stream.metadata()?;
        if metadata.file_type().is_char_device() {
            return Ok(None);
        }
        Ok(Some(Self::of_metadata(&metadata)))
    }

    fn of_open_file(file: &File) -> Option<Self> {
        let metadata = file.metadata().ok().filter(std::fs::Metadata::is_file)?;
        Some(Self::of_metadata(&metadata))
    }

    fn of_metadata(metadata: &std::fs::Metadata) -> Self {
        use std::os::unix::fs::MetadataExt;

        Self::Numbered {
            device: metadata.dev(),
            inode: metadata.ino(),
        }
    }
}

#[cfg(windows)]
impl Identity {
    /// Identifies a regular file. Reading a console or a pipe does not rule out writing to it.
    pub fn of_file(path: &Path) -> Option<Self> {
        use std::os::windows::fs::OpenOptionsExt;

        // Opening a named pipe would use up the connection that its reader needs.
        if is_device(&std::path::absolute(path).ok()?) {
            return None;
        }
        // A handle without access rights can be had even while another program locks the file.
        let file = File::options().access_mode(0).open(path).ok()?;
        Self::of_handle(&file).ok()?
    }

    /// Identifies the regular file that standard input is redirected from.
    pub fn of_standard_input() -> Option<Self> {
        Self::of_handle(winapi_util::HandleRef::stdin().as_file()).ok()?
    }

    /// Identifies an open file or pipe, but not a console or `NUL`.
    pub fn of_stream(stream: &File, name: &Path) -> io::Result<Option<Self>> {
        // Windows gives a pipe no file index.
        if winapi_util::file::typ(stream)?.is_pipe() {
            return Ok(Some(Self::of_name(name)));
        }
        Self::of_handle(stream)
    }

    fn of_handle(file: &File) -> io::Result<Option<Self>> {
        if !winapi_util::file::typ(file)?.is_disk() {
            return Ok(None);
        }
        let information = winapi_util::file::information(file)?;
        Ok(Some(Self::Numbered {
            device: information.volume_serial_number(),
            inode: information.file_index(),
        }))
    }
}

/// Whether an absolute path names a device or a pipe. Making `NUL` absolute gives `\\.\NUL`.
#[cfg(windows)]
pub(super) fn is_device(path: &Path) -> bool {
    use std::path::{Component, Prefix};

    let Some(Component::Prefix(prefix)) = path.components().next() else {
        return false;
    };
    match prefix.kind() {
        // A path such as `\\.\C:\out` leads through a drive to an ordinary file.
        Prefix::DeviceNS(device) => !device.as_encoded_bytes().ends_with(b":"),
        _ => false,
    }
}
