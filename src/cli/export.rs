//! `wordkin export`

use super::App;
use crate::Result;
use crate::config::options::choice;
use crate::io::Files;
use crate::table::{ExportFormat, Table};
use crate::transform::GranularityOptions;
use std::path::PathBuf;

/// Write a table as text for another tool
#[derive(clap::Args)]
#[command(after_help = "Example:\n  wordkin export news.kin --format paths -o news.paths")]
pub struct Export {
    /// The table
    table: PathBuf,
    /// The form of each line [default: paths, or classes for a flat table]
    #[arg(long, value_parser = choice::<ExportFormat>())]
    format: Option<ExportFormat>,
    #[command(flatten)]
    granularity: GranularityOptions,
    /// Write here [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Export {
    pub fn run(self, app: &App) -> Result<()> {
        let mut output = Files::reading([&self.table])?.create(self.output.as_deref())?;
        let table = Table::open(&self.table)?;
        let format = self.format.unwrap_or(if table.has_paths() {
            ExportFormat::Paths
        } else {
            ExportFormat::Classes
        });
        let cut = table.cut(self.granularity.get())?;
        for note in cut.export(format, &mut output)? {
            app.console.say(note);
        }
        output.commit()
    }
}
