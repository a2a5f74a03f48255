//! A model of a word's class given its spelling, after Clark (2003).
//!
//! Each ending `e` has a distribution over the classes, which is smoothed towards that of the next
//! shorter ending `e'`:
//!
//! `P(class | e) = (words(e, class) + α P(class | e')) / (words(e) + α)`
//!
//! Words count once however often they occur, so the model describes the rare ones.

mod cases;
mod guesses;
mod prior;
#[cfg(test)]
mod tests;
mod trie;

pub use cases::cases_of;
pub use guesses::best_guesses;
pub use prior::Prior;
pub use trie::Trie;

/// The `α` of the model. A small vocabulary has few words to an ending, and cannot afford much.
fn smoothing(words: usize) -> f32 {
    (words as f32 / 100.0).clamp(5.0, 100.0)
}
