//! What an output's path leads to: a file that can be replaced, or a stream that can only be written to.

use super::draft::Ownership;
use std::fs::{File, Metadata};
use std::io;
use std::os::fd::AsFd;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::{Path, PathBuf};

/// The most links that Linux follows.
const MAX_LINKS: usize = 40;

pub(super) enum Destination {
    /// A device, a pipe, or a file that the caller opened, as a shell does for `>>`.
    Stream(File),
    /// A regular or missing file, by its path without links.
    File(PathBuf),
}

/// What makes two names one file.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Identity {
    Existing { device: u64, inode: u64 },
    Missing(PathBuf),
}

impl Identity {
    /// That of a regular file. Reading a terminal or a socket does not stand in the way of writing to it.
    pub fn of_file(path: &Path) -> Option<Self> {
        path.metadata()
            .ok()
            .filter(Metadata::is_file)
            .as_ref()
            .map(Self::of)
    }

    fn of(file: &Metadata) -> Self {
        Self::Existing {
            device: file.dev(),
            inode: file.ino(),
        }
    }
}

impl Destination {
    pub fn standard_output() -> io::Result<Self> {
        Self::shared_with(io::stdout())
    }

    /// Follows links one at a time, since the last may dangle, and one on the way may be a descriptor's.
    pub fn of(path: &Path) -> io::Result<Self> {
        let mut path = std::path::absolute(path)?;
        for _ in 0..MAX_LINKS {
            let names_folder = path.as_os_str().as_encoded_bytes().ends_with(b"/") || path.is_dir();
            let (Some(folder), Some(name), false) = (path.parent(), path.file_name(), names_folder)
            else {
                return Err(io::Error::other("this is a folder; name a file in it"));
            };
            let folder = folder.canonicalize().map_err(explain_missing_folder)?;
            path = folder.join(name);
            if holds_descriptors(&folder) {
                return Self::descriptor(&path);
            }
            if !path.is_symlink() {
                return Self::behind_links(path);
            }
            path = folder.join(path.read_link()?);
        }
        Err(rustix::io::Errno::LOOP.into())
    }

    /// `None` for a terminal or `/dev/null`, which any number of outputs may share.
    pub fn identity(&self) -> io::Result<Option<Identity>> {
        match self {
            Self::Stream(file) => {
                let file = file.metadata()?;
                Ok((!file.file_type().is_char_device()).then(|| Identity::of(&file)))
            }
            Self::File(path) => {
                Ok(Identity::of_file(path).or_else(|| Some(Identity::Missing(path.clone()))))
            }
        }
    }

    /// That of the file that would be replaced.
    pub fn ownership(&self) -> Option<Ownership> {
        match self {
            Self::Stream(_) => None,
            Self::File(path) => Ownership::of(path).ok(),
        }
    }

    fn shared_with(stream: impl AsFd) -> io::Result<Self> {
        Ok(Self::Stream(stream.as_fd().try_clone_to_owned()?.into()))
    }

    fn descriptor(path: &Path) -> io::Result<Self> {
        if path.ends_with("1") {
            Self::standard_output()
        } else if path.ends_with("2") {
            Self::shared_with(io::stderr())
        } else if path.symlink_metadata()?.permissions().readonly() {
            Err(io::Error::other(
                "this descriptor is open only for reading; write to another",
            ))
        } else {
            File::options().append(true).open(path).map(Self::Stream)
        }
    }

    fn behind_links(path: PathBuf) -> io::Result<Self> {
        let Ok(old) = path.metadata() else {
            return Ok(Self::File(path));
        };
        if !old.is_file() {
            return File::options().write(true).open(path).map(Self::Stream);
        }
        // Renaming over a file needs no permission on it, and root passes every test of access.
        if old.permissions().readonly()
            || rustix::fs::access(&path, rustix::fs::Access::WRITE_OK).is_err()
        {
            return Err(io::Error::other(
                "this file is read-only; make it writable, or write to another",
            ));
        }
        Ok(Self::File(path))
    }
}

/// Whether this is `/dev/fd`, or what that links to on Linux.
fn holds_descriptors(folder: &Path) -> bool {
    let own_process = Path::new("/proc").join(std::process::id().to_string());
    folder == Path::new("/dev/fd") || (folder.starts_with(own_process) && folder.ends_with("fd"))
}

fn explain_missing_folder(error: io::Error) -> io::Error {
    match error.kind() {
        io::ErrorKind::NotFound => io::Error::other("its folder does not exist; create it first"),
        _ => error,
    }
}
