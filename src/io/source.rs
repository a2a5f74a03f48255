//! Input, which is opened, decompressed, and decoded to UTF-8 with LF line ends.

use super::text::{check_text, count_lines, into_text};
use super::{Encoding, compression};
use crate::format::Format;
use crate::limits::MAX_SENTENCE_BYTES;
use crate::progress::{Meter, Observer, Reporter, Stage};
use crate::{Error, Locate, Place, Result, invalid};
use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// A file, standard input or bytes in memory, with how to read them.
///
/// Any of them may be compressed. Nothing is opened until it is needed.
///
/// ```
/// use wordkin::{Source, format::Format};
///
/// let news = Source::file("news.txt.gz")
///     .with_format(Format::RAW)
///     .with_encoding("latin1".parse()?);
/// let sample = Source::memory("the dog barks\n");
/// # Ok::<(), wordkin::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Source {
    origin: Origin,
    name: Option<Place>,
    encoding: Encoding,
    format: Option<Format>,
    reporter: Reporter,
    meter: Option<Arc<Meter>>,
}

#[derive(Clone, Debug)]
enum Origin {
    File(PathBuf),
    StandardInput,
    Memory(Arc<[u8]>),
}

impl Source {
    /// A file, or standard input if the path is `-`.
    pub fn file(path: impl AsRef<Path>) -> Self {
        let path = path.as_ref();
        if is_stdin(path) {
            Self::new(Origin::StandardInput)
        } else {
            Self::new(Origin::File(path.to_owned()))
        }
    }

    /// A copy of what a file would hold.
    pub fn memory(bytes: impl AsRef<[u8]>) -> Self {
        Self::new(Origin::Memory(bytes.as_ref().into()))
    }

    fn new(origin: Origin) -> Self {
        Self {
            origin,
            name: None,
            encoding: Encoding::default(),
            format: None,
            reporter: Reporter::default(),
            meter: None,
        }
    }

    /// Sets what messages call this source, which for one in memory is otherwise `text`.
    pub fn with_name(self, name: &str) -> Self {
        Self {
            name: Some(name.into()),
            ..self
        }
    }

    /// Names the character encoding, which is otherwise UTF-8.
    pub fn with_encoding(self, encoding: Encoding) -> Self {
        Self { encoding, ..self }
    }

    /// Names the format of the sentences. Otherwise the extension or the first lines decide.
    pub fn with_format(self, format: impl Into<Option<Format>>) -> Self {
        Self {
            format: format.into(),
            ..self
        }
    }

    /// Gives an observer the notes of whatever reads this source, and lets it stop the reading.
    pub fn observed_by(self, observer: Arc<dyn Observer>) -> Self {
        Self {
            reporter: Reporter::new(observer),
            ..self
        }
    }

    /// Sources that report their joint progress. A missing file fails here, before any work.
    pub(crate) fn metered(
        sources: &[Self],
        reporter: &Reporter,
        stage: Stage,
    ) -> Result<Vec<Self>> {
        let lengths: Vec<Option<u64>> = sources.iter().map(Self::length).collect::<Result<_>>()?;
        let meter = Arc::new(reporter.start(stage, lengths.into_iter().sum()));
        let with_meter = |source: &Self| Self {
            meter: Some(meter.clone()),
            ..source.clone()
        };
        Ok(sources.iter().map(with_meter).collect())
    }

    /// The number of bytes, which a pipe does not have.
    fn length(&self) -> Result<Option<u64>> {
        match &self.origin {
            Origin::File(path) => {
                let file = path.metadata().at(path)?;
                Ok(file.is_file().then_some(file.len()))
            }
            Origin::StandardInput => Ok(None),
            Origin::Memory(bytes) => Ok(Some(bytes.len() as u64)),
        }
    }

    /// Whether the source can be read a second time. A missing file is left for its reader to
    /// report.
    pub(crate) fn can_reopen(&self) -> bool {
        !matches!(self.length(), Ok(None))
    }

    /// The path as it was given, unless the source is in memory.
    pub fn path(&self) -> Option<&Path> {
        match &self.origin {
            Origin::File(path) => Some(path),
            Origin::StandardInput => Some(Path::new("-")),
            Origin::Memory(_) => None,
        }
    }

    /// What messages call this input.
    pub fn place(&self) -> Place {
        if let Some(name) = &self.name {
            return name.clone();
        }
        match &self.origin {
            Origin::File(path) => path.into(),
            Origin::StandardInput => "standard input".into(),
            Origin::Memory(_) => "text".into(),
        }
    }

