//! Turns requests into jobs for the pipeline runner, and their results into replies.

use super::FORMATS;
use super::metrics::Metrics;
use super::proto::{self, AnnotateResponse, AnnotateTextRequest, AnnotateTextResponse};
use super::snapshot::{Served, Snapshot};
use super::wire::{Choice, Columns, Encoded, Results, as_text};
use super::workers::{Cancellation, Job};
use crate::format::{Block, Dialect};
use crate::pipeline::Rendered;
use crate::transform::Context;
use crate::{Error, Place, Sentence, invalid};
use std::sync::Arc;
use tonic::{Code, Status};

/// What a call remembers from one request to the next.
pub struct Session {
    snapshot: Arc<Snapshot>,
    metrics: Arc<Metrics>,
    pipeline: String,
    dialect: Option<Dialect>,
}

impl Session {
    pub fn new(snapshot: Arc<Snapshot>, metrics: Arc<Metrics>) -> Self {
        Self { snapshot, metrics, pipeline: String::new(), dialect: None }
    }

    pub fn sentences(&mut self, request: Encoded) -> Result<Job<impl Work<Encoded> + use<>>, Status> {
        let Choice { name, version } = request.choice()?;
        let (served, metrics) = (self.served(name, &version)?, self.metrics.clone());
        Ok(Job {
            bytes: request.0.len(),
            may_be_slow: served.pipeline.may_be_slow(),
            work: move |cancellation: &Cancellation<'_>| {
                let (mut sentence, mut context) =
                    (Sentence::in_block(String::with_capacity(4 << 10)), Context::default());
                let (mut columns, mut results) =
                    (Columns::default(), Results::with_capacity(3 * request.0.len()));
                let (pipeline, mut tokens, mut failed) = (&served.pipeline, 0, 0);
                for message in request.items().take_while(|_| !cancellation()) {
                    let read = columns.read(message, &mut sentence, |words| pipeline.check_length(words));
                    match read.and_then(|()| pipeline.apply(&mut sentence, &mut context)) {
                        Ok(()) => {
                            tokens += sentence.len() as u64;
                            results.push_sentence(&sentence);
                        }
                        Err(error) => {
                            failed += 1;
                            let error = proto::sentence_result::Result::Error(sentence_error(&error, 0));
                            results.push(&proto::SentenceResult { result: Some(error) });
                        }
                    }
                }
                let coverage = coverage(&served, &context);
                metrics.annotated(&served.name, tokens, failed, &coverage);
                results.finish(&AnnotateResponse {
                    results: Vec::new(),
                    version: served.version.clone(),
                    coverage,
                })
            },
        })
    }

    pub fn text(
        &mut self,
        request: AnnotateTextRequest,
    ) -> Result<Job<impl Work<AnnotateTextResponse> + use<>>, Status> {
        let AnnotateTextRequest { pipeline, version, text, format, columns, first_line } = request;
        let (served, metrics) = (self.served(pipeline, &version)?, self.metrics.clone());
        let block = self
            .block(text, format, &columns, first_line)
            .map_err(|error| Status::invalid_argument(error.to_string()))?;
        Ok(Job {
            bytes: block.bytes.len(),
            may_be_slow: served.pipeline.may_be_slow(),
            work: move |cancellation: &Cancellation<'_>| {
                let (mut context, mut rendered, mut errors) =
                    (Context::default(), Rendered::default(), Vec::new());
                let mut report = |error: Error| match &error {
                    Error::At { place, cause } => errors.push(sentence_error(cause, place.line.unwrap_or(0))),
                    _ => errors.push(sentence_error(&error, 0)),
                };
                let outcome = served.pipeline.run(block, None, &mut context, &mut rendered, |sentence, _| {
                    sentence.unwrap_or_else(&mut report);
                    if cancellation() { Err(invalid!("the call was cancelled")) } else { Ok(()) }
                });
                outcome.unwrap_or_else(report);
                let (Rendered { data, sentences, tokens, left_out, .. }, coverage) =
                    (rendered, coverage(&served, &context));
                metrics.annotated(&served.name, tokens, errors.len() as u64, &coverage);
                AnnotateTextResponse {
                    text: data,
                    errors,
                    version: served.version.clone(),
                    coverage,
                    sentences,
                    tokens,
                    left_out,
                }
            },
        })
    }

    pub fn lookup(&self, request: Encoded) -> Result<Job<impl Work<crate::Result<Encoded>> + use<>>, Status> {
        let Choice { name, version } = request.choice()?;
        let table = self.snapshot.table(&name, &version)?;
        Ok(Job {
            bytes: request.0.len(),
            may_be_slow: false,
            work: move |cancellation: &Cancellation<'_>| {
                let mut results = Results::with_capacity(3 * request.0.len());
                for word in request.items().take_while(|_| !cancellation()) {
                    let key = table.key().of_word(as_text(word)?);
                    let found =
                        table.entry(&key).map(|entry| (table.label(entry.cluster).to_owned(), entry.count));
                    let (known, (cluster, count)) = (found.is_some(), found.unwrap_or_default());
                    results.push(&proto::Entry { key, known, cluster, count });
                }
                Ok(results.finish(&proto::LookupResponse { entries: Vec::new(), version: table.version() }))
            },
        })
    }

    fn served(&mut self, pipeline: String, version: &str) -> Result<Arc<Served>, Status> {
        if !pipeline.is_empty() {
            self.pipeline = pipeline;
        }
        self.snapshot.pipeline(&self.pipeline, version)
    }

    fn block(&mut self, text: String, format: i32, columns: &str, first_line: u64) -> crate::Result<Block> {
        let format =
            proto::Format::try_from(format).map_err(|_| invalid!("the format is unknown to this daemon"))?;
        let format = FORMATS.into_iter().find(|(named, _)| *named == format).map(|(_, format)| format);
        let known = match columns {
            "" => self.dialect.filter(|last| format.is_none_or(|format| format == last.format)),
            _ => Some(Dialect::new(crate::format::Format::Conllup, columns.as_bytes())?),
        };
        let block =
            Block::part(text.into(), format, known, Place::from("text".to_owned()).line(first_line.max(1)))?;
        if format.is_some() || !block.bytes.trim_ascii().is_empty() {
            self.dialect = Some(block.dialect);
        }
        Ok(block)
    }
}

/// The work of a [`Job`].
pub trait Work<Reply>: FnOnce(&Cancellation<'_>) -> Reply + Send + 'static {}
impl<Reply, F: FnOnce(&Cancellation<'_>) -> Reply + Send + 'static> Work<Reply> for F {}

fn sentence_error(error: &Error, line: u64) -> proto::SentenceError {
    let code = if matches!(error.cause(), Error::Limit(_)) {
        Code::ResourceExhausted
    } else {
        Code::InvalidArgument
    };
    proto::SentenceError { code: code.into(), message: error.to_string(), line }
}

fn coverage(served: &Served, context: &Context) -> Vec<proto::Coverage> {
    let of = |lookup| {
        let crate::transform::Coverage { tokens, known } = context.coverage(lookup);
        proto::Coverage { table: lookup.name().to_owned(), tokens, known }
    };
    served.pipeline.lookups().iter().map(of).collect()
}
