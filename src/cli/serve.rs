//! `wordkin serve`

use crate::server::Daemon;

/// Serve a configuration's pipelines and tables over gRPC
///
/// SIGHUP reloads the configuration. SIGTERM drains open calls and exits.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  wordkin serve -c wordkin.toml --listen unix:wordkin.sock")]
pub struct Serve {
    #[command(flatten)]
    pub daemon: Daemon,
}
