//! Word clusters from unlabelled text, and parser features from word clusters.
//!
//! A word cluster is a group of words that occur in like contexts, such as the days of the week. A
//! parser that is told each word's cluster can treat a word that its treebank lacks like one that
//! it has seen.
//!
//! # From sentences to features
//!
//! ```
//! use wordkin::steps::Feats;
//! use wordkin::{Column, Counts, Exchange, Key, Pipeline, Sentence, Table};
//!
//! // Count the words. The key says what a word is, and stays with the table.
//! let text = "The dog barks\nA cat sleeps\nThe cat barks\nA dog sleeps";
//! let sentences = text.lines().map(str::split_whitespace);
//! let counts = Counts::of(sentences, Key::form().lowercase())?;
//!
//! // Cluster them.
//! let table = Exchange::new(3).fit(&counts)?;
//! assert_eq!(table.label_of("Dog"), table.label_of("cat"));
//! assert_ne!(table.label_of("dog"), table.label_of("barks"));
//!
//! // A table is its file, so it can be stored as bytes or with `table.save(path)`.
//! let bytes = table.as_bytes().to_vec();
//! let table = Table::from_bytes(&bytes)?;
//!
//! // A pipeline is shared by all threads, and each has a worker of its own.
//! let pipeline = Pipeline::builder().step(Feats::new(&table)).build()?;
//! let mut worker = pipeline.worker();
//! let mut sentence = Sentence::from_words(["The", "cat", "purrs"]);
//! worker.annotate(&mut sentence)?;
//!
//! let cluster = |token| sentence.feature(token, Column::Feats, "ClusterF");
//! assert_eq!(cluster(1), table.label_of("dog"));
//! assert_eq!(cluster(2), None);
//! # Ok::<(), wordkin::Error>(())
//! ```
//!
//! # Where to look
//!
//! | To | See |
//! | --- | --- |
//! | Read files, or sentences with lemmas and tags | [`Corpus`], [`Source`], [`format::Reader`] |
//! | Choose what is clustered | [`Key`] |
//! | Learn clusters | [`Brown`], [`Exchange`], or [`Word2vec`] and [`KMeans`] |
//! | Find words in a table | [`Table`], [`table::Resolver`] |
//! | Annotate sentences or files | [`Pipeline`], [`steps`], [`targets`], [`pipeline::Batch`] |
//! | Show progress, or cancel | [`progress`] |
//! | Handle a failure | [`Error`] |
//! | Add a step or a parser | [`transform`] |
//! | Measure clusters and parses | [`eval`] |
//!
//! # Cargo features
//!
//! All are on by default. Everything above works with `default-features = false`.
//!
//! | Feature | Adds |
//! | --- | --- |
//! | `compression` | Reading and writing gzip, zstd, xz and bzip2 |
//! | `script` | The `script` step, which runs Rhai |
//! | `config` | `wordkin.toml`, in the module `config` |
//! | `server` | The gRPC daemon and its client, in the module `server` |
//! | `cli` | The command line, as `cli::main` and as the program |
//! | `allocator` | mimalloc as the program's allocator |

// Some private items serve only the command line or the daemon. The full build checks for unused
// ones.
#![cfg_attr(
    not(all(feature = "cli", feature = "server")),
    allow(dead_code, unused_imports)
)]

// The built-in steps and targets import from `wordkin`, as those of another crate do.
extern crate self as wordkin;

#[cfg(feature = "cli")]
pub mod cli;
#[cfg(feature = "config")]
pub mod config;
pub mod error;
pub mod eval;
pub mod format;
pub mod io;
pub mod key;
pub mod limits;
pub mod pipeline;
pub mod progress;
pub mod report;
#[cfg(feature = "server")]
pub mod server;
pub mod steps;
pub mod table;
pub mod targets;
pub mod train;
pub mod transform;
pub mod treebank;
pub mod vectors;

mod container;
mod corpus;
mod counts;
mod entropy;
mod memory;
mod parallel;
mod random;
mod sentence;
mod simd;
#[cfg(test)]
mod testing;
mod words;

pub use corpus::{Corpus, Vocabulary};
pub use counts::Counts;
pub use error::{Error, Locate, Place, Result};
pub use io::Source;
pub use key::Key;
pub use pipeline::Pipeline;
pub use progress::Observer;
pub use sentence::{Column, Constituent, Feature, Features, Label, Sentence, Value, escape};
pub use table::Table;
pub use train::{Brown, Exchange, KMeans, Word2vec};
pub use vectors::Vectors;
pub use words::{WordSet, Words};

/// The example of the manual's page on the library runs as a test.
#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct LibraryPage;
