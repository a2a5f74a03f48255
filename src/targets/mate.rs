//! CoNLL-2009 for Mate, which reads the predicted columns and overflows on ten features.

use super::{WITHOUT_DEPS_AND_MISC, fill_fine_tags, rewrite};
use std::borrow::Cow;
use wordkin::format::Row;
use wordkin::transform::{Profile, Sink, Target};
use wordkin::{Column, Result, Sentence};

const MAX_FEATURES: usize = 9;

/// The graph-based parser of the Mate tools.
#[derive(Clone, Copy, Debug)]
pub struct Mate;

impl Target for Mate {
    fn profile(&self) -> Profile {
        Profile {
            reads: WITHOUT_DEPS_AND_MISC,
            rewrites: &[Column::Xpos, Column::Feats],
            ..Profile::named("mate", "Mate: CoNLL-2009 with gold and predicted columns")
        }
    }

    fn write(&self, sentence: &mut Sentence, sink: Sink<'_>) -> Result<()> {
        for token in sentence.tokens() {
            write_row(sentence, token, sink.features, sink.text);
        }
        sink.text.push('\n');
        Ok(())
    }

    fn finish(&self, sentence: &mut Sentence, features: &[String]) {
        fill_fine_tags(sentence);
        rewrite(sentence, Column::Feats, |sentence, token| {
            let list = sentence.get(token, Column::Feats)?;
            Some(within_limit(list, features).into_owned())
        });
    }

    fn loses(&self, column: Column, sentence: &Sentence) -> bool {
        let has_xpos = |token| sentence.get(token, Column::Xpos).is_some();
        match column {
            // CoNLL-2009 has one tag, which is XPOS where there is one.
            Column::Upos => sentence.tokens().any(has_xpos),
            _ => !WITHOUT_DEPS_AND_MISC.contains(&column),
        }
    }
}

/// Each value is written twice: as gold, and then as predicted.
fn write_row(sentence: &Sentence, token: usize, added: &[String], out: &mut String) {
    let gold = |column| sentence.gold(token, column);
    let predicted = |column| sentence.get(token, column);
    let mut row = Row::start(sentence, token, out);
    row.push(gold(Column::Lemma));
    row.push(predicted(Column::Lemma));
    row.push(gold(Column::Xpos).or_else(|| gold(Column::Upos)));
    row.push(sentence.finest_tag(token));
    for list in [gold(Column::Feats), predicted(Column::Feats)] {
        row.push(list.map(|list| within_limit(list, added)).as_deref());
    }
    for column in [Column::Head, Column::Deprel] {
        row.push(gold(column));
        row.push(predicted(column));
    }
    // FILLPRED and PRED have to be there, even if the input ends before them.
    let roles = sentence.semantic_roles(token);
    row.push(roles);
    if !roles.is_some_and(|roles| roles.contains('\t')) {
        row.push(None);
    }
    row.end();
}

/// A list of features that Mate can read. `added` names those that the steps have added.
#[inline]
fn within_limit<'a>(list: &'a str, added: &[String]) -> Cow<'a, str> {
    let bars = list.bytes().filter(|&byte| byte == b'|').count();
    if bars < MAX_FEATURES {
        list.into()
    } else {
        shortened(list, added).into()
    }
}

/// Joins the last items of the morphology into one with `+`.
///
/// Added features are joined too only if that is not enough.
fn shortened(list: &str, added: &[String]) -> String {
    let items: Vec<&str> = list.split('|').collect();
    let is_added = |&index: &usize| {
        let name = items[index].split('=').next().unwrap_or_default();
        added.iter().any(|other| other == name)
    };
    let mut joined: Vec<usize> = (0..items.len()).rev().collect();
    joined.sort_by_key(is_added);
    joined.truncate(items.len() - MAX_FEATURES + 1);
    joined.sort_unstable();
    let joined_items: Vec<&str> = joined.iter().map(|&index| items[index]).collect();
    let surplus = joined_items.join("+");

    let mut kept = Vec::new();
    for (index, &item) in items.iter().enumerate() {
        if index == joined[0] {
            kept.push(surplus.as_str());
        } else if joined.binary_search(&index).is_err() {
            kept.push(item);
        }
    }
    kept.join("|")
}
