//! Reloads, limits, misbehaving clients and shutdown.

mod connections;
mod fairness;
mod lifecycle;
mod memory;
mod raw;
#[cfg(unix)]
mod unix;

use crate::daemon::folder;
use crate::support::daemon::{Client, Daemon, outcome, reply_to, request};
use crate::support::soak::Soak;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;
use tokio::sync::mpsc::{Sender, channel};
use tokio_stream::{iter, wrappers::ReceiverStream};
use tonic::{Code, Status, Streaming};
use wordkin::server::proto::{AnnotateRequest, AnnotateResponse};

/// A call of `AnnotateStream` that stays open until this is dropped.
#[derive(Debug)]
struct OpenStream {
    requests: Sender<AnnotateRequest>,
    replies: Streaming<AnnotateResponse>,
}

impl OpenStream {
    async fn new(client: &mut Client) -> Result<Self, Status> {
        let (requests, receiver) = channel(1);
        let response = client
            .annotate_stream(ReceiverStream::new(receiver))
            .await?;
        Ok(Self {
            requests,
            replies: response.into_inner(),
        })
    }

    async fn ask(&mut self) -> AnnotateResponse {
        self.requests.send(request(["gau"])).await.unwrap();
        self.replies.message().await.unwrap().unwrap()
    }
}

/// Waits for something that must happen, however busy the machine is.
async fn in_time<T>(future: impl Future<Output = T>) -> T {
    let outcome = tokio::time::timeout(Duration::from_secs(120), future).await;
    outcome.expect("it never happened")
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
    let soak = Soak {
        streams: 256,
        calls_per_stream: 2,
        requests_per_call: 20,
        reloads: 10,
    };
    let memory = soak.run().await;
    println!("resident megabytes: {memory:.0?}");
    for &megabytes in &memory {
        assert!(megabytes < 256.0, "{memory:?}");
    }
}

#[tokio::test]
async fn each_limit_is_refused_with_resource_exhausted() {
    let limits = "--max-message-mib 2 --max-in-flight-mib 1 --max-streams 1 --max-sentence-words 2";
    let daemon = Daemon::start(&folder(), limits);
    let mut client = daemon.client().await;
    let reply = reply_to(client.annotate(request(["a b c", "a b"]))).await;
    let too_long = outcome(&reply.results[0]).unwrap_err();
    assert_eq!(too_long.code, Code::ResourceExhausted as i32);
    assert!(outcome(&reply.results[1]).is_ok());

    for (kilobytes, flag) in [(700, "--max-in-flight-mib"), (1500, "--max-message-mib")] {
        let large = request(["x".repeat(kilobytes << 10)]);
        let unary = client.annotate(large.clone()).await.unwrap_err();
        let mut replies = reply_to(client.annotate_stream(iter([large]))).await;
        let streamed = replies.message().await.unwrap_err();
        for status in [unary, streamed] {
            assert_eq!(status.code(), Code::ResourceExhausted);
            assert!(status.message().contains(flag), "{status}");
        }
    }

    let _only = OpenStream::new(&mut client).await.unwrap();
    let refusal = OpenStream::new(&mut client).await.unwrap_err();
    assert_eq!(refusal.code(), Code::ResourceExhausted);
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
    let connecting = runtime.spawn(Client::connect(format!("http://{}", daemon.address)));
    let mut client = connecting.await.unwrap().unwrap();

    let bulk = request(["gau gaur noa"; 1000]);
    let sent = Arc::new(AtomicUsize::new(0));
    let counter = sent.clone();
    let flood = std::iter::repeat_n(bulk.clone(), 5000).inspect(move |_| {
        counter.fetch_add(1, Relaxed);
    });
    let unread = client.annotate_stream(iter(flood)).await.unwrap();
    let mut history = Vec::new();
    let has_stopped_sending = || {
        history.push(sent.load(Relaxed));
        let recent = history.last_chunk::<5>();
        recent.is_some_and(|[first, .., last]| first == last)
    };
    eventually(has_stopped_sending).await;
    assert!(sent.load(Relaxed) < 200, "{history:?}");
    let reply = reply_to(client.annotate(bulk)).await;
    assert_eq!(reply.results.len(), 1000);

    runtime.shutdown_background();
    drop(unread);
    eventually(|| daemon.metrics().contains("wordkin_open_calls 0")).await;
}
