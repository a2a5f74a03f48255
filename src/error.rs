//! The one error type, and the place in a file that an error points to.

use std::{fmt, io, sync::Arc};

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, worded for the person who can fix it.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The operating system or a decompressor refused.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The input or an option is wrong.
    #[error("{0}")]
    Invalid(String),
    /// The input is past a documented limit.
    #[error("{0}")]
    Limit(String),
    /// Another error, and where it happened.
    #[error("{place}: {cause}")]
    At {
        /// The file and line.
        place: Place,
        /// What happened there.
        cause: Box<Error>,
    },
}

impl Error {
    /// Says where this error happened.
    pub fn at(self, place: impl Into<Place>) -> Self {
        let place = place.into();
        let Self::Io(error) = self else {
            return Self::At {
                place,
                cause: Box::new(self),
            };
        };
        match error.downcast() {
            Ok(OnLine { line, cause }) => cause.at(place.line(line)),
            Err(error) => Self::At {
                place,
                cause: Box::new(Self::Io(error)),
            },
        }
    }

    /// For a stream that knows its line but not its name. [`Error::at`] puts the two together.
    pub(crate) fn on_line(self, line: u64) -> io::Error {
        io::Error::other(OnLine { line, cause: self })
    }

    /// The error without its places.
    pub fn cause(&self) -> &Self {
        match self {
            Self::At { cause, .. } => cause.cause(),
            other => other,
        }
    }
}

#[derive(Debug, thiserror::Error)]
#[error("line {line}: {cause}")]
struct OnLine {
    line: u64,
    cause: Error,
}

/// Builds an [`Error::Invalid`] from a format string.
#[macro_export]
macro_rules! invalid {
    ($($message:tt)*) => { $crate::Error::Invalid(format!($($message)*)) };
}

/// A file, or something else with a name, and perhaps a line in it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// What the user calls it.
    pub name: Arc<str>,
    /// Counted from 1.
    pub line: Option<u64>,
}

impl Place {
    /// A line of the same file.
    pub fn line(&self, line: u64) -> Self {
        Self {
            name: self.name.clone(),
            line: Some(line),
        }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)?;
        self.line.map_or(Ok(()), |line| write!(f, ":{line}"))
    }
}

impl From<String> for Place {
    fn from(name: String) -> Self {
        Self {
            name: name.into(),
            line: None,
        }
    }
}

impl From<&std::path::Path> for Place {
    fn from(path: &std::path::Path) -> Self {
        path.display().to_string().into()
    }
}

impl From<&Place> for Place {
    fn from(place: &Place) -> Self {
        place.clone()
    }
}

/// Adds a place to a failed result.
pub trait Locate<T> {
    /// See [`Error::at`].
    fn at(self, place: impl Into<Place>) -> Result<T>;
}

impl<T, E: Into<Error>> Locate<T> for Result<T, E> {
    fn at(self, place: impl Into<Place>) -> Result<T> {
        self.map_err(|error| error.into().at(place))
    }
}

/// Joins names for a message that lists the valid choices.
pub(crate) fn listing(names: impl IntoIterator<Item = impl fmt::Display>) -> String {
    let names: Vec<String> = names.into_iter().map(|name| name.to_string()).collect();
    if names.is_empty() {
        "none".to_owned()
    } else {
        names.join(", ")
    }
}

/// The start of a piece of input, short enough to quote in a message.
pub(crate) fn excerpt(text: impl AsRef<[u8]>) -> String {
    let text = text.as_ref();
    String::from_utf8_lossy(&text[..text.len().min(40)])
        .escape_debug()
        .to_string()
}
