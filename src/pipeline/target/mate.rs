//! CoNLL-2009 for Mate, which reads the predicted columns and overflows on ten features.

use super::{finest_tag, push_cell, start_row};
use crate::format::Format;
use crate::{Column, Sentence};

const MAX_FEATURES: usize = 9;
const FILLPRED_CELL: usize = 12;

pub fn write(sentence: &Sentence, format: Format, added: &[String], out: &mut String) {
    for token in sentence.tokens() {
        start_row(sentence, token, out);
        for column in [Column::Lemma, Column::Xpos, Column::Feats, Column::Head, Column::Deprel] {
            for read in [Sentence::gold, Sentence::get] {
                match (column, read(sentence, token, column)) {
                    (Column::Xpos, _) => {
                        push_cell(sentence, finest_tag(|column| read(sentence, token, column)), out)
                    }
                    (Column::Feats, Some(list))
                        if list.bytes().filter(|&byte| byte == b'|').count() >= MAX_FEATURES =>
                    {
                        push_cell(sentence, Some(&shortened(list, added)), out);
                    }
                    (_, value) => push_cell(sentence, value, out),
                }
            }
        }
        push_cell(
            sentence,
            Some(if format == Format::Conll2009 { sentence.row_from(token, FILLPRED_CELL) } else { "_\t_" }),
            out,
        );
        out.push('\n');
    }
    out.push('\n');
}

/// Joins the last of the morphology into one item with `+`. Added features are joined only if that is not enough.
fn shortened(list: &str, added: &[String]) -> String {
    let items: Vec<&str> = list.split('|').collect();
    let is_added = |index: &usize| added.iter().any(|name| items[*index].split('=').next() == Some(name));
    let mut joined: Vec<usize> = (0..items.len()).rev().collect();
    joined.sort_by_key(is_added);
    joined.truncate(items.len() - MAX_FEATURES + 1);
    joined.sort_unstable();
    let surplus = joined.iter().map(|&index| items[index]).collect::<Vec<_>>().join("+");
    let kept = items.iter().enumerate().filter_map(|(index, &item)| match joined.binary_search(&index) {
        Ok(0) => Some(surplus.as_str()),
        Ok(_) => None,
        Err(_) => Some(item),
    });
    kept.collect::<Vec<_>>().join("|")
}
