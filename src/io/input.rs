//! Input files: opened, decompressed and decoded to UTF-8 with LF line ends.

use super::{compression, newlines::UnixNewlines};
use crate::{Error, Locate, Place, Result, invalid, limits::MAX_SENTENCE_BYTES, progress::Progress};
use encoding_rs_io::DecodeReaderBytesBuilder;
use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

static STDIN_IS_TAKEN: AtomicBool = AtomicBool::new(false);

/// A character encoding. The default is UTF-8, or UTF-16 after its byte order mark.
#[derive(Clone, Copy, Debug, Default)]
pub struct Encoding(Option<&'static encoding_rs::Encoding>);

impl FromStr for Encoding {
    type Err = Error;

    fn from_str(label: &str) -> Result<Self> {
        let label = label.to_lowercase().replace("latin-", "latin");
        let encoding =
            encoding_rs::Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
                invalid!("unknown encoding; try utf-8, utf-16le, latin1, latin2 or windows-1250")
            })?;
        // UTF-8 is passed through and checked, since its decoder would hide bad bytes.
        Ok(Self((encoding != encoding_rs::UTF_8).then_some(encoding)))
    }
}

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
        Self { path: path.into(), encoding, progress: None }
    }

    /// Sources that show their joint progress as they are read. A missing file fails here, before any work.
    pub(crate) fn with_progress(
        paths: &[PathBuf],
        encoding: Encoding,
        stage: &'static str,
    ) -> Result<Vec<Self>> {
        let mut total = Some(0);
        for path in paths {
            let metadata = (!is_stdin(path)).then(|| path.metadata()).transpose().at(path.as_path())?;
            total = total.zip(metadata.filter(|file| file.is_file())).map(|(sum, file)| sum + file.len());
        }
        let progress = Some(Arc::new(Progress::start(stage, total)));
        Ok(paths
            .iter()
            .map(|path| Self { progress: progress.clone(), ..Self::new(path, encoding) })
            .collect())
    }

    /// The path as it was given.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// What messages call this input.
    pub fn place(&self) -> Place {
        if is_stdin(&self.path) { "standard input".to_owned().into() } else { self.path().into() }
    }

    /// The decompressed bytes.
    pub(crate) fn open_bytes(&self) -> Result<Box<dyn BufRead + Send>> {
        let inner: Box<dyn Read + Send> = match is_stdin(&self.path) {
            true if STDIN_IS_TAKEN.swap(true, Relaxed) => {
                return Err(
                    invalid!("it can be read only once; save one of the inputs as a file").at(self.place())
                );
            }
            true => Box::new(io::stdin()),
            false => Box::new(File::open(&self.path).at(self.place())?),
        };
        compression::decompress(Metered { inner, progress: self.progress.clone() }).at(self.place())
    }

    /// The decoded bytes, which still have to pass [`into_text`].
    pub(crate) fn open_text(&self) -> Result<Box<dyn Read + Send>> {
        Ok(self.decode(self.open_bytes()?))
    }

    /// The same for a stream that is already open.
    pub(crate) fn decode(&self, bytes: impl Read + Send + 'static) -> Box<dyn Read + Send> {
        Box::new(decode(bytes, self.encoding))
    }

    /// The same for one word of a binary file.
    pub(crate) fn decode_word<'a>(&self, word: &'a [u8]) -> Cow<'a, [u8]> {
        self.encoding
            .0
            .map_or(word.into(), |encoding| encoding.decode(word).0.into_owned().into_bytes().into())
    }

    /// The whole of a small file, such as a configuration, for which no option names an encoding.
    pub fn read_to_string(&self) -> Result<String> {
        let mut bytes = Vec::new();
        self.open_text()?.read_to_end(&mut bytes).at(self.place())?;
        if let Err(error) = std::str::from_utf8(&bytes) {
            let line = 1 + count_lines(&bytes[..error.valid_up_to()]);
            return Err(invalid!("this is not UTF-8; save the file as UTF-8").at(self.place().line(line)));
        }
        into_text(bytes, &self.place())
    }

    /// Visits each line that is not blank with its number, and adds the place to any error.
    pub(crate) fn for_each_line(&self, mut visit: impl FnMut(&str, u64) -> Result<()>) -> Result<()> {
        let mut reader = BufReader::with_capacity(1 << 16, self.open_text()?);
        let (file, mut line) = (self.place(), Vec::new());
        for number in 1.. {
            line.clear();
            let limit = MAX_SENTENCE_BYTES as u64;
            match reader.by_ref().take(limit).read_until(b'\n', &mut line).at(&file)? {
                0 => break,
                MAX_SENTENCE_BYTES => Err(Error::Limit("the line is longer than 16 MiB".into())),
                _ if line.trim_ascii().is_empty() => Ok(()),
                _ => check_text(&line)
                    .map_err(|(_, error)| error)
                    .and_then(|text| visit(text.trim_end_matches('\n'), number)),
            }
            .map_err(|error| error.at(file.line(number)))?;
        }
        Ok(())
    }
}

pub(crate) fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

pub(crate) fn decode(bytes: impl Read, encoding: Encoding) -> impl Read {
    let mut builder = DecodeReaderBytesBuilder::new();
    builder.encoding(encoding.0).utf8_passthru(true).strip_bom(true).bom_override(true);
    UnixNewlines::new(builder.build(bytes))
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

fn check_text(bytes: &[u8]) -> Result<&str, (usize, Error)> {
    if let Some(offset) = memchr::memchr(0, bytes) {
        let cause = match bytes.first_chunk() {
            Some(b"wordkinT") => "this is a wordkin table, not text; `wordkin export` writes it as text",
            Some(b"wordkinC") => {
                "this is a count file, not text; only count, build and eval take one, and not from a pipe"
            }
            _ => "found a NUL byte, so this is not text; if it is UTF-16, give --encoding utf-16le",
        };
        return Err((offset, invalid!("{cause}")));
    }
    simdutf8::compat::from_utf8(bytes).map_err(|error| {
        let (offset, byte) = (error.valid_up_to(), bytes[error.valid_up_to()]);
        (offset, invalid!("byte {byte:#04x} is not UTF-8; name the file's encoding, as in --encoding latin1"))
    })
}

struct Metered {
    inner: Box<dyn Read + Send>,
    progress: Option<Arc<Progress>>,
}

impl Read for Metered {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.inner.read(buffer)?;
        self.progress.iter().for_each(|progress| progress.advance(length as u64));
        Ok(length)
    }
}
