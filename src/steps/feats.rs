//! The `feats` step: clusters as features.

use std::collections::BTreeSet;
use wordkin::error::listing;
use wordkin::table::{Granularity, Method};
use wordkin::transform::{
    Context, FeatureColumn, Lookup, Setup, Step, TableOptions, TableRef, Transform,
};
use wordkin::{Column, Error, Features, Result, Sentence, Table};

const DEFAULT_NAME: &str = "Cluster";
const DEFAULT_BITS: usize = 4;

/// Add each word's cluster as features: ClusterS and ClusterF, or ClusterWV from K-means
#[derive(Clone, Debug, clap::Args)]
pub struct Feats {
    #[command(flatten)]
    table: TableOptions,
    /// Prefix lengths. One gives ClusterS, and several give ClusterS4 and so on [default: 4]
    #[arg(long, value_name = "N,...", value_delimiter = ',')]
    bits: Vec<usize>,
    /// Cuts of the tree by merge order, which give ClusterK32 and so on
    #[arg(long, value_name = "N,...", value_delimiter = ',')]
    clusters: Vec<usize>,
    /// Whether to write the whole cluster too
    #[arg(long, default_value = "true", action = clap::ArgAction::Set)]
    full: bool,
    /// How the features' names begin
    #[arg(long, default_value = DEFAULT_NAME)]
    name: String,
    /// Whole names instead, one for each of bits, clusters and full, in that order
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    names: Vec<String>,
    /// Where to write [default: feats, or misc for UDPipe]
    #[arg(long)]
    column: Option<FeatureColumn>,
}

/// A feature's name, and its value for each cluster. With no values, it is only taken off words.
type Feature = (String, Vec<String>);

impl Feats {
    /// The default features of a table.
    pub fn new(table: impl Into<TableRef>) -> Self {
        Self {
            table: TableOptions::new(table),
            bits: Vec::new(),
            clusters: Vec::new(),
            full: true,
            name: DEFAULT_NAME.to_owned(),
            names: Vec::new(),
            column: None,
        }
    }

    /// Says whether an unknown key is tried again in plainer forms.
    pub fn fallback(mut self, fallback: bool) -> Self {
        self.table.fallback = fallback;
        self
    }

    /// Says whether a table that can guess the clusters of unknown words does so, as by default.
    pub fn guess(mut self, guess: bool) -> Self {
        self.table.guess = guess;
        self
    }

    /// Writes the prefixes of these lengths.
    pub fn bits(mut self, lengths: impl IntoIterator<Item = usize>) -> Self {
        self.bits = lengths.into_iter().collect();
        self
    }

    /// Writes the cuts of the tree that have these numbers of clusters.
    pub fn clusters(mut self, cuts: impl IntoIterator<Item = usize>) -> Self {
        self.clusters = cuts.into_iter().collect();
        self
    }

    /// Says whether the whole cluster is written too, as it is by default.
    pub fn full(self, full: bool) -> Self {
        Self { full, ..self }
    }

    /// Sets how the features' names begin.
    pub fn name(mut self, name: impl Into<String>) -> Self {
        self.name = name.into();
        self
    }

    /// Gives whole names, one for each prefix, each cut and the whole cluster, in that order.
    pub fn names(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.names = names.into_iter().map(Into::into).collect();
        self
    }

    /// Chooses the column, which is otherwise the one that the target parser wants.
    pub fn column(mut self, column: FeatureColumn) -> Self {
        self.column = Some(column);
        self
    }

    fn features(&self, table: &Table) -> Result<Vec<Feature>> {
        let is_kmeans = table.provenance().method == Method::Kmeans;
        let mut features = self.with_default_names(table, is_kmeans)?;
        if features.is_empty() {
            return Err(Error::options(
                "there is nothing to write; give bits=, clusters= or full=true",
            ));
        }
        if !self.names.is_empty() {
            self.rename(&mut features)?;
        } else if !table.has_paths() && !is_kmeans {
            // Flat classes have no prefix, so one left by an earlier run belongs to another table.
            features.push((format!("{}S", self.name), Vec::new()));
        }
        Ok(features)
    }

    fn with_default_names(&self, table: &Table, is_kmeans: bool) -> Result<Vec<Feature>> {
        let stem = &self.name;
        let is_unspecified = self.bits.is_empty() && self.clusters.is_empty();
        let lengths = if is_unspecified && table.has_paths() && !is_kmeans {
            &[DEFAULT_BITS][..]
        } else {
            &self.bits
        };
        let mut features = Vec::new();
        for &bits in lengths {
            let name = match lengths {
                [_] => format!("{stem}S"),
                _ => format!("{stem}S{bits}"),
            };
            features.push((name, table.labels_at(Granularity::Bits(bits))?));
        }
        for &clusters in &self.clusters {
            let labels = table.labels_at(Granularity::Clusters(clusters))?;
            features.push((format!("{stem}K{clusters}"), labels));
        }
        if self.full && is_kmeans {
            let numbers = (1..=table.cluster_count()).map(|number| number.to_string());
            features.push((format!("{stem}WV"), numbers.collect()));
        } else if self.full {
            features.push((format!("{stem}F"), table.labels_at(Granularity::Full)?));
        }
        Ok(features)
    }

    fn rename(&self, features: &mut [Feature]) -> Result<()> {
        if self.names.len() != features.len() {
            let defaults = listing(features.iter().map(|(name, _)| name));
            let message = format!("names= must give one for each of: {defaults}");
            return Err(Error::Options(message.into()));
        }
        for ((name, _), own) in features.iter_mut().zip(&self.names) {
            name.clone_from(own);
        }
        Ok(())
    }
}

impl Step for Feats {
    const NAME: &'static str = "feats";

    fn prepare(self, setup: &mut Setup<'_>) -> Result<Box<dyn Transform>> {
        let lookup = self.table.open(setup)?;
        let column = setup.feature_column(self.column);
        let features = self.features(lookup.table())?;
        setup.decided_by((column.name(), features.iter().collect::<BTreeSet<_>>()));

        let mut by_cluster = vec![Features::default(); lookup.table().cluster_count()];
        let mut unknown = Features::default();
        for (name, values) in features {
            setup.writes_feature(&name, column)?;
            unknown.insert(&name, None);
            for (cluster, features) in by_cluster.iter_mut().enumerate() {
                features.insert(&name, values.get(cluster).map(String::as_str));
            }
        }
        Ok(Box::new(Prepared {
            lookup,
            column,
            by_cluster,
            unknown,
        }))
    }
}

struct Prepared {
    lookup: Lookup,
    column: Column,
    by_cluster: Vec<Features>,
    /// These take an earlier run's features off a word that this table lacks.
    unknown: Features,
}

impl Transform for Prepared {
    fn apply(&self, sentence: &mut Sentence, context: &mut Context) -> Result<()> {
        let clusters = context.clusters(&self.lookup, sentence)?;
        sentence.set_all_features(self.column, |token| {
            clusters[token].map_or(&self.unknown, |cluster| &self.by_cluster[cluster as usize])
        });
        Ok(())
    }
}
