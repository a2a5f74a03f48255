//! The one source of chance.

/// A seeded generator whose stream is the same on every platform and in every release.
pub(crate) type Random = rand_xoshiro::Xoshiro256PlusPlus;
