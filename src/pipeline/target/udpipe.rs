//! UDPipe embeds FEATS as one symbol, so a cluster helps in XPOS and harms in FEATS.

use super::Companion;
use crate::Column;
use crate::settings::Settings;
use crate::transform::{Effects, Step};
use memchr::memmem;

/// Stands between a real tag and its cluster.
pub const JOINER: char = '~';

/// By default, UDPipe refuses to train unless each tree has one root, which alone is labelled `root`.
pub fn training_options(has_other_roots: bool) -> Companion {
    let roots = if has_other_roots {
        ";single_root=0"
    } else {
        ""
    };
    let text = format!("use_gold_tags=1;embedding_xpostag=20{roots}\n");
    Companion {
        extension: "options",
        text,
        comment: String::new(),
    }
}

/// Unless a step already sets XPOS, the first table's clusters go there.
pub fn implied_step(effects: &Effects) -> Option<Step> {
    let lookup = effects
        .lookups
        .first()
        .filter(|_| !effects.writes.contains(&Column::Xpos))?;
    let words = [
        format!("table={}", lookup.name()),
        format!("fallback={}", lookup.has_fallback()),
    ];
    Some(Step {
        name: "tags".to_owned(),
        settings: Settings::from_words(words).ok()?,
    })
}

/// Whether any of these CoNLL-U sentences has other roots than UDPipe expects.
pub fn has_other_roots(conllu: &str) -> bool {
    const HEAD: usize = 6;
    let text = conllu.as_bytes();
    let roots = rows_with(text, "\t0\t", HEAD);
    let labelled = rows_with(text, "\troot\t", HEAD + 1);
    let in_one_sentence = |pair: &[usize]| memmem::find(&text[pair[0]..pair[1]], b"\n\n").is_none();
    roots != labelled || roots.windows(2).any(in_one_sentence)
}

/// The start of each row that has a value in a column. Searching for it is far faster than cutting every row.
fn rows_with(text: &[u8], value_between_tabs: &str, column: usize) -> Vec<usize> {
    let row_of = |tab: usize| {
        let start = memchr::memrchr(b'\n', &text[..tab]).map_or(0, |line_feed| line_feed + 1);
        let tabs = text[start..=tab]
            .iter()
            .filter(|&&byte| byte == b'\t')
            .count();
        (tabs == column).then_some(start)
    };
    memmem::find_iter(text, value_between_tabs)
        .filter_map(row_of)
        .collect()
}
