//! Runs a pipeline over files, in constant memory and on all cores.

use super::{Companions, Pipeline, Rendered, Summary, TableCoverage};
use crate::format::{Annotations, Block, Blocks, Dialect, ReadOptions};
use crate::io::{Files, Output, Source};
use crate::parallel::for_each_ordered;
use crate::transform::{Context, Coverage};
use crate::{Result, invalid};
use std::path::PathBuf;

/// The files of one run.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Batch {
    /// Treebanks or text, plain or compressed
    #[arg(value_name = "INPUT", default_value = "-")]
    pub inputs: Vec<PathBuf>,
    /// Write here, and a target's companions beside it [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Replace companions that have been edited
    #[arg(long)]
    pub force: bool,
    /// A CoNLL or export file with the same tokens, which supplies lemmas, tags and morphology
    #[arg(long, value_name = "FILE")]
    pub annotations: Option<PathBuf>,
    /// How to read the inputs.
    #[command(flatten)]
    pub read: ReadOptions,
}

impl Batch {
    /// The inputs' blocks. If they are to stay in their format, all inputs must have the same one.
    pub(crate) fn blocks(
        &self,
        keeps_format: bool,
    ) -> Result<impl Iterator<Item = Result<Block>> + Send + use<>> {
        let sources = Source::with_progress(&self.inputs, self.read.encoding, "annotating")?;
        let mut first: Option<Dialect> = None;
        Ok(Blocks::of_all(sources, self.read.format(), false).map(move |block| {
            let block = block?;
            let first = first.get_or_insert(block.dialect);
            if keeps_format && first.layout != block.dialect.layout {
                let (this, other) = (block.format(), first.format);
                let cause =
                    invalid!("its columns ({this}) are not the first input's ({other}); run each on its own");
                return Err(cause.at(&block.start));
            }
            Ok(block)
        }))
    }

    /// Opens the output. The files that are returned with it know it and the inputs.
    pub fn open(&self) -> Result<(Output, Files)> {
        let mut files =
            Files::reading(self.inputs.iter().chain(&self.annotations))?.forcing(self.force);
        Ok((files.create(self.output.as_deref())?, files))
    }

    /// Runs the pipeline into the output that [`Batch::open`] gave.
    pub fn run(
        &self,
        pipeline: &Pipeline,
        mut output: Output,
        files: &mut Files,
    ) -> Result<Summary> {
        let mut companions =
            Companions::beside(&output, self.output.as_deref(), pipeline.plan.target);
        let growing = companions.open_growing(files)?;
        let mut annotations = self
            .annotations
            .as_deref()
            .map(|path| Annotations::open(path, &self.read))
            .transpose()?;
        let blocks = self.blocks(pipeline.plan.target.is_none())?.map(|block| {
            let block = block?;
            Ok((
                annotations
                    .as_mut()
                    .map(|annotations| annotations.take(&block))
                    .transpose()?,
                block,
            ))
        });
        let mut summary = Summary {
            version: pipeline.version(),
            ..Summary::default()
        };
        let workers = for_each_ordered(
            blocks,
            || {
                (
                    Context::default(),
                    Rendered {
                        companions: vec![String::new(); growing],
                        ..Rendered::default()
                    },
                )
            },
            |(context, rendered), (supplied, block)| {
                pipeline.run(block, supplied, context, rendered, |outcome, _| outcome)
            },
            |(_, rendered), ()| {
                companions.add(&rendered.data, &mut rendered.companions)?;
                output.write(rendered.data.drain(..))
            },
        )?;
        annotations.map(Annotations::finish).transpose()?;
        companions.commit_with(output, &summary.version, files)?;

        for (_, rendered) in &workers {
            summary.sentences += rendered.sentences;
            summary.tokens += rendered.tokens;
            summary.left_out += rendered.left_out;
        }
        for lookup in pipeline.lookups() {
            let mut coverage = Coverage::default();
            workers
                .iter()
                .for_each(|(context, _)| coverage += context.coverage(lookup));
            let (table, key) = (lookup.name().to_owned(), lookup.table().key().to_string());
            summary.tables.push(TableCoverage {
                table,
                key,
                coverage,
            });
        }
        Ok(summary)
    }
}
