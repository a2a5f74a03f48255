//! Reloads, limits, rude clients and shutdown.

mod connections;
mod fairness;
mod lifecycle;
mod memory;
mod raw;

use crate::daemon::folder;
use crate::support::daemon::{Client, Daemon, outcome, request};
use crate::support::soak::Soak;
use rustix::process::Signal;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;
use tokio::sync::mpsc::{Sender, channel};
use tokio_stream::{iter, wrappers::ReceiverStream};
use tonic::{Code, Streaming};
use tonic_health::pb::{
    HealthCheckRequest, health_check_response::ServingStatus, health_client::HealthClient,
};
use wordkin::server::proto::{AnnotateRequest, AnnotateResponse, ReloadRequest};

struct OpenStream(Sender<AnnotateRequest>, Streaming<AnnotateResponse>);

impl OpenStream {
    async fn new(client: &mut Client) -> Result<Self, tonic::Status> {
        let (sender, receiver) = channel(1);
        Ok(Self(
            sender,
            client
                .annotate_stream(ReceiverStream::new(receiver))
                .await?
                .into_inner(),
        ))
    }

    async fn ask(&mut self) -> AnnotateResponse {
        self.0.send(request(["gau"])).await.unwrap();
        self.1.message().await.unwrap().unwrap()
    }
}

/// Waits for something that must happen, however busy the machine is.
async fn in_time<T>(future: impl Future<Output = T>) -> T {
    tokio::time::timeout(Duration::from_secs(120), future)
        .await
        .expect("it never happened")
}

/// Waits for a condition that must come about.
async fn eventually(mut condition: impl FnMut() -> bool) {
    for _ in 0..600 {
        if condition() {
            return;
        }
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
    panic!("it never came about");
}

#[tokio::test(flavor = "multi_thread")]
async fn streams_keep_their_version_through_reloads_and_overwritten_tables() {
    let memory = Soak {
        streams: 256,
        calls_per_stream: 2,
        requests_per_call: 20,
        reloads: 10,
    }
    .run()
    .await;
    println!("resident megabytes: {memory:.0?}");
    assert!(
        memory.iter().all(|&megabytes| megabytes < 256.0),
        "{memory:?}"
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_failed_reload_says_why_and_a_good_one_changes_only_new_calls() {
    let folder = folder();
    let mut daemon = Daemon::start(&folder, "");
    let mut client = daemon.client().await;
    let mut stream = OpenStream::new(&mut client).await.unwrap();
    let before = stream.ask().await;
    std::fs::remove_file(folder.path("t.kin")).unwrap();
    let refusal = client.reload(ReloadRequest {}).await.unwrap_err();
    assert!(refusal.code() == Code::FailedPrecondition && refusal.message().contains("t.kin"));
    assert_eq!(
        client
            .annotate(request(["gau"]))
            .await
            .unwrap()
            .into_inner(),
        before
    );

    folder.write("new", "0\tgau\n").ok("import new -o t.kin");
    daemon.signal(Signal::HUP);
    daemon.wait_for("reloaded");
    let after = client
        .annotate(request(["gau"]))
        .await
        .unwrap()
        .into_inner();
    assert!(
        outcome(&after.results[0]).unwrap() == ["ClusterF=0|ClusterS=0"]
            && after.version != before.version
    );
    assert_eq!(stream.ask().await, before);
    let insisting = AnnotateRequest {
        version: before.version,
        ..request(["gau"])
    };
    assert_eq!(
        client.annotate(insisting).await.unwrap_err().code(),
        Code::FailedPrecondition
    );
}

#[tokio::test]
async fn each_limit_is_refused_with_resource_exhausted() {
    let daemon = Daemon::start(
        &folder(),
        "--max-message-mib 2 --max-in-flight-mib 1 --max-streams 1 --max-sentence-words 2",
    );
    let mut client = daemon.client().await;
    let reply = client
        .annotate(request(["a b c", "a b"]))
        .await
        .unwrap()
        .into_inner();
    assert!(
        outcome(&reply.results[0]).unwrap_err().code == Code::ResourceExhausted as i32
            && outcome(&reply.results[1]).is_ok()
    );
    for (kilobytes, flag) in [(700, "--max-in-flight-mib"), (1500, "--max-message-mib")] {
        let large = request(["x".repeat(kilobytes << 10)]);
        let unary = client.annotate(large.clone()).await.unwrap_err();
        let streamed = client
            .annotate_stream(iter([large]))
            .await
            .unwrap()
            .into_inner()
            .message()
            .await
            .unwrap_err();
        assert!(
            [unary, streamed]
                .iter()
                .all(|status| status.code() == Code::ResourceExhausted
                    && status.message().contains(flag))
        );
    }
    let _only = OpenStream::new(&mut client).await.unwrap();
    assert_eq!(
        OpenStream::new(&mut client).await.err().unwrap().code(),
        Code::ResourceExhausted
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_client_that_stops_reading_is_held_back_alone_and_one_that_leaves_is_forgotten() {
    let daemon = Daemon::start(&folder(), "--metrics 127.0.0.1:0 --max-in-flight-mib 1");
    // The flooding client has a runtime of its own, since only ending that closes its connection.
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(1)
        .enable_all()
        .build()
        .unwrap();
    let address = format!("http://{}", daemon.address);
    let (mut client, sent) = (
        runtime
            .spawn(Client::connect(address))
            .await
            .unwrap()
            .unwrap(),
        Arc::new(AtomicUsize::new(0)),
    );
    let (bulk, counter) = (request(["gau gaur noa"; 1000]), sent.clone());
    let flood =
        std::iter::repeat_n(bulk.clone(), 5000).inspect(move |_| _ = counter.fetch_add(1, Relaxed));
    let unread = client.annotate_stream(iter(flood)).await.unwrap();
    let mut history = Vec::new();
    eventually(|| {
        (
            history.push(sent.load(Relaxed)),
            history
                .last_chunk()
                .is_some_and(|[a, .., b]: &[usize; 5]| a == b),
        )
            .1
    })
    .await;
    assert!(sent.load(Relaxed) < 200, "{history:?}");
    assert_eq!(
        client
            .annotate(bulk)
            .await
            .unwrap()
            .into_inner()
            .results
            .len(),
        1000
    );
    runtime.shutdown_background();
    drop(unread);
    eventually(|| daemon.metrics().contains("wordkin_open_calls 0")).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn sigterm_turns_health_off_serves_open_streams_and_exits_whatever_clients_do() {
    let mut daemon = Daemon::start(&folder(), "--drain-seconds 3");
    let (mut client, mut health) = (
        daemon.client().await,
        HealthClient::new(daemon.channel().await),
    );
    let mut status = async || {
        health
            .check(HealthCheckRequest::default())
            .await
            .unwrap()
            .into_inner()
            .status()
    };
    assert_eq!(status().await, ServingStatus::Serving);
    let mut never_closed = OpenStream::new(&mut client).await.unwrap();
    let _silent = std::net::TcpStream::connect(&daemon.address).unwrap();
    daemon.signal(Signal::TERM);
    daemon.wait_for("draining");
    assert_eq!(status().await, ServingStatus::NotServing);
    assert_eq!(never_closed.ask().await.results.len(), 1);
    assert_eq!(
        client.annotate(request(["gau"])).await.unwrap_err().code(),
        Code::Unavailable
    );
    assert!(daemon.wait().success());
}
