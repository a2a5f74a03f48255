//! A table's file, which is also its form in memory.

use super::attachments::Attachments;
use super::endings::Ending;
use super::{Clustering, Labels, Merge, Provenance, Table, paths_of};
use crate::container::{Container, Schema, Section};
use crate::error::FileKind;
use crate::io::save;
use crate::words::{self, Slot, WordsView};
use crate::{Error, Locate, Result, Source, invalid};
use bytemuck::Pod;
use serde::{Deserialize, Serialize};
use std::io::Write;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

const DESCRIPTION: &str = "description";
const INDEX: &str = "index";
const WORD_ENDS: &str = "word-ends";
const WORDS: &str = "words";
const COUNTS: &str = "counts";
const CLUSTERS: &str = "clusters";
const LABEL_ENDS: &str = "label-ends";
const LABELS: &str = "labels";
const MERGES: &str = "merges";
const ENDINGS: &str = "endings";

const SCHEMA: Schema = Schema {
    kind: FileKind::Table,
    magic: *b"wordkinT",
    extension: "kin",
    sections: &[
        DESCRIPTION,
        INDEX,
        WORD_ENDS,
        WORDS,
        COUNTS,
        CLUSTERS,
        LABEL_ENDS,
        LABELS,
        MERGES,
        ENDINGS,
    ],
    sections_in_version_1: 9,
};

/// The index has room for at most this many more words than it holds. A sparse index ends the
/// search for an unknown word sooner, and in a small table the room costs little.
const MOST_SPARE_WORDS: usize = 1 << 16;

#[derive(Serialize, Deserialize)]
pub(super) struct Description {
    pub provenance: Provenance,
    pub has_paths: bool,
}

/// A file, and where its sections are.
pub(super) struct Contents {
    pub file: Container,
    /// Where the file was opened, unless it was made in memory.
    pub path: Option<PathBuf>,
    pub description: Description,
    /// These are found when they are first needed, since that takes a pass over the words.
    pub attachments: OnceLock<Attachments>,
    index: Range<usize>,
    word_ends: Range<usize>,
    words: Range<usize>,
    counts: Range<usize>,
    clusters: Range<usize>,
    label_ends: Range<usize>,
    labels: Range<usize>,
    merges: Range<usize>,
    endings: Range<usize>,
}

impl Table {
    /// Opens a private copy of a table, so that nothing done to the file can change an answer.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::in_file(SCHEMA.open(path)?, Some(path)).at(path)
    }

    /// Maps the file itself, so that many processes share one table's memory.
    ///
    /// Overwriting the file then changes answers or ends the process. On Unix, renaming another
    /// file over it is safe.
    pub fn map(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::in_file(SCHEMA.map(path)?, Some(path)).at(path)
    }

    /// Copies the bytes of a table's file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::in_file(SCHEMA.copy(bytes)?, None)
    }

    /// The bytes of the table's file.
    pub fn as_bytes(&self) -> &[u8] {
        self.0.file.bytes()
    }

    /// Writes the table's file, which replaces any old one only when it is whole.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        save(path.as_ref(), |output| {
            Ok(output.write_all(self.as_bytes())?)
        })
    }

    /// Whether a file is meant to be a table, by its first bytes or its extension.
    pub fn is_table_file(path: impl AsRef<Path>) -> bool {
        SCHEMA.claims(&Source::file(path))
    }

    /// Lays a clustering out as a table.
    pub(crate) fn new(clustering: &Clustering) -> Result<Self> {
        let Clustering {
            provenance,
            words,
            counts,
            clusters,
            labels,
            endings,
        } = clustering;
        let (names, merges) = match labels {
            Labels::Tree(merges) => (&paths_of(merges)?.into_iter().collect(), merges.as_slice()),
            Labels::Paths(names) | Labels::Classes(names) => (names, &[][..]),
        };
        let is_whole = !words.is_empty()
            && counts.len() == words.len()
            && clusters.len() == words.len()
            && clusters
                .iter()
                .all(|&cluster| (cluster as usize) < names.len());
        if !is_whole {
            return Err(invalid!(
                "a table needs at least one word, each with a count and a labelled cluster"
            ));
        }
        let description = Description {
            provenance: provenance.clone(),
            has_paths: !matches!(labels, Labels::Classes(_)),
        };
        let description = serde_json::to_vec(&description).map_err(std::io::Error::from)?;
        let index = words::index(words, words.len() + words.len().min(MOST_SPARE_WORDS));
        let mut sections = vec![
            Section::required(DESCRIPTION, &description),
            Section::required(INDEX, &index),
            Section::required(WORD_ENDS, words.view().ends),
            Section::required(WORDS, words.view().text),
            Section::required(COUNTS, counts),
            Section::required(CLUSTERS, clusters),
            Section::required(LABEL_ENDS, names.view().ends),
            Section::required(LABELS, names.view().text),
        ];
        if !merges.is_empty() {
            sections.push(Section::optional(MERGES, merges));
        }
        if !endings.is_empty() {
            // A reader that passed over it would write other features than a parser was trained on.
            sections.push(Section::required(ENDINGS, endings));
        }
        Self::in_file(SCHEMA.assemble(&sections)?, None)
    }

    fn in_file(file: Container, path: Option<&Path>) -> Result<Self> {
        let contents = Contents {
            path: path.map(Path::to_owned),
            description: file.json(DESCRIPTION)?,
            attachments: OnceLock::new(),
            index: file.range_of::<Slot>(INDEX)?,
            word_ends: file.range_of::<u64>(WORD_ENDS)?,
            words: file.range_of::<u8>(WORDS)?,
            counts: file.range_of::<u64>(COUNTS)?,
            clusters: file.range_of::<u32>(CLUSTERS)?,
            label_ends: file.range_of::<u64>(LABEL_ENDS)?,
            labels: file.range_of::<u8>(LABELS)?,
            merges: file.range_or_empty::<Merge>(MERGES)?,
            endings: file.range_or_empty::<Ending>(ENDINGS)?,
            file,
        };
        let words = contents.words().ends.len();
        let is_sound = contents.counts().len() == words
            && contents.clusters().len() == words
            && !contents.label_ends.is_empty();
        if !is_sound {
            return Err(Error::Damaged(FileKind::Table));
        }
        Ok(Self(Arc::new(contents)))
    }
}

impl Contents {
    #[inline]
    pub fn index(&self) -> &[Slot] {
        self.array(&self.index)
    }

    #[inline]
    pub fn words(&self) -> WordsView<'_> {
        WordsView {
            text: self.array(&self.words),
            ends: self.array(&self.word_ends),
        }
    }

    #[inline]
    pub fn counts(&self) -> &[u64] {
        self.array(&self.counts)
    }

    #[inline]
    pub fn clusters(&self) -> &[u32] {
        self.array(&self.clusters)
    }

    #[inline]
    pub fn labels(&self) -> WordsView<'_> {
        WordsView {
            text: self.array(&self.labels),
            ends: self.array(&self.label_ends),
        }
    }

    pub fn merges(&self) -> &[Merge] {
        self.array(&self.merges)
    }

    #[inline]
    pub fn endings(&self) -> &[Ending] {
        self.array(&self.endings)
    }

    #[inline]
    fn array<T: Pod>(&self, range: &Range<usize>) -> &[T] {
        bytemuck::cast_slice(&self.file.bytes()[range.clone()])
    }
}
