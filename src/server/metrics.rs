//! Prometheus metrics. Labels come from the configuration and the schema, never from a request.

use super::listen::Socket;
use super::peers::{SILENCE_TIMEOUT, Slot};
use super::proto;
use hyper_util::{rt::TokioIo, service::TowerToHyperService};
use prometheus_client::encoding::{EncodeLabelSet, LabelSetEncoder};
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::metrics::{counter::Counter, family::Family, gauge::Gauge};
use prometheus_client::registry::{Metric, Registry};
use std::sync::Arc;
use std::time::Instant;
use tonic::Code;

const MAX_HTTP_REQUEST_BYTES: usize = 16 << 10;
const CONTENT_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

/// A set of one label, as its name and its value.
type OneLabel<Value> = [(&'static str, Value); 1];
type Counters = Family<OneLabel<String>, Counter>;
type Histograms = Family<OneLabel<&'static str>, Histogram>;

/// These labels are formatted when the metrics are read, so that a call does not pay for it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct CallLabels {
    method: &'static str,
    code: Code,
}

impl EncodeLabelSet for CallLabels {
    fn encode(&self, encoder: &mut LabelSetEncoder<'_>) -> std::fmt::Result {
        let code = format!("{:?}", self.code);
        [("method", self.method), ("code", &code)].encode(encoder)
    }
}

pub struct Metrics {
    registry: Registry,
    calls: Family<CallLabels, Counter>,
    call_seconds: Histograms,
    open_calls: Gauge,
    tokens: Counters,
    failed_sentences: Counters,
    table_tokens: Counters,
    unknown_tokens: Counters,
    guessed_tokens: Counters,
    reloads: Counters,
}

impl Metrics {
    pub fn new() -> Self {
        let mut registry = Registry::with_prefix("wordkin");
        let all = &mut registry;
        let calls = register(all, "calls", "Finished calls");
        let call_seconds = Histograms::new_with_constructor(duration_histogram);
        all.register("call_seconds", "How long calls took", call_seconds.clone());
        Self {
            calls,
            call_seconds,
            open_calls: register(all, "open_calls", "Calls and streams under way"),
            tokens: register(all, "tokens", "Tokens annotated"),
            failed_sentences: register(all, "failed_sentences", "Sentences that got an error"),
            table_tokens: register(all, "table_tokens", "Tokens looked up in a table"),
            unknown_tokens: register(all, "table_unknown_tokens", "Those that it lacked"),
            guessed_tokens: register(
                all,
                "table_guessed_tokens",
                "Those that it lacked and guessed",
            ),
            reloads: register(all, "reloads", "Reloads"),
            registry,
        }
    }

    pub fn count_annotation(&self, pipeline: &str, tokens: u64, failed: u64) {
        let label = [("pipeline", pipeline.to_owned())];
        self.tokens.get_or_create(&label).inc_by(tokens);
        self.failed_sentences.get_or_create(&label).inc_by(failed);
    }

    pub fn count_coverage(&self, tables: &[proto::Coverage]) {
        for coverage in tables {
            let label = [("table", coverage.table.clone())];
            let tokens = coverage.tokens;
            let unknown = tokens - coverage.known;
            let guessed = coverage.guessed;
            self.table_tokens.get_or_create(&label).inc_by(tokens);
            self.unknown_tokens.get_or_create(&label).inc_by(unknown);
            self.guessed_tokens.get_or_create(&label).inc_by(guessed);
        }
    }

    pub fn count_reload(&self, has_succeeded: bool) {
        let outcome = if has_succeeded { "ok" } else { "failed" };
        let label = [("outcome", outcome.to_owned())];
        self.reloads.get_or_create(&label).inc();
    }

    pub fn count_call(&self, method: &'static str, code: Code) {
        self.calls.get_or_create(&CallLabels { method, code }).inc();
    }

    pub fn open_calls(&self) -> i64 {
        self.open_calls.get()
    }

    /// All metrics, in the OpenMetrics text format.
    fn render(&self) -> String {
        let mut text = String::new();
        let _ = prometheus_client::encoding::text::encode(&mut text, &self.registry);
        text
    }

    /// Answers one HTTP request on the metrics port.
    pub async fn serve(self: Arc<Self>, socket: Socket, slot: Slot) {
        let headers = [("content-type", CONTENT_TYPE)];
        let page = axum::routing::get(move || std::future::ready((headers, self.render())));
        let routes = TowerToHyperService::new(axum::Router::new().route("/metrics", page));
        let exchange = hyper::server::conn::http1::Builder::new()
            .keep_alive(false)
            .max_buf_size(MAX_HTTP_REQUEST_BYTES)
            .serve_connection(TokioIo::new(socket), routes);
        tokio::select! {
            _ = exchange => {}
            () = slot.peer.closed() => {}
            () = tokio::time::sleep(SILENCE_TIMEOUT) => slot.report_silence(),
        }
    }
}

/// Adds a new metric to the registry, and returns a handle to it.
fn register<M: Metric + Clone + Default>(registry: &mut Registry, name: &str, help: &str) -> M {
    let metric = M::default();
    registry.register(name, help, metric.clone());
    metric
}

/// The buckets reach from 10 microseconds to 42 seconds.
fn duration_histogram() -> Histogram {
    Histogram::new(exponential_buckets(1e-5, 4.0, 12))
}

/// Times a call, which counts as open until this is dropped.
pub struct CallTimer<'a> {
    metrics: &'a Metrics,
    method: &'static str,
    start: Instant,
}

impl<'a> CallTimer<'a> {
    pub fn start(metrics: &'a Metrics, method: &'static str) -> Self {
        metrics.open_calls.inc();
        Self {
            metrics,
            method,
            start: Instant::now(),
        }
    }

    /// Records the outcome, and how long it took to reach it.
    pub fn record(&self, code: Code) {
        self.metrics.count_call(self.method, code);
        let label = [("method", self.method)];
        let histogram = self.metrics.call_seconds.get_or_create(&label);
        histogram.observe(self.start.elapsed().as_secs_f64());
    }
}

impl Drop for CallTimer<'_> {
    fn drop(&mut self) {
        self.metrics.open_calls.dec();
    }
}
