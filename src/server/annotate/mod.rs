//! Runs a pipeline on one request, and builds the reply.

mod sentences;
mod text;

use super::budget::Account;
use super::metrics::Metrics;
use super::proto;
use super::snapshot::Served;
use super::workers::{Kind, Lane};
use crate::pipeline::Worker;
use std::sync::Arc;

/// A reply may be this many times its request.
///
/// Plain text that becomes CoNLL-2009 with all features comes near to it.
const MAX_GROWTH: usize = 32;

/// What the work on one request needs.
pub struct Annotator {
    pub served: Arc<Served>,
    pub metrics: Arc<Metrics>,
    pub account: Account,
}

impl Annotator {
    /// The lane in which a request of this size runs.
    pub fn lane(&self, bytes: usize) -> Lane {
        let kind = Kind::Pipeline(self.served.name.clone());
        Lane::new(kind, bytes).may_be_slow(self.served.pipeline.may_be_slow())
    }

    /// How many of the worker's tokens each of the pipeline's tables knew.
    fn coverage(&self, worker: &Worker<'_>) -> Vec<proto::Coverage> {
        let of_table = |lookup| {
            let coverage = worker.coverage(lookup);
            proto::Coverage {
                table: lookup.name().to_owned(),
                tokens: coverage.tokens,
                known: coverage.known,
                guessed: coverage.guessed,
            }
        };
        self.served
            .pipeline
            .lookups()
            .iter()
            .map(of_table)
            .collect()
    }

    fn record_metrics(&self, tokens: u64, failed_sentences: u64, coverage: &[proto::Coverage]) {
        let metrics = &self.metrics;
        metrics.count_annotation(&self.served.name, tokens, failed_sentences);
        metrics.count_coverage(coverage);
    }
}
