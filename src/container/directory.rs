//! The list of a file's sections, which follows its header.

use super::Header;
use bytemuck::{Pod, Zeroable};
use std::collections::HashSet;
use std::ops::Range;

/// Each section begins at a multiple of this, so that vector loads stay within a cache line.
pub(super) const ALIGNMENT: usize = 64;
const ALIGNMENT_IN_VERSION_1: usize = 16;
/// The bit of [`Entry::flags`] which says that a reader may not pass over the section.
const REQUIRED: u64 = 1;

/// A section's entry, as the file holds it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Entry {
    /// The name, padded with zeros.
    name: [u8; 16],
    flags: u64,
    length: u64,
}

impl Entry {
    pub fn new(name: &str, is_required: bool, length: usize) -> Self {
        let mut padded = [0; 16];
        padded[..name.len()].copy_from_slice(name.as_bytes());
        Self {
            name: padded,
            flags: if is_required { REQUIRED } else { 0 },
            length: length as u64,
        }
    }
}

/// A section that has been found in a file.
pub(super) struct Located {
    pub name: String,
    pub is_required: bool,
    pub range: Range<usize>,
}

/// The sections of a file, or `None` if its directory does not describe it.
pub(super) fn read(file: &[u8]) -> Option<Vec<Located>> {
    let (count, rest) = file[size_of::<Header>()..].split_first_chunk()?;
    let count = usize::try_from(u64::from_le_bytes(*count)).ok()?;
    let (entries, rest) = rest.split_at_checked(count.checked_mul(size_of::<Entry>())?)?;
    let entries: Vec<Entry> = bytemuck::pod_collect_to_vec(entries);
    let names: HashSet<[u8; 16]> = entries.iter().map(|entry| entry.name).collect();
    if names.len() < entries.len() {
        return None;
    }
    locate(&entries, file.len() - rest.len()..file.len(), ALIGNMENT)
}

/// Format version 1 lists only the lengths, and the order of the sections gives their names.
pub(super) fn read_version_1(file: &[u8], names: &[&str]) -> Option<Vec<Located>> {
    let mut rest = &file[size_of::<Header>()..];
    let mut entries = Vec::new();
    for name in names {
        let (length, following) = rest.split_first_chunk()?;
        let length = usize::try_from(u64::from_le_bytes(*length)).ok()?;
        entries.push(Entry::new(name, true, length));
        rest = following;
    }
    let content = file.len() - rest.len()..file.len();
    locate(&entries, content, ALIGNMENT_IN_VERSION_1)
}

/// Lays the sections out one behind the other. They must end where the content does.
fn locate(entries: &[Entry], content: Range<usize>, alignment: usize) -> Option<Vec<Located>> {
    let mut sections = Vec::new();
    let mut end = content.start;
    for entry in entries {
        let start = end.checked_next_multiple_of(alignment)?;
        end = start.checked_add(usize::try_from(entry.length).ok()?)?;
        let name = std::str::from_utf8(&entry.name).ok()?;
        sections.push(Located {
            name: name.trim_end_matches('\0').to_owned(),
            is_required: entry.flags & REQUIRED != 0,
            range: start..end,
        });
    }
    (end == content.end).then_some(sections)
}
