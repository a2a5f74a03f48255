//! Reading a token's values.

use super::copy::push_from;
use super::{Column, Label, Layout, Sentence, Skeleton, Span, Syntax, features};
use crate::Error;
use crate::Result;

/// What Mate's tagger writes where a word has no head yet.
pub(super) const NO_HEAD: &str = "-1";

impl Sentence {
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
            false if self.added[column as usize].is_empty() => outside(&self.supplied),
            false => outside(&self.added),
        }
    }

    /// A value as it was read, or as an annotation file supplied it. Keys are made from these.
    #[inline]
    pub fn original(&self, token: usize, column: Column) -> Option<&str> {
        let supplied = self.supplied[column as usize]
            .get(token)
            .and_then(|&span| self.value(span, column));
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
        let Skeleton {
            layout,
            cells,
            tokens,
            ..
        } = &self.skeleton;
        let (text, cells, place) = (
            self.text.as_str(),
            &cells[..],
            layout.places[Column::Form as usize],
        );
        tokens.iter().map(move |&first| {
            place.map_or("", |place| {
                &text[cells[first as usize + usize::from(place)].range()]
            })
        })
    }

    /// Visits every token with its value as [`Sentence::original`] gives it, or else with its word.
    ///
    /// An iterator would read better, but its `next` is not inlined, which costs a sixth of the time of a step.
    #[inline(always)]
    pub(crate) fn for_each_original(&self, column: Column, mut visit: impl FnMut(usize, &str)) {
        let (
            text,
            Skeleton {
                layout,
                cells,
                tokens,
                ..
            },
        ) = (self.text.as_str(), &self.skeleton);
        let (layout, cells) = (*layout, &cells[..]);
        let place =
            layout.places[column as usize].filter(|_| self.supplied[column as usize].is_empty());
        for (token, &first) in tokens.iter().enumerate() {
            let mut value = match place {
                Some(place) => &text[cells[first as usize + usize::from(place)].range()],
                None => "",
            };
            if value.is_empty() || (column != Column::Form && layout.is_blank(value.as_bytes())) {
                value = self.original_or_form(token, column);
            }
            visit(token, value);
        }
    }

    #[inline(never)]
    fn original_or_form(&self, token: usize, column: Column) -> &str {
        self.original(token, column)
            .unwrap_or_else(|| self.original_form(token))
    }

    /// Like [`Sentence::get`], but from the gold column where CoNLL-2009 has both a gold and a predicted one.
    pub fn gold(&self, token: usize, column: Column) -> Option<&str> {
        let gold = self.cell(&self.layout().gold_places, token, column);
        gold.and_then(|cell| self.value(self.cells()[cell], column))
            .or_else(|| self.get(token, column))
    }

    /// HEAD or DEPREL, but never from the gold column of CoNLL-2009.
    pub(super) fn predicted(&self, token: usize, column: Column) -> Option<&str> {
        self.value(
            self.cells()[self.cell(&self.layout().places, token, column)?],
            column,
        )
    }

    /// The value of one item in FEATS or MISC.
    pub fn feature(&self, token: usize, column: Column, name: &str) -> Option<&str> {
        features::find(self.get(token, column)?, name)
    }

    /// Fails unless the input has this column. A lone word may lack a value, but not a whole longer sentence.
    pub fn require(&self, column: Column) -> Result<()> {
        let filled = || {
            self.tokens()
                .any(|token| self.original(token, column).is_some())
        };
        if self.is_empty() || (self.has(column) && (self.len() == 1 || filled())) {
            return Ok(());
        }
        Err(Error::MissingColumn(column))
    }

    /// Appends a value that the sentence has given, or any other text.
    #[inline(always)]
    pub(crate) fn push_value(&self, value: &str, out: &mut String) {
        match value.as_ptr().addr().checked_sub(self.text.as_ptr().addr()) {
            Some(start) if start < self.text.len() => {
                push_from(out, &self.text, start..start + value.len())
            }
            _ => out.push_str(value),
        }
    }

    /// The cell of a column as it stands, blank or not, if no other cell or file can have a say in its value.
    #[inline(always)]
    pub(crate) fn plain_cell(&self, token: usize, column: Column) -> Option<&str> {
        let Layout {
            syntax,
            places,
            gold_places,
            ..
        } = self.layout();
        let is_plain = *syntax == Syntax::Tabs && gold_places[column as usize].is_none();
        let cell = self.cell(places, token, column).filter(|_| is_plain)?;
        Some(&self.text[self.cells()[cell].range()]).filter(|cell| !cell.is_empty())
    }

    /// A token's line of input.
    pub(crate) fn row(&self, token: usize) -> &str {
        let first_cell = self.skeleton.cells[self.skeleton.tokens[token] as usize];
        let rest = &self.text[first_cell.start as usize..];
        rest.lines().next().unwrap_or_default()
    }

    /// XPOS, or UPOS if the token has no XPOS.
    #[inline]
    pub fn finest_tag(&self, token: usize) -> Option<&str> {
        self.get(token, Column::Xpos)
            .or_else(|| self.get(token, Column::Upos))
    }

    /// The cells that CoNLL-2009 has behind PDEPREL, with their tabs: FILLPRED, PRED and the APREDs.
    pub fn semantic_roles(&self, token: usize) -> Option<&str> {
        // No other format has gold columns.
        self.layout().gold_places[Column::Deprel as usize]?;
        let relation = self.cell(&self.layout().places, token, Column::Deprel)?;
        let start = self.skeleton.cells[relation].start as usize;
        let rest_of_row = self.text[start..].lines().next()?;
        let (_, roles) = rest_of_row.split_once('\t')?;
        Some(roles)
    }

    #[inline]
    pub(super) fn cells(&self) -> &[Span] {
        if self.edited.is_empty() {
            &self.skeleton.cells
        } else {
            &self.edited
        }
    }

    #[inline]
    pub(super) fn cell(
        &self,
        places: &[Option<u8>],
        token: usize,
        column: Column,
    ) -> Option<usize> {
        Some(self.skeleton.tokens[token] as usize + places[column as usize]? as usize)
    }

    #[inline(always)]
    fn in_file(&self, cells: &[Span], token: usize, column: Column) -> Option<&str> {
        let value = match self.value(
            cells[self.cell(&self.layout().places, token, column)?],
            column,
        ) {
            Some(value) => value,
            None if matches!(column, Column::Head | Column::Deprel) => self.value(
                cells[self.cell(&self.layout().gold_places, token, column)?],
                column,
            )?,
            None => return None,
        };
        match (self.layout().syntax, column) {
            (Syntax::Brackets, Column::Xpos) => Some(Label::split(value).category),
            _ => Some(value),
        }
    }

    #[inline(always)]
    pub(super) fn value(&self, span: Span, column: Column) -> Option<&str> {
        let value = &self.text[span.range()];
        let is_blank = match column {
            Column::Form => false,
            Column::Head if value == NO_HEAD => true,
            _ => self.layout().is_blank(value.as_bytes()),
        };
        (!value.is_empty() && !is_blank).then_some(value)
    }
}
