//! Listening on an address of either kind.

use super::address::Address;
#[cfg(unix)]
use super::unix_socket::SocketFile;
use std::io;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpListener;

/// A connection over TCP or a Unix socket, with or without TLS.
pub type Socket = Box<dyn Transport>;

pub trait Transport: AsyncRead + AsyncWrite + Send + Unpin {}
impl<T: AsyncRead + AsyncWrite + Send + Unpin> Transport for T {}

pub enum Listener {
    Tcp(TcpListener),
    #[cfg(unix)]
    Unix(SocketFile),
}

impl Listener {
    pub async fn bind(address: &Address) -> io::Result<Self> {
        match address {
            Address::Tcp(address) => TcpListener::bind(address).await.map(Self::Tcp),
            #[cfg(unix)]
            Address::Unix(path) => SocketFile::bind(path).await.map(Self::Unix),
            #[cfg(not(unix))]
            Address::Unix(_) => Err(super::address::no_unix_sockets()),
        }
    }

    /// The address that was bound, which has the port that the system chose in place of port 0.
    pub fn address(&self) -> io::Result<Address> {
        match self {
            Self::Tcp(listener) => Ok(Address::Tcp(listener.local_addr()?.to_string())),
            #[cfg(unix)]
            Self::Unix(file) => Ok(Address::Unix(file.path().to_owned())),
        }
    }

    pub async fn accept(&self) -> io::Result<Socket> {
        match self {
            Self::Tcp(listener) => {
                let (socket, _) = listener.accept().await?;
                // This fails only for a peer that has left, which the first read will show.
                let _ = socket.set_nodelay(true);
                Ok(Box::new(socket))
            }
            #[cfg(unix)]
            Self::Unix(file) => Ok(Box::new(file.accept().await?)),
        }
    }
}
