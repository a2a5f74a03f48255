//! TLS and the bearer token, which the daemon and its client are given in the same way.

use crate::io::Source;
use crate::{Locate, Result, invalid};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use subtle::ConstantTimeEq;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject};
use tokio_rustls::rustls::{self, RootCertStore, ServerConfig, server::WebPkiClientVerifier};
use tonic::transport::{Certificate, ClientTlsConfig, Identity};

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
    Source::file(path).read_to_string()
}

impl Access {
    pub(super) fn token(&self) -> Result<Option<String>> {
        let token = |path: &Path| match read(path)?.trim() {
            token if !token.is_empty() && token.bytes().all(|byte| byte.is_ascii_graphic()) => {
                Ok(token.to_owned())
            }
            _ => Err(invalid!(
                "expected one token of printable ASCII; try `openssl rand -hex 32`"
            ))
            .at(path),
        };
        self.token_file.as_deref().map(token).transpose()
    }

    /// The `authorization` header.
    pub(super) fn authorization(&self) -> Result<Option<String>> {
        Ok(self.token()?.map(|token| format!("Bearer {token}")))
    }

    pub(super) fn server_tls(&self) -> Result<Option<TlsAcceptor>> {
        let (Some(chain), Some(key)) = (&self.tls_cert, &self.tls_key) else {
            return match self.tls_ca {
                Some(_) => Err(invalid!(
                    "--tls-ca needs the daemon's own --tls-cert and --tls-key"
                )),
                None => Ok(None),
            };
        };
        let authority = self.tls_ca.as_deref().map(read).transpose()?;
        let config = server_config(&read(chain)?, &read(key)?, authority.as_deref())
            .map_err(|error| invalid!("the TLS files are unusable: {}", explain(&*error)))?;
        Ok(Some(Arc::new(config).into()))
    }

    pub(super) fn client_tls(&self) -> Result<Option<ClientTlsConfig>> {
        match (self.identity()?, self.authority()?) {
            (Some(identity), Some(authority)) => Ok(Some(
                ClientTlsConfig::new()
                    .ca_certificate(authority)
                    .identity(identity),
            )),
            (None, Some(authority)) => Ok(Some(ClientTlsConfig::new().ca_certificate(authority))),
            (Some(_), None) => Err(invalid!(
                "--tls-cert needs --tls-ca, to check the daemon's certificate with"
            )),
            (None, None) => Ok(None),
        }
    }

    /// Whether traffic is encrypted and strangers are kept out.
    pub(super) fn is_protected(&self) -> bool {
        self.tls_cert.is_some() && (self.tls_ca.is_some() || self.token_file.is_some())
    }

    fn identity(&self) -> Result<Option<Identity>> {
        let paths = self.tls_cert.as_deref().zip(self.tls_key.as_deref());
        paths
            .map(|(certificate, key)| Ok(Identity::from_pem(read(certificate)?, read(key)?)))
            .transpose()
    }

    fn authority(&self) -> Result<Option<Certificate>> {
        self.tls_ca
            .as_deref()
            .map(|path| read(path).map(Certificate::from_pem))
            .transpose()
    }
}

fn server_config(
    chain: &str,
    key: &str,
    authority: Option<&str>,
) -> Result<ServerConfig, Box<dyn std::error::Error>> {
    let certificates =
        |pem: &str| CertificateDer::pem_slice_iter(pem.as_bytes()).collect::<Result<Vec<_>, _>>();
    #[allow(
        deprecated,
        reason = "tonic's client uses ring too, and the other provider is a large C library"
    )]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let verifier = match authority {
        Some(authority) => {
            let mut roots = RootCertStore::empty();
            roots.add_parsable_certificates(certificates(authority)?);
            WebPkiClientVerifier::builder_with_provider(roots.into(), provider.clone()).build()?
        }
        None => WebPkiClientVerifier::no_client_auth(),
    };
    let mut config = ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()?
        .with_client_cert_verifier(verifier)
        .with_single_cert(
            certificates(chain)?,
            PrivateKeyDer::from_pem_slice(key.as_bytes())?,
        )?;
    config.alpn_protocols.push(b"h2".to_vec());
    Ok(config)
}

/// Whether an `authorization` header carries the token. HTTP lets the scheme be in any case.
pub(super) fn carries_token(header: &[u8], token: &str) -> bool {
    let Some((scheme, given)) = header.split_at_checked("Bearer ".len()) else {
        return false;
    };
    scheme.eq_ignore_ascii_case(b"Bearer ") && given.trim_ascii().ct_eq(token.as_bytes()).into()
}

/// An error of tonic's transport, whose own message says little without its causes.
pub(super) fn explain(error: &(dyn std::error::Error + 'static)) -> String {
    let mut causes: Vec<String> = std::iter::successors(Some(error), |error| error.source())
        .map(ToString::to_string)
        .collect();
    causes.dedup();
    causes.join(": ")
}
