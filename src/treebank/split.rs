//! Cuts a treebank into a held-out share and contiguous folds.

use crate::Error;
use crate::config::options::ReadOptions;
use crate::format::{Format, Reader};
use crate::io::{Files, Output, content_extension};
use crate::{Locate, Result, invalid};
use std::io::Write;
use std::ops::Range;
use std::path::PathBuf;

/// A treebank, and how to cut it.
#[derive(Clone, Debug, clap::Args)]
#[command(about = None, long_about = None)]
pub struct Split {
    /// The treebank, in any format; it is read twice, so it cannot be a pipe
    pub treebank: PathBuf,
    /// The folder to write train, test, fold1-train, fold1-test and so on into
    #[arg(short, long, value_name = "FOLDER")]
    pub output: PathBuf,
    /// The share of sentences, from the end, that goes to `test`
    #[arg(long, value_name = "SHARE", default_value_t = 0.1, value_parser = crate::config::options::fraction)]
    pub held_out: f64,
    /// Cut the rest into this many folds; 0 for none
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u64).range(0..=100))]
    pub folds: u64,
    /// Replace files in the folder that have the name of a part but other content
    #[arg(long)]
    pub force: bool,
    /// How to read the treebank.
    #[command(flatten)]
    pub read: ReadOptions,
}

/// One file to write: the sentences in `range`, less those in `gap`.
struct Part {
    name: String,
    range: Range<u64>,
    gap: Range<u64>,
}

impl Split {
    /// Writes the parts, and returns each one's path and number of sentences.
    pub fn run(&self) -> Result<Vec<(PathBuf, u64)>> {
        if self.folds == 1 {
            return Err(Error::invalid(
                "one fold leaves nothing to train on",
                "give [folds] 2 or more, or 0 for none",
            ));
        }
        let mut reader = Reader::open_again(&self.read.source(&self.treebank))?;
        while reader.next_sentence()?.is_some() {}
        let sentences = reader.count();
        let parts = self.parts(sentences).at(self.treebank.as_path())?;
        let extension =
            content_extension(&self.treebank).unwrap_or_else(|| reader.format().to_string());
        let paths: Vec<PathBuf> = parts
            .iter()
            .map(|part| self.output.join(&part.name).with_extension(&extension))
            .collect();
        std::fs::create_dir_all(&self.output).at(self.output.as_path())?;
        let is_part = |path: &PathBuf| {
            path.file_stem()
                .and_then(|stem| stem.to_str())
                .is_some_and(|stem| {
                    stem == "test" || (stem.starts_with("fold") && stem.ends_with("-test"))
                })
        };
        let present = self
            .output
            .read_dir()
            .at(self.output.as_path())?
            .flatten()
            .map(|entry| entry.path());
        if let Some(stale) = present
            .filter(|path| path.extension() == paths[0].extension() && is_part(path))
            .find(|path| !paths.contains(path))
        {
            return Err(invalid!("an earlier split left this part, which would overlap the new ones; remove it, or name another folder").at(stale.as_path()));
        }
        let mut files = Files::reading([&self.treebank])?.forcing(self.force);
        files.keep_as_private_as(&self.treebank)?;
        let mut outputs = paths
            .iter()
            .map(|path| files.create_unnamed(path, &[]))
            .collect::<Result<Vec<_>>>()?;

        let (mut reader, mut text) = (
            Reader::open(&self.read.source(&self.treebank))?,
            String::new(),
        );
        loop {
            let found = reader.advance(|filler| filler.write(&mut text))?;
            if found {
                reader.current().write(&mut text);
            }
            if found && reader.count() == 1 {
                let header: String = text
                    .drain(..header_length(&text, reader.format()))
                    .collect();
                outputs
                    .iter_mut()
                    .try_for_each(|output| output.write_all(header.as_bytes()))?;
            }
            if !text.is_empty() && !text.ends_with('\n') {
                text.push('\n');
            }
            let index = reader.count().saturating_sub(1);
            let takers = parts
                .iter()
                .zip(&mut outputs)
                .filter(|(part, _)| part.range.contains(&index) && !part.gap.contains(&index));
            takers
                .into_iter()
                .try_for_each(|(_, output)| output.write_all(text.as_bytes()))?;
            text.clear();
            if !found {
                break;
            }
        }
        if reader.count() != sentences {
            return Err(
                invalid!("the file changed while it was read; split it again")
                    .at(self.treebank.as_path()),
            );
        }
        Output::commit_all(outputs)?;
        Ok(paths.into_iter().zip(parts.iter().map(Part::len)).collect())
    }

    fn parts(&self, sentences: u64) -> Result<Vec<Part>> {
        let kept = sentences - (sentences as f64 * self.held_out).round() as u64;
        let mut parts = vec![Part {
            name: "train".into(),
            range: 0..kept,
            gap: 0..0,
        }];
        parts.extend((self.held_out > 0.0).then(|| Part {
            name: "test".into(),
            range: kept..sentences,
            gap: 0..0,
        }));
        for fold in (1..=self.folds).filter(|_| self.folds > 1) {
            let own = kept * (fold - 1) / self.folds..kept * fold / self.folds;
            parts.push(Part {
                name: format!("fold{fold}-train"),
                range: 0..kept,
                gap: own.clone(),
            });
            parts.push(Part {
                name: format!("fold{fold}-test"),
                range: own,
                gap: 0..0,
            });
        }
        match parts.iter().find(|part| part.len() == 0) {
            Some(Part { name, .. }) => Err(Error::invalid(
                format!("with {sentences} sentences, {name} would be empty"),
                "change [held_out] or [folds]",
            )),
            None => Ok(parts),
        }
    }
}

impl Part {
    fn len(&self) -> u64 {
        (self.range.end - self.range.start) - (self.gap.end - self.gap.start)
    }
}

/// How much of a file's start every part needs.
fn header_length(start: &str, format: Format) -> usize {
    let is_conllu = format == Format::CONLLU || format == Format::CONLLUP;
    match format {
        _ if format == Format::EXPORT => start.find("#BOS").unwrap_or(0),
        _ if is_conllu && crate::format::declares_columns(start.as_bytes()) => {
            start.find('\n').map_or(0, |end| end + 1)
        }
        _ => 0,
    }
}
