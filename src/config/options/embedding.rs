//! The options of word2vec.

use super::{choice, fraction, positive, up_to};
use crate::limits::MAX_DIMENSIONS;
use crate::train::{DEFAULT_SEED, Model, Word2vec};

/// How vectors are trained.
#[derive(Clone, Debug, clap::Args)]
#[command(about = None, long_about = None, next_help_heading = "Embedding")]
pub struct EmbedOptions {
    /// The model
    #[arg(long, default_value_t, value_parser = choice::<Model>())]
    model: Model,
    /// The length of each vector
    #[arg(long, value_name = "N", default_value_t = Word2vec::new().dim)]
    #[arg(value_parser = up_to(MAX_DIMENSIONS))]
    dim: usize,
    /// The most neighbours on each side
    #[arg(long, value_name = "N", default_value_t = Word2vec::new().window)]
    #[arg(value_parser = up_to(Word2vec::MAX_PER_WORD))]
    window: usize,
    /// Negative samples for each word
    #[arg(long, value_name = "N", default_value_t = Word2vec::new().negative)]
    #[arg(value_parser = up_to(Word2vec::MAX_PER_WORD))]
    negative: usize,
    /// Thin out words whose share of the corpus is above this; 0 keeps all
    #[arg(long, value_name = "X", default_value_t = Word2vec::new().sample)]
    #[arg(value_parser = fraction)]
    sample: f64,
    /// Passes over the corpus
    #[arg(long, value_name = "N", default_value_t = Word2vec::new().epochs)]
    #[arg(value_parser = positive())]
    epochs: usize,
    /// The first learning rate [default: 0.025, or 0.05 for CBOW]
    #[arg(long, value_name = "X", value_parser = fraction)]
    alpha: Option<f64>,
    /// Leave rarer words out
    #[arg(long, value_name = "N", default_value_t = Word2vec::new().min_count)]
    min_count: u64,
    /// The seed
    #[arg(long, value_name = "N", default_value_t = DEFAULT_SEED)]
    pub seed: u64,
}

impl EmbedOptions {
    pub fn word2vec(&self) -> Word2vec {
        let word2vec = Word2vec::new()
            .model(self.model)
            .dim(self.dim)
            .window(self.window)
            .negative(self.negative)
            .sample(self.sample)
            .epochs(self.epochs)
            .min_count(self.min_count)
            .seed(self.seed);
        match self.alpha {
            Some(alpha) => word2vec.alpha(alpha),
            None => word2vec,
        }
    }
}
