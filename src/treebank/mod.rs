//! Work on whole treebanks and on parsers' output.
//!
//! [`Split`] cuts a treebank into parts for training and testing, [`Restore`] puts back what a
//! pipeline and a parser took out, and [`Vote`] combines several parsers' trees.
//!
//! ```
//! use wordkin::Source;
//! use wordkin::treebank::Vote;
//!
//! let right = "1\tDogs\t_\tNOUN\t_\t_\t2\tnsubj\t_\t_\n\
//!              2\tbark\t_\tVERB\t_\t_\t0\troot\t_\t_\n\n";
//! let wrong = right.replace("nsubj", "obj");
//!
//! let mut voted = Vec::new();
//! Vote::new().run([&wrong, right, right].map(Source::memory), &mut voted)?;
//! assert_eq!(voted, right.as_bytes());
//! # Ok::<(), wordkin::Error>(())
//! ```

mod arborescence;
mod arcs;
mod restore;
mod split;
mod vote;

pub use restore::Restore;
pub use split::{Split, SplitFile};
pub use vote::{LabelVote, Vote, Weights};
