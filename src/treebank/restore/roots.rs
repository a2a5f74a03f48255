//! Leaves one root in a parse that has several.

use crate::Sentence;
use crate::key::is_punctuation_at;
use crate::treebank::arcs::{Dependency, ROOT};

/// Keeps the root with the most words under it, and attaches the other roots to it.
///
/// Those that were labelled as roots become `dep`, or `punct` if they are punctuation.
pub(super) fn join_roots(arcs: &mut [Dependency], sentence: &Sentence) {
    let sizes = subtree_sizes(arcs);
    let is_punctuation = |token| is_punctuation_at(sentence, token);
    let roots: Vec<usize> = (0..arcs.len())
        .filter(|&token| arcs[token].head == ROOT)
        .collect();
    // `max_by_key` takes the last of equals, so in reverse the first root wins a tie.
    let candidates = roots.iter().copied().rev();
    let Some(kept) = candidates.max_by_key(|&root| (sizes[root], !is_punctuation(root))) else {
        return;
    };
    for root in roots {
        if root == kept {
            continue;
        }
        let label = &arcs[root].label;
        if label.eq_ignore_ascii_case("root") || *label == arcs[kept].label {
            let new_label = if is_punctuation(root) { "punct" } else { "dep" };
            arcs[root].label = new_label.to_owned();
        }
        arcs[root].head = kept + 1;
    }
}

/// The number of words in each word's subtree, added up from the leaves in linear time.
///
/// The sizes of words in a cycle are incomplete, but no root has such words under it.
fn subtree_sizes(arcs: &[Dependency]) -> Vec<usize> {
    let head_of = |token: usize| arcs[token].head.checked_sub(1);
    let mut unfinished_children = vec![0; arcs.len()];
    for head in (0..arcs.len()).filter_map(head_of) {
        unfinished_children[head] += 1;
    }
    let mut sizes = vec![1; arcs.len()];
    let mut finished: Vec<usize> = (0..arcs.len())
        .filter(|&token| unfinished_children[token] == 0)
        .collect();
    while let Some(token) = finished.pop() {
        let Some(head) = head_of(token) else {
            continue;
        };
        sizes[head] += sizes[token];
        unfinished_children[head] -= 1;
        if unfinished_children[head] == 0 {
            finished.push(head);
        }
    }
    sizes
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    const WORDS: usize = 8;

    /// The root that a token's heads lead to, or a word of the cycle that they end in.
    fn top_of(mut token: usize, heads: &[usize]) -> usize {
        for _ in 0..WORDS {
            if heads[token] != ROOT {
                token = heads[token] - 1;
            }
        }
        token
    }

    fn check_sizes(heads: &[usize]) {
        let unlabelled = |&head: &usize| Dependency {
            head,
            label: String::new(),
        };
        let arcs: Vec<Dependency> = heads.iter().map(unlabelled).collect();
        let sizes = subtree_sizes(&arcs);
        for root in (0..WORDS).filter(|&token| heads[token] == ROOT) {
            let under_root = (0..WORDS).filter(|&token| top_of(token, heads) == root);
            assert_eq!(sizes[root], under_root.count());
        }
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(200))]
        #[test]
        fn the_size_of_a_root_is_the_number_of_words_that_lead_to_it(
            heads in prop::collection::vec(0..=WORDS, WORDS),
        ) {
            check_sizes(&heads);
        }
    }
}
