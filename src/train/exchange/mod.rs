//! Exchange clustering: take each word in turn, and move it to the class that suits it best.

mod classes;
mod passes;
mod schedule;
#[cfg(test)]
mod tests;

use super::bigram_input::{Prepared, Request, ensure_feasible};
use super::spelling::{Trie, best_guesses, cases_of};
use super::{DEFAULT_SEED, Recorded, ensure_within};
use crate::progress::{Note, Observer, Reporter};
use crate::table::endings::Ending;
use crate::table::{Clustering, Labels, Method, Resolver};
use crate::{Counts, Error, Result, Table, invalid};
use passes::{Optimiser, PassEnd};
use schedule::Schedule;
use std::borrow::Borrow;
use std::sync::Arc;

const DEFAULT_PASSES: u32 = 50;

/// How Exchange looks for a better clustering.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Search {
    /// Simulated annealing, from a temperature that suits the number of clusters.
    #[default]
    Annealing,
    /// Simulated annealing from this temperature, in nats a bigram.
    AnnealingFrom(f64),
    /// Only moves that gain, until there are none.
    Greedy,
    /// No annealing, and this share of the moves made at random.
    Stochastic(f64),
}

/// Exchange clustering, with a tree over its classes that gives them bit-strings.
///
/// ```
/// use wordkin::{Counts, Exchange, Key, train::Search};
///
/// let counts = Counts::of([["the", "dog"], ["the", "cat"], ["a", "dog"]], Key::form())?;
/// let table = Exchange::new(2).search(Search::Greedy).seed(7).fit(&counts)?;
/// assert_eq!(table.label_of("dog"), table.label_of("cat"));
/// # Ok::<(), wordkin::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Exchange {
    clusters: Option<usize>,
    start: Option<Table>,
    min_count: u64,
    passes: Option<u32>,
    search: Search,
    uses_spelling: bool,
    seed: u64,
    reporter: Reporter,
}

/// The state of an Exchange run after one of its passes.
pub struct Pass<'a> {
    end: PassEnd<'a>,
    prepared: &'a Prepared,
    trie: Option<&'a Trie>,
}

impl Exchange {
    /// Finds this many clusters, or one for each word if there are fewer words.
    pub fn new(clusters: usize) -> Self {
        Self::with(Some(clusters), None)
    }

    /// Starts from a table's clusters, and keeps their number. [`Search::Greedy`] stays near them.
    pub fn refining(table: &Table) -> Self {
        Self::with(None, Some(table.clone()))
    }

    fn with(clusters: Option<usize>, start: Option<Table>) -> Self {
        Self {
            clusters,
            start,
            min_count: 1,
            passes: None,
            search: Search::default(),
            uses_spelling: false,
            seed: DEFAULT_SEED,
            reporter: Reporter::default(),
        }
    }

    /// Changes the number of clusters. A table that is refined may gain some, but cannot lose any.
    pub fn clusters(self, clusters: usize) -> Self {
        Self {
            clusters: Some(clusters),
            ..self
        }
    }

    /// Leaves rarer words out of the table.
    pub fn min_count(self, min_count: u64) -> Self {
        Self { min_count, ..self }
    }

    /// Sets the number of passes over the vocabulary, which is otherwise 50.
    pub fn passes(self, passes: u32) -> Self {
        Self {
            passes: Some(passes),
            ..self
        }
    }

    /// Chooses the search.
    pub fn search(self, search: Search) -> Self {
        Self { search, ..self }
    }

    /// Says whether a model of spelling joins the objective, and is stored in the table.
    ///
    /// It places rare words better, and lets the table [guess](Table::can_guess) unknown ones.
    pub fn spelling(self, uses_spelling: bool) -> Self {
        Self {
            uses_spelling,
            ..self
        }
    }

