//! The budget for all that calls hold: arriving requests, queued and running work, unread replies.
//!
//! A budget that only refused could be filled by one client and then kept from all others. So when
//! it is full, it evicts calls that have stalled, or that hold far more than the one in need.

mod ledger;

use super::lock;
use super::warning::Warning;
use ledger::{CallId, Growth, Ledger};
use std::sync::{Arc, Mutex, MutexGuard};
use tokio::sync::SetOnce;
use tonic::Status;

pub struct Budget {
    ledger: Mutex<Ledger>,
    evictions: Warning,
}

impl Budget {
    pub fn new(max_bytes: usize, max_streams: usize) -> Arc<Self> {
        Arc::new(Self {
            ledger: Mutex::new(Ledger::new(max_bytes, max_streams)),
            evictions: Warning::default(),
        })
    }

    /// Opens an account for a new call on this connection.
    pub fn open(self: &Arc<Self>, connection: u64) -> OpenAccount {
        let eviction = Arc::new(SetOnce::new());
        let call = lock(&self.ledger).open(connection, eviction.clone());
        let account = Account {
            budget: self.clone(),
            call,
        };
        OpenAccount { account, eviction }
    }
}

/// Closes a call's account when it is dropped.
pub struct OpenAccount {
    pub account: Account,
    eviction: Arc<SetOnce<Status>>,
}

impl OpenAccount {
    /// Waits until the call is evicted, and returns the status that it should end with.
    pub async fn evicted(&self) -> Status {
        self.eviction.wait().await.clone()
    }
}

impl Drop for OpenAccount {
    fn drop(&mut self) {
        self.account.ledger().close(self.account.call);
    }
}

/// One call's access to the budget.
#[derive(Clone)]
pub struct Account {
    budget: Arc<Budget>,
    call: CallId,
}

impl Account {
    pub fn empty_charge(&self) -> Charge {
        Charge {
            account: self.clone(),
            bytes: 0,
        }
    }

    pub fn charge(&self, bytes: usize) -> Result<Charge, Status> {
        let mut charge = self.empty_charge();
        charge.resize(bytes)?;
        Ok(charge)
    }

    /// Counts this call against the limit on streams.
    pub fn become_stream(&self) -> Result<(), Status> {
        self.ledger().become_stream(self.call)
    }

    /// Whether a stream can afford to start on a request before its earlier replies have left.
    pub fn may_work_ahead(&self) -> bool {
        self.ledger().has_plenty_for(self.call)
    }

    /// Keeps a call that is still receiving its request from counting as stalled.
    pub fn note_progress(&self) {
        self.ledger().note_progress(self.call);
    }

    /// The call counts as neither stalled nor idle until the result is dropped.
    pub fn begin_job(&self) -> RunningJob<'_> {
        self.ledger().begin_job(self.call);
        RunningJob { account: self }
    }

    fn grow(&self, more: usize, still_to_come: usize) -> Result<(), Status> {
        let growth = self.ledger().grow(self.call, more, still_to_come)?;
        if growth == Growth::ByEviction {
            let message = "the memory for calls is full; ended a stalled or large call";
            self.budget.evictions.raise(message);
        }
        Ok(())
    }

    fn shrink(&self, less: usize) {
        self.ledger().shrink(self.call, less);
    }

    fn ledger(&self) -> MutexGuard<'_, Ledger> {
        lock(&self.budget.ledger)
    }
}

pub struct RunningJob<'a> {
    account: &'a Account,
}

impl Drop for RunningJob<'_> {
    fn drop(&mut self) {
        self.account.ledger().end_job(self.account.call);
    }
}

/// Bytes that count against the budget. A charge is kept beside its memory, and dropped with it.
pub struct Charge {
    account: Account,
    bytes: usize,
}

impl Charge {
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn resize(&mut self, bytes: usize) -> Result<(), Status> {
        self.resize_towards(bytes, bytes)
    }

