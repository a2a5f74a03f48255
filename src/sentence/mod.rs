//! One sentence type for every format.
//!
//! A sentence holds spans into the text that it was read from. Edits are appended behind that text, and
//! writing copies whatever no step touched, so nothing is lost and nothing is allocated per token.

pub(crate) mod escape;
pub(crate) mod features;
mod layout;
mod outline;
mod tree;

pub use features::Features;
pub use layout::Column;
pub(crate) use layout::{Layout, Syntax};
pub use tree::Label;
pub(crate) use tree::{NO_PARENT, Node, NodeKind};

use crate::{Result, invalid};
use std::ops::Range;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32 }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// Where a reader found the parts of a sentence.
#[derive(Debug, Default)]
pub(crate) struct Skeleton {
    pub layout: Layout,
    /// The sentence, with its comments.
    pub extent: Span,
    /// What is written behind the extent.
    pub ending: &'static str,
    /// In the order of the file.
    pub cells: Vec<Span>,
    /// Each token's first cell.
    pub tokens: Vec<u32>,
    pub nodes: Vec<Node>,
}

/// A sentence in any format. A token is its index, from 0.
///
/// Multiword ranges, empty nodes and traces are not tokens, and are written back as they came. The setters
/// escape whatever would change the file's structure.
///
/// ```
/// use wordkin::{Column, Sentence};
///
/// let mut sentence = Sentence::from_columns(&[(Column::Form, &["Dogs", "bark"])])?;
/// sentence.set(1, Column::Xpos, "VBP");
/// assert_eq!((sentence.form(1), sentence.get(1, Column::Xpos)), ("bark", Some("VBP")));
/// assert_eq!(sentence.get(0, Column::Xpos), None);
/// # Ok::<(), wordkin::Error>(())
/// ```
#[derive(Debug, Default)]
pub struct Sentence {
    /// The block of input, then this sentence's edits.
    text: String,
    input_length: usize,
    skeleton: Skeleton,
    /// The cells as edited. It stays empty until the first edit.
    edited: Vec<Span>,
    /// Columns from elsewhere, one span a token, which look-ups prefer to the file's own.
    supplied: [Vec<Span>; Column::ALL.len()],
    /// Columns that the format lacks and a step has set, one span a token.
    added: [Vec<Span>; Column::ALL.len()],
    has_outside_columns: bool,
    /// A bit for each column.
    edited_columns: u16,
}

impl Sentence {
    /// A sentence from columns of equal length.
    pub fn from_columns<S: AsRef<str>>(columns: &[(Column, &[S])]) -> Result<Self> {
        let mut sentence = Self::default();
        sentence.refill(columns.iter().map(|(column, values)| (*column, values.iter().map(S::as_ref))))?;
        Ok(sentence)
    }

    /// Makes this another sentence of the given columns, reusing its memory.
    pub(crate) fn refill<'a>(
        &mut self,
        columns: impl Iterator<Item = (Column, impl ExactSizeIterator<Item = &'a str>)> + Clone,
    ) -> Result<()> {
        self.input_length = 0;
        self.start_next();
        let Self { text, skeleton: Skeleton { layout, cells, tokens, .. }, .. } = self;
        let width = columns.clone().count();
        let length = columns.clone().next().map_or(0, |(_, values)| values.len());
        *layout = Layout::default();
        cells.resize(width * length, Span::default());
        tokens.extend((0..length).map(|token| (token * width) as u32));
        for (place, (column, values)) in columns.enumerate() {
            if values.len() != length {
                tokens.clear();
                return Err(invalid!(
                    "expected {length} values in {column}, one a word, and found {}",
                    values.len()
                ));
            }
            layout.places[column as usize] = Some(place as u8);
            for (cell, value) in cells.iter_mut().skip(place).step_by(width).zip(values) {
                *cell = append(text, |text| text.push_str(value));
            }
        }
        self.input_length = self.text.len();
        Ok(())
    }

