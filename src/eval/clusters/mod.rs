//! Measures of a table's clusters, on a corpus and against the tags of a treebank.

mod agreement;
mod class_model;
mod contingency;
mod correlation;
mod counted_text;
mod coverage;
mod frequency;
mod lexicon;
mod profiles;

pub use agreement::Agreement;
pub use class_model::{HeldOutFit, ModelFit};
pub use correlation::{Correlation, Correlations};
pub(crate) use counted_text::CountedText;
pub use coverage::{Coverage, CoverageRow, CoverageScoring, Guessed, MissingWord};
pub use frequency::{ByFrequency, GroupAgreement};
pub(crate) use lexicon::Lexicon;
pub(crate) use profiles::profiles;
pub use profiles::{ClusterProfile, TagShare};

use crate::key::Tagset;
use crate::progress::{Observer, Reporter};
use crate::table::{Cut, Granularity};
use crate::{Corpus, Error, Key, Result, Source, Table, invalid};
use frequency::Breakdown;
use rayon::prelude::*;
use serde::Serialize;
use std::collections::BTreeMap;
use std::sync::Arc;

/// The number of words that a cluster's profile lists.
const TOP_WORDS: usize = 8;

/// Measures clusters: AMI and perplexity on a corpus, and agreement with the tags of a treebank.
///
/// ```
/// use wordkin::eval::ClusterScoring;
/// use wordkin::{Key, Source, Table};
///
/// let table = Table::import(&Source::memory("0\tthe\n1\tdog\n1\tbarks\n"), None, Key::form())?;
/// let treebank = Source::memory("(S (D the) (N dog) (V barks))");
/// let scores = ClusterScoring::new().tagged([treebank]).score([&table])?;
/// assert_eq!(scores[0].agreement.as_ref().unwrap().purity, 2.0 / 3.0);
/// # Ok::<(), wordkin::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct ClusterScoring {
    cuts: Vec<Granularity>,
    corpus: Vec<Source>,
    held_out: Vec<Source>,
    min_count: u64,
    is_stream: bool,
    tagged: Vec<Source>,
    training: Vec<Source>,
    tagset: Tagset,
    threshold: u64,
    rare: u64,
    describes_clusters: bool,
    reporter: Reporter,
}

/// The measures of one cut of one table. Each is present if the input that it needs was given.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ClusterScores {
    /// The table's key. AMI and perplexity can be compared only under the same key.
    #[serde(skip)]
    pub key: Key,
    /// The cut.
    #[serde(skip)]
    pub granularity: Granularity,
    /// The number of clusters at the granularity that was measured.
    pub clusters: usize,
    /// How well the class bigram model fits its own [corpus](ClusterScoring::corpus).
    #[serde(flatten)]
    pub fit: Option<ModelFit>,
    /// How well that model predicts the [held-out text](ClusterScoring::held_out).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub held_out: Option<HeldOutFit>,
    /// How well the clusters agree with the [treebank's tags](ClusterScoring::tagged).
    #[serde(flatten)]
    pub agreement: Option<Agreement>,
    /// That agreement, apart for common, rare and unseen words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub by_frequency: Option<ByFrequency>,
    /// What [each cluster](ClusterScoring::per_cluster) holds.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub per_cluster: Vec<ClusterProfile>,
}

/// The texts and the treebank, which are read once for all tables with one key.
struct Inputs {
    corpus: Option<CountedText>,
    held_out: Option<CountedText>,
    lexicon: Option<Lexicon>,
    training: Option<Lexicon>,
}

impl ClusterScoring {
    /// The highest count of a rare word, unless another is given.
    pub const DEFAULT_RARE: u64 = 5;

    /// Has nothing to measure on yet, and so only describes each cluster.
    pub fn new() -> Self {
        Self {
            cuts: Vec::new(),
            corpus: Vec::new(),
            held_out: Vec::new(),
            min_count: 1,
            is_stream: false,
            tagged: Vec::new(),
            training: Vec::new(),
            tagset: Tagset::default(),
            threshold: 1,
            rare: Self::DEFAULT_RARE,
            describes_clusters: false,
            reporter: Reporter::default(),
        }
    }

