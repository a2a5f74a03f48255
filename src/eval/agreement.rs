//! How well clusters agree with the parts of speech of a tagged corpus.

use super::statistics::Contingency;
use super::{ByName, share};
use crate::Error;
use crate::Result;
use crate::format::{ReadOptions, Reader};
use crate::key::{Key, Tagset, is_punctuation_at};
use crate::table::{Cut, Entry};
use crate::words::{WordSet, Words};
use serde::Serialize;
use std::cmp::Reverse;
use std::path::PathBuf;

/// A word that the table's corpus had at most this often is rare.
const RARE_COUNT: u64 = 10;

/// The words of a treebank, with how often each had each tag.
pub struct Lexicon {
    words: Words,
    uses: Vec<Uses>,
    tags: Words,
}

#[derive(Default)]
struct Uses {
    /// Tags and their counts.
    tags: Vec<(u32, u64)>,
    is_punctuation: bool,
}

/// Measures over the words that are in both the table and the tagged corpus.
#[derive(Clone, Debug, Serialize)]
pub struct Agreement {
    /// The number of those words.
    pub types: u64,
    /// The share of the corpus's tokens that they make up.
    pub token_coverage: f64,
    /// The share of them whose commonest tag is their cluster's commonest.
    pub purity: f64,
    /// The purity of one cluster that holds them all.
    pub purity_baseline: f64,
    /// Over types.
    pub adjusted_mi: f64,
    /// Over types.
    pub v_measure: f64,
    /// The share of their tokens whose tag is their cluster's commonest.
    pub many_to_one: f64,
    /// Over tokens.
    pub token_v_measure: f64,
    /// The share of them that have several tags.
    pub polysemous: f64,
    /// Purity, with all of those counted wrong.
    pub strict_purity: f64,
    /// The most that strict purity could be.
    pub strict_upper_bound: f64,
}

/// What one cluster holds.
#[derive(Clone, Debug, Serialize)]
pub struct ClusterProfile<'a> {
    /// Its label.
    pub cluster: &'a str,
    /// Its words.
    pub types: u64,
    /// Their tokens in the table's corpus.
    pub tokens: u64,
    /// The share of its words that occurred at most ten times, if the table has counts.
    pub rare: Option<f64>,
    /// How many of its words the tagged corpus has.
    pub tagged_types: u64,
    /// Their tags, each with its share of them, commonest first.
    pub tags: Vec<(&'a str, f64)>,
    /// Its commonest words.
    pub top_words: Vec<&'a str>,
}

impl Lexicon {
    /// Reads treebanks with a table's key. Without a tag set, tags are not needed.
    pub fn read(
        files: &[PathBuf],
        options: &ReadOptions,
        key: &Key,
        tagset: Option<Tagset>,
    ) -> Result<Self> {
        let (mut words, mut tags, mut buffer) =
            (ByName::<Uses>::default(), WordSet::default(), String::new());
        for path in files {
            let (mut reader, mut rewritten) = (Reader::open(path, options)?, String::new());
            while reader.advance(|_| ())? {
                let sentence = reader.current();
                let column = tagset.map(|tagset| tagset.column(sentence));
                let counted = column
                    .map_or(Ok(()), |column| sentence.require(column))
                    .and_then(|()| {
                        key.for_each_spelling::<true>(sentence, &mut buffer, |token, spelling| {
                            let tag = column
                                .and_then(|column| sentence.original(token, column))
                                .unwrap_or("_");
                            let (tag, uses) = (
                                tags.intern_within(tag, sentence.block()),
                                words.entry(
                                    &key.of_spelling(spelling, &mut rewritten),
                                    sentence.block(),
                                ),
                            );
                            match uses.tags.iter_mut().find(|(other, _)| *other == tag) {
                                Some((_, count)) => *count += 1,
                                None => {
                                    uses.tags.push((tag, 1));
                                    uses.is_punctuation = is_punctuation_at(sentence, token);
                                }
                            }
                        })
                    });
                counted.map_err(|error| error.at(reader.place()))?;
            }
        }
        let (
            ByName {
                names,
                values: mut uses,
            },
            tags,
        ) = (words, tags.into_words());
        if uses.is_empty() {
            return Err(Error::invalid(
                "the treebank has no words",
                "check the files and their [format]",
            ));
        }
        // Of equally common tags, the first in the alphabet counts, whatever the order of sentences.
        uses.iter_mut().for_each(|uses| {
            uses.tags
                .sort_by_key(|&(tag, count)| (Reverse(count), tags.get(tag as usize)))
        });
        Ok(Self {
            words: names.into_words(),
            uses,
            tags,
        })
    }

