//! Transforms: the plugins that pipelines are made of.
//!
//! A plugin is a struct of options, a function that turns those into a [`Transform`], and one line that adds
//! it to a [`Registry`]. The built-in steps use nothing that another crate cannot.
//!
//! ```
//! use wordkin::transform::{Context, Registry, Setup, Transform};
//! use wordkin::{Column, Result, Sentence};
//!
//! /// Tag every word alike
//! #[derive(clap::Args)]
//! struct Constant {
//!     /// The tag
//!     #[arg(long)]
//!     tag: String,
//! }
//!
//! impl Transform for Constant {
//!     fn apply(&self, sentence: &mut Sentence, _: &mut Context) -> Result<()> {
//!         sentence.tokens().for_each(|token| sentence.set(token, Column::Xpos, &self.tag));
//!         Ok(())
//!     }
//! }
//!
//! let registry = Registry::builtin().with("constant", |step: Constant, setup: &mut Setup<'_>| {
//!     setup.writes(Column::Xpos)?;
//!     Ok(step)
//! });
//! assert!(registry.manual().contains("constant: Tag every word alike"));
//! ```

mod context;
mod feats;
mod joined_tags;
mod labels;
mod lookup;
mod registry;
mod script;
mod setup;
mod suffix;
mod tags;
mod terminals;

pub use context::{Context, Coverage};
pub use lookup::{LabelOptions, Lookup, TableOptions};
pub use registry::{Registry, Step};
pub(crate) use setup::Effects;
pub use setup::{FeatureColumn, Setup, Tables};

use crate::{Result, Sentence};

/// One step of a pipeline. It is shared by all threads, and sees each sentence once.
pub trait Transform: Send + Sync {
    /// Edits a sentence. An error fails that sentence, and the pipeline adds its file and line.
    fn apply(&self, sentence: &mut Sentence, context: &mut Context) -> Result<()>;
}
