//! CoNLL-U, CoNLL-U Plus, CoNLL-X and CoNLL-2009: a token a line, and a blank line after each sentence.

use super::{BYTE_ORDER_MARK, Cursor, Dialect, Fault, Format, line_end, number};
use crate::Error;
use crate::error::excerpt;
use crate::sentence::{Column, Layout, Skeleton, Span, Syntax};
use crate::{Result, invalid};

pub const CONLLU: Layout = Layout {
    id: Some(0),
    ..Layout::new(Syntax::Tabs, 1, &Column::ALL)
};
const CONLLX: Layout = Layout {
    width: 10,
    id: Some(0),
    projective_head: Some(8),
    ..Layout::new(Syntax::Tabs, 1, Column::ALL.split_at(7).0)
};

/// The cells of the rows at the start of a file.
pub fn first_rows(head: &[u8]) -> impl Iterator<Item = Vec<&[u8]>> {
    let lines = head[..head.len().min(128 << 10)]
        .split(|&byte| byte == b'\n')
        .map(<[u8]>::trim_ascii_end);
    let rows = lines.filter(|line| line.first().is_some_and(u8::is_ascii_digit));
    rows.map(|row| row.split(|&byte| byte == b'\t').collect())
}

/// A parser's input may end before HEAD, and a treebank before PHEAD.
pub fn conllx_layout(head: &[u8]) -> Result<Layout> {
    let Some(width @ (6 | 8)) = first_rows(head).next().map(|row| row.len()) else {
        return Ok(CONLLX);
    };
    let rows: Vec<_> = first_rows(head).filter(|row| row.len() == width).collect();
    let is_head = |cell: &[u8]| number(cell).is_some() || matches!(cell, b"_" | b"-1");
    let has_heads_at = |place: usize| rows.iter().all(|row| is_head(row[place]));
    let has_roots_at =
        |place: usize| has_heads_at(place) && rows.iter().any(|row| row[place] == b"0");
    if (4..6).any(has_roots_at) || (width == 8 && !is_head(rows[0][6])) {
        return Err(Error::invalid(
            format!("these {width} columns are not the first of CoNLL-X"),
            "name them in a first line such as \
             `# global.columns = ID FORM LEMMA UPOS HEAD DEPREL`, and give [format=conllup]",
        ));
    }
    Ok(Layout {
        id: Some(0),
        ..Layout::new(Syntax::Tabs, 1, &Column::ALL[..width - 1])
    })
}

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
        invalid!(
            "CoNLL-U Plus must begin with a line such as `# global.columns = ID FORM LEMMA`; add it"
        )
    })?;
    let mut layout = Layout::default();
    for name in names
        .split(u8::is_ascii_whitespace)
        .filter(|name| !name.is_empty())
    {
        if name == b"ID" {
            layout.id = Some(layout.width);
        } else if let Some(column) = Column::ALL
            .into_iter()
            .find(|column| column.name().as_bytes() == name)
        {
            layout.places[column as usize] = Some(layout.width);
        }
        layout.width = layout
            .width
            .checked_add(1)
            .ok_or_else(|| invalid!("there are over 255 columns"))?;
    }
    if layout.has(Column::Form) {
        Ok(layout)
    } else {
        Err(invalid!("`# global.columns` must name FORM"))
    }
}

