//! The `labels` step: tree labels that a parser will not cut at a dash.

use wordkin::transform::{Context, Setup, Step, Transform};
use wordkin::{Label, Result, Sentence, invalid};

/// The categories of TüBa-D/Z that have a dash.
const DEFAULT_CATEGORIES: &str = "R-SIMPX,P-SIMPX,EN-ADD";

/// What to do with grammatical functions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum, serde::Serialize)]
pub enum Functions {
    /// They stay in the label.
    #[default]
    Keep,
    /// They are taken off.
    Drop,
}

/// Put # before grammatical functions, and collapse other dashes: NX-ON-MOD becomes NX#ONMOD
#[derive(Clone, Debug, clap::Args)]
pub struct Labels {
    /// Whether labels keep their functions
    #[arg(long, value_enum, default_value_t)]
    functions: Functions,
    /// Categories that have a dash of their own
    #[arg(long, value_name = "LABEL,...", value_delimiter = ',')]
    #[arg(default_value = DEFAULT_CATEGORIES)]
    categories: Vec<String>,
}

impl Labels {
    /// Rewrites labels, with or without their functions.
    pub fn new(functions: Functions) -> Self {
        Self {
            functions,
            categories: DEFAULT_CATEGORIES.split(',').map(str::to_owned).collect(),
        }
    }

    /// Names the categories that have a dash of their own, which are otherwise those of TüBa-D/Z.
    pub fn categories(mut self, categories: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.categories = categories.into_iter().map(Into::into).collect();
        self
    }

    /// Rewrites a label of a bracketed tree, whose category was cut at its first dash.
    fn rewrite_joined(&self, mut label: Label<'_>, new: &mut NewLabel) {
        new.category.push_str(label.category);
        for whole in &self.categories {
            let has_dash_there = whole.as_bytes().get(label.category.len()) == Some(&b'-');
            if has_dash_there
                && let Some(tail) = whole.strip_prefix(label.category)
                && let Some(rest) = label.function.strip_prefix(tail)
                && (rest.is_empty() || rest.starts_with(['-', '=', '#']))
            {
                new.category.extend(tail.split('-'));
                label.function = rest;
            }
        }
        if self.functions == Functions::Keep {
            for part in label.functions() {
                if new.function.is_empty() {
                    new.function.push('#');
                }
                new.function.push_str(part);
            }
        }
    }

    /// Rewrites a label of NEGRA export, whose function has a column of its own.
    fn rewrite_apart(&self, label: Label<'_>, new: &mut NewLabel) {
        // A name such as `-LRB-` keeps its dashes.
        if label.category.ends_with('-') {
            new.category.push_str(label.category);
        } else {
            new.category.extend(label.category.split('-'));
        }
        if self.functions == Functions::Keep {
            new.function.extend(label.functions());
        }
    }
}

#[derive(Default)]
struct NewLabel {
    category: String,
    function: String,
}

impl Step for Labels {
    const NAME: &'static str = "labels";

    fn prepare(mut self, setup: &mut Setup<'_>) -> Result<Box<dyn Transform>> {
        self.categories.sort();
        self.categories.dedup();
        setup.decided_by((self.functions, &self.categories));
        Ok(Box::new(self))
    }
}

impl Transform for Labels {
    fn apply(&self, sentence: &mut Sentence, _: &mut Context) -> Result<()> {
        if !sentence.is_tree() {
            return Err(invalid!(
                "`labels` works on bracketed trees and NEGRA export; leave it out for this input"
            ));
        }
        let mut new = NewLabel::default();
        for node in sentence.node_range() {
            let Some(label) = sentence.label(node) else {
                continue;
            };
            if label.function.is_empty() && !label.category.contains('-') {
                continue;
            }
            new.category.clear();
            new.function.clear();
            if sentence.has_joined_labels() {
                self.rewrite_joined(label, &mut new);
            } else {
                self.rewrite_apart(label, &mut new);
            }
            let label = Label {
                category: &new.category,
                function: &new.function,
            };
            sentence.set_label(node, label);
        }
        Ok(())
    }
}
