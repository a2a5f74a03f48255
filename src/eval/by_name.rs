//! A map from names that is fast enough to be consulted for every token.

use crate::words::WordSet;
use std::collections::BTreeMap;

/// A value for each name. Names are found by hash while counting, and sorted only at the end.
#[derive(Default)]
pub(super) struct ByName<T> {
    names: WordSet,
    values: Vec<T>,
}

impl<T: Default> ByName<T> {
    /// The value of a name, which begins as the default.
    ///
    /// The search is faster if `name` is a slice of `text`, but any text gives the same answer.
    #[inline(always)]
    pub fn entry(&mut self, name: &str, text: &str) -> &mut T {
        let index = self.names.intern_within(name, text) as usize;
        if index == self.values.len() {
            self.values.push(T::default());
        }
        &mut self.values[index]
    }

    /// The values, in the order in which their names first came.
    pub fn into_values(self) -> Vec<T> {
        self.values
    }

    pub fn into_map(self) -> BTreeMap<String, T> {
        let names = self.names.words().iter().map(str::to_owned);
        names.zip(self.values).collect()
    }
}
