//! The fast path, which resolves a whole sentence.
//!
//! A table's words are their own keys, so a token that is found as it stands needs no key made.
//! Short words wait in a queue while their slots are fetched from memory.

use super::{Match, Resolution, Resolver};
use crate::key::TokenKey;
use crate::sentence::escape::may_be_escaped;
use crate::words::Query;
use crate::{Result, Sentence};

/// What a [`Resolver`] has found for a sentence's tokens. One value can serve many sentences.
#[derive(Default)]
pub struct Resolutions {
    clusters: Vec<Option<u32>>,
    /// The few tokens that were found, but not exactly.
    inexact: Vec<(usize, Match)>,
    looked_up: usize,
    spelling: String,
    token_key: TokenKey,
    waiting: Vec<(Query, usize)>,
}

impl Resolutions {
    /// Each token's cluster, or `None` for a word that is unknown and not guessed.
    #[inline]
    pub fn clusters(&self) -> &[Option<u32>] {
        &self.clusters
    }

    /// How a token was found, or `None` for a word that is unknown and not guessed.
    pub fn how(&self, token: usize) -> Option<Match> {
        self.clusters[token]?;
        match self
            .inexact
            .binary_search_by_key(&token, |&(token, _)| token)
        {
            Ok(index) => Some(self.inexact[index].1),
            Err(_) => Some(Match::Exact),
        }
    }

    /// The number of tokens whose cluster was guessed.
    pub fn guessed(&self) -> usize {
        let is_guess = |(_, how): &&(usize, Match)| *how == Match::Guess;
        self.inexact.iter().filter(is_guess).count()
    }

    /// The number of tokens that have a key. Punctuation has none if the key leaves it out.
    pub fn looked_up(&self) -> usize {
        self.looked_up
    }
}

impl Resolver {
    /// Finds every token of a sentence, as it was read. It fails if the key's columns are missing.
    pub fn sentence(&self, sentence: &Sentence, found: &mut Resolutions) -> Result<()> {
        let Resolutions {
            clusters,
            inexact,
            spelling,
            token_key,
            waiting,
            ..
        } = found;
        clusters.clear();
        clusters.resize(sentence.len(), None);
        inexact.clear();
        waiting.clear();
        waiting.reserve(sentence.len());

        let index = self.table.index();
        let key = self.table.key();
        let block = sentence.block();
        let is_tree = sentence.is_tree();
        let lowercases = key.lowercase && key.spells_as_written();
        let mut looked_up = 0;
        key.for_each_spelling::<false>(
            sentence,
            spelling,
            #[inline(always)]
            |token, word| {
                looked_up += 1;
                let query = if lowercases {
                    Query::lowercase_within(word, block)
                } else {
                    Query::within(word, block)
                };
                if is_tree && may_be_escaped(word) {
                    clusters[token] = self.by_key(sentence, token, token_key, inexact);
                } else if query.is_inline() {
                    query.prefetch(index.slots);
                    waiting.push((query, token));
                } else if !lowercases && let Some(exact) = index.answer(&query, word, Match::Exact)
                {
                    clusters[token] = Some(exact.cluster);
                } else {
                    clusters[token] = self.by_key(sentence, token, token_key, inexact);
                }
            },
        )?;

        let mut buffer = Default::default();
        for &(query, token) in waiting.iter() {
            clusters[token] = match index.answer(&query, "", Match::Exact) {
                Some(exact) => Some(exact.cluster),
                None if !self.is_only_try(&query, sentence, token) => {
                    self.by_key(sentence, token, token_key, inexact)
                }
                None if self.guesses => {
                    let has_capital = key.has_capital_at(sentence, token);
                    let guess = self.guess(query.word(&mut buffer), has_capital);
                    guess.map(|guess| noted(guess, token, inexact))
                }
                None => None,
            };
        }
        found.inexact.sort_unstable_by_key(|&(token, _)| token);
        found.looked_up = looked_up;
        Ok(())
    }

    /// Whether a short word's query holds its key, and there is no other to try.
    ///
    /// An ASCII word is its own key, unless it has a placeholder or another spelling.
    #[inline]
    fn is_only_try(&self, query: &Query, sentence: &Sentence, token: usize) -> bool {
        query.is_ascii()
            && !self.has_fallback()
            && !may_be_escaped(sentence.original_form(token))
            && !self.table.key().has_placeholder_at(sentence, token)
    }

