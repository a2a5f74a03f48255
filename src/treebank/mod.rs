//! Work on whole treebanks and on parsers' output: splitting, restoring and voting.

mod restore;
mod split;
mod vote;

pub use restore::Restore;
pub use split::Split;
pub use vote::{LabelVote, Vote, Weights};
