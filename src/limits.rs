//! Limits on input. Each is far above real data, and there to refuse the wrong file quickly.

/// The longest token.
pub const MAX_TOKEN_BYTES: usize = 1 << 20;
/// The longest sentence with all its annotation. A line of a text corpus may be longer.
pub const MAX_SENTENCE_BYTES: usize = 16 << 20;
/// The deepest tree.
pub const MAX_TREE_DEPTH: usize = 1000;
/// The longest word vector.
pub const MAX_DIMENSIONS: usize = 10_000;
/// The largest sum of counts. It keeps every sum exact in an `f64`.
pub const MAX_TOKENS: u64 = 1 << 48;
