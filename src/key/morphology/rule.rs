//! The rules that choose which morphology is attached, and their presets.

use crate::error::listing;
use crate::{Error, Result};
use serde::{Deserialize, Serialize};
use std::fmt;

/// Attaches these features to words with these tags. A word takes the first rule that matches it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct MorphRule {
    /// The names of features, as in UD.
    pub features: Vec<String>,
    /// Coarse tags, fine tags or word classes. A rule without any matches every word.
    pub tags: Vec<String>,
}

impl MorphRule {
    /// Reads `FEATURES@TAGS`, or `FEATURES` alone.
    fn from_text(text: &str) -> Self {
        let (features, tags) = text.split_once('@').unwrap_or((text, ""));
        Self {
            features: split_names(features),
            tags: split_names(tags),
        }
    }
}

fn split_names(list: &str) -> Vec<String> {
    list.split_terminator(',')
        .map(|name| name.trim().to_owned())
        .collect()
}

impl fmt::Display for MorphRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.features.join(","))?;
        if !self.tags.is_empty() {
            write!(f, "@{}", self.tags.join(","))?;
        }
        Ok(())
    }
}

/// A name for one rule, or for two in a row.
struct Preset {
    name: &'static str,
    rules: &'static [&'static str],
}

/// The recipes for German that `docs/keys.md` describes.
const PRESETS: [Preset; 8] = [
    Preset::new("art+case", &["Case@ART"]),
    Preset::new("art+gend", &["Gender@ART"]),
    Preset::new("art+case+gend", &["Case,Gender@ART"]),
    Preset::new("infl+case+gend", &["Case,Gender"]),
    Preset::new("verb+person", &["Person@VERB"]),
    Preset::new("verb+num", &["Number@VERB"]),
    Preset::new("verb+person+num", &["Person,Number@VERB"]),
    Preset::new("all", &["Person,Number@VERB", "Case,Gender"]),
];

impl Preset {
    const fn new(name: &'static str, rules: &'static [&'static str]) -> Self {
        Self { name, rules }
    }
}

/// The rules of a preset, or the one rule `FEATURES@TAGS`.
pub fn parse(text: &str) -> Result<Vec<MorphRule>> {
    if let Some(preset) = PRESETS.iter().find(|preset| preset.name == text) {
        let rules = preset.rules.iter().copied().map(MorphRule::from_text);
        return Ok(rules.collect());
    }
    // UD's feature names begin with a capital, which tells them from a mistyped preset.
    if text.starts_with(char::is_uppercase) || text.contains('@') {
        return Ok(vec![MorphRule::from_text(text)]);
    }
    let names = listing(PRESETS.map(|preset| preset.name));
    Err(Error::options(&format!(
        "[morph] takes FEATURES@TAGS, as in Case,Gender@DET,ADJ, or one of: {names}"
    )))
}

/// Whether a rule is part of a preset, and so need not suit the corpus in every detail.
pub fn is_preset(rule: &MorphRule) -> bool {
    let text = rule.to_string();
    PRESETS
        .iter()
        .any(|preset| preset.rules.contains(&text.as_str()))
}

/// The index of the first rule in the preset that `rules[index]` is part of, or else `index`.
///
/// A key stores rules and not the names of presets, so a preset is recognised by its rules.
pub fn first_of_preset(rules: &[MorphRule], index: usize) -> usize {
    let Some(previous) = index.checked_sub(1) else {
        return index;
    };
    let pair = [rules[previous].to_string(), rules[index].to_string()];
    if PRESETS.iter().any(|preset| preset.rules == pair) {
        previous
    } else {
        index
    }
}
