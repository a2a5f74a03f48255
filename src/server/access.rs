//! TLS and the bearer token, which the daemon and its client are given in the same way.

use crate::io::{Encoding, Source};
use crate::{Locate, Result, invalid};
use std::path::{Path, PathBuf};
use tonic::transport::{Certificate, ClientTlsConfig, Identity, ServerTlsConfig};

/// Certificates and a token.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(about = None, long_about = None, next_help_heading = "Access")]
pub struct Access {
    /// This side's TLS certificate chain, in PEM
    #[arg(long, value_name = "FILE", requires = "tls_key")]
    pub tls_cert: Option<PathBuf>,
    /// Its private key, in PEM
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    pub tls_key: Option<PathBuf>,
    /// The authority that must have signed the other side's certificate, in PEM
    #[arg(long, value_name = "FILE")]
    pub tls_ca: Option<PathBuf>,
    /// A file that holds the bearer token
    #[arg(long, value_name = "FILE")]
    pub token_file: Option<PathBuf>,
}

fn read(path: &Path) -> Result<String> {
    Source::new(path, Encoding::default()).read_to_string()
}

impl Access {
    /// The `authorization` header.
    pub(super) fn authorization(&self) -> Result<Option<String>> {
        let header = |path: &Path| match read(path)?.trim() {
            token if !token.is_empty() && token.bytes().all(|byte| byte.is_ascii_graphic()) => {
                Ok(format!("Bearer {token}"))
            }
            _ => Err(invalid!("expected one token of printable ASCII; try `openssl rand -hex 32`")).at(path),
        };
        self.token_file.as_deref().map(header).transpose()
    }

    pub(super) fn server_tls(&self) -> Result<Option<ServerTlsConfig>> {
        match (self.identity()?, self.authority()?) {
            (Some(identity), Some(authority)) => {
                Ok(Some(ServerTlsConfig::new().identity(identity).client_ca_root(authority)))
            }
            (Some(identity), None) => Ok(Some(ServerTlsConfig::new().identity(identity))),
            (None, Some(_)) => Err(invalid!("--tls-ca needs the daemon's own --tls-cert and --tls-key")),
            (None, None) => Ok(None),
        }
    }

    pub(super) fn client_tls(&self) -> Result<Option<ClientTlsConfig>> {
        match (self.identity()?, self.authority()?) {
            (Some(identity), Some(authority)) => {
                Ok(Some(ClientTlsConfig::new().ca_certificate(authority).identity(identity)))
            }
            (None, Some(authority)) => Ok(Some(ClientTlsConfig::new().ca_certificate(authority))),
            (Some(_), None) => {
                Err(invalid!("--tls-cert needs --tls-ca, to check the daemon's certificate with"))
            }
            (None, None) => Ok(None),
        }
    }

    /// Whether traffic is encrypted and strangers are kept out.
    pub(super) fn is_protected(&self) -> bool {
        self.tls_cert.is_some() && (self.tls_ca.is_some() || self.token_file.is_some())
    }

    fn identity(&self) -> Result<Option<Identity>> {
        let paths = self.tls_cert.as_deref().zip(self.tls_key.as_deref());
        paths.map(|(certificate, key)| Ok(Identity::from_pem(read(certificate)?, read(key)?))).transpose()
    }

    fn authority(&self) -> Result<Option<Certificate>> {
        self.tls_ca.as_deref().map(|path| read(path).map(Certificate::from_pem)).transpose()
    }
}

/// An error of tonic's transport, whose own message says little without its causes.
pub(super) fn explain(error: &(dyn std::error::Error + 'static)) -> String {
    let mut causes: Vec<String> =
        std::iter::successors(Some(error), |error| error.source()).map(ToString::to_string).collect();
    causes.dedup();
    causes.join(": ")
}
