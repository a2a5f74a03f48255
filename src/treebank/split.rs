//! Cuts a treebank into a held-out share and contiguous folds.

use crate::format::{Format, Reader, declares_columns};
use crate::io::{Files, Output};
use crate::{Error, Locate, Result, Source, invalid};
use std::ffi::OsStr;
use std::io::Write;
use std::ops::Range;
use std::path::{Path, PathBuf};

/// Cuts a treebank of any format into files for training and testing.
///
/// The last sentences go to `test`, and the others to `train`. Those of `train` are also cut into
/// contiguous folds: `fold1-train`, `fold1-test` and so on.
///
/// ```no_run
/// use wordkin::treebank::Split;
///
/// for file in Split::new().held_out(0.2).folds(5).run("tiger.export", "parts")? {
///     println!("{}: {} sentences", file.path.display(), file.sentences);
/// }
/// # Ok::<(), wordkin::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Split {
    held_out: f64,
    folds: u64,
    is_forced: bool,
}

/// A file that a [`Split`] has written.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SplitFile {
    /// The file's path.
    pub path: PathBuf,
    /// The number of its sentences.
    pub sentences: u64,
}

/// The sentences of one file: those in `range`, except for those in `gap`.
struct Part {
    name: String,
    range: Range<u64>,
    gap: Range<u64>,
}

impl Split {
    /// The share of sentences that goes to `test`, unless another is given.
    pub const DEFAULT_HELD_OUT: f64 = 0.1;
    /// The number of folds, unless another is given.
    pub const DEFAULT_FOLDS: u64 = 3;
    /// The most folds that may be asked for.
    pub const MAX_FOLDS: u64 = 100;

    /// Holds out a tenth, and cuts the rest into three folds.
    pub fn new() -> Self {
        Self {
            held_out: Self::DEFAULT_HELD_OUT,
            folds: Self::DEFAULT_FOLDS,
            is_forced: false,
        }
    }

    /// Sets the share of sentences, from the end, that goes to `test`. With 0 there is no `test`.
    pub fn held_out(self, held_out: f64) -> Self {
        Self { held_out, ..self }
    }

    /// Sets the number of folds, which is at least 2, or 0 for none.
    pub fn folds(self, folds: u64) -> Self {
        Self { folds, ..self }
    }

    /// Says whether files that have the name of a part but other content may be replaced.
    pub fn force(self, is_forced: bool) -> Self {
        Self { is_forced, ..self }
    }

    /// Writes the parts into a folder, where they appear together or not at all.
    ///
    /// The treebank is read twice, so it cannot be a pipe.
    pub fn run(
        &self,
        treebank: impl Into<Source>,
        folder: impl AsRef<Path>,
    ) -> Result<Vec<SplitFile>> {
        self.check()?;
        let treebank = treebank.into();
        let folder = folder.as_ref();

        let mut reader = Reader::open_again(&treebank)?;
        while reader.next_sentence()?.is_some() {}
        let sentences = reader.count();
        let parts = self.parts(sentences).at(treebank.place())?;
        let extension = treebank
            .extension()
            .unwrap_or_else(|| reader.format().to_string());
        let file_of = |part: &Part| SplitFile {
            path: folder.join(&part.name).with_extension(&extension),
            sentences: part.len(),
        };
        let files: Vec<SplitFile> = parts.iter().map(file_of).collect();

        std::fs::create_dir_all(folder).at(folder)?;
        ensure_no_stale_part(folder, &files)?;
        let mut outputs = self.create(&files, &treebank)?;
        if copy_sentences(&treebank, &parts, &mut outputs)? != sentences {
            let error = invalid!("the file changed while it was read; split it again");
            return Err(error.at(treebank.place()));
        }
        Output::commit_all(outputs)?;
        Ok(files)
    }

    fn check(&self) -> Result<()> {
        if !(0.0..=1.0).contains(&self.held_out) {
            return Err(Error::options(&format!(
                "[held_out] must be from 0 to 1, and not {}",
                self.held_out
            )));
        }
        if self.folds > Self::MAX_FOLDS {
            return Err(Error::options(&format!(
                "[folds] must be at most {}, and not {}",
                Self::MAX_FOLDS,
                self.folds
            )));
        }
        if self.folds == 1 {
            return Err(Error::options(
                "one fold leaves nothing to train on; give [folds] 2 or more, or 0 for none",
            ));
        }
        Ok(())
    }

