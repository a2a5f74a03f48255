//! The daemon's life: starting, reloading on SIGHUP, and draining on SIGTERM.

use super::access::Access;
use super::budget::Budget;
use super::call::Calls;
use super::connection::Server;
use super::listen::{Address, Listener};
use super::metrics::Metrics;
use super::peers::Peers;
use super::reload::Reloader;
use super::service::Service;
use super::snapshot::Loader;
use super::standard::StandardServices;
use super::workers::{self, Workers};
use super::{log, proto};
use crate::transform::Registry;
use crate::{Locate, Observer, Result, invalid};
use clap::value_parser;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;
use tokio::signal::unix::{Signal, SignalKind, signal};
use tokio::sync::SetOnce;
use tokio::task::{JoinSet, spawn_blocking};
use tokio::time::{sleep, timeout};

/// After the drain, how long the last replies may take to leave.
const FAREWELL: Duration = Duration::from_secs(2);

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
    #[arg(
        long,
        value_name = "N",
        default_value_t = 100_000,
        help_heading = "Limits"
    )]
    max_sentence_words: usize,
    /// The most open streams, over all connections
    #[arg(
        long,
        value_name = "N",
        default_value_t = 1024,
        help_heading = "Limits"
    )]
    max_streams: u16,
    /// The most memory for requests and replies, over all calls
    #[arg(long, value_name = "MIB", default_value_t = 1024, help_heading = "Limits", value_parser = value_parser!(u32).range(1..))]
    max_in_flight_mib: u32,
    #[command(flatten)]
    access: Access,
    /// Listen beyond loopback without TLS and a client certificate or token
    #[arg(long, help_heading = "Access")]
    allow_insecure: bool,
}

impl Daemon {
    /// Serves until SIGTERM or SIGINT.
    pub fn run(
        self,
        registry: Registry,
        observer: Arc<dyn Observer>,
        say: &dyn Fn(String),
    ) -> Result<()> {
        let is_open =
            !self.listen.is_local().at(self.listen.to_string())? && !self.access.is_protected();
        if !self.allow_insecure
            && (is_open
                || self
                    .metrics
                    .is_some_and(|address| !address.ip().is_loopback()))
        {
            return Err(invalid!(
                "other machines could connect. For --listen, give --tls-cert and --tls-key with --tls-ca or \
                 --token-file; keep --metrics on loopback; or on a trusted network give --allow-insecure"
            ));
        }
        let threads = rayon::current_num_threads();
        let network = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(threads)
            .enable_all()
            .build()?;
        let pool = workers::pool()?;
        let outcome = network.block_on(self.start(
            registry,
            observer,
            say,
            Workers::new(pool.handle().clone(), threads),
        ));
        network.shutdown_background();
        pool.shutdown_background();
        // A table may have been in the making.
        crate::io::remove_unfinished_outputs();
        outcome
    }

    async fn start(
        &self,
        registry: Registry,
        observer: Arc<dyn Observer>,
        say: &dyn Fn(String),
        workers: Arc<Workers>,
    ) -> Result<()> {
        // Loading can take minutes. A SIGHUP in that time waits here, and reloads afterwards.
        let mut signals = Signals::catch()?;
        let token = self.access.token()?;
        let tls = self.access.server_tls()?;
        let config = self.config.clone();
        let max_words = self.max_sentence_words;
        let loading = spawn_blocking(move || Loader::new(&config, registry, max_words, observer));
        let loader = tokio::select! {
            loaded = loading => Arc::new(loaded.map_err(std::io::Error::other)??),
            () = signals.stop.requested() => {
                return if self.check { Err(invalid!("the check was interrupted")) } else { Ok(()) };
            }
        };
        if self.check {
            for proto::Pipeline { name, version, .. } in loader.current().describe().pipelines {
                say(format!("pipeline {name}: version {version}"));
            }
            say(format!("{} is sound", self.config.display()));
            return Ok(());
        }
        log::start();
        let metrics = Arc::new(Metrics::new());
        let reloader = Reloader::start(loader.clone(), metrics.clone());
        let calls = Calls {
            service: Service {
                loader,
                reloader,
                workers,
                metrics,
            },
            standard: StandardServices::new().await?,
            budget: Budget::new(
                (self.max_in_flight_mib as usize) << 20,
                self.max_streams.into(),
            ),
            max_message_bytes: (self.max_message_mib as usize) << 20,
            token,
            draining: false.into(),
        };
        let server = Server {
            calls,
            tls,
            failed_tls: Default::default(),
            max_streams: self.max_streams.into(),
            closing: SetOnce::new(),
        };
        self.serve(Arc::new(server), signals).await
    }

