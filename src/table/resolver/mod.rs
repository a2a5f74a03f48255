//! The one way from a token or a word to its cluster.

mod sentences;

pub use sentences::Resolutions;

use super::{Entry, Table, endings};
use crate::key::{TokenKey, nfc, push_lowercase};
use crate::words::{Query, Slot, WordSet, WordsView};
use crate::{Result, Sentence};
use std::sync::Arc;

/// How a word was found in a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Match {
    /// The table has the token's key. A token such as `-LRB-` also matches the `(` that it stands
    /// for.
    Exact,
    /// The table has only a plainer form of it. See [`Resolver::with_fallback`].
    Fallback,
    /// The table lacks the word, and has guessed from its spelling. See [`Resolver::with_guesses`].
    Guess,
}

/// A word's cluster, and how it was found. A word that is unknown has none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Resolution {
    /// The cluster, whose label [`Table::label`] gives.
    pub cluster: u32,
    /// How the word was found.
    pub how: Match,
    /// The index of the entry that gave the cluster. A guess has none.
    entry: Option<u32>,
}

/// Finds tokens and words in a table, by the table's own key.
///
/// Steps, the daemon, `inspect` and the measures all ask a resolver.
///
/// ```
/// use wordkin::table::{Match, Resolver};
/// use wordkin::{Key, Source, Table};
///
/// let table = Table::import(&Source::memory("0\tthe\n10\tdog\n"), None, Key::form())?;
/// let resolver = Resolver::new(&table).with_fallback();
/// let how = |word| resolver.word(word).map(|found| found.how);
/// assert_eq!(how("dog"), Some(Match::Exact));
/// assert_eq!(how("Dog"), Some(Match::Fallback));
/// assert_eq!(how("cat"), None);
/// # Ok::<(), wordkin::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Resolver {
    table: Table,
    fallback: Option<Arc<BareWords>>,
    guesses: bool,
}

/// The words that a table has with a tag or morphology, without those.
#[derive(Debug, Default)]
struct BareWords {
    words: WordSet,
    /// For each, the index of its commonest entry.
    entries: Vec<u32>,
}

impl Resolver {
    /// A resolver that finds only exact matches. It costs nothing to make.
    pub fn new(table: &Table) -> Self {
        Self {
            table: table.clone(),
            fallback: None,
            guesses: false,
        }
    }

    /// Tries an unknown key again without its tag or morphology, and then in lower case.
    pub fn with_fallback(self) -> Self {
        Self {
            fallback: Some(Arc::new(BareWords::of(&self.table))),
            ..self
        }
    }

    /// Guesses a cluster for a word that is found in no other way, if the table
    /// [can](Table::can_guess).
    ///
    /// The guess follows from the key's ending and from whether the word has a capital, and not from
    /// the rest of the sentence. A typed word gets none if it lacks the tag that the key needs, or is
    /// punctuation that the key leaves out.
    pub fn with_guesses(self) -> Self {
        Self {
            guesses: self.table.can_guess(),
            ..self
        }
    }

    /// The table.
    pub fn table(&self) -> &Table {
        &self.table
    }

    /// Whether unknown keys are tried again in plainer forms.
    pub fn has_fallback(&self) -> bool {
        self.fallback.is_some()
    }

    /// Whether unknown keys get a guessed cluster.
    pub fn guesses(&self) -> bool {
        self.guesses
    }

    /// Finds a word as a person types it: a form or a lemma, and any tag behind an underscore.
    pub fn word(&self, typed: &str) -> Option<Resolution> {
        self.resolve(&self.typed_key(typed))
    }

    /// The key under which [`Resolver::word`] looks for a word.
    pub fn key_of(&self, typed: &str) -> String {
        self.typed_key(typed).into_string()
    }

    /// Finds one token. [`Resolver::sentence`] is faster for all of them, and fails alike.
    pub fn token(&self, sentence: &Sentence, token: usize) -> Result<Option<Resolution>> {
        let key = self.table.key();
        key.check(sentence)?;
        if key.leaves_out(sentence, token) {
            return Ok(None);
        }
        let mut token_key = TokenKey::default();
        token_key.fill(key, sentence, token);
        Ok(self.resolve(&token_key))
    }

