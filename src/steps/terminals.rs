//! The `terminals` step: clusters in place of words.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use wordkin::format::Format;
use wordkin::io::Encoding;
use wordkin::key::{has_capital, nfc, plain_form, unless_punctuation};
use wordkin::table::Granularity;
use wordkin::transform::{Context, LabelOptions, Lookup, Setup, Step, TableRef, Transform};
use wordkin::{Column, Corpus, Counts, Error, Key, Locate, Result, Sentence, Value, WordSet};

const UNKNOWN_WORD: &str = "UNK";
const CAPITAL_MARK: &str = "C";
const DEFAULT_MIN_COUNT: u64 = 20;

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
    /// Replace only the words that are rare in this training set
    #[arg(long, value_name = "FILE")]
    rare_in: Option<PathBuf>,
    /// A word that the training set has this often is not rare
    #[arg(long, value_name = "N", default_value_t = DEFAULT_MIN_COUNT, requires = "rare_in")]
    min_count: u64,
    /// The training set's format [default: from its extension or first lines]
    #[arg(long, requires = "rare_in")]
    format: Option<Format>,
    /// The training set's character encoding [default: utf-8]
    #[arg(long, requires = "rare_in")]
    encoding: Option<Encoding>,
    /// Put C before what replaces a word that begins with a capital
    #[arg(long)]
    capitals: bool,
}

impl Terminals {
    /// Replaces words with a table's own clusters.
    pub fn new(table: impl Into<TableRef>) -> Self {
        Self {
            labels: LabelOptions::new(table),
            unknown: UNKNOWN_WORD.to_owned(),
            keep_unknown: false,
            cluster_punct: false,
            rare_in: None,
            min_count: DEFAULT_MIN_COUNT,
            format: None,
            encoding: None,
            capitals: false,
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

    /// Replaces only the words that are rare in a training set.
    pub fn rare_in(mut self, training_set: impl Into<PathBuf>) -> Self {
        self.rare_in = Some(training_set.into());
        self
    }

    /// Sets how often the training set must have a word for it to stay, which is otherwise 20.
    pub fn min_count(self, min_count: u64) -> Self {
        Self { min_count, ..self }
    }

    /// Names the training set's format, which is otherwise told from the file.
    pub fn format(mut self, format: Format) -> Self {
        self.format = Some(format);
        self
    }

    /// Names the training set's encoding, which is otherwise UTF-8.
    pub fn encoding(mut self, encoding: Encoding) -> Self {
        self.encoding = Some(encoding);
        self
    }

    /// Says whether `C` goes before what replaces a word that begins with a capital.
    pub fn capitals(self, capitals: bool) -> Self {
        Self { capitals, ..self }
    }

    /// The words of the training set that stay.
    ///
    /// One that is spelled like a replacement does not, or the parser would take the two for one.
    fn common_words(
        &self,
        training_set: &Path,
        replacements: &[&Replacements],
        setup: &mut Setup<'_>,
    ) -> Result<WordSet> {
        let source = setup.source(training_set)?;
        let source = source
            .with_format(self.format)
            .with_encoding(self.encoding.unwrap_or_default());
        let place = source.place();
        // Advice is worded now, as `encoding=latin1`, or it would name a flag of the whole run.
        let counts = Counts::of(Corpus::files([source]), Key::form())
            .map_err(|error| Error::Invalid(error.to_string().into()))?;
        let vocabulary = counts.vocabulary();
        vocabulary.ensure_has_words().at(place)?;
        let taken: BTreeSet<&str> = replacements.iter().flat_map(|some| some.words()).collect();
        let mut common = WordSet::default();
        for (word, &count) in vocabulary.words.iter().zip(&vocabulary.counts) {
            if count >= self.min_count && !taken.contains(word) {
                common.intern(word);
            }
        }
        Ok(common)
    }
}

impl Step for Terminals {
    const NAME: &'static str = "terminals";

    fn prepare(self, setup: &mut Setup<'_>) -> Result<Box<dyn Transform>> {
        let (lookup, by_cluster) = self.labels.open(setup)?;
        setup.writes(Column::Form)?;
        let plain = Replacements {
            by_cluster,
            unknown: (!self.keep_unknown).then(|| Value::from(&self.unknown)),
        };
        let capitalised = self.capitals.then(|| plain.with_mark());
        let all: Vec<&Replacements> = [&plain].into_iter().chain(&capitalised).collect();
        let common = match &self.rare_in {
            Some(training_set) => Some(self.common_words(training_set, &all, setup)?),
            None => None,
        };
        let kept: BTreeSet<&str> = common.iter().flat_map(|set| set.words().iter()).collect();
        setup.decided_by((all, kept, self.cluster_punct));
        Ok(Box::new(Prepared {
            lookup,
            plain,
            capitalised,
            common,
            cluster_punct: self.cluster_punct,
        }))
    }
}

/// What words become.
#[derive(serde::Serialize)]
struct Replacements {
    by_cluster: Vec<Value>,
    /// Without this, unknown words stay.
    unknown: Option<Value>,
}

impl Replacements {
    #[inline]
    fn of(&self, cluster: Option<u32>) -> Option<&Value> {
        let label = cluster.map(|cluster| &self.by_cluster[cluster as usize]);
        label.or(self.unknown.as_ref())
    }

    fn with_mark(&self) -> Self {
        let marked = |value: &Value| Value::from(format!("{CAPITAL_MARK}{}", value.as_str()));
        Self {
            by_cluster: self.by_cluster.iter().map(marked).collect(),
            unknown: self.unknown.as_ref().map(marked),
        }
    }

    fn words(&self) -> impl Iterator<Item = &str> {
        let values = self.by_cluster.iter().chain(&self.unknown);
        values.map(Value::as_str)
    }
}

struct Prepared {
    lookup: Lookup,
    plain: Replacements,
    /// What words with a capital become, if that differs.
    capitalised: Option<Replacements>,
    /// The words that stay.
    common: Option<WordSet>,
    cluster_punct: bool,
}

impl Prepared {
    #[inline(always)]
    fn replacement(
        &self,
        sentence: &Sentence,
        token: usize,
        cluster: Option<u32>,
    ) -> Option<&Value> {
        if let Some(common) = &self.common
            && common.get(&nfc(&plain_form(sentence, token))).is_some()
        {
            return None;
        }
        match &self.capitalised {
            Some(marked) if has_capital(sentence.original_form(token)) => marked.of(cluster),
            _ => self.plain.of(cluster),
        }
    }
}

impl Transform for Prepared {
    fn apply(&self, sentence: &mut Sentence, context: &mut Context) -> Result<()> {
        let clusters = context.clusters(&self.lookup, sentence)?;
        let words = unless_punctuation(
            sentence,
            |token| self.replacement(sentence, token, clusters[token]),
            |word| if self.cluster_punct { word } else { None },
        );
        sentence.set_values(Column::Form, &words);
        Ok(())
    }
}
