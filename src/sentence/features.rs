//! The `Name=value` items of FEATS and MISC.

use super::Value;
use super::copy::PADDING;
use super::escape::push_escaped;
use super::merge::Change;
use std::cmp::Ordering;
use std::hint::select_unpredictable;
use std::ops::Range;

/// Features to set on a token or to take off it, with
/// [`Sentence::set_features`](super::Sentence::set_features).
///
/// Building the set does the escaping and sorting, so a step can do both once for many tokens.
///
/// ```
/// use wordkin::{Column, Features, Sentence};
///
/// let mut sentence = Sentence::from_words(["dogs"]);
/// sentence.set(0, Column::Feats, "Case=Nom|Number=Plur");
///
/// let mut features = Features::default();
/// features.insert("Cluster", Some("0110"));
/// features.insert("Case", None);
/// sentence.set_features(0, Column::Feats, &features);
/// assert_eq!(sentence.get(0, Column::Feats), Some("Cluster=0110|Number=Plur"));
/// ```
#[derive(Clone, Debug, Default)]
pub struct Features {
    /// The sorted items. Each is `Name=value`, or `Name=` alone for a feature to take off.
    items: Vec<String>,
    /// The items that have a value, as in `|A=1|B=2|`, and then [`PADDING`].
    joined: String,
    /// The first two letters of all the names in lower case, if they share them.
    pub(super) shared_prefix: Option<[u8; 2]>,
    /// The memory of a dropped item, so that refilling the set for each token does not allocate.
    spare: String,
}

impl Features {
    /// Adds or replaces a feature. With no value, or an empty one, tokens lose that feature.
    pub fn insert(&mut self, name: &str, value: Option<&str>) {
        let mut item = std::mem::take(&mut self.spare);
        item.clear();
        push_escaped(&mut item, name, is_special);
        item.push('=');
        let same_name = self.items.iter().position(|other| other.starts_with(&item));
        push_escaped(&mut item, value.unwrap_or_default(), is_special);
        if let Some(index) = same_name {
            self.spare = std::mem::replace(&mut self.items[index], item);
        } else {
            let index = self.items.partition_point(|other| precedes(other, &item));
            self.items.insert(index, item);
            self.shared_prefix = shared_prefix(&self.items);
        }
        self.join_items();
    }

    fn join_items(&mut self) {
        self.joined.clear();
        for item in &self.items {
            if !item.ends_with('=') {
                self.joined.push('|');
                self.joined.push_str(item);
            }
        }
        if !self.joined.is_empty() {
            self.joined.push('|');
        }
        self.joined.push_str(PADDING);
    }

    /// Empties the set.
    pub fn clear(&mut self) {
        self.spare = self.items.drain(..).next().unwrap_or_default();
        self.joined.clear();
        self.shared_prefix = None;
    }

    /// Whether the set has a feature with the name of this item.
    pub(super) fn has_name_of(&self, item: &str) -> bool {
        let Some(equals_sign) = item.find('=') else {
            return false;
        };
        let name = &item[..=equals_sign];
        self.items.iter().any(|own| own.starts_with(name))
    }

    #[inline(always)]
    pub(super) fn change(&self) -> Change<'_> {
        Change {
            removed: self,
            source: &self.joined,
            added: 0..self.joined.len().saturating_sub(PADDING.len()),
        }
    }
}

fn shared_prefix(items: &[String]) -> Option<[u8; 2]> {
    let prefix_of = |item: &String| {
        let letters: &[u8; 2] = item.as_bytes().first_chunk()?;
        Some(letters.map(|byte| byte.to_ascii_lowercase()))
    };
    let prefix = prefix_of(items.first()?)?;
    let is_shared = items.iter().all(|item| prefix_of(item) == Some(prefix));
    (is_shared && prefix.iter().all(u8::is_ascii_lowercase)).then_some(prefix)
}

/// A feature whose value differs from token to token, for
/// [`Sentence::set_feature`](super::Sentence::set_feature).
///
/// ```
/// use wordkin::{Column, Feature, Sentence};
///
/// let lower = Feature::named("Lower");
/// let mut sentence = Sentence::from_words(["Dogs", "BARK"]);
/// sentence.set_feature(Column::Misc, &lower, |sentence, token, value| {
///     value.push_str(&sentence.form(token).to_lowercase());
/// });
/// assert_eq!(sentence.get(1, Column::Misc), Some("Lower=bark"));
/// ```
#[derive(Clone, Debug)]
pub struct Feature {
    /// A set that takes this feature off.
    removal: Features,
    /// What precedes the value: `|Name=`.
    opening: Value,
}

impl Feature {
    /// A feature of this name. The name is escaped here, once.
    pub fn named(name: &str) -> Self {
        let mut removal = Features::default();
        removal.insert(name, None);
        let opening = format!("|{}", removal.items[0]).into();
        Self { removal, opening }
    }

    /// Appends `|Name=value|` with the value that `push_value` appends, unless that is empty.
    #[inline(always)]
    pub(super) fn push_item(&self, out: &mut String, push_value: impl FnOnce(&mut String)) {
        let item_start = out.len();
        self.opening.push_to(out);
        let value_start = out.len();
        push_value(out);
        let is_empty = out.len() == value_start;
        // The test on bytes settles most values, and is faster than the one on characters.
        let value = &out.as_bytes()[value_start..];
        if !value.iter().all(u8::is_ascii_alphanumeric) && out[value_start..].contains(is_special) {
            let unescaped = out.split_off(value_start);
            push_escaped(out, &unescaped, is_special);
        }
        out.push('|');
        // Empty values come at random, so a branch would often be mispredicted.
        out.truncate(select_unpredictable(is_empty, item_start, out.len()));
    }

    /// The change that sets the item which [`Feature::push_item`] wrote at `source[item]`.
    #[inline(always)]
    pub(super) fn change<'a>(&'a self, source: &'a str, item: Range<usize>) -> Change<'a> {
        Change {
            removed: &self.removal,
            source,
            added: item,
        }
    }
}

fn is_special(sign: char) -> bool {
    matches!(sign, '|' | '=' | ',' | '%') || sign.is_whitespace() || sign.is_control()
}

/// Compares as the UD validator does: whole items, without regard to case.
pub(super) fn precedes(item: &str, other: &str) -> bool {
    let item = item.bytes().map(|byte| byte.to_ascii_lowercase());
    let other = other.bytes().map(|byte| byte.to_ascii_lowercase());
    item.cmp(other) == Ordering::Less
}

/// The value of the item called `name` in a list.
pub(crate) fn find<'a>(list: &'a str, name: &str) -> Option<&'a str> {
    list.split('|')
        .find_map(|item| item.strip_prefix(name)?.strip_prefix('='))
}