    /// Each word, its count, and whether it is punctuation.
    pub(super) fn counts(&self) -> impl Iterator<Item = (&str, u64, bool)> {
        self.words
            .iter()
            .zip(&self.uses)
            .map(|(word, uses)| (word, uses.count(), uses.is_punctuation))
    }

    /// The measures over words that occur here at least `threshold` times.
    pub fn agreement(&self, cut: &Cut<'_>, threshold: u64) -> Result<Agreement> {
        let [mut types, mut tokens, mut unambiguous] =
            [(); 3].map(|()| Contingency::new(cut.labels().len(), self.tags.len()));
        for (cluster, uses) in self.clustered(cut, threshold) {
            types.add(cluster, uses.tags[0].0 as usize, 1);
            unambiguous.add(
                cluster,
                uses.tags[0].0 as usize,
                u64::from(uses.tags.len() == 1),
            );
            uses.tags
                .iter()
                .for_each(|&(tag, count)| tokens.add(cluster, tag as usize, count));
        }
        let count = types.total();
        if count == 0 {
            return Err(Error::invalid(
                "no word of the tagged corpus is in the table that often",
                "check the key and [threshold]",
            ));
        }
        Ok(Agreement {
            types: count,
            token_coverage: share(tokens.total(), self.uses.iter().map(Uses::count).sum()),
            purity: share(types.in_majority(), count),
            purity_baseline: share(types.in_largest_tag(), count),
            adjusted_mi: types.adjusted_mutual_information(),
            v_measure: types.v_measure(),
            many_to_one: share(tokens.in_majority(), tokens.total()),
            token_v_measure: tokens.v_measure(),
            polysemous: share(count - unambiguous.total(), count),
            strict_purity: share(unambiguous.in_majority(), count),
            strict_upper_bound: share(unambiguous.total(), count),
        })
    }

    fn clustered<'a>(
        &'a self,
        cut: &'a Cut<'_>,
        threshold: u64,
    ) -> impl Iterator<Item = (usize, &'a Uses)> {
        let frequent = self
            .words
            .iter()
            .zip(&self.uses)
            .filter(move |(_, uses)| uses.count() >= threshold);
        frequent.filter_map(|(word, uses)| Some((cut.cluster(word)?, uses)))
    }
}

impl Uses {
    fn count(&self) -> u64 {
        self.tags.iter().map(|(_, count)| count).sum()
    }
}

/// Every cluster's profile, in the order of [`Cut::labels`].
pub fn profiles<'a>(
    cut: &'a Cut<'_>,
    lexicon: Option<&'a Lexicon>,
    threshold: u64,
    top: usize,
) -> Vec<ClusterProfile<'a>> {
    let blank = |cluster| ClusterProfile {
        cluster,
        types: 0,
        tokens: 0,
        rare: None,
        tagged_types: 0,
        tags: Vec::new(),
        top_words: Vec::new(),
    };
    let mut profiles: Vec<ClusterProfile<'a>> = cut.labels().iter().map(blank).collect();
    let mut rare = vec![0; profiles.len()];
    for Entry {
        key,
        count,
        cluster,
    } in cut.entries()
    {
        let profile = &mut profiles[cluster as usize];
        (profile.types, profile.tokens) = (profile.types + 1, profile.tokens.saturating_add(count));
        rare[cluster as usize] += u64::from(count <= RARE_COUNT);
        profile
            .top_words
            .extend((profile.top_words.len() < top).then_some(key));
    }
    profiles.iter_mut().zip(rare).for_each(|(profile, rare)| {
        profile.rare = (profile.tokens > 0).then(|| share(rare, profile.types))
    });
    if let Some(lexicon) = lexicon {
        let mut types = Contingency::new(profiles.len(), lexicon.tags.len());
        lexicon
            .clustered(cut, threshold)
            .for_each(|(cluster, uses)| types.add(cluster, uses.tags[0].0 as usize, 1));
        for (profile, row) in profiles.iter_mut().zip(types.rows()) {
            let total = row.iter().sum();
            profile.tagged_types = total;
            profile.tags = lexicon
                .tags
                .iter()
                .zip(row)
                .filter(|(_, count)| **count > 0)
                .map(|(tag, &count)| (tag, share(count, total)))
                .collect();
            profile
                .tags
                .sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(b.0)));
        }
    }
    profiles
}
