//! A block: some whole sentences of a file, which can be read without the rest.

use super::bytes::{BYTE_ORDER_MARK, end_line};
use super::detect::detect;
use super::{Blocks, Dialect, Format, declares_columns};
use crate::io::Encoding;
use crate::{Locate, Place, Result};
use std::io::Read;

/// Whole sentences of one file, not yet read.
#[derive(Clone, Debug)]
pub(crate) struct Block {
    pub(crate) bytes: Vec<u8>,
    pub(crate) dialect: Dialect,
    pub(crate) start: Place,
    pub(crate) starts_file: bool,
}

impl Block {
    /// Whole sentences in memory. Without a format, the first lines decide.
    pub fn new(text: &str, format: Option<Format>) -> Result<Self> {
        let start = Place::from("text".to_owned()).line(1);
        Self::from_stream(text.into(), format, None, start)
    }

    /// Sentences from the middle of a file; `known` is that file's dialect, if any.
    pub(crate) fn from_stream(
        bytes: Vec<u8>,
        format: Option<Format>,
        known: Option<Dialect>,
        start: Place,
    ) -> Result<Self> {
        let bytes = normalized(bytes)?;
        let dialect = dialect_of_part(&bytes, format, known).at(&start)?;
        Ok(Self {
            bytes,
            dialect,
            start,
            starts_file: true,
        })
    }

    /// The format that was named or detected.
    pub fn format(&self) -> Format {
        self.dialect.format
    }

    /// The same sentences in blocks of the usual size. Reading a block takes several times its
    /// size in memory, so a large one should be cut first.
    pub(crate) fn into_pieces(self) -> impl Iterator<Item = Result<Self>> + Send {
        Blocks::of_block(self)
    }
}

/// Text from memory as a file would give it: with no byte order mark, and a line feed for each
/// line end.
fn normalized(mut bytes: Vec<u8>) -> Result<Vec<u8>> {
    if bytes.starts_with(BYTE_ORDER_MARK) || memchr::memchr(b'\r', &bytes).is_some() {
        let raw = std::mem::take(&mut bytes);
        Encoding::default()
            .decode(raw.as_slice())?
            .read_to_end(&mut bytes)?;
    }
    end_line(&mut bytes);
    Ok(bytes)
}

fn dialect_of_part(text: &[u8], format: Option<Format>, known: Option<Dialect>) -> Result<Dialect> {
    // A declaration of columns begins a new file.
    if let Some(known) = known
        && !declares_columns(text)
    {
        return known.continued_by(text);
    }
    let format = match format {
        Some(format) => format,
        None => detect(None, text)?,
    };
    Dialect::new(format, text)
}
