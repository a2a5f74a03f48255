//! The parentheses, labels and words of a bracketed tree, from the marks of its scan.

use crate::format::bytes::is_space;
use crate::format::cursor::Cursor;
use crate::sentence::Span;
use memchr::memmem;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Lexeme {
    Open,
    Close,
    /// A run of bytes other than spaces and parentheses.
    Atom,
    /// The end of the text.
    End,
}

impl Cursor {
    /// The next lexeme and its offset. Only spaces are passed.
    #[inline(always)]
    pub(super) fn peek(&mut self, text: &[u8]) -> (Lexeme, usize) {
        loop {
            let mark = self.scan.marks.get(self.mark);
            let start = mark.map_or(text.len(), |&mark| mark as usize);
            match text.get(start) {
                None => return (Lexeme::End, start),
                Some(b'(') => return (Lexeme::Open, start),
                Some(b')') => return (Lexeme::Close, start),
                Some(&byte) if is_space(byte) => self.mark += 1,
                Some(_) => return (Lexeme::Atom, start),
            }
        }
    }

    /// Passes the parenthesis that `peek` found.
    #[inline(always)]
    pub(super) fn pass_parenthesis(&mut self) {
        self.mark += 1;
    }

    /// Passes the atom that `peek` found, and returns its end.
    #[inline(always)]
    pub(super) fn pass_atom(&mut self) -> usize {
        self.mark += 1;
        self.scan.marks[self.mark] as usize
    }

    /// Reads the label behind the parenthesis at the offset `open`. It may be empty.
    #[inline(always)]
    pub(super) fn read_label(&mut self, text: &[u8], open: usize) -> Span {
        let (Lexeme::Atom, start) = self.peek(text) else {
            return Span::new(open + 1, open + 1);
        };
        let mut end = self.pass_atom();
        // The German tag `$(` holds a parenthesis, and a function may follow that.
        if text[start..].starts_with(b"$(") {
            self.pass_parenthesis();
            end += 1;
            if self.peek(text) == (Lexeme::Atom, end) {
                end = self.pass_atom();
            }
        }
        Span::new(start, end)
    }

    /// Reads the word behind a label, if one follows.
    ///
    /// A word may hold spaces and matched parentheses. Below the root it may also be one
    /// parenthesis, as in `(PUNCT ))`.
    #[inline(always)]
    pub(super) fn read_word(&mut self, text: &[u8], label: Span, is_nested: bool) -> Option<Span> {
        let (lexeme, start) = self.peek(text);
        if lexeme == Lexeme::Atom {
            let end = self.pass_word(text);
            return Some(Span::new(start, end));
        }
        let ends_bracket = text.get(start + 1) == Some(&b')');
        let has_label = label.start < label.end;
        let follows_space = start > label.end as usize;
        if ends_bracket && is_nested && has_label && follows_space {
            self.pass_parenthesis();
            return Some(Span::new(start, start + 1));
        }
        None
    }

    /// Passes the word that begins with the atom that `peek` found, and returns its end.
    #[inline(always)]
    fn pass_word(&mut self, text: &[u8]) -> usize {
        let mut end = self.pass_atom();
        let mut unclosed = 0;
        loop {
            // A parenthesis belongs to the word only if no space stands before it.
            match self.peek(text) {
                (Lexeme::Atom, _) => {
                    end = self.pass_atom();
                    continue;
                }
                (Lexeme::Open, at) if at == end => unclosed += 1,
                (Lexeme::Close, at) if at == end && unclosed > 0 => unclosed -= 1,
                _ => return end,
            }
            self.pass_parenthesis();
            end += 1;
        }
    }
}

/// The label of `NC##lem=chat|g=m##`, as the SPMRL shared tasks write it, is `NC`.
#[inline(always)]
pub(super) fn without_annotation(text: &[u8], label: Span) -> Span {
    // The first byte is skipped, since `#` is also a tag.
    let Some([_, inside @ .., b'#', b'#']) = text.get(label.range()) else {
        return label;
    };
    match memmem::find(inside, b"##") {
        Some(length) => Span {
            start: label.start,
            end: label.start + 1 + length as u32,
        },
        None => label,
    }
}
