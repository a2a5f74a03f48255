//! Writes word2vec's text and binary forms.

use super::Vectors;
use crate::Result;
use crate::io::content_extension;
use crate::parallel::for_each_ordered;
use crate::words::as_field;
use std::io::Write;
use std::path::Path;

/// A form of vector file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VectorFormat {
    /// Numbers with six decimals.
    Text,
    /// Little-endian `f32`.
    Binary,
}

impl VectorFormat {
    /// Binary for `.bin`, and otherwise text.
    pub fn for_path(path: &Path) -> Self {
        if content_extension(path).as_deref() == Some("bin") {
            Self::Binary
        } else {
            Self::Text
        }
    }
}

impl Vectors {
    /// Writes a header and a row for each word. A space in a word becomes `\x20`, which [`Vectors::read`] undoes.
    pub fn write(&self, format: VectorFormat, mut output: impl Write + Send) -> Result<()> {
        const ROWS_AT_ONCE: usize = 256;
        writeln!(output, "{} {}", self.words.len(), self.dimensions)?;
        let render = |bytes: &mut Vec<u8>, first: usize| {
            bytes.clear();
            for row in first..self.words.len().min(first + ROWS_AT_ONCE) {
                bytes.extend(as_field(self.words.get(row)).as_bytes());
                match format {
                    VectorFormat::Text => self
                        .vector(row)
                        .iter()
                        .for_each(|&value| push_decimal(value, bytes)),
                    VectorFormat::Binary => [b" ", bytemuck::cast_slice(self.vector(row))]
                        .iter()
                        .for_each(|part| bytes.extend(*part)),
                }
                bytes.push(b'\n');
            }
            Ok(())
        };
        let firsts = (0..self.words.len()).step_by(ROWS_AT_ONCE).map(Ok);
        for_each_ordered(firsts, Vec::new, render, |bytes, ()| {
            Ok(output.write_all(bytes)?)
        })
        .map(drop)
    }
}

/// As ` {:.6}` would, at a tenth of its cost.
fn push_decimal(value: f32, out: &mut Vec<u8>) {
    let (millionths, mut digits) = (
        (f64::from(value.abs()) * 1e6 + 0.5) as u64,
        itoa::Buffer::new(),
    );
    out.extend(&b" -"[..1 + usize::from(value < 0.0)]);
    out.extend(digits.format(millionths / 1_000_000).as_bytes());
    let point = out.len();
    out.extend(digits.format(1_000_000 + millionths % 1_000_000).as_bytes());
    out[point] = b'.';
}
