//! `wordkin import`

use super::App;
use crate::Result;
use crate::config::options::{KeyOptions, choice};
use crate::io::{Encoding, Files, Source};
use crate::table::{ImportFormat, Table};
use std::io::Write;
use std::path::PathBuf;

/// Make a table from the clusters of wcluster, mkcls, ClusterCat, MarLiN or word2vec
///
/// The key options say how the file's words were made, so that tokens are looked up the same way.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  wordkin import lemmas-c800/paths --key lemma -o lemmas.kin")]
pub struct Import {
    /// The cluster file, plain or compressed
    file: PathBuf,
    /// The table to write
    #[arg(short, long, value_name = "TABLE")]
    output: PathBuf,
    /// The file's columns [default: the one reading that fits]
    #[arg(long, value_parser = choice::<ImportFormat>())]
    format: Option<ImportFormat>,
    /// The file's character encoding, such as latin1
    #[arg(long, default_value = "utf-8")]
    encoding: Encoding,
    #[command(flatten)]
    key: KeyOptions,
}

impl Import {
    pub fn run(self, app: &App) -> Result<()> {
        let mut output = Files::reading([&self.file])?.create(Some(&self.output))?;
        let source = Source::file(&self.file)
            .with_encoding(self.encoding)
            .observed_by(app.observer());
        let table = Table::import(&source, self.format, self.key.key()?)?;
        output.write_all(table.as_bytes())?;
        output.commit()?;
        super::build::announce(&self.output, &table, app);
        Ok(())
    }
}
