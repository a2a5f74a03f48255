//! The `labels` step: tree labels that a parser will not cut at a dash.

use super::{Context, Setup, Transform};
use crate::{Label, Result, Sentence, invalid};

/// What to do with grammatical functions.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum, serde::Serialize)]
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
    #[arg(
        long,
        value_name = "LABEL,...",
        value_delimiter = ',',
        default_value = "R-SIMPX,P-SIMPX,EN-ADD"
    )]
    categories: Vec<String>,
}

impl Labels {
    pub fn prepare(mut self, setup: &mut Setup<'_>) -> Result<Self> {
        self.categories.sort();
        self.categories.dedup();
        setup.decided_by((self.functions, &self.categories));
        Ok(self)
    }

    /// Writes a label's new category and function.
    fn rewrite(
        &self,
        mut label: Label<'_>,
        joined: bool,
        category: &mut String,
        function: &mut String,
    ) {
        category.clear();
        function.clear();
        // A joined category ends at its first dash, unless it is a name such as `-LRB-`.
        let is_name = label.category.ends_with('-');
        if joined || is_name {
            category.push_str(label.category)
        } else {
            category.extend(label.category.chars().filter(|&c| c != '-'))
        }
        let tails = self
            .categories
            .iter()
            .filter(|whole| whole.as_bytes().get(label.category.len()) == Some(&b'-'));
        let tails = tails.filter_map(|whole| whole.strip_prefix(label.category));
        for tail in tails.filter(|_| joined) {
            if let Some(rest) = label.function.strip_prefix(tail)
                && (rest.is_empty() || rest.starts_with(['-', '=', '#']))
            {
                category.extend(tail.split('-'));
                label.function = rest;
            }
        }
        if self.functions == Functions::Keep {
            for part in label.functions() {
                function.extend((joined && function.is_empty()).then_some('#'));
                function.push_str(part);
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
            let Some(label) = sentence.label(node) else {
                continue;
            };
            if !label.function.is_empty() || label.category.contains('-') {
                self.rewrite(
                    label,
                    sentence.has_joined_labels(),
                    &mut category,
                    &mut function,
                );
                sentence.set_label(
                    node,
                    Label {
                        category: &category,
                        function: &function,
                    },
                );
            }
        }
        Ok(())
    }
}
