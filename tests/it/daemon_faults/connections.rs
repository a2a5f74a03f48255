//! Peers that say nothing or break the protocol, and clients that use its less common parts.

use super::in_time;
use super::raw::RawClient;
use crate::daemon::folder;
use crate::support::daemon::{Daemon, request};
use prost::Message;
use rustix::process::Signal;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::net::{TcpStream, UnixStream};
use tokio::task::JoinSet;
use tokio_stream::{StreamExt, iter};
use tonic::Code;
use tonic::codec::CompressionEncoding::Gzip;
use tonic_health::pb::{HealthCheckRequest, health_client::HealthClient};
use wordkin::server::proto::ReloadRequest;

const PREFACE: &[u8] = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n";
const HEADERS: u8 = 1;
const SETTINGS: u8 = 4;
const END_HEADERS: u8 = 4;

fn frame(kind: u8, flags: u8, stream: u32, payload: &[u8]) -> Vec<u8> {
    [
        &(payload.len() as u32).to_be_bytes()[1..],
        &[kind, flags],
        &stream.to_be_bytes(),
        payload,
    ]
    .concat()
}

/// Sends these bytes and no more. Returns when the daemon hangs up.
async fn say_only(mut socket: impl AsyncRead + AsyncWrite + Unpin, bytes: Vec<u8>) {
    socket.write_all(&bytes).await.unwrap();
    let _ = socket.read_to_end(&mut Vec::new()).await;
}

#[tokio::test]
async fn silent_peers_are_dropped_on_every_port_and_an_idle_client_is_not() {
    let folder = folder();
    let made = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    folder
        .write("pem", made.cert.pem())
        .write("key", made.signing_key.serialize_pem());
    let mut plain = Daemon::start(&folder, "--metrics 127.0.0.1:0");
    let tls = Daemon::start(&folder, "--tls-cert pem --tls-key key");
    let _unix = Daemon::start(&folder, "--listen unix:w.sock");
    let before_its_first_call = RawClient::connect(&plain.address).await;
    let between_calls = RawClient::connect(&plain.address).await;
    assert_eq!(
        between_calls.call("Describe", &[], &[]).await.code(),
        Code::Ok
    );

    let mut silent = JoinSet::new();
    let with_settings = [PREFACE, &frame(SETTINGS, 0, 0, &[])].concat();
    for bytes in [&[], &PREFACE[..9], PREFACE, &with_settings] {
        silent.spawn(say_only(
            TcpStream::connect(&plain.address).await.unwrap(),
            bytes.to_vec(),
        ));
        silent.spawn(say_only(
            UnixStream::connect(folder.path("w.sock")).await.unwrap(),
            bytes.to_vec(),
        ));
    }
    let start_of_a_tls_record = b"\x16\x03\x01";
    for (address, start) in [
        (&*tls.address, start_of_a_tls_record),
        (plain.metrics_address(), b"GET"),
    ] {
        silent.spawn(say_only(
            TcpStream::connect(address).await.unwrap(),
            Vec::new(),
        ));
        silent.spawn(say_only(
            TcpStream::connect(address).await.unwrap(),
            start.to_vec(),
        ));
    }
    in_time(silent.join_all()).await;

    for client in [before_its_first_call, between_calls] {
        assert_eq!(client.call("Describe", &[], &[]).await.code(), Code::Ok);
    }
    plain.signal(Signal::TERM);
    plain.wait_for("draining");
    let lines = plain
        .log
        .iter()
        .filter(|entry| entry["message"] == "closed a silent connection")
        .count();
    assert!((1..6).contains(&lines), "{:?}", plain.log);
}

#[tokio::test]
async fn with_few_descriptors_neither_silent_nor_idle_peers_keep_out_a_new_client_or_a_reload() {
    let mut folder = folder();
    folder.ulimit = Some("-n 64".into());
    let mut daemon = Daemon::start(&folder, "--metrics 127.0.0.1:0");
    let earlier = RawClient::connect(&daemon.address).await;
    assert_eq!(earlier.call("Describe", &[], &[]).await.code(), Code::Ok);
    let mut silent = Vec::new();
    for address in [&daemon.address, daemon.metrics_address()].repeat(50) {
        silent.push(TcpStream::connect(address).await.unwrap());
    }
    in_time(async { daemon.client().await.reload(ReloadRequest {}).await })
        .await
        .unwrap();
    assert_eq!(earlier.call("Describe", &[], &[]).await.code(), Code::Ok);
    daemon.wait_for("too many connections");

    let mut idle = Vec::new();
    for _ in 0..100 {
        let client = RawClient::connect(&daemon.address).await;
        assert_eq!(
            in_time(client.call("Describe", &[], &[])).await.code(),
            Code::Ok
        );
        idle.push(client);
    }
}

