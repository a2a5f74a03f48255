//! Where a daemon listens.

use crate::{Error, Result, invalid};
use std::net::ToSocketAddrs;
use std::path::PathBuf;
use std::str::FromStr;
use std::{fmt, io};

/// `HOST:PORT` or `unix:PATH`.
#[derive(Clone, Debug)]
pub enum Address {
    /// A host and port.
    Tcp(String),
    /// A Unix socket. Using one on Windows is an error.
    Unix(PathBuf),
}

impl Address {
    /// Whether other machines are unable to reach it. This fails for an address that is unusable.
    pub(super) fn is_local(&self) -> io::Result<bool> {
        match self {
            Self::Tcp(address) => {
                let mut resolved = address.to_socket_addrs()?;
                Ok(resolved.all(|address| address.ip().is_loopback()))
            }
            #[cfg(unix)]
            Self::Unix(_) => Ok(true),
            #[cfg(not(unix))]
            Self::Unix(_) => Err(no_unix_sockets()),
        }
    }
}

#[cfg(not(unix))]
pub fn no_unix_sockets() -> io::Error {
    let message = "Unix sockets are not supported on this system; give HOST:PORT";
    io::Error::new(io::ErrorKind::Unsupported, message)
}

impl FromStr for Address {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        if let Some(path) = text.strip_prefix("unix:") {
            let path = path.strip_prefix("//").unwrap_or(path);
            return Ok(Self::Unix(path.into()));
        }
        let address = text.strip_prefix("http://").unwrap_or(text);
        if !is_host_and_port(address) {
            return Err(invalid!("expected HOST:PORT or unix:PATH"));
        }
        Ok(Self::Tcp(address.to_owned()))
    }
}

fn is_host_and_port(text: &str) -> bool {
    let Some((host, port)) = text.rsplit_once(':') else {
        return false;
    };
    !host.is_empty() && !host.contains('/') && port.parse::<u16>().is_ok()
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Tcp(address) => f.write_str(address),
            Self::Unix(path) => write!(f, "unix:{}", path.display()),
        }
    }
}
