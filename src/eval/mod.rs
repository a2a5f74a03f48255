//! Measures of parses and of clusters.
//!
//! Each kind of scoring is a value that holds its options, and has a method `score`. The scores of
//! parses are percentages, and those of clusters are shares from 0 to 1.
//!
//! | To | Use | Which gives |
//! | --- | --- | --- |
//! | Score dependency parses | [`DependencyScoring`] | [`DependencyScores`] |
//! | Score constituency parses | [`TreeScoring`] | [`TreeScores`] |
//! | Test whether parsers differ | [`Bootstrap`] | [`Comparison`] |
//! | Measure clusters | [`ClusterScoring`] | [`ClusterScores`] |
//! | See how much of a treebank a table has | [`CoverageScoring`] | [`Coverage`] |
//!
//! ```
//! use wordkin::Source;
//! use wordkin::eval::DependencyScoring;
//!
//! let gold = "1\tDogs\t_\tNOUN\t_\t_\t2\tnsubj\t_\t_\n\
//!             2\tbark\t_\tVERB\t_\t_\t0\troot\t_\t_\n";
//! let parse = gold.replace("nsubj", "obj");
//!
//! let scores = DependencyScoring::new().score(Source::memory(gold), [Source::memory(parse)])?;
//! assert_eq!(scores[0].overall.uas(), 100.0);
//! assert_eq!(scores[0].overall.las(), 50.0);
//! assert_eq!(scores[0].by_relation["nsubj"].recall(), 0.0);
//! # Ok::<(), wordkin::Error>(())
//! ```

mod bootstrap;
mod by_name;
mod clusters;
mod deps;
mod matches;
mod trees;

pub use bootstrap::{Bootstrap, Comparison, Interval, Ratio};
pub use clusters::{
    Agreement, ByFrequency, ClusterProfile, ClusterScores, ClusterScoring, Correlation,
    Correlations, Coverage, CoverageRow, CoverageScoring, GroupAgreement, Guessed, HeldOutFit,
    MissingWord, ModelFit, TagShare,
};
pub(crate) use clusters::{CountedText, Lexicon, profiles};
pub use deps::{ArcCounts, ByKnowledge, Convention, DependencyScores, DependencyScoring};
pub use matches::Matches;
pub use trees::{EvalbParameters, TreeScores, TreeScoring};

use crate::{Error, Place, Result, Source};

/// `part / whole`, or 0 if the whole is 0.
fn share(part: u64, whole: u64) -> f64 {
    part as f64 / whole.max(1) as f64
}

fn percentage(part: u64, whole: u64) -> f64 {
    100.0 * share(part, whole)
}

/// Collects the parses of a job, which needs at least one.
pub(crate) fn some_parses(
    parses: impl IntoIterator<Item = impl Into<Source>>,
) -> Result<Vec<Source>> {
    let parses: Vec<Source> = parses.into_iter().map(Into::into).collect();
    if parses.is_empty() {
        return Err(Error::options("there are no parses; give at least one"));
    }
    Ok(parses)
}

/// A source's name as the user gave it, which is `-` for standard input.
fn given_name(source: &Source) -> Place {
    match source.path() {
        Some(path) => path.into(),
        None => source.place(),
    }
}
