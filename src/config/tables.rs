//! Opens a configuration's tables as steps ask for them, and builds those that are missing.

use super::recipe::Recipe;
use super::{Config, FORWARD_SLASHES, TableEntry};
use crate::error::listing;
use crate::io::Files;
use crate::progress::Note;
use crate::transform::Tables;
use crate::{Locate, Result, Table, invalid};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// The tables of a [`Config`] that are open so far.
pub(crate) struct OpenTables<'a> {
    config: &'a Config,
    /// The tables, by the name or path that was asked for.
    pub open: BTreeMap<String, Table>,
    /// The run's files, with those that steps have asked for.
    pub files: Files,
}

impl Config {
    /// The tables and files that steps can name, for [`PipelineBuilder::build_with`].
    ///
    /// [`PipelineBuilder::build_with`]: crate::pipeline::PipelineBuilder::build_with
    pub fn tables(&self) -> Result<impl Tables + '_> {
        self.tables_among(Files::default())
    }

    /// Like [`Config::tables`], within a run that has `files`.
    ///
    /// It fails if an output of the run would replace the configuration, a table or a corpus.
    pub(crate) fn tables_among(&self, mut files: Files) -> Result<OpenTables<'_>> {
        if let Some(path) = &self.path {
            files.read(path)?;
        }
        for entry in self.entries.tables.values() {
            files.read(&self.locate(&entry.path))?;
            if let Some(mut recipe) = self.recipe_of(entry) {
                for input in recipe.inputs_mut() {
                    files.read(input)?;
                }
            }
        }
        Ok(OpenTables {
            config: self,
            open: BTreeMap::new(),
            files,
        })
    }

    /// An entry's recipe, with paths that hold from the current folder.
    fn recipe_of(&self, entry: &TableEntry) -> Option<Recipe> {
        let mut recipe = entry.build.clone()?;
        for input in recipe.inputs_mut() {
            *input = self.locate(input);
        }
        for output in recipe.side_outputs_mut() {
            *output = self.locate(output);
        }
        Some(recipe)
    }
}

impl OpenTables<'_> {
    fn open_named(&mut self, entry: &TableEntry) -> Result<Table> {
        let config = self.config;
        let path = config.locate(&entry.path);
        ensure_typable(&path)?;
        let Some(recipe) = config.recipe_of(entry) else {
            return Table::open(&path);
        };
        if !path.exists() {
            config.observer.note(Note::BuildingTable(path.clone()));
            recipe.build_into(&path, &mut self.files, &config.observer)?;
        }
        let table = Table::open(&path)?;
        recipe.check(table.provenance()).at(&path)?;
        Ok(table)
    }

    fn open_by_path(&mut self, name: &str) -> Result<Table> {
        let path = self.file(Path::new(name))?;
        ensure_typable(&path)?;
        if !path.exists() && !self.config.entries.tables.is_empty() {
            let names = listing(self.config.table_names());
            return Err(invalid!(
                "`{name}` is neither a file nor a table; the tables are: {names}"
            ));
        }
        Table::open(&path)
    }
}

/// Fails for a missing file such as `"data\news.kin"`, in which TOML has read `\n` as a line feed.
fn ensure_typable(path: &Path) -> Result<()> {
    if path.to_string_lossy().contains(char::is_control) && !path.exists() {
        return Err(invalid!(
            "the path {path:?} has a control character{FORWARD_SLASHES}"
        ));
    }
    Ok(())
}

impl Tables for OpenTables<'_> {
    fn table(&mut self, name: &str) -> Result<Table> {
        if let Some(table) = self.open.get(name) {
            return Ok(table.clone());
        }
        let table = match self.config.entries.tables.get(name) {
            Some(entry) => self.open_named(entry)?,
            None => self.open_by_path(name)?,
        };
        self.open.insert(name.to_owned(), table.clone());
        Ok(table)
    }

    fn file(&mut self, path: &Path) -> Result<PathBuf> {
        let path = self.config.locate(path);
        self.files.read(&path)?;
        Ok(path)
    }
}
