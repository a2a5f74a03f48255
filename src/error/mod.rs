//! What can go wrong, where it happened, and how a front end words it.

mod message;
mod place;

pub use message::{Message, Wording, as_field, as_flag};
pub use place::{Locate, Place};

use crate::{Column, Key};
use std::{fmt, io};

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong.
///
/// An error that belongs to a file or a line is wrapped in [`Error::At`], so match on
/// [`Error::cause`]. `Display` names options as the library does, and [`Error::worded`] names them
/// as another front end does.
///
/// ```
/// use wordkin::{Brown, Counts, Error, Key, error::as_flag};
///
/// let counts = Counts::of([["a", "b", "a"]], Key::form())?;
/// let error = Brown::new(2).min_count(5).fit(&counts).unwrap_err();
/// assert!(matches!(error.cause(), Error::MinCountTooHigh { highest: 2, .. }));
/// assert_eq!(error.to_string(), "no word occurs 5 times; lower min_count to 2 or less");
/// assert_eq!(error.worded(as_flag), "no word occurs 5 times; lower --min-count to 2 or less");
/// # Ok::<(), Error>(())
/// ```
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// The operating system or a decompressor refused.
    Io(io::Error),
    /// An [`Observer`](crate::Observer) has stopped the work.
    Cancelled,
    /// The input is wrong, or a step has failed on it.
    Invalid(Message),
    /// An option is out of range, or options contradict each other.
    Options(Message),
    /// The input is past a documented limit.
    Limit(Message),
    /// The job would not fit in memory.
    OutOfMemory {
        /// The bytes that the job would need.
        needed: u64,
        /// The job, what stands in its way, and how to make it smaller.
        message: Message,
    },
    /// Nothing has this name.
    UnknownName {
        /// What the name should have stood for, such as `step`.
        noun: &'static str,
        /// The name that was given.
        name: String,
        /// The names that there are.
        known: Vec<String>,
    },
    /// The bytes are not a file of this kind.
    WrongKind(FileKind),
    /// A file is cut off, or its bytes have changed.
    Damaged(FileKind),
    /// A file is whole, but only a newer release can use it.
    TooNew {
        /// The kind of file.
        kind: FileKind,
        /// What it has that this release lacks.
        novelty: Novelty,
    },
    /// A corpus has no words.
    NoWords,
    /// No word of a corpus reaches the minimum count.
    MinCountTooHigh {
        /// The minimum count that was asked for.
        min_count: u64,
        /// The count of the commonest word.
        highest: u64,
    },
    /// A sentence lacks a column that a key or a step reads.
    MissingColumn(Column),
    /// A table or count file was made with another key than the job has.
    KeyMismatch {
        /// The key of the table or count file.
        found: Box<Key>,
        /// The key of the job.
        expected: Box<Key>,
        /// The words that lead up to that key in the message, such as `this job uses`.
        expected_by: &'static str,
    },
    /// A pipeline or table does not have the version that the caller requires.
    VersionMismatch {
        /// The version that it has.
        found: String,
        /// The version that was required.
        expected: String,
    },
    /// Another error, and where it happened.
    At {
        /// The file and line.
        place: Place,
        /// What happened there.
        cause: Box<Error>,
    },
}

/// The kinds of binary file that wordkin writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FileKind {
    /// A [`Table`](crate::Table).
    Table,
    /// [`Counts`](crate::Counts).
    Counts,
}

/// What a file from a newer release has that this release does not know.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Novelty {
    /// A later format version.
    Version(u64),
    /// A section that no reader may pass over.
    Section(String),
    /// A method or an option of the key, as the JSON reader describes it.
    Description(String),
}

impl Error {
    /// Wrong input, with advice in which options are marked as [`Message::options`] describes.
    pub fn invalid(cause: impl Into<String>, advice: &str) -> Self {
        Self::Invalid(Message::advising(cause, advice))
    }

    /// Input past a limit, with advice in which options are marked in the same way.
    pub fn limit(cause: impl Into<String>, advice: &str) -> Self {
        Self::Limit(Message::advising(cause, advice))
    }

    /// Wrong options, which are marked in the same way.
    pub fn options(template: &str) -> Self {
        Self::Options(Message::default().options(template))
    }

