//! What each call holds, and which calls are evicted when memory or streams run out.

use crate::server::status;
use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::Duration;
use tokio::sync::SetOnce;
use tokio::time::Instant;
use tonic::Status;

/// A call without progress for this long is waiting for its client, or behind other work.
pub const STALLED_AFTER: Duration = Duration::from_secs(1);
/// A call that makes progress is evicted only for one this many times smaller, so equals finish.
const SIZE_RATIO: usize = 8;
/// A call up to this size counts as small.
pub const SMALL_CALL_BYTES: usize = 256 << 10;
/// Small calls may pass the limit by this much in all, and so seldom need to evict another.
const SMALL_CALL_RESERVE: usize = 32 << 20;
/// An eviction looks at every call. Past this many, it frees extra bytes to put off the next one.
const MANY_CALLS: usize = 4096;
const EXTRA_BYTES_PER_CALL: usize = 1 << 10;
/// When no more streams may open, one that has been idle for this long can be evicted.
pub const STREAM_IDLE_AFTER: Duration = Duration::from_secs(10);
/// So can one whose connection has this many streams more than that of the new stream.
const STREAM_SURPLUS: usize = 64;

pub type CallId = u64;

pub struct Ledger {
    max_bytes: usize,
    max_streams: usize,
    /// The open calls. A call that is missing here has ended or been evicted.
    calls: BTreeMap<CallId, Entry>,
    next_call: CallId,
    bytes: usize,
    streams: usize,
}

struct Entry {
    connection: u64,
    bytes: usize,
    is_stream: bool,
    /// How many of the call's jobs a thread is working on.
    running_jobs: usize,
    last_progress: Instant,
    /// Setting this tells the call that it has been evicted.
    eviction: Arc<SetOnce<Status>>,
}

impl Entry {
    fn has_been_idle_for(&self, time: Duration, now: Instant) -> bool {
        self.running_jobs == 0 && now - self.last_progress >= time
    }
}

/// A call that may be evicted. They are compared field by field, and the greatest goes first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    /// This comes first because an idle stream has stalled too, but evicting it frees little.
    is_large: bool,
    is_stalled: bool,
    bytes: usize,
    /// Of equal calls, the oldest goes first.
    call: Reverse<CallId>,
}

/// Where the memory for a call's growth came from.
#[derive(PartialEq, Eq)]
pub enum Growth {
    FromFreeMemory,
    ByEviction,
}

impl Ledger {
    pub fn new(max_bytes: usize, max_streams: usize) -> Self {
        Self {
            max_bytes,
            max_streams,
            calls: BTreeMap::new(),
            next_call: 0,
            bytes: 0,
            streams: 0,
        }
    }

    pub fn open(&mut self, connection: u64, eviction: Arc<SetOnce<Status>>) -> CallId {
        let entry = Entry {
            connection,
            bytes: 0,
            is_stream: false,
            running_jobs: 0,
            last_progress: Instant::now(),
            eviction,
        };
        let call = self.next_call;
        self.next_call += 1;
        self.calls.insert(call, entry);
        call
    }

    /// Stops counting the call's memory at once, since its jobs free it at their next sentence.
    pub fn close(&mut self, call: CallId) {
        if let Some(entry) = self.calls.remove(&call) {
            self.bytes -= entry.bytes;
            self.streams -= usize::from(entry.is_stream);
        }
    }

    /// Adds `more` bytes to a call, whose size is judged as if it had `still_to_come` as well.
    pub fn grow(
        &mut self,
        call: CallId,
        more: usize,
        still_to_come: usize,
    ) -> Result<Growth, Status> {
        let size = self.entry(call)?.bytes + more + still_to_come;
        let mut limit = self.max_bytes;
        if size <= SMALL_CALL_BYTES {
            limit += SMALL_CALL_RESERVE;
        }
        if size > limit {
            return Err(memory_is_full());
        }
        let missing = (self.bytes + more).saturating_sub(limit);
        let mut growth = Growth::FromFreeMemory;
        if missing > 0 {
            self.free_memory(call, size, missing)?;
            growth = Growth::ByEviction;
        }
        let entry = self.entry(call)?;
        entry.bytes += more;
        entry.last_progress = Instant::now();
        self.bytes += more;
        Ok(growth)
    }

    pub fn shrink(&mut self, call: CallId, less: usize) {
        if let Some(entry) = self.calls.get_mut(&call) {
            entry.bytes -= less;
            entry.last_progress = Instant::now();
            self.bytes -= less;
        }
    }

