//! Turns requests into jobs for the pipeline runner, and their results into replies.

use super::FORMATS;
use super::budget::Account;
use super::inbox::Request;
use super::metrics::Metrics;
use super::proto::{self, AnnotateResponse, AnnotateTextResponse, LookupResponse};
use super::reply::{Draft, Reply};
use super::snapshot::{Served, Snapshot};
use super::wire::{self, Choice, Columns, Results, TextRequest, as_text};
use super::workers::{Cancellation, Job, Kind};
use crate::error::as_flag;
use crate::format::{Block, Dialect};
use crate::pipeline::{Rendered, Worker};
use crate::table::{Resolver, Table};
use crate::{Error, Place, Sentence, invalid};
use bytes::Bytes;
use prost::Message;
use std::sync::Arc;
use tonic::{Code, Status};

/// How many times its request a reply may be. Plain text that becomes CoNLL-2009 with all features nears
/// this.
const ANNOTATION_GROWTH: usize = 32;
/// The entries for running text are about five times its words.
const LOOKUP_GROWTH: usize = 6;
/// Only a very long sentence makes a piece of text larger than this.
const USUAL_PIECE_BYTES: usize = 512 << 10;
/// Tokenising and reading one-letter words takes this many times their bytes.
const READING_GROWTH: usize = 28;

/// What a call remembers from one request to the next.
#[derive(Clone)]
pub struct Session {
    snapshot: Arc<Snapshot>,
    metrics: Arc<Metrics>,
    account: Account,
    pipeline: String,
    dialect: Option<Dialect>,
}

impl Session {
    pub fn new(snapshot: Arc<Snapshot>, metrics: Arc<Metrics>, account: Account) -> Self {
        Self {
            snapshot,
            metrics,
            account,
            pipeline: String::new(),
            dialect: None,
        }
    }

    pub fn sentences(&mut self, request: Request) -> Result<Job<Reply>, Status> {
        let Choice { name, version } = wire::decode(&request.bytes[..])?;
        let annotator = self.annotator(name, &version)?;
        let job = Job::new(
            annotator.kind(),
            request.bytes.len(),
            annotator.may_be_slow(),
            move |cancellation| annotator.sentences(request, cancellation),
        );
        Ok(job)
    }

    pub fn text(&mut self, request: Request) -> Result<Job<Reply>, Status> {
        let Request { bytes, share, .. } = request;
        let TextRequest {
            pipeline,
            version,
            text,
            format,
            columns,
            first_line,
        } = wire::decode(Bytes::from(bytes))?;
        let annotator = self.annotator(pipeline, &version)?;
        simdutf8::basic::from_utf8(&text)
            .map_err(|_| Status::invalid_argument("the text is not UTF-8; encode it so"))?;
        let block = self
            .block(text.into(), format, &columns, first_line)
            .map_err(invalid_argument)?;
        let job = Job::new(
            annotator.kind(),
            block.bytes.len(),
            annotator.may_be_slow(),
            move |cancellation| {
                let _held_with_the_text = share;
                annotator.text(block, cancellation)
            },
        );
        Ok(job)
    }

    pub fn lookup(&mut self, request: Request) -> Result<Job<Reply>, Status> {
        let Choice { name, version } = wire::decode(&request.bytes[..])?;
        let table = self.snapshot.table(&name, &version)?;
        let draft = Draft::new(&self.account, LOOKUP_GROWTH);
        let job = Job::new(
            Kind::Lookup,
            request.bytes.len(),
            false,
            move |cancellation| look_up(&table, request, draft, cancellation),
        );
        Ok(job)
    }

    fn annotator(&mut self, pipeline: String, version: &str) -> Result<Annotator, Status> {
        if !pipeline.is_empty() {
            self.pipeline = pipeline;
        }
        Ok(Annotator {
            served: self.snapshot.pipeline(&self.pipeline, version)?,
            metrics: self.metrics.clone(),
            account: self.account.clone(),
        })
    }

