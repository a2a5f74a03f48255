//! Count files. Equal counts give equal bytes, however the corpus was split.

use super::{Adjacency, Counts, Edge, ensure_countable};
use crate::container::Container;
use crate::corpus::Vocabulary;
use crate::io::Output;
use crate::key::Key;
use crate::words::WordsView;
use crate::{Locate, Result};
use bytemuck::cast_slice;
use serde::{Deserialize, Serialize};

use std::path::Path;

const CONTAINER: Container<6> = Container {
    magic: *b"wordkinC",
    version: 1,
    noun: "count file",
    remedy: "make one with `wordkin count`",
};

#[derive(Serialize, Deserialize)]
struct Description {
    key: Key,
    stream: bool,
}

pub(crate) fn is_count_file(path: &Path) -> bool {
    CONTAINER.claims(path, "counts")
}

impl Counts {
    /// Reads a count file.
    pub fn open(path: &Path) -> Result<Self> {
        CONTAINER
            .copy(path)
            .and_then(|file| Self::parse(&file))
            .at(path)
    }

    /// Writes a count file.
    pub fn write(&self, output: &mut Output) -> Result<()> {
        let description = Description {
            key: self.key.clone(),
            stream: self.stream,
        };
        let description = serde_json::to_vec(&description).map_err(std::io::Error::from)?;
        let [word_ends, words, counts, row_ends, edges] = self.arrays();
        CONTAINER.write(
            [&description, word_ends, words, counts, row_ends, edges],
            output,
        )
    }

    /// A digest of the words and counts.
    pub fn digest(&self) -> String {
        crate::container::digest(self.arrays())
    }

    fn arrays(&self) -> [&[u8]; 5] {
        let (words, Adjacency { ends, edges }) = (self.vocabulary.words.view(), &self.bigrams);
        [
            cast_slice(words.ends),
            words.text,
            cast_slice(&self.vocabulary.counts),
            cast_slice(ends),
            cast_slice(edges),
        ]
    }

    fn parse(file: &[u8]) -> Result<Self> {
        let [description, word_ends, words, counts, row_ends, edges] =
            CONTAINER.verify(file)?.1.map(|range| &file[range]);
        let Description { key, stream } =
            serde_json::from_slice(description).map_err(|_| CONTAINER.damaged())?;
        let words = WordsView {
            text: words,
            ends: CONTAINER.array(word_ends)?,
        };
        let (counts, ends, edges): (&[u64], &[u64], &[Edge]) = (
            CONTAINER.array(counts)?,
            CONTAINER.array(row_ends)?,
            CONTAINER.array(edges)?,
        );
        let bigrams = Adjacency {
            ends: ends.to_vec(),
            edges: edges.to_vec(),
        };
        let is_sound = [words.ends.len(), ends.len().wrapping_sub(1)] == [counts.len(); 2]
            && words.ends.is_sorted()
            && counts.is_sorted_by(|a, b| a >= b)
            && counts.last() != Some(&0)
            && ends.is_sorted()
            && ends.last() == Some(&(edges.len() as u64))
            && edges
                .iter()
                .all(|edge| (edge.node as usize) < ends.len() && edge.count > 0)
            && bigrams
                .rows()
                .all(|row| row.is_sorted_by_key(|edge| edge.node))
            && bigrams
                .rows()
                .skip(1)
                .zip(counts)
                .all(|(row, &count)| Edge::total(row) <= count);
        if !is_sound {
            return Err(CONTAINER.damaged());
        }
        ensure_countable(counts.iter().copied())?;
        let words = (0..counts.len()).map(|index| words.get(index)).collect();
        Ok(Self {
            key,
            stream,
            vocabulary: Vocabulary {
                words,
                counts: counts.to_vec(),
            },
            bigrams,
        })
    }
}