    /// The slow way to a token's cluster.
    #[inline(never)]
    fn by_key(
        &self,
        sentence: &Sentence,
        token: usize,
        token_key: &mut TokenKey,
        inexact: &mut Vec<(usize, Match)>,
    ) -> Option<u32> {
        token_key.fill(self.table.key(), sentence, token);
        let found = self.resolve(token_key)?;
        Some(noted(found, token, inexact))
    }
}

/// Lists a token if it was not found exactly, and returns its cluster.
#[inline]
fn noted(found: Resolution, token: usize, inexact: &mut Vec<(usize, Match)>) -> u32 {
    if found.how != Match::Exact {
        inexact.push((token, found.how));
    }
    found.cluster
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::key::{SuffixRule, Tagset};
    use crate::table::endings::{Case, Ending};
    use crate::table::{Clustering, Labels, Method, Provenance};
    use crate::words::WordSet;
    use crate::{Column, Key, Table};
    use proptest::prelude::*;

    const WORD: &str = "([aA]bcdefghij)?([aAéÉ1_,( ]|E\u{301}|-LRB-|%20){1,2}";

    fn keys() -> impl Strategy<Value = Key> {
        let units = prop::sample::select(vec![
            Key::form(),
            Key::lemma(),
            Key::lemma_and_suffix(SuffixRule::Stem),
            Key::form_and_tag(Tagset::Upos),
        ]);
        (units, any::<[bool; 3]>()).prop_map(|(mut key, flags)| {
            [key.lowercase, key.placeholders, key.drop_punctuation] = flags;
            key
        })
    }

    fn sentences() -> impl Strategy<Value = Sentence> {
        prop::collection::vec((WORD, WORD), 1..30).prop_map(|tokens| {
            let (forms, lemmas): (Vec<String>, Vec<String>) = tokens.into_iter().unzip();
            let tags = vec!["X".to_owned(); forms.len()];
            let columns = [
                (Column::Form, &forms[..]),
                (Column::Lemma, &lemmas),
                (Column::Upos, &tags),
            ];
            Sentence::from_columns(&columns).unwrap()
        })
    }

    /// A model that guesses cluster 1 for a word with a capital, unless its key ends in `a`.
    fn endings() -> Vec<Ending> {
        let node = |symbol, cluster, first_child| Ending {
            symbol,
            cluster,
            first_child,
        };
        let letters_alone = 2;
        vec![
            node(0, 0, 1),
            node(Case::Capital as u32, 1, 2),
            node(letters_alone, 1, 3),
            node('a'.into(), 0, 4),
        ]
    }

    /// A table in which each key of the sentence has a cluster of its own.
    fn table_of(key: Key, sentence: &Sentence) -> Table {
        let mut words = WordSet::default();
        words.intern("z");
        for word in sentence
            .tokens()
            .filter_map(|token| key.of(sentence, token))
        {
            words.intern(&word);
        }
        let words = words.into_words();
        let clustering = Clustering {
            provenance: Provenance {
                method: Method::Import,
                key,
                options: Default::default(),
                source: String::new(),
            },
            counts: vec![0; words.len()],
            clusters: (0..words.len() as u32).collect(),
            labels: Labels::numbered(words.len()),
            endings: endings(),
            words,
        };
        Table::new(&clustering).unwrap()
    }

    fn check_against_each_token(resolver: &Resolver, sentence: &Sentence) {
        let mut found = Resolutions::default();
        resolver.sentence(sentence, &mut found).unwrap();
        let table = resolver.table();
        for token in sentence.tokens() {
            let slow = resolver.token(sentence, token).unwrap();
            assert_eq!(found.clusters()[token], slow.map(|slow| slow.cluster));
            assert_eq!(found.how(token), slow.map(|slow| slow.how));

            let key = table.key().of(sentence, token);
            if let Some(entry) = table
                .entries()
                .find(|entry| key.as_deref() == Some(entry.key))
            {
                assert_eq!(found.clusters()[token], Some(entry.cluster));
                assert_eq!(found.how(token), Some(Match::Exact));
            }
        }
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(500))]
        #[test]
        fn the_fast_path_agrees(key in keys(), known in sentences(), sentence in sentences()) {
            prop_assume!(key.check(&sentence).is_ok());
            let resolver = Resolver::new(&table_of(key, &known));
            check_against_each_token(&resolver, &sentence);
            check_against_each_token(&resolver.clone().with_guesses(), &sentence);
            check_against_each_token(&resolver.clone().with_fallback(), &sentence);
            check_against_each_token(&resolver.with_fallback().with_guesses(), &sentence);
        }
    }
}
