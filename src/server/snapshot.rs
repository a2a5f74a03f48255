//! Everything that the daemon answers from, replaced as a whole by a reload.

use super::proto;
use crate::config::{Config, OpenTables, choose};
use crate::io::Files;
use crate::pipeline::{Pipeline, ensure_version};
use crate::table::{Table, WeakTable};
use crate::transform::{Registry, Tables};
use crate::{Column, Locate, Result, invalid};
use arc_swap::ArcSwap;
use dashmap::DashMap;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use tonic::Status;

pub struct Served {
    pub name: String,
    pub version: String,
    pub pipeline: Pipeline,
}

pub struct Snapshot {
    pipelines: BTreeMap<String, Arc<Served>>,
    tables: BTreeMap<String, Table>,
}

impl Snapshot {
    pub fn pipeline(&self, name: &str, version: &str) -> Result<Arc<Served>, Status> {
        let served = named(&self.pipelines, name, "pipeline")?;
        check_version(version, &served.version).map(|()| served.clone())
    }

    pub fn table(&self, name: &str, version: &str) -> Result<Table, Status> {
        let table = named(&self.tables, name, "table")?;
        check_version(version, &table.version()).map(|()| table.clone())
    }

    pub fn describe(&self) -> proto::DescribeResponse {
        let field = |column: Column| column.name().to_lowercase();
        let pipeline = |Served {
                            name,
                            version,
                            pipeline,
                        }: &Served| {
            let target = pipeline.target();
            proto::Pipeline {
                name: name.clone(),
                version: version.clone(),
                steps: pipeline.step_names().to_vec(),
                target: target
                    .map(|target| target.profile().name.to_owned())
                    .unwrap_or_default(),
                reads: pipeline.reads().map(field).collect(),
                writes: pipeline.writes().map(field).collect(),
                tables: pipeline
                    .lookups()
                    .iter()
                    .map(|lookup| lookup.name().to_owned())
                    .collect(),
                companion: target
                    .and_then(|target| target.companions().into_iter().next())
                    .map(|companion| companion.text)
                    .unwrap_or_default(),
            }
        };
        let table = |(name, table): (&String, &Table)| proto::Table {
            name: name.clone(),
            version: table.version(),
            method: table.provenance().method.to_string(),
            key: table.key().to_string(),
            words: table.len() as u64,
            clusters: table.cluster_count() as u64,
            has_paths: table.has_paths(),
            options: table.provenance().options.clone(),
        };
        proto::DescribeResponse {
            pipelines: self
                .pipelines
                .values()
                .map(|served| pipeline(served))
                .collect(),
            tables: self.tables.iter().map(table).collect(),
            release: env!("CARGO_PKG_VERSION").to_owned(),
        }
    }
}

fn named<'a, T>(all: &'a BTreeMap<String, T>, name: &str, noun: &str) -> Result<&'a T, Status> {
    let status = if name.is_empty() {
        Status::invalid_argument
    } else {
        Status::not_found
    };
    choose(all, (!name.is_empty()).then_some(name), noun)
        .map_err(|error| status(error.worded(crate::error::as_flag)))
}

fn check_version(wanted: &str, version: &str) -> Result<(), Status> {
    if wanted.is_empty() {
        return Ok(());
    }
    ensure_version(version, wanted)
        .map_err(|error| Status::failed_precondition(error.worded(crate::error::as_flag)))
}

/// The current snapshot, and the means to make the next.
pub struct Loader {
    current: ArcSwap<Snapshot>,
    config: PathBuf,
    registry: Registry,
    max_words: usize,
    /// The tables that some snapshot still holds, by version.
    live: LiveTables,
}

impl Loader {
    pub fn new(
        config: &Path,
        registry: Registry,
        max_words: usize,
        observer: Arc<dyn crate::Observer>,
    ) -> Result<Self> {
        let current = ArcSwap::from_pointee(Snapshot {
            pipelines: BTreeMap::new(),
            tables: BTreeMap::new(),
        });
        let loader = Self {
            current,
            config: config.to_owned(),
            registry,
            max_words,
            live: DashMap::new(),
        };
        loader.load(observer)?;
        Ok(loader)
    }

    pub fn current(&self) -> Arc<Snapshot> {
        self.current.load_full()
    }

    /// Loads everything before it replaces anything.
    pub fn reload(&self) -> Result<Arc<Snapshot>> {
        self.load(Arc::new(()))
    }

    fn load(&self, observer: Arc<dyn crate::Observer>) -> Result<Arc<Snapshot>> {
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
            let builder = config
                .builder(Some(name))?
                .max_sentence_words(self.max_words);
            let pipeline = builder
                .build_with(&mut tables)
                .at(format!("pipeline {name}"))?;
            pipelines.insert(
                name.to_owned(),
                Arc::new(Served {
                    name: name.to_owned(),
                    version: pipeline.version(),
                    pipeline,
                }),
            );
        }
        let tables = tables.opened.open;
        if pipelines.is_empty() && tables.is_empty() {
            return Err(invalid!(
                "there is nothing to serve; add [tables.NAME] or [pipelines.NAME]"
            )
            .at(self.config.as_path()));
        }
        let snapshot = Arc::new(Snapshot { pipelines, tables });
        self.current.store(snapshot.clone());
        Ok(snapshot)
    }
}

type LiveTables = DashMap<String, WeakTable>;

/// Lets old streams and new share a table that has not changed, whether a step names it or gives its path.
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
        // Finding these takes a pass over the words, which must not fall to the first `Lookup`.
        shared.attachments();
        self.opened.open.insert(name.to_owned(), shared.clone());
        Ok(shared)
    }

    fn file(&mut self, path: &Path) -> Result<PathBuf> {
        self.opened.file(path)
    }
}
