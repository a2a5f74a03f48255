//! Finding tokens in a table, and the options that steps with a table share.

use super::Setup;
use crate::key::push_lowercase;
use crate::sentence::escape::may_be_escaped;
use crate::table::{Finder, GranularityOptions, Table};
use crate::words::{Query, WordSet};
use crate::{Result, Sentence, Value};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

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
    #[command(flatten)]
    granularity: GranularityOptions,
}

impl LabelOptions {
    /// Opens the table, and returns it with each cluster's label.
    pub fn open(&self, setup: &mut Setup<'_>) -> Result<(Lookup, Vec<Value>)> {
        let lookup = setup.lookup(&self.table.table, self.table.fallback)?;
        let labels = lookup.table().labels_at(self.granularity.get())?;
        Ok((lookup, labels.into_iter().map(Value::from).collect()))
    }
}

/// Memory that look-ups reuse.
#[derive(Default)]
pub(super) struct Room {
    spelling: String,
    buffer: String,
    waiting: Vec<(Query, usize)>,
}

/// A table as one pipeline uses it.
#[derive(Clone)]
pub struct Lookup {
    /// Tells it from every look-up that is not its clone.
    pub(super) id: u64,
    name: Arc<str>,
    table: Arc<Table>,
    /// With a fall-back: for each word that the table has with a tag or morphology, its commonest cluster.
    bare_words: Option<Arc<(WordSet, Vec<u32>)>>,
}

impl Lookup {
    pub(crate) fn new(name: &str, table: Arc<Table>, fallback: bool) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let bare_words = fallback.then(|| {
            let (mut words, mut clusters) = (WordSet::default(), Vec::new());
            let attachments = table.attachments();
            for entry in table.entries().take_while(|_| table.key().has_attachment()) {
                if words.intern(attachments.strip(entry.key)) as usize == clusters.len() {
                    clusters.push(entry.cluster);
                }
            }
            Arc::new((words, clusters))
        });
        Self {
            id: NEXT_ID.fetch_add(1, Relaxed),
            name: name.into(),
            table,
            bare_words,
        }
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

    /// Two look-ups with the same version give the same answers.
    pub fn version(&self) -> String {
        format!(
            "{}{}",
            self.table.version(),
            if self.has_fallback() {
                " with fall-back"
            } else {
                ""
            }
        )
    }

    /// Fills `out` with each token's cluster, and returns how many tokens have a key.
    pub(super) fn find_all(
        &self,
        sentence: &Sentence,
        room: &mut Room,
        out: &mut Vec<Option<u32>>,
    ) -> Result<u64> {
        let (
            finder,
            key,
            Room {
                spelling,
                buffer,
                waiting,
            },
        ) = (self.table.finder(), self.table.key(), room);
        let (block, is_tree, mut keyed) = (sentence.block(), sentence.is_tree(), 0);
        let lowercases = key.lowercase && key.spells_as_written();
        out.resize(sentence.len(), None);
        waiting.clear();
        waiting.reserve(sentence.len());
        // A table's words are their own keys, so a word that is found as it stands needs no more work.
        key.for_each_spelling::<false>(
            sentence,
            spelling,
            #[inline(always)]
            |token, word| {
                let query = if lowercases {
                    Query::lowercase_within(word, block)
                } else {
                    Query::within(word, block)
                };
                keyed += 1;
                if is_tree && may_be_escaped(word) {
                    out[token] = self.second_try(&finder, sentence, token, buffer);
                } else if query.is_whole() {
                    // Short words wait while their slots are fetched from memory.
                    finder.prefetch(&query);
                    waiting.push((query, token));
                } else {
                    let found = if lowercases {
                        None
                    } else {
                        finder.answer(&query, word)
                    };
                    out[token] =
                        found.or_else(|| self.second_try(&finder, sentence, token, buffer));
                }
            },
        )?;
        let ascii_is_final = !(self.has_fallback() || key.placeholders);
        // A bracket's other spelling begins with one of these signs.
        let is_final = |query: &Query| {
            ascii_is_final && query.is_ascii() && !matches!(query.first_byte(), b'-' | b'*')
        };
        for (query, token) in waiting {
            out[*token] = match finder.answer(query, "") {
                None if !is_final(query) => self.second_try(&finder, sentence, *token, buffer),
                found => found,
            };
        }
        Ok(keyed)
    }

