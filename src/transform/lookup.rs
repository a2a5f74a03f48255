//! Finding tokens in a table, and the options that steps with a table share.

use super::Setup;
use crate::key::{Key, push_lowercase};
use crate::table::{Finder, Granularity, Table};
use crate::words::WordMap;
use crate::{Result, Sentence};
use std::sync::Arc;

/// Which table a step uses.
#[derive(Clone, Debug, clap::Args)]
#[command(about = None, long_about = None)]
pub struct TableOptions {
    /// A table's file, or its name in the configuration
    #[arg(long)]
    pub table: String,
    /// Try an unknown key again without its tag or morphology, and then in lower case
    #[arg(long)]
    pub fallback: bool,
}

/// Which table a step uses, and how finely, where it writes one label a token.
#[derive(Clone, Debug, clap::Args)]
#[command(about = None, long_about = None)]
pub struct LabelOptions {
    #[command(flatten)]
    table: TableOptions,
    /// Use only this many bits of each path
    #[arg(long, value_name = "N")]
    bits: Option<usize>,
    /// Cut the tree to this many clusters, by merge order
    #[arg(long, value_name = "N", conflicts_with = "bits")]
    clusters: Option<usize>,
}

impl LabelOptions {
    /// Opens the table, and returns it with each cluster's label.
    pub fn open(&self, setup: &mut Setup<'_>) -> Result<(Lookup, Vec<String>)> {
        let lookup = setup.lookup(&self.table.table, self.table.fallback)?;
        let labels = lookup.table().labels_at(Granularity::new(self.bits, self.clusters))?;
        Ok((lookup, labels))
    }
}

/// A table as one pipeline uses it.
#[derive(Clone)]
pub struct Lookup {
    /// Its place among the pipeline's look-ups.
    pub(super) index: usize,
    name: Arc<str>,
    table: Arc<Table>,
    /// With a fall-back: for each word that the table has with a tag or morphology, its commonest cluster.
    bare_words: Option<Arc<WordMap>>,
}

impl Lookup {
    pub(crate) fn new(index: usize, name: &str, table: Arc<Table>, fallback: bool) -> Self {
        let bare_words = fallback.then(|| {
            let mut words = WordMap::default();
            for entry in table.entries().take_while(|_| table.key().has_attachment()) {
                words.get_or_insert_with(table.key().without_attachment(entry.key), |_| entry.cluster);
            }
            Arc::new(words)
        });
        Self { index, name: name.into(), table, bare_words }
    }

    /// What the user called the table.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The table.
    pub fn table(&self) -> &Table {
        &self.table
    }

    /// Whether unknown keys are tried again in plainer forms.
    pub fn has_fallback(&self) -> bool {
        self.bare_words.is_some()
    }

    /// Appends each token's cluster, and returns how many tokens have a key.
    pub(crate) fn find_all(
        &self,
        sentence: &Sentence,
        buffer: &mut String,
        out: &mut Vec<Option<u32>>,
    ) -> Result<u64> {
        let (key, finder) = (self.table.key(), self.table.finder());
        key.check(sentence)?;
        let mut keyed = 0;
        out.extend(sentence.tokens().map(|token| {
            let word = key.of(sentence, token, buffer)?;
            keyed += 1;
            finder.cluster(word).or_else(|| self.second_try(key, finder, word, sentence))
        }));
        Ok(keyed)
    }

    #[inline(never)]
    fn second_try(&self, key: &Key, finder: Finder<'_>, word: &str, sentence: &Sentence) -> Option<u32> {
        // A table from text in the Penn Treebank's style has `-LRB-` where others have `(`.
        let mut leaf = String::new();
        if sentence.is_tree() && word.contains(['(', ')']) {
            crate::sentence::escape::push_in_tree(&mut leaf, word);
            if let Some(cluster) = finder.cluster(&leaf) {
                return Some(cluster);
            }
        }
        let bare_words = self.bare_words.as_ref()?;
        let find = |bare: &str| finder.cluster(bare).or_else(|| bare_words.get(bare));
        let bare = key.without_attachment(word);
        find(bare).or_else(|| {
            let mut lower = String::new();
            push_lowercase(bare, &mut lower);
            find(&lower)
        })
    }
}
