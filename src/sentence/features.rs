//! `Name=value` items, and how they are merged into FEATS or MISC.

use super::copy::{WINDOW, push_from, push_within};
use super::{Span, escape::push_escaped};
use crate::math::scan::next_bar;
use std::cmp::Ordering;
use std::ops::Range;

/// Follows each item, so that it can be copied as a whole window.
const PADDING: &str = str::split_at("                                ", WINDOW).0;

/// Features to set on a token, or to take off it, with [`Sentence::set_features`](super::Sentence::set_features).
///
/// Building the set does the escaping and sorting, so a step can do both once and use the set on many tokens.
#[derive(Clone, Debug, Default)]
pub struct Features {
    text: String,
    items: Vec<Item>,
}

/// `Name=value` in the set's text, or `Name=` alone for a feature to take off.
#[derive(Clone, Copy, Debug)]
struct Item {
    start: usize,
    value_start: usize,
    end: usize,
    opening: Opening,
}

/// Up to eight first bytes of a name in lower case, as a number. It settles nearly all comparisons.
#[derive(Clone, Copy, Debug)]
struct Opening {
    bytes: u64,
    mask: u64,
}

impl Features {
    /// Adds a feature. With no value, or an empty one, it removes that name from the token.
    pub fn insert(&mut self, name: &str, value: Option<&str>) {
        let special = |c: char| matches!(c, '|' | '=' | ',' | '%') || c.is_whitespace() || c.is_control();
        let start = self.text.len();
        push_escaped(&mut self.text, name, special);
        self.text.push('=');
        let value_start = self.text.len();
        push_escaped(&mut self.text, value.unwrap_or_default(), special);
        let mask = !u64::MAX.checked_shr(8 * (value_start - start) as u32).unwrap_or(0);
        let item = Item {
            start,
            value_start,
            end: self.text.len(),
            opening: Opening { bytes: opening(&self.text.as_bytes()[start..]) & mask, mask },
        };
        self.text.push_str(PADDING);
        match self.items.binary_search_by(|other| compare(self.prefix(other), self.prefix(&item))) {
            Ok(index) => self.items[index] = item,
            Err(index) => self.items.insert(index, item),
        }
    }

    /// Empties the set and keeps its memory.
    pub fn clear(&mut self) {
        self.text.clear();
        self.items.clear();
    }

    fn prefix(&self, item: &Item) -> &[u8] {
        &self.text.as_bytes()[item.start..item.value_start]
    }

    /// Appends the list at `old` to `text`, less the items with our names and with our items in their places.
    pub(super) fn merge(&self, text: &mut String, old: Range<usize>) -> Span {
        let start = text.len();
        let mut waiting = self.items.as_slice();
        // Old items from `kept` on are yet to be copied; a run of them goes in one piece.
        let (mut kept, mut position) = (old.start, old.start);
        while position < old.end {
            let ahead = &text.as_bytes()[position..];
            let length = next_bar(ahead, old.end - position);
            let item = &ahead[..length];
            let first = opening(ahead) & !u64::MAX.checked_shr(8 * length as u32).unwrap_or(0);
            let is_tied = |new: &Item| first & new.opening.mask == new.opening.bytes;
            let ours = self.items.iter().any(|new| is_tied(new) && item.starts_with(self.prefix(new)));
            let is_before = |new: &&Item| {
                if is_tied(new) { compare(self.prefix(new), item).is_lt() } else { new.opening.bytes < first }
            };
            let due = waiting.iter().take_while(is_before).count();
            if ours || due > 0 {
                push_old(text, start, kept..position.saturating_sub(1));
                kept = if ours { position + length + 1 } else { position };
            }
            if !ours {
                self.push_new(text, start, &waiting[..due]);
                waiting = &waiting[due..];
            }
            position += length + 1;
        }
        push_old(text, start, kept..old.end);
        self.push_new(text, start, waiting);
        Span::new(start, text.len())
    }

    #[inline]
    fn push_new(&self, text: &mut String, list_start: usize, items: &[Item]) {
        for item in items.iter().filter(|item| item.value_start < item.end) {
            push_separator(text, list_start);
            push_from(text, &self.text, item.start..item.end);
        }
    }
}

#[inline]
fn push_old(text: &mut String, list_start: usize, run: Range<usize>) {
    if !run.is_empty() {
        push_separator(text, list_start);
        push_within(text, run);
    }
}

#[inline]
fn push_separator(text: &mut String, list_start: usize) {
    if text.len() > list_start {
        text.push('|');
    }
}

/// The first eight bytes in lower case, as a number that sorts as they do.
#[inline(always)]
fn opening(text: &[u8]) -> u64 {
    const ONES: u64 = u64::MAX / 255;
    let bytes = text
        .first_chunk()
        .copied()
        .unwrap_or_else(|| std::array::from_fn(|at| text.get(at).copied().unwrap_or(0)));
    let (bytes, high_bits) = (u64::from_be_bytes(bytes), 0x80 * ONES);
    let at_least = |letter: u8| (bytes | high_bits) - u64::from(letter) * ONES;
    bytes | (at_least(b'A') & !at_least(b'Z' + 1) & !bytes & high_bits) >> 2
}

/// The UD validator's order: whole items, without regard to case.
#[inline]
fn compare(left: &[u8], right: &[u8]) -> Ordering {
    left.iter().map(u8::to_ascii_lowercase).cmp(right.iter().map(u8::to_ascii_lowercase))
}

/// The value of the item called `name` in a list.
pub(crate) fn find<'a>(list: &'a str, name: &str) -> Option<&'a str> {
    list.split('|').find_map(|item| item.strip_prefix(name)?.strip_prefix('='))
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    fn merged(list: &str, features: &Features) -> String {
        let mut text = list.to_owned();
        let span = features.merge(&mut text, 0..list.len());
        text[span.range()].to_owned()
    }

    #[test]
    fn a_value_cannot_break_the_list() {
        let mut features = Features::default();
        features.insert("Suffix", Some("a|b=c,d e%é\t"));
        assert_eq!(merged("", &features), "Suffix=a%7Cb%3Dc%2Cd%20e%25é%09");
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(500))]
        #[test]
        fn merging_is_removal_then_insertion_before_the_first_later_item(
            old in prop::collection::vec("(aaaaaaa)?[aZ_é1]{1,2}(=x{1,40})?", 0..6),
            new in prop::collection::btree_map("(aaaaaaa)?[aZ_é1]{1,2}", prop::option::of("[01]"), 0..4),
        ) {
            let mut features = Features::default();
            let mut expected = old.clone();
            expected.retain(|item| !new.keys().any(|name| item.starts_with(&format!("{name}="))));
            for (name, value) in &new {
                features.insert(name, value.as_deref());
                if let Some(value) = value {
                    let item = format!("{name}={value}");
                    let later = expected.iter().position(|other| other.to_lowercase() > item.to_lowercase());
                    expected.insert(later.unwrap_or(expected.len()), item);
                }
            }
            let once = merged(&old.join("|"), &features);
            prop_assert_eq!(&once, &expected.join("|"));
            prop_assert_eq!(merged(&once, &features), once);
        }
    }
}
