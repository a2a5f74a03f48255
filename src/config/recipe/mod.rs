//! Recipes: everything that decides a table, from `wordkin build` or from `build = { ... }`.

mod brown;
mod exchange;
mod kmeans;

use super::options::CorpusOptions;
use crate::counts::is_count_file;
use crate::error::Message;
use crate::io::{Files, Output};
use crate::table::{Method, Provenance};
use crate::train::Recorded;
use crate::transform::settings::Settings;
use crate::{Error, Observer, Result, Table};
use brown::BrownRecipe;
use exchange::ExchangeRecipe;
use kmeans::KmeansRecipe;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// A method with its inputs and options.
#[derive(Clone, Debug, clap::Subcommand, serde::Deserialize)]
#[serde(try_from = "Settings")]
pub(crate) enum Recipe {
    /// Exact Brown clustering
    #[command(after_help = "Example:
  wordkin build brown news.txt.gz -k 800 --min-count 5 -o news.kin")]
    Brown(BrownRecipe),
    /// Annealed Exchange clustering, with a tree over its classes
    #[command(after_help = "Example:
  wordkin build exchange news.txt.gz -k 512 --lowercase --spelling -o news.kin")]
    Exchange(ExchangeRecipe),
    /// Spherical K-means over word2vec vectors, trained here or read from a file
    #[command(after_help = "Examples:
  wordkin build kmeans news.conllu --key lemma+suffix -o news.kin
  wordkin build kmeans --vectors cc.eu.300.vec.gz -k 500 -o eu.kin")]
    Kmeans(KmeansRecipe),
}

impl TryFrom<Settings> for Recipe {
    type Error = Error;

    fn try_from(mut settings: Settings) -> Result<Self> {
        match settings.take("method").as_deref() {
            Some("brown") => settings.parse().map(Self::Brown),
            Some("exchange") => settings.parse().map(Self::Exchange),
            Some("kmeans") => settings.parse().map(Self::Kmeans),
            _ => Err(Error::options(
                "a recipe needs method = \"brown\", \"exchange\" or \"kmeans\"",
            )),
        }
    }
}

impl Recipe {
    /// Builds the table and writes it, in a run whose `files` already have the recipe's inputs.
    pub fn build_into(
        &self,
        path: &Path,
        files: &mut Files,
        observer: &Arc<dyn Observer>,
    ) -> Result<Table> {
        let mut output = files.create(Some(path))?;
        let (table, log) = match self {
            Self::Brown(recipe) => (recipe.build(observer)?, None),
            Self::Exchange(recipe) => recipe.build(files, observer)?,
            Self::Kmeans(recipe) => (recipe.build(observer)?, None),
        };
        output.write_all(table.as_bytes())?;
        Output::commit_all([output].into_iter().chain(log))?;
        Ok(table)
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
    pub fn side_outputs_mut(&mut self) -> Vec<&mut PathBuf> {
        match self {
            Self::Exchange(recipe) => recipe
                .log
                .iter_mut()
                .chain(&mut recipe.keep_passes)
                .collect(),
            Self::Brown(_) | Self::Kmeans(_) => Vec::new(),
        }
    }

    /// Fails unless a table was made by this method, key and options. The corpus is not read.
    pub fn check(&self, table: &Provenance) -> Result<()> {
        let (method, corpus, options) = match self {
            Self::Brown(recipe) => (Method::Brown, &recipe.corpus, recipe.recorded()),
            Self::Exchange(recipe) => (Method::Exchange, &recipe.base.corpus, recipe.recorded()),
            Self::Kmeans(recipe) => (Method::Kmeans, &recipe.corpus, recipe.recorded()),
        };
        if method != table.method {
            return Err(mismatch(
                format!("method {}", table.method),
                method.to_string(),
            ));
        }
        compare(table, corpus, options)
    }
}

fn compare(table: &Provenance, corpus: &CorpusOptions, mut options: Recorded) -> Result<()> {
    let mut key = corpus.key.chosen()?;
    // Count files bring their own key and treatment of line ends.
    if corpus.read.sources(&corpus.files).iter().any(is_count_file) {
        if let Some(stream) = table.options.get("stream") {
            options.set("stream", stream);
        }
    } else {
        key.get_or_insert_default();
    }
    if let Some(key) = key
        && !key.has_options_of(&table.key)
    {
        let quoted = |key: &crate::Key| Message::from("`").append(key.as_options()).text("`");
        return Err(mismatch(quoted(&table.key), quoted(&key)));
    }
    let Recorded(options) = options;
    for name in options.keys().chain(table.options.keys()) {
        let has = table.options.get(name).map_or("unset", String::as_str);
        let wants = options.get(name).map_or("unset", String::as_str);
        if has != wants {
            return Err(mismatch(format!("{name} {has}"), wants));
        }
    }
    Ok(())
}

fn mismatch(has: impl Into<Message>, wants: impl Into<Message>) -> Error {
    let advice = "; mend the recipe, or delete the table to have it built again \
                  and then retrain any parser that used it";
    let message = Message::from("the table has ")
        .append(has.into())
        .text(", and its recipe says ")
        .append(wants.into())
        .text(advice);
    Error::Options(message)
}
