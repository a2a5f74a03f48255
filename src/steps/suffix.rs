//! The `suffix` step: the form less its lemma, as a feature.

use wordkin::key::SuffixRule;
use wordkin::transform::{Context, FeatureColumn, Setup, Step, Transform};
use wordkin::{Column, Feature, Result, Sentence};

const DEFAULT_NAME: &str = "Suffix";

/// Add each word's suffix as a feature
#[derive(Clone, Debug, clap::Args)]
pub struct Suffix {
    /// stem: what follows the part shared with the lemma; length: what follows the lemma's length;
    /// lastN: N letters
    #[arg(long, default_value_t)]
    rule: SuffixRule,
    /// The feature's name
    #[arg(long, default_value = DEFAULT_NAME)]
    name: String,
    /// Where to write [default: feats, or misc for UDPipe]
    #[arg(long)]
    column: Option<FeatureColumn>,
}

impl Suffix {
    /// The feature `Suffix`, by this rule.
    pub fn new(rule: SuffixRule) -> Self {
        Self {
            rule,
            name: DEFAULT_NAME.to_owned(),
            column: None,
        }
    }

    /// Sets the feature's name.
    pub fn name(mut self, name: impl Into<String>) -> Self {
        self.name = name.into();
        self
    }

    /// Chooses the column, which is otherwise the one that the target parser wants.
    pub fn column(mut self, column: FeatureColumn) -> Self {
        self.column = Some(column);
        self
    }
}

impl Step for Suffix {
    const NAME: &'static str = "suffix";

    fn prepare(self, setup: &mut Setup<'_>) -> Result<Box<dyn Transform>> {
        let column = setup.feature_column(self.column);
        setup.writes_feature(&self.name, column)?;
        setup.decided_by((self.rule, &self.name, column.name()));
        if self.rule.uses_lemma() {
            setup.reads(Column::Lemma);
        }
        Ok(Box::new(Prepared {
            rule: self.rule,
            feature: Feature::named(&self.name),
            column,
        }))
    }
}

struct Prepared {
    rule: SuffixRule,
    feature: Feature,
    column: Column,
}

impl Transform for Prepared {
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
