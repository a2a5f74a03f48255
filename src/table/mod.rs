//! Tables: immutable files that map keys to clusters, and are used where they are mapped.

mod attachments;
mod cut;
mod export;
mod import;
mod misfits;
mod tree;
mod write;

pub use cut::Cut;
pub use export::ExportFormat;
pub use import::ImportFormat;
pub(crate) use tree::paths_of;
pub use tree::{Granularity, GranularityOptions, Merge};
pub use write::{Clustering, Labels};

use crate::container::Container;
use crate::io::Output;
use crate::key::Key;
use crate::words::{Query, Slot, WordsView};
use crate::{Locate, Result};
use memmap2::Mmap;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;

pub(crate) const CONTAINER: Container<9> = Container {
    magic: *b"wordkinT",
    version: 1,
    noun: "table",
    remedy: "make one with `wordkin build`, or from another tool's clusters with `wordkin import`",
};

/// The sections of the file, in order.
#[derive(Clone, Copy)]
enum Section {
    Description,
    Index,
    KeyEnds,
    Keys,
    Counts,
    Clusters,
    LabelEnds,
    Labels,
    Merges,
}

/// How a table's clusters were found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    /// Brown clustering.
    Brown,
    /// Exchange clustering.
    Exchange,
    /// K-means over word vectors.
    Kmeans,
    /// By another tool.
    Import,
}

impl std::fmt::Display for Method {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// How a table was made. It holds no path, time or thread count, so equal inputs give equal bytes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Provenance {
    /// The method.
    pub method: Method,
    /// How tokens become the table's keys.
    pub key: Key,
    /// The options that shaped the result.
    pub options: BTreeMap<String, String>,
    /// A digest of the counts, vectors or clusters that went in.
    pub source: String,
}

#[derive(Serialize, Deserialize)]
struct Description {
    provenance: Provenance,
    has_paths: bool,
}

/// A word of a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry<'a> {
    /// The string that was clustered.
    pub key: &'a str,
    /// How often the corpus had it, or 0 if that is not known.
    pub count: u64,
    /// Its cluster, below [`Table::cluster_count`].
    pub cluster: u32,
}

/// Words and their clusters, with the key that makes a token into one of those words.
///
/// ```
/// use wordkin::table::{Clustering, Labels, Method, Provenance, Table};
///
/// let table = Table::new(&Clustering {
///     provenance: Provenance {
///         method: Method::Import,
///         key: Default::default(),
///         options: Default::default(),
///         source: String::new(),
///     },
///     words: ["the", "dog"].into_iter().collect(),
///     counts: vec![9, 4],
///     clusters: vec![0, 1],
///     labels: Labels::Paths(["0", "10"].into_iter().collect()),
/// })?;
/// assert_eq!(table.cluster("dog").map(|cluster| table.label(cluster)), Some("10"));
/// # Ok::<(), wordkin::Error>(())
/// ```
pub struct Table {
    file: Mmap,
    sections: [Range<usize>; 9],
    checksum: u64,
    description: Description,
}

impl Table {
    /// Maps a private copy of a table and verifies its checksum. Nothing done to the file can then change an answer.
    pub fn open(path: &Path) -> Result<Self> {
        CONTAINER.copy(path).and_then(Self::verified).at(path)
    }

    /// Maps the file itself, so that many processes share one table's memory.
    ///
    /// Overwriting the file then changes answers or ends the process. Renaming another over it is safe.
    pub fn map(path: &Path) -> Result<Self> {
        CONTAINER.map(path).and_then(Self::verified).at(path)
    }

    /// Whether a file is meant to be a table, by its first bytes or its extension.
    pub fn is_table_file(path: &Path) -> bool {
        CONTAINER.claims(path, "kin")
    }

    pub(crate) fn verified(file: Mmap) -> Result<Self> {
        let (checksum, sections) = CONTAINER.verify(&file)?;
        let bytes = |section: Section| &file[sections[section as usize].clone()];
        let description =
            serde_json::from_slice(bytes(Section::Description)).map_err(|_| CONTAINER.damaged())?;
        let table = Self {
            file,
            sections,
            checksum,
            description,
        };
        let sound = [
            table.counts().len(),
            table.array::<u32>(Section::Clusters).len(),
        ] == [table.len(); 2]
            && table.cluster_count() > 0;
        if sound {
            Ok(table)
        } else {
            Err(CONTAINER.damaged())
        }
    }

