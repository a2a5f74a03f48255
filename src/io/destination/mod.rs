//! What an output's path leads to: a file that can be replaced, or a stream that cannot.

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(unix)]
use unix as system;
#[cfg(windows)]
use windows as system;

use super::identity::Identity;
use super::ownership::Ownership;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

/// The most links that Linux follows.
const MAX_LINKS: usize = 40;

pub(super) enum Destination {
    /// A device, a pipe, or a file that the caller opened, as a shell does for `>>`.
    Stream {
        file: File,
        identity: Option<Identity>,
    },
    /// A regular or missing file, by its path without links.
    File(PathBuf),
}

impl Destination {
    pub fn standard_output() -> io::Result<Self> {
        Self::stream(system::duplicate(io::stdout())?, Path::new("-"))
    }

    pub fn of(path: &Path) -> io::Result<Self> {
        let mut path = std::path::absolute(path)?;
        // Links are followed one at a time, since the last one may dangle, and one on the way
        // may stand for an open descriptor.
        for _ in 0..MAX_LINKS {
            #[cfg(windows)]
            if super::identity::is_device(&path) {
                return Self::device(&path);
            }
            let (folder, name) = split_file_path(&path)?;
            let folder = folder.canonicalize().map_err(explain_missing_folder)?;
            path = folder.join(name);
            #[cfg(unix)]
            if unix::holds_descriptors(&folder) {
                return Self::stream(unix::open_descriptor(&path)?, &path);
            }
            if !path.is_symlink() {
                return Self::behind_links(path);
            }
            path = folder.join(path.read_link()?);
        }
        Err(system::too_many_links())
    }

    /// This is `None` for a terminal or the null device, which any number of outputs may share.
    pub fn identity(&self) -> Option<Identity> {
        match self {
            Self::Stream { identity, .. } => identity.clone(),
            Self::File(path) => Identity::of_file(path).or_else(|| Some(Identity::of_name(path))),
        }
    }

    /// The ownership of the file that would be replaced.
    pub fn ownership(&self) -> Option<Ownership> {
        match self {
            Self::Stream { .. } => None,
            Self::File(path) => Ownership::of(path),
        }
    }

    fn stream(file: File, name: &Path) -> io::Result<Self> {
        let identity = Identity::of_stream(&file, name)?;
        Ok(Self::Stream { file, identity })
    }

    fn device(path: &Path) -> io::Result<Self> {
        Self::stream(File::options().write(true).open(path)?, path)
    }

    fn behind_links(path: PathBuf) -> io::Result<Self> {
        let Ok(old) = path.metadata() else {
            return Ok(Self::File(path));
        };
        if !old.is_file() {
            return Self::device(&path);
        }
        // Renaming over a file needs no permission on it, and root passes every test of access.
        if old.permissions().readonly() || !system::may_write(&path) {
            return Err(io::Error::other(
                "this file is read-only; make it writable, or write to another",
            ));
        }
        #[cfg(windows)]
        windows::ensure_not_locked(&path)?;
        Ok(Self::File(path))
    }
}

/// Splits a path into its folder and its file's name, and refuses a path that names a folder.
fn split_file_path(path: &Path) -> io::Result<(&Path, &Path)> {
    let ends_with_separator = path.to_string_lossy().ends_with(std::path::is_separator);
    let names_folder = ends_with_separator || path.is_dir();
    match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) if !names_folder => Ok((folder, Path::new(name))),
        _ => Err(io::Error::other("this is a folder; name a file in it")),
    }
}

fn explain_missing_folder(error: io::Error) -> io::Error {
    match error.kind() {
        io::ErrorKind::NotFound => io::Error::other("its folder does not exist; create it first"),
        _ => error,
    }
}
