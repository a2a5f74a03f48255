//! Answers a `LookupRequest`.

use super::budget::Account;
use super::proto::{Entry, LookupResponse};
use super::reply::{Reply, ReplyBuilder};
use super::request::Request;
use super::status;
use super::wire::{self, Results};
use super::workers::Cancellation;
use crate::table::{Match, Resolver, Table};
use prost::Message;
use tonic::Status;

/// A reply may be this many times its request. That for running text is about five times.
const MAX_GROWTH: usize = 6;

pub fn look_up(
    table: &Table,
    request: &Request,
    account: &Account,
    cancellation: &Cancellation<'_>,
) -> Result<Reply, Status> {
    let resolver = Resolver::new(table).with_guesses();
    let mut draft = ReplyBuilder::new(account, MAX_GROWTH);
    let mut results = Results::with_capacity(ReplyBuilder::buffer_capacity(request.bytes.len()));
    for item in wire::items(&request.bytes) {
        cancellation.check()?;
        let word = wire::as_text(item).map_err(status::invalid_argument)?;
        let key = resolver.typed_key(word);
        let found = resolver.resolve(&key);
        let mut entry = Entry {
            key: key.into_string(),
            ..Default::default()
        };
        if let Some(found) = found {
            entry.guessed = found.how == Match::Guess;
            entry.known = !entry.guessed;
            entry.cluster = table.label(found.cluster).to_owned();
            entry.count = resolver.count(found);
        }
        results.push(&entry);
        draft.allow_for(item);
        draft.flush_if_full(&mut results.encoded)?;
    }
    let other_fields = LookupResponse {
        entries: Vec::new(),
        version: table.version(),
    };
    draft.finish(&[], &[&results.encoded, &other_fields.encode_to_vec()])
}
