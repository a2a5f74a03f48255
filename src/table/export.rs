//! Writes a table in the forms that other tools read.

use super::Cut;
use crate::progress::Note;
use crate::words::{Words, as_field, as_tabbed_field};
use crate::{Error, Result};
use std::io::Write;

/// A cluster file for another tool.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumMessage, strum::VariantArray,
)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum ExportFormat {
    /// Bits, word and count, with tabs: wcluster, OpenNLP, CogComp, ark-tweet-nlp, Stanford
    /// terryKoo
    #[strum(to_string = "paths", serialize = "wcluster")]
    Paths,
    /// Bits and word, with a tab: Mate's -cluster
    Mate,
    /// Word and a class from 1, with a tab: mkcls, GIZA++
    #[strum(to_string = "classes", serialize = "mkcls")]
    Classes,
    /// Word and class, with a space: word2vec -classes, Stanford alexClark
    #[strum(to_string = "word2vec", serialize = "clark")]
    Word2vec,
}

impl Cut<'_> {
    /// Writes every word, cluster by cluster and commonest first.
    ///
    /// Returns notes on whatever the other tool may read differently.
    pub fn export(&self, format: ExportFormat, mut writer: impl Write) -> Result<Vec<Note>> {
        let labels = self.labels_for(format)?;
        let mut lines_of = vec![String::new(); labels.len()];
        let mut digits = itoa::Buffer::new();
        let mut escaped = 0;
        for entry in self.entries() {
            let word = match format {
                ExportFormat::Mate => as_tabbed_field(entry.key),
                // Of the other formats' readers, some split at any blank.
                _ => as_field(entry.key),
            };
            escaped += usize::from(word.len() > entry.key.len());
            let label = labels.get(entry.cluster as usize);
            let line: &[&str] = match format {
                ExportFormat::Paths => {
                    &[label, "\t", &word, "\t", digits.format(entry.count), "\n"]
                }
                ExportFormat::Mate => &[label, "\t", &word, "\n"],
                ExportFormat::Classes => &[&word, "\t", label, "\n"],
                ExportFormat::Word2vec => &[&word, " ", label, "\n"],
            };
            lines_of[entry.cluster as usize].extend(line.iter().copied());
        }
        for lines in lines_of {
            writer.write_all(lines.as_bytes())?;
        }

        let mut notes = Vec::new();
        let lacks_counts = self.table().counts().iter().all(|&count| count == 0);
        if format == ExportFormat::Paths && lacks_counts {
            notes.push(Note::NoCounts);
        }
        if escaped > 0 {
            notes.push(Note::EscapedWords(escaped));
        }
        Ok(notes)
    }

    /// Flat classes keep their numbers where the format allows that, and are otherwise renumbered.
    fn labels_for(&self, format: ExportFormat) -> Result<Words> {
        let has_paths = self.table().has_paths();
        let lowest_class = match format {
            ExportFormat::Paths | ExportFormat::Mate if has_paths => {
                return Ok(self.labels().clone());
            }
            ExportFormat::Paths | ExportFormat::Mate => {
                return Err(Error::options(
                    "the table has flat classes and no bit-strings; give [format=classes]",
                ));
            }
            ExportFormat::Classes => 1,
            ExportFormat::Word2vec => 0,
        };
        let is_allowed = |label: &str| {
            label
                .parse::<u32>()
                .is_ok_and(|class| class >= lowest_class)
        };
        if !has_paths && self.labels().iter().all(is_allowed) {
            return Ok(self.labels().clone());
        }
        Ok((1..=self.labels().len())
            .map(|class| class.to_string())
            .collect())
    }
}
