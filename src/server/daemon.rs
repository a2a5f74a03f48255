//! The daemon's options, and the steps from them to a daemon that serves.

use super::access::Access;
use super::address::Address;
use super::budget::Budget;
use super::connection::Server;
use super::handle::Handle;
use super::loader::Loader;
use super::metrics::Metrics;
use super::proto::DescribeResponse;
use super::reload::Reloader;
use super::router::Router;
use super::service::Service;
use super::standard::StandardServices;
use super::workers::{Pool, Workers};
use crate::transform::Registry;
use crate::{Error, Locate, Observer, Result};
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;
use tokio_rustls::TlsAcceptor;

const MIB: usize = 1 << 20;

/// How to run the daemon. The [module's documentation](super) has an example.
#[derive(Clone, Debug)]
pub struct Daemon {
    /// The configuration whose tables and pipelines are served. The default is `wordkin.toml`.
    pub config: PathBuf,
    /// Where to serve gRPC. The default is `127.0.0.1:50051`.
    pub listen: Address,
    /// Where to serve Prometheus metrics, if anywhere.
    pub metrics: Option<SocketAddr>,
    /// How long [`Handle::stop`] waits for open calls. The default is 25 seconds.
    pub drain_time: Duration,
    /// The largest request, from 1 to 1,024 MiB. The default is 32.
    pub max_message_mib: u32,
    /// The most words in a sentence. The default is 100,000.
    pub max_sentence_words: usize,
    /// The most open streams, over all connections. The default is 1,024.
    pub max_streams: u16,
    /// The most memory for requests and replies, over all calls. The default is 1,024 MiB.
    pub max_in_flight_mib: u32,
    /// Certificates and a token.
    pub access: Access,
    /// Whether to listen beyond loopback without TLS and a client certificate or token.
    pub allow_insecure: bool,
}

impl Default for Daemon {
    fn default() -> Self {
        Self {
            config: "wordkin.toml".into(),
            listen: Address::Tcp("127.0.0.1:50051".to_owned()),
            metrics: None,
            drain_time: Duration::from_secs(25),
            max_message_mib: 32,
            max_sentence_words: 100_000,
            max_streams: 1024,
            max_in_flight_mib: 1024,
            access: Access::default(),
            allow_insecure: false,
        }
    }
}

impl Daemon {
    /// The most that [`Daemon::max_message_mib`] can be.
    pub const MAX_MESSAGE_MIB: u32 = 1024;

    /// Checks the options and loads everything, but does not listen yet.
    ///
    /// This blocks, for minutes if a missing table has to be built. `observer` follows that work.
    pub fn load(self, registry: Registry, observer: Arc<dyn Observer>) -> Result<Loaded> {
        self.check_limits()?;
        self.check_exposure()?;
        let token = self.access.token()?;
        let tls = self.access.server_tls()?;
        let loader = Loader::new(&self.config, registry, self.max_sentence_words, observer)?;
        Ok(Loaded {
            options: self,
            token,
            tls,
            loader: Arc::new(loader),
        })
    }

    fn check_limits(&self) -> Result<()> {
        if !(1..=Self::MAX_MESSAGE_MIB).contains(&self.max_message_mib) {
            let most = Self::MAX_MESSAGE_MIB;
            return Err(Error::options(&format!(
                "[max_message_mib] must be from 1 to {most}"
            )));
        }
        if self.max_in_flight_mib == 0 {
            return Err(Error::options("[max_in_flight_mib] must be at least 1"));
        }
        Ok(())
    }

    fn check_exposure(&self) -> Result<()> {
        let is_local = self.listen.is_local().at(self.listen.to_string())?;
        let exposes_calls = !is_local && !self.access.is_protected();
        let exposes_metrics = self
            .metrics
            .is_some_and(|address| !address.ip().is_loopback());
        if (exposes_calls || exposes_metrics) && !self.allow_insecure {
            return Err(Error::options(
                "other machines could connect. For [listen], give [tls_cert] and [tls_key] with \
                 [tls_ca] or [token_file]; keep [metrics] on loopback; or on a trusted network \
                 give [allow_insecure]",
            ));
        }
        Ok(())
    }
}

/// A daemon that has its tables and pipelines, and does not listen yet.
pub struct Loaded {
    options: Daemon,
    token: Option<String>,
    tls: Option<TlsAcceptor>,
    loader: Arc<Loader>,
}

impl Loaded {
    /// The pipelines and tables, as the call `Describe` gives them.
    pub fn describe(&self) -> DescribeResponse {
        self.loader.current().describe()
    }

    /// Starts serving on the current tokio runtime, which needs its I/O and time drivers.
    ///
    /// Large requests run on threads of the daemon's own, whose number follows that of rayon's.
    pub async fn start(self) -> Result<Handle> {
        let options = self.options;
        let max_streams = usize::from(options.max_streams);
        let pool = Pool::new()?;
        let metrics = Arc::new(Metrics::new());
        let service = Service {
            reloader: Reloader::start(self.loader.clone(), metrics.clone()),
            loader: self.loader,
            workers: Workers::new(pool.handle(), rayon::current_num_threads()),
            metrics,
        };
        let router = Router {
            service,
            standard: StandardServices::new().await?,
            budget: Budget::new(options.max_in_flight_mib as usize * MIB, max_streams),
            max_message_bytes: options.max_message_mib as usize * MIB,
            token: self.token,
            is_draining: AtomicBool::new(false),
        };
        let server = Server::new(router, self.tls, options.max_streams);
        let listen = &options.listen;
        Handle::listen(server, pool, listen, options.metrics, options.drain_time).await
    }
}
