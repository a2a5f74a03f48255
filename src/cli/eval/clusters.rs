//! `wordkin eval clusters`

use super::grid::{grid, percent, row};
use super::one_or_many;
use crate::config::options::ReadOptions;
use crate::corpus::Corpus;
use crate::eval::agreement::{Agreement, ClusterProfile, Lexicon, profiles};
use crate::eval::class_model::{Fit, Text};
use crate::eval::statistics::{pearson, spearman};
use crate::key::Tagset;
use crate::table::{Cut, Table};
use crate::transform::GranularityOptions;
use crate::{Locate, Result};
use rayon::prelude::*;
use serde::Serialize;
use serde_json::json;
use std::collections::BTreeMap;
use std::path::PathBuf;

/// Measure clusters: AMI and perplexity on a corpus, and agreement with a tagged one
///
/// Given three or more tables, such as the passes of an Exchange run, it also correlates AMI with the agreement.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  wordkin eval clusters news.kin --corpus news.txt --held-out more.txt\n  \
                        wordkin eval clusters passes/*.kin --corpus train.conllu --tagged train.conllu --threshold 5"
)]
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
    #[arg(long, default_value = "upos", value_parser = crate::config::options::choice::<Tagset>())]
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

#[derive(Serialize)]
struct Measures<'a> {
    table: String,
    clusters: usize,
    #[serde(flatten)]
    fit: Option<Fit>,
    #[serde(skip_serializing_if = "Option::is_none")]
    held_out: Option<Fit>,
    #[serde(flatten)]
    agreement: Option<Agreement>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    per_cluster: Vec<ClusterProfile<'a>>,
}

#[derive(Serialize)]
struct Correlation {
    pearson: f64,
    spearman: f64,
}

type Pick = fn(&Agreement) -> f64;
const CORRELATED: [(&str, Pick); 4] = [
    ("purity", |a| a.purity),
    ("adjusted_mi", |a| a.adjusted_mi),
    ("v_measure", |a| a.v_measure),
    ("many_to_one", |a| a.many_to_one),
];

impl Clusters {
    pub fn run(self, json: bool, app: &crate::cli::App) -> Result<String> {
        let tables = self
            .tables
            .iter()
            .map(|path| Table::open(path))
            .collect::<Result<Vec<_>>>()?;
        let key = tables[0].key();
        let cut = |(table, path): (_, &PathBuf)| {
            Table::key(table)
                .ensure_same(key)
                .and_then(|()| table.cut(self.granularity.get()))
                .at(path.as_path())
        };
        let cuts = tables
            .iter()
            .zip(&self.tables)
            .map(cut)
            .collect::<Result<Vec<Cut<'_>>>>()?;
        let count = |files: &[PathBuf]| {
            let corpus = Corpus::files(self.read.sources(files))
                .stream(self.stream)
                .observed_by(app.observer());
            (!files.is_empty())
                .then(|| Text::count(corpus, key))
                .transpose()
        };
        let (corpus, held_out) = (count(&self.corpus)?, count(&self.held_out)?);
        let lexicon = (!self.tagged.is_empty())
            .then(|| Lexicon::read(&self.read.sources(&self.tagged), key, Some(self.tagset)))
            .transpose()?;
        let describes = self.per_cluster || (corpus.is_none() && lexicon.is_none());

        let all = cuts.par_iter().zip(&self.tables).map(|(cut, path)| {
            let model = corpus
                .as_ref()
                .map(|text| text.clustered(cut.table(), self.min_count).model(cut));
            Ok(Measures {
                table: path.display().to_string(),
                clusters: cut.labels().len(),
                fit: model.as_ref().map(|model| model.own_fit()),
                held_out: model
                    .zip(held_out.as_ref())
                    .map(|(model, text)| model.fit(text)),
                agreement: lexicon
                    .as_ref()
                    .map(|lexicon| lexicon.agreement(cut, self.threshold))
                    .transpose()
                    .at(path.as_path())?,
                per_cluster: if describes {
                    profiles(cut, lexicon.as_ref(), self.threshold, 8)
                } else {
                    Vec::new()
                },
            })
        });
        let all: Vec<Measures<'_>> = all.collect::<Result<_>>()?;
        let correlations = correlations(&all);
        if json {
            return one_or_many(
                &all,
                "tables",
                if correlations.is_empty() {
                    json!({})
                } else {
                    json!({ "correlations": correlations })
                },
            );
        }
        let rows = correlations.iter().map(|(name, c)| {
            vec![
                (*name).to_owned(),
                format!("{:.4}", c.pearson),
                format!("{:.4}", c.spearman),
            ]
        });
        let mut parts = vec![
            overview(&all),
            grid(&["correlation with AMI", "Pearson", "Spearman"], rows),
        ];
        parts.extend(
            all.iter()
                .map(|measures| cluster_grid(&measures.per_cluster)),
        );
        Ok(parts.concat())
    }
}

fn correlations(all: &[Measures<'_>]) -> BTreeMap<&'static str, Correlation> {
    let (ami, agreements): (Vec<f64>, Vec<&Agreement>) = all
        .iter()
        .filter_map(|m| Some((m.fit.as_ref()?.ami, m.agreement.as_ref()?)))
        .unzip();
    let correlate = |(name, pick): (_, Pick)| {
        let other: Vec<f64> = agreements.iter().copied().map(pick).collect();
        (
            name,
            Correlation {
                pearson: pearson(&ami, &other),
                spearman: spearman(&ami, &other),
            },
        )
    };
    CORRELATED
        .into_iter()
        .filter(|_| ami.len() >= 3)
        .map(correlate)
        .collect()
}

/// A measure a line for one table, and a table a line for several.
fn overview(all: &[Measures<'_>]) -> String {
    let cells = |measures: &Measures<'_>| {
        let mut cells = vec![("clusters", measures.clusters.to_string())];
        if let Some(fit) = &measures.fit {
            cells.extend([
                ("AMI, bits", format!("{:.5}", fit.ami)),
                ("perplexity", format!("{:.2}", fit.perplexity)),
            ]);
        }
        if let Some(fit) = &measures.held_out {
            cells.extend([
                ("held-out AMI", format!("{:.5}", fit.ami)),
                ("held-out perplexity", format!("{:.2}", fit.perplexity)),
                ("unseen", percent(fit.unseen)),
            ]);
        }
        if let Some(a) = &measures.agreement {
            cells.extend([
                ("types", a.types.to_string()),
                ("tokens covered", percent(a.token_coverage)),
                ("purity", percent(a.purity)),
                ("baseline", percent(a.purity_baseline)),
                ("adjusted MI", format!("{:.4}", a.adjusted_mi)),
                ("V-measure", format!("{:.4}", a.v_measure)),
                ("many-to-one", percent(a.many_to_one)),
                ("token V-measure", format!("{:.4}", a.token_v_measure)),
                ("several tags", percent(a.polysemous)),
                ("strict purity", percent(a.strict_purity)),
                ("its upper bound", percent(a.strict_upper_bound)),
            ]);
        }
        cells
    };
    if let [only] = all {
        return grid(
            &["measure", &only.table],
            cells(only)
                .into_iter()
                .map(|(name, value)| vec![name.to_owned(), value]),
        );
    }
    let heading: Vec<&str> = ["table"]
        .into_iter()
        .chain(cells(&all[0]).into_iter().map(|(name, _)| name))
        .collect();
    grid(
        &heading,
        all.iter().map(|measures| {
            [measures.table.clone()]
                .into_iter()
                .chain(cells(measures).into_iter().map(|(_, value)| value))
                .collect()
        }),
    )
}

fn cluster_grid(clusters: &[ClusterProfile<'_>]) -> String {
    let line = |profile: &ClusterProfile<'_>| {
        let mut cells = row(profile.cluster, &[profile.types], &[]);
        let (tag, share) = profile
            .tags
            .first()
            .map(|&(tag, share)| (tag.to_owned(), percent(share)))
            .unwrap_or_default();
        cells.extend([
            profile.rare.map(percent).unwrap_or_default(),
            tag,
            share,
            profile.top_words.join(" "),
        ]);
        cells
    };
    grid(
        &[
            "cluster",
            "types",
            "rare",
            "majority tag",
            "share",
            "top words",
        ],
        clusters.iter().map(line),
    )
}