    /// A sentence that readers fill again and again from one block of input.
    pub(crate) fn in_block(text: String) -> Self {
        Self { input_length: text.len(), text, ..Self::default() }
    }

    /// Forgets the sentence, and gives a reader what it needs to find the next one in the block.
    pub(crate) fn start_next(&mut self) -> (&[u8], &mut Skeleton) {
        self.text.truncate(self.input_length);
        self.edited.clear();
        self.edited_columns = 0;
        if std::mem::take(&mut self.has_outside_columns) {
            self.supplied.iter_mut().chain(&mut self.added).for_each(Vec::clear);
        }
        self.skeleton.cells.clear();
        self.skeleton.tokens.clear();
        self.skeleton.nodes.clear();
        (self.text.as_bytes(), &mut self.skeleton)
    }

    /// The number of tokens.
    #[inline]
    pub fn len(&self) -> usize {
        self.skeleton.tokens.len()
    }

    /// Whether there are no tokens, as in a failed parse.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The indices of the tokens.
    pub fn tokens(&self) -> Range<usize> {
        0..self.len()
    }

    /// Whether the input has a place for this column.
    pub fn has(&self, column: Column) -> bool {
        self.layout().has(column) || !self.supplied[column as usize].is_empty()
    }

    /// The token's word.
    #[inline]
    pub fn form(&self, token: usize) -> &str {
        self.get(token, Column::Form).unwrap_or_default()
    }

    /// A value as earlier steps left it, or `None` if it is blank.
    #[inline]
    pub fn get(&self, token: usize, column: Column) -> Option<&str> {
        let outside = |spans: &[Vec<Span>]| self.value(*spans[column as usize].get(token)?, column);
        match self.layout().has(column) {
            true => self.in_file(self.cells(), token, column),
            false => outside(&self.added).or_else(|| outside(&self.supplied)),
        }
    }

    /// A value as it was read, or as an annotation file supplied it. Keys are made from these.
    #[inline]
    pub fn original(&self, token: usize, column: Column) -> Option<&str> {
        let supplied = self.supplied[column as usize].get(token).and_then(|&span| self.value(span, column));
        supplied.or_else(|| self.in_file(&self.skeleton.cells, token, column))
    }

    /// The token's word as it was read.
    #[inline]
    pub fn original_form(&self, token: usize) -> &str {
        let cell = self.cell(&self.layout().places, token, Column::Form);
        cell.map_or("", |cell| &self.text[self.skeleton.cells[cell].range()])
    }

    /// Every token's word as it was read.
    #[inline(always)]
    pub fn original_forms(&self) -> impl Iterator<Item = &str> {
        let Skeleton { layout, cells, tokens, .. } = &self.skeleton;
        let place = layout.places[Column::Form as usize];
        tokens.iter().map(move |&first| {
            place.map_or("", |place| &self.text[cells[first as usize + usize::from(place)].range()])
        })
    }

    /// Like [`Sentence::get`], but from the gold column where CoNLL-2009 has both a gold and a predicted one.
    pub fn gold(&self, token: usize, column: Column) -> Option<&str> {
        let gold = self.cell(&self.layout().gold_places, token, column);
        gold.and_then(|cell| self.value(self.cells()[cell], column)).or_else(|| self.get(token, column))
    }

    /// Like [`Sentence::get`], but never from the gold column of CoNLL-2009.
    pub fn predicted(&self, token: usize, column: Column) -> Option<&str> {
        self.value(self.cells()[self.cell(&self.layout().places, token, column)?], column)
    }

    /// The value of one item in FEATS or MISC.
    pub fn feature(&self, token: usize, column: Column, name: &str) -> Option<&str> {
        features::find(self.get(token, column)?, name)
    }

