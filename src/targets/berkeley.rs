//! Trees and input for the Berkeley parser, which cuts, drops or crashes on much that treebanks
//! hold.

use super::rewrite;
use wordkin::escape::{as_leaf, push_escaped, push_in_tree};
use wordkin::transform::{Companion, Profile, Sink, Target};
use wordkin::{Column, Label, Result, Sentence};

/// No tag is deleted, since EVALB drops a whole sentence when the two trees disagree on such a tag.
const EVALB_PARAMETERS: &str = "\
DEBUG 0
MAX_ERROR 10
CUTOFF_LEN 40
LABELED 1
DELETE_LABEL ROOT
DELETE_LABEL VROOT
DELETE_LABEL TOP
";

/// The Berkeley constituency parser.
#[derive(Clone, Copy, Debug)]
pub struct Berkeley;

impl Target for Berkeley {
    fn profile(&self) -> Profile {
        let summary = "The Berkeley parser: one safe tree a line, \
                       with parser input, tags and EVALB parameters";
        Profile {
            reads: &[Column::Form, Column::Xpos],
            rewrites: &[Column::Form],
            needs_tags: false,
            growing_companions: &["sentences", "tags"],
            ..Profile::named("berkeley", summary)
        }
    }

    /// Writes a tree, or for input without trees the sentence to parse.
    fn write(&self, sentence: &mut Sentence, sink: Sink<'_>) -> Result<()> {
        if sentence.is_tree() {
            write_tree(sentence, sink.text);
        } else {
            write_words(sentence, sink.text);
        }
        if let [sentences, tags] = sink.companions {
            write_words(sentence, sentences);
            write_tags(sentence, tags);
        }
        Ok(())
    }

    fn finish(&self, sentence: &mut Sentence, _: &[String]) {
        rewrite(sentence, Column::Form, |sentence, token| {
            sentence.get(token, Column::Form).map(as_leaf)
        });
    }

    fn companions(&self) -> Vec<Companion> {
        vec![Companion {
            extension: "prm",
            text: EVALB_PARAMETERS.to_owned(),
            comment: "# For wordkin's pipeline VERSION.\n".to_owned(),
            ..Companion::default()
        }]
    }
}

fn write_words(sentence: &Sentence, out: &mut String) {
    for token in sentence.tokens() {
        push_in_tree(out, sentence.form(token));
        let is_last = token + 1 == sentence.len();
        out.push(if is_last { '\n' } else { ' ' });
    }
}

/// Writes a word and its tag on each line, which is what the parser's `-useGoldPOS` reads.
fn write_tags(sentence: &Sentence, out: &mut String) {
    for token in sentence.tokens() {
        let label = sentence.preterminal(token).unwrap_or_else(|| Label {
            category: sentence.finest_tag(token).unwrap_or("_"),
            function: "",
        });
        push_in_tree(out, sentence.form(token));
        out.push('\t');
        push_label(label, sentence.has_joined_labels(), out);
        out.push('\n');
    }
    out.push('\n');
}

fn write_tree(sentence: &Sentence, out: &mut String) {
    let mut outline = sentence.outline();
    outline.retain(|constituent| !sentence.only_wraps(constituent.node));
    // The root must have one child.
    let has_one_top = outline
        .first()
        .is_some_and(|top| top.width() == sentence.len());
    out.push_str(if has_one_top { "(ROOT" } else { "(ROOT (VROOT" });
    sentence.write_outline(&outline, out, |node, out| {
        let label = sentence.label(node).unwrap_or_default();
        push_label(label, sentence.has_joined_labels(), out);
        if let Some(token) = sentence.token_of(node) {
            out.push(' ');
            push_in_tree(out, sentence.form(token));
        }
    });
    out.push_str(if has_one_top { ")\n" } else { "))\n" });
}

/// Functions go behind `#`, and the numbers that link traces are dropped with the traces.
fn push_label(label: Label<'_>, is_joined: bool, out: &mut String) {
    push_escaped(out, label.category, is_special);
    if is_joined {
        for function in label.functions() {
            out.push('#');
            push_escaped(out, function, is_special);
        }
    } else if !label.function.is_empty() {
        out.push('#');
        push_escaped(out, label.function, is_special);
    }
}

/// Whether the parser would cut a label at this sign, or take it for one of its own marks.
fn is_special(sign: char) -> bool {
    matches!(sign, '-' | '=' | '^' | '>' | '@' | '(' | ')') || sign.is_whitespace()
}
