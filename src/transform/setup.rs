//! What a step is given while it is being built, and what it declares.

use super::Lookup;
use crate::container::digest;
use crate::io::{Encoding, Source};
use crate::settings::Resolved;
use crate::table::Table;
use crate::{Column, Result, invalid};
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Where steps get their tables and files.
pub trait Tables {
    /// The table with this name or path. The same name gives the same table.
    fn table(&mut self, name: &str) -> Result<Arc<Table>>;

    /// Where a file that a step names is.
    fn file(&mut self, path: &Path) -> Result<PathBuf>;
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
    pub may_write: BTreeSet<Column>,
    pub features: Vec<String>,
    pub lookups: Vec<Lookup>,
    /// For each step, a digest of all that decides what it writes.
    pub step_digests: Vec<String>,
    /// Set if a step puts clusters behind the real tags.
    pub tag_joiner: Option<char>,
    pub may_be_slow: bool,
}

/// A step's view of the pipeline that it is joining.
pub struct Setup<'a> {
    tables: &'a mut dyn Tables,
    pub(crate) effects: Effects,
    default_column: FeatureColumn,
    tag_joiner: Option<char>,
    /// The tables and files of the step that is being built, each with its name and a digest of its content.
    opened: Vec<(String, String)>,
    /// What that step has said decides its output.
    behaviour: Option<Value>,
}

impl<'a> Setup<'a> {
    pub(crate) fn new(
        tables: &'a mut dyn Tables,
        default_column: FeatureColumn,
        tag_joiner: Option<char>,
    ) -> Self {
        Self {
            tables,
            effects: Effects::default(),
            default_column,
            tag_joiner,
            opened: Vec::new(),
            behaviour: None,
        }
    }

    /// Adds the step that has just been built to the pipeline's version.
    pub(crate) fn finish_step(&mut self, name: &str, mut options: Resolved) {
        let opened = std::mem::take(&mut self.opened);
        for value in options.values_mut().flatten() {
            if let Some((_, content)) = opened.iter().find(|(name, _)| name == value) {
                value.clone_from(content);
            }
        }
        let behaviour = self.behaviour.take().unwrap_or_else(|| json!(options));
        let contents: Vec<String> = opened.into_iter().map(|(_, content)| content).collect();
        self.effects
            .step_digests
            .push(digest([json!([name, behaviour, contents])
                .to_string()
                .as_bytes()]));
    }

    /// Says what decides the step's output, besides its tables and files. The pipeline's version follows that.
    ///
    /// Otherwise it follows the step's options, which is right unless two sets of them give the same output.
    pub fn decided_by(&mut self, behaviour: impl serde::Serialize) {
        self.behaviour = Some(json!(behaviour));
    }

    /// Opens a table for [`Context::clusters`](super::Context::clusters), and declares what its key reads.
    pub fn lookup(&mut self, name: &str, fallback: bool) -> Result<Lookup> {
        let known = self
            .lookups()
            .iter()
            .find(|known| known.name() == name && known.has_fallback() == fallback);
        let lookup = match known {
            Some(known) => known.clone(),
            None => {
                let lookup = Lookup::new(name, self.tables.table(name)?, fallback);
                self.effects.reads.extend(lookup.table().key().columns());
                self.effects.lookups.push(lookup.clone());
                lookup
            }
        };
        self.opened.push((name.to_owned(), lookup.version()));
        Ok(lookup)
    }

    /// The tables that steps have opened so far.
    pub fn lookups(&self) -> &[Lookup] {
        &self.effects.lookups
    }

    /// Reads a file that an option names, relative to any configuration. It counts towards the pipeline's version.
    pub fn read_file(&mut self, path: &Path) -> Result<String> {
        let text = Source::new(self.tables.file(path)?, Encoding::default()).read_to_string()?;
        self.opened
            .push((path.display().to_string(), digest([text.trim().as_bytes()])));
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
            false => Err(invalid!(
                "an earlier step also writes {column}; keep one of the two"
            )),
        }
    }

    /// Declares a column that the step may change in places, whatever other steps do to it.
    pub fn may_write(&mut self, column: Column) {
        self.effects.may_write.insert(column);
    }

    /// For a step that tags with clusters: what joins each to the real tag, if the target parser wants both.
    pub fn tag_joiner(&mut self) -> Option<char> {
        self.effects.tag_joiner = self.tag_joiner;
        self.effects
            .reads
            .extend(self.tag_joiner.map(|_| Column::Xpos));
        self.tag_joiner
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
        if name.is_empty()
            || !name
                .chars()
                .all(|c| c.is_alphanumeric() || "_-.:[]".contains(c))
        {
            return Err(invalid!(
                "`{name}` cannot name a feature; use letters and digits"
            ));
        } else if self
            .effects
            .features
            .iter()
            .any(|other| other.eq_ignore_ascii_case(name))
        {
            return Err(invalid!(
                "the feature {name} is written twice; give one step another name="
            ));
        }
        self.effects.features.push(name.to_owned());
        self.effects.reads.insert(column);
        self.effects.writes.insert(column);
        Ok(())
    }
}
