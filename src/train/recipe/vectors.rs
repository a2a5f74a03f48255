//! The recipe that clusters word vectors.

use super::{Described, at_most, described};
use crate::Result;
use crate::corpus::Corpus;
use crate::io::Source;
use crate::settings::positive;
use crate::table::{Clustering, Labels, Method, Provenance};
use crate::train::brown::number_by_first_word;
use crate::train::{EmbedOptions, kmeans};
use crate::vectors::Vectors;
use std::path::PathBuf;

/// The recipe of a K-means table.
#[derive(Clone, Debug, clap::Args)]
#[command(about = None, long_about = None)]
pub struct KmeansRecipe {
    /// The number of clusters
    #[arg(short = 'k', long, value_name = "N", default_value_t = 500, value_parser = positive::<usize>())]
    pub clusters: usize,
    /// Cluster these vectors instead of training any; the key options then say how their words were made
    #[arg(long, value_name = "FILE", conflicts_with_all = ["corpus", "model", "dim", "window", "negative", "sample", "epochs", "alpha", "parallel_training"])]
    pub vectors: Option<PathBuf>,
    /// Also build a tree over the clusters, so that they have bit-strings
    #[arg(long)]
    pub hierarchy: bool,
    /// How often every word is compared with every centroid
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = positive::<usize>())]
    pub rounds: usize,
    /// Train the vectors on all threads, which is faster but gives another table each time
    #[arg(long)]
    pub parallel_training: bool,
    /// How to train the vectors.
    #[command(flatten)]
    pub embedding: EmbedOptions,
    /// Texts or treebanks.
    #[command(flatten)]
    pub corpus: Corpus,
}

impl KmeansRecipe {
    pub(super) fn described(&self) -> Described {
        let EmbedOptions {
            model,
            dim,
            window,
            negative,
            sample,
            epochs,
            alpha,
            min_count,
            seed,
        } = &self.embedding;
        let mut options = described([
            ("clusters", Some(&self.clusters)),
            ("rounds", Some(&self.rounds)),
            ("seed", Some(seed)),
            ("hierarchy", self.hierarchy.then_some(&true)),
        ]);
        if self.vectors.is_none() {
            options.extend(described([
                ("model", Some(&format!("{model:?}").to_lowercase())),
                ("dim", Some(dim)),
                ("window", Some(window)),
                ("negative", Some(negative)),
                ("sample", Some(sample)),
                ("epochs", Some(epochs)),
                ("alpha", alpha.as_ref().map(|value| value as _)),
                ("min-count", Some(min_count)),
            ]));
        }
        options
    }

    pub(super) fn cluster(&self) -> Result<Clustering> {
        let key = self.corpus.key.key()?;
        let (mut vectors, mut counts) = match &self.vectors {
            Some(path) => (
                Vectors::read(&Source::new(path, self.corpus.read.encoding))?.conformed_to(&key),
                Vec::new(),
            ),
            None => self.embedding.embed(
                &self.corpus,
                if self.parallel_training {
                    rayon::current_num_threads()
                } else {
                    1
                },
            )?,
        };
        let provenance = Provenance {
            method: Method::Kmeans,
            key,
            options: self.described(),
            source: vectors.digest(),
        };
        vectors.normalise();
        let Vectors {
            words,
            dimensions,
            rows,
        } = vectors;
        counts.resize(words.len(), 0);
        let count = at_most(self.clusters, words.len());
        kmeans::ensure_fits(words.len(), dimensions, count)?;
        if self.hierarchy {
            kmeans::ensure_tree_fits(count, dimensions)?;
        }
        let (clusters, _) = number_by_first_word(
            &kmeans::cluster(&rows, dimensions, count, self.rounds, self.embedding.seed),
            count,
        );
        let labels = if self.hierarchy {
            Labels::Tree(kmeans::merge_order(&rows, &clusters, count))
        } else {
            Labels::numbered(count)
        };
        Ok(Clustering {
            provenance,
            words,
            counts,
            clusters,
            labels,
        })
    }
}
