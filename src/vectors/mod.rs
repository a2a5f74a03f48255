//! Word vectors, in the files of word2vec, GloVe and fastText.

pub(crate) mod dense;
mod matrix;
mod read;
mod write;

pub(crate) use matrix::Matrix;
pub use write::VectorFormat;

use crate::key::{Key, nfc};
use crate::words::Words;
use dense::{dot, normalise};
use rayon::prelude::*;
use std::collections::BTreeMap;

/// Distinct words, each with a vector.
#[derive(Clone)]
pub struct Vectors {
    pub(crate) words: Words,
    pub(crate) dimensions: usize,
    pub(crate) rows: Matrix,
    /// How tokens become these words.
    pub(crate) key: Key,
    /// The words' counts. Vectors that were read from a file have none.
    pub(crate) counts: Vec<u64>,
    /// The options that the vectors were trained with, which a table of them records.
    pub(crate) options: BTreeMap<String, String>,
}

impl Vectors {
    /// The words, in the order of the file.
    pub fn words(&self) -> &Words {
        &self.words
    }

    /// The length of each vector.
    pub fn dimensions(&self) -> usize {
        self.dimensions
    }

    /// The vector of the word at an index.
    pub fn vector(&self, index: usize) -> &[f32] {
        &self.rows.row(index)[..self.dimensions]
    }

    /// Says how the words of a file were made, and brings them into that key's case and placeholders.
    ///
    /// Where several words then have one key, the one that equals the key keeps its vector, or else
    /// the first.
    pub fn with_key(self, key: Key) -> Self {
        let (words, sources) = key.conform(self.words);
        let mut rows = self.rows;
        if words.len() < rows.len() {
            let all_rows = std::mem::replace(&mut rows, Matrix::zeros(0, self.dimensions));
            for &source in &sources {
                rows.push_row(all_rows.row(source));
            }
        }
        let counts = sources.iter().filter_map(|&source| self.counts.get(source));
        Self {
            words,
            rows,
            key,
            counts: counts.copied().collect(),
            ..self
        }
    }

    /// Scales every vector to length 1. One of zeros stays as it is.
    pub fn normalise(&mut self) {
        let stride = self.rows.stride();
        self.rows
            .values_mut()
            .par_chunks_mut(stride)
            .with_min_len(1024)
            .for_each(normalise);
    }

    /// The words with the greatest dot product with `word`, which is the cosine after [`Vectors::normalise`].
    pub fn nearest(&self, word: &str, count: usize) -> Option<Vec<(&str, f32)>> {
        let word = nfc(word);
        let own = self.words.iter().position(|other| other == word)?;
        let others = (0..self.words.len())
            .into_par_iter()
            .with_min_len(1024)
            .filter(|&other| other != own);
        let mut scored: Vec<(f32, usize)> = others
            .map(|other| (dot(self.rows.row(own), self.rows.row(other)), other))
            .collect();
        let order = |a: &(f32, usize), b: &(f32, usize)| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1));
        if count < scored.len() {
            scored.select_nth_unstable_by(count, order);
            scored.truncate(count);
        }
        scored.sort_unstable_by(order);
        Some(
            scored
                .into_iter()
                .map(|(cosine, other)| (self.words.get(other), cosine))
                .collect(),
        )
    }

    /// A digest of the words and vectors.
    pub(crate) fn digest(&self) -> String {
        let words = self.words.view();
        crate::container::digest([
            bytemuck::cast_slice(words.ends),
            words.text,
            bytemuck::cast_slice(self.rows.values()),
        ])
    }
}
