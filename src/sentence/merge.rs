//! Merges new items into a `|`-separated list of features.

use super::copy::{push_from, push_within};
use super::features::precedes;
use super::item_search::first_later_item;
use super::{Features, Span};
use fearless_simd::Simd;
use std::ops::Range;

/// What happens to one token's list.
pub(super) struct Change<'a> {
    /// Old items with these names are dropped. The added items have no other names.
    pub removed: &'a Features,
    /// A text that holds the added items, and ends in padding for the fast copy.
    pub source: &'a str,
    /// The sorted items in `source`, as in `|A=1|B=2|`. It is empty if there are none.
    pub added: Range<usize>,
}

/// Appends the changed version of the list `text[old]` to `text`, and returns its span.
#[inline(always)]
pub(super) fn merge(
    simd: impl Simd,
    text: &mut String,
    old: Range<usize>,
    change: Change<'_>,
) -> Span {
    let start = text.len();
    // Nearly always, no old item begins like the new ones. Then nothing is dropped, and the new
    // items all go in at one place.
    if let Some(prefix) = change.removed.shared_prefix
        && let Some(offset) =
            first_later_item(simd, &text.as_bytes()[old.start..], old.len(), prefix)
    {
        insert_at(text, old, offset, change);
    } else {
        merge_item_by_item(text, old, change.removed, &change.source[change.added]);
    }
    Span::new(start, text.len())
}

/// Appends the old list with the added items at `offset`, which is an item's start or the end.
///
/// Of the bars around the added items, the first is needed only behind the last old item, and the
/// last only before an old item. The others are trimmed by arithmetic, since branches on the place
/// would often be mispredicted.
#[inline(always)]
fn insert_at(text: &mut String, old: Range<usize>, offset: usize, change: Change<'_>) {
    let is_at_end = offset == old.len();
    let has_bars = !change.added.is_empty();
    let drops_first_bar = has_bars & (!is_at_end | old.is_empty());
    let drops_last_bar = has_bars & is_at_end;
    let start = change.added.start + usize::from(drops_first_bar);
    let end = change.added.end - usize::from(drops_last_bar);
    push_within(text, old.start..old.start + offset);
    push_from(text, change.source, start..end);
    push_within(text, old.start + offset..old.end);
}

/// Appends the old items that are kept, with each added item before the first that it precedes.
#[inline(never)]
fn merge_item_by_item(text: &mut String, old: Range<usize>, removed: &Features, added: &str) {
    let list_start = text.len();
    let separate = |text: &mut String| {
        if text.len() > list_start {
            text.push('|');
        }
    };
    let mut added = added.split_terminator('|').skip(1).peekable();
    let mut next = old.start;
    while next < old.end {
        let rest = &text[next..old.end];
        let item = next..next + rest.find('|').unwrap_or(rest.len());
        next = item.end + 1;
        if item.is_empty() || removed.has_name_of(&text[item.clone()]) {
            continue;
        }
        while let Some(new) = added.next_if(|new| precedes(new, &text[item.clone()])) {
            separate(text);
            text.push_str(new);
        }
        separate(text);
        push_within(text, item);
    }
    for new in added {
        separate(text);
        text.push_str(new);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sentence::Feature;
    use crate::sentence::copy::PADDING;
    use fearless_simd::dispatch;
    use proptest::collection::{btree_map, vec};
    use proptest::prelude::*;
    use std::collections::BTreeMap;

    /// Names with their new values.
    type NewFeatures = BTreeMap<String, Option<String>>;

    fn merged(list: &str, features: &Features) -> String {
        // What stands behind the list must not be taken for one of its items.
        let mut text = format!("{list}|Mx{PADDING}");
        let old = 0..list.len();
        let change = features.change();
        let span = dispatch!(crate::simd::level(), simd => merge(simd, &mut text, old, change));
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

    fn naive_merge(old: &[String], new: &NewFeatures) -> String {
        let is_replaced = |item: &str| new.keys().any(|name| item.starts_with(&format!("{name}=")));
        let mut items = old.to_vec();
        items.retain(|item| !item.is_empty() && !is_replaced(item));
        for (name, value) in new {
            let Some(value) = value else { continue };
            let item = format!("{name}={value}");
            let is_later = |other: &String| other.to_lowercase() > item.to_lowercase();
            let index = items.iter().position(is_later).unwrap_or(items.len());
            items.insert(index, item);
        }
        items.join("|")
    }

    fn check_merge(old: &[String], new: &NewFeatures) {
        let mut features = Features::default();
        for (name, value) in new {
            features.insert(name, value.as_deref());
        }
        let once = merged(&old.join("|"), &features);
        assert_eq!(once, naive_merge(old, new));
        let twice = merged(&once, &features);
        assert_eq!(twice, once);
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(2000))]
        #[test]
        fn merging_is_removal_then_insertion_before_the_first_later_item(
            old in vec("[aM_é1]{1,3}(=x{1,40})?|[aM]{0,4}", 0..6),
            new in btree_map("(aM|Ma|[aM_é1])[aM]?", prop::option::of("[01]"), 0..4),
        ) {
            check_merge(&old, &new);
        }
    }
}
