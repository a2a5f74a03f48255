//! Lists of words and a hash index over them, as flat arrays that a file can hold as they are.

mod field;
mod index;

pub(crate) use field::{as_field, as_tabbed_field, from_cut_bytes, from_field};
pub(crate) use index::{Query, Slot, WordSet, WordStream, index};

/// Strings, end to end.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Words {
    text: String,
    ends: Vec<u64>,
}

impl Words {
    /// Adds a word, whose index is the old length.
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

    /// The word at an index.
    #[inline]
    pub fn get(&self, index: usize) -> &str {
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
        iter.into_iter().for_each(|word| words.push(word.as_ref()));
        words
    }
}

/// [`Words`] as they lie in a file, where the arrays may hold anything.
#[derive(Clone, Copy)]
pub(crate) struct WordsView<'a> {
    pub text: &'a [u8],
    pub ends: &'a [u64],
}

impl<'a> WordsView<'a> {
    #[inline]
    fn range(&self, index: usize) -> std::ops::Range<usize> {
        let end = |index: usize| self.ends.get(index).map_or(0, |&end| end as usize);
        end(index.wrapping_sub(1))..end(index)
    }

    /// Empty if the arrays are not sound.
    #[inline]
    pub fn bytes(&self, index: usize) -> &'a [u8] {
        self.text.get(self.range(index)).unwrap_or_default()
    }

    pub fn get(&self, index: usize) -> &'a str {
        std::str::from_utf8(self.bytes(index)).unwrap_or_default()
    }
}
