//! Recipes: everything that decides a table, from the command line or from `build = { ... }`.

use super::brown::{self, Hierarchy};
use super::class_bigrams::ClassBigrams;
use super::exchange::{self, ExchangeOptions};
use super::graph::Graph;
use crate::corpus::{Corpus, Vocabulary};
use crate::counts::Counts;
use crate::io::Output;
use crate::settings::Settings;
use crate::table::{Clustering, Labels, Method, Provenance, Table};
use crate::{Error, Locate, Result, invalid, progress};
use clap::builder::RangedU64ValueParser;
use std::collections::BTreeMap;
use std::path::PathBuf;

/// A method with its inputs and options.
#[derive(Clone, Debug, clap::Subcommand, serde::Deserialize)]
#[serde(try_from = "Settings")]
pub enum Recipe {
    /// Exact Brown clustering
    #[command(after_help = "Example:\n  wordkin build brown news.txt.gz -k 800 --min-count 5 -o news.kin")]
    Brown(BrownRecipe),
    /// Annealed Exchange clustering, with a tree over its classes
    #[command(after_help = "Example:\n  wordkin build exchange news.txt.gz -k 256 --lowercase -o news.kin")]
    Exchange(ExchangeRecipe),
}

/// What Brown and Exchange clustering share.
#[derive(Clone, Debug, clap::Args)]
#[command(about = None, long_about = None)]
pub struct BigramOptions {
    /// The number of clusters
    #[arg(short = 'k', long, value_name = "N", default_value_t = 800, value_parser = positive::<usize>())]
    pub clusters: usize,
    /// Leave rarer words out of the table
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub min_count: u64,
    /// As wcluster does: let bigrams cross line ends, and drop those with rare words
    #[arg(long)]
    pub stream: bool,
    /// The seed of Exchange; Brown clustering uses no chance
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub seed: u64,
}

/// The recipe of a Brown table.
#[derive(Clone, Debug, clap::Args)]
pub struct BrownRecipe {
    /// The size of the table, and how bigrams are counted.
    #[command(flatten)]
    pub options: BigramOptions,
    /// Texts, treebanks or count files.
    #[command(flatten)]
    pub corpus: Corpus,
}

/// The recipe of an Exchange table.
#[derive(Clone, Debug, clap::Args)]
pub struct ExchangeRecipe {
    /// The size of the table, and how bigrams are counted.
    #[command(flatten)]
    pub options: BigramOptions,
    /// How to search.
    #[command(flatten)]
    pub search: ExchangeOptions,
    /// Start from this table's clusters; add --greedy to stay near them
    #[arg(long, value_name = "TABLE")]
    pub init: Option<PathBuf>,
    /// Write each pass's number, AMI in bits and count of moves to this file
    #[arg(long, value_name = "FILE")]
    pub log: Option<PathBuf>,
    /// Keep the clustering after each pass in this folder, as pass-001.kin and so on
    #[arg(long, value_name = "FOLDER")]
    pub keep_passes: Option<PathBuf>,
    /// Texts, treebanks or count files.
    #[command(flatten)]
    pub corpus: Corpus,
}

pub(crate) fn positive<T: TryFrom<u64> + Clone + Send + Sync + 'static>() -> RangedU64ValueParser<T> {
    RangedU64ValueParser::new().range(1..=u64::from(u32::MAX))
}

pub(crate) fn fraction(text: &str) -> Result<f64> {
    text.parse()
        .ok()
        .filter(|x| (0.0..=1.0).contains(x))
        .ok_or_else(|| invalid!("expected a number from 0 to 1"))
}

impl TryFrom<Settings> for Recipe {
    type Error = Error;

    fn try_from(mut settings: Settings) -> Result<Self> {
        match settings.take("method").pop().as_deref() {
            Some("brown") => settings.parse().map(Self::Brown),
            Some("exchange") => settings.parse().map(Self::Exchange),
            _ => Err(invalid!("a recipe needs method = \"brown\", \"exchange\" or \"kmeans\"")),
        }
    }
}