    fn block(
        &mut self,
        text: Vec<u8>,
        format: i32,
        columns: &str,
        first_line: u64,
    ) -> crate::Result<Block> {
        let format = proto::Format::try_from(format)
            .map_err(|_| invalid!("the format is unknown to this daemon"))?;
        let format = FORMATS
            .into_iter()
            .find(|(named, _)| *named == format)
            .map(|(_, format)| format);
        let known = match columns {
            "" => self
                .dialect
                .filter(|last| format.is_none_or(|format| format == last.format)),
            _ => Some(Dialect::new(
                crate::format::Format::CONLLUP,
                columns.as_bytes(),
            )?),
        };
        let block = Block::part(
            text,
            format,
            known,
            Place::from("text".to_owned()).line(first_line.max(1)),
        )?;
        if format.is_some() || !block.bytes.trim_ascii().is_empty() {
            self.dialect = Some(block.dialect);
        }
        Ok(block)
    }
}

/// The work on one request for a pipeline.
struct Annotator {
    served: Arc<Served>,
    metrics: Arc<Metrics>,
    account: Account,
}

impl Annotator {
    fn kind(&self) -> Kind {
        Kind::Pipeline(self.served.name.clone())
    }

    fn may_be_slow(&self) -> bool {
        self.served.pipeline.may_be_slow()
    }

    fn sentences(self, request: Request, cancellation: &Cancellation<'_>) -> Result<Reply, Status> {
        let pipeline = &self.served.pipeline;
        let mut sentence = Sentence::in_block(String::with_capacity(4 << 10));
        let mut worker = self.served.pipeline.worker();
        let mut columns = Columns::default();
        let mut draft = Draft::new(&self.account, ANNOTATION_GROWTH);
        let mut results = results_for(&request);
        let mut tokens = 0;
        for message in wire::items(&request.bytes) {
            cancellation()?;
            let read = columns.read(message, &mut sentence, |words| pipeline.check_length(words));
            match read.and_then(|()| worker.annotate(&mut sentence)) {
                Ok(()) => {
                    tokens += sentence.len() as u64;
                    results.push_sentence(&sentence);
                }
                Err(error) => {
                    let error = sentence_error(&error, 0);
                    draft.count_error(&error)?;
                    let result = proto::sentence_result::Result::Error(error);
                    results.push(&proto::SentenceResult {
                        result: Some(result),
                    });
                }
            }
            draft.count_item(message);
            draft.take_if_full(&mut results.encoded)?;
        }
        let coverage = coverage(&self.served, &worker);
        self.metrics
            .annotated(&self.served.name, tokens, draft.errors(), &coverage);
        let rest = AnnotateResponse {
            results: Vec::new(),
            version: self.served.version.clone(),
            coverage,
        };
        draft.finish(&[], &[&results.encoded, &rest.encode_to_vec()])
    }

    fn text(self, block: Block, cancellation: &Cancellation<'_>) -> Result<Reply, Status> {
        let mut worker = self.served.pipeline.worker();
        let mut rendered = Rendered::default();
        let mut reply = TextDraft {
            draft: Draft::new(&self.account, ANNOTATION_GROWTH),
            errors: Vec::new(),
        };
        for piece in block.into_pieces() {
            match piece {
                Ok(piece) => {
                    self.piece(piece, &mut worker, &mut rendered, &mut reply, cancellation)?
                }
                Err(error) => {
                    let mut error = located_error(&error);
                    error.message += "; the rest of this request was not read";
                    reply.add_error(&error)?;
                }
            }
            if rendered.text.len() >= Draft::PART_BYTES {
                reply.draft.append(rendered.text.as_bytes())?;
                rendered.text.clear();
            }
        }
        let TextDraft { draft, errors } = reply;
        let data = rendered.text;
        let [sentences, tokens, left_out] = worker.totals();
        let coverage = coverage(&self.served, &worker);
        self.metrics
            .annotated(&self.served.name, tokens, draft.errors(), &coverage);
        let version = self.served.version.clone();
        let rest = AnnotateTextResponse {
            version,
            coverage,
            sentences,
            tokens,
            left_out,
            ..Default::default()
        };
        let mut opening = Vec::new();
        wire::open_field(wire::TEXT, draft.appended() + data.len(), &mut opening);
        draft.finish(&opening, &[data.as_bytes(), &errors, &rest.encode_to_vec()])
    }

