//! Copies a sentence out of its block of input.

use super::{Sentence, Serial, Span};
use std::ops::Range;

impl Clone for Sentence {
    /// Copies the sentence with its edits, but without the rest of the input that it was read from.
    ///
    /// A sentence that a [`Reader`](crate::format::Reader) or a pipeline lends also holds the input
    /// that follows it. So do not assign a clone, or any other sentence, to it: reading on would
    /// panic. Use the setters instead.
    fn clone(&self) -> Self {
        let own_input = if self.is_from_columns() {
            0..self.input_length
        } else {
            self.skeleton.extent.range()
        };
        let edits = self.input_length..self.text.len();
        let mut clone = Self {
            text: [&self.text[own_input.clone()], &self.text[edits]].concat(),
            input_length: own_input.len(),
            skeleton: self.skeleton.clone(),
            edited: self.edited.clone(),
            supplied: self.supplied.clone(),
            added: self.added.clone(),
            has_outside_columns: self.has_outside_columns,
            edited_columns: self.edited_columns,
            has_other_edits: self.has_other_edits,
            serial: Serial::default(),
        };
        for span in clone.spans_mut() {
            span.start = offset_in_clone(span.start, &own_input, self.input_length);
            span.end = offset_in_clone(span.end, &own_input, self.input_length);
        }
        clone
    }
}

impl Sentence {
    fn spans_mut(&mut self) -> impl Iterator<Item = &mut Span> {
        std::iter::once(&mut self.skeleton.extent)
            .chain(&mut self.skeleton.cells)
            .chain(&mut self.edited)
            .chain(self.supplied.iter_mut().flatten())
            .chain(self.added.iter_mut().flatten())
    }
}

/// Where an offset ends up once all input but `own_input` is taken out of the text.
fn offset_in_clone(offset: u32, own_input: &Range<usize>, input_length: usize) -> u32 {
    let offset = offset as usize;
    let input_before = offset.clamp(own_input.start, own_input.end) - own_input.start;
    let edits_before = offset.saturating_sub(input_length);
    (input_before + edits_before) as u32
}

#[cfg(test)]
mod tests {
    use crate::format::{Format, Reader};
    use crate::{Column, Features, Sentence, Source};

    /// A sentence of two words in each syntax.
    const SAMPLES: [(Format, &str); 4] = [
        (Format::TEXT, "the dog\n"),
        (Format::BRACKETS, "(S (D##lem=le## the) (N-HD dog))\n"),
        (
            Format::CONLLX,
            "# note\n1\tthe\t_\tD\tD\t_\n2\tdog\tdog\tN\tN\tA=b\n\n",
        ),
        (
            Format::EXPORT,
            "#BOS 1\nthe D -- NK 500\ndog N -- HD 500\n#500 NP -- -- 0\n#EOS 1\n",
        ),
    ];

    fn assert_same(clone: &Sentence, sentence: &Sentence) {
        assert_eq!(clone.to_string(), sentence.to_string());
        for token in sentence.tokens() {
            for column in Column::ALL {
                assert_eq!(clone.get(token, column), sentence.get(token, column));
                assert_eq!(
                    clone.original(token, column),
                    sentence.original(token, column)
                );
            }
        }
        for node in sentence.node_range() {
            assert_eq!(clone.label(node), sentence.label(node));
        }
    }

    fn edit(sentence: &mut Sentence, tag: &str) {
        let mut features = Features::default();
        features.insert("Tag", Some(tag));
        sentence.set(1, Column::Xpos, tag);
        sentence.set_features(1, Column::Feats, &features);
    }

    fn check_clones(sentence: &mut Sentence) {
        // The second round clones a sentence that has edits already.
        for tag in ["X", "Y"] {
            let mut clone = sentence.clone();
            assert_ne!(clone.serial(), sentence.serial());
            assert_same(&clone, sentence);
            edit(&mut clone, tag);
            edit(sentence, tag);
            assert_same(&clone, sentence);
        }
    }

    #[test]
    fn a_clone_is_the_same_sentence_without_its_block() {
        for (format, sample) in SAMPLES {
            let source = Source::memory(sample.repeat(3)).with_format(format);
            let mut reader = Reader::open(&source).unwrap();
            while let Some(sentence) = reader.next_sentence().unwrap() {
                assert!(sentence.clone().input_length <= sample.len());
                assert_eq!(format!("{sentence:?}"), format!("Sentence({sample:?})"));
                check_clones(sentence);
            }
            assert_eq!(reader.count(), 3);
        }
    }

    #[test]
    fn a_sentence_from_columns_can_be_cloned() {
        check_clones(&mut Sentence::from_words(["the", "dog"]));
    }
}
