//! The CoNLL formats: a token a line, tabs between cells, and a blank line after each sentence.

use super::{SentenceReader, declaration};
use crate::error::excerpt;
use crate::format::bytes::{BYTE_ORDER_MARK, line_end, number};
use crate::format::cursor::{Cursor, Fault};
use crate::format::scan::Marks;
use crate::sentence::{Column, Skeleton, Span};
use crate::{Error, Result, invalid};
use std::ops::Range;

/// How much of a file's start is used to work out its columns.
const SAMPLE_BYTES: usize = 128 << 10;

pub const READER: SentenceReader = SentenceReader {
    marks: Marks::Fields,
    read: |text, cursor, _, sentence| read_rows(text, cursor, ExtraCells::Refused, sentence),
    can_resume_at: |text| text[..line_end(text, 0)].trim_ascii().is_empty(),
};

/// The number of lines that are comments or have several cells.
pub fn count_own_lines(lines: &[&str]) -> usize {
    let is_own = |line: &str| line.starts_with('#') || line.contains('\t');
    lines.iter().filter(|line| is_own(line)).count()
}

/// The cells of the numbered rows at the start of a file.
pub fn first_rows(head: &[u8]) -> impl Iterator<Item = Vec<&[u8]>> {
    let sample = &head[..head.len().min(SAMPLE_BYTES)];
    let lines = sample
        .split(|&byte| byte == b'\n')
        .map(<[u8]>::trim_ascii_end);
    let rows = lines.filter(|line| line.first().is_some_and(u8::is_ascii_digit));
    rows.map(|row| row.split(|&byte| byte == b'\t').collect())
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

/// Whether a row may have more cells than the layout.
#[derive(Clone, Copy, PartialEq)]
pub enum ExtraCells {
    Allowed,
    Refused,
}

/// Where the rows of a sentence are.
struct Rows {
    /// The offset of the first row.
    start: usize,
    /// The indices of the marks from the first row to the last. Each mark ends a cell.
    marks: Range<usize>,
}

/// Reads the next sentence of a block that ends in a line feed. Returns whether there was one.
pub fn read_rows(
    text: &[u8],
    cursor: &mut Cursor,
    extra_cells: ExtraCells,
    sentence: &mut Skeleton,
) -> Result<bool, Fault> {
    if let Some(rows) = find_rows(text, cursor, extra_cells, sentence)? {
        let ends = &cursor.scan.marks[rows.marks];
        cut_cells(rows.start, ends, &mut sentence.cells);
        keep_words(text, sentence)?;
    }
    sentence.ending = "\n";
    Ok(!sentence.extent.range().is_empty())
}

/// Passes the lines of the next sentence. Sets its extent, and makes a token of every row.
#[inline(always)]
fn find_rows(
    text: &[u8],
    cursor: &mut Cursor,
    extra_cells: ExtraCells,
    sentence: &mut Skeleton,
) -> Result<Option<Rows>, Fault> {
    let layout = sentence.layout;
    let width = usize::from(layout.width);
    // Local copies of the cursor's numbers can stay in registers.
    let mut mark = cursor.mark;
    let mut position = cursor.position;
    let mut extent: Option<Span> = None;
    let mut rows: Option<Rows> = None;
    while position < text.len() {
        let mut start = position;
        if extent.is_none() && text[start..].starts_with(BYTE_ORDER_MARK) {
            start += BYTE_ORDER_MARK.len();
        }
        let end = cursor.scan.line_end(start);
        let line = &text[start..end];
        let cell_count = count_cells(&cursor.scan.marks[mark..], end, width);
        let line_marks = mark..mark + cell_count;
        mark = line_marks.end;
        position = end + 1;

        if line.iter().all(u8::is_ascii_whitespace) {
            if extent.is_some() {
                break;
            }
            continue;
        }
        // Without an ID in front, a row can begin with a word such as `#tag`.
        let is_comment = line.starts_with(b"#")
            && (layout.id == Some(0) || cell_count != width || line.starts_with(b"# "));
        if is_comment {
            declaration::check_comment(line, &layout).map_err(|error| Fault::new(start, error))?;
        } else if cell_count == width || (cell_count > width && extra_cells == ExtraCells::Allowed)
        {
            let rows = rows.get_or_insert(Rows {
                start,
                marks: line_marks.clone(),
            });
            rows.marks.end = line_marks.end;
            let first_cell = line_marks.start - rows.marks.start;
            sentence.tokens.push(first_cell as u32);
        } else {
            return Err(Fault::new(start, wrong_width(line, cell_count, width)));
        }
        let extent = extent.get_or_insert(Span::new(start, start));
        extent.end = position as u32;
    }
    cursor.mark = mark;
    cursor.position = position;
    sentence.extent = extent.unwrap_or_default();
    Ok(rows)
}

/// The number of cells in the line that has the first of `marks`, and ends at `line_end`.
#[inline(always)]
fn count_cells(marks: &[u32], line_end: usize, usual_count: usize) -> usize {
    // Nearly every line has the usual number, which one comparison confirms.
    if let Some(&last) = marks.get(usual_count - 1)
        && last as usize == line_end
    {
        return usual_count;
    }
    let tabs = marks.iter().take_while(|&&tab| (tab as usize) < line_end);
    tabs.count() + 1
}

/// Makes the cells from `start` on, given where each ends.
///
/// A cell begins one byte behind the end of the one before, even across lines. So all rows are cut
/// in one loop, which the compiler turns into vector instructions.
#[inline(always)]
fn cut_cells(start: usize, ends: &[u32], cells: &mut Vec<Span>) {
    cells.push(Span {
        start: start as u32,
        end: ends[0],
    });
    let neighbours = ends.iter().zip(&ends[1..]);
    cells.extend(neighbours.map(|(&previous_end, &end)| Span {
        start: previous_end + 1,
        end,
    }));
}

/// The row of a multiword range or an empty node. Such rows are ordered by the word they refer to.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct NonWord {
    last_word: u32,
    offset: u32,
}

