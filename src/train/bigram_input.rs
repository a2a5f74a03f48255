//! What Brown and Exchange clustering both do before and after their search.

use super::class_bigrams::ClassBigrams;
use super::graph::Graph;
use super::{Recorded, at_most, ensure_positive};
use crate::corpus::Vocabulary;
use crate::progress::Reporter;
use crate::table::endings::Ending;
use crate::table::{Clustering, Labels, Merge, Method, Provenance};
use crate::{Counts, Result, Table};
use std::borrow::Borrow;

/// Flat clusters, numbered by their commonest word, and the tree over them.
#[derive(Debug, PartialEq)]
pub struct Hierarchy {
    /// Each word's cluster, from the graph's first word on.
    pub clusters: Vec<u32>,
    pub merges: Vec<Merge>,
}

/// The options that both methods have.
pub struct Request<'a> {
    pub method: Method,
    pub clusters: usize,
    pub min_count: u64,
    pub options: Recorded,
    pub reporter: &'a Reporter,
}

/// Counts that are ready to be clustered.
pub struct Prepared {
    pub graph: Graph,
    /// The number of clusters, which is at most that of the words.
    pub clusters: usize,
    pub vocabulary: Vocabulary,
    pub provenance: Provenance,
}

/// Fails for a number of clusters that is zero, or whose matrices could not fit in memory.
pub fn ensure_feasible(clusters: usize) -> Result<()> {
    ensure_positive("clusters", clusters)?;
    ClassBigrams::ensure_fits(clusters)
}

impl Request<'_> {
    pub fn prepare(mut self, owner: impl Borrow<Counts>) -> Result<Prepared> {
        ensure_positive("clusters", self.clusters)?;
        let counts = owner.borrow();
        let vocabulary = counts.vocabulary().frequent(self.min_count)?;
        counts.ensure_has_bigrams()?;
        counts.key().ensure_used(&counts.vocabulary().words)?;
        self.options.set("stream", counts.is_stream());
        let provenance = Provenance {
            method: self.method,
            key: counts.key().clone(),
            options: self.options.0,
            source: counts.digest(),
        };
        let words = vocabulary.words.len();
        let graph = Graph::new(owner, words);
        let clusters = at_most(self.clusters, words, self.reporter);
        // Only now is it known how much memory the corpus has left.
        ClassBigrams::ensure_fits(clusters)?;
        Ok(Prepared {
            graph,
            clusters,
            vocabulary,
            provenance,
        })
    }
}

impl Prepared {
    pub fn into_table(self, hierarchy: Hierarchy, endings: Vec<Ending>) -> Result<Table> {
        drop(self.graph);
        Table::new(&Clustering {
            provenance: self.provenance,
            words: self.vocabulary.words,
            counts: self.vocabulary.counts,
            clusters: hierarchy.clusters,
            labels: Labels::Tree(hierarchy.merges),
            endings,
        })
    }
}
