//! The budget for all that calls hold: arriving requests, queued and running work, and unread replies.
//!
//! A budget that only refused could be filled by one client and then kept from all others. So when it is
//! full, calls that have stalled, or that hold far more than the one in need, are ended to make room.

use super::lock;
use super::log::Warning;
use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex};
use std::time::Duration;
use tokio::sync::SetOnce;
use tokio::time::Instant;
use tonic::Status;

/// A call that has made no progress for this long waits for its client, or behind other work.
const STALLED_AFTER: Duration = Duration::from_secs(1);
/// A call that makes progress gives way only to one this many times smaller, so that equals can finish.
const FAR_MORE: usize = 8;
/// Calls up to this size may pass the limit by `SMALL_CALL_RESERVE`, and so seldom need to end another.
const SMALL_CALL_BYTES: usize = 256 << 10;
const SMALL_CALL_RESERVE: usize = 32 << 20;
/// Past this many calls, each search for room frees extra, since it has to look at them all.
const MANY_CALLS: usize = 4096;
const EXTRA_BYTES_PER_CALL: usize = 1 << 10;
/// When no more streams may open, one gives way that has been idle for this long.
const STREAM_IDLE_AFTER: Duration = Duration::from_secs(10);
/// So does one whose connection has this many streams more than the newcomer's.
const FAR_MORE_STREAMS: usize = 64;

pub struct Budget {
    max_bytes: usize,
    max_streams: usize,
    ledger: Mutex<Ledger>,
    ended_calls: Warning,
}

#[derive(Default)]
struct Ledger {
    calls: BTreeMap<u64, Holding>,
    next_call: u64,
    bytes: usize,
    streams: usize,
}

struct Holding {
    connection: u64,
    bytes: usize,
    is_stream: bool,
    /// How many of the call's jobs a thread is working on.
    running_jobs: usize,
    last_progress: Instant,
    ended: Arc<SetOnce<Status>>,
}

impl Holding {
    fn has_been_idle_for(&self, time: Duration, now: Instant) -> bool {
        self.running_jobs == 0 && now - self.last_progress >= time
    }
}

impl Budget {
    pub fn new(max_bytes: usize, max_streams: usize) -> Arc<Self> {
        Arc::new(Self {
            max_bytes,
            max_streams,
            ledger: Mutex::default(),
            ended_calls: Warning::default(),
        })
    }

    pub fn open(self: &Arc<Self>, connection: u64) -> OpenAccount {
        let ended = Arc::new(SetOnce::new());
        let holding = Holding {
            connection,
            bytes: 0,
            is_stream: false,
            running_jobs: 0,
            last_progress: Instant::now(),
            ended: ended.clone(),
        };
        let mut ledger = lock(&self.ledger);
        let call = ledger.next_call;
        ledger.next_call += 1;
        ledger.calls.insert(call, holding);
        OpenAccount {
            account: Account {
                budget: self.clone(),
                call,
            },
            ended,
        }
    }
}

impl Ledger {
    /// What the call still holds is freed within a sentence's time, and no longer counts.
    fn close(&mut self, call: u64) -> Option<Holding> {
        let holding = self.calls.remove(&call)?;
        self.bytes -= holding.bytes;
        self.streams -= usize::from(holding.is_stream);
        Some(holding)
    }

    fn end(&mut self, call: u64, status: Status) {
        if let Some(holding) = self.close(call) {
            let _ = holding.ended.set(status);
        }
    }

    /// Frees `missing` bytes for a call that will hold `size`. If that is not possible, it ends no call.
    fn make_room(&mut self, needy: u64, size: usize, missing: usize) -> bool {
        let now = Instant::now();
        let is_stalled = |holding: &Holding| holding.has_been_idle_for(STALLED_AFTER, now);
        let others = self.calls.iter().filter(|(call, _)| **call != needy);
        let mut candidates: Vec<_> = others
            .filter(|(_, holding)| is_stalled(holding) || holding.bytes >= FAR_MORE * size)
            .collect();
        if candidates
            .iter()
            .map(|(_, holding)| holding.bytes)
            .sum::<usize>()
            < missing
        {
            return false;
        }
        // An idle stream has stalled too, but ending it frees next to nothing.
        candidates.sort_by_key(|(_, holding)| {
            Reverse((
                holding.bytes > SMALL_CALL_BYTES,
                is_stalled(holding),
                holding.bytes,
            ))
        });
        let candidates: Vec<u64> = candidates.into_iter().map(|(call, _)| *call).collect();
        let extra = self.calls.len().saturating_sub(MANY_CALLS) * EXTRA_BYTES_PER_CALL;
        let goal = self.bytes.saturating_sub(missing + extra);
        for call in candidates {
            if self.bytes <= goal {
                break;
            }
            self.end(call, memory_is_full());
        }
        true
    }

