//! The client's connection to a daemon.

use crate::server::access::{Access, with_causes};
use crate::server::address::Address;
use crate::server::grpc::CONNECTION_WINDOW;
use crate::{Error, Result, invalid};
use std::path::Path;
use std::time::Duration;
use tonic::transport::{self, Channel, ClientTlsConfig, Endpoint};

/// The reply to a block is seldom larger, and so comes in one frame.
const REPLY_BYTES: u32 = 256 << 10;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const KEEP_ALIVE: Duration = Duration::from_secs(30);

pub async fn connect(address: &Address, access: &Access) -> Result<Channel> {
    let tls = access.client_tls()?;
    if access.token_file.is_some() && tls.is_none() && !address.is_local()? {
        return Err(Error::options(
            "the token would cross the network unencrypted; give [tls_ca]",
        ));
    }
    match address {
        Address::Tcp(host) => {
            let endpoint = endpoint(host, tls).map_err(cannot_connect)?;
            endpoint.connect().await.map_err(cannot_connect)
        }
        Address::Unix(path) => {
            let endpoint = endpoint("localhost", tls).map_err(cannot_connect)?;
            connect_to_socket(endpoint, path).await
        }
    }
}

fn endpoint(host: &str, tls: Option<ClientTlsConfig>) -> Result<Endpoint, transport::Error> {
    let scheme = if tls.is_some() { "https" } else { "http" };
    let endpoint = Endpoint::from_shared(format!("{scheme}://{host}"))?
        .connect_timeout(CONNECT_TIMEOUT)
        .http2_keep_alive_interval(KEEP_ALIVE)
        .initial_stream_window_size(8 * REPLY_BYTES)
        .initial_connection_window_size(CONNECTION_WINDOW)
        .max_frame_size(REPLY_BYTES);
    match tls {
        Some(tls) => endpoint.tls_config(tls),
        None => Ok(endpoint),
    }
}

/// Uses a connector of its own, because tonic's `unix:` addresses cannot have TLS.
#[cfg(unix)]
async fn connect_to_socket(endpoint: Endpoint, path: &Path) -> Result<Channel> {
    use futures_util::TryFutureExt;
    use hyper_util::rt::TokioIo;
    use tokio::net::UnixStream;

    let path = path.to_owned();
    let open_socket = move |_uri| UnixStream::connect(path.clone()).map_ok(TokioIo::new);
    let connecting = endpoint.connect_with_connector(tower::service_fn(open_socket));
    connecting.await.map_err(cannot_connect)
}

#[cfg(not(unix))]
async fn connect_to_socket(_: Endpoint, _: &Path) -> Result<Channel> {
    Err(crate::server::address::no_unix_sockets().into())
}

fn cannot_connect(error: transport::Error) -> Error {
    let cause = with_causes(&error);
    invalid!("cannot connect ({cause}); check the address, and any TLS files")
}
