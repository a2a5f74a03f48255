//! Everything that the daemon answers from, replaced as a whole by a reload.

use super::{proto, status};
use crate::config::choose;
use crate::pipeline::{Pipeline, ensure_version};
use crate::{Column, Table};
use std::collections::BTreeMap;
use std::sync::Arc;
use tonic::{Code, Status};

/// A pipeline of the configuration.
pub struct Served {
    pub name: String,
    /// The pipeline's version, which is computed once because every reply has it.
    pub version: String,
    pub pipeline: Pipeline,
}

#[derive(Default)]
pub struct Snapshot {
    pub pipelines: BTreeMap<String, Arc<Served>>,
    pub tables: BTreeMap<String, Table>,
}

impl Snapshot {
    /// The pipeline that a request asks for. As in the schema, either string may be empty.
    pub fn pipeline(&self, name: &str, version: &str) -> Result<Arc<Served>, Status> {
        let served = find(&self.pipelines, name, "pipeline")?;
        check_version(&served.version, version)?;
        Ok(served.clone())
    }

    /// The table that a request asks for, in the same way.
    pub fn table(&self, name: &str, version: &str) -> Result<Table, Status> {
        let table = find(&self.tables, name, "table")?;
        check_version(&table.version(), version)?;
        Ok(table.clone())
    }

    pub fn describe(&self) -> proto::DescribeResponse {
        let pipelines = self.pipelines.values();
        let tables = self.tables.iter();
        proto::DescribeResponse {
            pipelines: pipelines.map(|served| describe_pipeline(served)).collect(),
            tables: tables
                .map(|(name, table)| describe_table(name, table))
                .collect(),
            release: env!("CARGO_PKG_VERSION").to_owned(),
        }
    }
}

fn describe_pipeline(served: &Served) -> proto::Pipeline {
    let pipeline = &served.pipeline;
    let field_name = |column: Column| column.name().to_lowercase();
    let lookups = pipeline.lookups().iter();
    let mut described = proto::Pipeline {
        name: served.name.clone(),
        version: served.version.clone(),
        steps: pipeline.step_names().to_vec(),
        reads: pipeline.reads().map(field_name).collect(),
        writes: pipeline.writes().map(field_name).collect(),
        tables: lookups.map(|lookup| lookup.name().to_owned()).collect(),
        ..Default::default()
    };
    if let Some(target) = pipeline.target() {
        described.target = target.profile().name.to_owned();
        if let Some(companion) = target.companions().into_iter().next() {
            described.companion = companion.text;
        }
    }
    described
}

fn describe_table(name: &str, table: &Table) -> proto::Table {
    proto::Table {
        name: name.to_owned(),
        version: table.version(),
        method: table.provenance().method.to_string(),
        key: table.key().to_string(),
        words: table.len() as u64,
        clusters: table.cluster_count() as u64,
        has_paths: table.has_paths(),
        options: table.provenance().options.clone(),
        can_guess: table.can_guess(),
    }
}

/// The entry of this name, or for an empty name the only entry.
fn find<'a, T>(all: &'a BTreeMap<String, T>, name: &str, noun: &str) -> Result<&'a T, Status> {
    if name.is_empty() {
        return choose(all, None, noun).map_err(status::invalid_argument);
    }
    choose(all, Some(name), noun).map_err(|error| status::from_error(Code::NotFound, &error))
}

fn check_version(found: &str, expected: &str) -> Result<(), Status> {
    if expected.is_empty() {
        return Ok(());
    }
    ensure_version(found, expected)
        .map_err(|error| status::from_error(Code::FailedPrecondition, &error))
}
