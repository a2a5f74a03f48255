//! Makes snapshots from the configuration.

use super::snapshot::{Served, Snapshot};
use crate::config::{Config, OpenTables};
use crate::io::Files;
use crate::table::{Table, WeakTable};
use crate::transform::{Registry, Tables};
use crate::{Locate, Observer, Result, invalid};
use arc_swap::ArcSwap;
use dashmap::DashMap;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The tables that some snapshot still holds, by version.
type LiveTables = DashMap<String, WeakTable>;

/// The current snapshot, and the means to make the next.
pub struct Loader {
    current: ArcSwap<Snapshot>,
    config: PathBuf,
    registry: Registry,
    max_sentence_words: usize,
    live: LiveTables,
}

impl Loader {
    /// Makes the first snapshot.
    pub fn new(
        config: &Path,
        registry: Registry,
        max_sentence_words: usize,
        observer: Arc<dyn Observer>,
    ) -> Result<Self> {
        let loader = Self {
            current: ArcSwap::default(),
            config: config.to_owned(),
            registry,
            max_sentence_words,
            live: DashMap::new(),
        };
        loader.load(observer)?;
        Ok(loader)
    }

    pub fn current(&self) -> Arc<Snapshot> {
        self.current.load_full()
    }

    /// Makes the next snapshot. It reports no progress, which would get mixed into the log.
    pub fn reload(&self) -> Result<Arc<Snapshot>> {
        self.load(Arc::new(()))
    }

    /// Loads everything before it replaces anything.
    fn load(&self, observer: Arc<dyn Observer>) -> Result<Arc<Snapshot>> {
        self.live.retain(|_, table| table.upgrade().is_some());
        let config = Config::read(&self.config, self.registry.clone())?.observed_by(observer);
        let mut tables = SharedTables {
            opened: config.tables_among(Files::default())?,
            live: &self.live,
        };
        for name in config.table_names() {
            tables.table(name)?;
        }
        let mut pipelines = BTreeMap::new();
        for name in config.pipeline_names() {
            let served = self.build_pipeline(&config, name, &mut tables)?;
            pipelines.insert(name.to_owned(), Arc::new(served));
        }
        let tables = tables.opened.open;
        if pipelines.is_empty() && tables.is_empty() {
            let error =
                invalid!("there is nothing to serve; add [tables.NAME] or [pipelines.NAME]");
            return Err(error.at(&self.config));
        }
        let snapshot = Arc::new(Snapshot { pipelines, tables });
        self.current.store(snapshot.clone());
        Ok(snapshot)
    }

    fn build_pipeline(
        &self,
        config: &Config,
        name: &str,
        tables: &mut SharedTables<'_>,
    ) -> Result<Served> {
        let pipeline = config
            .builder(Some(name))?
            .max_sentence_words(self.max_sentence_words)
            .build_with(tables)
            .at(format!("pipeline {name}"))?;
        Ok(Served {
            name: name.to_owned(),
            version: pipeline.version(),
            pipeline,
        })
    }
}

/// Lets old and new snapshots share the memory of a table that has not changed.
struct SharedTables<'a> {
    opened: OpenTables<'a>,
    live: &'a LiveTables,
}

impl Tables for SharedTables<'_> {
    fn table(&mut self, name: &str) -> Result<Table> {
        let fresh = self.opened.table(name)?;
        let mut known = self.live.entry(fresh.version()).or_default();
        let shared = known.upgrade().unwrap_or(fresh);
        *known = shared.downgrade();
        // A table finds its tags on first use, in a pass over all words. No call should wait for
        // that.
        shared.attachments();
        self.opened.open.insert(name.to_owned(), shared.clone());
        Ok(shared)
    }

    fn file(&mut self, path: &Path) -> Result<PathBuf> {
        self.opened.file(path)
    }
}
