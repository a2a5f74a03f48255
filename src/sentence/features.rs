//! `Name=value` items, and how they are merged into FEATS or MISC.

use super::copy::{PADDING, WINDOW, push_from, push_within};
use super::{Span, escape::push_escaped};
use crate::math::scan::first_later_item;
use std::cmp::Ordering;
use std::ops::Range;

/// Features to set on a token, or to take off it, with [`Sentence::set_features`](super::Sentence::set_features).
///
/// Building the set does the escaping and sorting, so a step can do both once and use the set on many tokens.
#[derive(Clone, Debug, Default)]
pub struct Features {
    /// In order: `Name=value`, or `Name=` alone for a feature to take off.
    items: Vec<String>,
    /// The items that have a value, with a bar around each, and then [`PADDING`].
    joined: String,
    /// The first two letters of all the names in lower case, if they share them.
    opening: Option<[u8; 2]>,
    spare: String,
}

impl Features {
    /// Adds or replaces a feature. With no value, or an empty one, it removes that name from the token.
    pub fn insert(&mut self, name: &str, value: Option<&str>) {
        let special = |c: char| matches!(c, '|' | '=' | ',' | '%') || c.is_whitespace() || c.is_control();
        let mut item = std::mem::take(&mut self.spare);
        item.clear();
        push_escaped(&mut item, name, special);
        item.push('=');
        let same = self.items.iter().position(|other| other.starts_with(&item));
        push_escaped(&mut item, value.unwrap_or_default(), special);
        match same {
            Some(index) => self.spare = std::mem::replace(&mut self.items[index], item),
            None => {
                self.items.insert(self.items.partition_point(|other| compare(other, &item).is_lt()), item);
                let opening = |item: &String| {
                    item.as_bytes()
                        .first_chunk()
                        .map(|two: &[u8; 2]| two.map(|byte| byte.to_ascii_lowercase()))
                };
                let shared = opening(&self.items[0])
                    .filter(|first| self.items.iter().all(|item| opening(item) == Some(*first)));
                self.opening = shared.filter(|letters| letters.iter().all(u8::is_ascii_lowercase));
            }
        }
        self.joined.clear();
        self.items
            .iter()
            .filter(|item| !item.ends_with('='))
            .for_each(|item| self.joined.extend(["|", item]));
        self.joined.extend((!self.joined.is_empty()).then_some('|'));
        self.joined.push_str(PADDING);
    }

    /// Empties the set.
    pub fn clear(&mut self) {
        self.spare = self.items.drain(..).next().unwrap_or_default();
        self.opening = None;
    }

    /// Appends the list at `old` to `text`, less the items with our names and with our items in their places.
    #[inline(always)]
    pub(super) fn merge(&self, text: &mut String, old: Range<usize>) -> Span {
        let start = text.len();
        // Nearly always, no old item begins like ours, and so ours all go in at one place.
        match self
            .opening
            .and_then(|opening| first_later_item(&text.as_bytes()[old.start..], old.len(), opening))
        {
            Some(place) => {
                let (is_last, length) = (place == old.len(), self.joined.len() - WINDOW);
                let bars = usize::from(!is_last | old.is_empty())..length.saturating_sub(is_last.into());
                push_within(text, old.start..old.start + place);
                push_from(text, &self.joined, bars.start.min(length)..bars.end);
                push_within(text, old.start + place..old.end);
            }
            None => self.merge_item_by_item(text, old),
        }
        Span::new(start, text.len())
    }

    #[inline(never)]
    fn merge_item_by_item(&self, text: &mut String, old: Range<usize>) {
        let (start, mut next) = (text.len(), old.start);
        let mut waiting = self.items.iter().filter(|item| !item.ends_with('=')).peekable();
        let separate = |text: &mut String| text.extend((text.len() > start).then_some('|'));
        while next < old.end || waiting.peek().is_some() {
            let item = next.min(old.end)
                ..text[next.min(old.end)..old.end].find('|').map_or(old.end, |length| next + length);
            let name = text[item.clone()].split_inclusive('=').next().filter(|name| name.ends_with('='));
            if item.is_empty() && next < old.end
                || name.is_some_and(|name| self.items.iter().any(|ours| ours.starts_with(name)))
            {
                next = item.end + 1;
                continue;
            }
            let ours = waiting.next_if(|ours| next >= old.end || compare(ours, &text[item.clone()]).is_lt());
            separate(text);
            match ours {
                Some(ours) => text.push_str(ours),
                None => {
                    next = item.end + 1;
                    push_within(text, item);
                }
            }
        }
    }
}

/// The UD validator's order: whole items, without regard to case.
fn compare(left: &str, right: &str) -> Ordering {
    left.bytes()
        .map(|byte| byte.to_ascii_lowercase())
        .cmp(right.bytes().map(|byte| byte.to_ascii_lowercase()))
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
        let mut text = format!("{list}|Mx{PADDING}");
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
        #![proptest_config(crate::testing::seeded(2000))]
        #[test]
        fn merging_is_removal_then_insertion_before_the_first_later_item(
            old in prop::collection::vec("[aM_é1]{1,3}(=x{1,40})?", 0..6),
            new in prop::collection::btree_map("(aM|Ma|[aM_é1])[aM]?", prop::option::of("[01]"), 0..4),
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
