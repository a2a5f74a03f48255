//! Reads other tools' clusters.

use super::misfits::{ensure_classes, ensure_whole_paths};
use super::{Clustering, Labels, Method, Provenance, Table};
use crate::Error;
use crate::container::digest;
use crate::error::excerpt;
use crate::io::{Source, check_text};
use crate::key::{Key, nfc};
use crate::progress::Note;
use crate::words::{WordSet, Words, from_field, from_truncated_bytes};
use crate::{Locate, Result, invalid};
use std::borrow::Cow;
use std::cmp::Reverse;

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

/// The lines of a cluster file, before it is known which column is the word.
#[derive(Default)]
struct Rows {
    columns: [Words; 2],
    counts: Vec<u64>,
    lines: Vec<u64>,
    /// The rows that have no third column.
    uncounted: Vec<usize>,
}

impl Rows {
    fn push(&mut self, line: &str, number: u64) -> Result<()> {
        if line.starts_with(";KategProblem") {
            return Err(invalid!(
                "commas make mkcls's .cats file ambiguous; import the file beside it, without .cats"
            ));
        }
        let mut fields = fields(line).into_iter();
        if fields.len() == 2 {
            self.uncounted.push(self.lines.len());
        }
        let count = |count: Option<&str>| count.map_or(Some(0), |count| count.parse().ok());
        let (Some(first), Some(second), Some(count), None) = (
            fields.next(),
            fields.next(),
            count(fields.next()),
            fields.next(),
        ) else {
            return Err(invalid!(
                "expected `bits word [count]` or `word class [count]` with tabs or spaces between, and found `{}`",
                excerpt(line)
            ));
        };
        self.columns[0].push(first);
        self.columns[1].push(second);
        self.counts.push(count);
        self.lines.push(number);
        Ok(())
    }

    /// Fails for a row of bits and a number among rows that have a word between those.
    fn ensure_no_word_is_missing(&self, source: &Source) -> Result<()> {
        let has_counts = 2 * self.uncounted.len() <= self.lines.len();
        let is_number = |row: &&usize| self.columns[1].get(**row).parse::<u64>().is_ok();
        match self.uncounted.iter().find(is_number).filter(|_| has_counts) {
            Some(&row) => Err(invalid!(
                "this row lacks its word or its count; mend or remove it"
            ))
            .at(source.place().line(self.lines[row])),
            None => Ok(()),
        }
    }

    /// The one reading that fits every row.
    fn format(&self, given: Option<ImportFormat>, source: &Source) -> Result<ImportFormat> {
        let no_path = self.columns[0]
            .iter()
            .position(|bits| bits.bytes().any(|byte| !matches!(byte, b'0' | b'1')));
        let no_class = self.columns[1]
            .iter()
            .position(|class| class.parse::<i64>().is_err());
        let misfit = |row: usize, error: Error| Err(error.at(source.place().line(self.lines[row])));
        let not_bits = |row| {
            invalid!(
                "expected a string of 0 and 1, and found `{}`",
                excerpt(self.columns[0].get(row))
            )
        };
        match (given, no_path, no_class) {
            (Some(ImportFormat::Classes), ..) | (None, Some(_), None) => Ok(ImportFormat::Classes),
            (Some(ImportFormat::Paths), None, _) | (None, None, Some(_)) => Ok(ImportFormat::Paths),
            (Some(ImportFormat::Paths), Some(row), _) => misfit(row, not_bits(row)),
            (None, Some(row), Some(earlier)) if earlier < row => misfit(row, not_bits(row)),
            (None, Some(_), Some(row)) => misfit(
                row,
                Error::invalid(
                    "expected bits and a word, or a word and a number",
                    "remove any heading, or give [format=classes] if classes have names",
                ),
            ),
            (None, None, None) => Err(Error::invalid(
                "either column could be the word",
                "give [format=paths] or [format=classes]",
            )
            .at(source.place())),
        }
    }
}

