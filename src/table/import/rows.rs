//! The rows of a cluster file, and the format that they are in.

use super::ImportFormat;
use super::line::{self, Fields};
use super::plausibility::{ensure_classes, ensure_whole_paths, is_bit_string};
use crate::error::excerpt;
use crate::words::Words;
use crate::{Error, Locate, Place, Result, Source, invalid};
use std::cmp::Reverse;

/// A whole file by columns, since only all the rows together show which column has the words.
pub(super) struct Rows {
    file: Place,
    first_column: Words,
    second_column: Words,
    /// Each row's count, or 0 if it has none.
    counts: Vec<u64>,
    /// Each row's line number.
    lines: Vec<u64>,
    /// The indices of the rows that have no count.
    uncounted: Vec<usize>,
}

/// One row, read in a known format.
pub(super) struct Row<'a> {
    /// The word as the file has it.
    pub spelling: &'a str,
    pub label: &'a str,
    pub count: u64,
    pub line: u64,
}

impl Rows {
    pub fn read(source: &Source) -> Result<Self> {
        let mut rows = Self {
            file: source.place(),
            first_column: Words::default(),
            second_column: Words::default(),
            counts: Vec::new(),
            lines: Vec::new(),
            uncounted: Vec::new(),
        };
        source.for_each_line_of_bytes(|bytes, number| {
            let text = line::decode(bytes)?;
            rows.push(Fields::parse(&text)?, number);
            Ok(())
        })?;
        if rows.lines.is_empty() {
            return Err(invalid!("the file has no clusters").at(rows.file));
        }
        Ok(rows)
    }

    fn push(&mut self, fields: Fields<'_>, line: u64) {
        if fields.count.is_none() {
            self.uncounted.push(self.len());
        }
        self.first_column.push(fields.first);
        self.second_column.push(fields.second);
        self.counts.push(fields.count.unwrap_or(0));
        self.lines.push(line);
    }

    fn len(&self) -> usize {
        self.lines.len()
    }

    #[inline]
    pub fn get(&self, index: usize, format: ImportFormat) -> Row<'_> {
        let first = self.first_column.get(index);
        let second = self.second_column.get(index);
        let is_paths = format == ImportFormat::Paths;
        Row {
            spelling: if is_paths { second } else { first },
            label: if is_paths { first } else { second },
            count: self.counts[index],
            line: self.lines[index],
        }
    }

    /// The indices of the rows by falling count, and otherwise in the order of the file.
    pub fn commonest_first(&self) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.len()).collect();
        order.sort_by_key(|&row| Reverse(self.counts[row]));
        order
    }

    /// The format that is given or else detected, if the rows make sense in it.
    pub fn checked_format(&self, given: Option<ImportFormat>) -> Result<ImportFormat> {
        let format = match given {
            // Any text may name a class, and giving the format overrules the check for counts.
            Some(ImportFormat::Classes) => return Ok(ImportFormat::Classes),
            Some(ImportFormat::Paths) => match self.first_without_path() {
                Some(row) => return Err(self.not_a_path(row)),
                None => ImportFormat::Paths,
            },
            None => self.detect_format()?,
        };
        match format {
            ImportFormat::Paths => {
                self.ensure_no_word_is_missing()?;
                ensure_whole_paths(&self.first_column).at(&self.file)?;
            }
            ImportFormat::Classes => ensure_classes(&self.second_column).at(&self.file)?,
        }
        Ok(format)
    }

    /// The one format that fits every row.
    fn detect_format(&self) -> Result<ImportFormat> {
        match (self.first_without_path(), self.first_without_class()) {
            (None, Some(_)) => Ok(ImportFormat::Paths),
            (Some(_), None) => Ok(ImportFormat::Classes),
            (None, None) => {
                let advice = "give [format=paths] or [format=classes]";
                Err(Error::invalid("either column could be the word", advice).at(&self.file))
            }
            // The format that fits for longer is most likely the one that was meant.
            (Some(no_path), Some(no_class)) if no_path > no_class => Err(self.not_a_path(no_path)),
            (Some(_), Some(no_class)) => Err(self.not_a_class(no_class)),
        }
    }

    fn first_without_path(&self) -> Option<usize> {
        self.first_column
            .iter()
            .position(|path| !is_bit_string(path))
    }

    fn first_without_class(&self) -> Option<usize> {
        self.second_column
            .iter()
            .position(|class| class.parse::<i64>().is_err())
    }

    fn not_a_path(&self, row: usize) -> Error {
        let found = excerpt(self.first_column.get(row));
        invalid!("expected a string of 0 and 1, and found `{found}`").at(self.place_of(row))
    }

    fn not_a_class(&self, row: usize) -> Error {
        let cause = "expected bits and a word, or a word and a number";
        let advice = "remove any heading, or give [format=classes] if classes have names";
        Error::invalid(cause, advice).at(self.place_of(row))
    }

    /// Where most rows have counts, a row of only bits and a number may have lost its word.
    fn ensure_no_word_is_missing(&self) -> Result<()> {
        let most_lack_counts = 2 * self.uncounted.len() > self.len();
        if most_lack_counts {
            return Ok(());
        }
        for &row in &self.uncounted {
            if self.second_column.get(row).parse::<u64>().is_ok() {
                let error = invalid!("this row lacks its word or its count; mend or remove it");
                return Err(error.at(self.place_of(row)));
            }
        }
        Ok(())
    }

    fn place_of(&self, row: usize) -> Place {
        self.file.line(self.lines[row])
    }
}
