//! Options that several steps share, and that a plugin can flatten into its own.

use super::{Lookup, Setup, TableRef};
use crate::table::Granularity;
use crate::{Result, Value};

/// The columns that hold `Name=value` items.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum FeatureColumn {
    /// FEATS.
    Feats,
    /// MISC.
    Misc,
}

/// Which table a step uses.
#[derive(Clone, Debug, clap::Args)]
#[command(about = None, long_about = None)]
pub struct TableOptions {
    /// A table's file, or its name in the configuration
    #[arg(long)]
    pub table: TableRef,
    /// Try an unknown key again without its tag or morphology, and then in lower case
    #[arg(long)]
    pub fallback: bool,
    /// Whether a table that was built with --spelling guesses the clusters of unknown words
    #[arg(long, default_value = "true", action = clap::ArgAction::Set)]
    pub guess: bool,
}

impl TableOptions {
    /// A table with no fall-back, which guesses if it can.
    pub fn new(table: impl Into<TableRef>) -> Self {
        Self {
            table: table.into(),
            fallback: false,
            guess: true,
        }
    }

    /// Opens the table.
    pub fn open(&self, setup: &mut Setup<'_>) -> Result<Lookup> {
        setup.lookup_with(self)
    }
}

/// A granularity as the user asks for it.
#[derive(Clone, Debug, clap::Args)]
#[command(about = None, long_about = None)]
pub struct GranularityOptions {
    /// Use only this many bits of each path
    #[arg(long, value_name = "N")]
    bits: Option<usize>,
    /// Cut the tree to this many clusters, by merge order
    #[arg(long, value_name = "N", conflicts_with = "bits")]
    clusters: Option<usize>,
}

impl GranularityOptions {
    /// The granularity.
    pub fn get(&self) -> Granularity {
        match (self.bits, self.clusters) {
            (Some(bits), _) => Granularity::Bits(bits),
            (None, Some(clusters)) => Granularity::Clusters(clusters),
            (None, None) => Granularity::Full,
        }
    }
}

impl From<Granularity> for GranularityOptions {
    fn from(granularity: Granularity) -> Self {
        let (bits, clusters) = match granularity {
            Granularity::Full => (None, None),
            Granularity::Bits(bits) => (Some(bits), None),
            Granularity::Clusters(clusters) => (None, Some(clusters)),
        };
        Self { bits, clusters }
    }
}

/// Which table a step uses, and how finely, where it writes one label a token.
#[derive(Clone, Debug, clap::Args)]
#[command(about = None, long_about = None)]
pub struct LabelOptions {
    /// The table.
    #[command(flatten)]
    pub table: TableOptions,
    /// How finely it is used.
    #[command(flatten)]
    pub granularity: GranularityOptions,
}

impl LabelOptions {
    /// A table's own clusters, with no fall-back.
    pub fn new(table: impl Into<TableRef>) -> Self {
        Self {
            table: TableOptions::new(table),
            granularity: Granularity::Full.into(),
        }
    }

    /// Opens the table, and returns it with each cluster's label.
    pub fn open(&self, setup: &mut Setup<'_>) -> Result<(Lookup, Vec<Value>)> {
        let lookup = self.table.open(setup)?;
        let labels = lookup.table().labels_at(self.granularity.get())?;
        Ok((lookup, labels.into_iter().map(Value::from).collect()))
    }
}
