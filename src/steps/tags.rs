//! The `tags` step: clusters in place of part-of-speech tags.

use super::{Functions, joined_tags};
use wordkin::key::unless_punctuation;
use wordkin::table::Granularity;
use wordkin::transform::{Context, LabelOptions, Lookup, Setup, Step, TableRef, Transform};
use wordkin::{Column, Error, Result, Sentence, Value};

pub(super) const PUNCTUATION_TAG: &str = "PUNCT";
/// The tag of unknown words, where `0` is the label of a cluster.
pub(super) const UNKNOWN_TAG: &str = "UNK";

/// Put each word's cluster in place of its tag: XPOS, or the preterminal
#[derive(Clone, Debug, clap::Args)]
pub struct Tags {
    #[command(flatten)]
    labels: LabelOptions,
    /// The tag of unknown words [default: 0, or UNK where 0 is a cluster]
    #[arg(long, value_name = "TAG")]
    unknown: Option<String>,
    /// The tag of punctuation
    #[arg(long, value_name = "TAG", default_value = PUNCTUATION_TAG)]
    punct: String,
    /// Tag punctuation by its cluster, like any word
    #[arg(long, conflicts_with = "punct")]
    cluster_punct: bool,
    /// What happens to a preterminal's grammatical function
    #[arg(long, value_enum, default_value_t)]
    functions: Functions,
}

impl Tags {
    /// Tags words with a table's own clusters.
    pub fn new(table: impl Into<TableRef>) -> Self {
        Self {
            labels: LabelOptions::new(table),
            unknown: None,
            punct: PUNCTUATION_TAG.to_owned(),
            cluster_punct: false,
            functions: Functions::default(),
        }
    }

    /// Says whether an unknown key is tried again in plainer forms.
    pub fn fallback(mut self, fallback: bool) -> Self {
        self.labels.table.fallback = fallback;
        self
    }

    /// Says whether a table that can guess the clusters of unknown words does so, as by default.
    pub fn guess(mut self, guess: bool) -> Self {
        self.labels.table.guess = guess;
        self
    }

    /// Uses coarser clusters.
    pub fn granularity(mut self, granularity: Granularity) -> Self {
        self.labels.granularity = granularity.into();
        self
    }

    /// Sets the tag of unknown words, which is otherwise `0`, or `UNK` where `0` is a cluster.
    pub fn unknown(mut self, tag: impl Into<String>) -> Self {
        self.unknown = Some(tag.into());
        self
    }

    /// Sets the tag of punctuation, which is otherwise `PUNCT`.
    pub fn punct(mut self, tag: impl Into<String>) -> Self {
        self.punct = tag.into();
        self
    }

    /// Says whether punctuation is tagged by its cluster instead, like any word.
    pub fn cluster_punct(self, cluster_punct: bool) -> Self {
        Self {
            cluster_punct,
            ..self
        }
    }

    /// Says what happens to a preterminal's grammatical function.
    pub fn functions(self, functions: Functions) -> Self {
        Self { functions, ..self }
    }
}

impl Step for Tags {
    const NAME: &'static str = "tags";

    fn prepare(self, setup: &mut Setup<'_>) -> Result<Box<dyn Transform>> {
        let (lookup, by_cluster) = self.labels.open(setup)?;
        setup.writes(Column::Xpos)?;
        let is_cluster = |tag: &str| by_cluster.iter().any(|label| label.as_str() == tag);
        let default_unknown = if is_cluster("0") { UNKNOWN_TAG } else { "0" };
        let unknown = self.unknown.as_deref().unwrap_or(default_unknown);
        for tag in [unknown, &self.punct] {
            if tag.is_empty() || is_cluster(tag) {
                let message =
                    format!("`{tag}` is empty or the label of a cluster; choose another marker");
                return Err(Error::Options(message.into()));
            }
        }
        let punctuation = (!self.cluster_punct).then(|| Value::from(&self.punct));
        setup.decided_by((&by_cluster, unknown, &punctuation, self.functions));
        Ok(Box::new(Prepared {
            lookup,
            by_cluster,
            unknown: unknown.into(),
            punctuation,
            functions: self.functions,
            joiner: setup.tag_joiner(),
        }))
    }
}

struct Prepared {
    lookup: Lookup,
    by_cluster: Vec<Value>,
    unknown: Value,
    punctuation: Option<Value>,
    functions: Functions,
    joiner: Option<char>,
}

impl Transform for Prepared {
    fn apply(&self, sentence: &mut Sentence, context: &mut Context) -> Result<()> {
        let clusters = context.clusters(&self.lookup, sentence)?;
        let label = |cluster: u32| &self.by_cluster[cluster as usize];
        let tags = unless_punctuation(
            sentence,
            |token| Some(clusters[token].map_or(&self.unknown, label)),
            |tag| self.punctuation.as_ref().or(tag),
        );
        if self.functions == Functions::Drop {
            for token in sentence.tokens() {
                sentence.drop_function(token);
            }
        }
        match self.joiner {
            Some(joiner) => joined_tags::join(sentence, &tags, joiner),
            None => sentence.set_values(Column::Xpos, &tags),
        }
        Ok(())
    }
}
