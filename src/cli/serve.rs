//! `wordkin serve`

use super::App;
use crate::Result;
pub use crate::server::Access as AccessOptions;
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

impl Serve {
    pub fn run(self, app: &App) -> Result<()> {
        self.daemon
            .run(app.registry.clone(), app.observer(), &|line| {
                app.console.say(line)
            })
    }
}
