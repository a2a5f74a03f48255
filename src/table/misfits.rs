//! Files that can be read as clusters, but would make a useless table.

use crate::Error;
use crate::words::Words;
use crate::{Result, invalid};
use std::collections::{HashMap, HashSet};

/// Fewer rows or paths than these say too little.
const FEWEST_ROWS: usize = 100;
const FEWEST_PATHS: usize = 6;

/// Fails if the numbers behind the words are counts or IDs. Classes are few, numbered without gaps, and shared.
pub fn ensure_classes(numbers: &Words) -> Result<()> {
    let mut sizes: HashMap<&str, usize> = HashMap::new();
    for number in numbers.iter() {
        *sizes.entry(number).or_default() += 1;
    }
    let are_bits = sizes
        .keys()
        .all(|number| number.bytes().all(|byte| matches!(byte, b'0' | b'1')));
    if numbers.len() < FEWEST_ROWS || are_bits {
        return Ok(());
    }
    let classes = sizes.len();
    let largest = sizes
        .keys()
        .filter_map(|number| number.parse::<usize>().ok())
        .max()
        .unwrap_or(0);
    let lone_words = sizes.values().filter(|&&size| size == 1).count();
    let are_counts = largest / 4 > classes && 4 * lone_words > classes;
    // Very many small classes are believed if they are listed one after another.
    let runs = 1 + numbers
        .iter()
        .zip(numbers.iter().skip(1))
        .filter(|(number, next)| number != next)
        .count();
    let are_scattered = classes > 2000 && numbers.len() < 10 * classes && runs > classes;
    let are_ids = lone_words == numbers.len() || are_scattered;
    if are_counts || are_ids {
        return Err(Error::invalid(
            format!(
                "{} words have {classes} different numbers up to {largest}, so these look like counts or IDs and not \
             classes",
                numbers.len()
            ),
            "give the file of clusters, or [format=classes] if this is it",
        ));
    }
    Ok(())
}

/// Fails if bit-strings were treated as numbers.
///
/// The leaves under `1` can fill only half of a binary tree, so any more must have come from under `0`.
pub fn ensure_whole_paths(paths: &Words) -> Result<()> {
    let distinct: HashSet<&str> = paths.iter().filter(|&path| path != "0").collect();
    let share: f64 = distinct
        .iter()
        .map(|path| 0.5f64.powi(path.len() as i32))
        .sum();
    if distinct.len() >= FEWEST_PATHS
        && distinct.iter().all(|path| path.starts_with('1'))
        && share > 0.5
    {
        return Err(invalid!(
            "the paths have lost their leading zeros, as when a spreadsheet or pandas reads them as numbers; \
             import the original file"
        ));
    }
    Ok(())
}
