//! The recipes that cluster by bigram counts.

use super::{Described, at_most, described};
use crate::corpus::{Corpus, Vocabulary};
use crate::counts::Counts;
use crate::io::{Files, Output};
use crate::settings::positive;
use crate::table::{Clustering, Labels, Method, Provenance, Table};
use crate::train::brown::{self, Hierarchy};
use crate::train::class_bigrams::ClassBigrams;
use crate::train::exchange::{self, ExchangeOptions, Pass};
use crate::train::graph::Graph;
use crate::{Locate, Result, invalid};
use std::path::{Path, PathBuf};

const DEFAULT_CLUSTERS: usize = 800;

/// The recipe of a Brown table.
#[derive(Clone, Debug, clap::Args)]
#[command(about = None, long_about = None)]
pub struct BrownRecipe {
    /// The number of clusters [default: 800]
    #[arg(short = 'k', long, value_name = "N", value_parser = positive::<usize>())]
    pub clusters: Option<usize>,
    /// Leave rarer words out of the table
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub min_count: u64,
    /// As wcluster does: let bigrams cross line ends, and drop those with rare words
    #[arg(long)]
    pub stream: bool,
    /// The seed of Exchange; Brown clustering uses no chance
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub seed: u64,
    /// Texts, treebanks or count files.
    #[command(flatten)]
    pub corpus: Corpus,
}

/// The recipe of an Exchange table.
#[derive(Clone, Debug, clap::Args)]
#[command(about = None, long_about = None)]
pub struct ExchangeRecipe {
    /// How to search.
    #[command(flatten)]
    pub search: ExchangeOptions,
    /// Start from this table's clusters, and by default keep their number; add --greedy to stay near them
    #[arg(long, value_name = "TABLE")]
    pub init: Option<PathBuf>,
    /// Write each pass's number, AMI in bits and count of moves to this file
    #[arg(long, value_name = "FILE")]
    pub log: Option<PathBuf>,
    /// Keep the clustering after each pass in this folder, as pass-001.kin and so on
    #[arg(long, value_name = "FOLDER")]
    pub keep_passes: Option<PathBuf>,
    /// What Exchange shares with Brown clustering.
    #[command(flatten, next_help_heading = None)]
    pub base: BrownRecipe,
}

/// A corpus that is counted and ready to cluster.
struct Prepared {
    graph: Graph,
    clusters: usize,
    vocabulary: Vocabulary,
    provenance: Provenance,
}

impl Prepared {
    fn into_clustering(self, Hierarchy { clusters, merges }: Hierarchy) -> Clustering {
        let Self {
            vocabulary: Vocabulary { words, counts },
            provenance,
            ..
        } = self;
        Clustering {
            provenance,
            words,
            counts,
            clusters,
            labels: Labels::Tree(merges),
        }
    }

    /// Each word's cluster in `table`, numbered from 0 with no gaps.
    fn start_from(&self, table: &Table) -> Result<Vec<Option<u32>>> {
        table
            .key()
            .ensure_same(&self.provenance.key, "the corpus is read with")?;
        let (mut numbers, mut unused) = (vec![None; table.cluster_count()], 0..);
        let mut number = |cluster: u32| {
            *numbers[cluster as usize].get_or_insert_with(|| unused.next().unwrap_or_default())
        };
        let start = self
            .vocabulary
            .words
            .iter()
            .map(|word| table.cluster(word).map(&mut number))
            .collect();
        match unused.start as usize {
            0 => Err(invalid!(
                "the table has none of the corpus's words; start from another"
            )),
            used if used > self.clusters => Err(crate::Error::options(&format!(
                "the table has {used} clusters; give [clusters={used}] or more"
            ))),
            _ => Ok(start),
        }
    }

    fn table_after(&self, pass: &Pass<'_>) -> Result<Table> {
        let (Vocabulary { words, counts }, mut provenance) =
            (self.vocabulary.clone(), self.provenance.clone());
        provenance
            .options
            .insert("pass".to_owned(), pass.number.to_string());
        Table::new(&Clustering {
            provenance,
            words,
            counts,
            clusters: pass.clusters(),
            labels: Labels::numbered(self.clusters),
        })
    }
}

impl BrownRecipe {
    pub(super) fn described(&self) -> Described {
        described([
            ("clusters", Some(&self.clusters.unwrap_or(DEFAULT_CLUSTERS))),
            ("min-count", Some(&self.min_count)),
            ("stream", Some(&self.stream)),
        ])
    }

