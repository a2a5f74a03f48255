//! Refuses compressed files in a build that has no codecs, so that none is misread or miswritten.

use super::{Codec, Encoder};
use std::io::{self, BufRead, Read};

pub(super) fn decoder(_: Codec, _: impl BufRead) -> io::Result<Box<dyn Read + Send>> {
    Err(unsupported())
}

pub(super) fn encoder<W>(_: Codec, _: W) -> io::Result<Box<dyn Encoder<W>>> {
    Err(unsupported())
}

fn unsupported() -> io::Error {
    io::Error::new(
        io::ErrorKind::Unsupported,
        "compressed files need wordkin's cargo feature `compression`; turn it on",
    )
}
