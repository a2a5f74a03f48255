//! What a service needs to answer a call.

use super::budget::Account;
use super::inbox::Inbox;
use super::outbox::Outbox;
use super::peers::Peer;

/// One call's requests, replies, memory and connection.
pub struct Call<'a> {
    pub inbox: &'a Inbox,
    pub outbox: &'a Outbox,
    pub account: &'a Account,
    pub peer: &'a Peer,
}
