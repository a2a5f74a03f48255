//! The files that go beside a parser's input.

mod record;

use crate::container::digest;
use crate::io::{Files, Output, digest_of_file};
use crate::transform::{Companion, Registry, Target};
use crate::{Locate, Result};
use record::Record;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The companions of one output, from the start of a run until they are committed with it.
pub(crate) struct Companions {
    /// The output, if it is a file that others can lie beside.
    main: Option<PathBuf>,
    target: Option<Arc<dyn Target>>,
    earlier: Option<Record>,
    fixed: Vec<Companion>,
    open: Vec<OpenCompanion>,
    /// The extensions of every known target's companions that hold the output's sentences.
    growing_extensions: Vec<&'static str>,
}

struct OpenCompanion {
    extension: &'static str,
    output: Output,
}

impl Companions {
    pub fn beside(
        main: Option<&Path>,
        target: Option<Arc<dyn Target>>,
        registry: &Registry,
    ) -> Self {
        let growing_of = |target: &dyn Target| target.profile().growing_companions;
        Self {
            main: main.map(Path::to_owned),
            earlier: main.and_then(Record::read_beside),
            fixed: target
                .as_deref()
                .map(Target::companions)
                .unwrap_or_default(),
            target,
            open: Vec::new(),
            growing_extensions: registry.targets().flat_map(growing_of).copied().collect(),
        }
    }

    /// Opens those that grow with the data, and returns their number.
    pub fn open_growing(&mut self, files: &mut Files) -> Result<usize> {
        if let (Some(main), Some(target)) = (&self.main, &self.target) {
            for &extension in target.profile().growing_companions {
                let path = main.with_added_extension(extension);
                let output = files.create_unnamed(&path, &self.recorded(extension))?;
                self.open.push(OpenCompanion { extension, output });
            }
        }
        Ok(self.open.len())
    }

    /// Takes whole sentences as the output got them, and empties their part of each growing
    /// companion.
    pub fn add(&mut self, written: &str, parts: &mut [String]) -> Result<()> {
        if let (Some(_), Some(target)) = (&self.main, &self.target) {
            target.revise(&mut self.fixed, written);
        }
        for (part, companion) in parts.iter_mut().zip(&mut self.open) {
            companion.output.write_all(part.as_bytes())?;
            part.clear();
        }
        Ok(())
    }

    /// Moves the output and all its companions into place, or none of them.
    pub fn commit_with(mut self, output: Output, version: &str, files: &mut Files) -> Result<()> {
        let needs_record = self.target.is_some() || self.earlier.is_some();
        let (Some(main), true) = (self.main.take(), needs_record) else {
            return output.commit();
        };
        for companion in std::mem::take(&mut self.fixed) {
            self.write_fixed(&main, &companion, version, files)?;
        }

        // A file of that name may be replaced only if it is a record.
        let record_path = Record::path_beside(&main);
        let mut known = Vec::new();
        if self.earlier.is_some() {
            known.extend(digest_of_file(&record_path).ok());
        }
        let mut record_file = files.create_unnamed(&record_path, &known)?;
        let mut record = self.earlier.take().unwrap_or_default();
        let stale = self.take_stale(&mut record, &main, files);
        for OpenCompanion { extension, output } in &self.open {
            if let Some(digest) = output.digest() {
                record.digests.insert((*extension).to_owned(), digest);
            }
        }
        record.write(version, &mut record_file)?;

        let companions = self.open.into_iter().map(|companion| companion.output);
        Output::commit_all([output, record_file].into_iter().chain(companions))?;
        for path in stale {
            std::fs::remove_file(&path).at(&path)?;
        }
        Ok(())
    }

    fn write_fixed(
        &mut self,
        main: &Path,
        companion: &Companion,
        version: &str,
        files: &mut Files,
    ) -> Result<()> {
        let extension = companion.extension;
        let mut known = self.recorded(extension);
        // Replacing what `wordkin companion` prints loses nothing either.
        known.push(digest([companion.text.as_bytes()]));
        let mut output = files.create_unnamed(&main.with_added_extension(extension), &known)?;
        output.write_all(companion.with_version(version).as_bytes())?;
        self.open.push(OpenCompanion { extension, output });
        Ok(())
    }

    /// The digest that an earlier run recorded for a companion, as a list of none or one.
    fn recorded(&self, extension: &str) -> Vec<String> {
        let recorded = self
            .earlier
            .as_ref()
            .and_then(|record| record.digests.get(extension));
        recorded.into_iter().cloned().collect()
    }

    /// Takes the companions that no longer belong to the output off the record.
    ///
    /// They are another parser's, or hold the old output's sentences. Returns those that nobody has
    /// edited, which can be deleted.
    fn take_stale(&self, record: &mut Record, main: &Path, files: &Files) -> Vec<PathBuf> {
        let is_stale = |extension: &str| {
            let is_rewritten = self.open.iter().any(|open| open.extension == extension);
            let is_outdated = self.target.is_some() || self.growing_extensions.contains(&extension);
            is_outdated && !is_rewritten
        };
        let mut unedited = Vec::new();
        for (extension, digest) in record.digests.extract_if(.., |name, _| is_stale(name)) {
            let path = main.with_added_extension(extension);
            if !files.uses(&path) && digest_of_file(&path).is_ok_and(|found| found == digest) {
                unedited.push(path);
            }
        }
        unedited
    }
}
