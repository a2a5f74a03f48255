//! Finds rules for morphology that never apply in a corpus, as a mistyped one would not.

use super::morphology::{Analysis, MorphRule, first_of_preset, is_preset};
use crate::error::Message;
use crate::{Error, Result, Sentence};

/// What has not been met so far. Once that is nothing, watching a corpus costs nothing.
#[derive(Clone, Debug)]
pub(crate) struct MorphUsage<'a> {
    rules: &'a [MorphRule],
    with_tag: bool,
    /// Each with the index of its rule.
    unmet: Vec<(usize, Need<'a>)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Need<'a> {
    /// A word with this tag.
    Tag(&'a str),
    /// A word with morphology that the rule attaches something to. For a preset, any of its rules will do.
    AnyFeature,
    /// One that has this feature.
    Feature(&'a str),
}

impl<'a> MorphUsage<'a> {
    pub fn of(rules: &'a [MorphRule], with_tag: bool) -> Self {
        let mut unmet = Vec::new();
        for (index, rule) in rules.iter().enumerate() {
            if !is_preset(rule) {
                unmet.extend(rule.tags.iter().map(|tag| (index, Need::Tag(tag))));
                unmet.extend(
                    rule.features
                        .iter()
                        .map(|feature| (index, Need::Feature(feature))),
                );
            }
            unmet.push((first_of_preset(rules, index), Need::AnyFeature));
        }
        Self {
            rules,
            with_tag,
            unmet,
        }
    }

    #[inline]
    pub fn watch(&mut self, sentence: &Sentence) {
        if self.unmet.is_empty() {
            return;
        }
        for token in sentence.tokens() {
            let analysis = Analysis::of(sentence, token);
            let (taken, tag) = analysis.first_rule(self.rules).unzip();
            let attaches_tag = self.with_tag && tag != Some("") && !analysis.feats.is_empty();
            let has = |feature: &str| analysis.value_of(feature).is_some();
            let attaches = |rule: &MorphRule| {
                rule.features.is_empty() || rule.features.iter().any(|name| has(name))
            };
            let is_met = |&(index, need): &(usize, Need<'_>)| match (need, taken) {
                (Need::Tag(tag), _) => analysis.tags.contains(&tag),
                (_, None) => false,
                (Need::AnyFeature, Some(taken)) => {
                    first_of_preset(self.rules, taken) == index
                        && (attaches_tag || attaches(&self.rules[taken]))
                }
                (Need::Feature(feature), Some(taken)) => taken == index && has(feature),
            };
            self.unmet.retain(|need| !is_met(need));
        }
    }

    /// Counts as met whatever was met in another part of the corpus.
    pub fn join(&mut self, other: &Self) {
        self.unmet.retain(|need| other.unmet.contains(need));
    }

    pub fn ensure_all_applied(&self) -> Result<()> {
        let Some(&(index, need)) = self.unmet.first() else {
            return Ok(());
        };
        let cause = match need {
            Need::Tag(tag) => format!("no word has the tag {tag}"),
            Need::AnyFeature => "no word that takes the rule has its features".to_owned(),
            Need::Feature(feature) => format!("no word that takes the rule has {feature}"),
        };
        let message = Message::from("`")
            .option("morph", Some(&self.rules[index].to_string()))
            .text(format!(
                "` never applies as written: {cause} in this corpus, so it attaches nothing; \
                 check the names, and that the corpus has FEATS"
            ));
        Err(Error::Options(message))
    }
}
