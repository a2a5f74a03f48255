//! What a file's first lines say about all the rest.

use super::{Format, brackets, conll, conll2009, export, text};
use crate::Result;
use crate::sentence::Layout;

/// A format with the columns that one file has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Dialect {
    pub format: Format,
    pub layout: Layout,
    pub(super) predicted: conll2009::Predicted,
}

impl Dialect {
    /// `head` is the start of the file.
    pub fn new(mut format: Format, head: &[u8]) -> Result<Self> {
        let mut predicted = conll2009::Predicted::default();
        let layout = match format {
            Format::Conllu if !conll::declares_columns(head) => conll::CONLLU,
            Format::Conllu | Format::Conllup => {
                let layout = conll::declared_layout(head)?;
                if layout != conll::CONLLU {
                    format = Format::Conllup;
                }
                layout
            }
            Format::Conllx => conll::conllx_layout(head)?,
            Format::Conll2009 => {
                predicted = conll2009::Predicted::in_head(head);
                conll2009::layout(head)?
            }
            Format::Brackets => brackets::LAYOUT,
            Format::Export => export::FORMAT_3,
            Format::Text | Format::Raw => text::LAYOUT,
        };
        Ok(Self {
            format,
            layout,
            predicted,
        })
    }

    /// The dialect of text that follows in a stream, and may come from the same file or from the next.
    pub(super) fn continued_by(self, text: &[u8]) -> Result<Self> {
        if !matches!(self.format, Format::Conllx | Format::Conll2009) {
            return Ok(self);
        }
        let own = Self::new(self.format, text)?;
        Ok(Self {
            predicted: own.predicted.or(self.predicted),
            ..own
        })
    }

    /// The line that a block from the middle of a CoNLL-U Plus file needs to be understood. Empty for others.
    pub fn header(&self) -> String {
        if self.format == Format::Conllup {
            conll::declaration(&self.layout)
        } else {
            String::new()
        }
    }
}
