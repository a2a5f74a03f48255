//! `wordkin eval clusters`

use super::grid::{Row, grid, percent, row};
use super::{json, observed_sources};
use crate::cli::App;
use crate::config::options::{ReadOptions, choice};
use crate::eval::{ClusterProfile, ClusterScores, ClusterScoring, Correlations};
use crate::key::Tagset;
use crate::transform::GranularityOptions;
use crate::{Result, Table};
use serde::Serialize;
use std::path::PathBuf;

/// Measure clusters: AMI and perplexity on a corpus, and agreement with a tagged one
///
/// Given three or more tables, such as the passes of an Exchange run, it also correlates AMI with
/// the agreement.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  wordkin eval clusters news.kin --corpus news.txt --held-out more.txt
  wordkin eval clusters passes/*.kin --corpus train.conllu --tagged train.conllu --threshold 5")]
pub struct Clusters {
    /// Tables with the same key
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
    /// Which tags
    #[arg(long, default_value_t, value_parser = choice::<Tagset>())]
    tagset: Tagset,
    /// Compare only words that are this frequent in --tagged
    #[arg(long, value_name = "N", default_value_t = 1)]
    threshold: u64,
    /// Describe each cluster too, as is done anyway with neither --corpus nor --tagged
    #[arg(long)]
    per_cluster: bool,
    #[command(flatten)]
    granularity: GranularityOptions,
    #[command(flatten)]
    read: ReadOptions,
}

/// The results of one table, under the name of its file.
#[derive(Serialize)]
struct Measured {
    table: String,
    #[serde(flatten)]
    scores: ClusterScores,
}

impl Clusters {
    pub fn run(self, as_json: bool, app: &App) -> Result<String> {
        let tables: Vec<Table> = self.tables.iter().map(Table::open).collect::<Result<_>>()?;
        let scores = self.scoring(app).score(&tables)?;
        let correlations = Correlations::of(&scores);
        let mut measured = Vec::new();
        for (path, scores) in self.tables.iter().zip(scores) {
            let table = path.display().to_string();
            measured.push(Measured { table, scores });
        }
        if as_json {
            to_json(&measured, correlations)
        } else {
            Ok(to_text(&measured, correlations))
        }
    }

    fn scoring(&self, app: &App) -> ClusterScoring {
        let sources = |paths| observed_sources(paths, &self.read, app);
        ClusterScoring::new()
            .granularity(self.granularity.get())
            .corpus(sources(&self.corpus))
            .held_out(sources(&self.held_out))
            .min_count(self.min_count)
            .stream(self.stream)
            .tagged(sources(&self.tagged))
            .tagset(self.tagset)
            .threshold(self.threshold)
            .per_cluster(self.per_cluster)
            .observed_by(app.observer())
    }
}

fn to_json(tables: &[Measured], correlations: Option<Correlations>) -> Result<String> {
    let mut fields = json::one_or_many(tables, "tables");
    if let Some(correlations) = correlations {
        fields.insert("correlations".to_owned(), serde_json::json!(correlations));
    }
    json::pretty(&fields)
}

fn to_text(tables: &[Measured], correlations: Option<Correlations>) -> String {
    let mut text = match tables {
        [only] => line_per_measure(only),
        _ => line_per_table(tables),
    };
    if let Some(correlations) = correlations {
        text += &correlation_grid(&correlations);
    }
    for measured in tables {
        text += &cluster_grid(&measured.scores.per_cluster);
    }
    text
}

fn line_per_measure(measured: &Measured) -> String {
    let rows = measures(&measured.scores)
        .into_iter()
        .map(|(name, value)| vec![name.to_owned(), value]);
    grid(&["measure", &measured.table], rows)
}

fn line_per_table(tables: &[Measured]) -> String {
    let mut heading = vec!["table"];
    // All tables were measured on the same inputs, and so have the same measures.
    if let Some(first) = tables.first() {
        heading.extend(measures(&first.scores).into_iter().map(|(name, _)| name));
    }
    let rows = tables.iter().map(|measured| {
        let mut cells = vec![measured.table.clone()];
        for (_, value) in measures(&measured.scores) {
            cells.push(value);
        }
        cells
    });
    grid(&heading, rows)
}

/// The name and the value of each measure that was taken.
fn measures(scores: &ClusterScores) -> Vec<(&'static str, String)> {
    let mut measures = vec![("clusters", scores.clusters.to_string())];
    if let Some(fit) = &scores.fit {
        measures.extend([
            ("AMI, bits", format!("{:.5}", fit.ami)),
            ("perplexity", format!("{:.2}", fit.perplexity)),
        ]);
    }
    if let Some(fit) = &scores.held_out {
        measures.extend([
            ("held-out AMI", format!("{:.5}", fit.ami)),
            ("held-out perplexity", format!("{:.2}", fit.perplexity)),
            ("unseen", percent(fit.unseen)),
        ]);
    }
    if let Some(agreement) = &scores.agreement {
        measures.extend([
            ("types", agreement.types.to_string()),
            ("tokens covered", percent(agreement.token_coverage)),
            ("purity", percent(agreement.purity)),
            ("baseline", percent(agreement.purity_baseline)),
            ("adjusted MI", four_decimals(agreement.adjusted_mi)),
            ("V-measure", four_decimals(agreement.v_measure)),
            ("many-to-one", percent(agreement.many_to_one)),
            ("token V-measure", four_decimals(agreement.token_v_measure)),
            ("several tags", percent(agreement.polysemous)),
            ("strict purity", percent(agreement.strict_purity)),
            ("its upper bound", percent(agreement.strict_upper_bound)),
        ]);
    }
    measures
}

fn correlation_grid(correlations: &Correlations) -> String {
    let named = [
        ("adjusted_mi", correlations.adjusted_mi),
        ("many_to_one", correlations.many_to_one),
        ("purity", correlations.purity),
        ("v_measure", correlations.v_measure),
    ];
    let rows = named.map(|(name, correlation)| {
        vec![
            name.to_owned(),
            four_decimals(correlation.pearson),
            four_decimals(correlation.spearman),
        ]
    });
    grid(&["correlation with AMI", "Pearson", "Spearman"], rows)
}

fn cluster_grid(clusters: &[ClusterProfile]) -> String {
    let heading = [
        "cluster",
        "types",
        "rare",
        "majority tag",
        "share",
        "top words",
    ];
    grid(&heading, clusters.iter().map(cluster_row))
}

fn cluster_row(profile: &ClusterProfile) -> Row {
    let mut cells = row(&profile.cluster, &[profile.types], &[]);
    cells.push(profile.rare.map(percent).unwrap_or_default());
    match profile.tags.first() {
        Some(majority) => cells.extend([majority.tag.clone(), percent(majority.share)]),
        None => cells.extend([String::new(), String::new()]),
    }
    cells.push(profile.top_words.join(" "));
    cells
}

fn four_decimals(value: f64) -> String {
    format!("{value:.4}")
}
