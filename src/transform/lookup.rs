//! Tables as steps name them and use them.

use crate::Result;
use crate::table::{Resolver, Table};
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Where steps get the tables and files that they name.
pub trait Tables {
    /// The table with this name or path. The same name must give the same table.
    fn table(&mut self, name: &str) -> Result<Table>;

    /// Where a file that a step names is.
    fn file(&mut self, path: &Path) -> Result<PathBuf>;
}

/// A step's table, which converts from a name, a `&Table` or a `&Lookup`.
#[derive(Clone)]
pub struct TableRef {
    pub(super) name: String,
    pub(super) open: Option<Table>,
}

/// The name is left out, since a step's `Debug` text can decide its pipeline's version.
impl fmt::Debug for TableRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TableRef").finish_non_exhaustive()
    }
}

/// A path, or a name in the configuration.
impl From<&str> for TableRef {
    fn from(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            open: None,
        }
    }
}

impl From<&String> for TableRef {
    fn from(name: &String) -> Self {
        name.as_str().into()
    }
}

/// A table that is open, and that goes by its version.
impl From<&Table> for TableRef {
    fn from(table: &Table) -> Self {
        Self {
            name: table.version(),
            open: Some(table.clone()),
        }
    }
}

/// The table of an earlier step.
impl From<&Lookup> for TableRef {
    fn from(lookup: &Lookup) -> Self {
        Self {
            name: lookup.name().to_owned(),
            open: Some(lookup.table().clone()),
        }
    }
}

impl From<&TableRef> for TableRef {
    fn from(table: &TableRef) -> Self {
        table.clone()
    }
}

/// A table as one pipeline uses it: a [`Resolver`], under the name that the user gave.
#[derive(Clone, Debug)]
pub struct Lookup {
    /// Only a look-up and its clones have this number.
    pub(super) id: u64,
    name: Arc<str>,
    resolver: Resolver,
}

impl Lookup {
    pub(super) fn new(name: &str, resolver: Resolver) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        Self {
            id: NEXT_ID.fetch_add(1, Relaxed),
            name: name.into(),
            resolver,
        }
    }

    /// What the user called the table.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The resolver.
    pub fn resolver(&self) -> &Resolver {
        &self.resolver
    }

    /// The table.
    pub fn table(&self) -> &Table {
        self.resolver.table()
    }

    /// Whether unknown keys are tried again in plainer forms.
    pub fn has_fallback(&self) -> bool {
        self.resolver.has_fallback()
    }

    /// Two look-ups with the same version give the same answers.
    pub fn version(&self) -> String {
        let mut version = self.table().version();
        if self.has_fallback() {
            version.push_str(" with fall-back");
        }
        if self.resolver.guesses() {
            version.push_str(" with guesses");
        }
        version
    }
}
