//! The `suffix` step: the form less its lemma, as a feature.

use super::{Context, FeatureColumn, Setup, Transform};
use crate::key::SuffixRule;
use crate::{Column, Feature, Result, Sentence};

/// Add each word's suffix as a feature
#[derive(clap::Args)]
pub struct Options {
    /// stem: what follows the part shared with the lemma; length: what follows the lemma's length; lastN: N letters
    #[arg(long, default_value = "stem")]
    rule: SuffixRule,
    /// The feature's name
    #[arg(long, default_value = "Suffix")]
    name: String,
    /// Where to write [default: feats, or misc for UDPipe]
    #[arg(long)]
    column: Option<FeatureColumn>,
}

pub struct Suffix {
    rule: SuffixRule,
    feature: Feature,
    column: Column,
}

impl Suffix {
    pub fn new(Options { rule, name, column }: Options, setup: &mut Setup<'_>) -> Result<Self> {
        let column = setup.feature_column(column);
        setup.writes_feature(&name, column)?;
        setup.decided_by((rule, &name, column.name()));
        if rule.uses_lemma() {
            setup.reads(Column::Lemma);
        }
        Ok(Self {
            rule,
            feature: Feature::named(&name),
            column,
        })
    }
}

impl Transform for Suffix {
    fn apply(&self, sentence: &mut Sentence, _: &mut Context) -> Result<()> {
        if self.rule.uses_lemma() {
            sentence.require(Column::Lemma)?;
        }
        sentence.set_feature(self.column, &self.feature, |sentence, token, out| {
            self.rule.push_suffix(sentence, token, out);
        });
        Ok(())
    }
}
