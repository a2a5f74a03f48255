//! Answers an `AnnotateTextRequest`, whose sentences come in a file format.

use super::{Annotator, MAX_GROWTH};
use crate::format::Block;
use crate::pipeline::{Rendered, Worker};
use crate::server::proto::{AnnotateTextResponse, SentenceError};
use crate::server::reply::{Reply, ReplyBuilder};
use crate::server::workers::Cancellation;
use crate::server::{protobuf, status, wire};
use crate::{Error, Result};
use prost::Message;
use tonic::Status;

/// A block is cut into pieces between sentences, so only a very long sentence makes a larger one.
const USUAL_PIECE_BYTES: usize = 512 << 10;
/// At worst, which is with words of one letter, reading a piece takes this many times its bytes.
const READING_GROWTH: usize = 28;

impl Annotator {
    pub fn text(&self, block: Block, cancellation: &Cancellation<'_>) -> Result<Reply, Status> {
        let mut worker = self.served.pipeline.worker();
        let mut rendered = Rendered::default();
        let mut reply = TextDraft {
            draft: ReplyBuilder::new(&self.account, MAX_GROWTH),
            errors: Vec::new(),
        };
        for piece in block.into_pieces() {
            match piece {
                Ok(piece) => {
                    self.run_piece(piece, &mut worker, &mut rendered, &mut reply, cancellation)?;
                }
                Err(error) => {
                    let mut error = status::sentence_error_with_line(&error);
                    error.message += "; the rest of this request was not read";
                    reply.add_error(&error)?;
                }
            }
            if rendered.text.len() >= ReplyBuilder::PART_BYTES {
                reply.draft.append(rendered.text.as_bytes())?;
                rendered.text.clear();
            }
        }

        let totals = worker.totals();
        let coverage = self.coverage(&worker);
        self.record_metrics(totals.tokens, reply.draft.errors(), &coverage);
        let other_fields = AnnotateTextResponse {
            version: self.served.version.clone(),
            coverage,
            sentences: totals.sentences,
            tokens: totals.tokens,
            left_out: totals.left_out,
            ..Default::default()
        };
        reply.finish(&rendered.text, &other_fields)
    }

    fn run_piece(
        &self,
        piece: Block,
        worker: &mut Worker<'_>,
        rendered: &mut Rendered,
        reply: &mut TextDraft,
        cancellation: &Cancellation<'_>,
    ) -> Result<(), Status> {
        let mut reading_charge = self.account.empty_charge();
        if piece.bytes.len() > USUAL_PIECE_BYTES {
            reading_charge.resize(READING_GROWTH * piece.bytes.len())?;
        }
        reply.draft.allow_for(&piece.bytes);

        // The worker can only be stopped with an `Error`, so the status is kept here.
        let mut failure = None;
        let outcome = worker.run(piece, None, rendered, |outcome, so_far| {
            let recorded = reply.record(outcome, so_far);
            if let Err(status) = recorded.and_then(|()| cancellation.check()) {
                failure = Some(status);
                return Err(Error::Cancelled);
            }
            Ok(())
        });
        match failure {
            Some(status) => Err(status),
            None => reply.record(outcome, rendered),
        }
    }
}

/// A reply to text that is being built.
struct TextDraft {
    draft: ReplyBuilder,
    /// The encoded errors. They are kept apart because the text is one field, and precedes them.
    errors: Vec<u8>,
}

impl TextDraft {
    /// Notes a sentence's outcome, and charges for the output so far.
    fn record(&mut self, outcome: Result<()>, rendered: &Rendered) -> Result<(), Status> {
        if let Err(error) = outcome {
            self.add_error(&status::sentence_error_with_line(&error))?;
        }
        let buffered = rendered.text.len() + self.errors.len();
        self.draft.charge_for_buffer(buffered)
    }

    fn add_error(&mut self, error: &SentenceError) -> Result<(), Status> {
        protobuf::write_message(wire::ERRORS, error, &mut self.errors);
        self.draft.count_error(error)
    }

    /// `last_text` is the text that has not been appended to the draft yet.
    fn finish(self, last_text: &str, other_fields: &AnnotateTextResponse) -> Result<Reply, Status> {
        let text_length = self.draft.appended() + last_text.len();
        let mut header = Vec::new();
        protobuf::write_header(wire::TEXT, text_length, &mut header);
        let other_fields = other_fields.encode_to_vec();
        let tail = [last_text.as_bytes(), &self.errors, &other_fields];
        self.draft.finish(&header, &tail)
    }
}
