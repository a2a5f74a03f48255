//! The daemon's life: starting, reloading on SIGHUP, and draining on SIGTERM.

use super::CONNECTION_WINDOW;
use super::access::{Access, explain};
use super::gate::{Gate, Rules};
use super::listen::{Address, SocketFile, bind_unix};
use super::metrics::Metrics;
use super::proto;
use super::routes::wordkin_server::WordkinServer;
use super::service::Service;
use super::snapshot::Loader;
use super::workers::Workers;
use crate::transform::Registry;
use crate::{Locate, Result, invalid};
use clap::value_parser;
use futures_util::FutureExt;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;
use tokio::net::TcpListener;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::{Semaphore, oneshot};
use tokio::task::JoinHandle;
use tokio::time::{sleep, timeout};
use tokio_stream::wrappers::UnixListenerStream;
use tonic::server::NamedService;
use tonic::transport::{Server, server::Router, server::TcpIncoming};
use tonic_health::{ServingStatus, server::HealthReporter};

/// After the drain, how long the last replies may take to leave.
const FAREWELL: Duration = Duration::from_secs(2);
const KEEP_ALIVE: Duration = Duration::from_secs(60);
/// What a stream may have in transit: enough to keep it busy, and little enough for hundreds of them.
const STREAM_WINDOW: u32 = 64 << 10;
/// HTTP/2's default of 16 kB costs a fifth of the speed of a bulk stream, and more than this only costs memory.
const FRAME_BYTES: u32 = 64 << 10;

/// How to run the daemon.
#[derive(Clone, Debug, clap::Args)]
#[command(about = None, long_about = None)]
pub struct Daemon {
    /// The tables and pipelines to serve
    #[arg(short, long, value_name = "FILE", default_value = "wordkin.toml")]
    config: PathBuf,
    /// HOST:PORT or unix:PATH
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:50051")]
    listen: Address,
    /// Serve Prometheus metrics at http://IP:PORT/metrics
    #[arg(long, value_name = "IP:PORT")]
    metrics: Option<SocketAddr>,
    /// Load everything and check the options, but do not serve
    #[arg(long)]
    check: bool,
    /// How long SIGTERM waits for open calls
    #[arg(long, value_name = "SECONDS", default_value_t = 25)]
    drain_seconds: u64,
    /// Shut down when standard input closes, so that a private daemon cannot outlive its owner
    #[arg(long)]
    exit_with_stdin: bool,
    /// The largest request
    #[arg(long, value_name = "MIB", default_value_t = 32, help_heading = "Limits", value_parser = value_parser!(u32).range(1..=1024))]
    max_message_mib: u32,
    /// The most words in a sentence
    #[arg(long, value_name = "N", default_value_t = 100_000, help_heading = "Limits")]
    max_sentence_words: usize,
    /// The most open streams, over all connections
    #[arg(long, value_name = "N", default_value_t = 1024, help_heading = "Limits")]
    max_streams: u16,
    /// The most request data that may be queued or at work
    #[arg(long, value_name = "MIB", default_value_t = 1024, help_heading = "Limits", value_parser = value_parser!(u32).range(1..))]
    max_in_flight_mib: u32,
    #[command(flatten)]
    access: Access,
    /// Listen beyond loopback without TLS and a client certificate or token
    #[arg(long, help_heading = "Access")]
    allow_insecure: bool,
}

type Serving = JoinHandle<Result<(), tonic::transport::Error>>;

impl Daemon {
    /// Serves until SIGTERM or SIGINT.
    pub fn run(self, registry: Registry) -> Result<()> {
        let is_open = !self.listen.is_local().at(self.listen.to_string())? && !self.access.is_protected();
        if !self.allow_insecure
            && (is_open || self.metrics.is_some_and(|address| !address.ip().is_loopback()))
        {
            return Err(invalid!(
                "other machines could connect. For --listen, give --tls-cert and --tls-key with --tls-ca or \
                 --token-file; keep --metrics on loopback; or on a trusted network give --allow-insecure"
            ));
        }
        let metrics = Arc::new(Metrics::new());
        let rules = Rules {
            authorization: self.access.authorization()?,
            draining: false.into(),
            metrics: metrics.clone(),
        };
        let server = self.server()?;
        let service = Service {
            loader: Arc::new(Loader::new(&self.config, registry, self.max_sentence_words)?),
            workers: Arc::new(Workers::new((self.max_in_flight_mib as usize) << 20)?),
            streams: Arc::new(Semaphore::new(self.max_streams.into())),
            metrics,
        };
        if self.check {
            for proto::Pipeline { name, version, .. } in service.loader.current().describe().pipelines {
                crate::progress::note(format_args!("pipeline {name}: version {version}"));
            }
            crate::progress::note(format_args!("{} is sound", self.config.display()));
            return Ok(());
        }
        start_logging();
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(rayon::current_num_threads())
            .enable_all()
            .build()?;
        let outcome = runtime.block_on(self.serve(server, service, Arc::new(rules)));
        runtime.shutdown_background();
        outcome
    }

