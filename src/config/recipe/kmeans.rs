//! The recipe of a K-means table.

use crate::config::options::{CorpusOptions, EmbedOptions, positive};
use crate::train::Recorded;
use crate::{KMeans, Observer, Result, Table, Vectors};
use std::path::PathBuf;
use std::sync::Arc;

const ONLY_FOR_TRAINING: [&str; 9] = [
    "corpus",
    "model",
    "dim",
    "window",
    "negative",
    "sample",
    "epochs",
    "alpha",
    "parallel_training",
];

#[derive(Clone, Debug, clap::Args)]
pub struct KmeansRecipe {
    /// The number of clusters
    #[arg(short = 'k', long, value_name = "N", default_value_t = 500)]
    #[arg(value_parser = positive())]
    clusters: usize,
    /// Cluster these vectors instead of training any; the key options then say how their words were
    /// made
    #[arg(long, value_name = "FILE", conflicts_with_all = ONLY_FOR_TRAINING)]
    pub vectors: Option<PathBuf>,
    /// Also build a tree over the clusters, so that they have bit-strings
    #[arg(long)]
    hierarchy: bool,
    /// How often every word is compared with every centroid
    #[arg(long, value_name = "N", default_value_t = KMeans::DEFAULT_ROUNDS)]
    #[arg(value_parser = positive())]
    rounds: usize,
    /// Train the vectors on all threads, which is faster but gives another table each time
    #[arg(long)]
    parallel_training: bool,
    #[command(flatten)]
    embedding: EmbedOptions,
    #[command(flatten)]
    pub corpus: CorpusOptions,
}

impl KmeansRecipe {
    pub fn build(&self, observer: &Arc<dyn Observer>) -> Result<Table> {
        let key = self.corpus.key.key()?;
        let vectors = match &self.vectors {
            Some(path) => {
                let source = self.corpus.read.source(path).observed_by(observer.clone());
                Vectors::read(&source)?.with_key(key)
            }
            None => {
                let word2vec = self.embedding.word2vec().parallel(self.parallel_training);
                let corpus = self.corpus.corpus(observer)?;
                word2vec.observed_by(observer.clone()).fit(corpus, key)?
            }
        };
        self.kmeans().observed_by(observer.clone()).fit(vectors)
    }

    pub fn recorded(&self) -> Recorded {
        let mut options = self.kmeans().recorded();
        if self.vectors.is_none() {
            options.0.extend(self.embedding.word2vec().recorded().0);
        }
        options
    }

    fn kmeans(&self) -> KMeans {
        KMeans::new(self.clusters)
            .rounds(self.rounds)
            .hierarchy(self.hierarchy)
            .seed(self.embedding.seed)
    }
}
