//! CoNLL-2009 for Mate, which reads the predicted columns and overflows on ten features.

use super::{finest_tag, push_cell, start_row};
use crate::format::Format;
use crate::{Column, Sentence};
use std::borrow::Cow;

const MAX_FEATURES: usize = 9;
const PDEPREL_CELL: usize = 11;

pub fn write(sentence: &Sentence, format: Format, added: &[String], out: &mut String) {
    for token in sentence.tokens() {
        start_row(sentence, token, out);
        for column in [
            Column::Lemma,
            Column::Xpos,
            Column::Feats,
            Column::Head,
            Column::Deprel,
        ] {
            for read in [Sentence::gold, Sentence::get] {
                match (column, read(sentence, token, column)) {
                    (Column::Xpos, _) => push_cell(
                        sentence,
                        finest_tag(|column| read(sentence, token, column)),
                        out,
                    ),
                    (Column::Feats, Some(list)) => {
                        push_cell(sentence, Some(&within_limit(list, added)), out)
                    }
                    (_, value) => push_cell(sentence, value, out),
                }
            }
        }
        let behind_arcs = || Some(sentence.row_from(token, PDEPREL_CELL).split_once('\t')?.1);
        let semantic_roles = (format == Format::CONLL2009)
            .then(behind_arcs)
            .flatten()
            .unwrap_or("_\t_");
        push_cell(sentence, Some(semantic_roles), out);
        if !semantic_roles.contains('\t') {
            out.push_str("\t_");
        }
        out.push('\n');
    }
    out.push('\n');
}

/// A list of features that Mate can read.
#[inline]
pub fn within_limit<'a>(list: &'a str, added: &[String]) -> Cow<'a, str> {
    let bars = list.bytes().filter(|&byte| byte == b'|').count();
    if bars < MAX_FEATURES {
        list.into()
    } else {
        shortened(list, added).into()
    }
}

/// Joins the last of the morphology into one item with `+`. Added features are joined only if that is not enough.
fn shortened(list: &str, added: &[String]) -> String {
    let items: Vec<&str> = list.split('|').collect();
    let is_added = |index: &usize| {
        added
            .iter()
            .any(|name| items[*index].split('=').next() == Some(name))
    };
    let mut joined: Vec<usize> = (0..items.len()).rev().collect();
    joined.sort_by_key(is_added);
    joined.truncate(items.len() - MAX_FEATURES + 1);
    joined.sort_unstable();
    let surplus = joined
        .iter()
        .map(|&index| items[index])
        .collect::<Vec<_>>()
        .join("+");
    let kept =
        items
            .iter()
            .enumerate()
            .filter_map(|(index, &item)| match joined.binary_search(&index) {
                Ok(0) => Some(surplus.as_str()),
                Ok(_) => None,
                Err(_) => Some(item),
            });
    kept.collect::<Vec<_>>().join("|")
}
