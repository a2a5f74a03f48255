//! `wordkin.toml`: named tables and pipelines.

use super::Plan;
use crate::error::listing;
use crate::io::{Encoding, Output, Source, count_lines};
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
    folder: PathBuf,
}

/// How tables are held.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holding {
    /// In place, for a short run: [`Table::open`].
    Mapped,
    /// As private copies, for a long one: [`Table::open_copy`].
    Copied,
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
                Some(row) if row.contains('\u{a0}') => "; replace the no-break space with a plain one",
                Some(row) if row.contains('\\') => FORWARD_SLASHES,
                _ => "",
            };
            invalid!("{}{hint}", error.message()).at(source.place().line(line + 1))
        })?;
        Ok(Self { folder: path.parent().unwrap_or(Path::new("")).to_owned(), ..config })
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
    pub fn tables(&self, holding: Holding) -> OpenTables<'_> {
        OpenTables { config: self, holding, open: BTreeMap::new(), files: Vec::new() }
    }
}

/// The entry called `name`, or without a name the only one.
pub(crate) fn choose<'a, T>(all: &'a BTreeMap<String, T>, name: Option<&str>, noun: &str) -> Result<&'a T> {
    let names = || listing(all.keys());
    match name {
        Some(name) => all.get(name).ok_or_else(|| invalid!("no such {noun}; the {noun}s are: {}", names())),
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
    holding: Holding,
    /// By the name or path that was asked for.
    pub open: BTreeMap<String, Arc<Table>>,
    /// Every file that a step has asked for.
    pub files: Vec<PathBuf>,
}

impl Tables for OpenTables<'_> {
    fn table(&mut self, name: &str) -> Result<Arc<Table>> {
        if let Some(table) = self.open.get(name) {
            return Ok(table.clone());
        }
        let entry = self.config.tables.get(name);
        let path = self.file(entry.map_or(Path::new(name), |entry| &entry.path));
        let mut recipe = entry.and_then(|entry| entry.build.clone());
        if let Some(recipe) = &mut recipe {
            recipe.inputs_mut().for_each(|input| *input = self.file(input));
            recipe.side_outputs_mut().for_each(|output| *output = self.config.folder.join(&output));
        }
        match &recipe {
            _ if path.exists() => {}
            _ if path.to_string_lossy().contains(char::is_control) => {
                return Err(invalid!("the path {path:?} has a control character{FORWARD_SLASHES}"));
            }
            Some(recipe) => {
                progress::note(format_args!("building {}", path.display()));
                let mut output = Output::create(Some(&path), [])?;
                recipe.build()?.write(&mut output)?;
                output.commit()?;
            }
            None if entry.is_none() && !self.config.tables.is_empty() => {
                let names = listing(self.config.table_names());
                return Err(invalid!("`{name}` is neither a file nor a table; the tables are: {names}"));
            }
            None => {}
        }
        let table = Arc::new(if self.holding == Holding::Copied {
            Table::open_copy(&path)
        } else {
            Table::open(&path)
        }?);
        recipe.map(|recipe| recipe.check(table.provenance())).transpose().at(path.as_path())?;
        self.open.insert(name.to_owned(), table.clone());
        Ok(table)
    }

    fn file(&mut self, path: &Path) -> PathBuf {
        self.files.push(self.config.folder.join(path));
        self.config.folder.join(path)
    }
}
