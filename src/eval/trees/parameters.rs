//! EVALB's parameter files.

use crate::error::excerpt;
use crate::{Result, Source, invalid};

/// EVALB's own default for `CUTOFF_LEN`.
const DEFAULT_CUTOFF: usize = 40;

/// What an EVALB parameter file says about scoring. The default is that of an empty file.
///
/// ```
/// use wordkin::Source;
/// use wordkin::eval::{EvalbParameters, TreeScoring};
///
/// let parameters = EvalbParameters::read(Source::memory("DELETE_LABEL ,\nEQ_LABEL ADVP PRT\n"))?;
/// let scoring = TreeScoring::new().parameters(parameters);
/// # Ok::<(), wordkin::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct EvalbParameters {
    /// Whether labels must match as well as spans.
    pub(super) is_labelled: bool,
    /// Labels whose brackets, and tags whose words, are not scored.
    pub(super) deleted: Vec<String>,
    /// Pairs of labels that count as the same.
    pub(super) equal_labels: Vec<[String; 2]>,
    /// Sentences up to this length are also scored apart.
    pub(super) cutoff: usize,
    /// Tags whose words do not count towards that length.
    pub(super) deleted_for_length: Vec<String>,
    /// Pairs of words that count as the same.
    pub(super) equal_words: Vec<[String; 2]>,
    /// A quote that has one of these tags in each tree is kept in both, if it is kept in one.
    pub(super) quote_labels: Vec<String>,
    /// How many sentences EVALB may skip because their words differ.
    pub(super) max_errors: Option<u64>,
}

impl Default for EvalbParameters {
    fn default() -> Self {
        Self {
            is_labelled: true,
            deleted: Vec::new(),
            equal_labels: Vec::new(),
            cutoff: DEFAULT_CUTOFF,
            deleted_for_length: Vec::new(),
            equal_words: Vec::new(),
            quote_labels: Vec::new(),
            max_errors: None,
        }
    }
}

impl EvalbParameters {
    /// Reads a `.prm` file. An unknown parameter is an error.
    pub fn read(source: impl Into<Source>) -> Result<Self> {
        let mut parameters = Self::default();
        let source = source.into();
        source.for_each_line(|line, _| parameters.apply(line))?;
        Ok(parameters)
    }

    fn apply(&mut self, line: &str) -> Result<()> {
        let pair = |first: &str, second: &str| [first.to_owned(), second.to_owned()];
        let fields: Vec<&str> = line.split_ascii_whitespace().collect();
        match fields[..] {
            [first, ..] if first.starts_with('#') => {}
            // This parameter changes what EVALB prints, and no score.
            ["DEBUG", _] => {}
            ["MAX_ERROR", most] if let Ok(most) = most.parse() => self.max_errors = Some(most),
            ["QUOTE_LABEL", label] => self.quote_labels.push(label.to_owned()),
            ["LABELED", "0"] => self.is_labelled = false,
            ["LABELED", "1"] => self.is_labelled = true,
            ["CUTOFF_LEN", length] if let Ok(length) = length.parse() => self.cutoff = length,
            ["DELETE_LABEL", label] => self.deleted.push(label.to_owned()),
            ["DELETE_LABEL_FOR_LENGTH", label] => self.deleted_for_length.push(label.to_owned()),
            ["EQ_LABEL", first, second] => self.equal_labels.push(pair(first, second)),
            ["EQ_WORD", first, second] => self.equal_words.push(pair(first, second)),
            _ => {
                return Err(invalid!(
                    "`{}` is not an EVALB parameter with its values; mend or remove it",
                    excerpt(line)
                ));
            }
        }
        Ok(())
    }

    /// Whether `EQ_LABEL` pairs this label with one that is deleted.
    pub(super) fn equals_deleted_label(&self, label: &str) -> bool {
        let is_equal = |deleted: &String| has_pair(&self.equal_labels, label, deleted);
        self.deleted.iter().any(is_equal)
    }

    /// Whether `EQ_WORD` pairs these words.
    pub(super) fn are_equal_words(&self, first: &str, second: &str) -> bool {
        has_pair(&self.equal_words, first, second)
    }
}

fn has_pair(pairs: &[[String; 2]], first: &str, second: &str) -> bool {
    pairs
        .iter()
        .any(|pair| *pair == [first, second] || *pair == [second, first])
}
