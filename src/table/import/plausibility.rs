//! Plausibility checks for files that can be read as clusters, but would make a useless table.

use crate::words::Words;
use crate::{Error, Result, invalid};
use std::collections::{HashMap, HashSet};

/// A file of fewer rows is too small to tell classes from counts or IDs.
const FEWEST_ROWS: usize = 100;
/// Fewer distinct paths are too few to show that leading zeros were lost.
const FEWEST_PATHS: usize = 6;

/// Numbering is sparse if the largest number is over this many times the number of classes.
const SPARSE_NUMBERING: usize = 4;
/// Singletons are common if more than one in this many classes has a single word.
const CLASSES_PER_SINGLETON: usize = 4;
/// Clustering tools seldom make more classes than this.
const MANY_CLASSES: usize = 2000;
/// Classes are small if they have fewer words than this on average.
const SMALL_CLASS: usize = 10;

pub fn is_bit_string(text: &str) -> bool {
    text.bytes().all(|byte| matches!(byte, b'0' | b'1'))
}

/// Fails if the numbers behind the words look like counts or IDs.
///
/// Real classes are few, are numbered without large gaps, and have several words each.
pub fn ensure_classes(numbers: &Words) -> Result<()> {
    // Bit-strings behind the words are labels, though as numbers they would be large and sparse.
    if numbers.len() < FEWEST_ROWS || numbers.iter().all(is_bit_string) {
        return Ok(());
    }
    let statistics = ClassStatistics::of(numbers);
    if !statistics.look_like_counts() && !statistics.look_like_ids() {
        return Ok(());
    }
    let cause = format!(
        "{} words have {} different numbers up to {}, \
         so these look like counts or IDs and not classes",
        statistics.words, statistics.classes, statistics.largest_number
    );
    let advice = "give the file of clusters, or [format=classes] if this is it";
    Err(Error::invalid(cause, advice))
}

/// What a column of numbers amounts to if each number is taken for a class.
struct ClassStatistics {
    words: usize,
    classes: usize,
    largest_number: usize,
    /// The number of classes that have one word.
    singletons: usize,
    /// Whether the words of each class are listed one after another.
    is_grouped: bool,
}

impl ClassStatistics {
    fn of(numbers: &Words) -> Self {
        let mut sizes: HashMap<&str, usize> = HashMap::new();
        let mut runs = 0;
        let mut previous = None;
        for number in numbers.iter() {
            *sizes.entry(number).or_default() += 1;
            if previous != Some(number) {
                runs += 1;
            }
            previous = Some(number);
        }
        let values = sizes.keys().filter_map(|number| number.parse().ok());
        Self {
            words: numbers.len(),
            classes: sizes.len(),
            largest_number: values.max().unwrap_or(0),
            singletons: sizes.values().filter(|&&size| size == 1).count(),
            is_grouped: runs == sizes.len(),
        }
    }

    /// By Zipf's law, the highest counts are far apart and belong to one word each.
    fn look_like_counts(&self) -> bool {
        let is_sparse = self.largest_number / SPARSE_NUMBERING > self.classes;
        let has_many_singletons = CLASSES_PER_SINGLETON * self.singletons > self.classes;
        is_sparse && has_many_singletons
    }

    /// Hardly any words share an ID. Very many small classes are believed only if they are grouped.
    fn look_like_ids(&self) -> bool {
        let are_unique = self.singletons == self.words;
        let are_many = self.classes > MANY_CLASSES;
        let are_small = self.words < SMALL_CLASS * self.classes;
        are_unique || (are_many && are_small && !self.is_grouped)
    }
}

/// Fails if bit-strings have lost their leading zeros by being treated as numbers.
///
/// Every path but `0` then begins with `1`. A leaf at depth `d` covers `2^-d` of a binary tree, and
/// those under `1` cover half of it at most (Kraft's inequality). Any more came from under `0`.
pub fn ensure_whole_paths(paths: &Words) -> Result<()> {
    let distinct: HashSet<&str> = paths.iter().filter(|&path| path != "0").collect();
    let all_begin_with_one = distinct.iter().all(|path| path.starts_with('1'));
    let share_of_tree = |path: &&str| 0.5f64.powi(path.len() as i32);
    let covered: f64 = distinct.iter().map(share_of_tree).sum();
    if distinct.len() >= FEWEST_PATHS && all_begin_with_one && covered > 0.5 {
        return Err(invalid!(
            "the paths have lost their leading zeros, \
             as when a spreadsheet or pandas reads them as numbers; import the original file"
        ));
    }
    Ok(())
}
