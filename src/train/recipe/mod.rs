//! Recipes: everything that decides a table, from the command line or from `build = { ... }`.

mod bigrams;
mod vectors;

pub use bigrams::{BrownRecipe, ExchangeRecipe};
pub use vectors::KmeansRecipe;

use crate::corpus::Corpus;
use crate::io::{Files, Output};
use crate::settings::Settings;
use crate::table::{Clustering, Method, Provenance, Table};
use crate::{Error, Result, invalid, progress};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// A method with its inputs and options.
///
/// ```no_run
/// use wordkin::{Settings, train::Recipe};
///
/// let words = ["method=exchange", "corpus=news.txt", "clusters=256", "lowercase=true"];
/// let table = Recipe::try_from(Settings::from_words(words.map(String::from))?)?.build()?;
/// assert_eq!(table.cluster_count(), 256);
/// # Ok::<(), wordkin::Error>(())
/// ```
#[derive(Clone, Debug, clap::Subcommand, serde::Deserialize)]
#[serde(try_from = "Settings")]
pub enum Recipe {
    /// Exact Brown clustering
    #[command(
        after_help = "Example:\n  wordkin build brown news.txt.gz -k 800 --min-count 5 -o news.kin"
    )]
    Brown(BrownRecipe),
    /// Annealed Exchange clustering, with a tree over its classes
    #[command(
        after_help = "Example:\n  wordkin build exchange news.txt.gz -k 256 --lowercase -o news.kin"
    )]
    Exchange(ExchangeRecipe),
    /// Spherical K-means over word2vec vectors, trained here or read from a file
    #[command(
        after_help = "Examples:\n  wordkin build kmeans news.conllu --key lemma+suffix -o news.kin\n  \
                            wordkin build kmeans --vectors cc.eu.300.vec.gz -k 500 -o eu.kin"
    )]
    Kmeans(KmeansRecipe),
}

/// The options that shape a table, by name.
type Described = BTreeMap<String, String>;

/// Leaves out the options that have no value.
fn described<const N: usize>(options: [(&str, Option<&dyn ToString>); N]) -> Described {
    options
        .into_iter()
        .filter_map(|(name, value)| Some((name.to_owned(), value?.to_string())))
        .collect()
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

impl TryFrom<Settings> for Recipe {
    type Error = Error;

    fn try_from(mut settings: Settings) -> Result<Self> {
        match settings.take("method").pop().as_deref() {
            Some("brown") => settings.parse().map(Self::Brown),
            Some("exchange") => settings.parse().map(Self::Exchange),
            Some("kmeans") => settings.parse().map(Self::Kmeans),
            _ => Err(invalid!(
                "a recipe needs method = \"brown\", \"exchange\" or \"kmeans\""
            )),
        }
    }
}

impl Recipe {
    /// Reads the inputs and clusters them.
    pub fn build(&self) -> Result<Table> {
        let mut files = Files::reading(self.clone().inputs_mut())?;
        let (table, log) = self.build_among(&mut files)?;
        Output::commit_all(log)?;
        Ok(table)
    }

    /// Builds the table and writes it, in a run whose `files` already have the recipe's inputs.
    pub fn build_into(&self, path: &Path, files: &mut Files) -> Result<Table> {
        let mut output = files.create(Some(path))?;
        let (table, log) = self.build_among(files)?;
        table.write(&mut output)?;
        Output::commit_all([output].into_iter().chain(log))?;
        Ok(table)
    }

    /// The table, and any log of the search, which is still to be committed.
    fn build_among(&self, files: &mut Files) -> Result<(Table, Option<Output>)> {
        let (clustering, log): (Clustering, _) = match self {
            Self::Brown(recipe) => (recipe.cluster()?, None),
            Self::Exchange(recipe) => recipe.cluster(files)?,
            Self::Kmeans(recipe) => (recipe.cluster()?, None),
        };
        Ok((Table::new(&clustering)?, log))
    }

    /// The files that the recipe reads.
    pub fn inputs_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let (corpus, other) = match self {
            Self::Brown(recipe) => (&mut recipe.corpus, None),
            Self::Exchange(recipe) => (&mut recipe.base.corpus, recipe.init.as_mut()),
            Self::Kmeans(recipe) => (&mut recipe.corpus, recipe.vectors.as_mut()),
        };
        corpus.files.iter_mut().chain(other)
    }

    /// The files that it writes beside the table.
    pub fn side_outputs_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let recipe = if let Self::Exchange(recipe) = self {
            Some(recipe)
        } else {
            None
        };
        recipe
            .into_iter()
            .flat_map(|recipe| recipe.log.iter_mut().chain(&mut recipe.keep_passes))
    }

    /// Fails unless a table was made by this method, key and options. The corpus is not read to compare it.
    pub fn check(&self, table: &Provenance) -> Result<()> {
        let (method, corpus, mut options): (Method, &Corpus, Described) = match self {
            Self::Brown(recipe) => (Method::Brown, &recipe.corpus, recipe.described()),
            Self::Exchange(recipe) => (Method::Exchange, &recipe.base.corpus, recipe.described()),
            Self::Kmeans(recipe) => (Method::Kmeans, &recipe.corpus, recipe.described()),
        };
        let mut key = corpus.key.chosen()?;
        // Count files bring their own key and treatment of line ends.
        if corpus
            .files
            .iter()
            .any(|path| crate::counts::is_count_file(path))
        {
            options.extend(
                table
                    .options
                    .get_key_value("stream")
                    .map(|(name, value)| (name.clone(), value.clone())),
            );
        } else {
            key.get_or_insert_default();
        }
        let differing = options
            .keys()
            .chain(table.options.keys())
            .find(|name| options.get(*name) != table.options.get(*name));
        let value =
            |all: &Described, name: &str| all.get(name).map_or("unset", String::as_str).to_owned();
        let (has, wants) = match (key.filter(|key| !key.has_flags_of(&table.key)), differing) {
            _ if method != table.method => (format!("method {}", table.method), method.to_string()),
            (Some(key), _) => (format!("`{}`", table.key), format!("`{key}`")),
            (None, Some(name)) => (
                format!("{name} {}", value(&table.options, name)),
                value(&options, name),
            ),
            (None, None) => return Ok(()),
        };
        Err(invalid!(
            "the table has {has}, and its recipe says {wants}; mend the recipe, or delete the table to have it \
             built again and then retrain any parser that used it"
        ))
    }
}
