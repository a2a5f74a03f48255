//! How well clusters agree with the parts of speech of a tagged corpus.

use super::Lexicon;
use crate::eval::share;
use crate::table::Cut;
use crate::{Error, Result};
use serde::Serialize;

/// How well clusters agree with tags, over the words that both the table and the treebank have.
///
/// In the measures over types, each word has only its commonest tag.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Agreement {
    /// The number of words that were compared.
    pub types: u64,
    /// The share of the treebank's tokens that they make up.
    pub token_coverage: f64,
    /// The share of types whose tag is their cluster's commonest.
    pub purity: f64,
    /// The purity of one cluster that holds them all.
    pub purity_baseline: f64,
    /// The mutual information of clusters and tags over types, adjusted for chance.
    pub adjusted_mi: f64,
    /// The harmonic mean of homogeneity and completeness, over types.
    pub v_measure: f64,
    /// The share of tokens whose tag is their cluster's commonest.
    pub many_to_one: f64,
    /// The V-measure over tokens.
    pub token_v_measure: f64,
    /// The share of types that have several tags.
    pub polysemous: f64,
    /// The purity if every type with several tags is counted as wrong.
    pub strict_purity: f64,
    /// The most that strict purity could be.
    pub strict_upper_bound: f64,
}

impl Agreement {
    /// Compares the words that the lexicon has at least `threshold` times.
    pub(crate) fn of(cut: &Cut<'_>, lexicon: &Lexicon, threshold: u64) -> Result<Self> {
        let mut types = lexicon.empty_contingency(cut);
        let mut tokens = lexicon.empty_contingency(cut);
        let mut unambiguous = lexicon.empty_contingency(cut);
        for (cluster, word) in lexicon.clustered(cut, threshold) {
            word.add_to(cluster, &mut types, &mut tokens);
            if word.tags.len() == 1 {
                unambiguous.add(cluster, word.commonest_tag(), 1);
            }
        }
        let type_count = types.total();
        if type_count == 0 {
            return Err(Error::invalid(
                "no word of the tagged corpus is in the table that often",
                "check the key and [threshold]",
            ));
        }
        Ok(Self {
            types: type_count,
            token_coverage: share(tokens.total(), lexicon.token_count()),
            purity: share(types.in_majority(), type_count),
            purity_baseline: share(types.in_largest_tag(), type_count),
            adjusted_mi: types.adjusted_mutual_information(),
            v_measure: types.v_measure(),
            many_to_one: share(tokens.in_majority(), tokens.total()),
            token_v_measure: tokens.v_measure(),
            polysemous: share(type_count - unambiguous.total(), type_count),
            strict_purity: share(unambiguous.in_majority(), type_count),
            strict_upper_bound: share(unambiguous.total(), type_count),
        })
    }
}