/// Checks the rows, and leaves multiword ranges and empty nodes out of the tokens.
#[inline]
fn keep_words(text: &[u8], sentence: &mut Skeleton) -> Result<(), Fault> {
    let layout = sentence.layout;
    let width = usize::from(layout.width);
    let cells = &mut sentence.cells[..];
    let tokens = &mut sentence.tokens;
    let mut word_count = 0;
    let mut furthest: Option<NonWord> = None;
    for index in 0..tokens.len() {
        let first_cell = tokens[index];
        let row = &mut cells[first_cell as usize..][..width];
        trim_trailing_spaces(text, &mut row[width - 1]);
        let offset = row[0].start;
        let fault = |error| Fault::new(offset as usize, error);

        if let Some(place) = layout.id {
            let id = &text[row[usize::from(place)].range()];
            let expected = word_count + 1;
            if number(id) != Some(expected as u32) {
                let last_word = last_word_of(id, expected).map_err(fault)?;
                furthest = furthest.max(Some(NonWord { last_word, offset }));
                continue;
            }
        }
        if let Some(place) = layout.place(Column::Form)
            && row[place].range().is_empty()
        {
            return Err(fault(invalid!("FORM is empty; put the word back")));
        }
        tokens[word_count] = first_cell;
        word_count += 1;
    }
    tokens.truncate(word_count);
    match furthest {
        Some(row) => check_word_exists(row, word_count),
        None => Ok(()),
    }
}

#[inline(always)]
fn trim_trailing_spaces(text: &[u8], cell: &mut Span) {
    while cell.end > cell.start && text[cell.end as usize - 1] == b' ' {
        cell.end -= 1;
    }
}

/// The last word that an ID refers to: 2 for the range `1-2`, and 5 for the empty node `5.1`.
///
/// Any other ID is an error, since it is not the `expected` number of the next word either.
fn last_word_of(id: &[u8], expected: usize) -> Result<u32> {
    let parts = id.split(|byte| matches!(byte, b'-' | b'.'));
    let numbers: Vec<Option<u32>> = parts
        .map(|part| if part.is_empty() { None } else { number(part) })
        .collect();
    if let [Some(first), Some(second)] = numbers[..] {
        let is_range = id.contains(&b'-');
        return Ok(if is_range { first.max(second) } else { first });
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

fn check_word_exists(row: NonWord, word_count: usize) -> Result<(), Fault> {
    // The empty node `0.1` stands before the first word, and so needs that.
    let word = row.last_word.max(1);
    if word as usize <= word_count {
        return Ok(());
    }
    let error = invalid!(
        "this row's ID makes it a multiword token or an empty node, but the sentence has no word \
         {word}; number each sentence's words from 1"
    );
    Err(Fault::new(row.offset as usize, error))
}

#[cold]
fn wrong_width(line: &[u8], found: usize, expected: usize) -> Error {
    let remedy = if found == 1 && line.contains(&b' ') {
        "separate columns with tabs, not spaces"
    } else if found > expected && line.ends_with(b"\t") {
        "remove the tab at the end of the line"
    } else {
        "mend the row, or name the right [format]"
    };
    let cause = format!("expected {expected} tab-separated columns, and found {found}");
    Error::invalid(cause, remedy)
}
