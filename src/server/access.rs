//! TLS and the bearer token, which the daemon and its client are given in the same way.

use crate::io::Source;
use crate::{Error, Result, invalid};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use subtle::ConstantTimeEq;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::pki_types::pem::{self, PemObject};
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::rustls::{self, RootCertStore, ServerConfig, server::WebPkiClientVerifier};
use tonic::transport::{Certificate, ClientTlsConfig, Identity};

/// Certificates and a token. The default has none.
#[derive(Clone, Debug, Default)]
pub struct Access {
    /// This side's TLS certificate chain, in PEM.
    pub tls_cert: Option<PathBuf>,
    /// Its private key, in PEM.
    pub tls_key: Option<PathBuf>,
    /// The authority that must have signed the other side's certificate, in PEM.
    pub tls_ca: Option<PathBuf>,
    /// A file that holds the bearer token.
    pub token_file: Option<PathBuf>,
}

/// This side's certificate chain and private key.
struct IdentityFiles<'a> {
    chain: &'a Path,
    key: &'a Path,
}

impl Access {
    /// All the files that it names.
    pub(super) fn files(&self) -> impl Iterator<Item = &PathBuf> {
        let files = [
            &self.tls_cert,
            &self.tls_key,
            &self.tls_ca,
            &self.token_file,
        ];
        files.into_iter().flatten()
    }

    /// Whether a daemon encrypts its traffic and authenticates its clients.
    pub(super) fn is_protected(&self) -> bool {
        let authenticates = self.tls_ca.is_some() || self.token_file.is_some();
        self.tls_cert.is_some() && authenticates
    }

    pub(super) fn token(&self) -> Result<Option<String>> {
        let Some(path) = &self.token_file else {
            return Ok(None);
        };
        let text = read(path)?;
        let token = text.trim();
        if token.is_empty() || !token.bytes().all(|byte| byte.is_ascii_graphic()) {
            let error =
                invalid!("expected one token of printable ASCII; try `openssl rand -hex 32`");
            return Err(error.at(path));
        }
        Ok(Some(token.to_owned()))
    }

    pub(super) fn server_tls(&self) -> Result<Option<TlsAcceptor>> {
        let Some(identity) = self.identity()? else {
            if self.tls_ca.is_some() {
                return Err(Error::options(
                    "[tls_ca] needs the daemon's own [tls_cert] and [tls_key]",
                ));
            }
            return Ok(None);
        };
        let authority = self.tls_ca.as_deref().map(read).transpose()?;
        let chain = read(identity.chain)?;
        let key = read(identity.key)?;
        let config = server_config(&chain, &key, authority.as_deref())
            .map_err(|error| invalid!("the TLS files are unusable: {}", with_causes(&*error)))?;
        Ok(Some(Arc::new(config).into()))
    }

    pub(super) fn client_tls(&self) -> Result<Option<ClientTlsConfig>> {
        let mut config = ClientTlsConfig::new();
        if let Some(identity) = self.identity()? {
            let chain = read(identity.chain)?;
            let key = read(identity.key)?;
            config = config.identity(Identity::from_pem(chain, key));
        }
        match &self.tls_ca {
            Some(path) => {
                let authority = Certificate::from_pem(read(path)?);
                Ok(Some(config.ca_certificate(authority)))
            }
            None if self.tls_cert.is_some() => Err(Error::options(
                "[tls_cert] needs [tls_ca], to check the daemon's certificate with",
            )),
            None => Ok(None),
        }
    }

    /// Half an identity is an error, since ignoring it would silently turn TLS off.
    fn identity(&self) -> Result<Option<IdentityFiles<'_>>> {
        match (&self.tls_cert, &self.tls_key) {
            (Some(chain), Some(key)) => Ok(Some(IdentityFiles { chain, key })),
            (None, None) => Ok(None),
            _ => Err(Error::options("give [tls_cert] and [tls_key] together")),
        }
    }
}

fn read(path: &Path) -> Result<String> {
    Source::file(path).read_to_string()
}

fn certificates(text: &str) -> Result<Vec<CertificateDer<'static>>, pem::Error> {
    CertificateDer::pem_slice_iter(text.as_bytes()).collect()
}

fn server_config(
    chain: &str,
    key: &str,
    authority: Option<&str>,
) -> Result<ServerConfig, Box<dyn std::error::Error>> {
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
    let chain = certificates(chain)?;
    let key = PrivateKeyDer::from_pem_slice(key.as_bytes())?;
    let mut config = ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()?
        .with_client_cert_verifier(verifier)
        .with_single_cert(chain, key)?;
    config.alpn_protocols.push(b"h2".to_vec());
    Ok(config)
}

/// Whether an `authorization` header carries the token. HTTP lets the scheme be in any case.
pub(super) fn carries_token(header: &[u8], token: &str) -> bool {
    const SCHEME: &[u8] = b"Bearer ";
    let Some((scheme, given)) = header.split_at_checked(SCHEME.len()) else {
        return false;
    };
    scheme.eq_ignore_ascii_case(SCHEME) && given.trim_ascii().ct_eq(token.as_bytes()).into()
}

/// The message of a TLS or transport error, which says little without those of its causes.
pub(super) fn with_causes(error: &(dyn std::error::Error + 'static)) -> String {
    let mut causes: Vec<String> = std::iter::successors(Some(error), |error| error.source())
        .map(ToString::to_string)
        .collect();
    causes.dedup();
    causes.join(": ")
}
