//! A token's tags and features, and the rule that they match.

use super::{MorphRule, values};
use crate::sentence::{Column, Sentence, features};

/// The word classes that both STTS and UD can express. All but `VERB` have their STTS names.
pub(super) const WORD_CLASSES: [&str; 7] =
    ["ART", "ADJA", "PRELS", "PIS", "PPOSAT", "PPER", "VERB"];

/// STTS's tags for full, auxiliary and modal verbs begin with these.
const STTS_VERB_PREFIXES: [&str; 3] = ["VV", "VA", "VM"];

/// What rules look at in a token. Whatever the token lacks is empty.
pub struct Analysis<'a> {
    word_class: &'a str,
    upos: &'a str,
    xpos: &'a str,
    feats: &'a str,
}

/// The rule that a token takes.
#[derive(Clone, Copy)]
pub struct RuleMatch<'a> {
    /// The index of the rule.
    pub rule: usize,
    /// The tag that matched. A rule without tags gives the word class, which may be empty.
    pub tag: &'a str,
}

impl<'a> Analysis<'a> {
    pub fn of(sentence: &'a Sentence, token: usize) -> Self {
        let cell = |column| sentence.original(token, column).unwrap_or_default();
        let upos = cell(Column::Upos);
        let xpos = cell(Column::Xpos);
        let feats = cell(Column::Feats);
        Self {
            word_class: word_class(upos, xpos, feats).unwrap_or_default(),
            upos,
            xpos,
            feats,
        }
    }

    pub fn has_tag(&self, tag: &str) -> bool {
        [self.word_class, self.upos, self.xpos].contains(&tag)
    }

    pub fn has_morphology(&self) -> bool {
        !self.feats.is_empty()
    }

    pub fn value_of(&self, feature: &str) -> Option<&'a str> {
        values::value_of(feature, self.feats)
    }

    pub fn first_match(&self, rules: &'a [MorphRule]) -> Option<RuleMatch<'a>> {
        for (index, rule) in rules.iter().enumerate() {
            if let Some(tag) = self.matching_tag(rule) {
                return Some(RuleMatch { rule: index, tag });
            }
        }
        None
    }

    fn matching_tag(&self, rule: &'a MorphRule) -> Option<&'a str> {
        if rule.tags.is_empty() {
            return Some(self.word_class);
        }
        let tag = rule.tags.iter().find(|tag| self.has_tag(tag))?;
        Some(tag)
    }
}

/// Which of the [`WORD_CLASSES`] a token is in.
fn word_class<'a>(upos: &str, xpos: &'a str, feats: &str) -> Option<&'a str> {
    if matches!(xpos, "ART" | "ADJA" | "PRELS" | "PIS" | "PPOSAT" | "PPER") {
        return Some(xpos);
    }
    let is_stts_verb = |prefix: &&str| xpos.starts_with(prefix);
    if matches!(upos, "VERB" | "AUX") || STTS_VERB_PREFIXES.iter().any(is_stts_verb) {
        return Some("VERB");
    }
    // STTS keeps these words out of the classes, though their UD features might put them in one.
    if matches!(xpos, "PRF" | "PDS" | "PRELAT" | "PPOSS" | "PIAT" | "ADJD") {
        return None;
    }
    word_class_in_ud(upos, feats)
}

/// The class of a determiner, adjective or pronoun, which UD expresses through features.
fn word_class_in_ud(upos: &str, feats: &str) -> Option<&'static str> {
    let has = |feature, wanted| {
        let values = features::find(feats, feature);
        values.is_some_and(|values| values.split(',').any(|value| value == wanted))
    };
    match upos {
        "DET" if has("PronType", "Art") => Some("ART"),
        "DET" | "PRON" if has("Poss", "Yes") => Some("PPOSAT"),
        "ADJ" if features::find(feats, "Case").is_some() => Some("ADJA"),
        "PRON" if has("PronType", "Rel") => Some("PRELS"),
        "PRON" if has("PronType", "Ind") => Some("PIS"),
        "PRON" if has("PronType", "Prs") && !has("Reflex", "Yes") => Some("PPER"),
        _ => None,
    }
}