    /// Measures these cuts of each table, and not its own clusters.
    pub fn cuts(mut self, cuts: impl IntoIterator<Item = Granularity>) -> Self {
        self.cuts = cuts.into_iter().collect();
        self
    }

    /// Measures AMI and perplexity on text, treebanks or count files.
    pub fn corpus(mut self, files: impl IntoIterator<Item = impl Into<Source>>) -> Self {
        self.corpus = files.into_iter().map(Into::into).collect();
        self
    }

    /// Has the model of the [corpus](ClusterScoring::corpus) predict other text.
    pub fn held_out(mut self, files: impl IntoIterator<Item = impl Into<Source>>) -> Self {
        self.held_out = files.into_iter().map(Into::into).collect();
        self
    }

    /// Pools the words that are rarer than this in the corpus with those that the table lacks.
    pub fn min_count(self, min_count: u64) -> Self {
        Self { min_count, ..self }
    }

    /// Says whether to ignore sentence ends, which otherwise are a class.
    pub fn stream(self, is_stream: bool) -> Self {
        Self { is_stream, ..self }
    }

    /// Compares the clusters with the tags of treebanks.
    pub fn tagged(mut self, treebanks: impl IntoIterator<Item = impl Into<Source>>) -> Self {
        self.tagged = treebanks.into_iter().map(Into::into).collect();
        self
    }

    /// Takes each cluster's tag in [`ByFrequency`] from other treebanks, as a parser would.
    pub fn train(mut self, treebanks: impl IntoIterator<Item = impl Into<Source>>) -> Self {
        self.training = treebanks.into_iter().map(Into::into).collect();
        self
    }

    /// Sets how often the table's corpus may have had a word for it to be rare.
    pub fn rare(self, rare: u64) -> Self {
        Self { rare, ..self }
    }

    /// Chooses the tags, which are otherwise the coarse ones.
    pub fn tagset(self, tagset: Tagset) -> Self {
        Self { tagset, ..self }
    }

    /// Compares only the words that the treebanks have at least this often.
    pub fn threshold(self, threshold: u64) -> Self {
        Self { threshold, ..self }
    }

    /// Says whether to describe each cluster, as is done anyway if there is nothing to measure on.
    pub fn per_cluster(self, describes_clusters: bool) -> Self {
        Self {
            describes_clusters,
            ..self
        }
    }

    /// Reports the counting of the corpus and the held-out text to an observer.
    pub fn observed_by(self, observer: Arc<dyn Observer>) -> Self {
        Self {
            reporter: Reporter::new(observer),
            ..self
        }
    }

