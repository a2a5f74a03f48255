//! What a sentence must satisfy, so that nothing is lost or misread in silence.

use super::{Parser, Pipeline};
use crate::format::Format;
use crate::key::is_punctuation_at;
use crate::sentence::Syntax;
use crate::transform::Profile;
use crate::{Column, Error, Result, Sentence};

impl Pipeline {
    #[inline]
    pub(crate) fn check_length(&self, words: usize) -> Result<()> {
        if words <= self.max_words {
            return Ok(());
        }
        Err(Error::limit(
            format!("the sentence has over {} words", self.max_words),
            "split it, or raise [max_sentence_words]",
        ))
    }

    /// Fails if a step has written a column that neither the input's format nor the parser has.
    pub(super) fn check_added_columns(&self, sentence: &Sentence, format: Format) -> Result<()> {
        let written = self.profile().map_or(&[][..], |profile| profile.reads);
        match sentence
            .added_columns()
            .find(|column| !written.contains(column))
        {
            Some(column) => Err(Error::invalid(
                format!("a step writes {column}, which this {format} input lacks"),
                "use another step, or convert with [target]",
            )),
            None => Ok(()),
        }
    }

    /// Fails if the parser would miss a step's edit, or the tags that it needs.
    pub(super) fn check_fit(&self, parser: &Parser, sentence: &Sentence) -> Result<()> {
        for &column in &self.effects.may_write {
            if sentence.is_edited(column) && parser.target.loses(column, sentence) {
                return Err(unread_column(column, &parser.profile));
            }
        }
        if parser.profile.needs_tags && !self.is_untagged && !self.has_tags(sentence) {
            return Err(missing_tags(sentence, &parser.profile));
        }
        Ok(())
    }

    fn has_tags(&self, sentence: &Sentence) -> bool {
        // A sentence of one word has only one parse, and so needs no tag. Plain text gets no such
        // exception, so that it fails at its first line.
        if sentence.len() == 1 && sentence.layout().syntax != Syntax::Spaces {
            return true;
        }
        // A cluster that should stand behind a tag cannot stand in for it.
        let joiner = self.effects.tag_joiner;
        let is_real = |tag: &str| joiner.is_none_or(|joiner| tag.contains(joiner));
        let is_tagged = |token| {
            sentence.get(token, Column::Upos).is_some()
                || sentence.get(token, Column::Xpos).is_some_and(is_real)
        };
        // Some tokenisers tag punctuation and nothing else.
        let is_word = |&token: &usize| !is_punctuation_at(sentence, token);
        let mut words = sentence.tokens().filter(is_word).peekable();
        words.peek().is_none() || words.any(is_tagged)
    }
}

pub(super) fn unread_column(column: Column, parser: &Profile) -> Error {
    let name = parser.name;
    let message =
        format!("a step writes {column}, which {name} does not read; change or drop that step");
    Error::Options(message.into())
}

fn missing_tags(sentence: &Sentence, parser: &Profile) -> Error {
    let has_gold_tags = sentence.layout().gold_places[Column::Xpos as usize].is_some();
    let place = if has_gold_tags { " in PPOS" } else { "" };
    let name = parser.name;
    Error::invalid(
        format!(
            "this sentence has no tags{place}, \
             and a {name} parser that was trained with tags fails without them"
        ),
        "tag the input, or train and parse with [untagged] (`untagged = true` in a configuration)",
    )
}
