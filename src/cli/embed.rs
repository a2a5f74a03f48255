//! `wordkin embed`

use super::App;
use crate::Result;
use crate::config::options::{CorpusOptions, EmbedOptions};
use crate::io::Files;
use crate::vectors::VectorFormat;
use std::path::PathBuf;

/// Train word2vec vectors
///
/// With --threads 1, the same seed gives the same vectors. With more threads it does not.
#[derive(clap::Args)]
#[command(after_help = "Example:
  wordkin embed news.txt.gz --dim 100 --sample 1e-4 -o news.bin")]
pub struct Embed {
    /// Write here: word2vec's binary form for a .bin file, and otherwise its text form
    /// [default: standard output]
    #[arg(short, long, value_name = "VECTORS")]
    output: Option<PathBuf>,
    #[command(flatten)]
    options: EmbedOptions,
    #[command(flatten)]
    corpus: CorpusOptions,
}

impl Embed {
    pub fn run(self, app: &App) -> Result<()> {
        let path = self.output.as_deref();
        let mut output = Files::reading(&self.corpus.files)?.create(path)?;
        let corpus = self.corpus.corpus(&app.observer())?;
        let word2vec = self
            .options
            .word2vec()
            .parallel(true)
            .observed_by(app.observer());
        let vectors = word2vec.fit(corpus, self.corpus.key.key()?)?;
        let format = path.map_or(VectorFormat::Text, VectorFormat::for_path);
        vectors.write(format, &mut output)?;
        output.commit()?;
        app.console.say(format_args!(
            "{} vectors of {} dimensions",
            vectors.words().len(),
            vectors.dimensions()
        ));
        Ok(())
    }
}
