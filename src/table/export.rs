//! Writes a table in the forms that other tools read.

use super::{Entry, Granularity, Table};
use crate::io::Output;
use crate::words::{WordSet, as_field};
use crate::{Result, invalid, progress};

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

impl Table {
    /// Writes every word, cluster by cluster and commonest first.
    pub fn export(&self, format: ExportFormat, granularity: Granularity, output: &mut Output) -> Result<()> {
        let wants_paths = matches!(format, ExportFormat::Paths | ExportFormat::Mate);
        if wants_paths && !self.has_paths() {
            return Err(invalid!("the table has flat classes and no bit-strings; give --format classes"));
        }
        let paths = self.labels_at(granularity)?;
        let labels = if wants_paths { paths } else { self.class_numbers(&paths, format) };
        let mut by_label: Vec<usize> = (0..labels.len()).collect();
        by_label
            .sort_by_key(|&cluster| (if wants_paths { 0 } else { labels[cluster].len() }, &labels[cluster]));
        let mut rank = vec![0; labels.len()];
        for (place, same) in by_label.chunk_by(|&a, &b| labels[a] == labels[b]).enumerate() {
            same.iter().for_each(|&cluster| rank[cluster] = place);
        }
        let mut entries: Vec<Entry<'_>> = self.entries().collect();
        entries.sort_by_key(|entry| rank[entry.cluster as usize]);
        if format == ExportFormat::Paths && self.counts().iter().all(|&count| count == 0) {
            progress::note("the table has no counts, so each is written as 0; OpenNLP drops counts up to 5");
        }
        let mut digits = itoa::Buffer::new();
        for Entry { key, count, cluster } in entries {
            let word = if format == ExportFormat::Word2vec || key.contains(['\t', '\n']) {
                as_field(key)
            } else {
                key.into()
            };
            let label = labels[cluster as usize].as_str();
            let line: &[&str] = match format {
                ExportFormat::Paths => &[label, "\t", &word, "\t", digits.format(count), "\n"],
                ExportFormat::Mate => &[label, "\t", &word, "\n"],
                ExportFormat::Classes => &[&word, "\t", label, "\n"],
                ExportFormat::Word2vec => &[&word, " ", label, "\n"],
            };
            line.iter().try_for_each(|piece| output.write(piece))?;
        }
        Ok(())
    }

    /// Flat classes keep their numbers where the format allows; otherwise labels are numbered from 1.
    fn class_numbers(&self, labels: &[String], format: ExportFormat) -> Vec<String> {
        let least = u32::from(format == ExportFormat::Classes);
        if !self.has_paths()
            && labels.iter().all(|label| label.parse::<u32>().is_ok_and(|class| class >= least))
        {
            return labels.to_vec();
        }
        let mut numbers = WordSet::default();
        labels.iter().map(|label| (numbers.intern(label) + 1).to_string()).collect()
    }
}
