//! Attaches chosen morphology to a lemma, with the same result from STTS and from UD annotation.

use super::{ATTACHMENT_MARK, push_lowercase};
use crate::error::listing;
use crate::sentence::{Column, Sentence, features};
use crate::{Error, Result};
use serde::{Deserialize, Serialize};
use std::fmt;

/// The eight recipes for German; `docs/keys.md` says what each attaches.
const PRESETS: [(&str, &[&str]); 8] = [
    ("art+case", &["Case@ART"]),
    ("art+gend", &["Gender@ART"]),
    ("art+case+gend", &["Case,Gender@ART"]),
    ("infl+case+gend", &["Case,Gender"]),
    ("verb+person", &["Person@VERB"]),
    ("verb+num", &["Number@VERB"]),
    ("verb+person+num", &["Person,Number@VERB"]),
    ("all", &["Person,Number@VERB", "Case,Gender"]),
];

const WORD_CLASSES: [&str; 7] = ["ART", "ADJA", "PRELS", "PIS", "PPOSAT", "PPER", "VERB"];

/// These features, on words with these tags. Of several rules, a word takes the first that fits.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct MorphRule {
    /// Names as in UD.
    pub features: Vec<String>,
    /// Coarse tags, fine tags or word classes. Empty for every word.
    pub tags: Vec<String>,
}

impl fmt::Display for MorphRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.features.join(","))?;
        if self.tags.is_empty() {
            Ok(())
        } else {
            write!(f, "@{}", self.tags.join(","))
        }
    }
}

/// The rules of a preset, or the one rule `FEATURES@TAGS`.
pub(super) fn parse(text: &str) -> Result<Vec<MorphRule>> {
    let rule = |text: &str| {
        let (features, tags) = text.split_once('@').unwrap_or((text, ""));
        let list = |names: &str| {
            names
                .split_terminator(',')
                .map(|name| name.trim().to_owned())
                .collect()
        };
        MorphRule {
            features: list(features),
            tags: list(tags),
        }
    };
    match PRESETS.iter().find(|(name, _)| *name == text) {
        Some((_, rules)) => Ok(rules.iter().copied().map(rule).collect()),
        None if text.starts_with(char::is_uppercase) || text.contains('@') => Ok(vec![rule(text)]),
        None => Err(Error::options(&format!(
            "[morph] takes FEATURES@TAGS, as in Case,Gender@DET,ADJ, or one of: {}",
            listing(PRESETS.map(|(name, _)| name))
        ))),
    }
}

/// Whether a rule is part of a preset, and so need not suit the corpus in every detail.
pub(super) fn is_preset(rule: &MorphRule) -> bool {
    PRESETS
        .iter()
        .flat_map(|(_, rules)| *rules)
        .any(|preset| *preset == rule.to_string())
}

/// The index of the rule with which the preset of this rule begins, or its own if it stands alone.
pub(super) fn first_of_preset(rules: &[MorphRule], index: usize) -> usize {
    let Some(previous) = index.checked_sub(1) else {
        return index;
    };
    let pair = [previous, index].map(|index| rules[index].to_string());
    if PRESETS.iter().any(|(_, preset)| *preset == pair) {
        previous
    } else {
        index
    }
}

/// What rules look at in a token.
pub(super) struct Analysis<'a> {
    /// The word class, UPOS and XPOS.
    pub tags: [&'a str; 3],
    pub feats: &'a str,
}

impl<'a> Analysis<'a> {
    pub fn of(sentence: &'a Sentence, token: usize) -> Self {
        let [upos, xpos, feats] = [Column::Upos, Column::Xpos, Column::Feats]
            .map(|column| sentence.original(token, column).unwrap_or_default());
        Self {
            tags: [word_class(upos, xpos, feats), upos, xpos],
            feats,
        }
    }

    /// The index of the first rule that fits, and the tag that it fits by.
    pub fn first_rule(&self, rules: &'a [MorphRule]) -> Option<(usize, &'a str)> {
        rules.iter().enumerate().find_map(|(index, rule)| {
            let named = rule
                .tags
                .iter()
                .map(String::as_str)
                .find(|tag| self.tags.contains(tag));
            Some((
                index,
                named.or(rule.tags.is_empty().then_some(self.tags[0]))?,
            ))
        })
    }

