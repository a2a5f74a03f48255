//! The recipe of a Brown table.

use crate::config::options::{CorpusOptions, positive};
use crate::train::{DEFAULT_SEED, Recorded};
use crate::{Brown, Counts, Observer, Result, Table};
use std::sync::Arc;

pub const DEFAULT_CLUSTERS: usize = 800;

#[derive(Clone, Debug, clap::Args)]
pub struct BrownRecipe {
    /// The number of clusters [default: 800]
    #[arg(short = 'k', long, value_name = "N", value_parser = positive())]
    pub clusters: Option<usize>,
    /// Leave rarer words out of the table
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub min_count: u64,
    /// As wcluster does: let bigrams cross line ends, and drop those with rare words
    #[arg(long)]
    pub stream: bool,
    /// The seed of Exchange; Brown clustering uses no chance
    #[arg(long, value_name = "N", default_value_t = DEFAULT_SEED)]
    pub seed: u64,
    #[command(flatten)]
    pub corpus: CorpusOptions,
}

impl BrownRecipe {
    pub fn build(&self, observer: &Arc<dyn Observer>) -> Result<Table> {
        let brown = self.brown().observed_by(observer.clone());
        brown.check()?;
        brown.fit(self.count(observer)?)
    }

    pub fn count(&self, observer: &Arc<dyn Observer>) -> Result<Counts> {
        let key = self.corpus.key.chosen()?;
        Counts::of(self.corpus.corpus(observer)?.stream(self.stream), key)
    }

    pub fn recorded(&self) -> Recorded {
        let mut options = self.brown().recorded();
        options.set("stream", self.stream);
        options
    }

    fn brown(&self) -> Brown {
        Brown::new(self.clusters.unwrap_or(DEFAULT_CLUSTERS)).min_count(self.min_count)
    }
}
