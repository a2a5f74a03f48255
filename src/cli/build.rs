//! `wordkin build`

use crate::io::Files;
use crate::table::Table;
use crate::train::Recipe;
use crate::{Result, invalid, progress};
use std::path::{Path, PathBuf};

/// Learn word clusters from a corpus, and write them as a table
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  wordkin build brown news.conllu.zst -k 800 --key lemma+suffix -o news.kin"
)]
#[command(subcommand_value_name = "METHOD", subcommand_help_heading = "Methods")]
pub struct Build {
    #[command(subcommand)]
    recipe: Recipe,
    /// The table to write (required)
    #[arg(short, long, global = true, value_name = "TABLE", display_order = 0)]
    output: Option<PathBuf>,
}

impl Build {
    pub fn run(mut self) -> Result<()> {
        let path = self
            .output
            .ok_or_else(|| invalid!("name the table to write, as in -o news.kin"))?;
        let mut files = Files::reading(self.recipe.inputs_mut())?;
        let table = self.recipe.build_into(&path, &mut files)?;
        announce(&path, &table);
        Ok(())
    }
}

pub fn announce(path: &Path, table: &Table) {
    progress::note(format_args!(
        "{}: {} words in {} clusters",
        path.display(),
        table.len(),
        table.cluster_count()
    ));
}