    /// Measures each cut of each table in turn. [`Correlations::of`] relates the results.
    ///
    /// The inputs are read once for each key that the tables have.
    pub fn score<'a>(
        &self,
        tables: impl IntoIterator<Item = &'a Table>,
    ) -> Result<Vec<ClusterScores>> {
        if self.corpus.is_empty() && !self.held_out.is_empty() {
            return Err(Error::options(
                "[held_out] needs [corpus], from which the model is made",
            ));
        }
        if self.tagged.is_empty() && !self.training.is_empty() {
            return Err(Error::options("[train] needs [tagged], which is scored"));
        }
        let cuts = self.cuts_of(tables)?;
        let mut keys: Vec<&Key> = Vec::new();
        for cut in &cuts {
            if !keys.contains(&cut.table().key()) {
                keys.push(cut.table().key());
            }
        }
        if keys.len() > 1 {
            self.ensure_readable_again()?;
        }

        // One key's inputs are let go before the next are read, since a corpus can be large.
        let mut scores = BTreeMap::new();
        for key in keys {
            let inputs = self.read_inputs(key)?;
            let own = cuts.par_iter().enumerate();
            let own = own.filter(|(_, cut)| cut.table().key() == key);
            let measured = own.map(|(index, cut)| Ok((index, self.measure(cut, &inputs)?)));
            scores.extend(measured.collect::<Result<Vec<_>>>()?);
        }
        Ok(scores.into_values().collect())
    }

    fn cuts_of<'a>(&self, tables: impl IntoIterator<Item = &'a Table>) -> Result<Vec<Cut<'a>>> {
        let granularities = match self.cuts.as_slice() {
            [] => &[Granularity::Full],
            cuts => cuts,
        };
        let mut cuts = Vec::new();
        for table in tables {
            for &granularity in granularities {
                cuts.push(
                    table
                        .cut(granularity)
                        .map_err(|error| table.locate(error))?,
                );
            }
        }
        if cuts.is_empty() {
            return Err(Error::options("there are no tables; give at least one"));
        }
        Ok(cuts)
    }

    fn ensure_readable_again(&self) -> Result<()> {
        let inputs = [&self.corpus, &self.held_out, &self.tagged, &self.training];
        match inputs
            .into_iter()
            .flatten()
            .find(|input| !input.can_reopen())
        {
            Some(pipe) => Err(invalid!(
                "the tables have different keys, and a pipe cannot be read once for each; \
                 save it as a file"
            )
            .at(pipe.place())),
            None => Ok(()),
        }
    }

    fn read_inputs(&self, key: &Key) -> Result<Inputs> {
        let lexicon = self.read_lexicon(&self.tagged, key)?;
        let training = self.read_lexicon(&self.training, key)?;
        if let (Some(lexicon), Some(training)) = (&lexicon, &training) {
            lexicon.ensure_tags_of(training)?;
        }
        Ok(Inputs {
            corpus: self.count(&self.corpus, key)?,
            held_out: self.count(&self.held_out, key)?,
            lexicon,
            training,
        })
    }

    fn read_lexicon(&self, treebanks: &[Source], key: &Key) -> Result<Option<Lexicon>> {
        if treebanks.is_empty() {
            return Ok(None);
        }
        Lexicon::read(treebanks, key, Some(self.tagset)).map(Some)
    }

    fn count(&self, files: &[Source], key: &Key) -> Result<Option<CountedText>> {
        if files.is_empty() {
            return Ok(None);
        }
        let mut corpus = Corpus::files(files.to_vec()).stream(self.is_stream);
        corpus.reporter = self.reporter.clone();
        CountedText::new(corpus, key).map(Some)
    }

    fn measure(&self, cut: &Cut<'_>, inputs: &Inputs) -> Result<ClusterScores> {
        self.reporter.check()?;
        let table = cut.table();
        let mut scores = ClusterScores {
            key: table.key().clone(),
            granularity: cut.granularity(),
            clusters: cut.labels().len(),
            fit: None,
            held_out: None,
            agreement: None,
            by_frequency: None,
            per_cluster: Vec::new(),
        };
        if let Some(corpus) = &inputs.corpus {
            let model = corpus.clustered(table, self.min_count).model(cut);
            scores.fit = Some(model.own_fit());
            scores.held_out = inputs.held_out.as_ref().map(|text| model.fit(text));
        }
        if let Some(lexicon) = &inputs.lexicon {
            let agreement = Agreement::of(cut, lexicon, self.threshold);
            scores.agreement = Some(agreement.map_err(|error| table.locate(error))?);
            let breakdown = Breakdown {
                cut,
                tagged: lexicon,
                training: inputs.training.as_ref(),
                threshold: self.threshold,
                rare: self.rare,
            };
            scores.by_frequency = Some(breakdown.measure());
        }
        let has_measures = scores.fit.is_some() || scores.agreement.is_some();
        if self.describes_clusters || !has_measures {
            scores.per_cluster = profiles(cut, inputs.lexicon.as_ref(), self.threshold, TOP_WORDS);
        }
        Ok(scores)
    }
}

impl Default for ClusterScoring {
    fn default() -> Self {
        Self::new()
    }
}
