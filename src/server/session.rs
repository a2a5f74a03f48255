//! Turns the requests of one call into jobs.

use super::annotate::Annotator;
use super::budget::Account;
use super::grpc::FORMATS;
use super::lookup::look_up;
use super::metrics::Metrics;
use super::reply::Reply;
use super::request::Request;
use super::snapshot::Snapshot;
use super::wire::{self, Choice, TextRequest};
use super::workers::{Job, Kind, Lane};
use super::{proto, status};
use crate::format::{Block, Dialect, Format};
use crate::{Place, Result, invalid};
use bytes::Bytes;
use std::sync::Arc;
use tonic::Status;

/// What a call remembers from one request to the next.
#[derive(Clone)]
pub struct Session {
    snapshot: Arc<Snapshot>,
    metrics: Arc<Metrics>,
    account: Account,
    /// The last pipeline that a request named. As in the schema, an empty name means none.
    pipeline: String,
    /// The format and columns of the last text.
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

    /// The job for an `AnnotateRequest`.
    pub fn sentences(&mut self, request: Request) -> Result<Job<Reply>, Status> {
        let choice: Choice = wire::decode(&request.bytes[..])?;
        let annotator = self.annotator(&choice.name, &choice.version)?;
        let lane = annotator.lane(request.bytes.len());
        Ok(Job::new(lane, move |cancellation| {
            annotator.sentences(&request, cancellation)
        }))
    }

    /// The job for an `AnnotateTextRequest`.
    pub fn text(&mut self, request: Request) -> Result<Job<Reply>, Status> {
        let Request { bytes, charge, .. } = request;
        let request: TextRequest = wire::decode(Bytes::from(bytes))?;
        let annotator = self.annotator(&request.pipeline, &request.version)?;
        if simdutf8::basic::from_utf8(&request.text).is_err() {
            return Err(Status::invalid_argument(
                "the text is not UTF-8; encode it so",
            ));
        }
        let block = self.block(request).map_err(status::invalid_argument)?;
        let lane = annotator.lane(block.bytes.len());
        Ok(Job::new(lane, move |cancellation| {
            // The block has taken over the request's bytes, so they stay charged until it is done.
            let _charge = charge;
            annotator.text(block, cancellation)
        }))
    }

    /// The job for a `LookupRequest`.
    pub fn lookup(&mut self, request: Request) -> Result<Job<Reply>, Status> {
        let choice: Choice = wire::decode(&request.bytes[..])?;
        let table = self.snapshot.table(&choice.name, &choice.version)?;
        let account = self.account.clone();
        let lane = Lane::new(Kind::Lookup, request.bytes.len());
        Ok(Job::new(lane, move |cancellation| {
            look_up(&table, &request, &account, cancellation)
        }))
    }

    fn annotator(&mut self, pipeline: &str, version: &str) -> Result<Annotator, Status> {
        if !pipeline.is_empty() {
            pipeline.clone_into(&mut self.pipeline);
        }
        Ok(Annotator {
            served: self.snapshot.pipeline(&self.pipeline, version)?,
            metrics: self.metrics.clone(),
            account: self.account.clone(),
        })
    }

    fn block(&mut self, request: TextRequest) -> Result<Block> {
        let format = format_numbered(request.format)?;
        let dialect = if request.columns.is_empty() {
            let still_fits = |last: &Dialect| format.is_none_or(|format| format == last.format);
            self.dialect.filter(still_fits)
        } else {
            Some(Dialect::new(Format::CONLLUP, request.columns.as_bytes())?)
        };
        let start = Place::from("text").line(request.first_line.max(1));
        let block = Block::from_stream(request.text.into(), format, dialect, start)?;
        // Blank text says nothing about the format of the requests that follow.
        if format.is_some() || !block.bytes.trim_ascii().is_empty() {
            self.dialect = Some(block.dialect);
        }
        Ok(block)
    }
}

/// The format that has this number in the schema, or `None` for `FORMAT_UNSPECIFIED`.
fn format_numbered(number: i32) -> Result<Option<Format>> {
    if number == i32::from(proto::Format::Unspecified) {
        return Ok(None);
    }
    match FORMATS
        .into_iter()
        .find(|&(named, _)| i32::from(named) == number)
    {
        Some((_, format)) => Ok(Some(format)),
        None => Err(invalid!("the format is unknown to this daemon")),
    }
}
