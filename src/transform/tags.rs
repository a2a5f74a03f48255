//! The `tags` step: clusters in place of part-of-speech tags.

use super::labels::Functions;
use super::{Context, LabelOptions, Lookup, Setup, Transform, joined_tags};
use crate::key::unless_punctuation;
use crate::{Column, Result, Sentence, Value, invalid};

/// Put each word's cluster in place of its tag: XPOS, or the preterminal
#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    labels: LabelOptions,
    /// The tag of unknown words [default: 0, or UNK where 0 is a cluster]
    #[arg(long, value_name = "TAG")]
    unknown: Option<String>,
    /// The tag of punctuation
    #[arg(long, value_name = "TAG", default_value = "PUNCT")]
    punct: String,
    /// Tag punctuation by its cluster, like any word
    #[arg(long, conflicts_with = "punct")]
    cluster_punct: bool,
    /// What happens to a preterminal's grammatical function
    #[arg(long, default_value = "keep")]
    functions: Functions,
}

pub struct Tags {
    lookup: Lookup,
    by_cluster: Vec<Value>,
    unknown: Value,
    punctuation: Option<Value>,
    functions: Functions,
    joiner: Option<char>,
}

impl Tags {
    pub fn new(options: Options, setup: &mut Setup<'_>) -> Result<Self> {
        let (lookup, by_cluster) = options.labels.open(setup)?;
        setup.writes(Column::Xpos)?;
        let is_cluster = |tag: &str| by_cluster.iter().any(|label| label.as_str() == tag);
        let unknown = options
            .unknown
            .unwrap_or_else(|| if is_cluster("0") { "UNK" } else { "0" }.to_owned());
        if let Some(tag) = [&unknown, &options.punct]
            .into_iter()
            .find(|tag| tag.is_empty() || is_cluster(tag))
        {
            return Err(invalid!(
                "`{tag}` is empty or the label of a cluster; choose another marker"
            ));
        }
        let punctuation = (!options.cluster_punct).then(|| Value::from(options.punct));
        let Options { functions, .. } = options;
        setup.decided_by((&by_cluster, &unknown, &punctuation, functions));
        Ok(Self {
            lookup,
            by_cluster,
            unknown: unknown.into(),
            punctuation,
            functions,
            joiner: setup.tag_joiner(),
        })
    }
}

impl Transform for Tags {
    fn apply(&self, sentence: &mut Sentence, context: &mut Context) -> Result<()> {
        let clusters = context.clusters(&self.lookup, sentence)?;
        let tags = unless_punctuation(
            sentence,
            |token| {
                Some(
                    clusters[token]
                        .map_or(&self.unknown, |cluster| &self.by_cluster[cluster as usize]),
                )
            },
            |tag| self.punctuation.as_ref().or(tag),
        );
        if self.functions == Functions::Drop {
            sentence
                .tokens()
                .for_each(|token| sentence.drop_function(token));
        }
        match self.joiner {
            Some(joiner) => joined_tags::join(sentence, &tags, joiner),
            None => sentence.set_values(Column::Xpos, &tags),
        }
        Ok(())
    }
}