    /// Replaces a value; an empty one blanks it. A preterminal keeps its grammatical function.
    #[inline]
    pub fn set(&mut self, token: usize, column: Column, value: &str) {
        let value = if value.is_empty() { self.layout().blank() } else { value };
        let mut span = self.append_escaped(value, column);
        if (self.layout().syntax, column) == (Syntax::Brackets, Column::Xpos) {
            span.end = self.append_function(token);
        }
        self.update(token, column, |_, _| span);
    }

    /// Merges features into FEATS or MISC. Each goes to its place in name order, and replaces its own old value.
    #[inline]
    pub fn set_features(&mut self, token: usize, column: Column, features: &Features) {
        let blank = self.layout().blank();
        self.update(token, column, |text, old| {
            let is_blank = &text.as_bytes()[old.range()] == blank.as_bytes();
            let new = features.merge(text, if is_blank { 0..0 } else { old.range() });
            if new.range().is_empty() { append(text, |text| text.push_str(blank)) } else { new }
        });
    }

    /// Fails unless the input has this column. A lone word may lack a value, but not a whole longer sentence.
    pub fn require(&self, column: Column) -> Result<()> {
        let filled = || self.tokens().any(|token| self.original(token, column).is_some());
        if self.is_empty() || (self.has(column) && (self.len() == 1 || filled())) {
            return Ok(());
        }
        Err(invalid!(
            "this sentence has no {column}, which the key or step needs; fill that column, supply it with \
             --annotations, or work from the word alone (--key form, suffix rule=last)"
        ))
    }