    /// The entry that gave a word its cluster, unless that was guessed.
    pub fn entry(&self, found: Resolution) -> Option<Entry<'_>> {
        self.table.entry_at(found.entry? as usize)
    }

    /// How often the table's corpus had the word that was found, or 0 if that is not known.
    pub fn count(&self, found: Resolution) -> u64 {
        let counts = self.table.counts();
        let count = found.entry.and_then(|entry| counts.get(entry as usize));
        count.copied().unwrap_or_default()
    }

    /// The entry of a typed word. One without its tag or morphology stands for all that it has.
    pub fn entries(&self, typed: &str) -> Vec<Entry<'_>> {
        let key = self.typed_key(typed);
        if let Some(entry) = self.resolve(&key).and_then(|found| self.entry(found)) {
            return vec![entry];
        }
        if !self.table.key().has_attachment() {
            return Vec::new();
        }
        let attachments = self.table.attachments();
        let is_variant = |entry: &Entry<'_>| attachments.split(entry.key).0 == key.as_str();
        self.table.entries().filter(is_variant).collect()
    }

    pub(crate) fn typed_key(&self, typed: &str) -> TokenKey {
        if !self.table.key().has_attachment() {
            return TokenKey::of_word(self.table.key(), typed, "");
        }
        let typed = nfc(typed);
        let (word, attachment) = self.table.attachments().split(&typed);
        TokenKey::of_word(self.table.key(), word, attachment)
    }

    /// Finds a word of a corpus that was counted with the table's key, and so is a key already.
    pub(crate) fn counted(&self, word: &str) -> Option<Resolution> {
        self.table.index().resolve(word, Match::Exact)
    }

    /// The order of the tries, which every other method goes through.
    pub(crate) fn resolve(&self, key: &TokenKey) -> Option<Resolution> {
        let index = self.table.index();
        index
            .resolve(key.as_str(), Match::Exact)
            // A corpus may have had either spelling of a bracket.
            .or_else(|| index.resolve(key.other_spelling()?, Match::Exact))
            .or_else(|| self.fall_back(key.word()))
            .or_else(|| self.guess(key.if_possible()?, key.has_capital))
    }

    /// The guess for a key that the table is known to lack.
    pub(crate) fn guess(&self, key: &str, has_capital: bool) -> Option<Resolution> {
        if !self.guesses {
            return None;
        }
        let cluster = endings::guess(self.table.endings(), key, has_capital)?;
        let exists = (cluster as usize) < self.table.cluster_count();
        exists.then_some(Resolution {
            cluster,
            how: Match::Guess,
            entry: None,
        })
    }

    fn fall_back(&self, word: &str) -> Option<Resolution> {
        let bare_words = self.fallback.as_deref()?;
        let index = self.table.index();
        let find = |word: &str| {
            let whole = index.resolve(word, Match::Fallback);
            whole.or_else(|| index.resolution(bare_words.entry_of(word)?, Match::Fallback))
        };
        find(word).or_else(|| {
            let mut lowered = String::new();
            push_lowercase(word, &mut lowered);
            find(&lowered)
        })
    }
}

impl BareWords {
    fn of(table: &Table) -> Self {
        let mut bare = Self::default();
        if !table.key().has_attachment() {
            return bare;
        }
        let attachments = table.attachments();
        let words = table.0.words();
        for entry in 0..table.len() {
            let (word, _) = attachments.split(words.get(entry));
            let is_new = bare.words.intern(word) as usize == bare.entries.len();
            if is_new {
                bare.entries.push(entry as u32);
            }
        }
        bare
    }

    fn entry_of(&self, word: &str) -> Option<u32> {
        Some(self.entries[self.words.get(word)? as usize])
    }
}

/// The arrays that a search needs, found once for many searches.
#[derive(Clone, Copy)]
struct Index<'a> {
    slots: &'a [Slot],
    words: WordsView<'a>,
    clusters: &'a [u32],
    cluster_count: u32,
}

impl Table {
    #[inline]
    fn index(&self) -> Index<'_> {
        Index {
            slots: self.0.index(),
            words: self.0.words(),
            clusters: self.0.clusters(),
            cluster_count: self.cluster_count() as u32,
        }
    }

    pub(super) fn has_word(&self, word: &str) -> bool {
        self.index().resolve(word, Match::Exact).is_some()
    }
}

impl Index<'_> {
    fn resolve(&self, word: &str, how: Match) -> Option<Resolution> {
        self.answer(&Query::new(word), word, how)
    }

    /// See [`Query::find`].
    #[inline(always)]
    fn answer(&self, query: &Query, word: &str, how: Match) -> Option<Resolution> {
        let entry = query.find(word, self.slots, self.words).ok()?;
        self.resolution(entry, how)
    }

    /// A forged file may name an entry or a cluster that does not exist.
    #[inline(always)]
    fn resolution(&self, entry: u32, how: Match) -> Option<Resolution> {
        let cluster = *self.clusters.get(entry as usize)?;
        (cluster < self.cluster_count).then_some(Resolution {
            cluster,
            how,
            entry: Some(entry),
        })
    }
}
