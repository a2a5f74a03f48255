//! The `terminals` step: clusters in place of words.

use wordkin::key::unless_punctuation;
use wordkin::table::Granularity;
use wordkin::transform::{Context, LabelOptions, Lookup, Setup, Step, TableRef, Transform};
use wordkin::{Column, Result, Sentence, Value};

const UNKNOWN_WORD: &str = "UNK";

/// Put each word's cluster in place of the word; punctuation stays
#[derive(Clone, Debug, clap::Args)]
pub struct Terminals {
    #[command(flatten)]
    labels: LabelOptions,
    /// What unknown words become
    #[arg(long, value_name = "WORD", default_value = UNKNOWN_WORD)]
    unknown: String,
    /// Leave unknown words as they are
    #[arg(long, conflicts_with = "unknown")]
    keep_unknown: bool,
    /// Replace punctuation too
    #[arg(long)]
    cluster_punct: bool,
}

impl Terminals {
    /// Replaces words with a table's own clusters.
    pub fn new(table: impl Into<TableRef>) -> Self {
        Self {
            labels: LabelOptions::new(table),
            unknown: UNKNOWN_WORD.to_owned(),
            keep_unknown: false,
            cluster_punct: false,
        }
    }

    /// Says whether an unknown key is tried again in plainer forms.
    pub fn fallback(mut self, fallback: bool) -> Self {
        self.labels.table.fallback = fallback;
        self
    }

    /// Uses coarser clusters.
    pub fn granularity(mut self, granularity: Granularity) -> Self {
        self.labels.granularity = granularity.into();
        self
    }

    /// Sets what unknown words become, which is otherwise `UNK`.
    pub fn unknown(mut self, word: impl Into<String>) -> Self {
        self.unknown = word.into();
        self
    }

    /// Says whether unknown words are left as they are instead.
    pub fn keep_unknown(self, keep_unknown: bool) -> Self {
        Self {
            keep_unknown,
            ..self
        }
    }

    /// Says whether punctuation is replaced too.
    pub fn cluster_punct(self, cluster_punct: bool) -> Self {
        Self {
            cluster_punct,
            ..self
        }
    }
}

impl Step for Terminals {
    const NAME: &'static str = "terminals";

    fn prepare(self, setup: &mut Setup<'_>) -> Result<Box<dyn Transform>> {
        let (lookup, by_cluster) = self.labels.open(setup)?;
        setup.writes(Column::Form)?;
        let unknown = (!self.keep_unknown).then(|| Value::from(self.unknown));
        setup.decided_by((&by_cluster, &unknown, self.cluster_punct));
        Ok(Box::new(Prepared {
            lookup,
            by_cluster,
            unknown,
            cluster_punct: self.cluster_punct,
        }))
    }
}

struct Prepared {
    lookup: Lookup,
    by_cluster: Vec<Value>,
    unknown: Option<Value>,
    cluster_punct: bool,
}

impl Transform for Prepared {
    fn apply(&self, sentence: &mut Sentence, context: &mut Context) -> Result<()> {
        let clusters = context.clusters(&self.lookup, sentence)?;
        let label = |cluster: u32| &self.by_cluster[cluster as usize];
        let words = unless_punctuation(
            sentence,
            |token| clusters[token].map(label).or(self.unknown.as_ref()),
            |word| if self.cluster_punct { word } else { None },
        );
        sentence.set_values(Column::Form, &words);
        Ok(())
    }
}
