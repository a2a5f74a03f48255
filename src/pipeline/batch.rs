//! Runs a pipeline over files, in constant memory and on all cores.

use super::companions::Companions;
use super::worker::Rendered;
use super::{Pipeline, Summary};
use crate::format::{Annotations, Block, Blocks, Dialect, Supplied};
use crate::io::{Files, Output};
use crate::parallel::for_each_ordered;
use crate::progress::{Observer, Reporter, Stage};
use crate::transform::Registry;
use crate::{Error, Result, Source, invalid};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The files of one run of a pipeline, which is what `wordkin apply` does.
///
/// The output and the target's companions appear together, and only if the whole run succeeds.
///
/// ```no_run
/// use wordkin::pipeline::Batch;
/// use wordkin::{Pipeline, steps::Feats, targets::Malt};
///
/// let pipeline = Pipeline::builder().step(Feats::new("news.kin")).target(Malt).build()?;
/// let summary = Batch::new(["train.conllu"], "train.conll").run(&pipeline)?;
/// println!("{summary}");
/// # Ok::<(), wordkin::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Batch {
    inputs: Vec<Source>,
    output: PathBuf,
    annotations: Option<Source>,
    is_forced: bool,
    pub(crate) registry: Registry,
    pub(crate) reporter: Reporter,
}

impl Batch {
    /// Reads treebanks or text, and writes to a file, or to standard output for `-`.
    pub fn new(
        inputs: impl IntoIterator<Item = impl Into<Source>>,
        output: impl Into<PathBuf>,
    ) -> Self {
        Self {
            inputs: inputs.into_iter().map(Into::into).collect(),
            output: output.into(),
            annotations: None,
            is_forced: false,
            registry: Registry::builtin(),
            reporter: Reporter::default(),
        }
    }

    /// Takes lemmas, tags and morphology from a CoNLL or export file with the same tokens.
    pub fn annotations(mut self, annotations: impl Into<Source>) -> Self {
        self.annotations = Some(annotations.into());
        self
    }

    /// Says whether companions that have been edited may be replaced.
    pub fn force(self, is_forced: bool) -> Self {
        Self { is_forced, ..self }
    }

    /// Names the targets whose companions an earlier run may have left, if not the built-in ones.
    pub fn registry(self, registry: Registry) -> Self {
        Self { registry, ..self }
    }

    /// Reports the run to an observer.
    pub fn observed_by(self, observer: Arc<dyn Observer>) -> Self {
        Self {
            reporter: Reporter::new(observer),
            ..self
        }
    }

    /// Runs a pipeline. The first bad sentence stops it.
    pub fn run(&self, pipeline: &Pipeline) -> Result<Summary> {
        let (output, mut files) = self.open()?;
        for path in &pipeline.effects.inputs {
            files.read(path)?;
        }
        self.run_into(pipeline, output, &mut files)
    }

    /// Opens the output, and returns it with the run's files, to which the caller adds its own.
    pub(crate) fn open(&self) -> Result<(Output, Files)> {
        if self.inputs.is_empty() {
            return Err(Error::options("there are no inputs; give at least one"));
        }
        let inputs = self.inputs.iter().chain(&self.annotations);
        let mut files = Files::reading(inputs.filter_map(Source::path))?.forcing(self.is_forced);
        let output = files.create(Some(&self.output))?;
        Ok((output, files))
    }

    /// The output's path, if it is a file that companions can lie beside.
    pub(crate) fn main_file(&self, output: &Output) -> Option<&Path> {
        output.is_file().then_some(&self.output)
    }

    /// Runs a pipeline into the output that [`Batch::open`] gave.
    pub(crate) fn run_into(
        &self,
        pipeline: &Pipeline,
        mut output: Output,
        files: &mut Files,
    ) -> Result<Summary> {
        let target = pipeline.target().cloned();
        let mut companions = Companions::beside(self.main_file(&output), target, &self.registry);
        let growing = companions.open_growing(files)?;
        let mut annotations = self
            .annotations
            .as_ref()
            .map(Annotations::open)
            .transpose()?;
        let blocks = self.blocks(pipeline.target().is_none())?;
        let new_state = || {
            let rendered = Rendered {
                text: String::new(),
                companions: vec![String::new(); growing],
            };
            (pipeline.worker(), rendered)
        };
        let threads = for_each_ordered(
            blocks.map(|block| with_annotations(block?, annotations.as_mut())),
            new_state,
            |(worker, rendered), (block, supplied)| {
                worker.run(block, supplied, rendered, |outcome, _| outcome)
            },
            |(_, rendered), ()| {
                companions.add(&rendered.text, &mut rendered.companions)?;
                output.write_all(rendered.text.as_bytes())?;
                rendered.text.clear();
                Ok(())
            },
        )?;
        if let Some(annotations) = annotations {
            annotations.finish()?;
        }

        let mut summary = Summary::default();
        for (worker, _) in &threads {
            summary.add(worker.summary());
        }
        companions.commit_with(output, &summary.version, files)?;
        Ok(summary)
    }

    /// The inputs' blocks. If they are to stay in their format, all must have the same columns.
    pub(crate) fn blocks(
        &self,
        keeps_format: bool,
    ) -> Result<impl Iterator<Item = Result<Block>> + Send + use<>> {
        let sources = Source::metered(&self.inputs, &self.reporter, Stage::Annotating)?;
        let mut first: Option<Dialect> = None;
        let check = move |block: Result<Block>| {
            let block = block?;
            let first = first.get_or_insert(block.dialect);
            if keeps_format {
                ensure_same_columns(&block, first)?;
            }
            Ok(block)
        };
        Ok(Blocks::of_all(sources, false).map(check))
    }
}

fn with_annotations(
    block: Block,
    annotations: Option<&mut Annotations>,
) -> Result<(Block, Option<Supplied>)> {
    let supplied = annotations.map(|file| file.take(&block)).transpose()?;
    Ok((block, supplied))
}

fn ensure_same_columns(block: &Block, first: &Dialect) -> Result<()> {
    if block.dialect.layout == first.layout {
        return Ok(());
    }
    let error = invalid!(
        "its columns ({}) are not the first input's ({}); run each on its own",
        block.format(),
        first.format
    );
    Err(error.at(&block.start))
}