    pub fn value_of(&self, feature: &str) -> Option<&'a str> {
        value_of(feature, self.feats)
    }
}

/// Whether these rules could have attached this text, which the `York` of `New_York` is not.
pub(super) fn is_attachment(rules: &[MorphRule], with_tag: bool, text: &str) -> bool {
    rules.iter().any(|rule| {
        let is_class = |tag: &str| rule.tags.is_empty() && WORD_CLASSES.contains(&tag);
        let is_tag =
            |tag: &&str| with_tag && (rule.tags.iter().any(|named| named == tag) || is_class(tag));
        let mut parts = text.split('.').peekable();
        parts.next_if(is_tag);
        let is_value = |part: &str| !part.is_empty() && !part.contains(char::is_uppercase);
        parts.clone().count() <= rule.features.len() && parts.all(is_value)
    })
}

/// Whether an attachment has only tags, the one-letter codes of a tag set, and the values of UD's universal features.
pub(super) fn has_usual_values(attachment: &str) -> bool {
    const VALUES: &str = "abe abl abs acc act add ade admr all anim antip art bas ben card cau cmp cnd cns coll com \
        cons conv count dat def del dem des dir dis dist dual ela elev emp equ erg ess exc fem fh fin form frac fut \
        gdv gen ger grpa grpl hab hum humb ill imp inan ind ine inf infm ins int inv irr iter jus lat loc masc mid \
        mult nec neg neut nfh nhum nom opt ord par part pass past pauc per perf plur pos pot pqp pres prog prosp prp \
        prs ptan qot range rcp rel sbe sbl sets sing spec spl sub sup tem ter tot tra tri vnoun voc yes";
    let is_usual = |value: &str| {
        value.len() == 1
            || value.contains(char::is_uppercase)
            || VALUES.split(' ').any(|usual| usual == value)
    };
    attachment.split(['.', ',']).all(is_usual)
}

/// Appends `_TAG.value.value`, or as much of it as the token has.
pub(super) fn attach(
    rules: &[MorphRule],
    with_tag: bool,
    sentence: &Sentence,
    token: usize,
    key: &mut String,
) {
    let analysis = Analysis::of(sentence, token);
    let Some((rule, tag)) = analysis.first_rule(rules) else {
        return;
    };
    let mut separator = ATTACHMENT_MARK;
    if with_tag && !tag.is_empty() {
        key.push(std::mem::replace(&mut separator, '.'));
        key.push_str(tag);
    }
    for value in rules[rule]
        .features
        .iter()
        .filter_map(|name| analysis.value_of(name))
    {
        key.push(std::mem::replace(&mut separator, '.'));
        push_lowercase(value, key);
    }
}

/// One of seven classes that both tag sets can express, under its STTS name, or nothing. All verbs are `VERB`.
fn word_class<'a>(upos: &str, xpos: &'a str, feats: &str) -> &'a str {
    let has = |name, value| {
        features::find(feats, name).is_some_and(|list| list.split(',').any(|v| v == value))
    };
    match (xpos, upos) {
        ("ART" | "ADJA" | "PRELS" | "PIS" | "PPOSAT" | "PPER", _) => xpos,
        (_, "VERB" | "AUX") => "VERB",
        _ if ["VV", "VA", "VM"]
            .iter()
            .any(|start| xpos.starts_with(start)) =>
        {
            "VERB"
        }
        ("PRF" | "PDS" | "PRELAT" | "PPOSS" | "PIAT" | "ADJD", _) => "",
        (_, "DET") if has("PronType", "Art") => "ART",
        (_, "DET" | "PRON") if has("Poss", "Yes") => "PPOSAT",
        (_, "ADJ") if features::find(feats, "Case").is_some() => "ADJA",
        (_, "PRON") if has("PronType", "Rel") => "PRELS",
        (_, "PRON") if has("PronType", "Ind") => "PIS",
        (_, "PRON") if has("PronType", "Prs") && !has("Reflex", "Yes") => "PPER",
        _ => "",
    }
}

