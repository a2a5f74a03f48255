//! Deadlines, and clients that would take all the threads or streams.

use super::raw::{RawClient, framed};
use super::{OpenStream, eventually, in_time};
use crate::daemon::folder;
use crate::support::Folder;
use crate::support::daemon::{Daemon, reply_to, request};
use prost::Message;
use tokio::task::JoinSet;
use tonic::Code;
use wordkin::server::proto::AnnotateRequest;

fn daemon_with_a_looping_script() -> Daemon {
    let folder = Folder::with_looping_script();
    Daemon::start(&folder, "--metrics 127.0.0.1:0 --threads 2")
}

/// A request in which each sentence takes 8 bytes.
fn sentences_for(pipeline: &str, sentences: usize) -> AnnotateRequest {
    AnnotateRequest {
        pipeline: pipeline.into(),
        ..request(vec!["a"; sentences])
    }
}

/// A request that is too large to count as small, and on which no step runs.
fn empty_sentences_for(pipeline: &str) -> AnnotateRequest {
    AnnotateRequest {
        sentences: vec![Default::default(); 4000],
        ..sentences_for(pipeline, 0)
    }
}

#[tokio::test]
async fn a_deadline_ends_every_kind_of_call_with_deadline_exceeded() {
    let daemon = daemon_with_a_looping_script();
    let client = RawClient::connect(&daemon.address).await;
    let deadline = [("grpc-timeout", "50m")];
    let endless = sentences_for("looping", 4000).encode_to_vec();
    for method in ["Annotate", "AnnotateStream"] {
        let looping = client.call(method, &deadline, &endless);
        assert_eq!(in_time(looping).await.code(), Code::DeadlineExceeded);
        let never_sent = client.open(method, &deadline).await.status();
        assert_eq!(in_time(never_sent).await.code(), Code::DeadlineExceeded);
        let metric = format!(r#"wordkin_calls_total{{method="{method}",code="DeadlineExceeded"}}"#);
        assert_eq!(daemon.metric(&metric), 2);
    }
    let watch = client.call("/grpc.health.v1.Health/Watch", &deadline, &[]);
    assert_eq!(in_time(watch).await.code(), Code::DeadlineExceeded);

    // This would wait behind the loops, if they had outlived their calls.
    let harmless = empty_sentences_for("looping").encode_to_vec();
    let status = in_time(client.call("Annotate", &[], &harmless)).await;
    assert_eq!(status.code(), Code::Ok);
}

#[tokio::test]
async fn a_deadline_ends_a_stream_whose_client_does_not_read() {
    let daemon = daemon_with_a_looping_script();
    let client = RawClient::connect(&daemon.address).await;
    let deadline = [("grpc-timeout", "500m")];
    let mut unread = client.open("AnnotateStream", &deadline).await;
    let requests = framed(&sentences_for("plain", 4000).encode_to_vec()).repeat(100);
    let mut sending = JoinSet::new();
    sending.spawn(async move { unread.send(requests.into()).await });
    let metric = r#"wordkin_calls_total{method="AnnotateStream",code="DeadlineExceeded"}"#;
    eventually(|| daemon.metric(metric) == 1).await;
}

#[tokio::test]
async fn looping_scripts_take_few_threads_and_starve_no_other_pipeline_or_connection() {
    let daemon = daemon_with_a_looping_script();
    let mut client = daemon.client().await;
    let mut looping = JoinSet::new();
    // The two sizes run in different lanes.
    for (calls, sentences) in [(4, 4000), (200, 400)] {
        for _ in 0..calls {
            let mut client = client.clone();
            let endless = sentences_for("looping", sentences);
            looping.spawn(async move { client.annotate(endless).await });
        }
    }
    eventually(|| daemon.metric("wordkin_open_calls") == 204).await;

    let other_pipeline = reply_to(client.annotate(sentences_for("plain", 4000)));
    assert_eq!(in_time(other_pipeline).await.results.len(), 4000);
    let mut other_client = daemon.client().await;
    let other_connection = other_client.annotate(empty_sentences_for("looping"));
    in_time(other_connection).await.unwrap();
    #[cfg(target_os = "linux")]
    assert!(daemon.status("Threads:") < 30);
}

#[tokio::test]
async fn one_connection_cannot_keep_every_stream() {
    let daemon = Daemon::start(&folder(), "--max-streams 100");
    let mut greedy = daemon.client().await;
    let mut streams = Vec::new();
    for _ in 0..100 {
        streams.push(OpenStream::new(&mut greedy).await.unwrap());
    }
    let mut newcomer = OpenStream::new(&mut daemon.client().await).await.unwrap();
    assert_eq!(newcomer.ask().await.results.len(), 1);
    let eviction = streams[0].replies.message().await.unwrap_err();
    assert_eq!(eviction.code(), Code::ResourceExhausted);
}
