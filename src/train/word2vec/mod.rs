//! word2vec: skip-gram and CBOW with negative sampling.

mod epochs;
mod kernel;
mod rows;
mod spool;
mod worker;

use super::{DEFAULT_SEED, Recorded, ensure_positive, ensure_within};
use crate::limits::MAX_DIMENSIONS;
use crate::progress::{Observer, Reporter};
use crate::{Corpus, Key, Result, Vectors};
use std::sync::Arc;

/// What predicts what.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    strum::Display,
    strum::EnumMessage,
    strum::VariantArray,
)]
#[strum(serialize_all = "lowercase")]
pub enum Model {
    /// Each neighbour predicts the word
    #[default]
    #[strum(to_string = "skipgram", serialize = "skip-gram")]
    Skipgram,
    /// The neighbours' mean predicts the word
    Cbow,
}

/// Trains word vectors, which [`KMeans`](super::KMeans) can cluster.
///
/// The options have the names and the defaults of the original word2vec.
///
/// ```
/// use wordkin::{Key, Word2vec};
///
/// let sentences = [["the", "dog", "barks"], ["the", "cat", "sleeps"]];
/// let vectors = Word2vec::new().dim(8).min_count(1).fit(sentences, Key::form())?;
/// assert_eq!((vectors.words().len(), vectors.dimensions()), (5, 8));
/// # Ok::<(), wordkin::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Word2vec {
    pub(crate) model: Model,
    pub(crate) dim: usize,
    pub(crate) window: usize,
    pub(crate) negative: usize,
    pub(crate) sample: f64,
    pub(crate) epochs: usize,
    pub(crate) min_count: u64,
    alpha: Option<f64>,
    seed: u64,
    is_parallel: bool,
    reporter: Reporter,
}

impl Default for Word2vec {
    fn default() -> Self {
        Self {
            model: Model::default(),
            dim: 100,
            window: 5,
            negative: 5,
            sample: 1e-3,
            epochs: 5,
            min_count: 5,
            alpha: None,
            seed: DEFAULT_SEED,
            is_parallel: false,
            reporter: Reporter::default(),
        }
    }
}

impl Word2vec {
    /// The widest window, and the most negative samples.
    pub const MAX_PER_WORD: usize = 1000;

    /// Skip-gram with the default options.
    pub fn new() -> Self {
        Self::default()
    }

    /// Chooses the model.
    pub fn model(self, model: Model) -> Self {
        Self { model, ..self }
    }

    /// Sets the length of each vector, which is otherwise 100.
    pub fn dim(self, dim: usize) -> Self {
        Self { dim, ..self }
    }

    /// Sets the most neighbours on each side, which is otherwise 5.
    pub fn window(self, window: usize) -> Self {
        Self { window, ..self }
    }

    /// Sets the number of negative samples for each word, which is otherwise 5.
    pub fn negative(self, negative: usize) -> Self {
        Self { negative, ..self }
    }

    /// Thins out words whose share of the corpus is above this, which is otherwise 0.001.
    ///
    /// With 0, all words are kept.
    pub fn sample(self, sample: f64) -> Self {
        Self { sample, ..self }
    }

    /// Sets the number of passes over the corpus, which is otherwise 5.
    pub fn epochs(self, epochs: usize) -> Self {
        Self { epochs, ..self }
    }

    /// Sets the first learning rate, which is otherwise 0.025, or 0.05 for CBOW.
    pub fn alpha(self, alpha: f64) -> Self {
        Self {
            alpha: Some(alpha),
            ..self
        }
    }

    /// Leaves out the words that are rarer than this, which is otherwise 5.
    pub fn min_count(self, min_count: u64) -> Self {
        Self { min_count, ..self }
    }

    /// Sets the seed.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Says whether to train on all threads, which is faster but gives other vectors each time.
    pub fn parallel(self, is_parallel: bool) -> Self {
        Self {
            is_parallel,
            ..self
        }
    }

    /// Reports the training to an observer. The reading is reported to that of the [`Corpus`].
    pub fn observed_by(self, observer: Arc<dyn Observer>) -> Self {
        Self {
            reporter: Reporter::new(observer),
            ..self
        }
    }

    /// Trains a vector for each word that is frequent enough.
    pub fn fit<'a>(&self, corpus: impl Into<Corpus<'a>>, key: Key) -> Result<Vectors> {
        ensure_within("dim", self.dim, 1..=MAX_DIMENSIONS)?;
        ensure_within("window", self.window, 1..=Self::MAX_PER_WORD)?;
        ensure_within("negative", self.negative, 1..=Self::MAX_PER_WORD)?;
        ensure_within("sample", self.sample, 0.0..=1.0)?;
        ensure_within("alpha", self.first_rate(), 0.0..=1.0)?;
        ensure_positive("epochs", self.epochs)?;
        self.train(corpus.into(), key)
    }

    fn first_rate(&self) -> f64 {
        self.alpha.unwrap_or(match self.model {
            Model::Skipgram => 0.025,
            Model::Cbow => 0.05,
        })
    }

    pub(crate) fn recorded(&self) -> Recorded {
        let mut options = Recorded::default();
        options.set("model", self.model);
        options.set("dim", self.dim);
        options.set("window", self.window);
        options.set("negative", self.negative);
        options.set("sample", self.sample);
        options.set("epochs", self.epochs);
        options.set("min-count", self.min_count);
        options.set("seed", self.seed);
        if let Some(alpha) = self.alpha {
            options.set("alpha", alpha);
        }
        options
    }
}
