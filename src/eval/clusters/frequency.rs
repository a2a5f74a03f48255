//! How well clusters agree with tags, apart for common, rare and unseen words.

use super::Lexicon;
use super::contingency::Contingency;
use super::lexicon::TaggedWord;
use crate::eval::share;
use crate::table::{Cut, Resolver};
use serde::Serialize;
use std::cmp::Reverse;

/// The measures for words of each frequency in the table's corpus.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ByFrequency {
    /// The words that are not rare. In a table without counts, no word is rare.
    pub common: GroupAgreement,
    /// The words that the table's corpus had [only a few times](super::ClusterScoring::rare).
    pub rare: GroupAgreement,
    /// The words that the table lacks, with their guessed clusters if it guesses.
    pub unseen: GroupAgreement,
    /// All three groups. A word with no cluster counts as wrong in the purity and in many-to-one,
    /// and leaves the other two measures undefined.
    pub all: GroupAgreement,
}

/// The measures for some of a treebank's words. They are `None` if none of those has a cluster.
///
/// A cluster's tag is the commonest among all of its known words, and not only among these.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct GroupAgreement {
    /// The number of the words.
    pub types: u64,
    /// The number of their tokens.
    pub tokens: u64,
    /// The share of the words whose commonest tag is their cluster's.
    pub purity: Option<f64>,
    /// The share of the tokens that have their cluster's tag.
    pub many_to_one: Option<f64>,
    /// The mutual information of clusters and tags over these words, adjusted for chance.
    pub adjusted_mi: Option<f64>,
    /// The V-measure over these words.
    pub v_measure: Option<f64>,
}

/// What the measures are taken on.
pub(super) struct Breakdown<'a> {
    pub cut: &'a Cut<'a>,
    pub tagged: &'a Lexicon,
    /// The treebank that gives each cluster its tag, if that is not `tagged` itself.
    pub training: Option<&'a Lexicon>,
    /// Words that `tagged` has less often are left out.
    pub threshold: u64,
    pub rare: u64,
}

/// Each cluster's commonest tag, if it has any tagged word.
struct ClusterTags<'a> {
    by_types: Vec<Option<&'a str>>,
    by_tokens: Vec<Option<&'a str>>,
}

/// A word's cluster where it has no capital, and where it has one. Only guesses can differ.
#[derive(Clone, Copy)]
struct Clusters {
    lower: usize,
    capital: usize,
}

/// The sums for one group.
struct Tally {
    types: u64,
    tokens: u64,
    right_types: u64,
    right_tokens: u64,
    clustered_types: Contingency,
}

impl Breakdown<'_> {
    pub fn measure(&self) -> ByFrequency {
        let resolver = Resolver::new(self.cut.table());
        let guesser = resolver.clone().with_guesses();
        let tags = self.cluster_tags();
        let [mut common, mut rare, mut unseen, mut all] = [(); 4].map(|()| self.empty_tally());
        for word in &self.tagged.words {
            if word.count() < self.threshold {
                continue;
            }
            let (group, clusters) = match resolver.resolve(&word.key) {
                Some(found) => {
                    let is_rare = (1..=self.rare).contains(&resolver.count(found));
                    let group = if is_rare { &mut rare } else { &mut common };
                    (
                        group,
                        Some(Clusters::always(self.cut.coarser(found.cluster))),
                    )
                }
                None => (&mut unseen, self.guess(&guesser, word)),
            };
            for tally in [group, &mut all] {
                self.add(word, clusters, &tags, tally);
            }
        }
        ByFrequency {
            common: common.finish(),
            rare: rare.finish(),
            unseen: unseen.finish(),
            all: all.finish(),
        }
    }

    fn guess(&self, guesser: &Resolver, word: &TaggedWord) -> Option<Clusters> {
        let guess = |has_capital| {
            let found = guesser.guess(word.key.as_str(), has_capital)?;
            Some(self.cut.coarser(found.cluster))
        };
        Some(Clusters {
            lower: guess(false)?,
            capital: guess(true)?,
        })
    }

    fn cluster_tags(&self) -> ClusterTags<'_> {
        let (lexicon, threshold) = match self.training {
            Some(training) => (training, 1),
            None => (self.tagged, self.threshold),
        };
        let mut types = lexicon.empty_contingency(self.cut);
        let mut tokens = lexicon.empty_contingency(self.cut);
        for (cluster, word) in lexicon.clustered(self.cut, threshold) {
            word.add_to(cluster, &mut types, &mut tokens);
        }
        // Equally common tags go by the alphabet, so that the order of sentences does not matter.
        let commonest = |counts: &[u64]| {
            let present = lexicon
                .tags
                .iter()
                .zip(counts)
                .filter(|(_, count)| **count > 0);
            let (tag, _) = present.min_by_key(|&(tag, &count)| (Reverse(count), tag))?;
            Some(tag)
        };
        ClusterTags {
            by_types: types.rows().map(commonest).collect(),
            by_tokens: tokens.rows().map(commonest).collect(),
        }
    }

    fn empty_tally(&self) -> Tally {
        Tally {
            types: 0,
            tokens: 0,
            right_types: 0,
            right_tokens: 0,
            clustered_types: self.tagged.empty_contingency(self.cut),
        }
    }

    fn add(
        &self,
        word: &TaggedWord,
        clusters: Option<Clusters>,
        tags: &ClusterTags<'_>,
        tally: &mut Tally,
    ) {
        tally.types += 1;
        tally.tokens += word.count();
        let Some(Clusters { lower, capital }) = clusters else {
            return;
        };
        let name_of = |tag: u32| Some(self.tagged.tags.get(tag as usize));
        let usual = if word.usually_has_capital() {
            capital
        } else {
            lower
        };
        tally.clustered_types.add(usual, word.commonest_tag(), 1);
        tally.right_types += u64::from(tags.by_types[usual] == name_of(word.commonest_tag()));
        for tagged in &word.tags {
            if tags.by_tokens[lower] == name_of(tagged.tag) {
                tally.right_tokens += tagged.count - tagged.capitals;
            }
            if tags.by_tokens[capital] == name_of(tagged.tag) {
                tally.right_tokens += tagged.capitals;
            }
        }
    }
}

impl Clusters {
    fn always(cluster: usize) -> Self {
        Self {
            lower: cluster,
            capital: cluster,
        }
    }
}

impl Tally {
    fn finish(self) -> GroupAgreement {
        let clustered = &self.clustered_types;
        let has_clusters = clustered.total() > 0;
        let all_have_clusters = has_clusters && clustered.total() == self.types;
        GroupAgreement {
            types: self.types,
            tokens: self.tokens,
            purity: has_clusters.then(|| share(self.right_types, self.types)),
            many_to_one: has_clusters.then(|| share(self.right_tokens, self.tokens)),
            adjusted_mi: all_have_clusters.then(|| clustered.adjusted_mutual_information()),
            v_measure: all_have_clusters.then(|| clustered.v_measure()),
        }
    }
}
