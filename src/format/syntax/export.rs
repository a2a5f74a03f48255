//! NEGRA export: a line for each word and phrase, between `#BOS` and `#EOS`.

use super::SentenceReader;
use super::phrase_numbers::{self, FIRST_PHRASE, NumberedRow};
use crate::error::excerpt;
use crate::format::bytes::number;
use crate::format::cursor::{Cursor, Fault};
use crate::format::scan::Marks;
use crate::sentence::{Column, Layout, Node, NodeKind, Skeleton, Span, Syntax};
use crate::{Result, invalid};
use Column::{Deprel, Feats, Form, Lemma, Xpos};

pub const FORMAT_3: Layout = Layout::new(Syntax::Export, 0, &[Form, Xpos, Feats, Deprel]);
const FORMAT_4: Layout = Layout::new(Syntax::Export, 0, &[Form, Lemma, Xpos, Feats, Deprel]);

/// A row has at least the cells of format 3 and the number of its parent.
pub const FEWEST_FIELDS: usize = FORMAT_3.width as usize + 1;
/// In both formats, a row's last cells are the tag, the morphology and the edge label.
const CELLS_FROM_TAG: u32 = 3;

pub const READER: SentenceReader = SentenceReader {
    marks: Marks::Words,
    read: |text, cursor, _, sentence| read(text, cursor, sentence),
    can_resume_at: |text| text.starts_with(b"#BOS"),
};

/// The start of the last sentence.
pub fn boundary(text: &[u8]) -> Option<usize> {
    memchr::memmem::rfind(text, b"\n#BOS").map(|line_feed| line_feed + 1)
}

/// Reads the next sentence, with the header and comments before it. Returns whether there was any
/// text.
fn read(text: &[u8], cursor: &mut Cursor, sentence: &mut Skeleton) -> Result<bool, Fault> {
    let start = cursor.position;
    if let Some(bos) = skip_to_sentence(text, cursor)? {
        read_rows(text, bos, cursor, sentence)?;
    }
    sentence.extent = Span::new(start, cursor.position);
    sentence.ending = "";
    Ok(cursor.position > start)
}

/// Passes the header, comments and the next `#BOS` line. Returns the offset of that line.
fn skip_to_sentence(text: &[u8], cursor: &mut Cursor) -> Result<Option<usize>, Fault> {
    let mut in_table = false;
    while let Some(line) = Line::read(text, cursor) {
        match line.field(0) {
            Some(b"#BOS") => return Ok(Some(line.start)),
            Some(b"#BOT") => in_table = true,
            Some(b"#EOT") => in_table = false,
            None | Some(b"#FORMAT" | [b'%', b'%', ..]) => {}
            Some(_) if in_table => {}
            Some(other) => {
                let error = invalid!("expected #BOS, and found `{}`", excerpt(other));
                return Err(Fault::new(line.start, error));
            }
        }
    }
    Ok(None)
}

/// Reads the rest of the sentence that begins at the offset `bos`.
fn read_rows(
    text: &[u8],
    bos: usize,
    cursor: &mut Cursor,
    sentence: &mut Skeleton,
) -> Result<(), Fault> {
    let mut phrases = Vec::new();
    while let Some(line) = Line::read(text, cursor) {
        match line.field(0) {
            None => {}
            Some(b"#BOS") => break,
            Some(b"#EOS") => {
                restore_numbered_words(sentence, &mut phrases);
                return phrase_numbers::link_parents(&mut sentence.nodes, &mut phrases)
                    .map_err(|error| Fault::new(bos, error));
            }
            Some([b'%', b'%', ..]) if !line.is_row_despite_comment_mark(sentence) => {}
            Some(_) => read_row(&line, sentence, &mut phrases)
                .map_err(|error| Fault::new(line.start, error))?,
        }
    }
    let error = invalid!("the sentence that begins here has no #EOS; add it");
    Err(Fault::new(bos, error))
}