    /// Resizes a charge that is known to grow to `final_bytes` later.
    ///
    /// The call is judged by that size, so a large request cannot evict others as if it were small.
    pub fn resize_towards(&mut self, bytes: usize, final_bytes: usize) -> Result<(), Status> {
        if bytes > self.bytes {
            self.account.grow(bytes - self.bytes, final_bytes - bytes)?;
        } else if bytes < self.bytes {
            self.account.shrink(self.bytes - bytes);
        }
        self.bytes = bytes;
        Ok(())
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        if self.bytes > 0 {
            self.account.shrink(self.bytes);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::ledger::{SMALL_CALL_BYTES, STALLED_AFTER, STREAM_IDLE_AFTER};
    use super::*;
    use std::time::Duration;

    const MIB: usize = 1 << 20;

    fn set_idle_time(budget: &Budget, time: Duration) {
        lock(&budget.ledger).set_idle_time(time);
    }

    fn is_evicted(call: &OpenAccount) -> bool {
        call.eviction.initialized()
    }

    #[test]
    fn a_full_budget_refuses_an_equal_but_evicts_a_far_larger_call() {
        let budget = Budget::new(100 * MIB, 0);
        let large = budget.open(0);
        let equal = budget.open(1);
        let small = budget.open(2);
        let _held = large.account.charge(99 * MIB).unwrap();
        set_idle_time(&budget, Duration::ZERO);
        let mut growing = equal.account.empty_charge();
        assert!(growing.resize_towards(2 * MIB, 50 * MIB).is_err());
        let _from_the_reserve = small.account.charge(SMALL_CALL_BYTES).unwrap();
        assert!(!is_evicted(&large));
        let _more = small.account.charge(2 * MIB).unwrap();
        assert!(is_evicted(&large));
        assert!(large.account.charge(1).is_err());
    }

    #[test]
    fn stalled_calls_are_evicted_largest_first_and_only_if_that_helps() {
        let budget = Budget::new(100 * MIB, 0);
        let idle = budget.open(0);
        let stalled = budget.open(1);
        let new = budget.open(2);
        let idle_charge = idle.account.charge(100).unwrap();
        let stalled_charge = stalled.account.charge(60 * MIB).unwrap();
        set_idle_time(&budget, STALLED_AFTER);
        assert!(new.account.charge(101 * MIB).is_err());
        assert!(!is_evicted(&stalled));
        let new_charge = new.account.charge(60 * MIB).unwrap();
        assert!(is_evicted(&stalled));
        assert!(!is_evicted(&idle));
        drop(idle_charge);
        drop(stalled_charge);
        drop(new_charge);
        assert_eq!(lock(&budget.ledger).bytes(), 0);
    }

    #[test]
    fn a_call_at_work_is_neither_stalled_nor_idle() {
        let budget = Budget::new(100 * MIB, 1);
        let busy = budget.open(0);
        let new = budget.open(1);
        busy.account.become_stream().unwrap();
        let _held = busy.account.charge(60 * MIB).unwrap();
        let job = busy.account.begin_job();
        set_idle_time(&budget, STREAM_IDLE_AFTER);
        assert!(new.account.charge(60 * MIB).is_err());
        assert!(new.account.become_stream().is_err());
        drop(job);
        set_idle_time(&budget, STREAM_IDLE_AFTER);
        assert!(new.account.charge(60 * MIB).is_ok());
        assert!(is_evicted(&busy));
    }

    #[test]
    fn an_idle_stream_is_evicted_at_the_limit() {
        let budget = Budget::new(MIB, 1);
        let old = budget.open(0);
        let new = budget.open(1);
        old.account.become_stream().unwrap();
        assert!(new.account.become_stream().is_err());
        set_idle_time(&budget, STREAM_IDLE_AFTER);
        new.account.become_stream().unwrap();
        assert!(is_evicted(&old));
    }
}
