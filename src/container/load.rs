//! Brings a file into aligned memory, where its sections can be used in place.

use super::{Container, Schema};
use crate::io::{Source, decompress};
use crate::{Error, Locate, Result};
use memmap2::{Mmap, MmapOptions};
use positioned_io::ReadAt;
use rayon::prelude::*;
use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;

/// A thread copies this much of a file at a time.
const COPY_BYTES: usize = 4 << 20;

impl Schema {
    /// Whether a source is meant to be of this kind, by its first bytes or its extension.
    pub fn claims(&self, source: &Source) -> bool {
        // Looking into a pipe would use up its first bytes.
        let has_magic =
            source.can_reopen() && source.open_raw().is_ok_and(|bytes| self.has_magic(bytes));
        has_magic || source.extension().as_deref() == Some(self.extension)
    }

    /// Copies a source into memory of its own.
    pub fn read(&self, source: &Source) -> Result<Container> {
        match source.path() {
            Some(path) => self.open(path),
            None => self.read_stream(source.open_bytes()?),
        }
    }

    /// Copies a file into memory of its own.
    pub fn open(&self, path: &Path) -> Result<Container> {
        self.load(path, |file| self.copy_in_parallel(file)).at(path)
    }

    /// Maps a file in place, which is fast but sees later changes to it.
    pub fn map(&self, path: &Path) -> Result<Container> {
        // SAFETY: every read is bounds-checked and takes the bytes as untrusted. So a file that is
        // changed meanwhile gives wrong answers or SIGBUS, but corrupts nothing.
        let map = |file: &File| Ok(unsafe { MmapOptions::new().populate().map(file)? });
        self.load(path, map).at(path)
    }

    /// Copies a file that is in memory already.
    pub fn copy(&self, bytes: &[u8]) -> Result<Container> {
        self.verify(aligned_copy(&[bytes])?)
    }

    /// Only a plain file can be handed to `load_whole`. A pipe or a compressed file is a stream.
    fn load(&self, path: &Path, load_whole: impl Fn(&File) -> Result<Mmap>) -> Result<Container> {
        let mut file = File::open(path)?;
        if file.metadata()?.is_file() {
            if self.has_magic(&file) {
                return self.verify(load_whole(&file)?);
            }
            std::io::Seek::rewind(&mut file)?;
        }
        self.read_stream(decompress(file)?)
    }

    fn has_magic(&self, mut bytes: impl Read) -> bool {
        let mut magic = [0; 8];
        bytes.read_exact(&mut magic).is_ok() && magic == self.magic
    }

    /// Most of the time goes into page faults, so large pages and all cores are worth having.
    fn copy_in_parallel(&self, file: &File) -> Result<Mmap> {
        let length = file.metadata()?.len() as usize;
        let mut map = MmapOptions::new().len(length).map_anon()?;
        #[cfg(target_os = "linux")]
        let _ = map.advise(memmap2::Advice::HugePage);
        let copied = if length <= COPY_BYTES {
            // A small file is not worth starting the threads for.
            file.read_exact_at(0, &mut map)
        } else {
            map.par_chunks_mut(COPY_BYTES)
                .enumerate()
                .try_for_each(|(index, piece)| {
                    file.read_exact_at((index * COPY_BYTES) as u64, piece)
                })
        };
        copied.map_err(|_| Error::Damaged(self.kind))?;
        Ok(map.make_read_only()?)
    }

    /// A stream with another magic is read no further.
    fn read_stream(&self, mut stream: impl Read) -> Result<Container> {
        let mut bytes = Vec::new();
        let mut start = stream.by_ref().take(self.magic.len() as u64);
        start.read_to_end(&mut bytes)?;
        if bytes == self.magic {
            stream.read_to_end(&mut bytes)?;
        }
        self.copy(&bytes)
    }
}

/// Joins pieces in memory that begins at a page.
pub(super) fn aligned_copy(pieces: &[&[u8]]) -> Result<Mmap> {
    let length = pieces.iter().map(|piece| piece.len()).sum();
    let mut map = MmapOptions::new().len(length).map_anon()?;
    let mut rest = &mut map[..];
    for piece in pieces {
        rest.write_all(piece)?;
    }
    Ok(map.make_read_only()?)
}
