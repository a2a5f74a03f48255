//! The `feats` step: clusters as features.

use super::{Context, FeatureColumn, Lookup, Setup, TableOptions, Transform};
use crate::error::listing;
use crate::table::{Granularity, Method, Table};
use crate::{Column, Features, Result, Sentence, invalid};
use std::collections::BTreeSet;

/// Add each known word's cluster as features: ClusterS and ClusterF, or ClusterWV from K-means
#[derive(clap::Args)]
pub struct Options {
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
    #[arg(long, default_value = "Cluster")]
    name: String,
    /// Whole names instead, one for each of bits, clusters and full, in that order
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    names: Vec<String>,
    /// Where to write [default: feats, or misc for UDPipe]
    #[arg(long)]
    column: Option<FeatureColumn>,
}

impl Options {
    /// Each feature's name, and its value for each cluster.
    fn features(&self, table: &Table) -> Result<Vec<(String, Vec<String>)>> {
        let is_kmeans = table.provenance().method == Method::Kmeans;
        let by_default =
            self.bits.is_empty() && self.clusters.is_empty() && table.has_paths() && !is_kmeans;
        let lengths = if by_default { &[4][..] } else { &self.bits };
        let (stem, mut features) = (&self.name, Vec::new());
        for &bits in lengths {
            let name = if lengths.len() == 1 {
                format!("{stem}S")
            } else {
                format!("{stem}S{bits}")
            };
            features.push((name, table.labels_at(Granularity::Bits(bits))?));
        }
        for &clusters in &self.clusters {
            features.push((
                format!("{stem}K{clusters}"),
                table.labels_at(Granularity::Clusters(clusters))?,
            ));
        }
        if self.full && is_kmeans {
            features.push((
                format!("{stem}WV"),
                (1..=table.cluster_count()).map(|n| n.to_string()).collect(),
            ));
        } else if self.full {
            features.push((format!("{stem}F"), table.labels_at(Granularity::Full)?));
        }
        if features.is_empty() {
            return Err(invalid!(
                "there is nothing to write; give bits=, clusters= or full=true"
            ));
        } else if !self.names.is_empty() && self.names.len() != features.len() {
            return Err(invalid!(
                "names= must give one for each of: {}",
                listing(features.iter().map(|f| &f.0))
            ));
        }
        features
            .iter_mut()
            .zip(&self.names)
            .for_each(|((name, _), own)| name.clone_from(own));
        // Flat classes have no prefix, so one left by an earlier run would belong to another table.
        if !table.has_paths() && !is_kmeans && self.names.is_empty() {
            features.push((format!("{stem}S"), Vec::new()));
        }
        Ok(features)
    }
}

pub struct Feats {
    lookup: Lookup,
    column: Column,
    by_cluster: Vec<Features>,
    /// Takes an earlier run's features off a word that this table lacks.
    unknown: Features,
}

impl Feats {
    pub fn new(options: Options, setup: &mut Setup<'_>) -> Result<Self> {
        let lookup = setup.lookup(&options.table.table, options.table.fallback)?;
        let column = setup.feature_column(options.column);
        let mut by_cluster = vec![Features::default(); lookup.table().cluster_count()];
        let mut unknown = Features::default();
        let features = options.features(lookup.table())?;
        setup.decided_by((column.name(), features.iter().collect::<BTreeSet<_>>()));
        for (name, values) in features {
            setup.writes_feature(&name, column)?;
            unknown.insert(&name, None);
            for (cluster, features) in by_cluster.iter_mut().enumerate() {
                features.insert(&name, values.get(cluster).map(String::as_str));
            }
        }
        Ok(Self {
            lookup,
            column,
            by_cluster,
            unknown,
        })
    }
}

impl Transform for Feats {
    fn apply(&self, sentence: &mut Sentence, context: &mut Context) -> Result<()> {
        let clusters = context.clusters(&self.lookup, sentence)?;
        sentence.set_all_features(self.column, |token| {
            clusters[token].map_or(&self.unknown, |cluster| &self.by_cluster[cluster as usize])
        });
        Ok(())
    }
}