    /// Writes the table's file.
    pub fn write(&self, output: &mut Output) -> Result<()> {
        output.write(&self.file)
    }

    /// How the table was made.
    pub fn provenance(&self) -> &Provenance {
        &self.description.provenance
    }

    /// How tokens become the table's words.
    pub fn key(&self) -> &Key {
        &self.provenance().key
    }

    /// A digest of the whole file, which tells one table from another.
    pub fn version(&self) -> String {
        format!("{:016x}", self.checksum)
    }

    /// Whether labels are bit-strings, whose prefixes name larger clusters.
    pub fn has_paths(&self) -> bool {
        self.description.has_paths
    }

    /// The number of words.
    pub fn len(&self) -> usize {
        self.keys().ends.len()
    }

    /// Whether there are no words.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The number of clusters.
    pub fn cluster_count(&self) -> usize {
        self.array::<u64>(Section::LabelEnds).len()
    }

    /// The cluster of a key.
    pub fn cluster(&self, key: &str) -> Option<u32> {
        self.finder().cluster(key)
    }

    /// The entry of a key.
    pub fn entry(&self, key: &str) -> Option<Entry<'_>> {
        let Finder { slots, keys, .. } = self.finder();
        self.entry_at(Query::new(key).find(key, slots, keys).ok()? as usize)
    }

    /// Every entry, commonest first.
    pub fn entries(&self) -> impl Iterator<Item = Entry<'_>> {
        (0..self.len()).filter_map(|index| self.entry_at(index))
    }

    /// The entries of one cluster, commonest first.
    pub fn members(&self, cluster: u32) -> impl Iterator<Item = Entry<'_>> {
        let clusters = self.array::<u32>(Section::Clusters).iter().enumerate();
        clusters
            .filter(move |(_, other)| **other == cluster)
            .filter_map(|(index, _)| self.entry_at(index))
    }

    /// How often the corpus had each word, in the order of [`Table::entries`].
    pub fn counts(&self) -> &[u64] {
        self.array(Section::Counts)
    }

    /// A cluster's bit-string, or its class in a flat table.
    pub fn label(&self, cluster: u32) -> &str {
        WordsView {
            text: self.array(Section::Labels),
            ends: self.array(Section::LabelEnds),
        }
        .get(cluster as usize)
    }

    /// Every cluster's label.
    pub fn labels(&self) -> impl Iterator<Item = &str> {
        (0..self.cluster_count() as u32).map(|cluster| self.label(cluster))
    }

    /// The merges that built the tree, first to last. Imported and flat tables have none.
    pub fn merges(&self) -> &[Merge] {
        self.array(Section::Merges)
    }

    /// The arrays that a look-up needs, found once for many look-ups.
    #[inline]
    pub(crate) fn finder(&self) -> Finder<'_> {
        Finder {
            slots: self.array(Section::Index),
            keys: self.keys(),
            clusters: self.array(Section::Clusters),
            cluster_count: self.cluster_count() as u32,
        }
    }

    fn entry_at(&self, index: usize) -> Option<Entry<'_>> {
        let cluster = *self.array::<u32>(Section::Clusters).get(index)?;
        let entry = Entry {
            key: self.keys().get(index),
            count: self.counts()[index],
            cluster,
        };
        ((cluster as usize) < self.cluster_count()).then_some(entry)
    }

    #[inline]
    fn keys(&self) -> WordsView<'_> {
        WordsView {
            text: self.array(Section::Keys),
            ends: self.array(Section::KeyEnds),
        }
    }

    /// Empty if the section's length does not fit its type.
    #[inline]
    fn array<T: bytemuck::Pod>(&self, section: Section) -> &[T] {
        bytemuck::try_cast_slice(&self.file[self.sections[section as usize].clone()])
            .unwrap_or_default()
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Finder<'a> {
    slots: &'a [Slot],
    keys: WordsView<'a>,
    clusters: &'a [u32],
    cluster_count: u32,
}

impl Finder<'_> {
    #[inline(always)]
    pub fn prefetch(&self, query: &Query) {
        query.prefetch(self.slots);
    }

    pub fn cluster(&self, key: &str) -> Option<u32> {
        self.answer(&Query::new(key), key)
    }

    /// See [`Query::find`].
    #[inline(always)]
    pub fn answer(&self, query: &Query, key: &str) -> Option<u32> {
        let word = query.find(key, self.slots, self.keys).ok()?;
        self.clusters
            .get(word as usize)
            .copied()
            .filter(|&cluster| cluster < self.cluster_count)
    }
}