    /// The stream that should give way to a new one on `connection`, if any.
    fn spare_stream(&self, connection: u64) -> Option<u64> {
        let streams = || self.calls.iter().filter(|(_, holding)| holding.is_stream);
        let mut counts = HashMap::new();
        for (_, holding) in streams() {
            *counts.entry(holding.connection).or_insert(0) += 1;
        }
        let now = Instant::now();
        let too_many = counts.get(&connection).unwrap_or(&0) + FAR_MORE_STREAMS;
        streams()
            .filter(|(_, holding)| {
                holding.has_been_idle_for(STREAM_IDLE_AFTER, now)
                    || counts[&holding.connection] >= too_many
            })
            .min_by_key(|(_, holding)| {
                (Reverse(counts[&holding.connection]), holding.last_progress)
            })
            .map(|(call, _)| *call)
    }
}

fn memory_is_full() -> Status {
    Status::resource_exhausted(
        "the memory for calls is full; try again, send less at once, or raise --max-in-flight-mib",
    )
}

fn too_many_streams() -> Status {
    Status::resource_exhausted("too many streams are open; try again, or raise --max-streams")
}

/// Closes a call's account when it is dropped.
pub struct OpenAccount {
    pub account: Account,
    ended: Arc<SetOnce<Status>>,
}

impl OpenAccount {
    /// Waits until the call has to give way to another.
    pub async fn ended(&self) -> Status {
        self.ended.wait().await.clone()
    }
}

impl Drop for OpenAccount {
    fn drop(&mut self) {
        lock(&self.account.budget.ledger).close(self.account.call);
    }
}

/// What one call holds.
#[derive(Clone)]
pub struct Account {
    budget: Arc<Budget>,
    call: u64,
}

impl Account {
    pub fn empty_share(&self) -> Share {
        Share {
            account: self.clone(),
            bytes: 0,
        }
    }

    pub fn take(&self, bytes: usize) -> Result<Share, Status> {
        let mut share = self.empty_share();
        share.resize(bytes)?;
        Ok(share)
    }

    /// Counts this call against the limit on streams.
    pub fn become_stream(&self) -> Result<(), Status> {
        let mut ledger = lock(&self.budget.ledger);
        let connection = ledger
            .calls
            .get(&self.call)
            .ok_or_else(memory_is_full)?
            .connection;
        if ledger.streams >= self.budget.max_streams {
            let spare = ledger
                .spare_stream(connection)
                .ok_or_else(too_many_streams)?;
            ledger.end(spare, too_many_streams());
        }
        ledger.streams += 1;
        ledger
            .calls
            .entry(self.call)
            .and_modify(|holding| holding.is_stream = true);
        Ok(())
    }

    /// Whether a stream can afford to start on a request before its earlier replies have left.
    pub fn may_work_ahead(&self) -> bool {
        let ledger = lock(&self.budget.ledger);
        let held = ledger
            .calls
            .get(&self.call)
            .map_or(0, |holding| holding.bytes);
        ledger.bytes < self.budget.max_bytes / 2 && held < self.budget.max_bytes / 32
    }

    /// Keeps a call that is still receiving its request from counting as stalled.
    pub fn note_progress(&self) {
        self.update(|holding| holding.last_progress = Instant::now());
    }

    /// The call counts as neither stalled nor idle until the result is dropped.
    pub fn begin_job(&self) -> RunningJob<'_> {
        self.update(|holding| holding.running_jobs += 1);
        RunningJob(self)
    }

    fn update(&self, change: impl FnOnce(&mut Holding)) {
        lock(&self.budget.ledger)
            .calls
            .entry(self.call)
            .and_modify(change);
    }

    /// The call's size is judged with `still_to_come`, the bytes that it is known to need after these.
    fn grow(&self, more: usize, still_to_come: usize) -> Result<(), Status> {
        let mut ledger = lock(&self.budget.ledger);
        let size = ledger
            .calls
            .get(&self.call)
            .ok_or_else(memory_is_full)?
            .bytes
            + more
            + still_to_come;
        let limit = self.budget.max_bytes
            + if size <= SMALL_CALL_BYTES {
                SMALL_CALL_RESERVE
            } else {
                0
            };
        let missing = (ledger.bytes + more).saturating_sub(limit);
        if size > limit || (missing > 0 && !ledger.make_room(self.call, size, missing)) {
            return Err(memory_is_full());
        }
        ledger.bytes += more;
        ledger.calls.entry(self.call).and_modify(|holding| {
            holding.bytes += more;
            holding.last_progress = Instant::now();
        });
        drop(ledger);
        if missing > 0 {
            self.budget
                .ended_calls
                .raise("the memory for calls is full; ended a stalled or large call");
        }
        Ok(())
    }

    fn shrink(&self, less: usize) {
        let mut ledger = lock(&self.budget.ledger);
        if let Some(holding) = ledger.calls.get_mut(&self.call) {
            holding.bytes -= less;
            holding.last_progress = Instant::now();
            ledger.bytes -= less;
        }
    }
}