#[tokio::test]
async fn a_peer_that_keeps_breaking_the_protocol_is_sent_away() {
    const GOAWAY: u8 = 7;
    const ENHANCE_YOUR_CALM: u32 = 11;
    let daemon = Daemon::start(&folder(), "");
    let mut socket = TcpStream::connect(&daemon.address).await.unwrap();
    socket
        .write_all(&[PREFACE, &frame(SETTINGS, 0, 0, &[])].concat())
        .await
        .unwrap();
    // These headers have a path and no method, so the daemon resets each stream.
    let malformed = |stream: u32| frame(HEADERS, END_HEADERS, 2 * stream + 1, &[0x84]);
    socket
        .write_all(&(0..1100).flat_map(malformed).collect::<Vec<_>>())
        .await
        .unwrap();
    let mut received = Vec::new();
    let _ = in_time(socket.read_to_end(&mut received)).await;
    let header = &frame(GOAWAY, 0, 0, &[])[3..];
    let start = received
        .windows(header.len())
        .rposition(|bytes| bytes == header)
        .unwrap()
        + header.len();
    assert_eq!(
        received[start + 4..start + 8],
        ENHANCE_YOUR_CALM.to_be_bytes()
    );
}

#[tokio::test]
async fn the_scheme_of_a_token_may_be_in_any_case_and_the_token_may_not() {
    let folder = folder();
    let daemon = Daemon::start(folder.write("token", "secret"), "--token-file token");
    let client = RawClient::connect(&daemon.address).await;
    let code = async |header| {
        client
            .call("Describe", &[("authorization", header)], &[])
            .await
            .code()
    };
    for header in ["Bearer secret", "bearer secret", "BEARER  secret"] {
        assert_eq!(code(header).await, Code::Ok, "{header}");
    }
    for header in [
        "bearer SECRET",
        "bearersecret",
        "secret",
        "Basic secret",
        "Bearer",
    ] {
        assert_eq!(code(header).await, Code::Unauthenticated, "{header}");
    }
    assert_eq!(
        client
            .call("/grpc.health.v1.Health/Check", &[], &[])
            .await
            .code(),
        Code::Ok
    );
}

#[tokio::test]
async fn gzip_requests_get_the_same_replies() {
    let folder = folder();
    let daemon = Daemon::start(&folder, "");
    let mut client = daemon.client().await.send_compressed(Gzip);
    for asked in [request(["gau"]), request(vec!["gau gaur"; 50_000])] {
        let expected = daemon
            .client()
            .await
            .annotate(asked.clone())
            .await
            .unwrap()
            .into_inner();
        assert!(client.annotate(asked.clone()).await.unwrap().into_inner() == expected);
        let replies = client
            .annotate_stream(iter([asked.clone(), asked]))
            .await
            .unwrap()
            .into_inner();
        assert!(
            replies.map(Result::unwrap).collect::<Vec<_>>().await == [expected.clone(), expected]
        );
    }
    client.reload(ReloadRequest {}).await.unwrap();
    let mut health = HealthClient::new(daemon.channel().await).send_compressed(Gzip);
    health.check(HealthCheckRequest::default()).await.unwrap();
}

#[tokio::test]
async fn malformed_calls_get_a_status() {
    let daemon = Daemon::start(&folder(), "");
    let client = RawClient::connect(&daemon.address).await;
    let good = request(["gau"]).encode_to_vec();
    let compressed = async |name| {
        client
            .call("Annotate", &[("grpc-encoding", name)], &good)
            .await
            .code()
    };
    assert_eq!(compressed("gzip").await, Code::Internal);
    assert_eq!(compressed("snappy").await, Code::Unimplemented);
    assert_eq!(
        client.call("Nothing", &[], &good).await.code(),
        Code::Unimplemented
    );
    assert_eq!(
        client
            .call("AnnotateText", &[], b"\x1a\x01\xff")
            .await
            .code(),
        Code::InvalidArgument
    );
    let whole = super::raw::framed(false, &good);
    for bytes in [
        Vec::new(),
        whole[..3].to_vec(),
        whole[..7].to_vec(),
        whole.repeat(2),
    ] {
        let mut call = client.open("Annotate", &[]).await;
        call.send(bytes.into()).await;
        call.end();
        assert_eq!(call.status().await.code(), Code::Internal);
    }
}
