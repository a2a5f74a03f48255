//! Work on whole treebanks and on parsers' output: splitting, restoring and voting.

mod arborescence;
mod arcs;
mod restore;
mod roots;
mod split;
mod vote;

pub use restore::Restore;
pub use split::Split;
pub use vote::{LabelVote, Vote, Weights};