    /// Looks for the token's key, and then for its plainer forms.
    #[inline(never)]
    fn second_try(
        &self,
        finder: &Finder<'_>,
        sentence: &Sentence,
        token: usize,
        key: &mut String,
    ) -> Option<u32> {
        let find = |word: &str| finder.cluster(word);
        let find_spelled = |unescapes, key: &mut String| {
            self.table
                .key()
                .write_spelled(sentence, token, unescapes, key);
            find(key)
        };
        // A corpus may have had either spelling of a bracket. The format's own comes first.
        let own = sentence.is_tree();
        let other_spelling = || {
            may_be_escaped(sentence.original_form(token))
                .then(|| find_spelled(!own, &mut String::new()))?
        };
        find_spelled(own, key).or_else(other_spelling).or_else(|| {
            let (bare_words, clusters) = self.bare_words.as_deref()?;
            let find =
                |bare: &str| find(bare).or_else(|| Some(clusters[bare_words.get(bare)? as usize]));
            let bare = self.table.key().bare_word(sentence, token);
            find(&bare).or_else(|| {
                let mut lowered = String::new();
                push_lowercase(&bare, &mut lowered);
                find(&lowered)
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Column;
    use crate::key::{Key, Unit};
    use crate::table::{Clustering, Labels, Method, Provenance};
    use proptest::prelude::*;

    fn keys() -> impl Strategy<Value = Key> {
        let units = prop::sample::select(vec![
            Unit::Form,
            Unit::Lemma,
            Unit::LemmaSuffix,
            Unit::FormTag,
        ]);
        (units, any::<[bool; 3]>()).prop_map(
            |(unit, [lowercase, placeholders, drop_punctuation])| Key {
                unit,
                lowercase,
                placeholders,
                drop_punctuation,
                ..Key::default()
            },
        )
    }

    fn sentences() -> impl Strategy<Value = Sentence> {
        prop::collection::vec(["([aA]bcdefghij)?([aAéÉ1_,]|E\u{301}){1,2}"; 2], 1..30).prop_map(
            |tokens| {
                let [forms, lemmas] = [0, 1].map(|place| {
                    tokens
                        .iter()
                        .map(|token| &*token[place])
                        .collect::<Vec<_>>()
                });
                let tags = vec!["X"; tokens.len()];
                let columns = [
                    (Column::Form, &forms[..]),
                    (Column::Lemma, &lemmas),
                    (Column::Upos, &tags),
                ];
                Sentence::from_columns(&columns).unwrap()
            },
        )
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(500))]
        #[test]
        fn the_short_cuts_find_what_each_token_s_key_does(key in keys(), known in sentences(), sentence in sentences()) {
            prop_assume!(key.check(&sentence).is_ok());
            let mut words = WordSet::default();
            words.intern("z");
            known.tokens().filter_map(|token| key.of(&known, token)).for_each(|word| _ = words.intern(&word));
            let (words, method) = (words.into_words(), Method::Import);
            let table = Table::new(&Clustering {
                provenance: Provenance { method, key: key.clone(), options: Default::default(), source: String::new() },
                counts: vec![0; words.len()],
                clusters: (0..words.len() as u32).collect(),
                labels: Labels::numbered(words.len()),
                words,
            })?;
            let expected: Vec<_> = sentence.tokens().map(|token| table.cluster(&key.of(&sentence, token)?)).collect();
            let mut found = Vec::new();
            Lookup::new("t", table.into(), false).find_all(&sentence, &mut Room::default(), &mut found)?;
            prop_assert_eq!(found, expected);
        }
    }
}