    async fn serve(&self, server: Arc<Server>, mut signals: Signals) -> Result<()> {
        let peers = Peers::new(self.max_streams.into());
        let mut listeners = self.listen(&server, &peers).await?;
        tokio::spawn(return_free_memory());
        let Calls {
            service,
            standard,
            draining,
            ..
        } = &server.calls;
        let mut owner_gone = std::pin::pin!(stdin_closed(self.exit_with_stdin));
        loop {
            tokio::select! {
                _ = signals.hangup.recv() => {
                    service.reloader.request();
                }
                () = signals.stop.requested() => break,
                () = &mut owner_gone => break,
                ended = listeners.join_next() => return Err(invalid!("the listener failed: {ended:?}")),
            }
        }

        // Health goes on answering through the drain, so that a balancer learns why calls are refused.
        draining.store(true, Relaxed);
        standard.report_not_serving().await;
        tracing::info!(open_calls = service.metrics.open_calls(), "draining");
        wait_until(
            || service.metrics.open_calls() == 0,
            Duration::from_secs(self.drain_seconds),
        )
        .await;
        listeners.shutdown().await;
        let _ = server.closing.set(());
        wait_until(|| peers.is_empty(), FAREWELL).await;
        tracing::info!(open_calls = service.metrics.open_calls(), "stopped");
        Ok(())
    }

    /// Each listener closes when its task ends.
    async fn listen(&self, server: &Arc<Server>, peers: &Arc<Peers>) -> Result<JoinSet<()>> {
        let mut tasks = JoinSet::new();
        if let Some(address) = self.metrics {
            let listener = Listener::bind(&Address::Tcp(address.to_string()))
                .await
                .at(address.to_string())?;
            tracing::info!(address = listener.address()?.to_string(), "serving metrics");
            let metrics = server.calls.service.metrics.clone();
            tasks.spawn(peers.clone().accept(listener, move |socket, seat| {
                metrics.clone().serve(socket, seat)
            }));
        }
        let listener = Listener::bind(&self.listen)
            .await
            .at(self.listen.to_string())?;
        tracing::info!(address = listener.address()?.to_string(), "listening");
        let server = server.clone();
        tasks.spawn(peers.clone().accept(listener, move |socket, seat| {
            server.clone().serve(socket, seat)
        }));
        Ok(tasks)
    }
}

struct Signals {
    hangup: Signal,
    stop: StopSignals,
}

impl Signals {
    fn catch() -> std::io::Result<Self> {
        let hangup = signal(SignalKind::hangup())?;
        let terminate = signal(SignalKind::terminate())?;
        let interrupt = signal(SignalKind::interrupt())?;
        Ok(Self {
            hangup,
            stop: StopSignals {
                terminate,
                interrupt,
            },
        })
    }
}

struct StopSignals {
    terminate: Signal,
    interrupt: Signal,
}

impl StopSignals {
    async fn requested(&mut self) {
        tokio::select! {
            _ = self.terminate.recv() => {}
            _ = self.interrupt.recv() => {}
        }
    }
}

async fn wait_until(condition: impl Fn() -> bool, longest: Duration) {
    let waiting = async {
        while !condition() {
            sleep(Duration::from_millis(10)).await;
        }
    };
    let _ = timeout(longest, waiting).await;
}

/// The allocator returns free memory only when it is called, so an idle daemon would stay at its peak.
async fn return_free_memory() {
    loop {
        sleep(Duration::from_secs(2)).await;
        mimalloc::collect(false);
    }
}

async fn stdin_closed(watched: bool) {
    if !watched {
        return std::future::pending().await;
    }
    let _ = spawn_blocking(|| std::io::copy(&mut std::io::stdin(), &mut std::io::sink())).await;
}
