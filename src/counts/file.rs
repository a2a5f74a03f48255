//! Count files. Equal counts give equal bytes, however the corpus was split.

use super::{Adjacency, Counts, Edge, ensure_countable};
use crate::container::{Container, Schema, Section, digest};
use crate::corpus::Vocabulary;
use crate::error::FileKind;
use crate::io::save;
use crate::words::WordsView;
use crate::{Error, Key, Locate, Result, Source};
use bytemuck::cast_slice;
use serde::{Deserialize, Serialize};
use std::io::Write;
use std::path::Path;

const DESCRIPTION: &str = "description";
const WORD_ENDS: &str = "word-ends";
const WORDS: &str = "words";
const COUNTS: &str = "counts";
const ROW_ENDS: &str = "row-ends";
const BIGRAMS: &str = "bigrams";
const CAPITALS: &str = "capitals";

const SCHEMA: Schema = Schema {
    kind: FileKind::Counts,
    magic: *b"wordkinC",
    extension: "counts",
    sections: &[
        DESCRIPTION,
        WORD_ENDS,
        WORDS,
        COUNTS,
        ROW_ENDS,
        BIGRAMS,
        CAPITALS,
    ],
    sections_in_version_1: 6,
};

#[derive(Serialize, Deserialize)]
struct Description {
    key: Key,
    stream: bool,
}

pub(crate) fn is_count_file(source: &Source) -> bool {
    SCHEMA.claims(source)
}

impl Counts {
    /// Reads a count file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::read(&Source::file(path))
    }

    pub(super) fn read(source: &Source) -> Result<Self> {
        Self::parse(&SCHEMA.read(source)?).at(source.place())
    }

    /// Reads the bytes of a count file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::parse(&SCHEMA.copy(bytes)?)
    }

    /// Writes a count file, which replaces any old one only when it is whole.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        save(path.as_ref(), |output| self.write(output))
    }

    /// The bytes of a count file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.write(&mut bytes).expect("a vector takes any bytes");
        bytes
    }

    /// Writes the bytes of a count file.
    pub fn write(&self, writer: impl Write) -> Result<()> {
        let description = Description {
            key: self.key.clone(),
            stream: self.is_stream,
        };
        let description = serde_json::to_vec(&description).map_err(std::io::Error::from)?;
        let words = self.vocabulary.words.view();
        let mut sections = vec![
            Section::required(DESCRIPTION, &description),
            Section::required(WORD_ENDS, words.ends),
            Section::required(WORDS, words.text),
            Section::required(COUNTS, &self.vocabulary.counts),
            Section::required(ROW_ENDS, &self.bigrams.ends),
            Section::required(BIGRAMS, &self.bigrams.edges),
        ];
        if let Some(capitals) = &self.vocabulary.capitals {
            sections.push(Section::optional(CAPITALS, capitals));
        }
        SCHEMA.write(&sections, writer)
    }

    /// A digest of the words and counts, which does not depend on the file's format version.
    pub(crate) fn digest(&self) -> String {
        let words = self.vocabulary.words.view();
        digest([
            cast_slice(words.ends),
            words.text,
            cast_slice(&self.vocabulary.counts),
            cast_slice(&self.bigrams.ends),
            cast_slice(&self.bigrams.edges),
        ])
    }

    fn parse(file: &Container) -> Result<Self> {
        let description: Description = file.json(DESCRIPTION)?;
        let words = WordsView {
            text: file.array(WORDS)?,
            ends: file.array(WORD_ENDS)?,
        };
        let counts = file.array(COUNTS)?;
        let bigrams = Adjacency {
            ends: file.array(ROW_ENDS)?.to_vec(),
            edges: file.array(BIGRAMS)?.to_vec(),
        };
        let capitals = file.has(CAPITALS).then(|| file.array(CAPITALS));
        let capitals = capitals.transpose()?;
        let is_sound = are_sound_words(words, counts)
            && are_sound_bigrams(&bigrams, counts)
            && capitals.is_none_or(|capitals| are_sound_capitals(capitals, counts));
        if !is_sound {
            return Err(Error::Damaged(FileKind::Counts));
        }
        ensure_countable(counts)?;
        let vocabulary = Vocabulary {
            words: (0..counts.len()).map(|index| words.get(index)).collect(),
            counts: counts.to_vec(),
            capitals: capitals.map(<[u64]>::to_vec),
        };
        Ok(Self {
            key: description.key,
            is_stream: description.stream,
            vocabulary,
            bigrams,
        })
    }
}

/// Anyone can compute a checksum, so whatever the clustering relies on is checked as well.
fn are_sound_words(words: WordsView<'_>, counts: &[u64]) -> bool {
    words.ends.len() == counts.len()
        && words.ends.is_sorted()
        && counts.is_sorted_by(|a, b| a >= b)
        && counts.last() != Some(&0)
}

fn are_sound_capitals(capitals: &[u64], counts: &[u64]) -> bool {
    capitals.len() == counts.len() && capitals.iter().zip(counts).all(|(part, all)| part <= all)
}

fn are_sound_bigrams(bigrams: &Adjacency, counts: &[u64]) -> bool {
    let Adjacency { ends, edges } = bigrams;
    let has_whole_rows = ends.len() == counts.len() + 1
        && ends.is_sorted()
        && ends.last() == Some(&(edges.len() as u64));
    let is_sound_edge = |edge: &Edge| (edge.node as usize) < ends.len() && edge.count > 0;
    let is_in_order = |row: &[Edge]| row.is_sorted_by_key(|edge| edge.node);
    let fits_its_word = |(row, &count)| Edge::total(row) <= count;
    has_whole_rows
        && edges.iter().all(is_sound_edge)
        && bigrams.rows().all(is_in_order)
        && bigrams.rows().skip(1).zip(counts).all(fits_its_word)
}
