//! What a table is made from.

use super::Merge;
use super::endings::Ending;
use crate::Key;
use crate::words::Words;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// Words and their clusters, from which [`Table::new`](super::Table::new) makes a table.
#[derive(Debug)]
pub(crate) struct Clustering {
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
    /// The model of spelling, which is empty for a table that does not guess.
    pub endings: Vec<Ending>,
}

/// The names of clusters.
#[derive(Debug)]
pub(crate) enum Labels {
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

/// How a table's clusters were found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Method {
    /// Brown clustering.
    Brown,
    /// Exchange clustering.
    Exchange,
    /// K-means over word vectors.
    Kmeans,
    /// Another tool.
    Import,
}
