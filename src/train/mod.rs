//! The methods that learn clusters.

mod brown;
mod class_bigrams;
mod exchange;
mod graph;
mod profile;
mod recipe;

pub use exchange::{ExchangeOptions, Pass};
pub use recipe::{BigramOptions, BrownRecipe, ExchangeRecipe, Recipe};
