//! Addresses, and listening on them.

use crate::{Error, Result, invalid};
use std::fmt;
use std::net::{SocketAddr, ToSocketAddrs};
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use tokio::net::UnixListener;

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
    pub(super) fn is_local(&self) -> std::io::Result<bool> {
        match self {
            Self::Tcp(address) => {
                Ok(address.to_socket_addrs()?.all(|address: SocketAddr| address.ip().is_loopback()))
            }
            Self::Unix(_) => Ok(true),
        }
    }
}

/// A socket's file, which is removed when the daemon ends.
pub struct SocketFile(PathBuf);

impl Drop for SocketFile {
    fn drop(&mut self) {
        let _ = std::fs::remove_file(&self.0);
    }
}

/// Takes over the socket of a daemon that was killed, but never a live one or any other file.
pub fn bind_unix(path: &Path) -> std::io::Result<(UnixListener, SocketFile)> {
    let is_socket = path.symlink_metadata().is_ok_and(|file| file.file_type().is_socket());
    let is_refused = |error: std::io::Error| error.kind() == std::io::ErrorKind::ConnectionRefused;
    if is_socket && std::os::unix::net::UnixStream::connect(path).is_err_and(is_refused) {
        std::fs::remove_file(path)?;
    }
    Ok((UnixListener::bind(path)?, SocketFile(path.to_owned())))
}
