//! Restores a dependency parse.

use super::roots::join_roots;
use crate::format::Reader;
use crate::key::plain_form;
use crate::sentence::{Column, Origin, Sentence, Syntax};
use crate::treebank::arborescence::is_tree;
use crate::treebank::arcs::{Dependency, ROOT, write_with_arcs};
use crate::{Result, invalid};

/// The columns beside the form that a pipeline may have changed.
const ANNOTATIONS: [Column; 4] = [Column::Lemma, Column::Upos, Column::Xpos, Column::Feats];

/// Writes the original's current sentence with the parser's arcs.
pub(super) fn restore_arcs(
    parsed: &mut Reader,
    original: &mut Reader,
    joins_roots: bool,
    out: &mut String,
) -> Result<()> {
    let mut arcs = arcs_of(parsed.current()).map_err(|error| error.at(parsed.place()))?;
    if joins_roots {
        join_roots(&mut arcs, original.current());
        ensure_no_cycle(&arcs).map_err(|error| error.at(parsed.place()))?;
    }
    if original.current().layout().syntax == Syntax::Tabs {
        write_with_arcs(original.current_mut(), &arcs, out);
    } else {
        // The original has no place for arcs, so its columns go into the parser's file instead.
        copy_columns(original.current(), parsed.current_mut());
        write_with_arcs(parsed.current_mut(), &arcs, out);
    }
    Ok(())
}

fn arcs_of(parse: &Sentence) -> Result<Vec<Dependency>> {
    if parse.is_empty() {
        return Err(invalid!(
            "the parser's output has an empty sentence here; parse it again"
        ));
    }
    let mut arcs = Vec::with_capacity(parse.len());
    for token in parse.tokens() {
        let (head, label) = parse.arc(token, Origin::Parser)?;
        let label = label.to_owned();
        arcs.push(Dependency { head, label });
    }
    Ok(arcs)
}

/// The arcs must have at most one root, so that only a cycle can keep them from being a tree.
fn ensure_no_cycle(arcs: &[Dependency]) -> Result<()> {
    let mut heads = vec![ROOT];
    heads.extend(arcs.iter().map(|arc| arc.head));
    if is_tree(&heads) {
        return Ok(());
    }
    Err(invalid!(
        "this parse has a cycle; `wordkin vote` with this one file makes it a tree"
    ))
}

fn copy_columns(original: &Sentence, parse: &mut Sentence) {
    for token in parse.tokens() {
        parse.set(token, Column::Form, &plain_form(original, token));
        for column in ANNOTATIONS {
            if original.has(column) && parse.has(column) {
                let value = original.get(token, column).unwrap_or_default();
                parse.set(token, column, value);
            }
        }
    }
}