/// A feature's value from UD (`Number=Sing`), Mate (`number=sg`), TIGER (`Nom.Sg.Masc`) or TüBa-D/Z (`nsm`).
fn value_of<'a>(name: &str, feats: &'a str) -> Option<&'a str> {
    let values: &[&str] = match name {
        "Case" => &["nom", "gen", "dat", "acc"],
        "Gender" => &["masc", "fem", "neut"],
        "Number" => &["sg", "pl"],
        "Person" => &["1", "2", "3"],
        _ => &[],
    };
    let named = feats
        .split('|')
        .filter_map(|item| item.split_once('='))
        .find(|(n, _)| n.eq_ignore_ascii_case(name));
    let bare = || {
        feats
            .split(['|', '.'])
            .find(|item| values.iter().any(|value| item.eq_ignore_ascii_case(value)))
    };
    let letter = match (name, feats.as_bytes()) {
        ("Case", [case, b's' | b'p' | b'*', b'm' | b'f' | b'n' | b'*', ..]) => Some(case),
        (
            "Gender",
            [
                b'n' | b'g' | b'd' | b'a' | b'*',
                b's' | b'p' | b'*',
                gender,
                ..,
            ],
        ) => Some(gender),
        ("Number", [b'n' | b'g' | b'd' | b'a' | b'*' | b'1'..=b'3', number, ..]) => Some(number),
        ("Person", [person @ b'1'..=b'3', b's' | b'p', ..] | [_, b's' | b'p', _, person]) => {
            Some(person)
        }
        _ => None,
    };
    let compact = || {
        values
            .iter()
            .copied()
            .find(|value| feats.len() <= 4 && value.as_bytes().first() == letter)
    };
    match named
        .map(|(_, value)| value)
        .or_else(bare)
        .or_else(compact)?
    {
        "*" => None,
        "sg" | "Sg" => Some("sing"),
        "pl" | "Pl" => Some("plur"),
        value => Some(value),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn keys(rule: &str, with_tag: bool, tags: (Column, [&str; 3]), feats: [&str; 3]) -> String {
        let lemmas = ["der", "Hund", "bellen"];
        let sentence =
            Sentence::from_columns(&[(tags.0, &tags.1), (Column::Feats, &feats)]).unwrap();
        let key = |token: usize| {
            let mut key = lemmas[token].to_owned();
            attach(&parse(rule).unwrap(), with_tag, &sentence, token, &mut key);
            key
        };
        [0, 1, 2].map(key).join(" ")
    }

    #[test]
    fn every_preset_gives_the_same_keys_from_every_annotation_scheme() {
        let stts = (Column::Xpos, ["ART", "NN", "VVFIN"]);
        let ud = (Column::Upos, ["DET", "NOUN", "VERB"]);
        let schemes = [
            (
                ud,
                [
                    "Case=Nom|Gender=Masc|PronType=Art",
                    "Case=Nom|Gender=Masc",
                    "Number=Sing|Person=3",
                ],
            ),
            (
                stts,
                [
                    "case=nom|gender=masc",
                    "case=nom|number=sg|gender=masc",
                    "number=sg|person=3",
                ],
            ),
            (stts, ["Nom.Sg.Masc", "Nom.Sg.Masc", "3.Sg.Pres.Ind"]),
            (stts, ["nsm", "nsm", "3sis"]),
        ];
        for (preset, tagged) in [
            ("art+case", "der_ART.nom Hund bellen"),
            ("art+gend", "der_ART.masc Hund bellen"),
            ("art+case+gend", "der_ART.nom.masc Hund bellen"),
            (
                "infl+case+gend",
                "der_ART.nom.masc Hund_nom.masc bellen_VERB",
            ),
            ("verb+person", "der Hund bellen_VERB.3"),
            ("verb+num", "der Hund bellen_VERB.sing"),
            ("verb+person+num", "der Hund bellen_VERB.3.sing"),
            ("all", "der_ART.nom.masc Hund_nom.masc bellen_VERB.3.sing"),
        ] {
            for (tags, feats) in schemes {
                assert_eq!(keys(preset, true, tags, feats), tagged);
                let untagged = tagged
                    .replace("ART.", "")
                    .replace("VERB.", "")
                    .replace("_VERB", "");
                assert_eq!(keys(preset, false, tags, feats), untagged);
            }
        }
        assert_eq!(
            keys("Case@NOUN", true, ud, schemes[0].1),
            "der Hund_NOUN.nom bellen"
        );
    }
}
