//! EVALB's parameter files.

use crate::error::excerpt;
use crate::io::{Encoding, Source};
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
    pub equal: Vec<[String; 2]>,
    /// Sentences up to this length are also scored apart.
    pub cutoff: usize,
    /// Tags whose words do not count towards that length.
    pub uncounted: Vec<String>,
    /// Whether a pair of different words counts as the same.
    pub has_equal_words: bool,
}

impl Default for Parameters {
    fn default() -> Self {
        Self {
            labelled: true,
            deleted: Vec::new(),
            equal: Vec::new(),
            cutoff: 40,
            uncounted: Vec::new(),
            has_equal_words: false,
        }
    }
}

impl Parameters {
    /// Reads a `.prm` file.
    pub fn read(path: &Path) -> Result<Self> {
        let mut parameters = Self::default();
        Source::new(path, Encoding::default()).for_each_line(|line, _| {
            match line.split_ascii_whitespace().collect::<Vec<_>>()[..] {
                [first, ..] if first.starts_with('#') => {}
                // Quotes need no repair where words are deleted by their gold tags.
                ["DEBUG" | "MAX_ERROR" | "QUOTE_LABEL", _] => {}
                ["LABELED", flag @ ("0" | "1")] => parameters.labelled = flag == "1",
                ["CUTOFF_LEN", length] if let Ok(length) = length.parse() => parameters.cutoff = length,
                ["DELETE_LABEL", label] => parameters.deleted.push(label.to_owned()),
                ["DELETE_LABEL_FOR_LENGTH", label] => parameters.uncounted.push(label.to_owned()),
                ["EQ_LABEL", first, second] => parameters.equal.push([first, second].map(str::to_owned)),
                ["EQ_WORD", _, _] => parameters.has_equal_words = true,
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

    /// The label that stands for all that are equal to this one.
    pub(super) fn representative<'a>(&'a self, label: &'a str) -> &'a str {
        self.equal.iter().fold(label, |label, [first, second]| if label == second { first } else { label })
    }
}
