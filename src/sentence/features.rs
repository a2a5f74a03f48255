//! `Name=value` items, and how they are merged into FEATS or MISC.

use super::copy::{PADDING, WINDOW, push_from, push_within};
use super::item_search::first_later_item;
use super::{Span, Value, escape::push_escaped};
use fearless_simd::Simd;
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

/// The items that one token gets, with a bar around each, as a part of a text that ends in [`PADDING`].
pub(super) struct Joined<'a>(pub &'a str, pub Range<usize>);

impl Features {
    /// Adds or replaces a feature. With no value, or an empty one, it removes that name from the token.
    pub fn insert(&mut self, name: &str, value: Option<&str>) {
        let mut item = std::mem::take(&mut self.spare);
        item.clear();
        push_escaped(&mut item, name, is_special);
        item.push('=');
        let same = self.items.iter().position(|other| other.starts_with(&item));
        push_escaped(&mut item, value.unwrap_or_default(), is_special);
        match same {
            Some(index) => self.spare = std::mem::replace(&mut self.items[index], item),
            None => {
                self.items.insert(
                    self.items
                        .partition_point(|other| compare(other, &item).is_lt()),
                    item,
                );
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
        self.joined.clear();
        self.opening = None;
    }

    #[inline(always)]
    pub(super) fn joined(&self) -> Joined<'_> {
        Joined(&self.joined, 0..self.joined.len().saturating_sub(WINDOW))
    }

    /// Appends the list at `old` to `text`, less the items with our names and with the `new` items in their places.
    #[inline(always)]
    pub(super) fn merge(
        &self,
        simd: impl Simd,
        text: &mut String,
        old: Range<usize>,
        Joined(items, new): Joined<'_>,
    ) -> Span {
        let start = text.len();
        // Nearly always, no old item begins like ours, and so ours all go in at one place.
        if let Some(opening) = self.opening
            && let Some(place) =
                first_later_item(simd, &text.as_bytes()[old.start..], old.len(), opening)
        {
            let (is_last, has_bars) = (place == old.len(), !new.is_empty());
            let first = new.start + usize::from(has_bars & (!is_last | old.is_empty()));
            push_within(text, old.start..old.start + place);
            push_from(
                text,
                items,
                first..new.end - usize::from(has_bars & is_last),
            );
            push_within(text, old.start + place..old.end);
        } else {
            self.merge_item_by_item(text, old, &items[new]);
        }
        Span::new(start, text.len())
    }

    #[inline(never)]
    fn merge_item_by_item(&self, text: &mut String, old: Range<usize>, new: &str) {
        let (start, mut next) = (text.len(), old.start);
        let mut waiting = new.split_terminator('|').skip(1).peekable();
        let separate = |text: &mut String| text.extend((text.len() > start).then_some('|'));
        while next < old.end || waiting.peek().is_some() {
            let item = next.min(old.end)
                ..text[next.min(old.end)..old.end]
                    .find('|')
                    .map_or(old.end, |length| next + length);
            let name = text[item.clone()]
                .split_inclusive('=')
                .next()
                .filter(|name| name.ends_with('='));
            if item.is_empty() && next < old.end
                || name.is_some_and(|name| self.items.iter().any(|ours| ours.starts_with(name)))
            {
                next = item.end + 1;
                continue;
            }
            let ours = waiting
                .next_if(|ours| next >= old.end || compare(ours, &text[item.clone()]).is_lt());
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

/// A feature whose value differs from token to token, for [`Sentence::set_feature`](super::Sentence::set_feature).
#[derive(Clone, Debug)]
pub struct Feature {
    pub(super) removal: Features,
    /// `|Name=`
    opening: Value,
}

impl Feature {
    /// The name is escaped here, once.
    pub fn named(name: &str) -> Self {
        let mut removal = Features::default();
        removal.insert(name, None);
        Self {
            opening: format!("|{}", removal.items[0]).into(),
            removal,
        }
    }

    /// Appends the item with the value that `push_value` appends, between bars, or nothing if the value is empty.
    #[inline(always)]
    pub(super) fn push_item(&self, out: &mut String, push_value: impl FnOnce(&mut String)) {
        let start = out.len();
        self.opening.push_to(out);
        let value = out.len();
        push_value(out);
        if !out.as_bytes()[value..]
            .iter()
            .all(u8::is_ascii_alphanumeric)
            && out[value..].contains(is_special)
        {
            let raw = out.split_off(value);
            push_escaped(out, &raw, is_special);
        }
        out.push('|');
        out.truncate(std::hint::select_unpredictable(
            out.len() == value + 1,
            start,
            out.len(),
        ));
    }
}

fn is_special(sign: char) -> bool {
    matches!(sign, '|' | '=' | ',' | '%') || sign.is_whitespace() || sign.is_control()
}

/// The UD validator's order: whole items, without regard to case.
fn compare(left: &str, right: &str) -> Ordering {
    left.bytes()
        .map(|byte| byte.to_ascii_lowercase())
        .cmp(right.bytes().map(|byte| byte.to_ascii_lowercase()))
}

/// The value of the item called `name` in a list.
pub(crate) fn find<'a>(list: &'a str, name: &str) -> Option<&'a str> {
    list.split('|')
        .find_map(|item| item.strip_prefix(name)?.strip_prefix('='))
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    fn merged(list: &str, features: &Features) -> String {
        let mut text = format!("{list}|Mx{PADDING}");
        let span = fearless_simd::dispatch!(crate::simd::level(), simd => features.merge(simd, &mut text, 0..list.len(), features.joined()));
        text[span.range()].to_owned()
    }

    #[test]
    fn a_value_cannot_break_the_list() {
        let mut features = Features::default();
        features.insert("Suffix", Some("a|b=c,d e%é\t"));
        assert_eq!(merged("", &features), "Suffix=a%7Cb%3Dc%2Cd%20e%25é%09");
        let mut item = String::new();
        Feature::named("Suffix").push_item(&mut item, |out| out.push_str("a|b=c,d e%é\t"));
        assert_eq!(item, "|Suffix=a%7Cb%3Dc%2Cd%20e%25é%09|");
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(2000))]
        #[test]
        fn merging_is_removal_then_insertion_before_the_first_later_item(
            old in prop::collection::vec("[aM_é1]{1,3}(=x{1,40})?|[aM]{0,4}", 0..6),
            new in prop::collection::btree_map("(aM|Ma|[aM_é1])[aM]?", prop::option::of("[01]"), 0..4),
        ) {
            let mut features = Features::default();
            let mut expected = old.clone();
            expected.retain(|item| !item.is_empty() && !new.keys().any(|name| item.starts_with(&format!("{name}="))));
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