    /// Sets the seed.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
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
        self.check_search()?;
        ensure_feasible(self.cluster_count())
    }

    /// Clusters the words. Counts that are given by value are freed before the clustering begins.
    pub fn fit(&self, counts: impl Borrow<Counts>) -> Result<Table> {
        self.fit_with_passes(counts, |_| Ok(()))
    }

    /// Like [`Exchange::fit`], and calls `after_pass` after each pass. An error from it ends the
    /// run.
    pub fn fit_with_passes(
        &self,
        counts: impl Borrow<Counts>,
        mut after_pass: impl FnMut(&Pass<'_>) -> Result<()>,
    ) -> Result<Table> {
        self.check_search()?;
        let request = Request {
            method: Method::Exchange,
            clusters: self.cluster_count(),
            min_count: self.min_count,
            options: self.recorded(),
            reporter: &self.reporter,
        };
        let prepared = request.prepare(counts)?;
        let start = match &self.start {
            Some(table) => Some(classes_in(table, &prepared).map_err(|error| table.locate(error))?),
            None => None,
        };
        let trie = self.uses_spelling.then(|| self.trie_of(&prepared));
        let optimiser = Optimiser {
            spelling: trie.as_ref(),
            graph: &prepared.graph,
            schedule: Schedule {
                search: self.search,
                passes: self.passes.unwrap_or(DEFAULT_PASSES),
                clusters: prepared.clusters,
            },
            seed: self.seed,
            reporter: &self.reporter,
        };
        let hierarchy = optimiser.run(start.as_deref(), |end| {
            after_pass(&Pass {
                end,
                prepared: &prepared,
                trie: trie.as_ref(),
            })
        })?;
        let endings = stored_endings(trie.as_ref(), &hierarchy.clusters, prepared.clusters);
        prepared.into_table(hierarchy, endings)
    }

    fn trie_of(&self, prepared: &Prepared) -> Trie {
        let vocabulary = &prepared.vocabulary;
        if prepared.provenance.key.hides_capitals() && vocabulary.capitals.is_none() {
            self.reporter.note(Note::NoCapitals);
        }
        Trie::new(&vocabulary.words, &cases_of(vocabulary, &prepared.graph))
    }

    fn cluster_count(&self) -> usize {
        let kept = || self.start.as_ref().map_or(0, Table::cluster_count);
        self.clusters.unwrap_or_else(kept)
    }

    fn check_search(&self) -> Result<()> {
        match self.search {
            Search::AnnealingFrom(start) => ensure_within("temperature", start, 0.0..=1.0),
            Search::Stochastic(share) => ensure_within("stochastic", share, 0.0..=1.0),
            Search::Annealing | Search::Greedy => Ok(()),
        }
    }

    pub(crate) fn recorded(&self) -> Recorded {
        let mut options = Recorded::default();
        options.set("min-count", self.min_count);
        options.set("seed", self.seed);
        if let Some(clusters) = self.clusters {
            options.set("clusters", clusters);
        }
        if let Some(passes) = self.passes {
            options.set("passes", passes);
        }
        if self.start.is_some() {
            options.set("init", true);
        }
        if self.uses_spelling {
            options.set("spelling", true);
        }
        match self.search {
            Search::Annealing => {}
            Search::AnnealingFrom(start) => options.set("temperature", start),
            Search::Greedy => options.set("greedy", true),
            Search::Stochastic(share) => options.set("stochastic", share),
        }
        options
    }
}

/// The model of spelling for a table, which is empty if spelling is not used.
fn stored_endings(trie: Option<&Trie>, cluster_of: &[u32], clusters: usize) -> Vec<Ending> {
    trie.map_or_else(Vec::new, |trie| best_guesses(trie, cluster_of, clusters))
}

/// Each word's cluster in `table`, numbered from 0 with no gaps.
fn classes_in(table: &Table, prepared: &Prepared) -> Result<Vec<Option<u32>>> {
    table
        .key()
        .ensure_same(&prepared.provenance.key, "the corpus is read with")?;
    let resolver = Resolver::new(table);
    let mut numbers = vec![None; table.cluster_count()];
    let mut used = 0;
    let mut classes = Vec::new();
    for word in prepared.vocabulary.words.iter() {
        let Some(found) = resolver.counted(word) else {
            classes.push(None);
            continue;
        };
        let number = &mut numbers[found.cluster as usize];
        if number.is_none() {
            *number = Some(used);
            used += 1;
        }
        classes.push(*number);
    }
    if used == 0 {
        return Err(invalid!(
            "the table has none of the corpus's words; start from another"
        ));
    }
    if used as usize > prepared.clusters {
        return Err(Error::options(&format!(
            "the table has {used} clusters; give [clusters={used}] or more"
        )));
    }
    Ok(classes)
}

impl Pass<'_> {
    /// The number of the pass, counted from 1.
    pub fn number(&self) -> u32 {
        self.end.number
    }

    /// The number of words that changed class.
    pub fn moves(&self) -> usize {
        self.end.moves
    }

    /// The mutual information of adjacent classes, in bits.
    pub fn ami(&self) -> f64 {
        self.end.classes.mutual_information()
    }

    /// The clustering as it stands, with flat classes.
    pub fn table(&self) -> Result<Table> {
        let Prepared {
            vocabulary,
            clusters,
            ..
        } = self.prepared;
        let mut provenance = self.prepared.provenance.clone();
        provenance
            .options
            .insert("pass".to_owned(), self.number().to_string());
        let cluster_of = self.end.clusters();
        Table::new(&Clustering {
            provenance,
            words: vocabulary.words.clone(),
            counts: vocabulary.counts.clone(),
            endings: stored_endings(self.trie, &cluster_of, *clusters),
            clusters: cluster_of,
            labels: Labels::numbered(*clusters),
        })
    }
}
