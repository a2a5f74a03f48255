//! Prometheus metrics. Labels come from the configuration and the schema, never from a request.

use super::listen::Socket;
use super::peers::{GREETING_TIME, Seat};
use super::proto;
use hyper_util::{rt::TokioIo, service::TowerToHyperService};
use prometheus_client::encoding::{EncodeLabelSet, LabelSetEncoder};
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::metrics::{counter::Counter, family::Family, gauge::Gauge};
use prometheus_client::registry::Registry;
use std::sync::Arc;
use std::time::Instant;
use tonic::Code;

const MAX_HTTP_REQUEST_BYTES: usize = 16 << 10;

type Label = (&'static str, String);
type Counters = Family<[Label; 1], Counter>;

/// Unlike a list of strings, these cost a call no formatting.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct CallLabels(&'static str, Code);

impl EncodeLabelSet for CallLabels {
    fn encode(&self, encoder: &mut LabelSetEncoder<'_>) -> std::fmt::Result {
        [("method", self.0), ("code", &format!("{:?}", self.1))].encode(encoder)
    }
}

pub struct Metrics {
    registry: Registry,
    calls: Family<CallLabels, Counter>,
    seconds: Family<[(&'static str, &'static str); 1], Histogram>,
    open_calls: Gauge,
    tokens: Counters,
    failed_sentences: Counters,
    table_tokens: Counters,
    unknown_tokens: Counters,
    reloads: Counters,
}

impl Metrics {
    pub fn new() -> Self {
        fn add<M: prometheus_client::registry::Metric + Clone>(
            registry: &mut Registry,
            name: &str,
            help: &str,
            metric: M,
        ) -> M {
            registry.register(name, help, metric.clone());
            metric
        }
        let mut registry = Registry::with_prefix("wordkin");
        let all = &mut registry;
        let histogram: fn() -> Histogram = || Histogram::new(exponential_buckets(1e-5, 4.0, 12));
        Self {
            calls: add(all, "calls", "Finished calls", Family::default()),
            seconds: add(
                all,
                "call_seconds",
                "How long calls took",
                Family::new_with_constructor(histogram),
            ),
            open_calls: add(
                all,
                "open_calls",
                "Calls and streams under way",
                Gauge::default(),
            ),
            tokens: add(all, "tokens", "Tokens annotated", Family::default()),
            failed_sentences: add(
                all,
                "failed_sentences",
                "Sentences that got an error",
                Family::default(),
            ),
            table_tokens: add(
                all,
                "table_tokens",
                "Tokens looked up in a table",
                Family::default(),
            ),
            unknown_tokens: add(
                all,
                "table_unknown_tokens",
                "Those that it lacked",
                Family::default(),
            ),
            reloads: add(all, "reloads", "Reloads", Family::default()),
            registry,
        }
    }

    pub fn annotated(
        &self,
        pipeline: &str,
        tokens: u64,
        failed: u64,
        coverage: &[proto::Coverage],
    ) {
        let label = [("pipeline", pipeline.to_owned())];
        self.tokens.get_or_create(&label).inc_by(tokens);
        self.failed_sentences.get_or_create(&label).inc_by(failed);
        for proto::Coverage {
            table,
            tokens,
            known,
        } in coverage
        {
            let label = [("table", table.clone())];
            self.table_tokens.get_or_create(&label).inc_by(*tokens);
            self.unknown_tokens
                .get_or_create(&label)
                .inc_by(tokens - known);
        }
    }

    pub fn reloaded(&self, succeeded: bool) {
        self.reloads
            .get_or_create(&[(
                "outcome",
                if succeeded { "ok" } else { "failed" }.to_owned(),
            )])
            .inc();
    }

    pub fn called(&self, method: &'static str, code: Code) {
        self.calls.get_or_create(&CallLabels(method, code)).inc();
    }

    pub fn open_calls(&self) -> i64 {
        self.open_calls.get()
    }

    /// In the OpenMetrics text format.
    fn render(&self) -> String {
        let mut text = String::new();
        let _ = prometheus_client::encoding::text::encode(&mut text, &self.registry);
        text
    }

    /// Answers one HTTP request on the metrics port.
    pub async fn serve(self: Arc<Self>, socket: Socket, seat: Seat) {
        let content_type = [(
            "content-type",
            "application/openmetrics-text; version=1.0.0; charset=utf-8",
        )];
        let page = axum::routing::get(move || std::future::ready((content_type, self.render())));
        let routes = TowerToHyperService::new(axum::Router::new().route("/metrics", page));
        let exchange = hyper::server::conn::http1::Builder::new()
            .keep_alive(false)
            .max_buf_size(MAX_HTTP_REQUEST_BYTES)
            .serve_connection(TokioIo::new(socket), routes);
        tokio::select! {
            _ = exchange => {}
            () = seat.peer.closed() => {}
            () = tokio::time::sleep(GREETING_TIME) => seat.report_silence(),
        }
    }
}

/// A call, which counts as open until this is dropped.
pub struct Call {
    metrics: Arc<Metrics>,
    method: &'static str,
    began: Instant,
}

impl Call {
    pub fn begin(metrics: &Arc<Metrics>, method: &'static str) -> Self {
        metrics.open_calls.inc();
        Self {
            metrics: metrics.clone(),
            method,
            began: Instant::now(),
        }
    }

    /// Records the outcome, and how long it took to reach it.
    pub fn record(&self, code: Code) {
        self.metrics.called(self.method, code);
        let seconds = self
            .metrics
            .seconds
            .get_or_create(&[("method", self.method)]);
        seconds.observe(self.began.elapsed().as_secs_f64());
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        self.metrics.open_calls.dec();
    }
}
