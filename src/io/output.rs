//! Output that is written beside its target and renamed into place, so a failure leaves the old file whole.

use super::compression::Compressor;
use crate::{Locate, Place, Result, invalid};
use std::fs::{self, File, Permissions};
use std::io::{self, BufWriter};
use std::os::fd::AsFd;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use tempfile::TempPath;

static UNFINISHED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// Deletes the temporary file of every [`Output`] that is still open. For a program that is being ended.
pub fn remove_unfinished_outputs() {
    for path in UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner).drain(..) {
        let _ = fs::remove_file(path);
    }
}

/// A file that appears only on [`Output::commit`], or standard output.
///
/// A name that ends in `.gz`, `.zst`, `.xz` or `.bz2` is compressed.
pub struct Output {
    writer: Compressor<BufWriter<File>>,
    draft: Option<Draft>,
    place: Place,
}

impl Output {
    /// Opens `path`, or standard output for `None` or `-`. A path that is one of the job's `inputs` is refused.
    pub fn create<'a>(path: Option<&Path>, inputs: impl IntoIterator<Item = &'a PathBuf>) -> Result<Self> {
        let stdout = File::from(io::stdout().as_fd().try_clone_to_owned()?);
        let path = path.filter(|path| path.as_os_str() != "-");
        let place = path.map_or_else(|| "standard output".to_owned().into(), Place::from);
        let old = path.map_or_else(|| stdout.metadata(), Path::metadata).ok();
        if old
            .as_ref()
            .is_some_and(|old| old.is_file() && inputs.into_iter().any(|input| is_same_file(input, old)))
        {
            return Err(invalid!("this file is also an input; write to another").at(place));
        }
        // Replacing the file behind /dev/stdout would lose what a shell's `>>` meant to keep.
        let Some(path) = path.filter(|path| *path != "/dev/stdout") else {
            return Ok(Self { writer: Compressor::Plain(BufWriter::new(stdout)), draft: None, place });
        };
        let (file, draft) = match &old {
            // A device or a pipe cannot be replaced, only written to.
            Some(old) if !old.is_file() => (File::options().write(true).open(path).at(path)?, None),
            _ => Draft::beside(path, old).map(|(file, draft)| (file, Some(draft))).at(path)?,
        };
        let writer = Compressor::for_path(path, BufWriter::with_capacity(1 << 16, file)).at(path)?;
        Ok(Self { writer, draft, place })
    }

    /// Whether this is a regular file, and not a stream or a device.
    pub fn is_file(&self) -> bool {
        self.draft.is_some()
    }

    /// Appends bytes.
    pub fn write(&mut self, bytes: impl AsRef<[u8]>) -> Result<()> {
        self.writer.writer().write_all(bytes.as_ref()).at(&self.place)
    }

    /// Appends formatted text; this is what `write!` calls.
    pub fn write_fmt(&mut self, text: std::fmt::Arguments<'_>) -> Result<()> {
        self.writer.writer().write_fmt(text).at(&self.place)
    }

    /// Finishes the file and moves it into place.
    pub fn commit(self) -> Result<()> {
        Self::commit_all([self])
    }

    /// Finishes all the files before it moves any, so that a full disk cannot replace only some.
    pub fn commit_all(outputs: impl IntoIterator<Item = Self>) -> Result<()> {
        let mut drafts = Vec::new();
        for Self { writer, draft, place } in outputs {
            let file = writer.finish().and_then(|buffer| Ok(buffer.into_inner()?)).at(&place)?;
            // Only a file that takes another's place can lose data in a crash.
            if draft.as_ref().is_some_and(|draft| draft.replaces) {
                file.sync_all().at(&place)?;
            }
            drafts.extend(draft.map(|draft| (draft, place)));
        }
        drafts.into_iter().try_for_each(|(draft, place)| fs::rename(&draft.path, &draft.target).at(place))
    }
}

fn is_same_file(path: &Path, other: &fs::Metadata) -> bool {
    let path = if super::is_stdin(path) { Path::new("/dev/stdin") } else { path };
    path.metadata().is_ok_and(|file| (file.dev(), file.ino()) == (other.dev(), other.ino()))
}

struct Draft {
    path: TempPath,
    target: PathBuf,
    replaces: bool,
}

impl Draft {
    fn beside(path: &Path, old: Option<fs::Metadata>) -> io::Result<(File, Self)> {
        // Following a link replaces the file behind it and keeps the link.
        let target = if old.is_some() { path.canonicalize()? } else { std::path::absolute(path)? };
        let folder = target.parent().unwrap_or(&target);
        if !folder.is_dir() {
            return Err(io::Error::other("its folder does not exist; create it first"));
        }
        let mut unfinished = UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner);
        let mode = old.as_ref().map_or(Permissions::from_mode(0o666), |old| old.permissions());
        let mut builder = tempfile::Builder::new();
        let (file, path) =
            builder.prefix(".wordkin-").permissions(mode.clone()).tempfile_in(folder)?.into_parts();
        if old.is_some() {
            // The umask has narrowed the mode, which is right only for a new file.
            file.set_permissions(mode)?;
        }
        unfinished.push(path.to_path_buf());
        Ok((file, Self { path, target, replaces: old.is_some() }))
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner).retain(|path| **path != *self.path);
    }
}
