//! The decoders and encoders of the four codecs.

use super::{Codec, Encoder};
use bzip2::bufread::BzDecoder;
use bzip2::write::BzEncoder;
use flate2::bufread::GzDecoder;
use flate2::write::GzEncoder;
use liblzma::bufread::XzDecoder;
use liblzma::write::XzEncoder;
use std::io::{self, BufRead, Read, Write};

/// `zstd --long=31` writes windows of this size.
const ZSTD_WINDOW_LOG: u32 = 31;
/// The default level of the `xz` program.
const XZ_LEVEL: u32 = 6;

/// Each decoder reads joined streams, and fails on one that is cut off.
pub(super) fn decoder(
    codec: Codec,
    raw: impl BufRead + Send + 'static,
) -> io::Result<Box<dyn Read + Send>> {
    let decoder: Box<dyn Read + Send> = match codec {
        Codec::Gzip => Box::new(Joined::new(raw, GzDecoder::new, GzDecoder::into_inner)),
        Codec::Zstd => {
            let mut decoder = zstd::Decoder::with_buffer(raw)?;
            decoder.window_log_max(ZSTD_WINDOW_LOG)?;
            Box::new(decoder)
        }
        Codec::Xz => Box::new(XzDecoder::new_multi_decoder(raw)),
        Codec::Bzip2 => Box::new(Joined::new(raw, BzDecoder::new, BzDecoder::into_inner)),
    };
    Ok(Box::new(Explaining(decoder)))
}

pub(super) fn encoder<W: Write + Send + 'static>(
    codec: Codec,
    file: W,
) -> io::Result<Box<dyn Encoder<W>>> {
    Ok(match codec {
        Codec::Gzip => Box::new(GzEncoder::new(file, Default::default())),
        Codec::Zstd => {
            let mut encoder = zstd::Encoder::new(file, zstd::DEFAULT_COMPRESSION_LEVEL)?;
            encoder.include_checksum(true)?;
            Box::new(encoder)
        }
        Codec::Xz => Box::new(XzEncoder::new(file, XZ_LEVEL)),
        Codec::Bzip2 => Box::new(BzEncoder::new(file, Default::default())),
    })
}

/// Reads streams that follow each other.
///
/// Tapes and `dd` leave zeros between or behind them, which are skipped as `gzip` skips them.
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

/// Passes over zeros, and returns whether anything follows them.
fn skip_zeros(raw: &mut impl BufRead) -> io::Result<bool> {
    loop {
        let bytes = raw.fill_buf()?;
        match bytes.iter().take_while(|&&byte| byte == 0).count() {
            0 => return Ok(!bytes.is_empty()),
            zeros => raw.consume(zeros),
        }
    }
}

/// Rewords a decoder's terse errors for the user.
struct Explaining(Box<dyn Read + Send>);

impl Read for Explaining {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map_err(|error| {
            let is_ours = error
                .get_ref()
                .is_some_and(|inner| inner.is::<crate::Error>());
            if is_ours || error.raw_os_error().is_some() {
                return error;
            }
            io::Error::other(format!(
                "the compressed data is cut off or damaged ({error}); get a whole copy of the file"
            ))
        })
    }
}

impl<W: Write + Send> Encoder<W> for GzEncoder<W> {
    fn finish(self: Box<Self>) -> io::Result<W> {
        Self::finish(*self)
    }
}

impl<W: Write + Send> Encoder<W> for zstd::Encoder<'static, W> {
    fn finish(self: Box<Self>) -> io::Result<W> {
        Self::finish(*self)
    }
}

impl<W: Write + Send> Encoder<W> for XzEncoder<W> {
    fn finish(self: Box<Self>) -> io::Result<W> {
        Self::finish(*self)
    }
}

impl<W: Write + Send> Encoder<W> for BzEncoder<W> {
    fn finish(self: Box<Self>) -> io::Result<W> {
        Self::finish(*self)
    }
}
