//! Gives a parse that has several roots one.

use crate::key::is_punctuation_at;
use crate::sentence::Sentence;

/// Keeps the root with the most words under it. The others become its `dep`, or `punct` if they are punctuation.
pub fn join_roots(arcs: &mut [(usize, String)], sentence: &Sentence) {
    let sizes = subtree_sizes(arcs);
    let is_punctuation = |token| is_punctuation_at(sentence, token);
    let roots: Vec<usize> = (0..arcs.len())
        .filter(|&token| arcs[token].0 == 0)
        .collect();
    let Some(&kept) = roots
        .iter()
        .rev()
        .max_by_key(|&&root| (sizes[root], !is_punctuation(root)))
    else {
        return;
    };
    for &root in roots.iter().filter(|&&root| root != kept) {
        let is_root_label =
            arcs[root].1.eq_ignore_ascii_case("root") || arcs[root].1 == arcs[kept].1;
        if is_root_label {
            arcs[root].1 = if is_punctuation(root) { "punct" } else { "dep" }.to_owned();
        }
        arcs[root].0 = kept + 1;
    }
}

/// Adds sizes up from the leaves, each word once. Words in a cycle are never finished, and reach no root.
fn subtree_sizes(arcs: &[(usize, String)]) -> Vec<usize> {
    let head_of = |token: usize| arcs[token].0.checked_sub(1);
    let mut open_children = vec![0; arcs.len()];
    for head in (0..arcs.len()).filter_map(head_of) {
        open_children[head] += 1;
    }
    let mut sizes = vec![1; arcs.len()];
    let mut finished: Vec<usize> = (0..arcs.len())
        .filter(|&token| open_children[token] == 0)
        .collect();
    while let Some(token) = finished.pop() {
        let Some(head) = head_of(token) else { continue };
        sizes[head] += sizes[token];
        open_children[head] -= 1;
        if open_children[head] == 0 {
            finished.push(head);
        }
    }
    sizes
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(200))]
        #[test]
        fn a_root_s_size_is_the_number_of_words_that_climb_to_it(heads in prop::collection::vec(0..=8usize, 8)) {
            let arcs: Vec<_> = heads.iter().map(|&head| (head, String::new())).collect();
            let top = |token: usize| (0..8).fold(token, |token, _| heads[token].checked_sub(1).unwrap_or(token));
            for root in (0..8).filter(|&token| heads[token] == 0) {
                prop_assert_eq!(subtree_sizes(&arcs)[root], (0..8).filter(|&token| top(token) == root).count());
            }
        }
    }
}
