//! The open connections of all ports: how many there may be, and which one gives way to a new one.

use super::listen::{Listener, Socket};
use super::lock;
use super::log::Warning;
use rustix::process::{Resource, getrlimit};
use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, SetOnce};
use tokio::time::{sleep, timeout};

/// How long a new connection has to show that a client is behind it.
pub const GREETING_TIME: Duration = Duration::from_secs(5);
/// Besides one for each stream. Every connection has buffers, so their number needs a limit of its own.
const MORE_CONNECTIONS: usize = 3072;
/// These are kept from connections, for the listeners and for the files of a reload.
const SPARE_DESCRIPTORS: usize = 24;
/// A new connection waits this long for a seat before it looks again for one to close.
const SEAT_WAIT: Duration = Duration::from_millis(50);
/// These are the pauses after a failure to accept.
const SHORTEST_PAUSE: Duration = Duration::from_millis(10);
const LONGEST_PAUSE: Duration = Duration::from_secs(1);

/// In the order in which connections give way.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Standing {
    Silent,
    Idle,
    InCall,
}

impl Standing {
    /// How long after its last activity a connection may be closed to make room.
    fn grace(self) -> Duration {
        match self {
            Self::Silent => Duration::from_millis(250),
            Self::Idle => Duration::from_secs(1),
            Self::InCall => Duration::from_secs(10),
        }
    }
}

struct Activity {
    has_greeted: bool,
    open_calls: usize,
    last: Instant,
}

/// The other end of one connection.
pub struct Peer {
    pub id: u64,
    activity: Mutex<Activity>,
    closed: SetOnce<()>,
}

impl Peer {
    pub fn has_greeted(&self) -> bool {
        lock(&self.activity).has_greeted
    }

    pub fn note_activity(&self) {
        let mut activity = lock(&self.activity);
        activity.has_greeted = true;
        activity.last = Instant::now();
    }

    pub fn begin_call(&self) -> OpenCall<'_> {
        lock(&self.activity).open_calls += 1;
        self.note_activity();
        OpenCall(self)
    }

    /// Tells the connection's task to end.
    pub fn close(&self) {
        let _ = self.closed.set(());
    }

    pub async fn closed(&self) {
        self.closed.wait().await;
    }

    /// With the time of its last activity.
    fn standing(&self) -> (Standing, Instant) {
        let activity = lock(&self.activity);
        let standing = match *activity {
            Activity {
                has_greeted: false, ..
            } => Standing::Silent,
            Activity { open_calls: 0, .. } => Standing::Idle,
            _ => Standing::InCall,
        };
        (standing, activity.last)
    }
}

pub struct OpenCall<'a>(&'a Peer);

impl Drop for OpenCall<'_> {
    fn drop(&mut self) {
        let mut activity = lock(&self.0.activity);
        activity.open_calls -= 1;
        activity.last = Instant::now();
    }
}

/// A connection's place among the open ones, which it gives up when this is dropped.
pub struct Seat {
    pub peer: Arc<Peer>,
    peers: Arc<Peers>,
    _permit: OwnedSemaphorePermit,
}

impl Seat {
    pub fn report_silence(&self) {
        self.peers.silent.raise("closed a silent connection");
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        lock(&self.peers.open).remove(&self.peer.id);
    }
}

pub struct Peers {
    open: Mutex<BTreeMap<u64, Arc<Peer>>>,
    seats: Arc<Semaphore>,
    next_id: AtomicU64,
    silent: Warning,
    full: Warning,
    failed_accept: Warning,
}

impl Peers {
    pub fn new(max_streams: usize) -> Arc<Self> {
        let descriptors = getrlimit(Resource::Nofile)
            .current
            .map_or(usize::MAX, |limit| limit as usize);
        let usable = descriptors - SPARE_DESCRIPTORS.min(descriptors / 2);
        Arc::new(Self {
            open: Mutex::default(),
            seats: Semaphore::new(usable.min(max_streams + MORE_CONNECTIONS)).into(),
            next_id: 0.into(),
            silent: Warning::default(),
            full: Warning::default(),
            failed_accept: Warning::default(),
        })
    }

    pub fn is_empty(&self) -> bool {
        lock(&self.open).is_empty()
    }

    /// Accepts connections for ever, and has `serve` run each in a task of its own.
    pub async fn accept<F>(self: Arc<Self>, listener: Listener, serve: impl Fn(Socket, Seat) -> F)
    where
        F: Future<Output = ()> + Send + 'static,
    {
        let mut pause = SHORTEST_PAUSE;
        loop {
            match listener.accept().await {
                Ok(socket) => {
                    pause = SHORTEST_PAUSE;
                    let seat = self.seat().await;
                    tokio::spawn(serve(socket, seat));
                }
                Err(error) if error.kind() == ErrorKind::ConnectionAborted => {}
                Err(error) => {
                    self.failed_accept
                        .raise(format_args!("cannot accept a connection: {error}"));
                    self.close_least_used();
                    sleep(pause).await;
                    pause = (2 * pause).min(LONGEST_PAUSE);
                }
            }
        }
    }

    async fn seat(self: &Arc<Self>) -> Seat {
        let permit = loop {
            if self.seats.available_permits() == 0 {
                self.full
                    .raise("too many connections are open; silent and idle ones are closed");
                self.close_least_used();
            }
            if let Ok(Ok(permit)) = timeout(SEAT_WAIT, self.seats.clone().acquire_owned()).await {
                break permit;
            }
        };
        let peer = Arc::new(Peer {
            id: self.next_id.fetch_add(1, Relaxed),
            activity: Mutex::new(Activity {
                has_greeted: false,
                open_calls: 0,
                last: Instant::now(),
            }),
            closed: SetOnce::new(),
        });
        lock(&self.open).insert(peer.id, peer.clone());
        Seat {
            peer,
            peers: self.clone(),
            _permit: permit,
        }
    }

    /// Closes the connection that is first to give way, once its grace has run out. No other goes in its stead,
    /// since a real client must outlast any silent connection.
    fn close_least_used(&self) {
        if let Some(peer) = lock(&self.open).values().min_by_key(|peer| peer.standing()) {
            let (standing, last_active) = peer.standing();
            if last_active.elapsed() >= standing.grace() {
                peer.close();
            }
        }
    }
}
