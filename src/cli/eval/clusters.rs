//! `wordkin eval clusters`

use super::cluster_text::to_text;
use super::{json, observed_sources};
use crate::cli::App;
use crate::config::options::{ReadOptions, choice};
use crate::eval::{ClusterScores, ClusterScoring, Correlations};
use crate::key::Tagset;
use crate::table::Granularity;
use crate::{Result, Table};
use serde::Serialize;
use std::path::PathBuf;

/// Measure clusters: AMI and perplexity on a corpus, and agreement with a tagged one
///
/// Given three or more tables with one key and cut, such as the passes of an Exchange run, it also
/// correlates AMI with the agreement.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  wordkin eval clusters news.kin --corpus news.txt --held-out more.txt
  wordkin eval clusters plain.kin spelling.kin --clusters 64,512 --tagged dev.conllu --train train.conllu
  wordkin eval clusters passes/*.kin --corpus train.conllu --tagged train.conllu --threshold 5")]
pub struct Clusters {
    /// The tables, whose keys may differ
    #[arg(value_name = "TABLE", required = true)]
    tables: Vec<PathBuf>,
    /// Text, treebanks or count files to measure AMI and perplexity on
    #[arg(long, value_name = "FILE", num_args = 1..)]
    corpus: Vec<PathBuf>,
    /// Other text, to be predicted by the model of --corpus
    #[arg(long, value_name = "FILE", num_args = 1.., requires = "corpus")]
    held_out: Vec<PathBuf>,
    /// Pool the words that are rarer than this in --corpus with those that the table lacks
    #[arg(long, value_name = "N", default_value_t = 1)]
    min_count: u64,
    /// Ignore line ends, which otherwise are a class
    #[arg(long)]
    stream: bool,
    /// Treebanks whose tags the clusters are compared with
    #[arg(long, value_name = "FILE", num_args = 1.., alias = "treebank")]
    tagged: Vec<PathBuf>,
    /// Take each cluster's tag from these treebanks, in the measures for common, rare and unseen
    /// words
    #[arg(long, value_name = "FILE", num_args = 1.., requires = "tagged")]
    train: Vec<PathBuf>,
    /// A word is rare if the table's corpus had it at most this often
    #[arg(long, value_name = "N", default_value_t = ClusterScoring::DEFAULT_RARE)]
    rare: u64,
    /// Which tags
    #[arg(long, default_value_t, value_parser = choice::<Tagset>())]
    tagset: Tagset,
    /// Compare only words that are this frequent in --tagged
    #[arg(long, value_name = "N", default_value_t = 1)]
    threshold: u64,
    /// Describe each cluster too, as is done anyway with neither --corpus nor --tagged
    #[arg(long)]
    per_cluster: bool,
    /// Measure the prefixes of these lengths
    #[arg(long, value_name = "N,...", value_delimiter = ',')]
    bits: Vec<usize>,
    /// Measure the cuts of the tree that have these numbers of clusters
    #[arg(long, value_name = "N,...", value_delimiter = ',')]
    clusters: Vec<usize>,
    #[command(flatten)]
    read: ReadOptions,
}

/// The results of one cut of a table, under the name of its file.
#[derive(Serialize)]
pub(super) struct Measured {
    pub table: String,
    /// The flags of the table's key.
    pub key: String,
    /// The option with which a step makes this cut, unless it is the whole table.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cut: Option<String>,
    #[serde(flatten)]
    pub scores: ClusterScores,
}

impl Clusters {
    pub fn run(self, as_json: bool, app: &App) -> Result<String> {
        let tables: Vec<Table> = self.tables.iter().map(Table::open).collect::<Result<_>>()?;
        let scores = self.scoring(app).score(&tables)?;
        let correlations = Correlations::of(&scores);
        let mut measured = Vec::new();
        let cuts_per_table = scores.len() / tables.len();
        for (index, scores) in scores.into_iter().enumerate() {
            measured.push(Measured {
                table: self.tables[index / cuts_per_table].display().to_string(),
                key: scores.key.to_string(),
                cut: as_option(scores.granularity),
                scores,
            });
        }
        if as_json {
            to_json(&measured, correlations)
        } else {
            Ok(to_text(&measured, correlations))
        }
    }

    fn scoring(&self, app: &App) -> ClusterScoring {
        let sources = |paths| observed_sources(paths, &self.read, app);
        let prefixes = self.bits.iter().copied().map(Granularity::Bits);
        let cuts = self.clusters.iter().copied().map(Granularity::Clusters);
        ClusterScoring::new()
            .cuts(prefixes.chain(cuts))
            .corpus(sources(&self.corpus))
            .held_out(sources(&self.held_out))
            .min_count(self.min_count)
            .stream(self.stream)
            .tagged(sources(&self.tagged))
            .train(sources(&self.train))
            .rare(self.rare)
            .tagset(self.tagset)
            .threshold(self.threshold)
            .per_cluster(self.per_cluster)
            .observed_by(app.observer())
    }
}

fn as_option(granularity: Granularity) -> Option<String> {
    match granularity {
        Granularity::Full => None,
        Granularity::Bits(bits) => Some(format!("bits={bits}")),
        Granularity::Clusters(clusters) => Some(format!("clusters={clusters}")),
    }
}

fn to_json(tables: &[Measured], correlations: Option<Correlations>) -> Result<String> {
    let mut fields = json::one_or_many(tables, "tables");
    if let Some(correlations) = correlations {
        fields.insert("correlations".to_owned(), serde_json::json!(correlations));
    }
    json::pretty(&fields)
}