    pub(crate) fn unknown(
        noun: &'static str,
        name: &str,
        known: impl IntoIterator<Item = impl fmt::Display>,
    ) -> Self {
        Self::UnknownName {
            noun,
            name: name.to_owned(),
            known: known.into_iter().map(|name| name.to_string()).collect(),
        }
    }

    /// The error without its places.
    pub fn cause(&self) -> &Self {
        match self {
            Self::At { cause, .. } => cause.cause(),
            other => other,
        }
    }

    /// The error as text, with options named as a front end names them.
    pub fn worded(&self, wording: Wording) -> String {
        match self {
            // The daemon words thousands of these a request, so they are not copied first.
            Self::Invalid(message) => message.worded(wording),
            _ => self.message().worded(wording),
        }
    }

    /// The error as a message whose options are not worded yet.
    pub fn message(&self) -> Message {
        match self {
            Self::Io(error) => error.to_string().into(),
            Self::Cancelled => "the work was cancelled".into(),
            Self::Invalid(message)
            | Self::Options(message)
            | Self::Limit(message)
            | Self::OutOfMemory { message, .. } => message.clone(),
            Self::UnknownName { noun, name, known } => {
                let known = listing(known);
                format!("unknown {noun} `{name}`; the {noun}s are: {known}").into()
            }
            Self::WrongKind(kind) => {
                format!("this is not a wordkin {kind}; {}", kind.how_to_make()).into()
            }
            Self::Damaged(kind) => {
                format!("this {kind} is cut off or damaged; get a whole copy, or make it again")
                    .into()
            }
            Self::TooNew { kind, novelty } => {
                format!("this {kind} is from a newer release, and has {novelty}; upgrade wordkin")
                    .into()
            }
            Self::NoWords => Message::advising(
                "the corpus has no words",
                "check the files and their [format]",
            ),
            Self::MinCountTooHigh { min_count, highest } => Message::advising(
                format!("no word occurs {min_count} times"),
                &format!("lower [min_count] to {highest} or less"),
            ),
            Self::MissingColumn(column) => Message::advising(
                format!("this sentence has no {column}"),
                "use input that has it (`apply` can take it from [annotations]), \
                 or a key or step that does without",
            ),
            Self::KeyMismatch {
                found,
                expected,
                expected_by,
            } => Message::from("it was made with `")
                .append(found.as_options())
                .text(format!("`, and {expected_by} `"))
                .append(expected.as_options())
                .text("`; make them again with one key"),
            Self::VersionMismatch { found, .. } => format!(
                "the version is {found}, not the one asked for; \
                 go back to the old tables, or retrain with the new"
            )
            .into(),
            Self::At { place, cause } => {
                Message::from(format!("{place}: ")).append(cause.message())
            }
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.worded(as_field))
    }
}

impl std::error::Error for Error {}

/// An error of this crate that has passed through `Read` or `Write` becomes itself again.
impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        error.downcast().unwrap_or_else(Self::Io)
    }
}

impl FileKind {
    fn how_to_make(self) -> &'static str {
        match self {
            Self::Table => {
                "make one with `wordkin build`, \
                 or from another tool's clusters with `wordkin import`"
            }
            Self::Counts => "make one with `wordkin count`",
        }
    }
}

impl fmt::Display for FileKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Table => "table",
            Self::Counts => "count file",
        })
    }
}

impl fmt::Display for Novelty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Version(version) => write!(f, "format version {version}"),
            Self::Section(name) => write!(f, "the required section `{name}`"),
            Self::Description(detail) => write!(f, "a setting that this one lacks ({detail})"),
        }
    }
}

/// Builds an [`Error::Invalid`] from a format string.
#[macro_export]
macro_rules! invalid {
    ($($message:tt)*) => {
        $crate::Error::Invalid(format!($($message)*).into())
    };
}

/// Joins names for a message that lists the valid choices.
pub fn listing(names: impl IntoIterator<Item = impl fmt::Display>) -> String {
    let names: Vec<String> = names.into_iter().map(|name| name.to_string()).collect();
    if names.is_empty() {
        "none".to_owned()
    } else {
        names.join(", ")
    }
}

/// The start of a piece of input, short enough to quote in a message.
pub(crate) fn excerpt(text: impl AsRef<[u8]>) -> String {
    const MOST_BYTES: usize = 40;
    let text = text.as_ref();
    let start = String::from_utf8_lossy(&text[..text.len().min(MOST_BYTES)]);
    start.escape_debug().to_string()
}
