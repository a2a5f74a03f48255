//! Tags with a cluster behind them, as in `NN~0110`.

use super::tags::{PUNCTUATION_TAG, UNKNOWN_TAG};
use wordkin::{Column, Sentence, Value};

/// The tags of punctuation and of unknown words, which stand where a cluster would.
const USUAL_MARKERS: [&str; 2] = [PUNCTUATION_TAG, UNKNOWN_TAG];

/// Puts each token's cluster behind its XPOS, in place of any that an earlier run put there.
pub(super) fn join(sentence: &mut Sentence, clusters: &[Option<&Value>], joiner: char) {
    let clusters: Vec<&str> = clusters
        .iter()
        .map(|cluster| cluster.map_or("", Value::as_str))
        .collect();
    let is_second_run = has_clusters(sentence, &clusters, joiner);
    let mut joined = String::new();
    for (token, &cluster) in clusters.iter().enumerate() {
        let real = match sentence.get(token, Column::Xpos) {
            Some(tag) if is_second_run => tag.rsplit_once(joiner).map(|(real, _)| real),
            // `PUNCT~PUNCT` would say one thing twice, but the tag and the cluster `12` are two.
            tag => tag.filter(|&tag| tag != cluster || is_number(tag)),
        };
        joined.clear();
        if let Some(real) = real {
            joined.push_str(real);
            joined.push(joiner);
        }
        joined.push_str(cluster);
        sentence.set(token, Column::Xpos, &joined);
    }
}

/// Whether the tags are an earlier run's.
///
/// Some treebanks have numbers as tags, so those alone do not prove it.
fn has_clusters(sentence: &Sentence, clusters: &[&str], joiner: char) -> bool {
    let mut is_proved = false;
    let mut are_all_unchanged = true;
    for (token, &cluster) in clusters.iter().enumerate() {
        let Some(tag) = sentence.get(token, Column::Xpos) else {
            return false;
        };
        let last = tag.rsplit(joiner).next().unwrap_or(tag);
        if last != cluster && !is_number(last) && !USUAL_MARKERS.contains(&last) {
            return false;
        }
        is_proved |= last.len() < tag.len() || is_also_a_feature(sentence, token, tag);
        are_all_unchanged &= tag == cluster;
    }
    is_proved || are_all_unchanged
}

fn is_also_a_feature(sentence: &Sentence, token: usize, tag: &str) -> bool {
    let mut items = sentence
        .original(token, Column::Misc)
        .unwrap_or_default()
        .split('|');
    items.any(|item| {
        item.split_once('=')
            .is_some_and(|(name, value)| name.starts_with("Cluster") && value == tag)
    })
}

fn is_number(tag: &str) -> bool {
    !tag.is_empty() && tag.bytes().all(|byte| byte.is_ascii_digit())
}