    /// The extension that says what the file holds: `conllu` for `a.conllu.gz`.
    pub(crate) fn extension(&self) -> Option<String> {
        compression::content_extension(self.path()?)
    }

    pub(crate) fn encoding(&self) -> Encoding {
        self.encoding
    }

    pub(crate) fn format(&self) -> Option<Format> {
        self.format
    }

    pub(crate) fn reporter(&self) -> &Reporter {
        &self.reporter
    }

    /// The bytes as they are stored.
    pub(crate) fn open_raw(&self) -> Result<Box<dyn Read + Send>> {
        static STDIN_IS_TAKEN: AtomicBool = AtomicBool::new(false);
        match &self.origin {
            Origin::File(path) => Ok(Box::new(File::open(path).at(path)?)),
            Origin::Memory(bytes) => Ok(Box::new(Cursor::new(bytes.clone()))),
            Origin::StandardInput => {
                if STDIN_IS_TAKEN.swap(true, Relaxed) {
                    let error =
                        invalid!("it can be read only once; save one of the inputs as a file");
                    return Err(error.at(self.place()));
                }
                Ok(Box::new(io::stdin()))
            }
        }
    }

    /// The decompressed bytes.
    pub(crate) fn open_bytes(&self) -> Result<Box<dyn BufRead + Send>> {
        let observed = Observed {
            inner: self.open_raw()?,
            reporter: self.reporter.clone(),
            meter: self.meter.clone(),
        };
        compression::decompress(observed).at(self.place())
    }

    /// The decoded bytes, which still have to pass [`into_text`].
    pub(crate) fn open_text(&self) -> Result<Box<dyn Read + Send>> {
        self.encoding.decode(self.open_bytes()?).at(self.place())
    }

    /// The whole of a small file, such as a configuration, for which no option names an encoding.
    pub(crate) fn read_to_string(&self) -> Result<String> {
        let mut bytes = Vec::new();
        self.open_text()?.read_to_end(&mut bytes).at(self.place())?;
        if let Err(error) = std::str::from_utf8(&bytes) {
            let line = 1 + count_lines(&bytes[..error.valid_up_to()]);
            let error = invalid!("this is not UTF-8; save the file as UTF-8");
            return Err(error.at(self.place().line(line)));
        }
        into_text(bytes, &self.place())
    }

    /// Visits each line that is not blank with its number, and adds the place to any error.
    pub(crate) fn for_each_line(
        &self,
        mut visit: impl FnMut(&str, u64) -> Result<()>,
    ) -> Result<()> {
        self.for_each_line_of_bytes(|line, number| {
            let text = check_text(line).map_err(|(_, error)| error)?;
            visit(text, number)
        })
    }

    /// Like [`Source::for_each_line`], but the lines have not been checked for being text.
    pub(crate) fn for_each_line_of_bytes(
        &self,
        mut visit: impl FnMut(&[u8], u64) -> Result<()>,
    ) -> Result<()> {
        let mut reader = BufReader::with_capacity(1 << 16, self.open_text()?);
        let file = self.place();
        let mut line = Vec::new();
        for number in 1.. {
            line.clear();
            let mut limited = reader.by_ref().take(MAX_SENTENCE_BYTES as u64);
            let outcome = match limited.read_until(b'\n', &mut line).at(&file)? {
                0 => break,
                MAX_SENTENCE_BYTES => Err(Error::Limit("the line is longer than 16 MiB".into())),
                _ if line.trim_ascii().is_empty() => Ok(()),
                _ => visit(line.strip_suffix(b"\n").unwrap_or(&line), number),
            };
            outcome.map_err(|error| error.at(file.line(number)))?;
        }
        Ok(())
    }
}

/// A path stands for its file.
impl<P: AsRef<Path>> From<P> for Source {
    fn from(path: P) -> Self {
        Self::file(path)
    }
}

pub(crate) fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// A reader that reports its progress, and fails once the work is cancelled.
struct Observed {
    inner: Box<dyn Read + Send>,
    reporter: Reporter,
    meter: Option<Arc<Meter>>,
}

impl Read for Observed {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.reporter.check().map_err(io::Error::other)?;
        let length = self.inner.read(buffer)?;
        if let Some(meter) = &self.meter {
            meter.advance(length as u64).map_err(io::Error::other)?;
        }
        Ok(length)
    }
}
