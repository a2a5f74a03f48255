//! Lays sections out as a file.

use super::directory::{ALIGNMENT, Entry};
use super::load::aligned_copy;
use super::{Container, Header, Schema, VERSION};
use crate::Result;
use bytemuck::{Pod, bytes_of, cast_slice};
use std::io::Write;
use xxhash_rust::xxh3::Xxh3;

/// A section to write. Its name has at most sixteen bytes.
pub(crate) struct Section<'a> {
    entry: Entry,
    bytes: &'a [u8],
}

impl<'a> Section<'a> {
    /// A section without which the file would give wrong answers. Older releases refuse the file.
    pub fn required<T: Pod>(name: &str, content: &'a [T]) -> Self {
        Self::new(name, true, cast_slice(content))
    }

    /// A section that a release which does not know it may pass over.
    pub fn optional<T: Pod>(name: &str, content: &'a [T]) -> Self {
        Self::new(name, false, cast_slice(content))
    }

    fn new(name: &str, is_required: bool, bytes: &'a [u8]) -> Self {
        Self {
            entry: Entry::new(name, is_required, bytes.len()),
            bytes,
        }
    }
}

impl Schema {
    /// Writes a file without holding it in memory.
    pub fn write(&self, sections: &[Section<'_>], mut writer: impl Write) -> Result<()> {
        self.with_pieces(sections, |pieces| {
            for piece in pieces {
                writer.write_all(piece)?;
            }
            Ok(())
        })
    }

    /// Makes a file in memory.
    pub fn assemble(&self, sections: &[Section<'_>]) -> Result<Container> {
        self.verify(self.with_pieces(sections, aligned_copy)?)
    }

    /// Calls `consume` with the file's bytes, in pieces that are mostly the sections themselves.
    fn with_pieces<T>(&self, sections: &[Section<'_>], consume: impl FnOnce(&[&[u8]]) -> T) -> T {
        let mut directory = (sections.len() as u64).to_le_bytes().to_vec();
        for section in sections {
            directory.extend(bytes_of(&section.entry));
        }

        let mut pieces = vec![directory.as_slice()];
        let mut end = size_of::<Header>() + directory.len();
        for section in sections {
            let start = end.next_multiple_of(ALIGNMENT);
            pieces.push(&[0; ALIGNMENT][..start - end]);
            pieces.push(section.bytes);
            end = start + section.bytes.len();
        }

        let mut checksum = Xxh3::new();
        for piece in &pieces {
            checksum.update(piece);
        }
        let header = Header {
            magic: self.magic,
            version: VERSION,
            checksum: checksum.digest(),
        };
        pieces.insert(0, bytes_of(&header));
        consume(&pieces)
    }
}
