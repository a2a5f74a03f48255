//! Answers an `AnnotateRequest`, whose sentences come column by column.

use super::{Annotator, MAX_GROWTH};
use crate::Sentence;
use crate::server::proto::{AnnotateResponse, SentenceResult, sentence_result};
use crate::server::reply::{Reply, ReplyBuilder};
use crate::server::request::Request;
use crate::server::status;
use crate::server::wire::{self, Columns, Results, USUAL_SENTENCE_BYTES};
use crate::server::workers::Cancellation;
use prost::Message;
use tonic::Status;

impl Annotator {
    pub fn sentences(
        &self,
        request: &Request,
        cancellation: &Cancellation<'_>,
    ) -> Result<Reply, Status> {
        let pipeline = &self.served.pipeline;
        let mut worker = pipeline.worker();
        let mut sentence = Sentence::in_block(String::with_capacity(USUAL_SENTENCE_BYTES));
        let mut columns = Columns::default();
        let mut draft = ReplyBuilder::new(&self.account, MAX_GROWTH);
        let mut results =
            Results::with_capacity(ReplyBuilder::buffer_capacity(request.bytes.len()));
        for message in wire::items(&request.bytes) {
            cancellation.check()?;
            let read = columns.read(message, &mut sentence, |words| pipeline.check_length(words));
            match read.and_then(|()| worker.annotate(&mut sentence)) {
                Ok(()) => results.push_sentence(&sentence),
                Err(error) => {
                    let error = status::sentence_error(&error);
                    draft.count_error(&error)?;
                    let result = Some(sentence_result::Result::Error(error));
                    results.push(&SentenceResult { result });
                }
            }
            draft.allow_for(message);
            draft.flush_if_full(&mut results.encoded)?;
        }

        let coverage = self.coverage(&worker);
        self.record_metrics(worker.totals().tokens, draft.errors(), &coverage);
        let other_fields = AnnotateResponse {
            results: Vec::new(),
            version: self.served.version.clone(),
            coverage,
        };
        draft.finish(&[], &[&results.encoded, &other_fields.encode_to_vec()])
    }
}
