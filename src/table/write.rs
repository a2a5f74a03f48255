//! Lays a clustering out as a table.

use super::{CONTAINER, Description, Merge, Provenance, Table, paths_of};
use crate::words::{self, Words};
use crate::{Result, invalid};
use bytemuck::cast_slice;

/// What a table is made from.
#[derive(Debug)]
pub struct Clustering {
    /// How it was made.
    pub provenance: Provenance,
    /// Distinct keys, commonest first.
    pub words: Words,
    /// Each word's count, or 0 if that is not known.
    pub counts: Vec<u64>,
    /// Each word's cluster, from 0.
    pub clusters: Vec<u32>,
    /// What the clusters are called.
    pub labels: Labels,
}

/// The names of clusters.
#[derive(Debug)]
pub enum Labels {
    /// Bit-strings from these merges, which join all the clusters into one tree.
    Tree(Vec<Merge>),
    /// Bit-strings as given. They need not form a whole tree, and one may be a prefix of another.
    Paths(Words),
    /// Flat classes.
    Classes(Words),
}

impl Labels {
    /// Flat classes called 1, 2 and so on. GIZA++ reserves 0, and `tags` gives it to unknown words.
    pub fn numbered(clusters: usize) -> Self {
        Self::Classes((1..=clusters).map(|class| class.to_string()).collect())
    }
}

impl Table {
    /// A table in memory.
    pub fn new(clustering: &Clustering) -> Result<Self> {
        let Clustering {
            provenance,
            words,
            counts,
            clusters,
            labels,
        } = clustering;
        let (names, merges) = match labels {
            Labels::Tree(merges) => (&paths_of(merges)?.into_iter().collect(), merges.as_slice()),
            Labels::Paths(names) | Labels::Classes(names) => (names, &[][..]),
        };
        let labelled = clusters
            .iter()
            .all(|&cluster| (cluster as usize) < names.len());
        if words.is_empty() || !labelled || [counts.len(), clusters.len()] != [words.len(); 2] {
            return Err(invalid!(
                "a table needs at least one word, each with a count and a labelled cluster"
            ));
        }
        let has_paths = !matches!(labels, Labels::Classes(_));
        let description = Description {
            provenance: provenance.clone(),
            has_paths,
        };
        let description = serde_json::to_vec(&description).map_err(std::io::Error::from)?;
        // A sparse index ends the search for an unknown word sooner, where the room costs little.
        let index = words::index(words, words.len() + words.len().min(1 << 16));
        let (keys, names) = (words.view(), names.view());
        Self::verified(CONTAINER.assemble([
            &description,
            cast_slice(&index),
            cast_slice(keys.ends),
            keys.text,
            cast_slice(counts),
            cast_slice(clusters),
            cast_slice(names.ends),
            names.text,
            cast_slice(merges),
        ])?)
    }
}
