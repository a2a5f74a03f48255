//! Word clusters from unlabelled text, and parser features from word clusters.
//!
//! A [`train::Recipe`] turns a corpus into a [`table::Table`], and a [`pipeline::Pipeline`] applies tables to
//! sentences. To add a step of your own, see [`transform`].

mod choices;
pub mod cli;
mod container;
pub mod corpus;
pub mod counts;
mod entropy;
pub mod error;
pub mod eval;
pub mod format;
pub mod io;
pub mod key;
pub mod limits;
mod parallel;
pub mod pipeline;
pub mod progress;
mod random;
pub mod report;
mod sentence;
pub mod server;
mod settings;
mod simd;
pub mod table;
#[cfg(test)]
mod testing;
pub mod train;
pub mod transform;
pub mod treebank;
pub mod vectors;
mod words;

pub use error::{Error, Locate, Place, Result};
pub use key::Key;
pub use sentence::{Column, Feature, Features, Label, Sentence, Value};
pub use settings::Settings;
pub use words::Words;
