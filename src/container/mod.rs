//! The envelope of tables and count files: magic, version, checksum and aligned sections.
//!
//! `docs/file-formats.md` gives the layout.

use crate::io::{Output, decompress};
use crate::{Error, Result, invalid};
use bytemuck::Pod;
use memmap2::{Mmap, MmapOptions};
use rayon::prelude::*;
use std::fs::File;
use std::io::{Read, Write};
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::Path;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

const _: () = assert!(
    cfg!(target_endian = "little"),
    "sections are used in place, and are little-endian"
);

const ALIGNMENT: usize = 16;
/// The magic, the version and the checksum.
const PREAMBLE: usize = 24;
/// A thread copies this much of a file at a time.
const COPY_BYTES: usize = 4 << 20;

/// A kind of file with `N` sections.
pub(crate) struct Container<const N: usize> {
    pub magic: [u8; 8],
    pub version: u64,
    pub noun: &'static str,
    /// What to do with a file that is something else.
    pub remedy: &'static str,
}

impl<const N: usize> Container<N> {
    /// The file's bytes, piece by piece. `head` is room for the part that is made here.
    fn pieces<'a>(&self, sections: [&'a [u8]; N], head: &'a mut Vec<u8>) -> Vec<&'a [u8]> {
        let lengths = sections.map(|section| section.len() as u64);
        let mut pieces = Vec::new();
        let mut end = PREAMBLE + 8 * N;
        for section in sections {
            let start = end.next_multiple_of(ALIGNMENT);
            pieces.extend([&[0; ALIGNMENT][..start - end], section]);
            end = start + section.len();
        }
        let mut checksum = Xxh3::new();
        checksum.update(bytemuck::cast_slice(&lengths));
        pieces.iter().for_each(|piece| checksum.update(piece));
        head.extend(
            [
                self.magic,
                self.version.to_le_bytes(),
                checksum.digest().to_le_bytes(),
            ]
            .concat(),
        );
        head.extend(bytemuck::cast_slice::<u64, u8>(&lengths));
        pieces.insert(0, head);
        pieces
    }

    pub fn write(&self, sections: [&[u8]; N], output: &mut Output) -> Result<()> {
        self.pieces(sections, &mut Vec::new())
            .into_iter()
            .try_for_each(|piece| output.write(piece))
    }

    /// The file in memory.
    pub fn assemble(&self, sections: [&[u8]; N]) -> Result<Mmap> {
        aligned_copy(&self.pieces(sections, &mut Vec::new()))
    }

    /// Whether a file is meant to be of this kind, by its first bytes or its extension.
    pub fn claims(&self, path: &Path, extension: &str) -> bool {
        let mut magic = [0; 8];
        // Looking into a pipe would use up its first bytes.
        let is_read = path.is_file()
            && File::open(path)
                .and_then(|mut file| file.read_exact(&mut magic))
                .is_ok();
        (is_read && magic == self.magic)
            || crate::io::content_extension(path).as_deref() == Some(extension)
    }

    /// Maps a file in place, which is fast but sees later changes to it. Pipes and compressed files are read.
    pub fn map(&self, path: &Path) -> Result<Mmap> {
        if path.is_file() {
            // SAFETY: every read is bounds-checked and takes the bytes as untrusted, so a file that is changed
            // meanwhile gives wrong answers or SIGBUS but corrupts nothing. The program uses `copy`.
            let map = unsafe { MmapOptions::new().populate().map(&File::open(path)?)? };
            if map.starts_with(&self.magic) {
                return Ok(map);
            }
        }
        self.copy(path)
    }

    /// Reads a file into memory of its own.
    pub fn copy(&self, path: &Path) -> Result<Mmap> {
        let (file, mut magic) = (File::open(path)?, [0; 8]);
        if !(file.metadata()?.is_file()
            && file.read_exact_at(&mut magic, 0).is_ok()
            && magic == self.magic)
        {
            return self.read(decompress(file)?);
        }
        let mut map = MmapOptions::new()
            .len(file.metadata()?.len() as usize)
            .map_anon()?;
        // Most of the time goes into page faults, so large pages and all cores are worth having.
        #[cfg(target_os = "linux")]
        let _ = map.advise(memmap2::Advice::HugePage);
        let read_piece = |(index, piece)| file.read_exact_at(piece, (index * COPY_BYTES) as u64);
        match map.len() {
            ..=COPY_BYTES => read_piece((0, &mut map[..])),
            _ => map
                .par_chunks_mut(COPY_BYTES)
                .enumerate()
                .try_for_each(read_piece),
        }
        .map_err(|_| self.damaged())?;
        Ok(map.make_read_only()?)
    }

    /// Reads a stream into memory of its own. One with another magic is read no further.
    fn read(&self, mut stream: impl Read) -> Result<Mmap> {
        let mut bytes = Vec::new();
        stream.by_ref().take(8).read_to_end(&mut bytes)?;
        if bytes == self.magic {
            stream.read_to_end(&mut bytes)?;
        }
        aligned_copy(&[&bytes])
    }

    /// Checks the whole file, and returns its checksum and where its sections are.
    pub fn verify(&self, file: &[u8]) -> Result<(u64, [Range<usize>; N])> {
        let Self {
            noun,
            remedy,
            version,
            ..
        } = self;
        if !file.starts_with(&self.magic) {
            return Err(invalid!("this is not a wordkin {noun}; {remedy}"));
        }
        let number = |offset: usize| {
            let bytes = file.get(offset..offset + 8).ok_or_else(|| self.damaged())?;
            Ok::<u64, Error>(bytemuck::pod_read_unaligned(bytes))
        };
        let (found, checksum) = (number(8)?, number(16)?);
        if found != *version {
            return Err(invalid!(
                "this {noun} has format version {found}, and this wordkin reads version {version}; \
                 upgrade wordkin, or get a whole copy if the file is damaged"
            ));
        }
        if xxh3_64(&file[PREAMBLE..]) != checksum {
            return Err(self.damaged());
        }
        let mut end = PREAMBLE + 8 * N;
        let mut sections = [const { 0..0 }; N];
        for (index, section) in sections.iter_mut().enumerate() {
            let start = end.next_multiple_of(ALIGNMENT);
            end = start.saturating_add(number(PREAMBLE + 8 * index)? as usize);
            file.get(start..end).ok_or_else(|| self.damaged())?;
            *section = start..end;
        }
        Ok((checksum, sections))
    }

    /// A section as the array that it holds.
    pub fn array<'a, T: Pod>(&self, section: &'a [u8]) -> Result<&'a [T]> {
        bytemuck::try_cast_slice(section).map_err(|_| self.damaged())
    }

    pub fn damaged(&self) -> Error {
        invalid!(
            "this {} is cut off or damaged; get a whole copy, or make it again",
            self.noun
        )
    }
}

fn aligned_copy(pieces: &[&[u8]]) -> Result<Mmap> {
    let mut map = MmapOptions::new()
        .len(pieces.iter().map(|piece| piece.len()).sum())
        .map_anon()?;
    let mut rest = &mut map[..];
    pieces.iter().try_for_each(|piece| rest.write_all(piece))?;
    Ok(map.make_read_only()?)
}

/// A digest of arrays, for a table's provenance.
pub(crate) fn digest<'a>(arrays: impl IntoIterator<Item = &'a [u8]>) -> String {
    let mut digest = Xxh3::new();
    arrays.into_iter().for_each(|array| digest.update(array));
    crate::io::hexadecimal(&digest)
}
