//! One gRPC connection: its handshakes, its pings, and a task for each of its calls.

use super::grpc::CONNECTION_WINDOW;
use super::listen::Socket;
use super::peers::{Peer, SILENCE_TIMEOUT, Slot};
use super::router::Router;
use super::warning::Warning;
use bytes::Bytes;
use h2::server::{Connection, SendResponse};
use h2::{Ping, PingPong, RecvStream};
use hyper::Request;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;
use tokio::sync::SetOnce;
use tokio::time::{sleep, timeout};
use tokio_rustls::TlsAcceptor;

/// The time between pings, and also the time that a client has to answer one.
const KEEP_ALIVE: Duration = Duration::from_secs(60);
/// This window is enough to keep a stream busy, and small enough for hundreds of streams.
const STREAM_WINDOW: u32 = 64 << 10;
/// HTTP/2's default of 16 kB slows a bulk stream by a fifth, and more than this only costs memory.
const FRAME_BYTES: u32 = 64 << 10;
const MAX_HEADER_BYTES: u32 = 16 << 10;
/// A connection is closed once it has broken the protocol on this many streams.
const MAX_PROTOCOL_ERRORS: usize = 1024;
/// HTTP/2 allows this many streams past the daemon's own limit. A stream too many then gets an
/// error from the daemon, where at HTTP/2's limit it would wait in its client.
const EXTRA_STREAMS: u32 = 256;

/// All that connections share.
pub struct Server {
    pub router: Router,
    pub max_streams: u16,
    tls: Option<TlsAcceptor>,
    failed_tls: Warning,
    closing: SetOnce<()>,
}

impl Server {
    pub fn new(router: Router, tls: Option<TlsAcceptor>, max_streams: u16) -> Arc<Self> {
        Arc::new(Self {
            router,
            max_streams,
            tls,
            failed_tls: Warning::default(),
            closing: SetOnce::new(),
        })
    }

    /// Has every connection send GOAWAY, and close once its calls have ended.
    pub fn close_gracefully(&self) {
        let _ = self.closing.set(());
    }

    pub async fn serve(self: Arc<Self>, socket: Socket, slot: Slot) {
        let stays_silent = async {
            sleep(SILENCE_TIMEOUT).await;
            slot.peer.is_silent()
        };
        tokio::select! {
            biased;
            () = slot.peer.closed() => {}
            true = stays_silent => slot.report_silence(),
            () = self.answer_calls(socket, &slot.peer) => {}
        }
    }

    /// Returns when the connection ends. A failure is not logged, since it concerns one client.
    async fn answer_calls(self: &Arc<Self>, socket: Socket, peer: &Arc<Peer>) {
        let Some(mut connection) = self.handshake(socket).await else {
            return;
        };
        let Some(pings) = connection.ping_pong() else {
            return;
        };
        let mut pinging = pin!(ping_until_unanswered(pings, peer));
        let mut closing = pin!(self.closing.wait());
        let mut is_closing = false;
        loop {
            tokio::select! {
                biased;
                () = &mut pinging => return,
                _ = &mut closing, if !is_closing => {
                    is_closing = true;
                    connection.graceful_shutdown();
                }
                call = connection.accept() => match call {
                    Some(Ok((request, response))) => self.spawn_call(request, response, peer),
                    Some(Err(_)) | None => return,
                }
            }
        }
    }

    async fn handshake(&self, socket: Socket) -> Option<Connection<Socket, Bytes>> {
        let socket = self.accept_tls(socket).await?;
        let handshake = h2::server::Builder::new()
            .initial_window_size(STREAM_WINDOW)
            .initial_connection_window_size(CONNECTION_WINDOW)
            .max_frame_size(FRAME_BYTES)
            .max_header_list_size(MAX_HEADER_BYTES)
            .max_local_error_reset_streams(Some(MAX_PROTOCOL_ERRORS))
            .max_concurrent_streams(u32::from(self.max_streams) + EXTRA_STREAMS)
            .handshake(socket);
        handshake.await.ok()
    }

    /// Wraps the socket in TLS, if the daemon has a certificate.
    async fn accept_tls(&self, socket: Socket) -> Option<Socket> {
        let Some(tls) = &self.tls else {
            return Some(socket);
        };
        match tls.accept(socket).await {
            Ok(socket) => Some(Box::new(socket)),
            Err(error) => {
                self.failed_tls
                    .raise(format_args!("a TLS handshake failed: {error}"));
                None
            }
        }
    }

    fn spawn_call(
        self: &Arc<Self>,
        request: Request<RecvStream>,
        response: SendResponse<Bytes>,
        peer: &Arc<Peer>,
    ) {
        let server = self.clone();
        let peer = peer.clone();
        tokio::spawn(async move { server.router.answer(request, response, &peer).await });
    }
}

async fn ping_until_unanswered(mut pings: PingPong, peer: &Peer) {
    while let Ok(Ok(_)) = timeout(KEEP_ALIVE, pings.ping(Ping::opaque())).await {
        // The first answer shows that this is a real client, even if it has no call to make yet.
        // Later ones do not count as activity, or no connection would ever look idle.
        if peer.is_silent() {
            peer.note_activity();
        }
        sleep(KEEP_ALIVE).await;
    }
}
