//! Runs a pipeline over files, in constant memory and on all cores.

use super::{Pipeline, Rendered, Summary, TableCoverage};
use crate::format::{Annotations, Block, Blocks, Dialect, ReadOptions};
use crate::io::{Output, Source, for_each_ordered};
use crate::transform::{Context, Coverage};
use crate::{Result, invalid};
use std::path::{Path, PathBuf};

/// The files of one run.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Batch {
    /// Treebanks or text, plain or compressed
    #[arg(value_name = "INPUT", default_value = "-")]
    pub inputs: Vec<PathBuf>,
    /// Write here, and a target's companions beside it [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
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

    /// Runs the pipeline. The output may be none of the inputs, nor any of the `other_inputs`.
    pub fn run(&self, pipeline: &Pipeline, other_inputs: &[PathBuf]) -> Result<Summary> {
        let create = |path: Option<&Path>| {
            Output::create(path, self.inputs.iter().chain(&self.annotations).chain(other_inputs))
        };
        let mut output = create(self.output.as_deref())?;
        let (mut growing, mut fixed) = (Vec::new(), Vec::new());
        if let (Some(target), Some(path), true) = (pipeline.plan.target, &self.output, output.is_file()) {
            for extension in target.growing_companions() {
                growing.push(create(Some(&path.with_added_extension(extension)))?);
            }
            if let Some((extension, content)) = target.fixed_companion() {
                fixed.push(create(Some(&path.with_added_extension(extension)))?);
                fixed[0].write(content)?;
            }
        }

        let mut annotations =
            self.annotations.as_deref().map(|path| Annotations::open(path, &self.read)).transpose()?;
        let blocks = self.blocks(pipeline.plan.target.is_none())?.map(|block| {
            let block = block?;
            Ok((annotations.as_mut().map(|annotations| annotations.take(&block)).transpose()?, block))
        });
        let (mut summary, companions) =
            (Summary { version: pipeline.version(), ..Summary::default() }, growing.len());
        let workers = for_each_ordered(
            blocks,
            || {
                (
                    Context::default(),
                    Rendered { companions: vec![String::new(); companions], ..Rendered::default() },
                )
            },
            |(context, rendered), (supplied, block)| {
                pipeline.run(block, supplied, context, rendered, |outcome, _| outcome)
            },
            |(_, rendered), ()| {
                let texts = std::iter::once(&mut rendered.data).chain(&mut rendered.companions);
                texts
                    .zip(std::iter::once(&mut output).chain(&mut growing))
                    .try_for_each(|(text, file)| file.write(text.drain(..)))
            },
        )?;
        annotations.map(Annotations::finish).transpose()?;
        Output::commit_all([output].into_iter().chain(growing).chain(fixed))?;

        for (_, rendered) in &workers {
            summary.sentences += rendered.sentences;
            summary.tokens += rendered.tokens;
            summary.left_out += rendered.left_out;
        }
        for lookup in pipeline.lookups() {
            let mut coverage = Coverage::default();
            workers.iter().for_each(|(context, _)| coverage += context.coverage(lookup));
            let (table, key) = (lookup.name().to_owned(), lookup.table().key().to_string());
            summary.tables.push(TableCoverage { table, key, coverage });
        }
        Ok(summary)
    }
}