    /// Takes a column from an annotation file, one value a token.
    pub(crate) fn supply<'a>(&mut self, column: Column, values: impl Iterator<Item = &'a str>) {
        self.has_outside_columns = true;
        let spans = values.map(|value| append(&mut self.text, |text| text.push_str(value)));
        self.supplied[column as usize].extend(spans);
    }

    /// Gives each blank column of CoNLL-2009 the value of its gold or predicted twin.
    pub(crate) fn fill_twins(&mut self) {
        if self.layout().gold_places.iter().all(Option::is_none) {
            return;
        }
        for (token, column) in self.tokens().flat_map(|token| Column::ALL.map(|column| (token, column))) {
            let Some(gold) = self.cell(&self.layout().gold_places, token, column) else { continue };
            let Some(predicted) = self.cell(&self.layout().places, token, column) else { continue };
            for (to, from) in [(gold, predicted), (predicted, gold)] {
                if self.value(self.cells()[to], column).is_none() {
                    self.cells_mut()[to] = self.cells()[from];
                }
            }
        }
    }

    /// A token's row of input from a cell to the end of the line.
    pub(crate) fn row_from(&self, token: usize, cell: usize) -> &str {
        let start = self.skeleton.cells[self.skeleton.tokens[token] as usize + cell].start as usize;
        self.text[start..].lines().next().unwrap_or_default()
    }

    /// Appends the sentence in the format that it was read in.
    pub(crate) fn write(&self, out: &mut String) {
        let mut copied = self.skeleton.extent.start as usize;
        for (source, value) in self.skeleton.cells.iter().zip(&self.edited) {
            if source != value {
                out.push_str(&self.text[copied..source.start as usize]);
                out.push_str(&self.text[value.range()]);
                copied = source.end as usize;
            }
        }
        out.push_str(&self.text[copied..self.skeleton.extent.end as usize]);
        out.push_str(self.skeleton.ending);
    }

    /// Whether a step has set this column, to a new value or not.
    pub(crate) fn is_edited(&self, column: Column) -> bool {
        self.edited_columns >> column as u8 & 1 == 1
    }

    /// The columns that a step has set although the format lacks them.
    pub(crate) fn added_columns(&self) -> impl Iterator<Item = Column> + '_ {
        let candidates = if self.has_outside_columns { &Column::ALL[..] } else { &[] };
        candidates.iter().copied().filter(|&column| !self.added[column as usize].is_empty())
    }

    /// The bytes that edits take up so far.
    pub fn edit_size(&self) -> usize {
        self.text.len() - self.input_length
    }

    /// Whether this is only comments or a header, with no sentence in it.
    pub(crate) fn is_filler(&self) -> bool {
        self.is_empty() && self.skeleton.nodes.is_empty()
    }

    /// Whether this is part of a long line of text that goes on in the next block.
    pub(crate) fn is_unfinished(&self) -> bool {
        self.layout().syntax == Syntax::Spaces && self.skeleton.ending.is_empty()
    }

    /// The text that every value is a part of.
    #[inline]
    pub(crate) fn block(&self) -> &str {
        &self.text
    }

    /// The block of input up to the sentence's first cell.
    pub(crate) fn input_before(&self) -> &str {
        &self.text[..self.skeleton.cells.first().unwrap_or(&self.skeleton.extent).start as usize]
    }

    #[inline]
    pub(crate) fn layout(&self) -> &Layout {
        &self.skeleton.layout
    }

    #[inline]
    fn cells(&self) -> &[Span] {
        if self.edited.is_empty() { &self.skeleton.cells } else { &self.edited }
    }

    #[inline]
    fn cells_mut(&mut self) -> &mut [Span] {
        if self.edited.is_empty() {
            self.edited.extend_from_slice(&self.skeleton.cells);
        }
        &mut self.edited
    }

    #[inline]
    fn cell(&self, places: &[Option<u8>], token: usize, column: Column) -> Option<usize> {
        Some(self.skeleton.tokens[token] as usize + places[column as usize]? as usize)
    }

    #[inline]
    fn in_file(&self, cells: &[Span], token: usize, column: Column) -> Option<&str> {
        let at = |places| self.value(cells[self.cell(places, token, column)?], column);
        let value = at(&self.layout().places).or_else(|| at(&self.layout().gold_places))?;
        match (self.layout().syntax, column) {
            (Syntax::Brackets, Column::Xpos) => Some(Label::split(value).category),
            _ => Some(value),
        }
    }

    #[inline]
    fn value(&self, span: Span, column: Column) -> Option<&str> {
        let value = &self.text[span.range()];
        let blank = match self.layout().syntax {
            Syntax::Export => value == "--",
            _ => value == "_",
        };
        (!value.is_empty() && (column == Column::Form || !blank)).then_some(value)
    }

    #[inline]
    fn append_escaped(&mut self, value: &str, column: Column) -> Span {
        let syntax = self.layout().syntax;
        append(&mut self.text, |text| match (syntax, column) {
            (Syntax::Brackets, _) => escape::push_in_tree(text, value),
            (Syntax::Tabs, Column::Form | Column::Lemma | Column::Misc) => {
                escape::push_escaped(text, value, char::is_control);
            }
            _ => escape::push_escaped(text, value, |c| c == ' ' || c.is_control()),
        })
    }

    /// Replaces the span of a column, and of its gold twin if it has one.
    #[inline]
    fn update(&mut self, token: usize, column: Column, mut new: impl FnMut(&mut String, Span) -> Span) {
        self.edited_columns |= 1 << column as u8;
        let Some(cell) = self.cell(&self.layout().places, token, column) else {
            self.has_outside_columns = true;
            let added = &mut self.added[column as usize];
            added.extend(self.supplied[column as usize].iter().skip(added.len()));
            added.resize(self.skeleton.tokens.len(), Span::default());
            added[token] = new(&mut self.text, added[token]);
            return;
        };
        let gold = self.cell(&self.layout().gold_places, token, column);
        for cell in std::iter::once(cell).chain(gold) {
            let old = self.cells_mut()[cell];
            self.edited[cell] = new(&mut self.text, old);
        }
    }
}

#[inline]
fn append(text: &mut String, write: impl FnOnce(&mut String)) -> Span {
    let start = text.len();
    write(text);
    Span::new(start, text.len())
}
