//! gzip, zstd, xz and bzip2, which are read by their magic numbers and written by the extension.

#[cfg_attr(not(feature = "compression"), path = "absent.rs")]
mod codecs;

use std::io::{self, BufRead, BufReader, Cursor, Read, Write};
use std::path::Path;

const BUFFER_BYTES: usize = 1 << 16;

#[derive(Clone, Copy)]
enum Codec {
    Gzip,
    Zstd,
    Xz,
    Bzip2,
}

impl Codec {
    /// The bytes that [`Codec::of_magic`] looks at.
    const MAGIC_BYTES: u64 = 10;

    fn of_extension(extension: &str) -> Option<Self> {
        match extension {
            "gz" => Some(Self::Gzip),
            "zst" => Some(Self::Zstd),
            "xz" => Some(Self::Xz),
            "bz2" => Some(Self::Bzip2),
            _ => None,
        }
    }

    fn of_magic(start: &[u8]) -> Option<Self> {
        match start {
            [0x1f, 0x8b, ..] => Some(Self::Gzip),
            [0x28, 0xb5, 0x2f, 0xfd, ..] => Some(Self::Zstd),
            // pzstd begins with a skippable frame.
            [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Some(Self::Zstd),
            [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Some(Self::Xz),
            // Text can begin with `BZh`, so the mark of a block or of the end has to follow.
            [b'B', b'Z', b'h', _, 0x31, 0x41, 0x59, 0x26, ..] => Some(Self::Bzip2),
            [b'B', b'Z', b'h', _, 0x17, 0x72, ..] => Some(Self::Bzip2),
            _ => None,
        }
    }
}

/// The extension that says what a file holds, in lower case: `conllu` for `a.conllu.gz`.
pub(crate) fn content_extension(path: &Path) -> Option<String> {
    let name = path.file_name()?.to_string_lossy().to_lowercase();
    let (_, extensions) = name.split_once('.')?;
    extensions
        .rsplit('.')
        .find(|extension| Codec::of_extension(extension).is_none())
        .map(str::to_owned)
}

/// The stream's bytes, decompressed if they are compressed.
pub(crate) fn decompress(
    mut raw: impl Read + Send + 'static,
) -> io::Result<Box<dyn BufRead + Send>> {
    let mut magic = Vec::new();
    raw.by_ref()
        .take(Codec::MAGIC_BYTES)
        .read_to_end(&mut magic)?;
    let codec = Codec::of_magic(&magic);
    let raw = BufReader::with_capacity(BUFFER_BYTES, Cursor::new(magic).chain(raw));
    match codec {
        Some(codec) => {
            let decoder = codecs::decoder(codec, raw)?;
            Ok(Box::new(BufReader::with_capacity(BUFFER_BYTES, decoder)))
        }
        None => Ok(Box::new(raw)),
    }
}

/// A writer that holds back its last bytes, and so can fail when it is finished.
pub(super) trait Encoder<W>: Write + Send {
    fn finish(self: Box<Self>) -> io::Result<W>;
}

/// The encoder that a file's extension asks for.
pub(super) fn encoder<W: Write + Send + 'static>(
    path: Option<&Path>,
    file: W,
) -> io::Result<Box<dyn Encoder<W>>> {
    let extension = path.and_then(Path::extension).unwrap_or_default();
    match Codec::of_extension(&extension.to_string_lossy().to_lowercase()) {
        Some(codec) => codecs::encoder(codec, file),
        None => Ok(Box::new(Plain(file))),
    }
}

struct Plain<W>(W);

impl<W: Write> Write for Plain<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.0.write_all(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

impl<W: Write + Send> Encoder<W> for Plain<W> {
    fn finish(self: Box<Self>) -> io::Result<W> {
        Ok(self.0)
    }
}
