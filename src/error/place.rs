//! The place in a file that an error points to.

use super::{Error, Result};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, io};

/// A file, or something else with a name, and perhaps a line in it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// What the user calls it.
    pub name: Arc<str>,
    /// The line, counted from 1.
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
        match self.line {
            Some(line) => write!(f, "{}:{line}", self.name),
            None => f.write_str(&self.name),
        }
    }
}

impl From<&str> for Place {
    fn from(name: &str) -> Self {
        Self {
            name: name.into(),
            line: None,
        }
    }
}

impl From<String> for Place {
    fn from(name: String) -> Self {
        name.as_str().into()
    }
}

impl From<&Path> for Place {
    fn from(path: &Path) -> Self {
        path.display().to_string().into()
    }
}

impl From<&PathBuf> for Place {
    fn from(path: &PathBuf) -> Self {
        path.as_path().into()
    }
}

impl From<&Place> for Place {
    fn from(place: &Place) -> Self {
        place.clone()
    }
}

impl Error {
    /// Says where this error happened. A cancellation has no place, and stays as it is.
    pub fn at(self, place: impl Into<Place>) -> Self {
        match self {
            Self::Cancelled => self,
            Self::At {
                place:
                    Place {
                        name,
                        line: Some(line),
                    },
                cause,
            } if name.is_empty() => cause.at(place.into().line(line)),
            _ => Self::At {
                place: place.into(),
                cause: Box::new(self),
            },
        }
    }

    /// The error of a stream that knows its line but not its name, which [`Error::at`] fills in.
    pub(crate) fn on_line(self, line: u64) -> io::Error {
        io::Error::other(self.at(Place::from("").line(line)))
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
