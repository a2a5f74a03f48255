//! Tables, which map words to clusters and are used in place in memory.

mod attachments;
mod clustering;
mod cut;
pub(crate) mod endings;
mod export;
mod file;
mod import;
mod resolver;
mod tree;

pub(crate) use clustering::{Clustering, Labels};
pub use clustering::{Method, Provenance};
pub use cut::Cut;
pub use export::ExportFormat;
pub use import::ImportFormat;
pub use resolver::{Match, Resolution, Resolutions, Resolver};
pub(crate) use tree::paths_of;
pub use tree::{Granularity, Merge};

use crate::io::hexadecimal;
use crate::{Error, Key};
use file::Contents;
use std::fmt;
use std::path::Path;
use std::sync::Arc;

/// Words and their clusters, with the key that makes a token into one of those words.
///
/// A table never changes, and its clones share its memory.
///
/// ```
/// use wordkin::{Key, Source, Table};
///
/// let paths = Source::memory("0\tthe\t9\n10\tdog\t4\n");
/// let table = Table::import(&paths, None, Key::form().lowercase())?;
/// assert_eq!(table.label_of("Dog"), Some("10"));
/// assert_eq!(table.label_of("cat"), None);
/// # Ok::<(), wordkin::Error>(())
/// ```
#[derive(Clone)]
pub struct Table(Arc<Contents>);

/// A word of a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry<'a> {
    /// The string that was clustered.
    pub key: &'a str,
    /// How often the corpus had it, or 0 if that is not known.
    pub count: u64,
    /// Its cluster, which is below [`Table::cluster_count`].
    pub cluster: u32,
}

impl Table {
    /// The label of a word's cluster. The table's key is applied to the word first.
    ///
    /// A table that [can guess](Table::can_guess) also has a label for a word that it lacks.
    ///
    /// For a lemma key, give the lemma, with any tag or morphology behind an underscore. A
    /// [`Resolver`] finds the tokens of a sentence, and says how it found them.
    pub fn label_of(&self, word: &str) -> Option<&str> {
        let found = Resolver::new(self).with_guesses().word(word)?;
        Some(self.label(found.cluster))
    }

    /// How the table was made.
    pub fn provenance(&self) -> &Provenance {
        &self.0.description.provenance
    }

    /// How tokens become the table's words.
    pub fn key(&self) -> &Key {
        &self.provenance().key
    }

    /// A digest of the whole file, which tells one table from another.
    pub fn version(&self) -> String {
        hexadecimal(self.0.file.checksum())
    }

    /// The file that the table was opened from.
    pub fn path(&self) -> Option<&Path> {
        self.0.path.as_deref()
    }

    /// Adds the table's file to an error that is about the table.
    pub(crate) fn locate(&self, error: Error) -> Error {
        match self.path() {
            Some(path) => error.at(path),
            None => error,
        }
    }

    /// Whether labels are bit-strings, whose prefixes name larger clusters.
    pub fn has_paths(&self) -> bool {
        self.0.description.has_paths
    }

    /// Whether the table has a model of spelling, and so can guess the cluster of any word.
    pub fn can_guess(&self) -> bool {
        !self.endings().is_empty()
    }

    #[inline]
    pub(crate) fn endings(&self) -> &[endings::Ending] {
        self.0.endings()
    }

    /// The number of words.
    pub fn len(&self) -> usize {
        self.counts().len()
    }

    /// Whether there are no words.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The number of clusters.
    pub fn cluster_count(&self) -> usize {
        self.0.labels().ends.len()
    }

    /// Every entry, commonest first.
    pub fn entries(&self) -> impl Iterator<Item = Entry<'_>> {
        (0..self.len()).filter_map(|index| self.entry_at(index))
    }

    /// The entries of one cluster, commonest first.
    pub fn members(&self, cluster: u32) -> impl Iterator<Item = Entry<'_>> {
        let clusters = self.0.clusters().iter().enumerate();
        clusters
            .filter(move |(_, other)| **other == cluster)
            .filter_map(|(index, _)| self.entry_at(index))
    }

    /// How often the corpus had each word, in the order of [`Table::entries`].
    pub fn counts(&self) -> &[u64] {
        self.0.counts()
    }

    /// A cluster's bit-string, or its class in a flat table. It is empty for no such cluster.
    pub fn label(&self, cluster: u32) -> &str {
        self.0.labels().get(cluster as usize)
    }

    /// Every cluster's label.
    pub fn labels(&self) -> impl Iterator<Item = &str> {
        (0..self.cluster_count() as u32).map(|cluster| self.label(cluster))
    }

    /// The merges that built the tree, first to last. Imported and flat tables have none.
    pub fn merges(&self) -> &[Merge] {
        self.0.merges()
    }

    /// A forged file may give a word a cluster that does not exist, and that word is passed over.
    fn entry_at(&self, index: usize) -> Option<Entry<'_>> {
        let entry = Entry {
            key: self.0.words().get(index),
            count: *self.counts().get(index)?,
            cluster: *self.0.clusters().get(index)?,
        };
        ((entry.cluster as usize) < self.cluster_count()).then_some(entry)
    }

    /// A handle that finds this table again for as long as anything else holds it.
    pub(crate) fn downgrade(&self) -> WeakTable {
        WeakTable(Arc::downgrade(&self.0))
    }
}

impl fmt::Debug for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Table")
            .field("words", &self.len())
            .field("clusters", &self.cluster_count())
            .field("version", &self.version())
            .field("provenance", self.provenance())
            .finish()
    }
}

#[derive(Default)]
pub(crate) struct WeakTable(std::sync::Weak<Contents>);

impl WeakTable {
    pub fn upgrade(&self) -> Option<Table> {
        self.0.upgrade().map(Table)
    }
}
