//! Attaches chosen morphology to a lemma, with the same result from STTS and from UD annotation.
//!
//! The attachment is what follows the underscore in a key such as `der_ART.nom.masc`.

mod analysis;
mod rule;
mod values;

pub(super) use analysis::{Analysis, RuleMatch};
pub(crate) use rule::MorphRule;
pub(super) use rule::{first_of_preset, is_preset, parse};

use super::{ATTACHMENT_MARK, push_lowercase};
use crate::Sentence;
use analysis::WORD_CLASSES;

/// Stands between the tag and the values of an attachment.
const PART_SEPARATOR: char = '.';

/// The values of UD's universal features, in lower case.
const UD_VALUES: &[&str] = &[
    "abe", "abl", "abs", "acc", "act", "add", "ade", "admr", "all", "anim", "antip", "art", "bas",
    "ben", "card", "cau", "cmp", "cnd", "cns", "coll", "com", "cons", "conv", "count", "dat",
    "def", "del", "dem", "des", "dir", "dis", "dist", "dual", "ela", "elev", "emp", "equ", "erg",
    "ess", "exc", "fem", "fh", "fin", "form", "frac", "fut", "gdv", "gen", "ger", "grpa", "grpl",
    "hab", "hum", "humb", "ill", "imp", "inan", "ind", "ine", "inf", "infm", "ins", "int", "inv",
    "irr", "iter", "jus", "lat", "loc", "masc", "mid", "mult", "nec", "neg", "neut", "nfh", "nhum",
    "nom", "opt", "ord", "par", "part", "pass", "past", "pauc", "per", "perf", "plur", "pos",
    "pot", "pqp", "pres", "prog", "prosp", "prp", "prs", "ptan", "qot", "range", "rcp", "rel",
    "sbe", "sbl", "sets", "sing", "spec", "spl", "sub", "sup", "tem", "ter", "tot", "tra", "tri",
    "vnoun", "voc", "yes",
];

/// Appends `_TAG.value.value`, or as much of it as the token has.
pub(super) fn attach(
    rules: &[MorphRule],
    with_tag: bool,
    sentence: &Sentence,
    token: usize,
    key: &mut String,
) {
    let analysis = Analysis::of(sentence, token);
    let Some(matched) = analysis.first_match(rules) else {
        return;
    };
    let mut separator = ATTACHMENT_MARK;
    if with_tag && !matched.tag.is_empty() {
        key.push(separator);
        key.push_str(matched.tag);
        separator = PART_SEPARATOR;
    }
    for feature in &rules[matched.rule].features {
        if let Some(value) = analysis.value_of(feature) {
            key.push(separator);
            push_lowercase(value, key);
            separator = PART_SEPARATOR;
        }
    }
}

/// Whether one of the rules could have attached this text. None attaches the `York` of `New_York`.
pub(super) fn is_attachment(rules: &[MorphRule], with_tag: bool, text: &str) -> bool {
    rules.iter().any(|rule| could_attach(rule, with_tag, text))
}

fn could_attach(rule: &MorphRule, with_tag: bool, text: &str) -> bool {
    let mut parts = text.split(PART_SEPARATOR).peekable();
    if with_tag {
        parts.next_if(|part| could_attach_tag(rule, part));
    }
    let is_value = |part: &str| !part.is_empty() && !part.contains(char::is_uppercase);
    let value_count = parts.clone().count();
    value_count <= rule.features.len() && parts.all(is_value)
}

fn could_attach_tag(rule: &MorphRule, tag: &str) -> bool {
    if rule.tags.is_empty() {
        WORD_CLASSES.contains(&tag)
    } else {
        rule.tags.iter().any(|named| named == tag)
    }
}

/// Whether an attachment has only tags, one-letter codes and the values of UD's universal features.
pub(super) fn has_usual_values(attachment: &str) -> bool {
    // UD puts a comma between the values of one feature, as in `Case=Acc,Dat`.
    attachment.split([PART_SEPARATOR, ',']).all(|part| {
        let is_code = part.len() == 1;
        let is_tag = part.contains(char::is_uppercase);
        is_code || is_tag || UD_VALUES.contains(&part)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Column;

    /// One way to annotate "der Hund bellt".
    struct Scheme {
        tag_column: Column,
        tags: [&'static str; 3],
        feats: [&'static str; 3],
    }

    const LEMMAS: [&str; 3] = ["der", "Hund", "bellen"];
    const UD: Scheme = Scheme {
        tag_column: Column::Upos,
        tags: ["DET", "NOUN", "VERB"],
        feats: [
            "Case=Nom|Gender=Masc|PronType=Art",
            "Case=Nom|Gender=Masc",
            "Number=Sing|Person=3",
        ],
    };
    const MATE: Scheme = stts([
        "case=nom|gender=masc",
        "case=nom|number=sg|gender=masc",
        "number=sg|person=3",
    ]);
    const TIGER: Scheme = stts(["Nom.Sg.Masc", "Nom.Sg.Masc", "3.Sg.Pres.Ind"]);
    const TUEBA: Scheme = stts(["nsm", "nsm", "3sis"]);

    const fn stts(feats: [&'static str; 3]) -> Scheme {
        Scheme {
            tag_column: Column::Xpos,
            tags: ["ART", "NN", "VVFIN"],
            feats,
        }
    }

    fn keys(rule: &str, with_tag: bool, scheme: &Scheme) -> String {
        let rules = parse(rule).unwrap();
        let sentence = Sentence::from_columns(&[
            (scheme.tag_column, &scheme.tags),
            (Column::Feats, &scheme.feats),
        ])
        .unwrap();
        let mut keys = LEMMAS.map(str::to_owned);
        for (token, key) in keys.iter_mut().enumerate() {
            attach(&rules, with_tag, &sentence, token, key);
        }
        keys.join(" ")
    }

    #[test]
    fn every_preset_gives_the_same_keys_from_every_annotation_scheme() {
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
            let untagged = tagged
                .replace("ART.", "")
                .replace("VERB.", "")
                .replace("_VERB", "");
            for scheme in [UD, MATE, TIGER, TUEBA] {
                assert_eq!(keys(preset, true, &scheme), tagged);
                assert_eq!(keys(preset, false, &scheme), untagged);
            }
        }
    }

    #[test]
    fn a_rule_attaches_the_tag_that_it_names() {
        assert_eq!(keys("Case@NOUN", true, &UD), "der Hund_NOUN.nom bellen");
    }
}