    pub(super) fn cluster(&self) -> Result<Clustering> {
        let prepared = self.prepare(Method::Brown, DEFAULT_CLUSTERS, self.described())?;
        let hierarchy = brown::cluster(&prepared.graph, prepared.clusters);
        Ok(prepared.into_clustering(hierarchy))
    }

    fn prepare(
        &self,
        method: Method,
        default_clusters: usize,
        mut options: Described,
    ) -> Result<Prepared> {
        let clusters = self.clusters.unwrap_or(default_clusters);
        ClassBigrams::ensure_fits(clusters)?;
        let counts = Counts::of(&self.corpus, self.stream)?;
        let vocabulary = counts.vocabulary().frequent(self.min_count)?;
        counts.ensure_has_bigrams()?;
        counts.key().ensure_used(&counts.vocabulary().words)?;
        options.insert("stream".to_owned(), counts.is_stream().to_string());
        let provenance = Provenance {
            method,
            key: counts.key().clone(),
            options,
            source: counts.digest(),
        };
        let words = vocabulary.words.len();
        let graph = Graph::new(counts, words);
        let clusters = at_most(clusters, words);
        // The first check spared the counting, and this one knows how much memory the corpus has left.
        ClassBigrams::ensure_fits(clusters)?;
        Ok(Prepared {
            graph,
            clusters,
            vocabulary,
            provenance,
        })
    }
}

impl ExchangeRecipe {
    pub(super) fn described(&self) -> Described {
        let ExchangeOptions {
            passes,
            temperature,
            greedy,
            stochastic,
        } = &self.search;
        let mut options = self.base.described();
        if self.init.is_some() && self.base.clusters.is_none() {
            options.remove("clusters");
        }
        options.extend(described([
            ("seed", Some(&self.base.seed)),
            ("passes", passes.as_ref().map(|value| value as _)),
            ("temperature", temperature.as_ref().map(|value| value as _)),
            ("stochastic", stochastic.as_ref().map(|value| value as _)),
            ("greedy", greedy.then_some(&true)),
            ("init", self.init.is_some().then_some(&true)),
        ]));
        options
    }

    /// The clusters, and the log if one is wanted.
    pub(super) fn cluster(&self, files: &mut Files) -> Result<(Clustering, Option<Output>)> {
        let init = self
            .init
            .as_deref()
            .map(|path| Ok::<_, crate::Error>((Table::open(path)?, path)))
            .transpose()?;
        if let Some(folder) = self
            .keep_passes
            .as_deref()
            .filter(|folder| has_passes(folder))
        {
            return Err(invalid!(
                "this folder has the passes of an earlier run; empty it, or name another"
            )
            .at(folder));
        }
        let mut log = self
            .log
            .as_deref()
            .map(|path| files.create(Some(path)))
            .transpose()?;
        log.iter_mut()
            .try_for_each(|log| log.write("pass\tami\tmoves\n"))?;
        let clusters = init
            .as_ref()
            .map_or(DEFAULT_CLUSTERS, |(table, _)| table.cluster_count());
        let prepared = self
            .base
            .prepare(Method::Exchange, clusters, self.described())?;
        let start = init
            .map(|(table, path)| prepared.start_from(&table).at(path))
            .transpose()?;
        let after_pass = |pass: &Pass<'_>| {
            log.iter_mut().try_for_each(|log| {
                writeln!(log, "{}\t{:.9}\t{}", pass.number, pass.ami(), pass.moves)
            })?;
            let Some(folder) = self.keep_passes.as_deref() else {
                return Ok(());
            };
            std::fs::create_dir_all(folder).at(folder)?;
            let mut output =
                files.create_unnamed(&folder.join(format!("pass-{:03}.kin", pass.number)), &[])?;
            prepared.table_after(pass)?.write(&mut output)?;
            output.commit()
        };
        let hierarchy = exchange::cluster(
            &prepared.graph,
            prepared.clusters,
            start.as_deref(),
            (&self.search, self.base.seed),
            after_pass,
        )?;
        Ok((prepared.into_clustering(hierarchy), log))
    }
}

fn has_passes(folder: &Path) -> bool {
    let is_pass = |name: &str| name.starts_with("pass-") && name.ends_with(".kin");
    let mut entries = folder.read_dir().into_iter().flatten().flatten();
    entries.any(|entry| is_pass(&entry.file_name().to_string_lossy()))
}
