//! CoNLL-U, CoNLL-U Plus, CoNLL-X and CoNLL-2009: a token a line, and a blank line after each sentence.

use super::{BYTE_ORDER_MARK, Cursor, Fault, line_end};
use crate::error::excerpt;
use crate::sentence::{Column, Layout, Skeleton, Span, Syntax};
use crate::{Result, invalid};

pub const CONLLU: Layout = Layout { id: Some(0), ..Layout::new(Syntax::Tabs, 1, &Column::ALL) };
pub const CONLLX: Layout =
    Layout { width: 10, id: Some(0), ..Layout::new(Syntax::Tabs, 1, Column::ALL.split_at(7).0) };
/// Its one tag counts as XPOS. Any number of APRED columns may follow these.
pub const CONLL2009: Layout = Layout {
    width: 14,
    places: [Some(1), Some(3), None, Some(5), Some(7), Some(9), Some(11), None, None],
    gold_places: [None, Some(2), None, Some(4), Some(6), Some(8), Some(10), None, None],
    ..CONLLU
};

/// The names in a `# global.columns` line.
fn declared_names(line: &[u8]) -> Option<&[u8]> {
    line.strip_prefix(b"#")?
        .trim_ascii_start()
        .strip_prefix(b"global.columns")?
        .trim_ascii_start()
        .strip_prefix(b"=")
}

fn first_line(head: &[u8]) -> &[u8] {
    let head = head.trim_ascii_start();
    &head[..line_end(head, 0)]
}

pub fn declares_columns(head: &[u8]) -> bool {
    declared_names(first_line(head)).is_some()
}

pub fn declared_layout(head: &[u8]) -> Result<Layout> {
    let names = declared_names(first_line(head)).ok_or_else(|| {
        invalid!("CoNLL-U Plus must begin with a line such as `# global.columns = ID FORM LEMMA`; add it")
    })?;
    let mut layout = Layout::default();
    for name in names.split(u8::is_ascii_whitespace).filter(|name| !name.is_empty()) {
        if name == b"ID" {
            layout.id = Some(layout.width);
        } else if let Some(column) = Column::ALL.into_iter().find(|column| column.name().as_bytes() == name) {
            layout.places[column as usize] = Some(layout.width);
        }
        layout.width = layout.width.checked_add(1).ok_or_else(|| invalid!("there are over 255 columns"))?;
    }
    if layout.has(Column::Form) { Ok(layout) } else { Err(invalid!("`# global.columns` must name FORM")) }
}

pub fn is_custom(layout: &Layout) -> bool {
    layout.syntax == Syntax::Tabs && ![CONLLU, CONLLX, CONLL2009].contains(layout)
}

/// A `# global.columns` line that gives this layout.
pub fn declaration(layout: &Layout) -> String {
    let mut names = vec!["OTHER"; layout.width.into()];
    let named = Column::ALL.map(|column| (layout.places[column as usize], column.name()));
    for (place, name) in named.into_iter().chain([(layout.id, "ID")]) {
        place.into_iter().for_each(|place| names[usize::from(place)] = name);
    }
    format!("# global.columns = {}", names.join(" "))
}

/// The end of the last blank line.
pub fn boundary(text: &[u8]) -> Option<usize> {
    let mut line_feeds = memchr::memrchr_iter(b'\n', text);
    let mut end = line_feeds.next()?;
    for start in line_feeds {
        if text[start..end].trim_ascii().is_empty() {
            return Some(end + 1);
        }
        end = start;
    }
    None
}

