//! Puts a pipeline together, and checks that its parts fit.

use super::checks::unread_column;
use super::{Parser, Pipeline};
use crate::transform::{Registry, Setup, Step, StepText, Tables, Target};
use crate::{Error, Result, Table};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The steps and the target of a [`Pipeline`].
///
/// Nothing is opened or checked before [`PipelineBuilder::build`], since the target decides some of
/// the steps' defaults.
#[derive(Default)]
#[must_use]
pub struct PipelineBuilder {
    steps: Vec<PendingStep>,
    target: Option<Arc<dyn Target>>,
    is_untagged: bool,
    max_words: Option<usize>,
}

type AddStep = dyn FnOnce(&mut Setup<'_>) -> Result<()>;

struct PendingStep {
    name: String,
    add: Box<AddStep>,
}

impl PipelineBuilder {
    /// Adds a step, such as [`Feats`](crate::steps::Feats).
    pub fn step<S: Step>(mut self, step: S) -> Self {
        self.steps.push(PendingStep {
            name: S::NAME.to_owned(),
            add: Box::new(|setup| setup.add(step)),
        });
        self
    }

    /// Adds a step that a user has written as text, as in `"feats table=news.kin".parse()?`.
    pub fn step_from(mut self, registry: &Registry, step: StepText) -> Self {
        let registry = registry.clone();
        self.steps.push(PendingStep {
            name: step.name().to_owned(),
            add: Box::new(move |setup| registry.build(&step, setup)),
        });
        self
    }

    /// Writes for a parser, such as [`Malt`](crate::targets::Malt), and not in the input's format.
    pub fn target(self, target: impl Target + 'static) -> Self {
        self.shared_target(Arc::new(target))
    }

    /// Like [`PipelineBuilder::target`], for one that a [`Registry`] has given.
    pub fn shared_target(mut self, target: Arc<dyn Target>) -> Self {
        self.target = Some(target);
        self
    }

    /// Says whether the parser is trained and run without the input's tags.
    pub fn untagged(self, is_untagged: bool) -> Self {
        Self {
            is_untagged,
            ..self
        }
    }

    /// Makes a sentence with more words an error.
    pub fn max_sentence_words(mut self, most: usize) -> Self {
        self.max_words = Some(most);
        self
    }

    /// Builds every step. A table that a step names is taken for a path.
    pub fn build(self) -> Result<Pipeline> {
        self.build_with(&mut ByPath::default())
    }

    /// Builds every step, with the tables and files that they name from `tables`.
    pub fn build_with(self, tables: &mut dyn Tables) -> Result<Pipeline> {
        let parser = self.target.map(|target| Parser {
            profile: target.profile(),
            target,
        });
        let profile = parser.as_ref().map(|parser| parser.profile);
        if self.is_untagged && !profile.is_some_and(|profile| profile.needs_tags) {
            return Err(Error::options(
                "`untagged` is for malt, mate and udpipe, and other parsers that read tags; \
                 name one of those, or leave it out",
            ));
        }

        let mut setup = Setup::new(tables, profile);
        let mut step_names = Vec::new();
        for step in self.steps {
            (step.add)(&mut setup)?;
            step_names.push(step.name);
        }
        if let Some(Parser { target, profile }) = &parser {
            target.complete(&mut setup)?;
            for &column in &setup.effects.writes {
                if !profile.reads.contains(&column) {
                    return Err(unread_column(column, profile));
                }
            }
        }
        Ok(Pipeline {
            step_names,
            effects: setup.effects,
            parser,
            is_untagged: self.is_untagged,
            max_words: self.max_words.unwrap_or(usize::MAX),
        })
    }
}

/// Opens each table once, by its path.
#[derive(Default)]
struct ByPath(HashMap<String, Table>);

impl Tables for ByPath {
    fn table(&mut self, name: &str) -> Result<Table> {
        if !self.0.contains_key(name) {
            self.0.insert(name.to_owned(), Table::open(name)?);
        }
        Ok(self.0[name].clone())
    }

    fn file(&mut self, path: &Path) -> Result<PathBuf> {
        Ok(path.to_owned())
    }
}