    pub fn become_stream(&mut self, call: CallId) -> Result<(), Status> {
        let connection = self.entry(call)?.connection;
        if self.streams >= self.max_streams {
            let victim = self
                .stream_to_evict(connection)
                .ok_or_else(too_many_streams)?;
            self.evict(victim, too_many_streams());
        }
        self.entry(call)?.is_stream = true;
        self.streams += 1;
        Ok(())
    }

    /// Whether half of the memory is free, and this call holds only a small part of the rest.
    pub fn has_plenty_for(&self, call: CallId) -> bool {
        let held = self.calls.get(&call).map_or(0, |entry| entry.bytes);
        self.bytes < self.max_bytes / 2 && held < self.max_bytes / 32
    }

    pub fn note_progress(&mut self, call: CallId) {
        if let Some(entry) = self.calls.get_mut(&call) {
            entry.last_progress = Instant::now();
        }
    }

    pub fn begin_job(&mut self, call: CallId) {
        if let Some(entry) = self.calls.get_mut(&call) {
            entry.running_jobs += 1;
        }
    }

    pub fn end_job(&mut self, call: CallId) {
        if let Some(entry) = self.calls.get_mut(&call) {
            entry.running_jobs -= 1;
            entry.last_progress = Instant::now();
        }
    }

    /// Fails for a call that has been evicted, since it must not take anything more.
    fn entry(&mut self, call: CallId) -> Result<&mut Entry, Status> {
        self.calls.get_mut(&call).ok_or_else(memory_is_full)
    }

    fn evict(&mut self, call: CallId, status: Status) {
        if let Some(entry) = self.calls.get(&call) {
            let _ = entry.eviction.set(status);
        }
        self.close(call);
    }

    /// Frees `missing` bytes for a call that will hold `size`. If it cannot, it evicts no call.
    fn free_memory(&mut self, call: CallId, size: usize, missing: usize) -> Result<(), Status> {
        let mut candidates = self.candidates(call, size);
        let evictable: usize = candidates.iter().map(|candidate| candidate.bytes).sum();
        if evictable < missing {
            return Err(memory_is_full());
        }
        let extra = self.calls.len().saturating_sub(MANY_CALLS) * EXTRA_BYTES_PER_CALL;
        let goal = self.bytes.saturating_sub(missing + extra);
        candidates.sort_unstable();
        while self.bytes > goal
            && let Some(candidate) = candidates.pop()
        {
            let Reverse(victim) = candidate.call;
            self.evict(victim, memory_is_full());
        }
        Ok(())
    }

    /// The calls that may be evicted for `growing`, which will hold `size` bytes.
    fn candidates(&self, growing: CallId, size: usize) -> Vec<Candidate> {
        let now = Instant::now();
        let mut candidates = Vec::new();
        for (&call, entry) in &self.calls {
            let is_stalled = entry.has_been_idle_for(STALLED_AFTER, now);
            let is_far_larger = entry.bytes >= SIZE_RATIO * size;
            if call != growing && (is_stalled || is_far_larger) {
                candidates.push(Candidate {
                    is_large: entry.bytes > SMALL_CALL_BYTES,
                    is_stalled,
                    bytes: entry.bytes,
                    call: Reverse(call),
                });
            }
        }
        candidates
    }

    /// The stream to evict for a new one on `connection`, if any may be.
    ///
    /// It is on the connection with the most streams, and is the one there that has idled longest.
    fn stream_to_evict(&self, connection: u64) -> Option<CallId> {
        let streams = || self.calls.iter().filter(|(_, entry)| entry.is_stream);
        let mut counts = HashMap::new();
        for (_, entry) in streams() {
            *counts.entry(entry.connection).or_insert(0) += 1;
        }
        let streams_on = |connection: u64| counts.get(&connection).copied().unwrap_or(0);
        let too_many = streams_on(connection) + STREAM_SURPLUS;
        let now = Instant::now();
        let may_evict = |entry: &Entry| {
            entry.has_been_idle_for(STREAM_IDLE_AFTER, now)
                || streams_on(entry.connection) >= too_many
        };
        let (victim, _) =
            streams()
                .filter(|(_, entry)| may_evict(entry))
                .min_by_key(|(_, entry)| {
                    (Reverse(streams_on(entry.connection)), entry.last_progress)
                })?;
        Some(*victim)
    }
}

#[cfg(test)]
impl Ledger {
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Sets the time for which every call has made no progress.
    pub fn set_idle_time(&mut self, time: Duration) {
        for entry in self.calls.values_mut() {
            entry.last_progress = Instant::now() - time;
        }
    }
}

fn memory_is_full() -> Status {
    status::exhausted(
        "the memory for calls is full",
        "try again, send less at once, or raise [max_in_flight_mib]",
    )
}

fn too_many_streams() -> Status {
    status::exhausted(
        "too many streams are open",
        "try again, or raise [max_streams]",
    )
}
