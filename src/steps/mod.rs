//! The built-in steps, one file each. `docs/steps.md` says what they write.
//!
//! They import from `wordkin` as another crate would, and a test compiles them as one.

mod feats;
mod joined_tags;
mod labels;
#[cfg(feature = "script")]
mod script;
mod suffix;
mod tags;
mod terminals;

pub use feats::Feats;
pub use labels::{Functions, Labels};
#[cfg(feature = "script")]
pub use script::Script;
pub use suffix::Suffix;
pub use tags::Tags;
pub use terminals::Terminals;

use wordkin::transform::Registry;

pub(crate) fn register(registry: Registry) -> Registry {
    #[cfg(feature = "script")]
    let registry = registry.with_step::<Script>();
    registry
        .with_step::<Feats>()
        .with_step::<Labels>()
        .with_step::<Suffix>()
        .with_step::<Tags>()
        .with_step::<Terminals>()
}