    fn parts(&self, sentences: u64) -> Result<Vec<Part>> {
        let held_out = (sentences as f64 * self.held_out).round() as u64;
        let training = sentences - held_out;
        let mut parts = vec![Part::new("train", 0..training)];
        if self.held_out > 0.0 {
            parts.push(Part::new("test", training..sentences));
        }
        for fold in 1..=self.folds {
            let start = training * (fold - 1) / self.folds;
            let end = training * fold / self.folds;
            parts.push(Part::new(format!("fold{fold}-train"), 0..training).without(start..end));
            parts.push(Part::new(format!("fold{fold}-test"), start..end));
        }
        if let Some(empty) = parts.iter().find(|part| part.len() == 0) {
            return Err(Error::invalid(
                format!("with {sentences} sentences, {} would be empty", empty.name),
                "change [held_out] or [folds]",
            ));
        }
        Ok(parts)
    }

    fn create(&self, files: &[SplitFile], treebank: &Source) -> Result<Vec<Output>> {
        let mut run = Files::reading(treebank.path())?.forcing(self.is_forced);
        if let Some(path) = treebank.path() {
            run.keep_as_private_as(path)?;
        }
        let mut outputs = Vec::new();
        for file in files {
            outputs.push(run.create_unnamed(&file.path, &[])?);
        }
        Ok(outputs)
    }
}

impl Default for Split {
    fn default() -> Self {
        Self::new()
    }
}

impl Part {
    fn new(name: impl Into<String>, range: Range<u64>) -> Self {
        Self {
            name: name.into(),
            range,
            gap: 0..0,
        }
    }

    fn without(self, gap: Range<u64>) -> Self {
        Self { gap, ..self }
    }

    fn contains(&self, sentence: u64) -> bool {
        self.range.contains(&sentence) && !self.gap.contains(&sentence)
    }

    fn len(&self) -> u64 {
        (self.range.end - self.range.start) - (self.gap.end - self.gap.start)
    }
}

/// Fails if an earlier split has left a test file that this one would not replace.
fn ensure_no_stale_part(folder: &Path, files: &[SplitFile]) -> Result<()> {
    let extension = files.first().and_then(|file| file.path.extension());
    for entry in folder.read_dir().at(folder)?.flatten() {
        let path = entry.path();
        let is_replaced = files.iter().any(|file| file.path == path);
        if path.extension() == extension && is_test_part(&path) && !is_replaced {
            let error = invalid!(
                "an earlier split left this part, which would overlap the new ones; \
                 remove it, or name another folder"
            );
            return Err(error.at(&path));
        }
    }
    Ok(())
}

fn is_test_part(path: &Path) -> bool {
    let name = path.file_stem().and_then(OsStr::to_str).unwrap_or_default();
    name == "test" || (name.starts_with("fold") && name.ends_with("-test"))
}

/// Copies each sentence to the outputs of its parts, and returns the number of sentences.
///
/// Comments go with the sentence that follows them, or else with the last one.
fn copy_sentences(treebank: &Source, parts: &[Part], outputs: &mut [Output]) -> Result<u64> {
    let mut reader = Reader::open(treebank)?;
    let mut text = String::new();
    while reader.advance(|comments| comments.write(&mut text))? {
        reader.current().write(&mut text);
        let sentence = reader.count() - 1;
        if sentence == 0 {
            let body = text.split_off(header_length(&text, reader.format()));
            let header = std::mem::replace(&mut text, body);
            for output in outputs.iter_mut() {
                output.write_all(header.as_bytes())?;
            }
        }
        write_to_parts(&mut text, sentence, parts, outputs)?;
    }
    let last_sentence = reader.count().saturating_sub(1);
    write_to_parts(&mut text, last_sentence, parts, outputs)?;
    Ok(reader.count())
}

/// Writes the text as whole lines to every part that has this sentence, and then clears it.
fn write_to_parts(
    text: &mut String,
    sentence: u64,
    parts: &[Part],
    outputs: &mut [Output],
) -> Result<()> {
    if !text.is_empty() && !text.ends_with('\n') {
        text.push('\n');
    }
    for (part, output) in parts.iter().zip(outputs) {
        if part.contains(sentence) {
            output.write_all(text.as_bytes())?;
        }
    }
    text.clear();
    Ok(())
}

/// The length of the header at the start of a file, without which a part could not be read.
fn header_length(start: &str, format: Format) -> usize {
    let may_declare_columns = format == Format::CONLLU || format == Format::CONLLUP;
    if format == Format::EXPORT {
        start.find("#BOS").unwrap_or(0)
    } else if may_declare_columns && declares_columns(start.as_bytes()) {
        start.find('\n').map_or(0, |end| end + 1)
    } else {
        0
    }
}
