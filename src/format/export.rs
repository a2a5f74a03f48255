//! NEGRA export: a line for each word and phrase, between `#BOS` and `#EOS`.

use super::{Cursor, Fault, number};
use crate::error::excerpt;
use crate::limits::MAX_TREE_DEPTH;
use crate::sentence::{Column, Layout, NO_PARENT, Node, NodeKind, Skeleton, Span, Syntax};
use crate::{Result, invalid};
use Column::{Deprel, Feats, Form, Lemma, Xpos};
use std::collections::{HashMap, HashSet};

pub const FORMAT_3: Layout = Layout::new(Syntax::Export, 0, &[Form, Xpos, Feats, Deprel]);
const FORMAT_4: Layout = Layout::new(Syntax::Export, 0, &[Form, Lemma, Xpos, Feats, Deprel]);
const FIRST_PHRASE: u32 = 500;

pub fn boundary(text: &[u8]) -> Option<usize> {
    memchr::memmem::rfind(text, b"\n#BOS").map(|line_feed| line_feed + 1)
}

/// Reads the next sentence with the header and comments before it. Returns whether there was any text.
pub fn read(text: &[u8], cursor: &mut Cursor, sentence: &mut Skeleton) -> Result<bool, Fault> {
    let start = cursor.position;
    let (mut begin, mut in_table) = (None, false);
    let mut phrases = Vec::new();
    while cursor.position < text.len() {
        let (line, end) = (cursor.position, cursor.scan.line_end(cursor.position));
        let fields = cursor.scan.marks[cursor.mark..].as_chunks::<2>().0;
        let fields = &fields[..fields
            .iter()
            .take_while(|field| field[1] as usize <= end)
            .count()];
        cursor.mark += 2 * fields.len();
        cursor.position = text.len().min(end + 1);
        let Some(first) = fields.first().map(|field| field_text(text, field)) else {
            continue;
        };
        let fault = |error| Fault::new(line, error);
        match (begin, first) {
            (None, b"#BOS") => begin = Some(line),
            (None, b"#BOT" | b"#EOT") => in_table = first == b"#BOT",
            (None, [b'%', b'%', ..] | b"#FORMAT") => {}
            (None, _) if in_table => {}
            (None, _) => {
                return Err(fault(invalid!(
                    "expected #BOS, and found `{}`",
                    excerpt(first)
                )));
            }
            (Some(_), b"#BOS") => break,
            (Some(bos), b"#EOS") => {
                sort_out_words(sentence, &mut phrases);
                link_parents(&mut sentence.nodes, &mut phrases)
                    .map_err(|error| Fault::new(bos, error))?;
                begin = None;
                break;
            }
            (Some(_), [b'%', b'%', ..]) if !is_row(text, fields, sentence) => {}
            (Some(_), _) => read_row(text, fields, sentence, &mut phrases).map_err(fault)?,
        }
    }
    if let Some(bos) = begin {
        return Err(Fault::new(
            bos,
            invalid!("the sentence that begins here has no #EOS; add it"),
        ));
    }
    (sentence.extent, sentence.ending) = (Span::new(start, cursor.position), "");
    Ok(cursor.position > start)
}

fn field_text<'a>(text: &'a [u8], &[start, end]: &[u32; 2]) -> &'a [u8] {
    &text[start as usize..end as usize]
}

/// The layout and the parent's number, if the fields fit the sentence's other rows.
#[inline]
fn fit(text: &[u8], fields: &[[u32; 2]], sentence: &Skeleton) -> Option<(&'static Layout, u32)> {
    let comment = fields
        .iter()
        .skip(5)
        .position(|field| field_text(text, field).starts_with(b"%%"));
    let count = comment.map_or(fields.len(), |position| position + 5);
    // Secondary edges come in pairs, so only a lemma makes the count even.
    let layout = if count % 2 == 0 { &FORMAT_4 } else { &FORMAT_3 };
    let parent = number(field_text(text, fields.get(usize::from(layout.width))?))?;
    (sentence.nodes.is_empty() || layout.width == sentence.layout.width).then_some((layout, parent))
}

/// Whether a line that begins like a comment is the row of a word such as `%%`.
fn is_row(text: &[u8], fields: &[[u32; 2]], sentence: &Skeleton) -> bool {
    let has_tab = text.get(fields[0][1] as usize) == Some(&b'\t');
    let has_blank_cell = fields.iter().any(|field| field_text(text, field) == b"--");
    (has_tab || has_blank_cell) && fit(text, fields, sentence).is_some()
}

