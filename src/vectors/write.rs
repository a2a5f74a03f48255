//! Writes word2vec's text and binary forms.

use super::Vectors;
use crate::Result;
use crate::io::{content_extension, save};
use crate::parallel::for_each_ordered;
use crate::words::as_field;
use std::io::Write;
use std::path::Path;

/// How many rows a thread formats at a time.
const ROWS_PER_BATCH: usize = 256;

/// One of word2vec's two forms of vector file. [`Vectors::read`] reads both.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VectorFormat {
    /// Numbers rounded to six decimals, with a line for each word.
    Text,
    /// Little-endian `f32`, which is exact and less than half the size.
    Binary,
}

impl VectorFormat {
    /// Binary for a name that ends in `.bin`, or `.bin.gz` and the like, and otherwise text.
    pub fn for_path(path: &Path) -> Self {
        if content_extension(path).as_deref() == Some("bin") {
            Self::Binary
        } else {
            Self::Text
        }
    }
}

impl Vectors {
    /// Writes a vector file, which replaces any old one only when it is whole.
    ///
    /// The name chooses the format, as [`VectorFormat::for_path`] describes. A name that ends in
    /// `.gz`, `.zst`, `.xz` or `.bz2` is compressed.
    ///
    /// ```
    /// use wordkin::{Source, Vectors};
    ///
    /// let vectors = Vectors::read(&Source::memory("dog 1 0\ncat 0.9 0.1\n"))?;
    /// # let folder = tempfile::tempdir()?;
    /// let path = folder.path().join("pets.bin");
    /// vectors.save(&path)?;
    /// assert_eq!(Vectors::read(&Source::file(&path))?.vector(1), [0.9, 0.1]);
    /// # Ok::<(), wordkin::Error>(())
    /// ```
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let format = VectorFormat::for_path(path);
        save(path, |output| self.write(format, output))
    }

    /// Writes a header with the numbers of words and dimensions, and then a row for each word.
    ///
    /// A space in a word becomes `\x20`, which [`Vectors::read`] undoes. The formats have no place
    /// for the key or the words' counts.
    pub fn write(&self, format: VectorFormat, mut output: impl Write + Send) -> Result<()> {
        let rows = self.words.len();
        writeln!(output, "{rows} {}", self.dimensions)?;
        let batch_starts = (0..rows).step_by(ROWS_PER_BATCH).map(Ok);
        let format_batch = |buffer: &mut Vec<u8>, start: usize| {
            buffer.clear();
            for row in start..rows.min(start + ROWS_PER_BATCH) {
                self.push_row(row, format, buffer);
            }
            Ok(())
        };
        let write_batch = |buffer: &mut Vec<u8>, ()| Ok(output.write_all(buffer)?);
        for_each_ordered(batch_starts, Vec::new, format_batch, write_batch)?;
        Ok(())
    }

    fn push_row(&self, row: usize, format: VectorFormat, out: &mut Vec<u8>) {
        out.extend(as_field(self.words.get(row)).as_bytes());
        let vector = self.vector(row);
        match format {
            VectorFormat::Text => {
                for &value in vector {
                    push_decimal(value, out);
                }
            }
            VectorFormat::Binary => {
                out.push(b' ');
                out.extend_from_slice(bytemuck::cast_slice(vector));
            }
        }
        out.push(b'\n');
    }
}

/// Appends a space and a number with six decimals, at a tenth of the cost of ` {:.6}`.
fn push_decimal(value: f32, out: &mut Vec<u8>) {
    const MILLION: u64 = 1_000_000;
    let millionths = (f64::from(value.abs()) * MILLION as f64 + 0.5) as u64;

    // Signs are unpredictable, so a slice's length takes the place of a branch.
    let prefix_length = 1 + usize::from(value < 0.0);
    out.extend(&b" -"[..prefix_length]);

    let mut digits = itoa::Buffer::new();
    out.extend(digits.format(millionths / MILLION).as_bytes());

    // Adding a million pads the fraction with zeros. The point then overwrites the leading 1.
    let point = out.len();
    out.extend(digits.format(MILLION + millionths % MILLION).as_bytes());
    out[point] = b'.';
}

#[cfg(test)]
mod tests {
    use crate::{Source, Vectors};

    #[test]
    fn the_name_of_a_saved_file_chooses_its_format() {
        let vectors = Vectors::read(&Source::memory("a 1 -2\n")).unwrap();
        let folder = tempfile::tempdir().unwrap();
        let saved_as = |name| {
            let path = folder.path().join(name);
            vectors.save(&path).unwrap();
            std::fs::read(path).unwrap()
        };
        assert_eq!(saved_as("a.vec"), b"1 2\na 1.000000 -2.000000\n");
        assert_eq!(saved_as("a.bin"), b"1 2\na \0\0\x80\x3f\0\0\0\xc0\n");
    }
}
