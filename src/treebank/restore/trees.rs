//! Restores a constituency parse.

use crate::format::Reader;
use crate::sentence::escape::{push_in_tree, unescape_label};
use crate::sentence::{Constituent, Label, NO_PARENT, Sentence, is_wrapper};
use crate::{Result, Source};

const FAILED_PARSE: &str = "(())";
/// The label of a root that has to be added.
const DEFAULT_WRAPPER: &str = "ROOT";
/// The STTS tag of a parenthesis, which the bracketed format can hold without an escape.
const PARENTHESIS_TAG: &str = "$(";
/// The number of trees in which a grammatical function is looked for, to see how it is written.
const TREES_TO_SEARCH: u64 = 1000;

/// Writes a parser's phrases over the original words and tags.
pub(super) struct TreeRestorer {
    /// What replaces the `#` behind which a parser has its grammatical functions.
    function_separator: &'static str,
}

impl TreeRestorer {
    pub fn new(original: &Source) -> Result<Self> {
        let keeps_hashes = has_functions_behind_hashes(original)?;
        Ok(Self {
            function_separator: if keeps_hashes { "#" } else { "-" },
        })
    }

    /// Writes one tree on a line of its own.
    pub fn write(&self, parse: &Sentence, original: &Sentence, out: &mut String) {
        if parse.is_empty() {
            out.push_str(FAILED_PARSE);
        } else {
            self.push_tree(parse, original, out);
        }
        out.push('\n');
    }

    /// The parser's wrapping root gives way to the original's.
    fn push_tree(&self, parse: &Sentence, original: &Sentence, out: &mut String) {
        let outline = parse.outline();
        let wrappers = outline.iter().take_while(|top| wraps_all(parse, top));
        let unwrapped = &outline[wrappers.count()..];
        let has_several_tops = unwrapped
            .first()
            .is_some_and(|top| top.width() < parse.len());
        let wrapper = match wrapper_of(original) {
            None if has_several_tops => Some(DEFAULT_WRAPPER),
            own => own,
        };

        let push_node = |node, out: &mut String| self.push_node(parse, node, original, out);
        if let Some(wrapper) = wrapper {
            out.push('(');
            out.push_str(wrapper);
            parse.write_outline(unwrapped, out, push_node);
            out.push(')');
        } else {
            // Every bracket is written behind a space, which the first of a line does not need.
            let first_space = out.len();
            parse.write_outline(unwrapped, out, push_node);
            out.remove(first_space);
        }
    }

    /// Writes the label of a phrase, or the tag and the word of a preterminal.
    fn push_node(&self, parse: &Sentence, node: usize, original: &Sentence, out: &mut String) {
        let parsed_label = parse.label(node).unwrap_or_default();
        let Some(token) = parse.token_of(node) else {
            self.push_label(parsed_label, out);
            return;
        };
        let preterminal = original.preterminal(token);
        if let Some(label) = preterminal
            && original.has_joined_labels()
        {
            // The original is in brackets too, so its text needs no escapes.
            let annotation = original.label_annotation(token);
            out.extend([label.category, label.function, annotation]);
            out.push(' ');
            out.push_str(original.form(token));
            return;
        }

        match original.finest_tag(token) {
            Some(PARENTHESIS_TAG) => out.push_str(PARENTHESIS_TAG),
            Some(tag) => push_in_tree(out, tag),
            None => self.push_label(parsed_label, out),
        }
        if let Some(label) = preterminal
            && !label.function.is_empty()
        {
            push_in_tree(out, &format!("-{}", label.function));
        }
        out.push(' ');
        push_in_tree(out, original.form(token));
    }

    fn push_label(&self, label: Label<'_>, out: &mut String) {
        let function = label.function.replace('#', self.function_separator);
        push_in_tree(out, &unescape_label(label.category));
        push_in_tree(out, &unescape_label(&function));
    }
}

/// Whether a treebank writes `NP#SB` and not `NP-SB`. Its first function decides.
fn has_functions_behind_hashes(treebank: &Source) -> Result<bool> {
    if !treebank.can_reopen() {
        return Ok(false);
    }
    let mut reader = Reader::open(treebank)?;
    while reader.count() < TREES_TO_SEARCH
        && let Some(tree) = reader.next_sentence()?
    {
        let mut labels = tree.node_range().filter_map(|node| tree.label(node));
        if let Some(label) = labels.find(|label| !label.function.is_empty()) {
            return Ok(label.function.starts_with('#'));
        }
    }
    Ok(false)
}

/// Whether a constituent is a phrase such as `TOP` over all of a tree's words.
fn wraps_all(tree: &Sentence, constituent: &Constituent) -> bool {
    let is_phrase = tree.token_of(constituent.node).is_none();
    let label = tree.label(constituent.node);
    is_phrase
        && label.is_some_and(|label| is_wrapper(label.category))
        && constituent.width() == tree.len()
}

/// The label that wraps an original in brackets, if any does. Other formats always get one.
fn wrapper_of(original: &Sentence) -> Option<&str> {
    const TOP_NODE: usize = 0;
    if !original.has_joined_labels() {
        return Some(DEFAULT_WRAPPER);
    }
    if original.nodes().get(TOP_NODE)?.parent != NO_PARENT {
        return None;
    }
    let category = original.label(TOP_NODE)?.category;
    is_wrapper(category).then_some(category)
}
