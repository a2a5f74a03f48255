//! The open connections of all ports: how many there may be, and which is evicted for a new one.

use super::listen::{Listener, Socket};
use super::lock;
use super::warning::Warning;
use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, SetOnce};
use tokio::time::{sleep, timeout};

/// A new connection has this long to make a call or to answer a ping.
pub const SILENCE_TIMEOUT: Duration = Duration::from_secs(5);
/// Connections have buffers, so they are limited too: to this many more than there may be streams.
const EXTRA_CONNECTIONS: usize = 3072;
/// This many file descriptors are kept free for the listeners and for the files of a reload.
const SPARE_DESCRIPTORS: usize = 24;
/// A new connection waits this long for a slot before it looks again for a connection to evict.
const SLOT_WAIT: Duration = Duration::from_millis(50);
/// The pause after a failure to accept starts at this length, and doubles with each failure.
const SHORTEST_PAUSE: Duration = Duration::from_millis(10);
const LONGEST_PAUSE: Duration = Duration::from_secs(1);

/// What a connection is doing. The variants are in the order of eviction.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum State {
    Silent,
    Idle,
    InCall,
}

impl State {
    /// For this long after its last activity, a connection is not evicted.
    fn grace_period(self) -> Duration {
        match self {
            Self::Silent => Duration::from_millis(250),
            Self::Idle => Duration::from_secs(1),
            Self::InCall => Duration::from_secs(10),
        }
    }
}

/// The connection with the lowest rank is the first to be evicted.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    state: State,
    last_active: Instant,
}

struct Activity {
    is_silent: bool,
    open_calls: usize,
    last_active: Instant,
}

/// The other end of one connection.
pub struct Peer {
    pub id: u64,
    activity: Mutex<Activity>,
    closed: SetOnce<()>,
}

impl Peer {
    fn new(id: u64) -> Self {
        let activity = Activity {
            is_silent: true,
            open_calls: 0,
            last_active: Instant::now(),
        };
        Self {
            id,
            activity: Mutex::new(activity),
            closed: SetOnce::new(),
        }
    }

    /// Whether it has neither made a call nor answered a ping yet.
    pub fn is_silent(&self) -> bool {
        lock(&self.activity).is_silent
    }

    pub fn note_activity(&self) {
        let mut activity = lock(&self.activity);
        activity.is_silent = false;
        activity.last_active = Instant::now();
    }

    /// Counts a call as open until the result is dropped.
    pub fn begin_call(&self) -> OpenCall<'_> {
        lock(&self.activity).open_calls += 1;
        self.note_activity();
        OpenCall { peer: self }
    }

    /// Tells the connection's task to end.
    pub fn close(&self) {
        let _ = self.closed.set(());
    }

    /// Waits until [`close`](Self::close) is called.
    pub async fn closed(&self) {
        self.closed.wait().await;
    }

    fn rank(&self) -> Rank {
        let activity = lock(&self.activity);
        let state = if activity.is_silent {
            State::Silent
        } else if activity.open_calls == 0 {
            State::Idle
        } else {
            State::InCall
        };
        Rank {
            state,
            last_active: activity.last_active,
        }
    }
}

pub struct OpenCall<'a> {
    peer: &'a Peer,
}

impl Drop for OpenCall<'_> {
    fn drop(&mut self) {
        let mut activity = lock(&self.peer.activity);
        activity.open_calls -= 1;
        activity.last_active = Instant::now();
    }
}

/// Counts a connection against the limit until it is dropped.
pub struct Slot {
    pub peer: Arc<Peer>,
    peers: Arc<Peers>,
    _permit: OwnedSemaphorePermit,
}

impl Slot {
    pub fn report_silence(&self) {
        self.peers.silent.raise("closed a silent connection");
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        lock(&self.peers.open).remove(&self.peer.id);
    }
}

pub struct Peers {
    open: Mutex<BTreeMap<u64, Arc<Peer>>>,
    free_slots: Arc<Semaphore>,
    next_id: AtomicU64,
    silent: Warning,
    full: Warning,
    failed_accept: Warning,
}

impl Peers {
    pub fn new(max_streams: usize) -> Arc<Self> {
        let mut slots = max_streams + EXTRA_CONNECTIONS;
        if let Some(descriptors) = descriptor_limit() {
            let spare = SPARE_DESCRIPTORS.min(descriptors / 2);
            slots = slots.min(descriptors - spare);
        }
        Arc::new(Self {
            open: Mutex::default(),
            free_slots: Arc::new(Semaphore::new(slots)),
            next_id: AtomicU64::new(0),
            silent: Warning::default(),
            full: Warning::default(),
            failed_accept: Warning::default(),
        })
    }

    pub fn is_empty(&self) -> bool {
        lock(&self.open).is_empty()
    }

    pub fn close_all(&self) {
        for peer in lock(&self.open).values() {
            peer.close();
        }
    }

    /// Accepts connections for ever, and has `serve` run each in a task of its own.
    pub async fn accept<F>(self: Arc<Self>, listener: Listener, serve: impl Fn(Socket, Slot) -> F)
    where
        F: Future<Output = ()> + Send + 'static,
    {
        let mut pause = SHORTEST_PAUSE;
        loop {
            match listener.accept().await {
                Ok(socket) => {
                    pause = SHORTEST_PAUSE;
                    let slot = self.take_slot().await;
                    tokio::spawn(serve(socket, slot));
                }
                // The client has left before it was accepted, which Windows reports as a reset.
                Err(error)
                    if matches!(
                        error.kind(),
                        ErrorKind::ConnectionAborted | ErrorKind::ConnectionReset
                    ) => {}
                Err(error) => {
                    self.failed_accept
                        .raise(format_args!("cannot accept a connection: {error}"));
                    // The usual cause is a lack of file descriptors.
                    self.evict_one();
                    sleep(pause).await;
                    pause = (2 * pause).min(LONGEST_PAUSE);
                }
            }
        }
    }

    async fn take_slot(self: &Arc<Self>) -> Slot {
        let permit = self.acquire_permit().await;
        let peer = Arc::new(Peer::new(self.next_id.fetch_add(1, Relaxed)));
        lock(&self.open).insert(peer.id, peer.clone());
        Slot {
            peer,
            peers: self.clone(),
            _permit: permit,
        }
    }

    async fn acquire_permit(&self) -> OwnedSemaphorePermit {
        loop {
            if self.free_slots.available_permits() == 0 {
                self.full
                    .raise("too many connections are open; silent and idle ones are closed");
                self.evict_one();
            }
            let acquiring = self.free_slots.clone().acquire_owned();
            if let Ok(Ok(permit)) = timeout(SLOT_WAIT, acquiring).await {
                return permit;
            }
        }
    }

    /// Closes the connection with the lowest rank, unless that is still in its grace period.
    ///
    /// No other is closed in its place, since a real client must outlast any silent connection.
    fn evict_one(&self) {
        let open = lock(&self.open);
        let Some(peer) = open.values().min_by_key(|peer| peer.rank()) else {
            return;
        };
        let rank = peer.rank();
        if rank.last_active.elapsed() >= rank.state.grace_period() {
            peer.close();
        }
    }
}

/// How many files and sockets the process may have open, if there is a limit.
#[cfg(unix)]
fn descriptor_limit() -> Option<usize> {
    use rustix::process::{Resource, getrlimit};
    getrlimit(Resource::Nofile).current?.try_into().ok()
}

#[cfg(not(unix))]
fn descriptor_limit() -> Option<usize> {
    None
}
