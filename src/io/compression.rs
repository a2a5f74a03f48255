//! gzip, zstd, xz and bzip2: read by their magic numbers, written by the file's extension.

use bzip2::bufread::BzDecoder;
use flate2::bufread::GzDecoder;
use std::io::{self, BufRead, BufReader, Cursor, Read, Write};
use std::path::Path;

const EXTENSIONS: [&str; 4] = ["gz", "zst", "xz", "bz2"];

/// The extension that says what a file holds, in lower case: `conllu` for `a.conllu.gz`.
pub(crate) fn content_extension(path: &Path) -> Option<String> {
    let name = path.file_name()?.to_string_lossy().to_lowercase();
    let (_, extensions) = name.split_once('.')?;
    extensions
        .rsplit('.')
        .find(|extension| !EXTENSIONS.contains(extension))
        .map(str::to_owned)
}

/// All four decoders read joined streams, and fail on one that is cut off.
pub(crate) fn decompress(
    mut raw: impl Read + Send + 'static,
) -> io::Result<Box<dyn BufRead + Send>> {
    let mut magic = Vec::new();
    raw.by_ref().take(10).read_to_end(&mut magic)?;
    let raw = BufReader::with_capacity(1 << 16, Cursor::new(magic.clone()).chain(raw));
    let decoder: Box<dyn Read + Send> = match magic[..] {
        [0x1f, 0x8b, ..] => Box::new(Joined::new(raw, GzDecoder::new, GzDecoder::into_inner)),
        // pzstd begins with a skippable frame.
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
            let mut decoder = zstd::Decoder::with_buffer(raw)?;
            decoder.window_log_max(31)?;
            Box::new(decoder)
        }
        [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => {
            Box::new(liblzma::bufread::XzDecoder::new_multi_decoder(raw))
        }
        [b'B', b'Z', b'h', _, 0x31, 0x41, 0x59, 0x26, ..]
        | [b'B', b'Z', b'h', _, 0x17, 0x72, ..] => {
            Box::new(Joined::new(raw, BzDecoder::new, BzDecoder::into_inner))
        }
        _ => return Ok(Box::new(raw)),
    };
    Ok(Box::new(BufReader::with_capacity(
        1 << 16,
        Decompressing(decoder),
    )))
}

/// Joined streams, with the zeros between or behind them that tapes and `dd` leave, and that `gzip` skips too.
struct Joined<Raw, Decoder> {
    current: Option<Decoder>,
    open: fn(Raw) -> Decoder,
    close: fn(Decoder) -> Raw,
}

impl<Raw, Decoder> Joined<Raw, Decoder> {
    fn new(raw: Raw, open: fn(Raw) -> Decoder, close: fn(Decoder) -> Raw) -> Self {
        Self {
            current: Some(open(raw)),
            open,
            close,
        }
    }
}

impl<Raw: BufRead, Decoder: Read> Read for Joined<Raw, Decoder> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(decoder) = &mut self.current {
            let length = decoder.read(buffer)?;
            if length > 0 || buffer.is_empty() {
                return Ok(length);
            }
            if let Some(mut rest) = self.current.take().map(self.close)
                && skip_zeros(&mut rest)?
            {
                self.current = Some((self.open)(rest));
            }
        }
        Ok(0)
    }
}

/// Returns whether anything follows them.
fn skip_zeros(raw: &mut impl BufRead) -> io::Result<bool> {
    loop {
        let bytes = raw.fill_buf()?;
        match bytes.iter().take_while(|&&byte| byte == 0).count() {
            0 => return Ok(!bytes.is_empty()),
            zeros => raw.consume(zeros),
        }
    }
}

/// Words a decoder's terse errors for the user.
struct Decompressing(Box<dyn Read + Send>);

impl Read for Decompressing {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map_err(|error| match error.raw_os_error() {
            Some(_) => error,
            None => io::Error::other(format!(
                "the compressed data is cut off or damaged ({error}); get a whole copy of the file"
            )),
        })
    }
}

/// A writer whose last bytes can fail too.
pub(super) enum Compressor<W: Write> {
    Plain(W),
    Gzip(flate2::write::GzEncoder<W>),
    Zstd(zstd::Encoder<'static, W>),
    Xz(liblzma::write::XzEncoder<W>),
    Bzip2(bzip2::write::BzEncoder<W>),
}

impl<W: Write> Compressor<W> {
    pub fn for_path(path: &Path, file: W) -> io::Result<Self> {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        Ok(match extension.to_str() {
            Some("gz") => Self::Gzip(flate2::write::GzEncoder::new(file, Default::default())),
            Some("zst") => {
                let mut encoder = zstd::Encoder::new(file, 0)?;
                encoder.include_checksum(true)?;
                Self::Zstd(encoder)
            }
            Some("xz") => Self::Xz(liblzma::write::XzEncoder::new(file, 6)),
            Some("bz2") => Self::Bzip2(bzip2::write::BzEncoder::new(file, Default::default())),
            _ => Self::Plain(file),
        })
    }

    pub fn writer(&mut self) -> &mut dyn Write {
        match self {
            Self::Plain(writer) => writer,
            Self::Gzip(writer) => writer,
            Self::Zstd(writer) => writer,
            Self::Xz(writer) => writer,
            Self::Bzip2(writer) => writer,
        }
    }

    pub fn finish(self) -> io::Result<W> {
        match self {
            Self::Plain(writer) => Ok(writer),
            Self::Gzip(writer) => writer.finish(),
            Self::Zstd(writer) => writer.finish(),
            Self::Xz(writer) => writer.finish(),
            Self::Bzip2(writer) => writer.finish(),
        }
    }
}