impl Recipe {
    /// Reads the inputs and clusters them.
    pub fn build(&self) -> Result<Table> {
        let (vocabulary, provenance, hierarchy) = match self {
            Self::Brown(BrownRecipe { options, corpus }) => {
                let Prepared { graph, clusters, vocabulary, provenance } = self.prepare(options, corpus)?;
                (vocabulary, provenance, brown::cluster(&graph, clusters))
            }
            Self::Exchange(recipe) => {
                let init = recipe.init.as_deref().map(Table::open).transpose()?;
                let prepared = self.prepare(&recipe.options, &recipe.corpus)?;
                let hierarchy = recipe.cluster(&prepared, init.as_ref())?;
                (prepared.vocabulary, prepared.provenance, hierarchy)
            }
        };
        let (Vocabulary { words, counts }, Hierarchy { clusters, merges }) = (vocabulary, hierarchy);
        Table::new(&Clustering { provenance, words, counts, clusters, labels: Labels::Tree(merges) })
    }

    /// The files that the recipe reads.
    pub fn inputs_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let (corpus, other) = match self {
            Self::Brown(recipe) => (&mut recipe.corpus, None),
            Self::Exchange(recipe) => (&mut recipe.corpus, recipe.init.as_mut()),
        };
        corpus.files.iter_mut().chain(other)
    }

    /// Fails unless a table was made by this method, key and options. The corpus is not read to compare it.
    pub fn check(&self, table: &Provenance) -> Result<()> {
        let (method, corpus, mut options) = self.description();
        let mut found = table.options.clone();
        let mut key = corpus.key.chosen()?;
        // Count files bring their own key and treatment of line ends.
        if corpus.files.iter().any(|path| crate::counts::is_count_file(path)) {
            options.remove("stream").inspect(|_| drop(found.remove("stream")));
        } else {
            key.get_or_insert_default();
        }
        let differing =
            options.keys().chain(found.keys()).find(|name| options.get(*name) != found.get(*name));
        let value = |all: &BTreeMap<String, String>, name: &str| {
            all.get(name).map_or("unset", String::as_str).to_owned()
        };
        let (has, wants) = match (key.filter(|key| *key != table.key), differing) {
            _ if method != table.method => (format!("method {}", table.method), method.to_string()),
            (Some(key), _) => (format!("`{}`", table.key), format!("`{key}`")),
            (None, Some(name)) => (format!("{name} {}", value(&found, name)), value(&options, name)),
            (None, None) => return Ok(()),
        };
        Err(invalid!(
            "the table has {has}, and its recipe says {wants}; mend the recipe, or delete the table to have it \
             built again and then retrain any parser that used it"
        ))
    }

    /// The method, the corpus, and the options that shape the result.
    fn description(&self) -> (Method, &Corpus, BTreeMap<String, String>) {
        let shared = |options: &BigramOptions| {
            let BigramOptions { clusters, min_count, stream, .. } = options;
            vec![
                ("clusters", clusters.to_string()),
                ("min-count", min_count.to_string()),
                ("stream", stream.to_string()),
            ]
        };
        let (method, corpus, options) = match self {
            Self::Brown(recipe) => (Method::Brown, &recipe.corpus, shared(&recipe.options)),
            Self::Exchange(ExchangeRecipe { options, search, init, corpus, .. }) => {
                let mut all = shared(options);
                all.extend([("seed", options.seed.to_string()), ("passes", search.passes.to_string())]);
                all.extend(search.temperature.map(|temperature| ("temperature", temperature.to_string())));
                all.extend(search.stochastic.map(|share| ("stochastic", share.to_string())));
                let flags = [("greedy", search.greedy), ("init", init.is_some())];
                all.extend(
                    flags.into_iter().filter(|flag| flag.1).map(|(name, set)| (name, set.to_string())),
                );
                (Method::Exchange, corpus, all)
            }
        };
        (method, corpus, options.into_iter().map(|(name, value)| (name.to_owned(), value)).collect())
    }

    fn prepare(&self, options: &BigramOptions, corpus: &Corpus) -> Result<Prepared> {
        ClassBigrams::ensure_fits(options.clusters)?;
        let counts = Counts::of(corpus, options.stream)?;
        let vocabulary = counts.vocabulary().frequent(options.min_count)?;
        let (method, _, mut described) = self.description();
        described.insert("stream".to_owned(), counts.is_stream().to_string());
        let provenance =
            Provenance { method, key: counts.key().clone(), options: described, source: counts.digest() };
        let words = vocabulary.words.len();
        Ok(Prepared {
            graph: Graph::new(counts, words),
            clusters: at_most(options.clusters, words),
            vocabulary,
            provenance,
        })
    }
}

