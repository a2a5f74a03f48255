//! `wordkin serve`

mod process;
mod signals;

use super::App;
use crate::server::{Access, Address, Daemon, Handle, Loaded};
use crate::{Result, invalid};
use clap::value_parser;
use signals::{Signal, Signals};
use std::net::SocketAddr;
use std::path::PathBuf;
use std::pin::pin;
use std::time::Duration;

/// Serve a configuration's pipelines and tables over gRPC
///
/// SIGHUP reloads the configuration. SIGTERM drains open calls and exits.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  wordkin serve -c wordkin.toml --listen unix:wordkin.sock")]
pub struct Serve {
    /// The tables and pipelines to serve
    #[arg(short, long, value_name = "FILE", default_value_os_t = Daemon::default().config)]
    config: PathBuf,
    /// HOST:PORT or unix:PATH
    #[arg(long, value_name = "ADDRESS", default_value_t = Daemon::default().listen)]
    listen: Address,
    /// Serve Prometheus metrics at http://IP:PORT/metrics
    #[arg(long, value_name = "IP:PORT")]
    metrics: Option<SocketAddr>,
    /// Load everything and check the options, but do not serve
    #[arg(long)]
    check: bool,
    /// How long SIGTERM waits for open calls
    #[arg(long, value_name = "SECONDS")]
    #[arg(default_value_t = Daemon::default().drain_time.as_secs())]
    drain_seconds: u64,
    /// Shut down when standard input closes, so that a private daemon cannot outlive its owner
    #[arg(long)]
    exit_with_stdin: bool,
    /// The largest request
    #[arg(long, value_name = "MIB", help_heading = "Limits")]
    #[arg(default_value_t = Daemon::default().max_message_mib)]
    #[arg(value_parser = value_parser!(u32).range(1..=i64::from(Daemon::MAX_MESSAGE_MIB)))]
    max_message_mib: u32,
    /// The most words in a sentence
    #[arg(long, value_name = "N", help_heading = "Limits")]
    #[arg(default_value_t = Daemon::default().max_sentence_words)]
    max_sentence_words: usize,
    /// The most open streams, over all connections
    #[arg(long, value_name = "N", help_heading = "Limits")]
    #[arg(default_value_t = Daemon::default().max_streams)]
    max_streams: u16,
    /// The most memory for requests and replies, over all calls
    #[arg(long, value_name = "MIB", help_heading = "Limits")]
    #[arg(default_value_t = Daemon::default().max_in_flight_mib)]
    #[arg(value_parser = value_parser!(u32).range(1..))]
    max_in_flight_mib: u32,
    #[command(flatten)]
    access: AccessOptions,
    /// Listen beyond loopback without TLS and a client certificate or token
    #[arg(long, help_heading = "Access")]
    allow_insecure: bool,
}

/// The flags for certificates and a token, which `apply --server` has too.
#[derive(Clone, clap::Args)]
#[command(about = None, long_about = None, next_help_heading = "Access")]
pub struct AccessOptions {
    /// This side's TLS certificate chain, in PEM
    #[arg(long, value_name = "FILE", requires = "tls_key")]
    tls_cert: Option<PathBuf>,
    /// Its private key, in PEM
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,
    /// The authority that must have signed the other side's certificate, in PEM
    #[arg(long, value_name = "FILE")]
    tls_ca: Option<PathBuf>,
    /// A file that holds the bearer token
    #[arg(long, value_name = "FILE")]
    token_file: Option<PathBuf>,
}

impl From<AccessOptions> for Access {
    fn from(options: AccessOptions) -> Self {
        Self {
            tls_cert: options.tls_cert,
            tls_key: options.tls_key,
            tls_ca: options.tls_ca,
            token_file: options.token_file,
        }
    }
}

impl Serve {
    pub fn run(self, app: &App) -> Result<()> {
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(rayon::current_num_threads())
            .enable_all()
            .build()?;
        let outcome = runtime.block_on(self.load_and_serve(app));
        // A load may still be building a table. It is abandoned, and its file is removed.
        runtime.shutdown_background();
        crate::io::remove_unfinished_outputs();
        outcome
    }

    fn daemon(&self) -> Daemon {
        Daemon {
            config: self.config.clone(),
            listen: self.listen.clone(),
            metrics: self.metrics,
            drain_time: Duration::from_secs(self.drain_seconds),
            max_message_mib: self.max_message_mib,
            max_sentence_words: self.max_sentence_words,
            max_streams: self.max_streams,
            max_in_flight_mib: self.max_in_flight_mib,
            access: self.access.clone().into(),
            allow_insecure: self.allow_insecure,
        }
    }

    async fn load_and_serve(&self, app: &App) -> Result<()> {
        // Loading can take minutes. A SIGHUP in that time is kept, and reloads afterwards.
        let mut signals = Signals::catch()?;
        let loaded = tokio::select! {
            loaded = self.load(app) => loaded?,
            () = signals.stop_requested() => return self.interrupted(),
        };
        if self.check {
            self.report_check(&loaded, app);
            return Ok(());
        }
        process::start_log();
        let handle = loaded.start().await?;
        #[cfg(feature = "allocator")]
        tokio::spawn(process::return_free_memory());
        self.serve(handle, &mut signals).await
    }

    async fn load(&self, app: &App) -> Result<Loaded> {
        let daemon = self.daemon();
        let registry = app.registry.clone();
        let observer = app.observer();
        let loading = tokio::task::spawn_blocking(move || daemon.load(registry, observer));
        loading.await.map_err(std::io::Error::other)?
    }

    /// A daemon that is stopped while it loads has done as it was told, but a check has not passed.
    fn interrupted(&self) -> Result<()> {
        if self.check {
            return Err(invalid!("the check was interrupted"));
        }
        Ok(())
    }

    fn report_check(&self, loaded: &Loaded, app: &App) {
        for pipeline in loaded.describe().pipelines {
            let line = format!("pipeline {}: version {}", pipeline.name, pipeline.version);
            app.console.say(line);
        }
        app.console
            .say(format!("{} is sound", self.config.display()));
    }

    #[cfg_attr(
        windows,
        expect(clippy::never_loop, reason = "no signal reloads there")
    )]
    async fn serve(&self, mut handle: Handle, signals: &mut Signals) -> Result<()> {
        let mut stdin_closed = pin!(process::stdin_closed());
        loop {
            tokio::select! {
                signal = signals.next() => match signal {
                    #[cfg(unix)]
                    Signal::Reload => handle.request_reload(),
                    Signal::Stop => break,
                },
                () = &mut stdin_closed, if self.exit_with_stdin => break,
                error = handle.failure() => return Err(error),
            }
        }
        handle.stop().await;
        Ok(())
    }
}
