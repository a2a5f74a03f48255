//! Writes a table in the forms that other tools read.

use super::{Cut, Entry};
use crate::Error;
use crate::io::Output;
use crate::words::{as_field, as_tabbed_field};
use crate::{Result, progress};

/// A cluster file for another tool.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum ExportFormat {
    /// Bits, word and count, with tabs: wcluster, OpenNLP, CogComp, ark-tweet-nlp, Stanford terryKoo
    #[value(alias = "wcluster")]
    Paths,
    /// Bits and word, with a tab: Mate's -cluster
    Mate,
    /// Word and a class from 1, with a tab: mkcls, GIZA++
    #[value(alias = "mkcls")]
    Classes,
    /// Word and class, with a space: word2vec -classes, Stanford alexClark
    #[value(alias = "clark")]
    Word2vec,
}

impl Cut<'_> {
    /// Writes every word, cluster by cluster and commonest first.
    pub fn export(&self, format: ExportFormat, output: &mut Output) -> Result<()> {
        let wants_paths = matches!(format, ExportFormat::Paths | ExportFormat::Mate);
        if wants_paths && !self.table().has_paths() {
            return Err(Error::invalid(
                "the table has flat classes and no bit-strings",
                "give [format=classes]",
            ));
        } else if format == ExportFormat::Paths
            && self.table().counts().iter().all(|&count| count == 0)
        {
            progress::note(
                "the table has no counts, so each is written as 0; OpenNLP drops counts up to 5",
            );
        }
        // Flat classes keep their numbers where the format allows that.
        let is_allowed = |label: &str| {
            label
                .parse::<u32>()
                .is_ok_and(|class| class > 0 || format == ExportFormat::Word2vec)
        };
        let keeps_labels =
            wants_paths || (!self.table().has_paths() && self.labels().iter().all(is_allowed));
        let labels = if keeps_labels {
            self.labels().clone()
        } else {
            (1..=self.labels().len()).map(|n| n.to_string()).collect()
        };
        let (mut lines, mut digits) = (vec![String::new(); labels.len()], itoa::Buffer::new());
        let mut escaped = 0;
        for Entry {
            key,
            count,
            cluster,
        } in self.entries()
        {
            // Of the other formats' readers, some split at any blank.
            let word = if format == ExportFormat::Mate {
                as_tabbed_field(key)
            } else {
                as_field(key)
            };
            escaped += usize::from(word.len() > key.len());
            let label = labels.get(cluster as usize);
            let line: &[&str] = match format {
                ExportFormat::Paths => &[label, "\t", &word, "\t", digits.format(count), "\n"],
                ExportFormat::Mate => &[label, "\t", &word, "\n"],
                ExportFormat::Classes => &[&word, "\t", label, "\n"],
                ExportFormat::Word2vec => &[&word, " ", label, "\n"],
            };
            lines[cluster as usize].extend(line.iter().copied());
        }
        if escaped > 0 {
            progress::note(format_args!(
                "note: {escaped} words are written with escapes such as \\x20 for a space, which only wordkin undoes"
            ));
        }
        lines.iter().try_for_each(|text| output.write(text))
    }
}
