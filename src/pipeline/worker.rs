//! The one runner, which the library, `apply` and the daemon share.

use super::{Pipeline, Summary, TableCoverage};
use crate::format::{Block, Format, Sentences, Supplied};
use crate::transform::{Context, Sink};
use crate::{Column, Result, Sentence};

/// One thread's memory for running a [`Pipeline`], and the totals of what it has run on.
pub struct Worker<'a> {
    pipeline: &'a Pipeline,
    context: Context,
    sentences: u64,
    tokens: u64,
    left_out: u64,
}

/// The text that sentences have become.
#[derive(Debug, Default)]
pub(crate) struct Rendered {
    pub text: String,
    /// The target's companions that grow with the data, if they are wanted.
    pub companions: Vec<String>,
}

/// How much a worker has run on.
pub(crate) struct Totals {
    pub sentences: u64,
    pub tokens: u64,
    pub left_out: u64,
}

impl<'a> Worker<'a> {
    pub(super) fn new(pipeline: &'a Pipeline) -> Self {
        Self {
            pipeline,
            context: Context::default(),
            sentences: 0,
            tokens: 0,
            left_out: 0,
        }
    }

    /// Runs the steps on a sentence, and leaves it with the values that the parser would be given.
    ///
    /// The steps take the sentence as it stands, with any values that have been set. For the text
    /// of the parser's input, give `sentence.to_string()` to [`Worker::annotate_text`] instead.
    pub fn annotate(&mut self, sentence: &mut Sentence) -> Result<()> {
        let pipeline = self.pipeline;
        sentence.take_edits_as_input();
        self.run_steps(sentence)?;
        if let Some(parser) = &pipeline.parser {
            pipeline.check_fit(parser, sentence)?;
            parser.target.finish(sentence, &pipeline.effects.features);
        }
        self.sentences += 1;
        self.tokens += sentence.len() as u64;
        Ok(())
    }

    /// Annotates whole sentences in any format, and returns what `wordkin apply` would write.
    ///
    /// Without a format, the first lines decide.
    pub fn annotate_text(&mut self, text: &str, format: Option<Format>) -> Result<String> {
        let mut rendered = Rendered::default();
        for piece in Block::new(text, format)?.into_pieces() {
            self.run(piece?, None, &mut rendered, |outcome, _| outcome)?;
        }
        Ok(rendered.text)
    }

    /// What this worker has annotated so far, and how much of it each table knew.
    pub fn summary(&self) -> Summary {
        Summary {
            version: self.pipeline.version(),
            sentences: self.sentences,
            tokens: self.tokens,
            left_out: self.left_out,
            tables: self
                .pipeline
                .lookups()
                .iter()
                .map(|lookup| TableCoverage {
                    table: lookup.name().to_owned(),
                    key: lookup.table().key().to_string(),
                    coverage: self.context.coverage(lookup),
                })
                .collect(),
        }
    }

    /// The sentences, tokens and sentences left out so far, which cost less than a summary.
    pub(crate) fn totals(&self) -> Totals {
        Totals {
            sentences: self.sentences,
            tokens: self.tokens,
            left_out: self.left_out,
        }
    }

    /// How much of those tokens one table knew.
    pub(crate) fn coverage(&self, lookup: &crate::transform::Lookup) -> crate::transform::Coverage {
        self.context.coverage(lookup)
    }

    /// Annotates a block.
    ///
    /// `after_each` gets each sentence's outcome with the output so far, and may end the run.
    pub(crate) fn run(
        &mut self,
        block: Block,
        mut supplied: Option<Supplied>,
        out: &mut Rendered,
        mut after_each: impl FnMut(Result<()>, &Rendered) -> Result<()>,
    ) -> Result<()> {
        let format = block.format();
        out.text.reserve(block.bytes.len() * 3 / 2);
        let mut sentences = Sentences::new(block)?;
        loop {
            let outcome = match sentences.advance() {
                Ok(false) => return Ok(()),
                Ok(true) => {
                    let sentence = &mut sentences.current;
                    if let Some(supplied) = &mut supplied {
                        supplied.give(sentence);
                    }
                    self.run_steps(sentence)
                        .and_then(|()| self.write(sentence, format, out))
                        .map_err(|error| error.at(sentences.place()))
                }
                Err(error) => Err(error),
            };
            after_each(outcome, out)?;
        }
    }

    fn run_steps(&mut self, sentence: &mut Sentence) -> Result<()> {
        let pipeline = self.pipeline;
        if sentence.is_empty() {
            return Ok(());
        }
        pipeline.check_length(sentence.len())?;
        if pipeline.parser.is_some() {
            for column in Column::ALL {
                sentence.fill_twin(column);
            }
        }
        if pipeline.is_untagged {
            sentence.blank_column(Column::Upos);
            sentence.blank_column(Column::Xpos);
        }
        for transform in &pipeline.effects.transforms {
            transform.apply(sentence, &mut self.context)?;
        }
        if sentence.is_edited(Column::Feats) {
            // CoNLL-2009 has FEATS twice. If a step has emptied one of the two, the other is copied
            // there now, so that running the pipeline again changes nothing.
            sentence.fill_twin(Column::Feats);
        }
        Ok(())
    }

    fn write(&mut self, sentence: &mut Sentence, format: Format, out: &mut Rendered) -> Result<()> {
        let pipeline = self.pipeline;
        pipeline.check_added_columns(sentence, format)?;
        let is_sentence = !sentence.is_only_comments();
        match &pipeline.parser {
            Some(parser) if !sentence.is_empty() => {
                pipeline.check_fit(parser, sentence)?;
                let sink = Sink {
                    text: &mut out.text,
                    companions: &mut out.companions,
                    format,
                    features: &pipeline.effects.features,
                };
                let length = sink.text.len();
                // The daemon goes on after an error, so half a sentence must not stay behind.
                let written = parser.target.write(sentence, sink);
                written.inspect_err(|_| out.text.truncate(length))?;
            }
            Some(parser) if parser.profile.native_format != Some(format) => {
                self.left_out += u64::from(is_sentence);
            }
            _ => sentence.write(&mut out.text),
        }
        self.sentences += u64::from(is_sentence);
        self.tokens += sentence.len() as u64;
        Ok(())
    }
}