/// The number of clusters that this many words can fill.
fn at_most(clusters: usize, words: usize) -> usize {
    if words < clusters {
        progress::note(format_args!(
            "note: with only {words} words, the table has {words} clusters and not {clusters}"
        ));
    }
    clusters.min(words)
}

struct Prepared {
    graph: Graph,
    clusters: usize,
    vocabulary: Vocabulary,
    provenance: Provenance,
}

impl ExchangeRecipe {
    fn cluster(&self, prepared: &Prepared, init: Option<&Table>) -> Result<Hierarchy> {
        let Prepared { graph, clusters, vocabulary, provenance } = prepared;
        let start = init
            .zip(self.init.as_deref())
            .map(|(table, path)| start_from(table, prepared).at(path))
            .transpose()?;
        let inputs = self.corpus.files.iter().chain(&self.init);
        let mut log =
            self.log.as_deref().map(|path| Output::create(Some(path), inputs.clone())).transpose()?;
        log.iter_mut().try_for_each(|log| log.write("pass\tami\tmoves\n"))?;
        if let Some(folder) = self.keep_passes.as_deref() {
            std::fs::create_dir_all(folder).at(folder)?;
        }
        let hierarchy = exchange::cluster(
            graph,
            *clusters,
            start.as_deref(),
            (&self.search, self.options.seed),
            |pass| {
                log.iter_mut().try_for_each(|log| {
                    writeln!(log, "{}\t{:.9}\t{}", pass.number, pass.ami(), pass.moves)
                })?;
                let Some(folder) = &self.keep_passes else { return Ok(()) };
                let mut output = Output::create(
                    Some(&folder.join(format!("pass-{:03}.kin", pass.number))),
                    inputs.clone(),
                )?;
                let Vocabulary { words, counts } = vocabulary.clone();
                let mut provenance = provenance.clone();
                provenance.options.insert("pass".to_owned(), pass.number.to_string());
                let labels = Labels::numbered(*clusters);
                Table::new(&Clustering { provenance, words, counts, clusters: pass.clusters(), labels })?
                    .write(&mut output)?;
                output.commit()
            },
        )?;
        log.map(Output::commit).transpose()?;
        Ok(hierarchy)
    }
}

/// Each word's cluster in `table`, numbered from 0 with no gaps.
fn start_from(table: &Table, prepared: &Prepared) -> Result<Vec<Option<u32>>> {
    table.key().ensure_same(&prepared.provenance.key, "the corpus is read with")?;
    let (mut numbers, mut used) = (vec![None; table.cluster_count()], 0..);
    let mut number =
        |cluster: u32| *numbers[cluster as usize].get_or_insert_with(|| used.next().unwrap_or_default());
    let start = prepared.vocabulary.words.iter().map(|word| table.cluster(word).map(&mut number)).collect();
    match used.start as usize {
        0 => Err(invalid!("the table has none of the corpus's words; start from another")),
        used if used > prepared.clusters => {
            Err(invalid!("the table has {used} clusters; give -k {used} or more"))
        }
        _ => Ok(start),
    }
}
