//! The size of a vector file, as its first line shows it.

use crate::limits::MAX_DIMENSIONS;
use crate::{Error, Result, invalid};

#[derive(Clone, Copy)]
pub(super) struct Shape {
    /// The number of rows that the header claims. GloVe's files have no header.
    pub rows: Option<u64>,
    pub dimensions: usize,
}

impl Shape {
    /// Reads a file's first line, which is a header of two numbers or else a row.
    pub fn of(line: &[u8]) -> Result<Self> {
        let line = String::from_utf8_lossy(line);
        let fields: Vec<&str> = line.split_ascii_whitespace().collect();
        let shape = Self::of_header(&fields).unwrap_or_else(|| Self::of_row(&fields));
        match shape.dimensions {
            0 => Err(invalid!(
                "expected word vectors: a word and its numbers on each line, with spaces between"
            )),
            1 if !shape.has_header() => Err(invalid!(
                "one number a word is a class, not a vector; use `wordkin import`"
            )),
            1..=MAX_DIMENSIONS => Ok(shape),
            more => {
                let message = format!("{more} dimensions are over the limit of {MAX_DIMENSIONS}");
                Err(Error::Limit(message.into()))
            }
        }
    }

    pub fn has_header(self) -> bool {
        self.rows.is_some()
    }

    fn of_header(fields: &[&str]) -> Option<Self> {
        let [rows, dimensions] = fields else {
            return None;
        };
        Some(Self {
            rows: Some(rows.parse().ok()?),
            dimensions: dimensions.parse::<u64>().ok()? as usize,
        })
    }

    /// Counts the numbers from the row's end, since its word may hold spaces.
    fn of_row(fields: &[&str]) -> Self {
        // The first field belongs to the word even if it is a number.
        let from_end = fields.iter().skip(1).rev();
        let numbers = from_end.take_while(|field| field.parse::<f32>().is_ok());
        Self {
            rows: None,
            dimensions: numbers.count(),
        }
    }
}
