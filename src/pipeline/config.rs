//! `wordkin.toml`: named tables and pipelines.

use super::Plan;
use crate::error::listing;
use crate::io::{Encoding, Files, Source, count_lines};
use crate::table::Table;
use crate::train::Recipe;
use crate::transform::Tables;
use crate::{Locate, Result, invalid, progress};
use serde::Deserialize;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

const FORWARD_SLASHES: &str = "; in a path, write / for \\";

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct TableEntry {
    path: PathBuf,
    build: Option<Recipe>,
}

/// A configuration. The default one is empty, and takes paths from the current folder.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Config {
    #[serde(default)]
    tables: BTreeMap<String, TableEntry>,
    #[serde(default)]
    pipelines: BTreeMap<String, Plan>,
    #[serde(skip)]
    path: Option<PathBuf>,
}

impl Config {
    /// Reads a configuration file. Its tables are not opened yet.
    pub fn read(path: &Path) -> Result<Self> {
        let source = Source::new(path, Encoding::default());
        let text = source.read_to_string()?;
        let config: Self = toml::from_str(&text).map_err(|error| {
            let start = error.span().map_or(0, |span| span.start);
            let line = count_lines(&text.as_bytes()[..start]);
            let hint = match text.lines().nth(line as usize) {
                Some(row) if row.contains(['“', '”', '‘', '’']) => "; use straight quotes",
                Some(row) if row.contains('\u{a0}') => {
                    "; replace the no-break space with a plain one"
                }
                Some(row) if row.contains('\\') => FORWARD_SLASHES,
                _ => "",
            };
            invalid!("{}{hint}", error.message()).at(source.place().line(line + 1))
        })?;
        Ok(Self {
            path: Some(path.to_owned()),
            ..config
        })
    }

    /// The pipeline called `name`, or without a name the only one.
    pub fn plan(&self, name: Option<&str>) -> Result<&Plan> {
        choose(&self.pipelines, name, "pipeline")
    }

    /// Every pipeline with its name.
    pub fn plans(&self) -> &BTreeMap<String, Plan> {
        &self.pipelines
    }

    /// The names of the tables.
    pub fn table_names(&self) -> impl Iterator<Item = &str> {
        self.tables.keys().map(String::as_str)
    }

    /// Opens tables as steps ask for them, each once.
    pub fn tables(&self) -> Result<OpenTables<'_>> {
        self.tables_among(Files::default())
    }

    /// The same in a run that has other files. No output of it may then be a file that this configuration reads.
    pub fn tables_among(&self, mut files: Files) -> Result<OpenTables<'_>> {
        self.path.iter().try_for_each(|path| files.read(path))?;
        for entry in self.tables.values() {
            files.read(&self.locate(&entry.path))?;
            if let Some(mut recipe) = self.recipe_of(entry) {
                recipe
                    .inputs_mut()
                    .try_for_each(|input| files.read(input))?;
            }
        }
        Ok(OpenTables {
            config: self,
            open: BTreeMap::new(),
            files,
        })
    }

    fn recipe_of(&self, entry: &TableEntry) -> Option<Recipe> {
        let mut recipe = entry.build.clone()?;
        recipe
            .inputs_mut()
            .for_each(|input| *input = self.locate(input));
        recipe
            .side_outputs_mut()
            .for_each(|output| *output = self.locate(output));
        Some(recipe)
    }

    /// Paths are relative to the configuration.
    fn locate(&self, path: &Path) -> PathBuf {
        self.path
            .as_deref()
            .and_then(Path::parent)
            .unwrap_or(Path::new(""))
            .join(path)
    }
}

/// The entry called `name`, or without a name the only one.
pub(crate) fn choose<'a, T>(
    all: &'a BTreeMap<String, T>,
    name: Option<&str>,
    noun: &str,
) -> Result<&'a T> {
    let names = || listing(all.keys());
    match name {
        Some(name) => all
            .get(name)
            .ok_or_else(|| invalid!("no such {noun}; the {noun}s are: {}", names())),
        None => all
            .values()
            .next()
            .filter(|_| all.len() == 1)
            .ok_or_else(|| invalid!("name a {noun}; the {noun}s are: {}", names())),
    }
}

/// The tables of a [`Config`] that are open so far.
pub struct OpenTables<'a> {
    config: &'a Config,
    /// By the name or path that was asked for.
    pub open: BTreeMap<String, Arc<Table>>,
    /// The run's files, with those that steps have asked for.
    pub files: Files,
}

impl Tables for OpenTables<'_> {
    fn table(&mut self, name: &str) -> Result<Arc<Table>> {
        if let Some(table) = self.open.get(name) {
            return Ok(table.clone());
        }
        let entry = self.config.tables.get(name);
        let path = match entry {
            Some(entry) => self.config.locate(&entry.path),
            None => self.file(Path::new(name))?,
        };
        let recipe = entry.and_then(|entry| self.config.recipe_of(entry));
        match &recipe {
            _ if path.exists() => {}
            _ if path.to_string_lossy().contains(char::is_control) => {
                return Err(invalid!(
                    "the path {path:?} has a control character{FORWARD_SLASHES}"
                ));
            }
            Some(recipe) => {
                progress::note(format_args!("building {}", path.display()));
                recipe.build_into(&path, &mut self.files)?;
            }
            None if entry.is_none() && !self.config.tables.is_empty() => {
                let names = listing(self.config.table_names());
                return Err(invalid!(
                    "`{name}` is neither a file nor a table; the tables are: {names}"
                ));
            }
            None => {}
        }
        let table = Arc::new(Table::open(&path)?);
        recipe
            .map(|recipe| recipe.check(table.provenance()))
            .transpose()
            .at(path.as_path())?;
        self.open.insert(name.to_owned(), table.clone());
        Ok(table)
    }

    fn file(&mut self, path: &Path) -> Result<PathBuf> {
        let path = self.config.locate(path);
        self.files.read(&path)?;
        Ok(path)
    }
}
