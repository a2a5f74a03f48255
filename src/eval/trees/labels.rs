//! What each label counts as, worked out once for each way that it is written.

use super::TreeScoring;
use crate::Sentence;
use crate::eval::ByName;
use crate::eval::evalb::Parameters;
use crate::sentence::{Label, escape::unescape_label, is_wrapper};
use crate::words::WordSet;

#[derive(Clone, Copy)]
pub(super) struct Meaning {
    /// As a bracket: the number of its scored name, unless it is deleted.
    pub bracket: Option<u32>,
    /// The number of its scored name as a tag.
    pub tag: u32,
    pub deletes_word: bool,
    pub adds_length: bool,
    pub may_tag_quote: bool,
    pub is_wrapper: bool,
}

pub(super) struct Labels<'a> {
    options: &'a TreeScoring,
    parameters: &'a Parameters,
    meanings: ByName<Option<Meaning>>,
    pub names: WordSet,
    /// The pairs of names that count as the same. As in EVALB, two that equal a third need not be equal.
    equal: Vec<[u32; 2]>,
}

impl<'a> Labels<'a> {
    pub fn new(options: &'a TreeScoring, parameters: &'a Parameters) -> Self {
        let mut names = WordSet::default();
        let numbers = |pair: &[String; 2]| pair.each_ref().map(|name| names.intern(name));
        let equal = parameters.equal_labels.iter().map(numbers).collect();
        Self {
            options,
            parameters,
            meanings: ByName::default(),
            names,
            equal,
        }
    }

    #[inline]
    pub fn are_equal(&self, first: u32, second: u32) -> bool {
        first == second
            || self
                .equal
                .iter()
                .any(|&pair| pair == [first, second] || pair == [second, first])
    }

    #[inline(always)]
    pub fn meaning(&mut self, tree: &Sentence, node: usize) -> Meaning {
        let written = tree.whole_label(node);
        let known = *self.meanings.entry(&written, tree.block());
        known.unwrap_or_else(|| {
            let meaning = self.interpret(&written);
            *self.meanings.entry(&written, "").insert(meaning)
        })
    }

    #[cold]
    fn interpret(&mut self, written: &str) -> Meaning {
        let (
            TreeScoring {
                evalb, functions, ..
            },
            parameters,
        ) = (self.options, self.parameters);
        let label = Label::split(written);
        // A parser returns the escapes that `--for berkeley` gave it.
        let category = unescape_label(label.category);
        let with_functions = [&*category]
            .into_iter()
            .chain(label.functions())
            .collect::<Vec<_>>()
            .join("-");
        let (bracket, tag) = match (evalb, functions) {
            (true, _) => (
                written.split(['-', '=']).next().unwrap_or_default(),
                written,
            ),
            (_, true) => (&*with_functions, &*with_functions),
            (_, false) => (&*category, &*category),
        };
        let is_listed = |list: &[String], name: &str| {
            list.iter()
                .any(|listed| listed == name || (!evalb && *listed == category))
        };
        let equals_deleted = parameters
            .deleted
            .iter()
            .any(|deleted| parameters.are_equal_labels(bracket, deleted));
        let is_scored = !is_listed(&parameters.deleted, bracket) && !equals_deleted;
        Meaning {
            bracket: is_scored.then(|| {
                self.names
                    .intern(if parameters.labelled { bracket } else { "" })
            }),
            tag: self.names.intern(tag),
            deletes_word: is_listed(&parameters.deleted, tag),
            adds_length: !is_listed(&parameters.uncounted, tag),
            may_tag_quote: is_listed(&parameters.quote_labels, tag),
            is_wrapper: is_wrapper(&category),
        }
    }
}
