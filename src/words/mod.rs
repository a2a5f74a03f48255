//! Lists of words and a hash index over them, as flat arrays that can be mapped from a file.

mod field;
mod index;
mod set;

pub(crate) use field::{as_field, as_tabbed_field, from_field, from_truncated_bytes};
pub(crate) use index::{Query, Slot, index};
pub use set::WordSet;
pub(crate) use set::WordStream;

/// A list of words, stored end to end in one string.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Words {
    text: String,
    /// The offset in `text` at which each word ends.
    ends: Vec<u64>,
}

impl Words {
    /// Appends a word.
    pub fn push(&mut self, word: &str) {
        self.text.push_str(word);
        self.ends.push(self.text.len() as u64);
    }

    /// The number of words.
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// The word at an index. It panics if there is none.
    #[inline]
    pub fn get(&self, index: usize) -> &str {
        assert!(index < self.len(), "there is no word {index}");
        &self.text[self.view().range(index)]
    }

    /// The words in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> {
        (0..self.len()).map(|index| self.get(index))
    }

    #[inline]
    pub(crate) fn view(&self) -> WordsView<'_> {
        WordsView {
            text: self.text.as_bytes(),
            ends: &self.ends,
        }
    }
}

impl<S: AsRef<str>> FromIterator<S> for Words {
    fn from_iter<I: IntoIterator<Item = S>>(iter: I) -> Self {
        let mut words = Self::default();
        for word in iter {
            words.push(word.as_ref());
        }
        words
    }
}

/// Borrowed [`Words`]. The arrays may come from a damaged file, so no method trusts them.
#[derive(Clone, Copy)]
pub(crate) struct WordsView<'a> {
    pub text: &'a [u8],
    pub ends: &'a [u64],
}

impl<'a> WordsView<'a> {
    #[inline]
    fn range(&self, index: usize) -> std::ops::Range<usize> {
        let end = |index: usize| self.ends.get(index).map_or(0, |&end| end as usize);
        // For the first word the subtraction wraps to an index that is missing, which gives 0.
        end(index.wrapping_sub(1))..end(index)
    }

    /// The bytes of a word, or none if its offsets are out of range.
    #[inline]
    pub fn bytes(&self, index: usize) -> &'a [u8] {
        self.text.get(self.range(index)).unwrap_or_default()
    }

    /// A word, or the empty string if it is damaged.
    pub fn get(&self, index: usize) -> &'a str {
        std::str::from_utf8(self.bytes(index)).unwrap_or_default()
    }
}
