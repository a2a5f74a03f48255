//! What each cluster holds.

use super::Lexicon;
use crate::eval::share;
use crate::table::Cut;
use serde::{Serialize, Serializer};

/// A word that the table's corpus had at most this often is rare.
const RARE_COUNT: u64 = 10;

/// What one cluster holds.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ClusterProfile {
    /// The cluster's label.
    pub cluster: String,
    /// The number of its words.
    pub types: u64,
    /// The number of their tokens in the table's corpus.
    pub tokens: u64,
    /// The share of its words that occurred at most ten times, if the table has counts.
    pub rare: Option<f64>,
    /// How many of its words the treebank has.
    pub tagged_types: u64,
    /// The tags of those words, commonest first.
    pub tags: Vec<TagShare>,
    /// Its commonest words.
    pub top_words: Vec<String>,
}

/// A tag's part in a cluster. It is serialised as a pair.
#[derive(Clone, Debug, PartialEq)]
pub struct TagShare {
    /// The tag.
    pub tag: String,
    /// The share of the cluster's tagged words whose commonest tag it is.
    pub share: f64,
}

impl Serialize for TagShare {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (&self.tag, self.share).serialize(serializer)
    }
}

/// Every cluster's profile, in the order of [`Cut::labels`].
///
/// The tags are those of the words that the lexicon has at least `threshold` times.
pub(crate) fn profiles(
    cut: &Cut<'_>,
    lexicon: Option<&Lexicon>,
    threshold: u64,
    top_words: usize,
) -> Vec<ClusterProfile> {
    let mut profiles = untagged_profiles(cut, top_words);
    if let Some(lexicon) = lexicon {
        let mut types = lexicon.empty_contingency(cut);
        for (cluster, word) in lexicon.clustered(cut, threshold) {
            types.add(cluster, word.commonest_tag(), 1);
        }
        for (profile, by_tag) in profiles.iter_mut().zip(types.rows()) {
            profile.set_tags(lexicon, by_tag);
        }
    }
    profiles
}

fn untagged_profiles(cut: &Cut<'_>, top_words: usize) -> Vec<ClusterProfile> {
    let empty_profile = |label: &str| ClusterProfile {
        cluster: label.to_owned(),
        ..ClusterProfile::default()
    };
    let mut profiles: Vec<ClusterProfile> = cut.labels().iter().map(empty_profile).collect();
    let mut rare_types = vec![0; profiles.len()];
    for entry in cut.entries() {
        let cluster = entry.cluster as usize;
        let profile = &mut profiles[cluster];
        profile.types += 1;
        profile.tokens = profile.tokens.saturating_add(entry.count);
        if profile.top_words.len() < top_words {
            profile.top_words.push(entry.key.to_owned());
        }
        if entry.count <= RARE_COUNT {
            rare_types[cluster] += 1;
        }
    }
    for (profile, rare) in profiles.iter_mut().zip(rare_types) {
        if profile.tokens > 0 {
            profile.rare = Some(share(rare, profile.types));
        }
    }
    profiles
}

impl ClusterProfile {
    /// `by_tag` holds the number of the cluster's words for each of the lexicon's tags.
    fn set_tags(&mut self, lexicon: &Lexicon, by_tag: &[u64]) {
        self.tagged_types = by_tag.iter().sum();
        for (tag, &types) in lexicon.tags.iter().zip(by_tag) {
            if types > 0 {
                self.tags.push(TagShare {
                    tag: tag.to_owned(),
                    share: share(types, self.tagged_types),
                });
            }
        }
        self.tags.sort_by(|first, second| {
            let by_share = second.share.total_cmp(&first.share);
            by_share.then_with(|| first.tag.cmp(&second.tag))
        });
    }
}
