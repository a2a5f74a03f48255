//! Input files: opened, decompressed and decoded to UTF-8 with LF line ends.

use super::{Encoding, compression};
use crate::{
    Error, Locate, Place, Result, invalid, limits::MAX_SENTENCE_BYTES, progress::Progress,
};
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

static STDIN_IS_TAKEN: AtomicBool = AtomicBool::new(false);

/// A file to read, or standard input if its path is `-`.
#[derive(Clone)]
pub struct Source {
    path: PathBuf,
    encoding: Encoding,
    progress: Option<Arc<Progress>>,
}

impl Source {
    /// Nothing is opened yet.
    pub fn new(path: impl Into<PathBuf>, encoding: Encoding) -> Self {
        Self {
            path: path.into(),
            encoding,
            progress: None,
        }
    }

    /// Sources that show their joint progress as they are read. A missing file fails here, before any work.
    pub(crate) fn with_progress(
        paths: &[PathBuf],
        encoding: Encoding,
        stage: &'static str,
    ) -> Result<Vec<Self>> {
        let mut total = Some(0);
        for path in paths {
            let metadata = (!is_stdin(path))
                .then(|| path.metadata())
                .transpose()
                .at(path.as_path())?;
            total = total
                .zip(metadata.filter(|file| file.is_file()))
                .map(|(sum, file)| sum + file.len());
        }
        let progress = Some(Arc::new(Progress::start(stage, total)));
        Ok(paths
            .iter()
            .map(|path| Self {
                progress: progress.clone(),
                ..Self::new(path, encoding)
            })
            .collect())
    }

    /// The path as it was given.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// What messages call this input.
    pub fn place(&self) -> Place {
        if is_stdin(&self.path) {
            "standard input".to_owned().into()
        } else {
            self.path().into()
        }
    }

    /// The decompressed bytes.
    pub(crate) fn open_bytes(&self) -> Result<Box<dyn BufRead + Send>> {
        let inner: Box<dyn Read + Send> = match is_stdin(&self.path) {
            true if STDIN_IS_TAKEN.swap(true, Relaxed) => {
                return Err(
                    invalid!("it can be read only once; save one of the inputs as a file")
                        .at(self.place()),
                );
            }
            true => Box::new(io::stdin()),
            false => Box::new(File::open(&self.path).at(self.place())?),
        };
        compression::decompress(Metered {
            inner,
            progress: self.progress.clone(),
        })
        .at(self.place())
    }

    /// The decoded bytes, which still have to pass [`into_text`].
    pub(crate) fn open_text(&self) -> Result<Box<dyn Read + Send>> {
        self.encoding.decode(self.open_bytes()?).at(self.place())
    }

    /// How the bytes are decoded.
    pub(crate) fn encoding(&self) -> Encoding {
        self.encoding
    }

    /// The whole of a small file, such as a configuration, for which no option names an encoding.
    pub fn read_to_string(&self) -> Result<String> {
        let mut bytes = Vec::new();
        self.open_text()?.read_to_end(&mut bytes).at(self.place())?;
        if let Err(error) = std::str::from_utf8(&bytes) {
            let line = 1 + count_lines(&bytes[..error.valid_up_to()]);
            return Err(
                invalid!("this is not UTF-8; save the file as UTF-8").at(self.place().line(line))
            );
        }
        into_text(bytes, &self.place())
    }

    /// Visits each line that is not blank with its number, and adds the place to any error.
    pub(crate) fn for_each_line(
        &self,
        mut visit: impl FnMut(&str, u64) -> Result<()>,
    ) -> Result<()> {
        self.for_each_line_of_bytes(|line, number| {
            visit(check_text(line).map_err(|(_, error)| error)?, number)
        })
    }

    /// The same, but the lines have not been checked for being text.
    pub(crate) fn for_each_line_of_bytes(
        &self,
        mut visit: impl FnMut(&[u8], u64) -> Result<()>,
    ) -> Result<()> {
        let mut reader = BufReader::with_capacity(1 << 16, self.open_text()?);
        let (file, mut line) = (self.place(), Vec::new());
        for number in 1.. {
            line.clear();
            let limit = MAX_SENTENCE_BYTES as u64;
            match reader
                .by_ref()
                .take(limit)
                .read_until(b'\n', &mut line)
                .at(&file)?
            {
                0 => break,
                MAX_SENTENCE_BYTES => Err(Error::Limit("the line is longer than 16 MiB".into())),
                _ if line.trim_ascii().is_empty() => Ok(()),
                _ => visit(line.strip_suffix(b"\n").unwrap_or(&line), number),
            }
            .map_err(|error| error.at(file.line(number)))?;
        }
        Ok(())
    }
}

pub(crate) fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

pub(crate) fn count_lines(text: &[u8]) -> u64 {
    memchr::memchr_iter(b'\n', text).count() as u64
}

/// Checks bytes that begin at `start`, and names the line of the first one that is not text.
pub(crate) fn into_text(bytes: Vec<u8>, start: &Place) -> Result<String> {
    if let Err((offset, error)) = check_text(&bytes) {
        return Err(error.at(start.line(start.line.unwrap_or(1) + count_lines(&bytes[..offset]))));
    }
    // SAFETY: `check_text` has just validated these bytes, several times faster than `from_utf8` would.
    Ok(unsafe { String::from_utf8_unchecked(bytes) })
}

/// The text, or else the offset of the first byte that is not text, with the reason.
pub(crate) fn check_text(bytes: &[u8]) -> Result<&str, (usize, Error)> {
    if let Some(offset) = memchr::memchr(0, bytes) {
        let error = match bytes.first_chunk() {
            Some(b"wordkinT") => Error::invalid(
                "this is a wordkin table, not text",
                "`wordkin export` writes it as text",
            ),
            Some(b"wordkinC") => Error::invalid(
                "this is a count file, not text",
                "only count, build and eval take one, and not from a pipe",
            ),
            _ => Error::invalid(
                "found a NUL byte, so this is not text",
                "if it is UTF-16, give [encoding=utf-16le]",
            ),
        };
        return Err((offset, error));
    }
    simdutf8::compat::from_utf8(bytes).map_err(|error| {
        let (offset, byte) = (error.valid_up_to(), bytes[error.valid_up_to()]);
        (
            offset,
            Error::invalid(
                format!("byte {byte:#04x} is not UTF-8"),
                "name the file's encoding, as in [encoding=latin1]",
            ),
        )
    })
}

struct Metered {
    inner: Box<dyn Read + Send>,
    progress: Option<Arc<Progress>>,
}

impl Read for Metered {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.inner.read(buffer)?;
        self.progress
            .iter()
            .for_each(|progress| progress.advance(length as u64));
        Ok(length)
    }
}