/// Reads the next sentence of a block that ends in a line feed. Returns whether there was one.
pub fn read(text: &[u8], cursor: &mut Cursor, sentence: &mut Skeleton) -> Result<bool, Fault> {
    let Cursor { marks, mark, position } = cursor;
    let width = usize::from(sentence.layout.width);
    let mut extent: Option<Span> = None;
    while *position < text.len() {
        let mut start = *position;
        if extent.is_none() && text[start..].starts_with(BYTE_ORDER_MARK) {
            start += BYTE_ORDER_MARK.len();
        }
        let ahead = &marks[*mark..];
        let columns = 1 + ahead.iter().take_while(|&&at| text[at as usize] == b'\t').count();
        let ends = &ahead[..columns];
        let line = &text[start..ends[columns - 1] as usize];
        *mark += columns;
        *position = start + line.len() + 1;
        match line.first() {
            _ if line.iter().all(u8::is_ascii_whitespace) => match extent {
                Some(_) => break,
                None => continue,
            },
            // Without an ID in front, a row can begin with the word `#tag`.
            Some(b'#') if sentence.layout.id == Some(0) || !is_row(line, columns, width) => {
                check_declaration(line, &sentence.layout).map_err(|error| Fault::new(start, error))?;
            }
            _ => read_row(text, start, ends, sentence).map_err(|error| Fault::new(start, error))?,
        }
        extent.get_or_insert(Span::new(start, start)).end = *position as u32;
    }
    sentence.extent = extent.unwrap_or_default();
    sentence.ending = "\n";
    Ok(extent.is_some())
}

fn is_row(line: &[u8], columns: usize, width: usize) -> bool {
    columns == width && !line.starts_with(b"# ")
}

fn check_declaration(comment: &[u8], layout: &Layout) -> Result<()> {
    if declared_names(comment).is_some() && declared_layout(comment)? != *layout {
        return Err(invalid!("`# global.columns` differs from the columns so far; keep such files apart"));
    }
    Ok(())
}

/// Records a row whose cells end at `ends`, unless it is a multiword range or an empty node.
#[inline]
fn read_row(text: &[u8], start: usize, ends: &[u32], sentence: &mut Skeleton) -> Result<()> {
    let Skeleton { layout, cells, tokens, .. } = sentence;
    let width = usize::from(layout.width);
    if ends.len() != width && !(ends.len() > width && *layout == CONLL2009) {
        return Err(wrong_width(&text[start..ends[ends.len() - 1] as usize], ends.len(), width));
    }
    let first = cells.len();
    cells.push(Span { start: start as u32, end: ends[0] });
    cells.extend(ends[..width].iter().zip(&ends[1..width]).map(|(&tab, &end)| Span { start: tab + 1, end }));
    let last = &mut cells[first + width - 1];
    while last.end > last.start && text[last.end as usize - 1] == b' ' {
        last.end -= 1;
    }
    let cell = |place: u8| &text[cells[first + usize::from(place)].range()];
    if let Some(id) = layout.id.map(cell)
        && !is_number(id, tokens.len() + 1)
    {
        check_other_id(id, tokens.len() + 1)?;
        cells.truncate(first);
        return Ok(());
    }
    if layout.places[Column::Form as usize].is_some_and(|place| cell(place).is_empty()) {
        return Err(invalid!("FORM is empty; put the word back"));
    }
    tokens.push(first as u32);
    Ok(())
}

#[inline]
fn is_number(id: &[u8], number: usize) -> bool {
    super::number(id) == Some(number as u32)
}

/// Accepts the IDs of rows that are not words: `1-2` and `5.1`.
fn check_other_id(id: &[u8], expected: usize) -> Result<()> {
    let parts: Vec<&[u8]> = id.split(|byte| matches!(byte, b'-' | b'.')).collect();
    if parts.len() == 2 && parts.iter().all(|part| !part.is_empty() && part.iter().all(u8::is_ascii_digit)) {
        return Ok(());
    }
    let remedy = match id {
        b"1" => "put a blank line between sentences",
        _ => "number each sentence's words from 1",
    };
    Err(invalid!("expected the word with ID {expected}, and found `{}`; {remedy}", excerpt(id)))
}

#[cold]
fn wrong_width(line: &[u8], found: usize, expected: usize) -> crate::Error {
    let remedy = match line.last() {
        _ if found == 1 && line.contains(&b' ') => "separate columns with tabs, not spaces",
        Some(b'\t') if found > expected => "remove the tab at the end of the line",
        _ => "mend the row, or name the right --format",
    };
    invalid!("expected {expected} tab-separated columns, and found {found}; {remedy}")
}
