//! What a format has to say about itself, and the public handle to that.

use super::Dialect;
use super::cursor::Fault;
use super::detect::Recognition;
use super::syntax::SentenceReader;
use crate::sentence::Layout;
use crate::{Error, Result};
use std::fmt;
use std::str::FromStr;

/// Everything that is particular to one format.
pub(super) struct Description {
    pub name: &'static str,
    pub aliases: &'static [&'static str],
    pub summary: &'static str,
    /// The file extensions that mean this format and no other, without the dot.
    pub extensions: &'static [&'static str],
    /// How a file's first lines show this format, if they can.
    pub recognition: Option<Recognition>,
    /// Which columns the reader finds.
    pub columns: Columns,
    /// Makes the line that a block from the middle of a file needs in order to be read alone.
    pub header: Option<fn(&Layout) -> String>,
    /// Finds the last place between two sentences.
    pub boundary: FindBoundary,
    /// Finds a place inside a very long sentence, for callers that accept a sentence in parts.
    pub boundary_inside_sentence: Option<FindBoundary>,
    /// Translates a block into the syntax of `reader`, which is then also the syntax of the output.
    pub rewrite: Option<Rewrite>,
    pub reader: SentenceReader,
}

/// Given text that may stop anywhere, returns the length of a start that can be read on its own.
pub(super) type FindBoundary = fn(text: &[u8]) -> Option<usize>;

/// The offset of a fault is in the given block. The new text must end in a line feed.
pub(super) type Rewrite = fn(block: &str) -> Result<String, Fault>;

/// Works out a file's dialect from its start.
pub(super) type FindDialect = fn(head: &[u8]) -> Result<Dialect>;

/// How the columns of a file are known.
pub(super) enum Columns {
    /// All files have the same.
    Fixed(Layout),
    /// The first line may name them, and they then hold for all that follows.
    Declared(FindDialect),
    /// The rows show them, so each part of a stream may have its own.
    Inferred(FindDialect),
}

/// A file format, such as [`Format::CONLLU`]. Compare formats with `==`.
///
/// ```
/// use wordkin::format::Format;
///
/// let format: Format = "ptb".parse()?;
/// assert_eq!(format, Format::BRACKETS);
/// assert_eq!(format.to_string(), "brackets");
/// # Ok::<(), wordkin::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Format {
    pub(super) description: &'static Description,
}

impl Format {
    /// The description must be a `static`, since its address identifies the format.
    pub(super) const fn new(description: &'static Description) -> Self {
        Self { description }
    }

    /// The name by which users ask for it.
    pub fn name(self) -> &'static str {
        self.description.name
    }

    /// Its other names.
    pub fn aliases(self) -> &'static [&'static str] {
        self.description.aliases
    }

    /// What it is, in a line.
    pub fn summary(self) -> &'static str {
        self.description.summary
    }
}

impl PartialEq for Format {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.description, other.description)
    }
}

impl Eq for Format {}

impl fmt::Debug for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// Finds a format by its name or one of its aliases.
impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        for &format in Self::ALL {
            if format.name() == name || format.aliases().contains(&name) {
                return Ok(format);
            }
        }
        Err(Error::unknown("format", name, Self::ALL))
    }
}
