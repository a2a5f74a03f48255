//! Finds rules for morphology that never apply in a corpus, and so are most likely mistyped.

use super::morphology::{Analysis, MorphRule, RuleMatch, first_of_preset, is_preset};
use crate::error::Message;
use crate::{Error, Result, Sentence};

/// Tracks what the rules require of a corpus. Once all of it is met, watching costs nothing.
#[derive(Clone, Debug)]
pub(crate) struct MorphUsage<'a> {
    rules: &'a [MorphRule],
    with_tag: bool,
    unmet: Vec<Requirement<'a>>,
}

/// A kind of word that a corpus must have for a rule to apply as it is written.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Requirement<'a> {
    /// The index of the rule. The rules of a preset share the index of its first.
    rule: usize,
    need: Need<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Need<'a> {
    /// A word with this tag.
    Tag(&'a str),
    /// A word that takes the rule and has this feature.
    Feature(&'a str),
    /// A word with morphology, to which the rule or another of its preset attaches something.
    AnyFeature,
}

impl<'a> MorphUsage<'a> {
    pub fn of(rules: &'a [MorphRule], with_tag: bool) -> Self {
        let mut unmet = Vec::new();
        let mut require = |rule, need| unmet.push(Requirement { rule, need });
        for (index, rule) in rules.iter().enumerate() {
            if !is_preset(rule) {
                for tag in &rule.tags {
                    require(index, Need::Tag(tag));
                }
                for feature in &rule.features {
                    require(index, Need::Feature(feature));
                }
            }
            require(first_of_preset(rules, index), Need::AnyFeature);
        }
        Self {
            rules,
            with_tag,
            unmet,
        }
    }

    /// Removes the requirements that this sentence meets.
    #[inline]
    pub fn watch(&mut self, sentence: &Sentence) {
        if self.unmet.is_empty() {
            return;
        }
        let mut unmet = std::mem::take(&mut self.unmet);
        for token in sentence.tokens() {
            let word = Analysis::of(sentence, token);
            let matched = word.first_match(self.rules);
            unmet.retain(|&requirement| !self.is_met(requirement, &word, matched));
        }
        self.unmet = unmet;
    }

    fn is_met(
        &self,
        requirement: Requirement<'_>,
        word: &Analysis<'_>,
        matched: Option<RuleMatch<'_>>,
    ) -> bool {
        match requirement.need {
            Need::Tag(tag) => word.has_tag(tag),
            Need::Feature(feature) => matched.is_some_and(|matched| {
                matched.rule == requirement.rule && word.value_of(feature).is_some()
            }),
            Need::AnyFeature => matched.is_some_and(|matched| {
                first_of_preset(self.rules, matched.rule) == requirement.rule
                    && self.has_effect(matched, word)
            }),
        }
    }

    /// Whether the rule that a word takes finds anything to attach, or asks for no feature.
    fn has_effect(&self, matched: RuleMatch<'_>, word: &Analysis<'_>) -> bool {
        // A tag counts only beside morphology, so that a corpus without FEATS is noticed.
        if self.with_tag && !matched.tag.is_empty() && word.has_morphology() {
            return true;
        }
        let features = &self.rules[matched.rule].features;
        features.is_empty() || features.iter().any(|name| word.value_of(name).is_some())
    }

    /// Counts as met whatever was met in another part of the corpus.
    pub fn join(&mut self, other: &Self) {
        self.unmet
            .retain(|requirement| other.unmet.contains(requirement));
    }

    /// Fails with the first requirement that no sentence has met.
    pub fn ensure_all_applied(&self) -> Result<()> {
        let Some(requirement) = self.unmet.first() else {
            return Ok(());
        };
        let cause = match requirement.need {
            Need::Tag(tag) => format!("no word has the tag {tag}"),
            Need::Feature(feature) => format!("no word that takes the rule has {feature}"),
            Need::AnyFeature => "no word that takes the rule has its features".to_owned(),
        };
        let rule = self.rules[requirement.rule].to_string();
        let message = Message::from("`")
            .option("morph", Some(&rule))
            .text(format!(
                "` never applies as written: {cause} in this corpus, so it attaches nothing; \
                 check the names, and that the corpus has FEATS"
            ));
        Err(Error::Options(message))
    }
}
