//! Changing tokens' values.

use super::cells::Edit;
use super::copy::{PADDING, WINDOW, push_from};
use super::features::Joined;
use super::tree::push_function;
use super::{Column, Feature, Features, Layout, Sentence, Span, Syntax, append, escape};
use crate::simd::level;
use fearless_simd::{Simd, dispatch};
use std::ops::Range;

/// A value that a step sets on many tokens. It is checked for signs that need escaping only once.
#[derive(Clone, Debug)]
pub struct Value {
    /// With room behind it for a whole window.
    padded: String,
    is_plain: bool,
}

impl Value {
    /// The value as text.
    #[inline]
    pub fn as_str(&self) -> &str {
        &self.padded[..self.padded.len() - WINDOW]
    }

    #[inline(always)]
    pub(super) fn push_to(&self, out: &mut String) {
        push_from(out, &self.padded, 0..self.padded.len() - WINDOW);
    }
}

impl serde::Serialize for Value {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

impl<S: AsRef<str>> From<S> for Value {
    fn from(text: S) -> Self {
        let text = text.as_ref();
        let is_plain = !text.is_empty() && !text.starts_with('#') && escape::is_plain(text);
        Self {
            padded: [text, PADDING].concat(),
            is_plain,
        }
    }
}

impl Sentence {
    /// Replaces a value; an empty one blanks it. A preterminal keeps its grammatical function.
    pub fn set(&mut self, token: usize, column: Column, value: &str) {
        let layout = *self.layout();
        self.update(token..token + 1, column, |Edit { text, old, .. }| {
            replace(text, old, &layout, column, |text| {
                push_value(text, value, &layout, column)
            })
        });
    }

    /// Blanks every value of a column, if the sentence has it.
    pub(crate) fn blank_column(&mut self, column: Column) {
        if self.has(column) {
            self.tokens().for_each(|token| self.set(token, column, ""));
        }
    }

    /// Like [`Sentence::set`] for each token that has a value in the list, but faster.
    pub fn set_values(&mut self, column: Column, values: &[Option<&Value>]) {
        let layout = *self.layout();
        dispatch!(level(), _ => self.update(self.tokens(), column, #[inline(always)] |Edit { text, token, old }| {
            let Some(value) = values[token] else { return old };
            replace(text, old, &layout, column, #[inline(always)] |text| match value.is_plain {
                true => value.push_to(text),
                false => push_value(text, value.as_str(), &layout, column),
            })
        }));
        self.pad();
    }

    /// Merges features into FEATS or MISC. Each goes to its place in name order, and replaces its own old value.
    pub fn set_features(&mut self, token: usize, column: Column, features: &Features) {
        dispatch!(level(), simd => self.merge(simd, token..token + 1, column, |_| (features, features.joined())));
    }

    /// Like [`Sentence::set_features`] for each token, but faster.
    pub fn set_all_features<'a>(
        &mut self,
        column: Column,
        features_of: impl Fn(usize) -> &'a Features,
    ) {
        dispatch!(level(), simd => self.merge(simd, self.tokens(), column, #[inline(always)] |token| {
            (features_of(token), features_of(token).joined())
        }));
        self.pad();
    }

    /// Gives each token a feature with the value that `push_value` appends. With none, it takes the feature off.
    pub fn set_feature(
        &mut self,
        column: Column,
        feature: &Feature,
        mut push_value: impl FnMut(&Self, usize, &mut String),
    ) {
        let (mut items, mut ends) = (
            String::with_capacity(16 * self.len() + 2 * WINDOW),
            Vec::with_capacity(self.len() + 1),
        );
        ends.push(0);
        for token in self.tokens() {
            feature.push_item(
                &mut items,
                #[inline(always)]
                |out| push_value(self, token, out),
            );
            ends.push(items.len());
        }
        items.push_str(PADDING);
        dispatch!(level(), simd => self.merge(simd, self.tokens(), column, #[inline(always)] |token| {
            (&feature.removal, Joined(&items, ends[token]..ends[token + 1]))
        }));
        self.pad();
    }

    /// The bytes that edits take up so far.
    pub fn edit_size(&self) -> usize {
        self.text.len() - self.input_length
    }

    #[inline(always)]
    fn merge<'a>(
        &mut self,
        simd: impl Simd,
        tokens: Range<usize>,
        column: Column,
        items_of: impl Fn(usize) -> (&'a Features, Joined<'a>),
    ) {
        let layout = *self.layout();
        // Otherwise a blank twin would get the new features alone, and then hide the morphology.
        if !self.is_edited(column) {
            self.fill_twin(column);
        }
        self.update(
            tokens,
            column,
            #[inline(always)]
            |Edit { text, token, old }| {
                let is_blank = layout.is_blank(&text.as_bytes()[old.range()]);
                let list = Span {
                    end: std::hint::select_unpredictable(is_blank, old.start, old.end),
                    ..old
                };
                let (features, items) = items_of(token);
                let new = features.merge(simd, text, list.range(), items);
                if (new.start == new.end) & !is_blank {
                    return append(text, |text| text.push_str(layout.blank()));
                }
                std::hint::select_unpredictable(new.start == new.end, old, new)
            },
        );
    }
}

/// Appends what takes the place of the cell `old`.
#[inline(always)]
fn replace(
    text: &mut String,
    old: Span,
    layout: &Layout,
    column: Column,
    push: impl FnOnce(&mut String),
) -> Span {
    let start = text.len();
    push(text);
    if (layout.syntax, column) == (Syntax::Brackets, Column::Xpos) {
        push_function(text, old);
    }
    Span::new(start, text.len())
}

fn push_value(text: &mut String, value: &str, layout: &Layout, column: Column) {
    escape::push_cell(
        text,
        if value.is_empty() {
            layout.blank()
        } else {
            value
        },
        layout.syntax,
        column,
    );
}
