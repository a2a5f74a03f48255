//! The words of a treebank, with their tags.

use super::contingency::Contingency;
use crate::eval::by_name::ByName;
use crate::format::Reader;
use crate::key::{Tagset, TokenKey, is_punctuation_at};
use crate::sentence::escape::may_be_escaped;
use crate::table::{Cut, Resolver};
use crate::words::{WordSet, Words};
use crate::{Error, Key, Result, Sentence, Source};
use std::cmp::Reverse;

/// The tag of a token that has none, and of all tokens if no tags are wanted.
const NO_TAG: &str = "_";

/// The words of a treebank, with how often each had each tag.
pub(crate) struct Lexicon {
    pub(super) words: Vec<TaggedWord>,
    /// The names of the tags, by their numbers.
    pub(super) tags: Words,
}

#[derive(Default)]
pub(super) struct TaggedWord {
    /// The key of the word's first token, by which a resolver finds the word.
    pub key: TokenKey,
    /// Its tags, commonest first. There is at least one.
    pub tags: Vec<TagCount>,
    pub is_punctuation: bool,
}

pub(super) struct TagCount {
    pub tag: u32,
    pub count: u64,
    /// How many of those tokens began with a capital, on which a guess depends.
    pub capitals: u64,
}

impl Lexicon {
    /// Reads treebanks with a table's key. Without a tag set, the files need no tags.
    pub fn read(treebanks: &[Source], key: &Key, tagset: Option<Tagset>) -> Result<Self> {
        let mut builder = Builder::default();
        for treebank in treebanks {
            let mut reader = Reader::open(treebank)?;
            while reader.advance(|_| ())? {
                builder
                    .add(reader.current(), key, tagset)
                    .map_err(|error| error.at(reader.place()))?;
            }
        }
        builder.finish()
    }

    pub(super) fn token_count(&self) -> u64 {
        self.words.iter().map(TaggedWord::count).sum()
    }

    /// Fails unless most tokens have a tag that the training set uses too.
    pub(super) fn ensure_tags_of(&self, training: &Self) -> Result<()> {
        let is_shared = |tag| training.tags.iter().any(|other| other == tag);
        let shared: Vec<bool> = self.tags.iter().map(is_shared).collect();
        let tagged = self.words.iter().flat_map(|word| &word.tags);
        let with_shared_tag = tagged.filter(|tagged| shared[tagged.tag as usize]);
        if 2 * with_shared_tag.map(|tagged| tagged.count).sum::<u64>() < self.token_count() {
            return Err(Error::options(
                "most tokens of [tagged] have tags that [train] lacks; \
                 give treebanks with the same tags, or try another [tagset]",
            ));
        }
        Ok(())
    }

    /// The words that occur at least `threshold` times and are in the table, with their clusters.
    pub(super) fn clustered(
        &self,
        cut: &Cut<'_>,
        threshold: u64,
    ) -> impl Iterator<Item = (usize, &TaggedWord)> {
        let resolver = Resolver::new(cut.table());
        self.words
            .iter()
            .filter(move |word| word.count() >= threshold)
            .filter_map(move |word| {
                let found = resolver.resolve(&word.key)?;
                Some((cut.coarser(found.cluster), word))
            })
    }

    /// A table of zeros, with a row for each cluster and a column for each tag.
    pub(super) fn empty_contingency(&self, cut: &Cut<'_>) -> Contingency {
        Contingency::new(cut.labels().len(), self.tags.len())
    }
}

impl TaggedWord {
    pub fn count(&self) -> u64 {
        self.tags.iter().map(|tag| tag.count).sum()
    }

    /// Counts the word into its cluster: once under its commonest tag, and each of its tokens.
    pub fn add_to(&self, cluster: usize, types: &mut Contingency, tokens: &mut Contingency) {
        types.add(cluster, self.commonest_tag(), 1);
        for tagged in &self.tags {
            tokens.add(cluster, tagged.tag, tagged.count);
        }
    }

    /// Whether most of its tokens began with a capital.
    pub fn usually_has_capital(&self) -> bool {
        let capitals: u64 = self.tags.iter().map(|tag| tag.capitals).sum();
        2 * capitals > self.count()
    }

    pub fn commonest_tag(&self) -> u32 {
        self.tags[0].tag
    }
}

#[derive(Default)]
struct Builder {
    words: ByName<TaggedWord>,
    tags: WordSet,
    spelling_buffer: String,
    word_buffer: String,
}

impl Builder {
    fn add(&mut self, sentence: &Sentence, key: &Key, tagset: Option<Tagset>) -> Result<()> {
        let tag_column = tagset.map(|tagset| tagset.column(sentence));
        if let Some(column) = tag_column {
            sentence.require(column)?;
        }
        let is_tree = sentence.is_tree();
        let add_token = |token: usize, spelling: &str| {
            let tag = tag_column.and_then(|column| sentence.original(token, column));
            let tag = self
                .tags
                .intern_within(tag.unwrap_or(NO_TAG), sentence.block());
            let name = key.of_spelling(spelling, &mut self.word_buffer);
            let word = self.words.entry(&name, sentence.block());
            // The other spelling of a tree's `-LRB-` must not depend on which file came first.
            let has_other_spelling = is_tree && may_be_escaped(sentence.original_form(token));
            if word.tags.is_empty() || has_other_spelling {
                word.key.fill(key, sentence, token);
            }
            let capitals = u64::from(key.has_capital_at(sentence, token));
            if let Some(known) = word.tags.iter_mut().find(|known| known.tag == tag) {
                known.count += 1;
                known.capitals += capitals;
                return;
            }
            word.tags.push(TagCount {
                tag,
                count: 1,
                capitals,
            });
            word.is_punctuation = is_punctuation_at(sentence, token);
        };
        key.for_each_spelling::<true>(sentence, &mut self.spelling_buffer, add_token)
    }

    fn finish(self) -> Result<Lexicon> {
        let mut words = self.words.into_values();
        if words.is_empty() {
            return Err(Error::invalid(
                "the treebank has no words",
                "check the files and their [format]",
            ));
        }
        let tags = self.tags.into_words();
        // Equally common tags go by the alphabet, so that the order of sentences does not matter.
        let rank = |own: &TagCount| (Reverse(own.count), tags.get(own.tag as usize));
        for word in &mut words {
            word.tags.sort_by_key(rank);
        }
        Ok(Lexicon { words, tags })
    }
}
