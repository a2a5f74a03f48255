//! What a step is given while it is being built, and what it declares.

use super::settings::Resolved;
use super::{FeatureColumn, Lookup, Profile, Step, TableOptions, TableRef, Tables, Transform};
use crate::container::digest;
use crate::table::Resolver;
use crate::{Column, Error, Locate, Place, Result, Source};
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// A pipeline's steps, and what they have declared.
#[derive(Default)]
pub(crate) struct Effects {
    pub transforms: Vec<Box<dyn Transform>>,
    pub reads: BTreeSet<Column>,
    pub writes: BTreeSet<Column>,
    pub may_write: BTreeSet<Column>,
    pub features: Vec<String>,
    pub lookups: Vec<Lookup>,
    /// The files of the tables and scripts, which no output may replace.
    pub inputs: Vec<PathBuf>,
    /// For each step, a digest of all that decides what it writes.
    pub step_digests: Vec<String>,
    /// This is set if a step puts clusters behind the real tags.
    pub tag_joiner: Option<char>,
    pub may_be_slow: bool,
}

/// What decides the output of a step that does not say so itself.
pub(super) enum Behaviour {
    Options(Resolved),
    DebugText(String),
}

/// What the step that is being built adds to the pipeline's version.
#[derive(Default)]
struct Contribution {
    opened: Vec<Opened>,
    decided_by: Option<Value>,
}

/// A table or file that a step has opened.
struct Opened {
    name: String,
    /// A digest of its content.
    content: String,
}

/// A step's view of the pipeline that it is joining.
pub struct Setup<'a> {
    tables: &'a mut dyn Tables,
    target: Option<Profile>,
    pub(crate) effects: Effects,
    current: Contribution,
}

impl<'a> Setup<'a> {
    pub(crate) fn new(tables: &'a mut dyn Tables, target: Option<Profile>) -> Self {
        Self {
            tables,
            target,
            effects: Effects::default(),
            current: Contribution::default(),
        }
    }

    /// Adds a step, which runs before the one that is being built, if there is one.
    pub fn add<S: Step>(&mut self, step: S) -> Result<()> {
        let behaviour = Behaviour::DebugText(format!("{step:?}"));
        self.add_with(S::NAME, |setup| Ok((step.prepare(setup)?, behaviour)))
    }

    pub(super) fn add_with(
        &mut self,
        name: &str,
        build: impl FnOnce(&mut Self) -> Result<(Box<dyn Transform>, Behaviour)>,
    ) -> Result<()> {
        let outer = std::mem::take(&mut self.current);
        let built = build(self);
        let contribution = std::mem::replace(&mut self.current, outer);
        let (transform, behaviour) = built.at(place_of_step(name))?;
        self.effects.transforms.push(transform);
        self.effects
            .step_digests
            .push(contribution.digest(name, behaviour));
        Ok(())
    }

    /// Says what decides the step's output, besides its tables and files.
    ///
    /// The pipeline's version follows that. Otherwise it follows the step's options, which is right
    /// unless two sets of them give the same output.
    pub fn decided_by(&mut self, behaviour: impl serde::Serialize) {
        self.current.decided_by = Some(json!(behaviour));
    }

    /// Opens a table for [`Context::clusters`](super::Context::clusters), and declares what its key
    /// reads. The table guesses unknown words if it can; [`TableOptions`] lets the user choose.
    pub fn lookup(&mut self, table: impl Into<TableRef>, fallback: bool) -> Result<Lookup> {
        self.lookup_with(&TableOptions {
            fallback,
            ..TableOptions::new(table)
        })
    }

    pub(super) fn lookup_with(&mut self, options: &TableOptions) -> Result<Lookup> {
        let is_same = |known: &&Lookup| {
            let guesses = options.guess && known.table().can_guess();
            known.name() == options.table.name
                && known.has_fallback() == options.fallback
                && known.resolver().guesses() == guesses
        };
        let lookup = match self.lookups().iter().find(is_same) {
            Some(known) => known.clone(),
            None => self.open(options)?,
        };
        self.current.opened.push(Opened {
            name: lookup.name().to_owned(),
            content: lookup.version(),
        });
        Ok(lookup)
    }

    fn open(&mut self, options: &TableOptions) -> Result<Lookup> {
        let TableRef { name, open } = &options.table;
        let table = match open {
            Some(table) => table.clone(),
            None => self.tables.table(name)?,
        };
        let mut resolver = Resolver::new(&table);
        if options.fallback {
            resolver = resolver.with_fallback();
        }
        if options.guess {
            resolver = resolver.with_guesses();
        }
        let lookup = Lookup::new(name, resolver);
        self.effects.reads.extend(table.key().columns());
        self.effects.inputs.extend(table.path().map(Path::to_owned));
        self.effects.lookups.push(lookup.clone());
        Ok(lookup)
    }

