//! A running daemon: its listeners, and reloading and stopping it.

use super::address::Address;
use super::connection::Server;
use super::listen::Listener;
use super::peers::Peers;
use super::proto::DescribeResponse;
use super::workers::Pool;
use crate::{Error, Locate, Result, invalid};
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

/// After the drain, connections have this long to send their last bytes and close.
const CLOSING_TIME: Duration = Duration::from_secs(2);
const POLL_INTERVAL: Duration = Duration::from_millis(10);

/// A running daemon. Dropping the handle stops it at once, without a drain.
#[must_use = "dropping the handle stops the daemon"]
pub struct Handle {
    server: Arc<Server>,
    peers: Arc<Peers>,
    /// Each task accepts the connections of one listener, which closes when the task ends.
    listeners: JoinSet<()>,
    address: Address,
    drain_time: Duration,
    _pool: Pool,
}

impl Handle {
    pub(super) async fn listen(
        server: Arc<Server>,
        pool: Pool,
        address: &Address,
        metrics_address: Option<SocketAddr>,
        drain_time: Duration,
    ) -> Result<Self> {
        let peers = Peers::new(server.max_streams.into());
        let mut listeners = JoinSet::new();
        if let Some(address) = metrics_address {
            let listener = bind(&Address::Tcp(address.to_string())).await?;
            tracing::info!(address = listener.address()?.to_string(), "serving metrics");
            let metrics = server.router.service.metrics.clone();
            let serve = move |socket, slot| metrics.clone().serve(socket, slot);
            listeners.spawn(peers.clone().accept(listener, serve));
        }

        let listener = bind(address).await?;
        let address = listener.address()?;
        tracing::info!(address = address.to_string(), "listening");
        let shared = server.clone();
        let serve = move |socket, slot| shared.clone().serve(socket, slot);
        listeners.spawn(peers.clone().accept(listener, serve));
        Ok(Self {
            server,
            peers,
            listeners,
            address,
            drain_time,
            _pool: pool,
        })
    }

    /// Where it serves gRPC, with the port that the system chose in place of port 0.
    pub fn address(&self) -> &Address {
        &self.address
    }

    /// Reads the configuration and its tables again. If that fails, the old ones stay.
    pub async fn reload(&self) -> Result<DescribeResponse> {
        let outcome = self.server.router.service.reloader.reload().await;
        let outcome = outcome.ok_or(Error::Cancelled)?;
        outcome.map_err(Error::Invalid)
    }

    /// Asks for a reload and returns at once. The outcome is logged.
    pub fn request_reload(&self) {
        self.server.router.service.reloader.request();
    }

    /// Waits until the daemon can accept no more connections, which a healthy one never does.
    ///
    /// It is safe to cancel, so it can be a branch of `tokio::select!`.
    pub async fn failure(&mut self) -> Error {
        let ended = self.listeners.join_next().await;
        invalid!("the listener failed: {ended:?}")
    }

    /// Refuses new calls, lets the open ones finish within the drain time, and stops.
    pub async fn stop(mut self) {
        let router = &self.server.router;
        let metrics = &router.service.metrics;

        // The listeners stay open, so that a load balancer's health checks learn of the drain.
        router.begin_drain().await;
        tracing::info!(open_calls = metrics.open_calls(), "draining");
        wait_until(|| metrics.open_calls() == 0, self.drain_time).await;

        self.listeners.shutdown().await;
        self.server.close_gracefully();
        wait_until(|| self.peers.is_empty(), CLOSING_TIME).await;
        tracing::info!(open_calls = metrics.open_calls(), "stopped");
    }
}

/// The runtime may outlive the daemon, so the tasks of its connections have to be ended.
impl Drop for Handle {
    fn drop(&mut self) {
        // This reaches even a connection that is being accepted at this moment.
        self.server.close_gracefully();
        self.peers.close_all();
    }
}

async fn bind(address: &Address) -> Result<Listener> {
    Listener::bind(address).await.at(address.to_string())
}

async fn wait_until(condition: impl Fn() -> bool, longest: Duration) {
    let waiting = async {
        while !condition() {
            sleep(POLL_INTERVAL).await;
        }
    };
    let _ = timeout(longest, waiting).await;
}
