//! `wordkin embed`

use crate::corpus::Corpus;
use crate::io::Files;
use crate::train::EmbedOptions;
use crate::vectors::VectorFormat;
use crate::{Result, progress};
use std::path::PathBuf;

/// Train word2vec vectors
///
/// With --threads 1, the same seed gives the same vectors. With more threads it does not.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  wordkin embed news.txt.gz --dim 100 --sample 1e-4 -o news.bin")]
pub struct Embed {
    /// Write here: word2vec's binary form for a .bin file, and otherwise its text form [default: standard output]
    #[arg(short, long, value_name = "VECTORS")]
    output: Option<PathBuf>,
    #[command(flatten)]
    options: EmbedOptions,
    #[command(flatten)]
    corpus: Corpus,
}

impl Embed {
    pub fn run(self) -> Result<()> {
        let mut output = Files::reading(&self.corpus.files)?.create(self.output.as_deref())?;
        let (vectors, _) = self
            .options
            .embed(&self.corpus, rayon::current_num_threads())?;
        vectors.write(
            self.output
                .as_deref()
                .map_or(VectorFormat::Text, VectorFormat::for_path),
            &mut output,
        )?;
        output.commit()?;
        progress::note(format_args!(
            "{} vectors of {} dimensions",
            vectors.words().len(),
            vectors.dimensions()
        ));
        Ok(())
    }
}
