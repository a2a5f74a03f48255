//! UDPipe embeds FEATS as one symbol, so a cluster helps in XPOS and harms in FEATS.

use crate::settings::Settings;
use crate::transform::{Effects, Step};
use crate::{Column, Sentence};

pub const TRAINING_OPTIONS: &str = "use_gold_tags=1;embedding_xpostag=20\n";
/// Stands between a real tag and its cluster.
const JOINER: char = '~';

/// Unless a step already sets XPOS, the first table's clusters go there.
pub fn implied_step(effects: &Effects) -> Option<Step> {
    let lookup = effects.lookups.first().filter(|_| !effects.writes.contains(&Column::Xpos))?;
    let words = [format!("table={}", lookup.name()), format!("fallback={}", lookup.has_fallback())];
    Some(Step { name: "tags".to_owned(), settings: Settings::from_words(words).ok()? })
}

/// Puts each real tag back in front of what a step wrote over it.
pub fn join_tags(sentence: &mut Sentence) {
    if !sentence.is_edited(Column::Xpos) {
        return;
    }
    let mut joined = String::new();
    for token in sentence.tokens() {
        let (Some(old), Some(new)) =
            (sentence.original(token, Column::Xpos), sentence.get(token, Column::Xpos))
        else {
            continue;
        };
        // On a second run, the old tag already ends in a cluster, or is nothing else.
        let is_cluster =
            |tag: &str| tag == new || tag == "UNK" || tag.bytes().all(|byte| byte.is_ascii_digit());
        let real = old
            .rsplit_once(JOINER)
            .filter(|(_, last)| is_cluster(last) || *last == "PUNCT")
            .map_or(old, |(real, _)| real);
        if !is_cluster(old) {
            joined.clear();
            joined.extend([real, JOINER.encode_utf8(&mut [0]), new]);
            sentence.set(token, Column::Xpos, &joined);
        }
    }
}
