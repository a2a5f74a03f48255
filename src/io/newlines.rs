//! Turns CRLF and lone CR into LF, so that no reader has to know about them.

use std::io::{self, Read};

pub(super) struct UnixNewlines<R> {
    inner: R,
    after_carriage_return: bool,
}

impl<R> UnixNewlines<R> {
    pub fn new(inner: R) -> Self {
        Self {
            inner,
            after_carriage_return: false,
        }
    }

    /// Rewrites the bytes in place and returns how many are left.
    fn rewrite(&mut self, bytes: &mut [u8]) -> usize {
        let mut read = 0;
        let mut kept = 0;
        while read < bytes.len() {
            if std::mem::take(&mut self.after_carriage_return) && bytes[read] == b'\n' {
                read += 1;
            }
            let found = memchr::memchr(b'\r', &bytes[read..]);
            let end = found.map_or(bytes.len(), |offset| read + offset + 1);
            if found.is_some() {
                bytes[end - 1] = b'\n';
                self.after_carriage_return = true;
            }
            if kept < read {
                bytes.copy_within(read..end, kept);
            }
            kept += end - read;
            read = end;
        }
        kept
    }
}

impl<R: Read> Read for UnixNewlines<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let length = self.inner.read(buffer)?;
            let kept = self.rewrite(&mut buffer[..length]);
            if kept > 0 || length == 0 {
                return Ok(kept);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    fn read_in_two_parts(first: &str, second: &str) -> String {
        let mut found = String::new();
        let mut reader = UnixNewlines::new(first.as_bytes().chain(second.as_bytes()));
        reader.read_to_string(&mut found).unwrap();
        found
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(200))]
        #[test]
        fn any_split_gives_plain_replacement(first in "[a\r\n]{0,12}", second in "[a\r\n]{0,12}") {
            let expected = format!("{first}{second}").replace("\r\n", "\n").replace('\r', "\n");
            prop_assert_eq!(read_in_two_parts(&first, &second), expected);
        }
    }
}
