//! Character encodings. Bytes that are invalid in one are an error, and never become U+FFFD.

use super::{count_lines, newlines::UnixNewlines};
use crate::{Error, Result, invalid};
use encoding_rs::{Decoder, DecoderResult, UTF_8};
use std::borrow::Cow;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::str::FromStr;

/// A character encoding. The default is UTF-8, and a byte order mark overrides any.
#[derive(Clone, Copy, Debug)]
pub struct Encoding(&'static encoding_rs::Encoding);

impl Default for Encoding {
    fn default() -> Self {
        Self(UTF_8)
    }
}

impl FromStr for Encoding {
    type Err = Error;

    fn from_str(label: &str) -> Result<Self> {
        let label = label.to_lowercase().replace("latin-", "latin");
        // On the web, ASCII means Windows-1252, in which no byte is invalid.
        if label.ends_with("ascii") {
            return Ok(Self::default());
        }
        let encoding = encoding_rs::Encoding::for_label_no_replacement(label.as_bytes());
        encoding.map(Self).ok_or_else(|| {
            invalid!("unknown encoding; try utf-8, utf-16le, latin1, latin2 or windows-1250")
        })
    }
}

impl Encoding {
    /// A stream as UTF-8 with LF line ends.
    ///
    /// UTF-8 itself passes through, and is checked later on all cores.
    pub(crate) fn decode<'a>(
        self,
        mut bytes: impl Read + Send + 'a,
    ) -> io::Result<Box<dyn Read + Send + 'a>> {
        let mut start = Vec::new();
        bytes.by_ref().take(3).read_to_end(&mut start)?;
        let (encoding, mark_length) = encoding_rs::Encoding::for_bom(&start).unwrap_or((self.0, 0));
        let bytes = Cursor::new(start.split_off(mark_length)).chain(bytes);
        if encoding == UTF_8 {
            return Ok(Box::new(UnixNewlines::new(bytes)));
        }
        Ok(Box::new(UnixNewlines::new(Decoding {
            bytes: BufReader::with_capacity(1 << 16, bytes),
            decoder: encoding.new_decoder_without_bom_handling(),
            decoded: Cursor::default(),
            line: 1,
            is_finished: false,
        })))
    }

    /// One word of a binary file as UTF-8.
    pub(crate) fn decode_word(self, word: &[u8]) -> Result<Cow<'_, [u8]>> {
        if self.0 == UTF_8 {
            return Ok(word.into());
        }
        match self
            .0
            .decode_without_bom_handling_and_without_replacement(word)
        {
            Some(text) => Ok(text.into_owned().into_bytes().into()),
            None => Err(malformed(self.0)),
        }
    }

    /// Whether the UTF-8 of `word` reads as `garbled` in this encoding, as `café` reads as `cafÃ©`.
    pub(crate) fn garbles(self, word: &str, garbled: &str) -> bool {
        self.0.decode_without_bom_handling(word.as_bytes()).0 == garbled
    }
}

fn malformed(encoding: &'static encoding_rs::Encoding) -> Error {
    Error::invalid(
        format!("these bytes are not valid {}", encoding.name()),
        "name the file's real encoding with [encoding]",
    )
}

struct Decoding<R> {
    bytes: R,
    decoder: Decoder,
    decoded: Cursor<Vec<u8>>,
    line: u64,
    is_finished: bool,
}

impl<R: BufRead> Decoding<R> {
    fn decode_more(&mut self) -> io::Result<()> {
        let bytes = self.bytes.fill_buf()?;
        self.is_finished = bytes.is_empty();
        let mut text = vec![0; 3 * bytes.len() + 16];
        let (result, read, written) =
            self.decoder
                .decode_to_utf8_without_replacement(bytes, &mut text, self.is_finished);
        self.bytes.consume(read);
        text.truncate(written);
        self.line += count_lines(&text);
        self.decoded = Cursor::new(text);
        match result {
            DecoderResult::Malformed(..) => {
                Err(malformed(self.decoder.encoding()).on_line(self.line))
            }
            _ => Ok(()),
        }
    }
}

impl<R: BufRead> Read for Decoding<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.decoded.fill_buf()?.is_empty() && !self.is_finished {
            self.decode_more()?;
        }
        self.decoded.read(buffer)
    }
}
