//! The methods that learn clusters and vectors.

mod brown;
mod class_bigrams;
mod exchange;
mod graph;
mod kernels;
mod kmeans;
mod profile;
mod recipe;
mod vacancies;
mod word2vec;

pub use exchange::ExchangeOptions;
pub use recipe::{BrownRecipe, ExchangeRecipe, KmeansRecipe, Recipe};
pub use word2vec::{EmbedOptions, Model};