/// Records a word or phrase. Its parent stays a phrase number until the sentence ends.
fn read_row(
    text: &[u8],
    fields: &[[u32; 2]],
    sentence: &mut Skeleton,
    phrases: &mut Vec<(u32, u32)>,
) -> Result<()> {
    let Some((layout, parent)) = fit(text, fields, sentence) else {
        return Err(invalid!(
            "expected a word, its lemma if other rows have one, a tag, morphology, an edge label and a \
             parent's number, and found {} columns that do not fit; mend the row",
            fields.len()
        ));
    };
    let width = usize::from(layout.width);
    sentence.layout = *layout;
    let first = sentence.cells.len() as u32;
    sentence.cells.extend(
        fields[..width]
            .iter()
            .map(|&[start, end]| Span { start, end }),
    );
    let phrase = field_text(text, &fields[0])
        .strip_prefix(b"#")
        .and_then(number);
    let kind = match phrase.filter(|&number| number >= FIRST_PHRASE) {
        Some(number) => {
            phrases.push((number, sentence.nodes.len() as u32));
            NodeKind::Phrase
        }
        None => {
            sentence.tokens.push(first);
            NodeKind::Word(sentence.tokens.len() as u32 - 1)
        }
    };
    sentence.nodes.push(Node {
        kind,
        label: first + width as u32 - 3,
        parent,
    });
    Ok(())
}

/// How many of the rows that are named like phrases are words, such as the hashtag `#2020`.
///
/// Words stand before phrases. A row is surely a phrase if it is a parent, and no later row has its number. So is
/// one directly before it whose number is one less.
fn count_numbered_words(nodes: &[Node], rows: &[(u32, u32)]) -> usize {
    let Some((&(first, _), later)) = rows.split_first() else {
        return 0;
    };
    if nodes.iter().any(|node| node.parent == first)
        && later.iter().all(|&(number, _)| number != first)
    {
        return 0;
    }
    let parents: HashSet<u32> = nodes.iter().map(|node| node.parent).collect();
    let last_row: HashMap<u32, u32> = rows.iter().copied().collect();
    let is_phrase =
        |&(number, node): &(u32, u32)| parents.contains(&number) && last_row[&number] == node;
    let Some(mut words) = rows.iter().position(is_phrase) else {
        return rows.len();
    };
    while words > 0 && rows[words - 1] == (rows[words].0 - 1, rows[words].1 - 1) {
        words -= 1;
    }
    words
}

/// Takes such words out of `phrases`, which has each row's number and index, and adds them to the tokens.
fn sort_out_words(sentence: &mut Skeleton, phrases: &mut Vec<(u32, u32)>) {
    let Skeleton {
        nodes,
        tokens,
        layout,
        ..
    } = sentence;
    let words = count_numbered_words(nodes, phrases);
    if words == 0 {
        return;
    }
    for (_, node) in phrases.drain(..words) {
        nodes[node as usize].kind = NodeKind::Word(0);
    }
    tokens.clear();
    for node in nodes
        .iter_mut()
        .filter(|node| node.kind != NodeKind::Phrase)
    {
        node.kind = NodeKind::Word(tokens.len() as u32);
        tokens.push(node.label + 3 - u32::from(layout.width));
    }
}

/// Turns parents' numbers into indices, given each phrase's number and index.
fn link_parents(nodes: &mut [Node], phrases: &mut [(u32, u32)]) -> Result<()> {
    phrases.sort_unstable();
    for node in nodes.iter_mut() {
        // Phrases are nearly always numbered without gaps.
        let usual = node.parent.saturating_sub(FIRST_PHRASE) as usize;
        let found = match phrases.get(usual) {
            Some(&(number, _)) if number == node.parent.max(FIRST_PHRASE) => Ok(usual),
            _ => phrases.binary_search_by_key(&node.parent, |&(number, _)| number),
        };
        node.parent = match (node.parent, found) {
            (0, _) => NO_PARENT,
            (FIRST_PHRASE.., Ok(found)) => phrases[found].1,
            (number, _) => {
                return Err(invalid!(
                    "the sentence has no phrase #{number}, which a row names"
                ));
            }
        };
    }
    if phrases.len() < MAX_TREE_DEPTH
        && phrases
            .iter()
            .all(|&(_, phrase)| nodes[phrase as usize].parent > phrase)
    {
        return Ok(());
    }
    for &(number, phrase) in phrases.iter() {
        let mut ancestors = std::iter::successors(nodes.get(phrase as usize), |node| {
            nodes.get(node.parent as usize)
        });
        if ancestors.nth(MAX_TREE_DEPTH).is_some() {
            return Err(invalid!(
                "phrase #{number} is its own ancestor, or over {MAX_TREE_DEPTH} levels deep"
            ));
        }
    }
    Ok(())
}
