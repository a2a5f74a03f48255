//! Changing tokens' values.
//!
//! The setters for whole columns run under `dispatch!`. Their helpers and closures must be
//! `#[inline(always)]`, or they would be compiled without the vector instructions.

use super::cells::Edit;
use super::copy::{PADDING, push_within};
use super::merge::{Change, merge};
use super::{Column, Feature, Features, Label, Layout, Sentence, Span, Syntax, Value};
use super::{append, escape};
use crate::simd::level;
use fearless_simd::{Simd, dispatch};
use std::hint::select_unpredictable;
use std::ops::Range;

/// A guess at the length of `|Name=value|`.
const USUAL_ITEM_BYTES: usize = 16;

impl Sentence {
    /// Replaces a value; an empty one blanks it. A preterminal keeps its grammatical function.
    ///
    /// The value is escaped for the sentence's format, and [`Sentence::get`] returns it so. In
    /// CoNLL-2009, both the gold and the predicted cell are set.
    pub fn set(&mut self, token: usize, column: Column, value: &str) {
        let layout = *self.layout();
        self.update(token..token + 1, column, |edit| {
            let start = edit.text.len();
            push_value(edit.text, value, &layout, column);
            finish_cell(edit, start, &layout, column)
        });
    }

    /// Blanks every value of a column, if the sentence has it.
    pub(crate) fn blank_column(&mut self, column: Column) {
        if self.has(column) || self.is_edited(column) {
            for token in self.tokens() {
                self.set(token, column, "");
            }
        }
    }

    /// Like [`Sentence::set`] for each token, but faster.
    ///
    /// `values` must have an entry for each token. A token whose entry is `None` keeps its value.
    pub fn set_values(&mut self, column: Column, values: &[Option<&Value>]) {
        dispatch!(level(), _ => self.replace_values(column, values));
        self.pad();
    }

    #[inline(always)]
    fn replace_values(&mut self, column: Column, values: &[Option<&Value>]) {
        let layout = *self.layout();
        self.update(
            self.tokens(),
            column,
            #[inline(always)]
            |edit| {
                let Some(value) = values[edit.token] else {
                    return edit.old;
                };
                let start = edit.text.len();
                if value.is_plain {
                    value.push_to(edit.text);
                } else {
                    push_value(edit.text, value.as_str(), &layout, column);
                }
                finish_cell(edit, start, &layout, column)
            },
        );
    }

    /// Merges features into a token's FEATS or MISC.
    ///
    /// Each goes to its place in the order of names, and replaces any old item of its name.
    pub fn set_features(&mut self, token: usize, column: Column, features: &Features) {
        let tokens = token..token + 1;
        self.change_features(tokens, column, |_| features.change());
    }

    /// Like [`Sentence::set_features`] for each token, but faster.
    pub fn set_all_features<'a>(
        &mut self,
        column: Column,
        features_of: impl Fn(usize) -> &'a Features,
    ) {
        self.change_features(
            self.tokens(),
            column,
            #[inline(always)]
            |token| features_of(token).change(),
        );
        self.pad();
    }

    /// Gives each token a feature in FEATS or MISC, with the value that `push_value` appends.
    ///
    /// If that appends nothing, the token loses the feature. [`Feature`] has an example.
    pub fn set_feature(
        &mut self,
        column: Column,
        feature: &Feature,
        mut push_value: impl FnMut(&Self, usize, &mut String),
    ) {
        // All items are made first, since `push_value` borrows the sentence.
        let mut items = String::with_capacity(USUAL_ITEM_BYTES * self.len() + 2 * PADDING.len());
        let mut bounds = Vec::with_capacity(self.len() + 1);
        bounds.push(0);
        for token in self.tokens() {
            feature.push_item(
                &mut items,
                #[inline(always)]
                |out| push_value(self, token, out),
            );
            bounds.push(items.len());
        }
        items.push_str(PADDING);
        self.change_features(
            self.tokens(),
            column,
            #[inline(always)]
            |token| feature.change(&items, bounds[token]..bounds[token + 1]),
        );
        self.pad();
    }

    /// The bytes that edits take up so far. Each edit adds to it, even one that replaces another.
    pub fn edit_size(&self) -> usize {
        self.text.len() - self.input_length
    }

    #[inline(always)]
    fn change_features<'a>(
        &mut self,
        tokens: Range<usize>,
        column: Column,
        change_of: impl Fn(usize) -> Change<'a>,
    ) {
        dispatch!(level(), simd => self.merge_cells(simd, tokens, column, change_of));
    }

    #[inline(always)]
    fn merge_cells<'a>(
        &mut self,
        simd: impl Simd,
        tokens: Range<usize>,
        column: Column,
        change_of: impl Fn(usize) -> Change<'a>,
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
            |edit| merge_cell(simd, edit.text, edit.old, change_of(edit.token), &layout),
        );
    }
}

/// The cell that takes the place of the list of features `old`.
///
/// Blank cells come at random, so they are handled by selecting values and not by branching.
#[inline(always)]
fn merge_cell(
    simd: impl Simd,
    text: &mut String,
    old: Span,
    change: Change<'_>,
    layout: &Layout,
) -> Span {
    let was_blank = layout.is_blank(&text.as_bytes()[old.range()]);
    let old_items = Span {
        start: old.start,
        end: select_unpredictable(was_blank, old.start, old.end),
    };
    let new = merge(simd, text, old_items.range(), change);
    let is_empty = new.start == new.end;
    if is_empty & !was_blank {
        return append(text, |text| text.push_str(layout.blank()));
    }
    select_unpredictable(is_empty, old, new)
}

/// The new cell, whose value was appended from `start` on. In brackets, a new tag is followed by
/// the function of the old one.
#[inline(always)]
fn finish_cell(edit: Edit<'_>, start: usize, layout: &Layout, column: Column) -> Span {
    if layout.syntax == Syntax::Brackets && column == Column::Xpos {
        let old = edit.old.range();
        let function_length = Label::split(&edit.text[old.clone()]).function.len();
        push_within(edit.text, old.end - function_length..old.end);
    }
    Span::new(start, edit.text.len())
}

fn push_value(text: &mut String, value: &str, layout: &Layout, column: Column) {
    let value = if value.is_empty() {
        layout.blank()
    } else {
        value
    };
    escape::push_cell(text, value, layout.syntax, column);
}
