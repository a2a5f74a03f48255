//! Brown clustering in Liang's windowed form: add the next word, and merge the cheapest of all
//! pairs.
//!
//! The result is exact, but almost no pair is ever computed. A new word is screened against all
//! clusters in `f32`, and close candidates are settled in `f64`. Two old clusters are rarely the
//! cheapest pair, so [`bounds`] only proves that they are not. Where many pairs tie, [`shortlist`]
//! spares looking at them all again.

mod bounds;
mod clusters;
mod contexts;
mod shortlist;
#[cfg(test)]
mod tests;
mod window;

use super::bigram_input::{Hierarchy, Request, ensure_feasible};
use super::graph::{FIXED, Graph};
use super::{Recorded, number_by_first_word};
use crate::progress::{Observer, Reporter, Stage};
use crate::table::{Merge, Method};
use crate::{Counts, Result, Table};
use std::borrow::Borrow;
use std::sync::Arc;
use window::Window;

/// Progress is reported after this much of [`Graph::effort`], so that reporting costs no time.
const EFFORT_PER_REPORT: u64 = 1 << 14;

/// Brown clustering, which gives each cluster a bit-string.
///
/// ```
/// use wordkin::{Brown, Counts, Key};
///
/// let counts = Counts::of([["the", "dog"], ["the", "cat"], ["a", "dog"]], Key::form())?;
/// let table = Brown::new(2).fit(&counts)?;
/// assert_eq!(table.label_of("dog"), table.label_of("cat"));
/// assert_ne!(table.label_of("dog"), table.label_of("the"));
/// # Ok::<(), wordkin::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Brown {
    clusters: usize,
    min_count: u64,
    reporter: Reporter,
}

impl Brown {
    /// Finds this many clusters, or one for each word if there are fewer words.
    pub fn new(clusters: usize) -> Self {
        Self {
            clusters,
            min_count: 1,
            reporter: Reporter::default(),
        }
    }

    /// Leaves rarer words out of the table.
    pub fn min_count(self, min_count: u64) -> Self {
        Self { min_count, ..self }
    }

    /// Reports the clustering to an observer.
    pub fn observed_by(self, observer: Arc<dyn Observer>) -> Self {
        Self {
            reporter: Reporter::new(observer),
            ..self
        }
    }

    /// Fails if an option is out of range, or if this many clusters could not fit in memory.
    ///
    /// That is worth knowing before a large corpus is counted.
    pub fn check(&self) -> Result<()> {
        ensure_feasible(self.clusters)
    }

    /// Clusters the words. Counts that are given by value are freed before the clustering begins.
    pub fn fit(&self, counts: impl Borrow<Counts>) -> Result<Table> {
        let request = Request {
            method: Method::Brown,
            clusters: self.clusters,
            min_count: self.min_count,
            options: self.recorded(),
            reporter: &self.reporter,
        };
        let prepared = request.prepare(counts)?;
        let hierarchy = cluster(&prepared.graph, prepared.clusters, &self.reporter)?;
        prepared.into_table(hierarchy, Vec::new())
    }

    pub(crate) fn recorded(&self) -> Recorded {
        let mut options = Recorded::default();
        options.set("clusters", self.clusters);
        options.set("min-count", self.min_count);
        options
    }
}

/// Clusters the graph's words, of which there must be at least `clusters`.
pub(super) fn cluster(graph: &Graph, clusters: usize, reporter: &Reporter) -> Result<Hierarchy> {
    // Inside the pool, this thread shares each parallel batch instead of waiting for it.
    rayon::scope(|_| {
        let mut window = Window::new(graph, clusters);
        add_words(&mut window, graph, clusters, reporter)?;
        let numbers = number_by_first_word(&window.slots()[FIXED..], clusters + FIXED + 1);
        Ok(Hierarchy {
            merges: merge_all(&mut window, numbers.of_group, clusters, reporter)?,
            clusters: numbers.of_member,
        })
    })
}

fn add_words(
    window: &mut Window,
    graph: &Graph,
    clusters: usize,
    reporter: &Reporter,
) -> Result<()> {
    let total = graph.words().map(|word| graph.effort(word, clusters)).sum();
    let meter = reporter.start(Stage::Clustering, Some(total));
    let mut effort = 0;
    for word in graph.words() {
        window.add(graph, word);
        effort += graph.effort(word, clusters);
        if effort > EFFORT_PER_REPORT {
            meter.advance(std::mem::take(&mut effort))?;
        }
    }
    meter.advance(effort)
}

/// Merges the window's clusters into one tree. `node_in` has the tree's node for each slot.
fn merge_all(
    window: &mut Window,
    mut node_in: Vec<u32>,
    clusters: usize,
    reporter: &Reporter,
) -> Result<Vec<Merge>> {
    // For each node, the lowest cluster under it, which is the one with its commonest word.
    let mut first_cluster: Vec<u32> = (0..clusters as u32).collect();
    let mut merges = Vec::new();
    for parent in clusters..2 * clusters - 1 {
        reporter.check()?;
        let (gone, kept) = window.merge_cheapest();
        let mut children = [node_in[gone], node_in[kept]];
        // The side with the commoner word gets the bit 0.
        children.sort_by_key(|&child| first_cluster[child as usize]);
        node_in[kept] = parent as u32;
        first_cluster.push(first_cluster[children[0] as usize]);
        merges.push(children);
    }
    Ok(merges)
}