/// A row's fields, by tabs if it has those between them. A word may then hold spaces, or be nothing else.
fn fields(line: &str) -> Vec<&str> {
    let mut fields: Vec<&str> = line
        .trim_ascii_end()
        .split('\t')
        .filter(|field| !field.is_empty())
        .collect();
    if fields.len() < 2 {
        return match line
            .split([' ', '\t'])
            .filter(|field| !field.is_empty())
            .collect::<Vec<_>>()[..]
        {
            [class] if line.starts_with("  ") => vec![" ", class],
            [bits] if line.ends_with("\t ") => vec![bits, " "],
            ref fields => fields.to_vec(),
        };
    }
    for field in fields
        .iter_mut()
        .filter(|field| !field.trim_ascii().is_empty())
    {
        *field = field.trim_ascii();
    }
    fields
}

/// A line as text, whose first word may have been cut inside a character.
fn as_text(line: &[u8]) -> Result<Cow<'_, str>> {
    check_text(line).map(Cow::Borrowed).or_else(|(_, error)| {
        let (word, rest) =
            line.split_at(line.iter().position(u8::is_ascii_whitespace).unwrap_or(0));
        match (from_truncated_bytes(word), check_text(rest)) {
            (Some(word), Ok(rest)) if !word.contains('\0') => Ok(format!("{word}{rest}").into()),
            _ => Err(error),
        }
    })
}

fn is_cut(word: &str) -> bool {
    word.ends_with(char::REPLACEMENT_CHARACTER)
}

impl Table {
    /// Reads a cluster file whose words were made with `key`.
    pub fn import(source: &Source, format: Option<ImportFormat>, key: Key) -> Result<Self> {
        let mut rows = Rows::default();
        source.for_each_line_of_bytes(|line, number| rows.push(&as_text(line)?, number))?;
        if rows.lines.is_empty() {
            return Err(invalid!("the file has no clusters").at(source.place()));
        }
        let is_named = format.is_some();
        let format = rows.format(format, source)?;
        let [first, second] = &rows.columns;
        if format == ImportFormat::Paths {
            rows.ensure_no_word_is_missing(source)?;
            ensure_whole_paths(first).at(source.place())?;
        } else if !is_named {
            ensure_classes(second).at(source.place())?;
        }
        let (spellings, names) = if format == ImportFormat::Paths {
            (second, first)
        } else {
            (first, second)
        };

        let mut order: Vec<usize> = (0..rows.lines.len()).collect();
        order.sort_by_key(|&row| Reverse(rows.counts[row]));
        let mut words = WordSet::default();
        let (mut kept, mut respelled) = (Vec::new(), 0);
        for row in order {
            let (spelling, name) = (spellings.get(row), names.get(row));
            match kept
                .get(words.intern(&nfc(&from_field(spelling))) as usize)
                .copied()
            {
                None => kept.push(row),
                Some(other) if names.get(other) == name => {}
                Some(other) if spellings.get(other) != spelling || is_cut(spelling) => {
                    respelled += 1
                }
                Some(other) => {
                    let [earlier, later] =
                        [row.min(other), row.max(other)].map(|row| rows.lines[row]);
                    let word = excerpt(spelling);
                    let cause = invalid!(
                        "`{word}` has one cluster on line {earlier} and another on line {later}; keep one"
                    );
                    return Err(cause.at(source.place().line(later)));
                }
            }
        }
        if respelled > 0 {
            source.reporter().note(Note::RespelledWords(respelled));
        }
        let (words, sources) = key.conform(words.into_words());
        let mut used = WordSet::default();
        let clusters: Vec<u32> = sources
            .iter()
            .map(|&word| used.intern(names.get(kept[word])))
            .collect();
        let source = digest([
            words.view().text,
            used.words().view().text,
            bytemuck::cast_slice(&clusters),
        ]);
        Self::new(&Clustering {
            provenance: Provenance {
                method: Method::Import,
                key,
                options: Default::default(),
                source,
            },
            words,
            counts: sources
                .iter()
                .map(|&word| rows.counts[kept[word]])
                .collect(),
            clusters,
            labels: if format == ImportFormat::Paths {
                Labels::Paths
            } else {
                Labels::Classes
            }(used.into_words()),
        })
    }
}