/// Adds a word or phrase. Its parent stays a phrase number until the sentence ends.
fn read_row(
    line: &Line<'_>,
    sentence: &mut Skeleton,
    phrases: &mut Vec<NumberedRow>,
) -> Result<()> {
    let Some((layout, parent)) = line.layout_and_parent(sentence) else {
        return Err(invalid!(
            "expected a word, its lemma if other rows have one, a tag, morphology, an edge label \
             and a parent's number, and found {} columns that do not fit; mend the row",
            line.fields.len()
        ));
    };
    sentence.layout = *layout;
    let first_cell = sentence.cells.len() as u32;
    let cells = line.spans().take(layout.width.into());
    sentence.cells.extend(cells);

    let mut kind = NodeKind::Phrase;
    if let Some(number) = line.phrase_number() {
        let node = sentence.nodes.len() as u32;
        phrases.push(NumberedRow { number, node });
    } else {
        kind = NodeKind::Word(sentence.tokens.len() as u32);
        sentence.tokens.push(first_cell);
    }
    sentence.nodes.push(Node {
        kind,
        label: first_cell + tag_place(layout),
        parent,
    });
    Ok(())
}

/// Makes tokens of the words that were taken for phrases, such as the hashtag `#2020`.
fn restore_numbered_words(sentence: &mut Skeleton, phrases: &mut Vec<NumberedRow>) {
    let word_count = phrase_numbers::count_numbered_words(&sentence.nodes, phrases);
    if word_count == 0 {
        return;
    }
    for row in phrases.drain(..word_count) {
        // Any kind of leaf will do, since all are numbered below.
        sentence.nodes[row.node as usize].kind = NodeKind::EmptyElement;
    }
    sentence.make_tokens_of_all_leaves(tag_place(&sentence.layout));
}

#[inline]
fn tag_place(layout: &Layout) -> u32 {
    u32::from(layout.width) - CELLS_FROM_TAG
}

/// A line, split at whitespace.
struct Line<'a> {
    /// The whole block.
    text: &'a [u8],
    start: usize,
    /// The start and end of each field.
    fields: &'a [[u32; 2]],
}

impl<'a> Line<'a> {
    /// Passes the next line, unless the text is at its end.
    #[inline(always)]
    fn read(text: &'a [u8], cursor: &'a mut Cursor) -> Option<Self> {
        let start = cursor.position;
        if start >= text.len() {
            return None;
        }
        let end = cursor.scan.line_end(start);
        let (ahead, _) = cursor.scan.marks[cursor.mark..].as_chunks();
        let field_count = ahead
            .iter()
            .take_while(|&&[_, field_end]| field_end as usize <= end)
            .count();
        cursor.mark += 2 * field_count;
        cursor.position = text.len().min(end + 1);
        Some(Self {
            text,
            start,
            fields: &ahead[..field_count],
        })
    }

    #[inline(always)]
    fn spans(&self) -> impl Iterator<Item = Span> {
        self.fields.iter().map(|&[start, end]| Span { start, end })
    }

    #[inline(always)]
    fn field(&self, index: usize) -> Option<&'a [u8]> {
        let &[start, end] = self.fields.get(index)?;
        Some(&self.text[start as usize..end as usize])
    }

    /// The number in a first field such as `#500`.
    #[inline]
    fn phrase_number(&self) -> Option<u32> {
        let digits = self.field(0)?.strip_prefix(b"#")?;
        number(digits).filter(|&number| number >= FIRST_PHRASE)
    }

    /// The row's layout and its parent's number, if the fields fit the sentence's other rows.
    #[inline]
    fn layout_and_parent(&self, sentence: &Skeleton) -> Option<(&'static Layout, u32)> {
        let begins_comment = |index| {
            self.field(index)
                .is_some_and(|field| field.starts_with(b"%%"))
        };
        let comment = (FEWEST_FIELDS..self.fields.len()).find(|&index| begins_comment(index));
        let field_count = comment.unwrap_or(self.fields.len());
        // Secondary edges come in pairs, so only a lemma makes the count even.
        let has_lemma = field_count.is_multiple_of(2);
        let layout = if has_lemma { &FORMAT_4 } else { &FORMAT_3 };
        let parent = number(self.field(layout.width.into())?)?;
        let fits = sentence.nodes.is_empty() || layout.width == sentence.layout.width;
        fits.then_some((layout, parent))
    }

    /// Whether a line that begins like a comment is the row of a word such as `%%`.
    fn is_row_despite_comment_mark(&self, sentence: &Skeleton) -> bool {
        let ends_at_tab = |field: Span| self.text.get(field.end as usize) == Some(&b'\t');
        let has_tab = self.spans().next().is_some_and(ends_at_tab);
        let has_blank_cell = self.spans().any(|field| &self.text[field.range()] == b"--");
        (has_tab || has_blank_cell) && self.layout_and_parent(sentence).is_some()
    }
}
