//! The `labels` step: tree labels that a parser will not cut at a dash.

use super::{Context, Transform};
use crate::{Label, Result, Sentence, invalid};

/// What to do with grammatical functions.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Functions {
    Keep,
    Drop,
}

/// Put # before grammatical functions, and collapse other dashes: NX-ON-MOD becomes NX#ONMOD
#[derive(clap::Args)]
pub struct Labels {
    /// Whether labels keep their functions
    #[arg(long, default_value = "keep")]
    functions: Functions,
    /// Categories that have a dash of their own
    #[arg(long, value_name = "LABEL,...", value_delimiter = ',', default_value = "R-SIMPX,P-SIMPX,EN-ADD")]
    categories: Vec<String>,
}

impl Labels {
    /// Writes a label's new category and function.
    fn rewrite(&self, mut label: Label<'_>, joined: bool, category: &mut String, function: &mut String) {
        category.clear();
        function.clear();
        // `-LRB-` is a name, not a category with a function.
        let is_name = label.category.len() > 1 && label.category.ends_with('-');
        category.extend(label.category.chars().filter(|&c| c != '-' || is_name || label.category.len() == 1));
        let tails = self.categories.iter().filter_map(|whole| whole.strip_prefix(label.category));
        for tail in tails.filter(|tail| joined && tail.starts_with('-')) {
            if let Some(rest) = label.function.strip_prefix(tail)
                && (rest.is_empty() || rest.starts_with(['-', '=', '#']))
            {
                category.extend(tail.split('-'));
                label.function = rest;
            }
        }
        if self.functions == Functions::Keep {
            function.extend(label.functions());
            if joined && !function.is_empty() {
                function.insert(0, '#');
            }
        }
    }
}

impl Transform for Labels {
    fn apply(&self, sentence: &mut Sentence, _: &mut Context) -> Result<()> {
        if !sentence.is_tree() {
            return Err(invalid!(
                "`labels` works on bracketed trees and NEGRA export; leave it out for this input"
            ));
        }
        let (mut category, mut function) = (String::new(), String::new());
        for node in sentence.node_range() {
            let Some(label) = sentence.label(node) else { continue };
            if !label.function.is_empty() || label.category.contains('-') {
                self.rewrite(label, sentence.has_joined_labels(), &mut category, &mut function);
                sentence.set_label(node, Label { category: &category, function: &function });
            }
        }
        Ok(())
    }
}
