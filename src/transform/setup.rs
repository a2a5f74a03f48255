//! What a step is given while it is being built, and what it declares.

use super::Lookup;
use crate::io::{Encoding, Source};
use crate::table::Table;
use crate::{Column, Result, invalid};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Where steps get their tables and files.
pub trait Tables {
    /// The table with this name or path. The same name gives the same table.
    fn table(&mut self, name: &str) -> Result<Arc<Table>>;

    /// Where a file that a step names is.
    fn file(&mut self, path: &Path) -> PathBuf;
}

/// The columns that hold `Name=value` items.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum FeatureColumn {
    /// FEATS.
    Feats,
    /// MISC.
    Misc,
}

/// What a pipeline's steps have declared.
#[derive(Default)]
pub(crate) struct Effects {
    pub reads: BTreeSet<Column>,
    pub writes: BTreeSet<Column>,
    pub features: Vec<String>,
    pub lookups: Vec<Lookup>,
    pub file_texts: Vec<String>,
    pub may_be_slow: bool,
}

/// A step's view of the pipeline that it is joining.
pub struct Setup<'a> {
    pub(crate) tables: &'a mut dyn Tables,
    pub(crate) effects: Effects,
    pub(crate) default_column: FeatureColumn,
}

impl Setup<'_> {
    /// Opens a table for [`Context::clusters`](super::Context::clusters), and declares what its key reads.
    pub fn lookup(&mut self, name: &str, fallback: bool) -> Result<Lookup> {
        let known =
            self.lookups().iter().find(|known| known.name() == name && known.has_fallback() == fallback);
        if let Some(known) = known {
            return Ok(known.clone());
        }
        let lookup = Lookup::new(self.lookups().len(), name, self.tables.table(name)?, fallback);
        self.effects.reads.extend(lookup.table().key().columns());
        self.effects.lookups.push(lookup.clone());
        Ok(lookup)
    }

    /// The tables that steps have opened so far.
    pub fn lookups(&self) -> &[Lookup] {
        &self.effects.lookups
    }

    /// Reads a file that an option names, relative to any configuration. It counts towards the pipeline's version.
    pub fn read_file(&mut self, path: &Path) -> Result<String> {
        let text = Source::new(self.tables.file(path), Encoding::default()).read_to_string()?;
        self.effects.file_texts.push(text.clone());
        Ok(text)
    }

    /// Declares that one sentence can take milliseconds or more. The daemon then keeps the step off its network threads.
    pub fn may_be_slow(&mut self) {
        self.effects.may_be_slow = true;
    }

    /// Declares a column that the step reads, so that gRPC clients know to send it.
    pub fn reads(&mut self, column: Column) {
        self.effects.reads.insert(column);
    }

    /// Declares a column that the step replaces. It is an error if an earlier step does too.
    pub fn writes(&mut self, column: Column) -> Result<()> {
        match self.effects.writes.insert(column) {
            true => Ok(()),
            false => Err(invalid!("an earlier step also writes {column}; keep one of the two")),
        }
    }

    /// The column for features: the one that the user chose, or else the one that the target parser wants.
    pub fn feature_column(&self, chosen: Option<FeatureColumn>) -> Column {
        match chosen.unwrap_or(self.default_column) {
            FeatureColumn::Feats => Column::Feats,
            FeatureColumn::Misc => Column::Misc,
        }
    }

    /// Declares a feature that the step sets. It is an error if the name is taken.
    pub fn writes_feature(&mut self, name: &str, column: Column) -> Result<()> {
        if name.is_empty() || !name.chars().all(|c| c.is_alphanumeric() || "_-.:[]".contains(c)) {
            return Err(invalid!("`{name}` cannot name a feature; use letters and digits"));
        } else if self.effects.features.iter().any(|other| other.eq_ignore_ascii_case(name)) {
            return Err(invalid!("the feature {name} is written twice; give one step another name="));
        }
        self.effects.features.push(name.to_owned());
        self.effects.reads.insert(column);
        self.effects.writes.insert(column);
        Ok(())
    }
}
