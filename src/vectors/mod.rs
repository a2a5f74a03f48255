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
use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::fmt;

/// Fewer rows than this are not worth handing to another thread.
const FEWEST_ROWS_PER_TASK: usize = 1024;

/// Distinct words, each with a vector. Words that occur in like contexts have like vectors.
///
/// Train them with [`Word2vec`](crate::Word2vec), or [read](Vectors::read) another tool's file.
/// [`KMeans`](crate::KMeans) clusters them into a table.
///
/// ```
/// use wordkin::{Source, Vectors};
///
/// let mut vectors = Vectors::read(&Source::memory("dog 3 4\ncat 4 3\nthe -1 0\n"))?;
/// assert_eq!(vectors.words().get(1), "cat");
/// assert_eq!(vectors.vector(1), [4.0, 3.0]);
///
/// // Between vectors of length 1, the dot product is the cosine.
/// vectors.normalise();
/// let neighbours = vectors.nearest("dog", 1).expect("dog has a vector");
/// let (word, cosine) = neighbours[0];
/// assert_eq!(word, "cat");
/// assert!((cosine - 0.96).abs() < 1e-6);
/// # Ok::<(), wordkin::Error>(())
/// ```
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
    /// The words, in the order of their file. Trained vectors have the commonest first.
    pub fn words(&self) -> &Words {
        &self.words
    }

    /// How many numbers each vector has.
    pub fn dimensions(&self) -> usize {
        self.dimensions
    }

    /// The vector of the word at an index of [`Vectors::words`].
    ///
    /// # Panics
    ///
    /// If there is no word at that index.
    pub fn vector(&self, index: usize) -> &[f32] {
        &self.rows.row(index)[..self.dimensions]
    }

    /// Says how the words of a file were made, so that a table of them looks tokens up likewise.
    ///
    /// The words are brought into the key's case and placeholders. Where several then have one key,
    /// the word that equals the key keeps its vector, or else the first.
    ///
    /// ```
    /// use wordkin::{Key, Source, Vectors};
    ///
    /// let vectors = Vectors::read(&Source::memory("The 1 0\nthe 0 1\nDog 1 1\n"))?;
    /// let vectors = vectors.with_key(Key::form().lowercase());
    /// assert!(vectors.words().iter().eq(["the", "dog"]));
    /// assert_eq!(vectors.vector(0), [0.0, 1.0]);
    /// # Ok::<(), wordkin::Error>(())
    /// ```
    pub fn with_key(mut self, key: Key) -> Self {
        let (words, kept) = key.conform(self.words);
        if words.len() < self.rows.len() {
            let mut rows = Matrix::zeros(0, self.dimensions);
            for &index in &kept {
                rows.push_row(self.rows.row(index));
            }
            self.rows = rows;
        }
        let counts = kept.iter().filter_map(|&index| self.counts.get(index));
        Self {
            words,
            key,
            counts: counts.copied().collect(),
            ..self
        }
    }

    /// Scales every vector to length 1, so that only its direction counts.
    ///
    /// A vector of zeros has no direction, and stays as it is.
    pub fn normalise(&mut self) {
        let stride = self.rows.stride();
        self.rows
            .values_mut()
            .par_chunks_mut(stride)
            .with_min_len(FEWEST_ROWS_PER_TASK)
            .for_each(normalise);
    }

    /// The `count` other words that are most similar to `word`, best first, with their scores.
    ///
    /// The score is the dot product, which is the cosine after [`Vectors::normalise`]. The search
    /// is exact, and so reads every vector.
    ///
    /// Returns `None` unless `word` is one of [`Vectors::words`]. The key is not applied to it.
    pub fn nearest(&self, word: &str, count: usize) -> Option<Vec<(&str, f32)>> {
        let word = nfc(word);
        let query = self.words.iter().position(|other| other == word)?;
        let mut neighbours = self.score_against(query);
        if count < neighbours.len() {
            neighbours.select_nth_unstable_by(count, Neighbour::best_first);
            neighbours.truncate(count);
        }
        neighbours.sort_unstable_by(Neighbour::best_first);
        let with_word = |neighbour: Neighbour| (self.words.get(neighbour.index), neighbour.score);
        Some(neighbours.into_iter().map(with_word).collect())
    }

    /// Scores every other word against the one at the index `query`.
    fn score_against(&self, query: usize) -> Vec<Neighbour> {
        (0..self.words.len())
            .into_par_iter()
            .with_min_len(FEWEST_ROWS_PER_TASK)
            .filter(|&index| index != query)
            .map(|index| Neighbour {
                index,
                score: dot(self.rows.row(query), self.rows.row(index)),
            })
            .collect()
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

impl fmt::Debug for Vectors {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Vectors")
            .field("words", &self.words.len())
            .field("dimensions", &self.dimensions)
            .finish_non_exhaustive()
    }
}

struct Neighbour {
    index: usize,
    score: f32,
}

impl Neighbour {
    /// A tie goes to the earlier word, so that an unstable sort has only one possible result.
    fn best_first(&self, other: &Self) -> Ordering {
        let by_score = other.score.total_cmp(&self.score);
        by_score.then(self.index.cmp(&other.index))
    }
}

#[cfg(test)]
mod tests {
    use crate::{Source, Vectors};

    #[test]
    fn debug_shows_the_shape_and_not_the_numbers() {
        let vectors = Vectors::read(&Source::memory("a 1 2 3\nb 4 5 6\n")).unwrap();
        let shown = format!("{vectors:?}");
        assert_eq!(shown, "Vectors { words: 2, dimensions: 3, .. }");
    }
}
