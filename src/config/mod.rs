//! `wordkin.toml`, which names tables and pipelines.

pub(crate) mod options;
pub(crate) mod recipe;
mod tables;

pub(crate) use tables::OpenTables;

use crate::error::listing;
use crate::io::count_lines;
use crate::pipeline::PipelineBuilder;
use crate::transform::{Registry, StepText, Tables};
use crate::{Error, Locate, Observer, Pipeline, Place, Result, Source, Table};
use recipe::Recipe;
use serde::Deserialize;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use toml::Spanned;

/// In double quotes, TOML takes a backslash for the start of an escape.
const FORWARD_SLASHES: &str = "; in a path, write / for \\";

/// A configuration, whose tables are opened or built when they are asked for.
///
/// ```no_run
/// use wordkin::{config::Config, transform::Registry};
///
/// let config = Config::read("wordkin.toml", Registry::builtin())?;
/// let pipeline = config.pipeline(Some("malt"))?;
/// # Ok::<(), wordkin::Error>(())
/// ```
#[derive(Clone)]
pub struct Config {
    entries: Entries,
    path: Option<PathBuf>,
    registry: Registry,
    observer: Arc<dyn Observer>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Entries {
    #[serde(default)]
    tables: BTreeMap<String, TableEntry>,
    #[serde(default)]
    pipelines: BTreeMap<String, PipelineEntry>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
struct TableEntry {
    path: PathBuf,
    build: Option<Recipe>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
struct PipelineEntry {
    #[serde(rename = "for")]
    target: Option<Spanned<String>>,
    #[serde(default)]
    untagged: bool,
    #[serde(default)]
    steps: Vec<StepText>,
}

impl Config {
    /// Reads a configuration file, whose steps and targets are those of `registry`.
    pub fn read(path: impl AsRef<Path>, registry: Registry) -> Result<Self> {
        let path = path.as_ref();
        let source = Source::file(path);
        let text = source.read_to_string()?;
        let line_at = |offset: usize| 1 + count_lines(&text.as_bytes()[..offset]);
        let entries: Entries = toml::from_str(&text).map_err(|error| {
            let line = line_at(error.span().map_or(0, |span| span.start));
            explain(&error, &text, source.place().line(line))
        })?;
        for target in entries.pipelines.values().flat_map(|entry| &entry.target) {
            let place = source.place().line(line_at(target.span().start));
            registry.target(target.get_ref()).at(place)?;
        }
        Ok(Self {
            entries,
            path: Some(path.to_owned()),
            ..Self::empty(registry)
        })
    }

    /// A configuration that names nothing, and takes paths from the current folder.
    pub(crate) fn empty(registry: Registry) -> Self {
        Self {
            entries: Entries::default(),
            path: None,
            registry,
            observer: Arc::new(()),
        }
    }

    /// Reports the building of any missing table to an observer.
    pub fn observed_by(self, observer: Arc<dyn Observer>) -> Self {
        Self { observer, ..self }
    }

    /// The names of the pipelines.
    pub fn pipeline_names(&self) -> impl Iterator<Item = &str> {
        self.entries.pipelines.keys().map(String::as_str)
    }

    /// The names of the tables.
    pub fn table_names(&self) -> impl Iterator<Item = &str> {
        self.entries.tables.keys().map(String::as_str)
    }

    /// The pipeline called `name`, or without a name the only one.
    pub fn pipeline(&self, name: Option<&str>) -> Result<Pipeline> {
        let mut tables = self.tables()?;
        self.builder(name)?.build_with(&mut tables)
    }

    /// The table called `name`, which is built first if it is missing and has a recipe.
    pub fn table(&self, name: &str) -> Result<Table> {
        self.tables()?.table(name)
    }

    /// Like [`Config::pipeline`], but still open to changes. Build it with [`Config::tables`].
    pub fn builder(&self, name: Option<&str>) -> Result<PipelineBuilder> {
        let entry = choose(&self.entries.pipelines, name, "pipeline")?;
        let mut builder = Pipeline::builder().untagged(entry.untagged);
        for step in &entry.steps {
            builder = builder.step_from(&self.registry, step.clone());
        }
        if let Some(target) = &entry.target {
            builder = builder.shared_target(self.registry.target(target.get_ref())?);
        }
        Ok(builder)
    }

    /// Paths are relative to the configuration.
    fn locate(&self, path: &Path) -> PathBuf {
        match self.path.as_deref().and_then(Path::parent) {
            Some(folder) => folder.join(path),
            None => path.to_owned(),
        }
    }
}

/// Adds a hint for the mistakes that an editor or another system makes, and that are hard to see.
fn explain(error: &toml::de::Error, text: &str, place: Place) -> Error {
    let index = place.line.unwrap_or(1) as usize - 1;
    let line = text.lines().nth(index).unwrap_or_default();
    let hint = if line.contains(['“', '”', '‘', '’']) {
        "; use straight quotes"
    } else if line.contains('\u{a0}') {
        "; replace the no-break space with a plain one"
    } else if line.contains('\\') {
        FORWARD_SLASHES
    } else {
        ""
    };
    Error::Options(format!("{}{hint}", error.message()).into()).at(place)
}

/// The entry called `name`, or without a name the only one.
///
/// The error does not repeat the name, which in the daemon comes from a client and can be huge.
pub(crate) fn choose<'a, T>(
    all: &'a BTreeMap<String, T>,
    name: Option<&str>,
    noun: &str,
) -> Result<&'a T> {
    let chosen = match name {
        Some(name) => all.get(name),
        None if all.len() == 1 => all.values().next(),
        None => None,
    };
    chosen.ok_or_else(|| {
        let fault = if name.is_some() { "no such" } else { "name a" };
        let names = listing(all.keys());
        Error::Options(format!("{fault} {noun}; the {noun}s are: {names}").into())
    })
}