    fn piece(
        &self,
        piece: Block,
        worker: &mut Worker<'_>,
        rendered: &mut Rendered,
        reply: &mut TextDraft,
        cancellation: &Cancellation<'_>,
    ) -> Result<(), Status> {
        let mut for_reading = self.account.empty_share();
        if piece.bytes.len() > USUAL_PIECE_BYTES {
            for_reading.resize(READING_GROWTH * piece.bytes.len())?;
        }
        reply.draft.count_item(&piece.bytes);
        let mut failure = None;
        let run = worker.run(piece, None, rendered, |outcome, so_far| {
            failure = reply
                .record(outcome, so_far)
                .and_then(|()| cancellation())
                .err();
            if failure.is_some() {
                Err(invalid!("the call has failed"))
            } else {
                Ok(())
            }
        });
        match failure {
            Some(status) => Err(status),
            None => reply.record(run, rendered),
        }
    }
}

/// A reply to text. Its errors are kept apart, since they go behind all of the text.
struct TextDraft {
    draft: Draft,
    errors: Vec<u8>,
}

impl TextDraft {
    fn record(&mut self, outcome: crate::Result<()>, rendered: &Rendered) -> Result<(), Status> {
        if let Err(error) = outcome {
            self.add_error(&located_error(&error))?;
        }
        self.draft.cover(rendered.text.len() + self.errors.len())
    }

    fn add_error(&mut self, error: &proto::SentenceError) -> Result<(), Status> {
        prost::encoding::message::encode(wire::ERRORS, error, &mut self.errors);
        self.draft.count_error(error)
    }
}

fn look_up(
    table: &Table,
    request: Request,
    mut draft: Draft,
    cancellation: &Cancellation<'_>,
) -> Result<Reply, Status> {
    let mut results = results_for(&request);
    let resolver = Resolver::new(table);
    for word in wire::items(&request.bytes) {
        cancellation()?;
        let key = resolver.typed_key(as_text(word).map_err(invalid_argument)?);
        let found = resolver
            .resolve(&key)
            .and_then(|found| resolver.entry(found))
            .map(|entry| (table.label(entry.cluster).to_owned(), entry.count));
        let known = found.is_some();
        let (cluster, count) = found.unwrap_or_default();
        results.push(&proto::Entry {
            key: key.as_str().to_owned(),
            known,
            cluster,
            count,
        });
        draft.count_item(word);
        draft.take_if_full(&mut results.encoded)?;
    }
    let rest = LookupResponse {
        entries: Vec::new(),
        version: table.version(),
    };
    draft.finish(&[], &[&results.encoded, &rest.encode_to_vec()])
}

fn results_for(request: &Request) -> Results {
    Results::with_capacity((3 * request.bytes.len()).min(2 * Draft::PART_BYTES))
}

fn invalid_argument(error: Error) -> Status {
    Status::invalid_argument(error.worded(as_flag))
}

fn located_error(error: &Error) -> proto::SentenceError {
    match error {
        Error::At { place, cause } => sentence_error(cause, place.line.unwrap_or(0)),
        _ => sentence_error(error, 0),
    }
}

fn sentence_error(error: &Error, line: u64) -> proto::SentenceError {
    let code = if matches!(error.cause(), Error::Limit(_)) {
        Code::ResourceExhausted
    } else {
        Code::InvalidArgument
    };
    proto::SentenceError {
        code: code.into(),
        message: error.worded(as_flag),
        line,
    }
}

fn coverage(served: &Served, worker: &Worker<'_>) -> Vec<proto::Coverage> {
    let of = |lookup| {
        let crate::transform::Coverage { tokens, known } = worker.coverage(lookup);
        proto::Coverage {
            table: lookup.name().to_owned(),
            tokens,
            known,
        }
    };
    served.pipeline.lookups().iter().map(of).collect()
}
