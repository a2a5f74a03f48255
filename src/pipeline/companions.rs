//! The files that go beside a parser's input, and the record that ties them to it.

use super::target::{Companion, Target, udpipe};
use crate::io::{Files, Output, digest_of_file};
use crate::{Locate, Result};
use clap::ValueEnum;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

const RECORD_EXTENSION: &str = "version";

/// The companions of one output, from the start of a run until they are committed with it.
pub(crate) struct Companions {
    /// The output, if it is a file that others can lie beside.
    main: Option<PathBuf>,
    target: Option<Target>,
    earlier: Option<Record>,
    growing: Vec<(&'static str, Output)>,
    has_other_roots: bool,
}

/// The pipeline's version on the first line, and then each companion's digest and extension.
///
/// The digests tell a later run which companions nobody has edited, so that it may replace those.
#[derive(Default)]
struct Record {
    digests: BTreeMap<String, String>,
}

impl Companions {
    /// The companions of `output`, which was opened as `path`.
    pub fn beside(output: &Output, path: Option<&Path>, target: Option<Target>) -> Self {
        let main = path.filter(|_| output.is_file()).map(Path::to_owned);
        let earlier = main
            .as_ref()
            .and_then(|main| Record::read(&main.with_added_extension(RECORD_EXTENSION)));
        Self {
            main,
            target,
            earlier,
            growing: Vec::new(),
            has_other_roots: false,
        }
    }

    /// Opens those that grow with the data, and returns their number.
    pub fn open_growing(&mut self, files: &mut Files) -> Result<usize> {
        if let (Some(main), Some(target)) = (&self.main, self.target) {
            for &extension in target.growing_companions() {
                let known = Vec::from_iter(self.recorded(extension));
                let output = files.create_unnamed(&main.with_added_extension(extension), &known)?;
                self.growing.push((extension, output));
            }
        }
        Ok(self.growing.len())
    }

    /// Takes whole sentences as they were written to the output, and their part of each growing companion.
    pub fn add(&mut self, written: &str, parts: &mut [String]) -> Result<()> {
        if self.main.is_some() && self.target == Some(Target::Udpipe) && !self.has_other_roots {
            self.has_other_roots = udpipe::has_other_roots(written);
        }
        for (part, (_, output)) in parts.iter_mut().zip(&mut self.growing) {
            output.write(part.drain(..))?;
        }
        Ok(())
    }

    /// Moves the output and all its companions into place, or none of them.
    pub fn commit_with(mut self, output: Output, version: &str, files: &mut Files) -> Result<()> {
        let Some(main) = self
            .main
            .take()
            .filter(|_| self.target.is_some() || self.earlier.is_some())
        else {
            return output.commit();
        };
        let mut written = std::mem::take(&mut self.growing);
        for companion in self
            .target
            .iter()
            .flat_map(|target| target.fixed_companions(self.has_other_roots))
        {
            written.push((
                companion.extension,
                self.write_fixed(&main, &companion, version, files)?,
            ));
        }

        let record_path = main.with_added_extension(RECORD_EXTENSION);
        let known = self
            .earlier
            .as_ref()
            .and_then(|_| digest_of_file(&record_path).ok());
        let mut record_file = files.create_unnamed(&record_path, known.as_slice())?;
        let mut record = self.earlier.take().unwrap_or_default();
        for (extension, _) in &written {
            record.digests.remove(*extension);
        }
        let stale = record.take_stale(&main, self.target.is_some(), files);
        for (extension, companion) in &written {
            record.digests.extend(
                companion
                    .digest()
                    .map(|digest| ((*extension).to_owned(), digest)),
            );
        }
        record.write(version, &mut record_file)?;

        let companions = written.into_iter().map(|(_, companion)| companion);
        Output::commit_all([output, record_file].into_iter().chain(companions))?;
        stale
            .iter()
            .try_for_each(|path| std::fs::remove_file(path).at(path.as_path()))
    }

    fn write_fixed(
        &self,
        main: &Path,
        companion: &Companion,
        version: &str,
        files: &mut Files,
    ) -> Result<Output> {
        // What `wordkin companion` prints is no loss either.
        let printed = crate::container::digest([companion.text.as_bytes()]);
        let known: Vec<String> = self
            .recorded(companion.extension)
            .into_iter()
            .chain([printed])
            .collect();
        let mut output =
            files.create_unnamed(&main.with_added_extension(companion.extension), &known)?;
        output.write(companion.with_version(version))?;
        Ok(output)
    }

    fn recorded(&self, extension: &str) -> Option<String> {
        self.earlier.as_ref()?.digests.get(extension).cloned()
    }
}

impl Record {
    /// `None` for a missing file, or one that is not a record.
    fn read(path: &Path) -> Option<Self> {
        let text = path
            .is_file()
            .then(|| std::fs::read_to_string(path).ok())??;
        let is_digest =
            |text: &str| text.len() == 16 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
        let mut lines = text.lines();
        lines.next().filter(|version| is_digest(version))?;
        let entry = |line: &str| {
            let (digest, extension) = line
                .split_once(' ')
                .filter(|(digest, _)| is_digest(digest))?;
            (!extension.contains(std::path::is_separator))
                .then(|| (extension.to_owned(), digest.to_owned()))
        };
        Some(Self {
            digests: lines.map(entry).collect::<Option<_>>()?,
        })
    }

    fn write(&self, version: &str, output: &mut Output) -> Result<()> {
        writeln!(output, "{version}")?;
        self.digests
            .iter()
            .try_for_each(|(extension, digest)| writeln!(output, "{digest} {extension}"))
    }

    /// Finds the unedited companions that no longer belong to the output: another parser's, or any with its sentences.
    fn take_stale(&mut self, main: &Path, has_target: bool, files: &Files) -> Vec<PathBuf> {
        let holds_sentences = |extension: &str| {
            Target::value_variants()
                .iter()
                .any(|target| target.growing_companions().contains(&extension))
        };
        let mut stale = Vec::new();
        for (extension, digest) in self
            .digests
            .extract_if(.., |extension, _| has_target || holds_sentences(extension))
        {
            let path = main.with_added_extension(extension);
            if !files.uses(&path) && digest_of_file(&path).is_ok_and(|found| found == digest) {
                stale.push(path);
            }
        }
        stale
    }
}