    /// The tables that steps have opened so far.
    pub fn lookups(&self) -> &[Lookup] {
        &self.effects.lookups
    }

    /// A file that an option names, relative to any configuration. No output may replace it.
    ///
    /// What the step learns from it belongs in [`Setup::decided_by`].
    pub fn source(&mut self, path: &Path) -> Result<Source> {
        let located = self.tables.file(path)?;
        let source = Source::file(&located);
        self.effects.inputs.push(located);
        Ok(source)
    }

    /// Reads a [file](Setup::source), whose content counts towards the pipeline's version.
    pub fn read_file(&mut self, path: &Path) -> Result<String> {
        let text = self.source(path)?.read_to_string()?;
        self.current.opened.push(Opened {
            name: path.display().to_string(),
            content: digest([text.trim().as_bytes()]),
        });
        Ok(text)
    }

    /// Declares that one sentence can take milliseconds or more.
    ///
    /// The daemon then keeps the step off its network threads.
    pub fn may_be_slow(&mut self) {
        self.effects.may_be_slow = true;
    }

    /// Declares a column that the step reads, so that gRPC clients know to send it.
    pub fn reads(&mut self, column: Column) {
        self.effects.reads.insert(column);
    }

    /// Declares a column that the step replaces. It is an error if an earlier step does too.
    pub fn writes(&mut self, column: Column) -> Result<()> {
        if self.is_written(column) {
            return Err(Error::options(&format!(
                "an earlier step also writes {column}; keep one of the two"
            )));
        }
        self.effects.writes.insert(column);
        Ok(())
    }

    /// Whether an earlier step replaces this column, or adds features to it.
    pub fn is_written(&self, column: Column) -> bool {
        self.effects.writes.contains(&column)
    }

    /// Declares a column that the step may change in places, whatever other steps do to it.
    pub fn may_write(&mut self, column: Column) {
        self.effects.may_write.insert(column);
    }

    /// What joins a cluster to the real tag, if the target parser wants both.
    ///
    /// Only a step that tags with clusters may ask, since asking declares that it will join them.
    pub fn tag_joiner(&mut self) -> Option<char> {
        let joiner = self.target?.tag_joiner?;
        self.effects.tag_joiner = Some(joiner);
        self.reads(Column::Xpos);
        Some(joiner)
    }

    /// The column for features: the one that the user chose, or else the one that the parser wants.
    pub fn feature_column(&self, chosen: Option<FeatureColumn>) -> Column {
        let wanted = self.target.map(|target| target.feature_column);
        match chosen.or(wanted) {
            Some(FeatureColumn::Feats) | None => Column::Feats,
            Some(FeatureColumn::Misc) => Column::Misc,
        }
    }

    /// Declares a feature that the step sets. It is an error if the name is taken.
    pub fn writes_feature(&mut self, name: &str, column: Column) -> Result<()> {
        let is_allowed = |sign: char| sign.is_alphanumeric() || "_-.:[]".contains(sign);
        if name.is_empty() || !name.chars().all(is_allowed) {
            let message = format!("`{name}` cannot name a feature; use letters and digits");
            return Err(Error::Options(message.into()));
        }
        let features = &mut self.effects.features;
        if features
            .iter()
            .any(|other| other.eq_ignore_ascii_case(name))
        {
            let message =
                format!("the feature {name} is written twice; give one step another name=");
            return Err(Error::Options(message.into()));
        }
        features.push(name.to_owned());
        self.effects.reads.insert(column);
        self.effects.writes.insert(column);
        Ok(())
    }
}

pub(super) fn place_of_step(name: &str) -> Place {
    format!("step {name}").into()
}

impl Contribution {
    /// Tables and files count by their content, so that moving or renaming one changes nothing.
    fn digest(self, name: &str, behaviour: Behaviour) -> String {
        let behaviour = match (self.decided_by, behaviour) {
            (Some(declared), _) => declared,
            (None, Behaviour::DebugText(text)) => json!(text),
            (None, Behaviour::Options(mut options)) => {
                for value in options.values_mut().flatten() {
                    if let Some(opened) = self.opened.iter().find(|opened| opened.name == *value) {
                        value.clone_from(&opened.content);
                    }
                }
                json!(options)
            }
        };
        let contents: Vec<&String> = self.opened.iter().map(|opened| &opened.content).collect();
        digest([json!([name, behaviour, contents]).to_string().as_bytes()])
    }
}
