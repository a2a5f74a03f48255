//! Reads other tools' clusters.

mod line;
mod plausibility;
mod rows;

use super::{Clustering, Labels, Method, Provenance, Table};
use crate::container::digest;
use crate::error::excerpt;
use crate::key::{Key, nfc};
use crate::progress::Note;
use crate::words::{WordSet, Words, from_field};
use crate::{Error, Result, Source, invalid};
use rows::{Row, Rows};

/// The columns of a cluster file. A count may follow as a third.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumMessage, strum::VariantArray,
)]
pub enum ImportFormat {
    /// Bits, then the word: wcluster, Mate
    #[strum(to_string = "paths", serialize = "wcluster", serialize = "mate")]
    Paths,
    /// The word, then its class: mkcls, ClusterCat, MarLiN, word2vec
    #[strum(to_string = "classes", serialize = "mkcls", serialize = "clustercat")]
    #[strum(serialize = "marlin", serialize = "word2vec")]
    Classes,
}

impl Table {
    /// Reads a cluster file whose words were made with `key`.
    ///
    /// Without a format, the columns show which it is. A file that fits both is an error.
    pub fn import(source: &Source, format: Option<ImportFormat>, key: Key) -> Result<Self> {
        let rows = Rows::read(source)?;
        let format = rows.checked_format(format)?;
        let vocabulary = Vocabulary::of(&rows, format, source)?;
        Self::new(&vocabulary.into_clustering(key))
    }
}

/// The distinct words of a cluster file, commonest first.
struct Vocabulary<'a> {
    rows: &'a Rows,
    format: ImportFormat,
    words: Words,
    /// For each word, the index of the row that gives its cluster.
    row_of_word: Vec<usize>,
}

impl<'a> Vocabulary<'a> {
    /// Keeps the commonest row of each word, and fails if one spelling has two clusters.
    fn of(rows: &'a Rows, format: ImportFormat, source: &Source) -> Result<Self> {
        let mut words = WordSet::default();
        let mut row_of_word = Vec::new();
        let mut respelled = 0;
        for index in rows.commonest_first() {
            let row = rows.get(index, format);
            let word = words.intern(&nfc(&from_field(row.spelling)));
            let Some(&kept) = row_of_word.get(word as usize) else {
                row_of_word.push(index);
                continue;
            };
            let kept = rows.get(kept, format);
            if kept.label == row.label {
                continue;
            }
            // Two words of the other tool become one here if they differ only in their Unicode
            // form or escapes, or in a part that was cut off. That is no fault of the file.
            let is_truncated = row.spelling.ends_with(char::REPLACEMENT_CHARACTER);
            if kept.spelling == row.spelling && !is_truncated {
                return Err(conflict(&kept, &row, source));
            }
            respelled += 1;
        }
        if respelled > 0 {
            source.reporter().note(Note::RespelledWords(respelled));
        }
        Ok(Self {
            rows,
            format,
            words: words.into_words(),
            row_of_word,
        })
    }

    /// Applies the key to the words, and numbers the clusters that still have a word after that.
    fn into_clustering(self, key: Key) -> Clustering {
        let (words, kept_words) = key.conform(self.words);
        let mut labels = WordSet::default();
        let mut clusters = Vec::with_capacity(words.len());
        let mut counts = Vec::with_capacity(words.len());
        for word in kept_words {
            let row = self.rows.get(self.row_of_word[word], self.format);
            clusters.push(labels.intern(row.label));
            counts.push(row.count);
        }
        let labels = labels.into_words();
        let source = digest([
            words.view().text,
            labels.view().text,
            bytemuck::cast_slice(&clusters),
        ]);
        Clustering {
            provenance: Provenance {
                method: Method::Import,
                key,
                options: Default::default(),
                source,
            },
            words,
            counts,
            clusters,
            labels: match self.format {
                ImportFormat::Paths => Labels::Paths(labels),
                ImportFormat::Classes => Labels::Classes(labels),
            },
            endings: Vec::new(),
        }
    }
}

/// The error for two rows that put one word in different clusters.
fn conflict(one: &Row<'_>, other: &Row<'_>, source: &Source) -> Error {
    let word = excerpt(one.spelling);
    let earlier = one.line.min(other.line);
    let later = one.line.max(other.line);
    invalid!("`{word}` has one cluster on line {earlier} and another on line {later}; keep one")
        .at(source.place().line(later))
}
