//! The `.version` file, which ties an output to its pipeline and its companions.

use crate::Result;
use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};

/// The file has the pipeline's version on its first line, and then a line for each companion.
#[derive(Default)]
pub struct Record {
    /// Each companion's digest, by its extension. A later run may replace one that still has it.
    pub digests: BTreeMap<String, String>,
}

impl Record {
    pub fn path_beside(main: &Path) -> PathBuf {
        main.with_added_extension("version")
    }

    /// Returns `None` for a missing file, or for one that is not a record.
    pub fn read_beside(main: &Path) -> Option<Self> {
        let path = Self::path_beside(main);
        if !path.is_file() {
            return None;
        }
        let text = std::fs::read_to_string(path).ok()?;
        let mut lines = text.lines();
        if !is_digest(lines.next()?) {
            return None;
        }
        let mut record = Self::default();
        for line in lines {
            let (digest, extension) = line.split_once(' ')?;
            if !is_digest(digest) || extension.contains(std::path::is_separator) {
                return None;
            }
            record
                .digests
                .insert(extension.to_owned(), digest.to_owned());
        }
        Some(record)
    }

    pub fn write(&self, version: &str, writer: &mut impl Write) -> Result<()> {
        writeln!(writer, "{version}")?;
        for (extension, digest) in &self.digests {
            writeln!(writer, "{digest} {extension}")?;
        }
        Ok(())
    }
}

fn is_digest(text: &str) -> bool {
    text.len() == 16 && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}
