//! Writes a sentence whose only arcs are a parser's.

use crate::format::declares_columns;
use crate::sentence::{Column, Sentence, Syntax};

/// Writes a sentence without its enhanced graph or any other second set of arcs, which would be the gold ones.
pub fn write_parsed(sentence: &mut Sentence, out: &mut String) {
    write_without_other_arcs(sentence, out, Sentence::write);
}

/// The same for any CoNLL, to which HEAD and DEPREL are added as columns if it lacks them.
pub fn write_with_arcs(sentence: &mut Sentence, arcs: &[(usize, String)], out: &mut String) {
    for (token, (head, label)) in arcs.iter().enumerate() {
        sentence.set_arc(token, *head, label);
    }
    write_without_other_arcs(sentence, out, |sentence, out| {
        write_with_arc_columns(sentence, arcs, out)
    });
}

fn write_without_other_arcs(
    sentence: &mut Sentence,
    out: &mut String,
    write: impl FnOnce(&Sentence, &mut String),
) {
    sentence.drop_other_arcs();
    let start = out.len();
    write(sentence, out);
    drop_empty_nodes(sentence, start, out);
}

/// Writes a sentence or a header, with HEAD and DEPREL added to each row that lacks them.
pub fn write_with_arc_columns(sentence: &Sentence, arcs: &[(usize, String)], out: &mut String) {
    let missing = missing_columns(sentence);
    if missing.is_empty() {
        return sentence.write(out);
    }
    let edited = sentence.to_string();
    let mut token = 0;
    for (line, as_read) in edited.lines().zip(sentence.as_read().lines()) {
        out.push_str(line.trim_end_matches(' '));
        let arc = arcs.get(token).filter(|_| as_read == sentence.row(token));
        token += usize::from(arc.is_some());
        for column in &missing {
            match (arc, column) {
                (Some((head, _)), Column::Head) => {
                    out.extend(["\t", itoa::Buffer::new().format(*head)])
                }
                (Some((_, label)), _) => out.extend(["\t", label]),
                _ if declares_columns(line.as_bytes()) => out.extend([" ", column.name()]),
                _ if line.starts_with('#') => {}
                _ => out.push_str("\t_"),
            }
        }
        out.push('\n');
    }
    out.push('\n');
}

fn missing_columns(sentence: &Sentence) -> Vec<Column> {
    let is_missing =
        |column: &Column| sentence.layout().syntax == Syntax::Tabs && !sentence.has(*column);
    [Column::Head, Column::Deprel]
        .into_iter()
        .filter(is_missing)
        .collect()
}

/// Empty nodes such as `5.1` belong to the enhanced graph alone. `start` is where the sentence begins in `out`.
fn drop_empty_nodes(sentence: &Sentence, start: usize, out: &mut String) {
    let layout = sentence.layout();
    let has_only_words =
        sentence.skeleton().cells.len() == sentence.len() * usize::from(layout.width);
    let Some(id) = layout.id.filter(|_| !has_only_words) else {
        return;
    };
    let is_empty_node = |line: &&str| {
        let id = line.split('\t').nth(id.into()).unwrap_or_default();
        id.starts_with(|c: char| c.is_ascii_digit()) && id.contains('.')
    };
    let written = out.split_off(start);
    out.extend(
        written
            .split_inclusive('\n')
            .filter(|line| !is_empty_node(line)),
    );
}
