//! One gRPC connection: its handshakes, its pings, and a task for each of its calls.

use super::CONNECTION_WINDOW;
use super::call::Calls;
use super::listen::Socket;
use super::log::Warning;
use super::peers::{GREETING_TIME, Peer, Seat};
use bytes::Bytes;
use h2::{Ping, PingPong, server::Connection};
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;
use tokio::sync::SetOnce;
use tokio::time::{sleep, timeout};
use tokio_rustls::TlsAcceptor;

const KEEP_ALIVE: Duration = Duration::from_secs(60);
/// What a stream may have in transit: enough to keep it busy, and little enough for hundreds of them.
const STREAM_WINDOW: u32 = 64 << 10;
/// HTTP/2's default of 16 kB costs a fifth of the speed of a bulk stream, and more than this only costs
/// memory.
const FRAME_BYTES: u32 = 64 << 10;
const MAX_HEADER_BYTES: u32 = 16 << 10;
/// A connection is closed once it has broken the protocol on this many streams.
const MAX_PROTOCOL_ERRORS: usize = 1024;

/// All that connections share.
pub struct Server {
    pub calls: Calls,
    pub tls: Option<TlsAcceptor>,
    pub failed_tls: Warning,
    pub max_streams: u32,
    /// It is set after the drain, and asks every client to leave.
    pub closing: SetOnce<()>,
}

impl Server {
    pub async fn serve(self: Arc<Self>, socket: Socket, seat: Seat) {
        let stays_silent = async {
            sleep(GREETING_TIME).await;
            !seat.peer.has_greeted()
        };
        tokio::select! {
            biased;
            () = seat.peer.closed() => {}
            true = stays_silent => seat.report_silence(),
            _ = self.answer_calls(socket, &seat.peer) => {}
        }
    }

    async fn handshake(&self, mut socket: Socket) -> Option<Connection<Socket, Bytes>> {
        if let Some(tls) = &self.tls {
            let warn = |error: &_| {
                self.failed_tls
                    .raise(format_args!("a TLS handshake failed: {error}"))
            };
            socket = Box::new(tls.accept(socket).await.inspect_err(warn).ok()?);
        }
        let handshake = h2::server::Builder::new()
            .initial_window_size(STREAM_WINDOW)
            .initial_connection_window_size(CONNECTION_WINDOW)
            .max_frame_size(FRAME_BYTES)
            .max_header_list_size(MAX_HEADER_BYTES)
            .max_local_error_reset_streams(Some(MAX_PROTOCOL_ERRORS))
            // Above our own limit, so that a stream too many is refused and not left waiting.
            .max_concurrent_streams(self.max_streams + 256)
            .handshake(socket);
        handshake.await.ok()
    }

    /// A connection's failure is its client's business, so no reason is returned.
    async fn answer_calls(self: &Arc<Self>, socket: Socket, peer: &Arc<Peer>) -> Option<()> {
        let mut connection = self.handshake(socket).await?;
        let mut pinging = pin!(ping_until_unanswered(connection.ping_pong()?, peer));
        let mut closing = pin!(self.closing.wait());
        let mut is_closing = false;
        loop {
            tokio::select! {
                biased;
                () = &mut pinging => return None,
                _ = &mut closing, if !is_closing => {
                    is_closing = true;
                    connection.graceful_shutdown();
                }
                call = connection.accept() => {
                    let (request, response) = call?.ok()?;
                    let server = self.clone();
                    let peer = peer.clone();
                    tokio::spawn(async move { server.calls.answer(request, response, &peer).await });
                }
            }
        }
    }
}

/// The first answer tells a client that has no call to make yet from a peer that only sent the preface.
async fn ping_until_unanswered(mut pings: PingPong, peer: &Peer) {
    while let Ok(Ok(_)) = timeout(KEEP_ALIVE, pings.ping(Ping::opaque())).await {
        if !peer.has_greeted() {
            peer.note_activity();
        }
        sleep(KEEP_ALIVE).await;
    }
}
