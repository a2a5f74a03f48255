//! Addresses, and listening on them.

use crate::{Error, Result, invalid};
use std::fmt;
use std::fs::File;
use std::io;
use std::net::{SocketAddr, ToSocketAddrs};
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, UnixListener, UnixStream};

/// `HOST:PORT` or `unix:PATH`.
#[derive(Clone, Debug)]
pub enum Address {
    /// A host and port.
    Tcp(String),
    /// A Unix socket.
    Unix(PathBuf),
}

impl FromStr for Address {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let tcp = text.strip_prefix("http://").unwrap_or(text);
        match (text.strip_prefix("unix:"), tcp.rsplit_once(':')) {
            (Some(path), _) => Ok(Self::Unix(path.strip_prefix("//").unwrap_or(path).into())),
            (_, Some((host, port)))
                if !host.is_empty() && !host.contains('/') && port.parse::<u16>().is_ok() =>
            {
                Ok(Self::Tcp(tcp.to_owned()))
            }
            _ => Err(invalid!("expected HOST:PORT or unix:PATH")),
        }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Tcp(address) => f.write_str(address),
            Self::Unix(path) => write!(f, "unix:{}", path.display()),
        }
    }
}

impl Address {
    /// Whether only this machine can reach it.
    pub(super) fn is_local(&self) -> io::Result<bool> {
        match self {
            Self::Tcp(address) => Ok(address
                .to_socket_addrs()?
                .all(|address: SocketAddr| address.ip().is_loopback())),
            Self::Unix(_) => Ok(true),
        }
    }
}

/// A connection over TCP or a Unix socket, with or without TLS.
pub type Socket = Box<dyn Transport>;

pub trait Transport: AsyncRead + AsyncWrite + Send + Unpin {}
impl<T: AsyncRead + AsyncWrite + Send + Unpin> Transport for T {}

pub enum Listener {
    Tcp(TcpListener),
    Unix(SocketFile),
}

impl Listener {
    pub async fn bind(address: &Address) -> io::Result<Self> {
        match address {
            Address::Tcp(address) => TcpListener::bind(address).await.map(Self::Tcp),
            Address::Unix(path) => SocketFile::bind(path).await.map(Self::Unix),
        }
    }

    /// With the port that the system chose, if it was asked to.
    pub fn address(&self) -> io::Result<Address> {
        match self {
            Self::Tcp(listener) => Ok(Address::Tcp(listener.local_addr()?.to_string())),
            Self::Unix(file) => Ok(Address::Unix(file.path.clone())),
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
            Self::Unix(file) => Ok(Box::new(file.listener.accept().await?.0)),
        }
    }
}

/// A Unix socket. Its file is removed while it still listens, so no other daemon can take the file for a dead
/// one.
pub struct SocketFile {
    listener: UnixListener,
    path: PathBuf,
    identity: (u64, u64),
}

impl SocketFile {
    /// Takes over the socket of a daemon that was killed, but never a live one or any other file.
    async fn bind(path: &Path) -> io::Result<Self> {
        let _one_daemon_at_a_time = lock_folder(path).await;
        let is_socket = path
            .symlink_metadata()
            .is_ok_and(|file| file.file_type().is_socket());
        let is_refused = |error: io::Error| error.kind() == io::ErrorKind::ConnectionRefused;
        if is_socket && UnixStream::connect(path).await.is_err_and(is_refused) {
            std::fs::remove_file(path)?;
        }
        let listener = UnixListener::bind(path)?;
        Ok(Self {
            listener,
            path: path.to_owned(),
            identity: identity(path)?,
        })
    }
}

impl Drop for SocketFile {
    fn drop(&mut self) {
        // A start script may have removed the file, and given its name to the next daemon.
        if identity(&self.path).is_ok_and(|found| found == self.identity) {
            let _ = std::fs::remove_file(&self.path);
        }
    }
}

/// A file's device and inode.
fn identity(path: &Path) -> io::Result<(u64, u64)> {
    path.symlink_metadata().map(|file| (file.dev(), file.ino()))
}

/// Keeps two daemons from both replacing a dead socket. A folder that cannot be locked does not stop the
/// start.
async fn lock_folder(path: &Path) -> Option<File> {
    let folder = File::open(std::path::absolute(path).ok()?.parent()?).ok()?;
    for _ in 0..100 {
        match folder.try_lock() {
            Err(std::fs::TryLockError::WouldBlock) => {
                tokio::time::sleep(Duration::from_millis(10)).await
            }
            _ => break,
        }
    }
    Some(folder)
}
