//! EVALB's parameter files.

use crate::error::excerpt;
use crate::io::Source;
use crate::{Result, invalid};
use std::path::Path;

/// What a parameter file says about scoring.
#[derive(Clone, Debug)]
pub struct Parameters {
    /// Whether labels must match as well as spans.
    pub labelled: bool,
    /// Labels whose brackets, and tags whose words, are not scored.
    pub deleted: Vec<String>,
    /// Pairs of labels that count as the same.
    pub equal_labels: Vec<[String; 2]>,
    /// Sentences up to this length are also scored apart.
    pub cutoff: usize,
    /// Tags whose words do not count towards that length.
    pub uncounted: Vec<String>,
    /// Pairs of words that count as the same.
    pub equal_words: Vec<[String; 2]>,
    /// A quote that has one of these tags in each tree is kept in both, if it is kept in one.
    pub quote_labels: Vec<String>,
    /// How many sentences EVALB may skip for their words.
    pub most_errors: Option<u64>,
}

impl Default for Parameters {
    fn default() -> Self {
        Self {
            labelled: true,
            deleted: Vec::new(),
            equal_labels: Vec::new(),
            cutoff: 40,
            uncounted: Vec::new(),
            equal_words: Vec::new(),
            quote_labels: Vec::new(),
            most_errors: None,
        }
    }
}

impl Parameters {
    /// Reads a `.prm` file.
    pub fn read(path: &Path) -> Result<Self> {
        let mut parameters = Self::default();
        Source::file(path).for_each_line(|line, _| {
            match line.split_ascii_whitespace().collect::<Vec<_>>()[..] {
                [first, ..] if first.starts_with('#') => {}
                // This only has EVALB explain its work.
                ["DEBUG", _] => {}
                ["MAX_ERROR", most] if let Ok(most) = most.parse() => {
                    parameters.most_errors = Some(most)
                }
                ["QUOTE_LABEL", label] => parameters.quote_labels.push(label.to_owned()),
                ["LABELED", flag @ ("0" | "1")] => parameters.labelled = flag == "1",
                ["CUTOFF_LEN", length] if let Ok(length) = length.parse() => {
                    parameters.cutoff = length
                }
                ["DELETE_LABEL", label] => parameters.deleted.push(label.to_owned()),
                ["DELETE_LABEL_FOR_LENGTH", label] => parameters.uncounted.push(label.to_owned()),
                ["EQ_LABEL", first, second] => parameters
                    .equal_labels
                    .push([first, second].map(str::to_owned)),
                ["EQ_WORD", first, second] => parameters
                    .equal_words
                    .push([first, second].map(str::to_owned)),
                _ => {
                    return Err(invalid!(
                        "`{}` is not an EVALB parameter with its values; mend or remove it",
                        excerpt(line)
                    ));
                }
            }
            Ok(())
        })?;
        Ok(parameters)
    }

    pub(super) fn are_equal_labels(&self, first: &str, second: &str) -> bool {
        has_pair(&self.equal_labels, first, second)
    }

    pub(super) fn are_equal_words(&self, first: &str, second: &str) -> bool {
        has_pair(&self.equal_words, first, second)
    }
}

fn has_pair(pairs: &[[String; 2]], first: &str, second: &str) -> bool {
    pairs
        .iter()
        .any(|pair| *pair == [first, second] || *pair == [second, first])
}