    fn server(&self) -> Result<Server> {
        let server = Server::builder()
            .initial_stream_window_size(STREAM_WINDOW)
            .initial_connection_window_size(CONNECTION_WINDOW)
            .max_frame_size(FRAME_BYTES)
            // Above our own limit, so that a stream too many is refused and not left waiting.
            .max_concurrent_streams(u32::from(self.max_streams) + 256)
            .http2_keepalive_interval(Some(KEEP_ALIVE))
            .http2_keepalive_timeout(Some(KEEP_ALIVE));
        match self.access.server_tls()? {
            Some(tls) => server
                .tls_config(tls)
                .map_err(|error| invalid!("the TLS files are unusable: {}", explain(&error))),
            None => Ok(server),
        }
    }

    async fn serve(&self, mut server: Server, service: Service, rules: Arc<Rules>) -> Result<()> {
        let (mut hangup, mut terminate) = (signal(SignalKind::hangup())?, signal(SignalKind::terminate())?);
        let mut interrupt = signal(SignalKind::interrupt())?;
        let (health, health_service) = tonic_health::server::health_reporter();
        set_health(&health, ServingStatus::Serving).await;
        let reflection = || {
            tonic_reflection::server::Builder::configure()
                .register_encoded_file_descriptor_set(proto::DESCRIPTORS)
                .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
        };
        let calls = WordkinServer::new(service.clone())
            .max_decoding_message_size((self.max_message_mib as usize) << 20);
        let router = server
            .add_service(health_service)
            .add_service(Gate(calls, rules.clone()))
            .add_service(Gate(reflection().build_v1().map_err(std::io::Error::other)?, rules.clone()))
            .add_service(Gate(reflection().build_v1alpha().map_err(std::io::Error::other)?, rules.clone()));
        if let Some(address) = self.metrics {
            serve_metrics(address, service.metrics.clone()).await.at(address.to_string())?;
        }
        let (close, closed) = oneshot::channel();
        let (mut serving, _socket_file) = self.listen(router, closed).await.at(self.listen.to_string())?;

        let mut owner_gone = std::pin::pin!(stdin_closed(self.exit_with_stdin));
        loop {
            tokio::select! {
                _ = hangup.recv() => {
                    let service = service.clone();
                    tokio::spawn(async move { service.reload_and_log().await });
                }
                _ = terminate.recv() => break,
                _ = interrupt.recv() => break,
                () = &mut owner_gone => break,
                ended = &mut serving => return Err(invalid!("the listener failed: {ended:?}")),
            }
        }

        // Health goes on answering through the drain, so that a balancer learns why calls are refused.
        rules.draining.store(true, Relaxed);
        set_health(&health, ServingStatus::NotServing).await;
        tracing::info!(open_calls = service.metrics.open_calls(), "draining");
        let drained = async {
            while service.metrics.open_calls() > 0 {
                sleep(Duration::from_millis(10)).await;
            }
        };
        let _ = timeout(Duration::from_secs(self.drain_seconds), drained).await;
        let _ = close.send(());
        let _ = timeout(FAREWELL, serving).await;
        tracing::info!(open_calls = service.metrics.open_calls(), "stopped");
        Ok(())
    }

    async fn listen(
        &self,
        router: Router,
        closed: oneshot::Receiver<()>,
    ) -> std::io::Result<(Serving, Option<SocketFile>)> {
        let closed = closed.map(drop);
        let (address, serving, file) = match &self.listen {
            Address::Tcp(address) => {
                let listener = TcpListener::bind(address).await?;
                let address = listener.local_addr()?.to_string();
                // The server's own settings do not reach a listener that it is handed.
                let incoming =
                    TcpIncoming::from(listener).with_nodelay(Some(true)).with_keepalive(Some(KEEP_ALIVE));
                (address, tokio::spawn(router.serve_with_incoming_shutdown(incoming, closed)), None)
            }
            Address::Unix(path) => {
                let (listener, file) = bind_unix(path)?;
                let serving = router.serve_with_incoming_shutdown(UnixListenerStream::new(listener), closed);
                (self.listen.to_string(), tokio::spawn(serving), Some(file))
            }
        };
        tracing::info!(address, "listening");
        Ok((serving, file))
    }
}

async fn set_health(health: &HealthReporter, status: ServingStatus) {
    for name in ["", WordkinServer::<Service>::NAME] {
        health.set_service_status(name, status).await;
    }
}

async fn serve_metrics(address: SocketAddr, metrics: Arc<Metrics>) -> std::io::Result<()> {
    let content_type = [("content-type", "application/openmetrics-text; version=1.0.0; charset=utf-8")];
    let page = axum::routing::get(move || std::future::ready((content_type, metrics.render())));
    let listener = TcpListener::bind(address).await?;
    tracing::info!(address = listener.local_addr()?.to_string(), "serving metrics");
    tokio::spawn(axum::serve(listener, axum::Router::new().route("/metrics", page)).into_future());
    Ok(())
}

async fn stdin_closed(watched: bool) {
    if !watched {
        return std::future::pending().await;
    }
    let _ = tokio::task::spawn_blocking(|| std::io::copy(&mut std::io::stdin(), &mut std::io::sink())).await;
}

/// One JSON object a line, on standard error.
fn start_logging() {
    crate::progress::hide();
    let logs =
        tracing_subscriber::fmt().json().flatten_event(true).with_target(false).log_internal_errors(false);
    let _ = logs.with_writer(std::io::stderr).try_init();
    // A panic's message may quote a user's text, so only its place is logged.
    std::panic::set_hook(Box::new(|panic| {
        tracing::error!(place = panic.location().map(ToString::to_string), "panic")
    }));
}
