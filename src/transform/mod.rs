//! The plugin interface: steps that edit sentences, and targets that write them for a parser.
//!
//! A step is a struct of options, a function that turns those into a [`Transform`], and one line
//! that adds it to a [`Registry`]. A target implements [`Target`]. The built-in
//! [`steps`](crate::steps) and [`targets`](crate::targets) use nothing that another crate cannot.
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
//!         for token in sentence.tokens() {
//!             sentence.set(token, Column::Xpos, &self.tag);
//!         }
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
mod lookup;
mod options;
mod registry;
pub(crate) mod settings;
mod setup;
mod step_text;
mod target;

pub use context::{Context, Coverage};
pub use lookup::{Lookup, TableRef, Tables};
pub use options::{FeatureColumn, GranularityOptions, LabelOptions, TableOptions};
pub use registry::Registry;
pub(crate) use setup::Effects;
pub use setup::Setup;
pub use step_text::StepText;
pub use target::{Companion, Profile, Sink, Target};

use crate::{Result, Sentence};
use std::fmt::Debug;

/// One step of a pipeline, ready to run. It is shared by all threads, and sees each sentence once.
pub trait Transform: Send + Sync {
    /// Edits a sentence. An error fails that sentence, and the pipeline adds its file and line.
    ///
    /// Use the setters. The sentence also holds the input behind it, so assigning another panics.
    fn apply(&self, sentence: &mut Sentence, context: &mut Context) -> Result<()>;
}

/// A step's options as a typed value, which [`PipelineBuilder::step`] takes.
///
/// Unless the step calls [`Setup::decided_by`], the pipeline's version follows its `Debug` text and
/// the content of its tables and files. A step with a path or a `HashSet` in it should make that
/// call.
///
/// [`PipelineBuilder::step`]: crate::pipeline::PipelineBuilder::step
pub trait Step: Debug + 'static {
    /// What users and messages call the step.
    const NAME: &'static str;

    /// Opens the step's tables, and declares what it reads and writes.
    fn prepare(self, setup: &mut Setup<'_>) -> Result<Box<dyn Transform>>;
}
