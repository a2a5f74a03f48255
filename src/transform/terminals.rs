//! The `terminals` step: clusters in place of words.

use super::{Context, LabelOptions, Lookup, Setup, Transform};
use crate::key::unless_punctuation;
use crate::{Column, Result, Sentence, Value};

/// Put each word's cluster in place of the word; punctuation stays
#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    labels: LabelOptions,
    /// What unknown words become
    #[arg(long, value_name = "WORD", default_value = "UNK")]
    unknown: String,
    /// Leave unknown words as they are
    #[arg(long, conflicts_with = "unknown")]
    keep_unknown: bool,
    /// Replace punctuation too
    #[arg(long)]
    cluster_punct: bool,
}

pub struct Terminals {
    lookup: Lookup,
    by_cluster: Vec<Value>,
    unknown: Option<Value>,
    cluster_punct: bool,
}

impl Terminals {
    pub fn new(options: Options, setup: &mut Setup<'_>) -> Result<Self> {
        let (lookup, by_cluster) = options.labels.open(setup)?;
        setup.writes(Column::Form)?;
        let unknown = (!options.keep_unknown).then(|| Value::from(options.unknown));
        setup.decided_by((&by_cluster, &unknown, options.cluster_punct));
        Ok(Self {
            lookup,
            by_cluster,
            unknown,
            cluster_punct: options.cluster_punct,
        })
    }
}

impl Transform for Terminals {
    fn apply(&self, sentence: &mut Sentence, context: &mut Context) -> Result<()> {
        let clusters = context.clusters(&self.lookup, sentence)?;
        let words = unless_punctuation(
            sentence,
            |token| {
                clusters[token]
                    .map(|cluster| &self.by_cluster[cluster as usize])
                    .or(self.unknown.as_ref())
            },
            |word| word.filter(|_| self.cluster_punct),
        );
        sentence.set_values(Column::Form, &words);
        Ok(())
    }
}
