//! Peers that say nothing or break the protocol, and clients that use its less common parts.

use super::in_time;
use super::raw::{RawClient, framed};
use crate::daemon::{folder, make_identity};
use crate::support::daemon::{Daemon, replies_to, reply_to, request};
use bytes::BufMut;
use prost::Message;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::task::JoinSet;
use tokio_stream::iter;
use tonic::Code;
use tonic::codec::CompressionEncoding::Gzip;
use tonic_health::pb::{HealthCheckRequest, health_client::HealthClient};
use wordkin::server::proto::ReloadRequest;

// These are from HTTP/2: a client's first bytes, three frame types, a flag and an error code.
const PREFACE: &[u8] = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n";
const HEADERS: u8 = 1;
const SETTINGS: u8 = 4;
const GOAWAY: u8 = 7;
const END_HEADERS: u8 = 4;
const ENHANCE_YOUR_CALM: u32 = 11;
/// A frame begins with its length, in this many bytes.
const LENGTH_BYTES: usize = 3;

fn frame(kind: u8, flags: u8, stream: u32, payload: &[u8]) -> Vec<u8> {
    let mut frame = Vec::new();
    frame.put_uint(payload.len() as u64, LENGTH_BYTES);
    frame.put_u8(kind);
    frame.put_u8(flags);
    frame.put_u32(stream);
    frame.put_slice(payload);
    frame
}

/// All that a client has to send before its first call.
fn handshake() -> Vec<u8> {
    [PREFACE, &frame(SETTINGS, 0, 0, &[])].concat()
}

/// What peers send before they fall silent, from nothing to a whole handshake.
fn beginnings() -> [Vec<u8>; 4] {
    [
        Vec::new(),
        PREFACE[..9].to_vec(),
        PREFACE.to_vec(),
        handshake(),
    ]
}

/// Sends these bytes and no more. Returns when the daemon hangs up.
async fn say_only(mut socket: impl AsyncRead + AsyncWrite + Unpin, bytes: Vec<u8>) {
    socket.write_all(&bytes).await.unwrap();
    let _ = socket.read_to_end(&mut Vec::new()).await;
}

#[tokio::test]
async fn silent_peers_are_dropped_on_every_port_and_an_idle_client_is_not() {
    let folder = folder();
    let mut plain = Daemon::start(&folder, "--metrics 127.0.0.1:0");
    let tls = Daemon::start(&folder, &make_identity(&folder, "server"));
    let before_its_first_call = RawClient::connect(&plain.address).await;
    let between_calls = RawClient::connect(&plain.address).await;
    assert_eq!(between_calls.describe().await, Code::Ok);

    let mut silent = JoinSet::new();
    let mut add_peer = async |address: &str, bytes: &[u8]| {
        let socket = TcpStream::connect(address).await.unwrap();
        silent.spawn(say_only(socket, bytes.to_vec()));
    };
    for bytes in beginnings() {
        add_peer(&plain.address, &bytes).await;
    }
    let start_of_a_tls_record = b"\x16\x03\x01";
    add_peer(&tls.address, b"").await;
    add_peer(&tls.address, start_of_a_tls_record).await;
    add_peer(plain.metrics_address(), b"").await;
    add_peer(plain.metrics_address(), b"GET").await;
    in_time(silent.join_all()).await;

    assert_eq!(before_its_first_call.describe().await, Code::Ok);
    assert_eq!(between_calls.describe().await, Code::Ok);
    plain.request_stop();
    plain.wait_for("draining");
    // Six peers were dropped, and the rate limit has kept some of them out of the log.
    let messages = plain.log.iter().map(|entry| &entry["message"]);
    let warnings = messages.filter(|&message| message == "closed a silent connection");
    assert!((1..6).contains(&warnings.count()), "{:?}", plain.log);
}

#[cfg(unix)]
#[tokio::test]
async fn silent_peers_are_dropped_on_a_unix_socket() {
    let folder = folder();
    let _daemon = Daemon::start(&folder, "--listen unix:w.sock");
    let mut silent = JoinSet::new();
    for bytes in beginnings() {
        let socket = tokio::net::UnixStream::connect(folder.path("w.sock")).await;
        silent.spawn(say_only(socket.unwrap(), bytes));
    }
    in_time(silent.join_all()).await;
}