pub struct RunningJob<'a>(&'a Account);

impl Drop for RunningJob<'_> {
    fn drop(&mut self) {
        self.0.update(|holding| {
            holding.running_jobs -= 1;
            holding.last_progress = Instant::now();
        });
    }
}

/// Bytes of the budget. A share is kept beside the memory that it stands for, and dropped with it.
pub struct Share {
    account: Account,
    bytes: usize,
}

impl Share {
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn resize(&mut self, bytes: usize) -> Result<(), Status> {
        self.resize_towards(bytes, bytes)
    }

    /// For a share that will grow to `goal`, and so must not end other calls as a small one may.
    pub fn resize_towards(&mut self, bytes: usize, goal: usize) -> Result<(), Status> {
        if bytes > self.bytes {
            self.account.grow(bytes - self.bytes, goal - bytes)?;
        } else if bytes < self.bytes {
            self.account.shrink(self.bytes - bytes);
        }
        self.bytes = bytes;
        Ok(())
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        if self.bytes > 0 {
            self.account.shrink(self.bytes);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MIB: usize = 1 << 20;

    /// Sets the time for which every call has made no progress.
    fn set_idle_time(budget: &Budget, time: Duration) {
        lock(&budget.ledger)
            .calls
            .values_mut()
            .for_each(|holding| holding.last_progress = Instant::now() - time);
    }

    #[test]
    fn a_full_budget_refuses_an_equal_but_ends_a_far_larger_call() {
        let budget = Budget::new(100 * MIB, 0);
        let [large, equal, small] = [0, 1, 2].map(|connection| budget.open(connection));
        let _held = large.account.take(99 * MIB).unwrap();
        set_idle_time(&budget, Duration::ZERO);
        assert!(
            equal
                .account
                .empty_share()
                .resize_towards(2 * MIB, 50 * MIB)
                .is_err()
        );
        let _from_the_reserve = small.account.take(SMALL_CALL_BYTES).unwrap();
        assert!(!large.ended.initialized());
        let _more = small.account.take(2 * MIB).unwrap();
        assert!(large.ended.initialized() && large.account.take(1).is_err());
    }

    #[test]
    fn stalled_calls_give_way_largest_first_and_only_if_that_helps() {
        let budget = Budget::new(100 * MIB, 0);
        let [idle, stalled, needy] = [0, 1, 2].map(|connection| budget.open(connection));
        let held = [
            idle.account.take(100).unwrap(),
            stalled.account.take(60 * MIB).unwrap(),
        ];
        set_idle_time(&budget, STALLED_AFTER);
        assert!(needy.account.take(101 * MIB).is_err() && !stalled.ended.initialized());
        let share = needy.account.take(60 * MIB).unwrap();
        assert!(stalled.ended.initialized() && !idle.ended.initialized());
        drop(held);
        drop(share);
        assert_eq!(lock(&budget.ledger).bytes, 0);
    }

    #[test]
    fn a_call_at_work_is_neither_stalled_nor_idle() {
        let budget = Budget::new(100 * MIB, 1);
        let [busy, needy] = [0, 1].map(|connection| budget.open(connection));
        busy.account.become_stream().unwrap();
        let _held = busy.account.take(60 * MIB).unwrap();
        let job = busy.account.begin_job();
        set_idle_time(&budget, STREAM_IDLE_AFTER);
        assert!(needy.account.take(60 * MIB).is_err() && needy.account.become_stream().is_err());
        drop(job);
        set_idle_time(&budget, STREAM_IDLE_AFTER);
        assert!(needy.account.take(60 * MIB).is_ok() && busy.ended.initialized());
    }

    #[test]
    fn an_idle_stream_gives_way_at_the_limit() {
        let budget = Budget::new(MIB, 1);
        let [old, new] = [0, 1].map(|connection| budget.open(connection));
        old.account.become_stream().unwrap();
        assert!(new.account.become_stream().is_err());
        set_idle_time(&budget, STREAM_IDLE_AFTER);
        new.account.become_stream().unwrap();
        assert!(old.ended.initialized());
    }
}
