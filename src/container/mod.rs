//! The envelope of tables and count files: a header, and then named sections.
//!
//! `docs/file-formats.md` gives the layout.

mod directory;
mod load;
mod write;

pub(crate) use write::Section;

use crate::error::{FileKind, Novelty};
use crate::{Error, Result};
use bytemuck::Pod;
use memmap2::Mmap;
use serde::de::DeserializeOwned;
use std::ops::Range;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

const _: () = assert!(
    cfg!(target_endian = "little"),
    "sections are used in place, and are little-endian"
);

/// The format version that is written.
const VERSION: u64 = 2;
/// A larger number in place of the version is taken for damage, and not for a newer release.
const HIGHEST_PLAUSIBLE_VERSION: u64 = 0xffff;

/// The first bytes of a file of any format version.
#[derive(Clone, Copy, Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Header {
    magic: [u8; 8],
    version: u64,
    /// The hash of everything behind the header.
    checksum: u64,
}

/// A kind of file.
pub(crate) struct Schema {
    pub kind: FileKind,
    pub magic: [u8; 8],
    pub extension: &'static str,
    /// The sections that this release knows.
    pub sections: &'static [&'static str],
    /// Format version 1 has no names, and holds this many of those sections, in their order.
    pub sections_in_version_1: usize,
}

/// A file whose checksum is right, and whose required sections are all known.
pub(crate) struct Container {
    kind: FileKind,
    bytes: Mmap,
    checksum: u64,
    sections: Vec<directory::Located>,
}

impl Schema {
    fn verify(&self, bytes: Mmap) -> Result<Container> {
        let kind = self.kind;
        if !bytes.starts_with(&self.magic) {
            return Err(Error::WrongKind(kind));
        }
        let damaged = || Error::Damaged(kind);
        let too_new = |novelty| Error::TooNew { kind, novelty };
        let (header, body) = bytes
            .split_at_checked(size_of::<Header>())
            .ok_or_else(damaged)?;
        let header: Header = bytemuck::pod_read_unaligned(header);
        // A later version may have another checksum, so the version is looked at first.
        if (VERSION + 1..=HIGHEST_PLAUSIBLE_VERSION).contains(&header.version) {
            return Err(too_new(Novelty::Version(header.version)));
        }
        if xxh3_64(body) != header.checksum {
            return Err(damaged());
        }
        let sections = match header.version {
            1 => directory::read_version_1(&bytes, &self.sections[..self.sections_in_version_1]),
            VERSION => directory::read(&bytes),
            _ => None,
        };
        let sections = sections.ok_or_else(damaged)?;
        for section in &sections {
            if section.is_required && !self.sections.contains(&section.name.as_str()) {
                let name = section.name.escape_debug().to_string();
                return Err(too_new(Novelty::Section(name)));
            }
        }
        Ok(Container {
            kind,
            bytes,
            checksum: header.checksum,
            sections,
        })
    }
}

impl Container {
    /// The whole file.
    #[inline]
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn checksum(&self) -> u64 {
        self.checksum
    }

    /// Whether the file has a section.
    pub fn has(&self, name: &str) -> bool {
        self.sections.iter().any(|section| section.name == name)
    }

    /// Where a section is. It must be there, and hold a whole number of `T`.
    pub fn range_of<T: Pod>(&self, name: &str) -> Result<Range<usize>> {
        let section = self.sections.iter().find(|section| section.name == name);
        section
            .map(|section| section.range.clone())
            .filter(|range| range.len().is_multiple_of(size_of::<T>()))
            .ok_or(Error::Damaged(self.kind))
    }

    /// Like [`Container::range_of`], for a section that need not be there.
    pub fn range_or_empty<T: Pod>(&self, name: &str) -> Result<Range<usize>> {
        if self.has(name) {
            self.range_of::<T>(name)
        } else {
            Ok(0..0)
        }
    }

    /// A section as the array that it holds.
    pub fn array<T: Pod>(&self, name: &str) -> Result<&[T]> {
        let range = self.range_of::<T>(name)?;
        Ok(bytemuck::cast_slice(&self.bytes[range]))
    }

    /// A section that holds JSON.
    pub fn json<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        serde_json::from_slice(self.array(name)?).map_err(|error| {
            // The checksum is right, so a field or value that serde does not know is a newer one.
            let reason = error.to_string();
            match reason.split_once(", expected") {
                Some((detail, _)) if detail.starts_with("unknown") => Error::TooNew {
                    kind: self.kind,
                    novelty: Novelty::Description(detail.to_owned()),
                },
                _ => Error::Damaged(self.kind),
            }
        })
    }
}

/// A digest of arrays, as sixteen hexadecimal digits.
pub(crate) fn digest<'a>(arrays: impl IntoIterator<Item = &'a [u8]>) -> String {
    let mut hasher = Xxh3::new();
    for array in arrays {
        hasher.update(array);
    }
    crate::io::hexadecimal(hasher.digest())
}