#[tokio::test]
async fn a_peer_that_keeps_breaking_the_protocol_is_disconnected() {
    let daemon = Daemon::start(&folder(), "");
    let mut socket = TcpStream::connect(&daemon.address).await.unwrap();
    socket.write_all(&handshake()).await.unwrap();
    // These headers have a path and no method, so the daemon resets each stream.
    let malformed = |stream: u32| frame(HEADERS, END_HEADERS, 2 * stream + 1, &[0x84]);
    let frames: Vec<u8> = (0..1100).flat_map(malformed).collect();
    socket.write_all(&frames).await.unwrap();
    let mut received = Vec::new();
    let _ = in_time(socket.read_to_end(&mut received)).await;

    let header = &frame(GOAWAY, 0, 0, &[])[LENGTH_BYTES..];
    let found = received
        .windows(header.len())
        .rposition(|bytes| bytes == header);
    let payload = &received[found.unwrap() + header.len()..];
    // The error code follows the number of the last stream.
    assert_eq!(payload[4..8], ENHANCE_YOUR_CALM.to_be_bytes());
}

#[tokio::test]
async fn the_scheme_of_a_token_may_be_in_any_case_and_the_token_may_not() {
    let folder = folder();
    let daemon = Daemon::start(folder.write("token", "secret"), "--token-file token");
    let client = RawClient::connect(&daemon.address).await;
    let code_with = async |header| {
        let headers = [("authorization", header)];
        client.call("Describe", &headers, &[]).await.code()
    };
    for header in ["Bearer secret", "bearer secret", "BEARER  secret"] {
        assert_eq!(code_with(header).await, Code::Ok, "{header}");
    }
    for header in [
        "bearer SECRET",
        "bearersecret",
        "secret",
        "Basic secret",
        "Bearer",
    ] {
        assert_eq!(code_with(header).await, Code::Unauthenticated, "{header}");
    }
    let health = client.call("/grpc.health.v1.Health/Check", &[], &[]).await;
    assert_eq!(health.code(), Code::Ok);
}

#[tokio::test]
async fn gzip_requests_get_the_same_replies() {
    let folder = folder();
    let daemon = Daemon::start(&folder, "");
    let mut plain = daemon.client().await;
    let mut gzip = daemon.client().await.send_compressed(Gzip);
    for asked in [request(["gau"]), request(vec!["gau gaur"; 50_000])] {
        let expected = reply_to(plain.annotate(asked.clone())).await;
        let unary = reply_to(gzip.annotate(asked.clone())).await;
        assert!(unary == expected);
        let streamed = replies_to(gzip.annotate_stream(iter([asked.clone(), asked]))).await;
        assert!(streamed == [expected.clone(), expected]);
    }
    gzip.reload(ReloadRequest {}).await.unwrap();
    let mut health = HealthClient::new(daemon.channel().await).send_compressed(Gzip);
    health.check(HealthCheckRequest::default()).await.unwrap();
}

#[tokio::test]
async fn malformed_calls_get_a_status() {
    let daemon = Daemon::start(&folder(), "");
    let client = RawClient::connect(&daemon.address).await;
    let good = request(["gau"]).encode_to_vec();
    let code_if_labelled = async |encoding| {
        let headers = [("grpc-encoding", encoding)];
        client.call("Annotate", &headers, &good).await.code()
    };
    assert_eq!(code_if_labelled("gzip").await, Code::Internal);
    assert_eq!(code_if_labelled("snappy").await, Code::Unimplemented);
    let unknown_method = client.call("Nothing", &[], &good).await;
    assert_eq!(unknown_method.code(), Code::Unimplemented);
    let not_utf8 = client.call("AnnotateText", &[], b"\x1a\x01\xff").await;
    assert_eq!(not_utf8.code(), Code::InvalidArgument);

    // These are no request, part of a prefix, part of a message, and one request too many.
    let whole = framed(&good);
    let twice = whole.repeat(2).into();
    for bytes in [whole.slice(..0), whole.slice(..3), whole.slice(..7), twice] {
        let mut call = client.open("Annotate", &[]).await;
        call.send(bytes).await;
        call.end();
        assert_eq!(call.status().await.code(), Code::Internal);
    }
}
