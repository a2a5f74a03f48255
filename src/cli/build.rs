//! `wordkin build`

use super::App;
use crate::config::recipe::Recipe;
use crate::io::Files;
use crate::{Error, Result, Table};
use std::path::{Path, PathBuf};

/// Learn word clusters from a corpus, and write them as a table
#[derive(clap::Args)]
#[command(after_help = "Example:
  wordkin build brown news.conllu.zst -k 800 --key lemma+suffix -o news.kin")]
#[command(subcommand_value_name = "METHOD", subcommand_help_heading = "Methods")]
pub struct Build {
    #[command(subcommand)]
    recipe: Recipe,
    /// The table to write (required)
    #[arg(short, long, global = true, value_name = "TABLE", display_order = 0)]
    output: Option<PathBuf>,
}

impl Build {
    pub fn run(mut self, app: &App) -> Result<()> {
        let Some(path) = &self.output else {
            return Err(Error::options("name the table to write, as in -o news.kin"));
        };
        let mut files = Files::reading(self.recipe.inputs_mut())?;
        let table = self.recipe.build_into(path, &mut files, &app.observer())?;
        announce(path, &table, app);
        Ok(())
    }
}

pub fn announce(path: &Path, table: &Table, app: &App) {
    app.console.say(format_args!(
        "{}: {} words in {} clusters",
        path.display(),
        table.len(),
        table.cluster_count()
    ));
}
