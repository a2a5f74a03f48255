//! Pipelines, which run steps on sentences and write them for a parser.

mod batch;
mod builder;
mod checks;
mod companions;
mod summary;
mod worker;

pub use batch::Batch;
pub use builder::PipelineBuilder;
pub(crate) use companions::Companions;
pub use summary::{Summary, TableCoverage};
pub(crate) use worker::Rendered;
pub use worker::Worker;

use crate::container::digest;
use crate::transform::{Effects, Lookup, Profile, Target};
use crate::{Column, Error, Result};
use std::fmt;
use std::sync::Arc;

/// Steps that are ready to run with their tables open, and perhaps a parser to write for.
///
/// A pipeline never changes, so threads can share one. Each thread takes a [`Worker`].
///
/// ```
/// use wordkin::key::SuffixRule;
/// use wordkin::{Pipeline, steps::Suffix, targets::Malt};
///
/// let pipeline = Pipeline::builder()
///     .step(Suffix::new(SuffixRule::Stem))
///     .target(Malt)
///     .build()?;
/// let conllu = "1\tgauean\tgau\tNOUN\t_\t_\t0\troot\t_\t_\n";
/// assert_eq!(
///     pipeline.worker().annotate_text(conllu, None)?,
///     "1\tgauean\tgau\tNOUN\tNOUN\tSuffix=ean\t0\troot\t_\t_\n\n"
/// );
/// # Ok::<(), wordkin::Error>(())
/// ```
pub struct Pipeline {
    step_names: Vec<String>,
    effects: Effects,
    parser: Option<Parser>,
    is_untagged: bool,
    max_words: usize,
}

/// A target, with its profile at hand.
struct Parser {
    target: Arc<dyn Target>,
    profile: Profile,
}

impl Pipeline {
    /// A pipeline with no steps yet.
    pub fn builder() -> PipelineBuilder {
        PipelineBuilder::default()
    }

    /// Memory for one thread to annotate with. Reusing it for many sentences is fastest.
    pub fn worker(&self) -> Worker<'_> {
        Worker::new(self)
    }

    /// The names of the steps that were asked for, in order.
    pub fn step_names(&self) -> &[String] {
        &self.step_names
    }

    /// The parser that it writes for.
    pub fn target(&self) -> Option<&Arc<dyn Target>> {
        self.parser.as_ref().map(|parser| &parser.target)
    }

    /// A digest of all that decides the output.
    ///
    /// The names of tables and files, and the spelling of options, do not count.
    pub fn version(&self) -> String {
        let target = self.profile().map(|profile| profile.name);
        let all = serde_json::json!([self.effects.step_digests, target, self.is_untagged]);
        digest([all.to_string().as_bytes()])
    }

    /// Fails unless the pipeline has this version, as that of a parser's training data.
    pub fn ensure_version(&self, expected: &str) -> Result<()> {
        ensure_version(&self.version(), expected)
    }

    /// Whether a step has said that even one sentence can take it long.
    pub fn may_be_slow(&self) -> bool {
        self.effects.may_be_slow
    }

    /// The tables that the steps use.
    pub fn lookups(&self) -> &[Lookup] {
        &self.effects.lookups
    }

    /// The columns that [`Worker::annotate`] reads, the form among them.
    pub fn reads(&self) -> impl Iterator<Item = Column> + '_ {
        Column::ALL.into_iter().filter(|column| {
            let by_parser = self.profile().is_some_and(|parser| {
                parser.rewrites.contains(column) || (parser.needs_tags && is_tag(*column))
            });
            *column == Column::Form || by_parser || self.effects.reads.contains(column)
        })
    }

    /// The columns that [`Worker::annotate`] may write.
    pub fn writes(&self) -> impl Iterator<Item = Column> + '_ {
        Column::ALL.into_iter().filter(|column| {
            let is_blanked = self.is_untagged && is_tag(*column);
            let by_steps =
                self.effects.writes.contains(column) || self.effects.may_write.contains(column);
            let by_parser = self
                .profile()
                .is_some_and(|parser| parser.rewrites.contains(column));
            is_blanked || by_steps || by_parser
        })
    }

    #[inline]
    fn profile(&self) -> Option<&Profile> {
        self.parser.as_ref().map(|parser| &parser.profile)
    }
}

impl fmt::Debug for Pipeline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pipeline")
            .field("steps", &self.step_names)
            .field("target", &self.profile().map(|profile| profile.name))
            .field("version", &self.version())
            .finish()
    }
}

fn is_tag(column: Column) -> bool {
    matches!(column, Column::Upos | Column::Xpos)
}

pub(crate) fn ensure_version(found: &str, expected: &str) -> Result<()> {
    if found == expected {
        return Ok(());
    }
    Err(Error::VersionMismatch {
        found: found.to_owned(),
        expected: expected.to_owned(),
    })
}
