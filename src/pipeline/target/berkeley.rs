//! Trees and input for the Berkeley parser, which cuts, drops or crashes on much that treebanks hold.

use super::{Companion, Rendered, finest_tag};
use crate::sentence::escape::{push_escaped, push_in_tree};
use crate::sentence::{NO_PARENT, NodeKind, is_wrapper};
use crate::{Label, Sentence};

/// No tag is deleted: EVALB drops a whole sentence when the two trees disagree on such a tag.
pub(super) fn evalb_parameters() -> Companion {
    let text = "DEBUG 0\nMAX_ERROR 10\nCUTOFF_LEN 40\nLABELED 1\n\
                DELETE_LABEL ROOT\nDELETE_LABEL VROOT\nDELETE_LABEL TOP\n";
    Companion {
        extension: "prm",
        text: text.to_owned(),
        comment: "# For wordkin's pipeline VERSION.\n".to_owned(),
    }
}

/// Writes a tree, or for input without trees the sentence to parse.
pub(super) fn write(sentence: &Sentence, out: &mut Rendered) {
    if sentence.is_tree() {
        write_tree(sentence, &mut out.data)
    } else {
        write_words(sentence, &mut out.data)
    }
    if let [sentences, tags] = &mut out.companions[..] {
        write_words(sentence, sentences);
        for token in sentence.tokens() {
            push_in_tree(tags, sentence.form(token));
            tags.push('\t');
            let tag = || Label {
                category: finest_tag(|column| sentence.get(token, column)).unwrap_or("_"),
                function: "",
            };
            push_label(
                sentence.preterminal(token).unwrap_or_else(tag),
                sentence.has_joined_labels(),
                tags,
            );
            tags.push('\n');
        }
        tags.push('\n');
    }
}

fn write_words(sentence: &Sentence, out: &mut String) {
    for token in sentence.tokens() {
        push_in_tree(out, sentence.form(token));
        out.push(if token + 1 == sentence.len() {
            '\n'
        } else {
            ' '
        });
    }
}

fn write_tree(sentence: &Sentence, out: &mut String) {
    let mut outline = sentence.outline();
    outline.retain(|constituent| {
        let (node, label) = (
            sentence.nodes()[constituent.node],
            sentence.label(constituent.node).unwrap_or_default(),
        );
        let wraps =
            label.category.is_empty() || (node.parent == NO_PARENT && is_wrapper(label.category));
        node.kind != NodeKind::Phrase || !wraps
    });
    // The root must have one child.
    let has_one_top = outline
        .first()
        .is_some_and(|top| top.len() == sentence.len());
    out.push_str(if has_one_top { "(ROOT" } else { "(ROOT (VROOT" });
    sentence.write_outline(&outline, out, |node, out| {
        push_label(
            sentence.label(node).unwrap_or_default(),
            sentence.has_joined_labels(),
            out,
        );
        if let Some(token) = sentence.token_of(node) {
            out.push(' ');
            push_in_tree(out, sentence.form(token));
        }
    });
    out.push_str(if has_one_top { ")\n" } else { "))\n" });
}

/// Functions go behind `#`, and the numbers that link traces go with the traces.
fn push_label(label: Label<'_>, is_joined: bool, out: &mut String) {
    let special =
        |c: char| matches!(c, '-' | '=' | '^' | '>' | '@' | '(' | ')') || c.is_whitespace();
    push_escaped(out, label.category, special);
    if is_joined {
        for function in label.functions() {
            out.push('#');
            push_escaped(out, function, special);
        }
    } else if !label.function.is_empty() {
        out.push('#');
        push_escaped(out, label.function, special);
    }
}
