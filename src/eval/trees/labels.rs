//! How each label is scored, worked out once for each way that it is written.

use super::TreeScoring;
use crate::Sentence;
use crate::eval::by_name::ByName;
use crate::sentence::escape::unescape_label;
use crate::sentence::{Label, is_wrapper};
use crate::words::{WordSet, Words};

/// How a label is scored. Names are given as their numbers in [`Labels::names`].
#[derive(Clone, Copy)]
pub(super) struct ScoredLabel {
    /// The name of a bracket with this label, or `None` if such brackets are deleted.
    pub bracket: Option<u32>,
    /// The name of this label as a tag.
    pub tag: u32,
    /// Whether a word with this tag is left out of the scoring.
    pub deletes_word: bool,
    /// Whether a word with this tag counts towards its sentence's length.
    pub adds_length: bool,
    /// Whether this tag is a `QUOTE_LABEL`.
    pub may_tag_quote: bool,
    /// Whether a root with this label only wraps the tree, as `TOP` does.
    pub is_wrapper: bool,
}

/// The labels that have been met so far.
pub(super) struct Labels<'a> {
    scoring: &'a TreeScoring,
    by_spelling: ByName<Option<ScoredLabel>>,
    names: WordSet,
    /// The pairs of names that count as the same. As in EVALB, two that equal a third need not be
    /// equal.
    equal_names: Vec<[u32; 2]>,
}

impl<'a> Labels<'a> {
    pub fn new(scoring: &'a TreeScoring) -> Self {
        let mut names = WordSet::default();
        let mut equal_names = Vec::new();
        for [first, second] in &scoring.parameters.equal_labels {
            equal_names.push([names.intern(first), names.intern(second)]);
        }
        Self {
            scoring,
            by_spelling: ByName::default(),
            names,
            equal_names,
        }
    }

    /// The names under which brackets and tags are compared.
    pub fn names(&self) -> &Words {
        self.names.words()
    }

    #[inline]
    pub fn are_equal(&self, first: u32, second: u32) -> bool {
        let is_this_pair = |&pair: &[u32; 2]| pair == [first, second] || pair == [second, first];
        first == second || self.equal_names.iter().any(is_this_pair)
    }

    #[inline(always)]
    pub fn of_node(&mut self, tree: &Sentence, node: usize) -> ScoredLabel {
        let written = tree.whole_label(node);
        if let Some(label) = *self.by_spelling.entry(&written, tree.block()) {
            return label;
        }
        let label = self.interpret(&written);
        *self.by_spelling.entry(&written, "") = Some(label);
        label
    }

    #[cold]
    fn interpret(&mut self, written: &str) -> ScoredLabel {
        let is_evalb = self.scoring.is_evalb;
        let parameters = &self.scoring.parameters;
        let label = Label::split(written);
        // A parser's output keeps the escapes that the Berkeley target put into its training data.
        let category = unescape_label(label.category);

        let tag = if is_evalb {
            written.to_owned()
        } else if self.scoring.scores_functions {
            let mut parts = vec![&*category];
            parts.extend(label.functions());
            parts.join("-")
        } else {
            category.to_string()
        };
        // EVALB cuts a bracket's label at its first `-` or `=`, but compares tags whole.
        let bracket = if is_evalb {
            written.split(['-', '=']).next().unwrap_or_default()
        } else {
            &tag
        };

        // Except in EVALB, a category in the parameters stands for it with any functions.
        let is_listed = |list: &[String], name: &str| {
            list.iter()
                .any(|listed| listed == name || (!is_evalb && *listed == category))
        };
        let is_deleted =
            is_listed(&parameters.deleted, bracket) || parameters.equals_deleted_label(bracket);
        let bracket_name = if is_deleted {
            None
        } else if parameters.is_labelled {
            Some(self.names.intern(bracket))
        } else {
            Some(self.names.intern(""))
        };
        ScoredLabel {
            bracket: bracket_name,
            tag: self.names.intern(&tag),
            deletes_word: is_listed(&parameters.deleted, &tag),
            adds_length: !is_listed(&parameters.deleted_for_length, &tag),
            may_tag_quote: is_listed(&parameters.quote_labels, &tag),
            is_wrapper: is_wrapper(&category),
        }
    }
}
