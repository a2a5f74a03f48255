//! Writes a sentence whose only arcs are a parser's.

use crate::format::declares_columns;
use crate::sentence::{Column, Sentence, Syntax};

/// The head of a sentence's root. Words are numbered from 1.
pub(super) const ROOT: usize = 0;

/// The arc into one word.
#[derive(Clone, Debug)]
pub(super) struct Dependency {
    pub head: usize,
    pub label: String,
}

/// Writes a sentence without its enhanced graph or any other second set of arcs.
///
/// A parser copies those through from its input, so they would be the gold ones.
pub(super) fn write_parsed(sentence: &mut Sentence, out: &mut String) {
    sentence.drop_other_arcs();
    let start = out.len();
    sentence.write(out);
    drop_empty_nodes(sentence, start, out);
}

/// Like [`write_parsed`], but sets the arcs first, and adds any columns that they need.
pub(super) fn write_with_arcs(sentence: &mut Sentence, arcs: &[Dependency], out: &mut String) {
    for (token, arc) in arcs.iter().enumerate() {
        sentence.set_arc(token, arc.head, &arc.label);
    }
    sentence.drop_other_arcs();
    let start = out.len();
    write_with_arc_columns(sentence, arcs, out);
    drop_empty_nodes(sentence, start, out);
}

/// Writes a sentence or a header, with HEAD and DEPREL added to each row that lacks them.
pub(super) fn write_with_arc_columns(sentence: &Sentence, arcs: &[Dependency], out: &mut String) {
    let missing = missing_columns(sentence);
    if missing.is_empty() {
        sentence.write(out);
        return;
    }
    let edited = sentence.to_string();
    let mut token = 0;
    for (line, as_read) in edited.lines().zip(sentence.as_read().lines()) {
        out.push_str(line.trim_end_matches(' '));
        let is_word = token < arcs.len() && as_read == sentence.row(token);
        if is_word {
            push_arc_cells(&arcs[token], &missing, out);
            token += 1;
        } else {
            push_other_cells(line, &missing, out);
        }
        out.push('\n');
    }
    out.push('\n');
}

fn missing_columns(sentence: &Sentence) -> Vec<Column> {
    if sentence.layout().syntax != Syntax::Tabs {
        return Vec::new();
    }
    [Column::Head, Column::Deprel]
        .into_iter()
        .filter(|&column| !sentence.has(column))
        .collect()
}

fn push_arc_cells(arc: &Dependency, columns: &[Column], out: &mut String) {
    for &column in columns {
        out.push('\t');
        if column == Column::Head {
            out.push_str(itoa::Buffer::new().format(arc.head));
        } else {
            out.push_str(&arc.label);
        }
    }
}

/// Extends a line that is not a word: a declaration by the columns' names, and a row by blanks.
fn push_other_cells(line: &str, columns: &[Column], out: &mut String) {
    for column in columns {
        if declares_columns(line.as_bytes()) {
            out.push(' ');
            out.push_str(column.name());
        } else if !line.starts_with('#') {
            out.push_str("\t_");
        }
    }
}

/// Removes the rows of empty nodes such as `5.1`, which belong to the enhanced graph alone.
///
/// The sentence has been written to `out` from `start` on.
fn drop_empty_nodes(sentence: &Sentence, start: usize, out: &mut String) {
    let layout = sentence.layout();
    let Some(id_column) = layout.id else {
        return;
    };
    let cells_of_words = sentence.len() * usize::from(layout.width);
    if sentence.skeleton().cells.len() == cells_of_words {
        return;
    }
    let written = out.split_off(start);
    for line in written.split_inclusive('\n') {
        let id = line.split('\t').nth(id_column.into()).unwrap_or_default();
        if !is_empty_node(id) {
            out.push_str(line);
        }
    }
}

fn is_empty_node(id: &str) -> bool {
    id.starts_with(|first: char| first.is_ascii_digit()) && id.contains('.')
}