/// A `# global.columns` line that gives this layout.
pub fn declaration(layout: &Layout) -> String {
    let mut names = vec!["OTHER"; layout.width.into()];
    let named = Column::ALL.map(|column| (layout.places[column as usize], column.name()));
    for (place, name) in named.into_iter().chain([(layout.id, "ID")]) {
        place
            .into_iter()
            .for_each(|place| names[usize::from(place)] = name);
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
pub fn read(
    text: &[u8],
    cursor: &mut Cursor,
    dialect: &Dialect,
    sentence: &mut Skeleton,
) -> Result<bool, Fault> {
    let (scan, mut mark, mut position) = (&cursor.scan, cursor.mark, cursor.position);
    let (layout, width) = (sentence.layout, usize::from(sentence.layout.width));
    // Where the first row begins, and its first mark.
    let (mut extent, mut first_row) = (None::<Span>, None);
    let mut rows_end = mark;
    while position < text.len() {
        let mut start = position;
        if extent.is_none() && text[start..].starts_with(BYTE_ORDER_MARK) {
            start += BYTE_ORDER_MARK.len();
        }
        let (end, ahead) = (scan.line_end(start), &scan.marks[mark..]);
        let columns = match ahead.get(width - 1) {
            Some(&last) if last as usize == end => width,
            _ => {
                1 + ahead
                    .iter()
                    .take_while(|&&tab| (tab as usize) < end)
                    .count()
            }
        };
        let line = &text[start..end];
        let is_blank = line.iter().all(u8::is_ascii_whitespace);
        match line.first() {
            _ if is_blank => {}
            // Without an ID in front, a row can begin with the word `#tag`.
            Some(b'#') if layout.id == Some(0) || !is_row(line, columns, width) => {
                check_declaration(line, &layout).map_err(|error| Fault::new(start, error))?;
            }
            _ if columns == width || (columns > width && dialect.format == Format::Conll2009) => {
                sentence
                    .tokens
                    .push((mark - first_row.get_or_insert((start, mark)).1) as u32);
                rows_end = mark + columns;
            }
            _ => return Err(Fault::new(start, wrong_width(line, columns, width))),
        }
        (mark, position) = (mark + columns, end + 1);
        if !is_blank {
            extent.get_or_insert(Span::new(start, start)).end = position as u32;
        } else if extent.is_some() {
            break;
        }
    }
    if let Some((start, first_mark)) = first_row {
        // All rows are cut at once, which the compiler does with vectors.
        let ends = &scan.marks[first_mark..rows_end];
        sentence.cells.push(Span {
            start: start as u32,
            end: ends[0],
        });
        sentence
            .cells
            .extend(ends.iter().zip(&ends[1..]).map(|(&before, &end)| Span {
                start: before + 1,
                end,
            }));
        keep_words(text, sentence)?;
        if dialect.format == Format::Conll2009 {
            dialect.predicted.choose_columns(text, sentence);
        }
    }
    (cursor.mark, cursor.position) = (mark, position);
    (sentence.extent, sentence.ending) = (extent.unwrap_or_default(), "\n");
    Ok(extent.is_some())
}

fn is_row(line: &[u8], columns: usize, width: usize) -> bool {
    columns == width && !line.starts_with(b"# ")
}

fn check_declaration(comment: &[u8], layout: &Layout) -> Result<()> {
    if declared_names(comment).is_some() && declared_layout(comment)? != *layout {
        return Err(invalid!(
            "`# global.columns` differs from the columns so far; keep such files apart"
        ));
    }
    Ok(())
}

/// Checks the rows, and leaves multiword ranges and empty nodes out of the tokens.
#[inline]
fn keep_words(
    text: &[u8],
    Skeleton {
        layout,
        cells,
        tokens,
        ..
    }: &mut Skeleton,
) -> Result<(), Fault> {
    let (layout, cells, mut words) = (*layout, &mut cells[..], 0);
    // Of the rows that are not words, the one that reaches furthest: its last word, and where it begins.
    let mut furthest: Option<(u32, u32)> = None;
    for index in 0..tokens.len() {
        let first = tokens[index];
        let row = &mut cells[first as usize..][..layout.width.into()];
        let last = &mut row[usize::from(layout.width) - 1];
        while last.end > last.start && text[last.end as usize - 1] == b' ' {
            last.end -= 1;
        }
        let fault = |error| Fault::new(row[0].start as usize, error);
        if let Some(id) = layout
            .id
            .map(|place| &text[row[usize::from(place)].range()])
            && !is_number(id, words + 1)
        {
            let last_word = last_word_of(id, words + 1).map_err(fault)?;
            furthest = furthest.max(Some((last_word, row[0].start)));
            continue;
        }
        if layout.places[Column::Form as usize]
            .is_some_and(|place| row[usize::from(place)].range().is_empty())
        {
            return Err(fault(invalid!("FORM is empty; put the word back")));
        }
        tokens[words] = first;
        words += 1;
    }
    tokens.truncate(words);
    if let Some((last_word, start)) =
        furthest.filter(|&(last_word, _)| last_word.max(1) as usize > words)
    {
        let cause = invalid!(
            "this row's ID makes it a multiword token or an empty node, but the sentence has no word {}; \
             number each sentence's words from 1",
            last_word.max(1)
        );
        return Err(Fault::new(start as usize, cause));
    }
    Ok(())
}

#[inline]
fn is_number(id: &[u8], expected: usize) -> bool {
    number(id) == Some(expected as u32)
}

/// The last word that a row which is no word refers to: 2 for the range `1-2`, and 5 for the empty node `5.1`.
fn last_word_of(id: &[u8], expected: usize) -> Result<u32> {
    let parts = id.split(|byte| matches!(byte, b'-' | b'.'));
    let numbers: Vec<Option<u32>> = parts
        .map(|part| number(part).filter(|_| !part.is_empty()))
        .collect();
    if let [Some(first), Some(second)] = numbers[..] {
        return Ok(if id.contains(&b'-') {
            first.max(second)
        } else {
            first
        });
    }
    let remedy = match id {
        b"1" => "put a blank line between sentences",
        _ => "number each sentence's words from 1",
    };
    Err(invalid!(
        "expected the word with ID {expected}, and found `{}`; {remedy}",
        excerpt(id)
    ))
}

#[cold]
fn wrong_width(line: &[u8], found: usize, expected: usize) -> crate::Error {
    let remedy = match line.last() {
        _ if found == 1 && line.contains(&b' ') => "separate columns with tabs, not spaces",
        Some(b'\t') if found > expected => "remove the tab at the end of the line",
        _ => "mend the row, or name the right [format]",
    };
    let cause = format!("expected {expected} tab-separated columns, and found {found}");
    Error::invalid(cause, remedy)
}
