//! No request, and no number of requests, takes memory beyond the limits.

use super::in_time;
use super::raw::{Headers, RESET, RawClient, framed};
use crate::daemon::folder;
use crate::support::daemon::{Daemon, reply_to, request, text_request};
use crate::support::{Folder, PAPER_PATHS, example};
use prost::Message;
use std::io::Write;
use std::time::Duration;
use tokio::task::JoinSet;
use tonic::Code;
use wordkin::server::proto::{AnnotateRequest, LookupRequest};

const LARGE_BYTES: usize = 31_000_000;

#[track_caller]
fn assert_peak_below(daemon: &Daemon, megabytes: f64) {
    let peak = daemon.peak_megabytes();
    println!("the peak was {peak:.0} MB");
    assert!(peak < megabytes);
}

/// Sends one request to a new daemon with default limits, which must stay small and go on serving.
async fn bounded_outcome(
    folder: &Folder,
    method: &str,
    headers: Headers<'_>,
    message: &[u8],
) -> Code {
    let daemon = Daemon::start(folder, "");
    let client = RawClient::connect(&daemon.address).await;
    let status = client.call(method, headers, message).await;
    println!("{method}: {status}");
    assert_peak_below(&daemon, 300.0);
    assert_eq!(client.describe().await, Code::Ok);
    status.code()
}

/// A large request, made of copies of a message. Protobuf reads them as one, and joins its lists.
fn filled_with(message: impl Message) -> Vec<u8> {
    let bytes = message.encode_to_vec();
    bytes.repeat(LARGE_BYTES / bytes.len())
}

/// Repeats a call of `AnnotateText` until the daemon has memory for it.
async fn retry_until_served(client: &RawClient, message: &[u8]) {
    loop {
        let status = client.call("AnnotateText", &[], message).await;
        if status.code() == Code::Ok {
            return;
        }
    }
}

#[tokio::test]
async fn a_request_that_is_all_errors_is_refused_in_little_memory() {
    let folder = folder();
    let lines = text_request("a\n".repeat(LARGE_BYTES / 2)).encode_to_vec();
    let mut without_lemma = request(["a"]);
    without_lemma.sentences[0].lemma.clear();
    let sentences = filled_with(without_lemma);
    for (method, message) in [
        ("AnnotateText", &lines),
        ("AnnotateTextStream", &lines),
        ("Annotate", &sentences),
        ("AnnotateStream", &sentences),
    ] {
        let code = bounded_outcome(&folder, method, &[], message).await;
        assert_eq!(code, Code::ResourceExhausted);
    }
}

#[tokio::test]
async fn millions_of_tiny_items_take_little_memory() {
    let folder = Folder::with_table(&format!("{}\ta\t9\n1\tb\t9\n", "0".repeat(30)), "");
    folder.write(
        "wordkin.toml",
        "tables.t.path = 't.kin'\npipelines.p.steps = [{ use = 'suffix' }]",
    );
    let empty = filled_with(AnnotateRequest {
        sentences: vec![Default::default()],
        ..Default::default()
    });
    let code = bounded_outcome(&folder, "Annotate", &[], &empty).await;
    assert_eq!(code, Code::Ok);
    let words = filled_with(LookupRequest {
        words: vec!["a".into()],
        ..Default::default()
    });
    let code = bounded_outcome(&folder, "Lookup", &[], &words).await;
    assert_eq!(code, Code::ResourceExhausted);
}

#[tokio::test]
async fn an_endless_sentence_is_an_error_in_little_memory() {
    let line = "a ".repeat(LARGE_BYTES / 4) + "\n";
    for text in [line.repeat(2), "a ".repeat(LARGE_BYTES / 2)] {
        let daemon = Daemon::start(&folder(), "");
        let mut client = daemon.client().await;
        let reply = reply_to(client.annotate_text(text_request(text))).await;
        assert_eq!(reply.errors[0].code, Code::ResourceExhausted as i32);
        assert_peak_below(&daemon, 300.0);
    }
}

#[tokio::test]
async fn a_script_with_runaway_output_is_stopped() {
    let folder = Folder::new();
    folder.write(
        "wide.rhai",
        r#"let wide = ""; wide.pad(16000, "x"); for i in tokens { set_form(i, wide); }"#,
    );
    folder.write(
        "wordkin.toml",
        "pipelines.p.steps = [{ use = 'script', file = 'wide.rhai' }]",
    );
    let sentence = "a b c d e f g h i j";
    let text = text_request(format!("{sentence}\n").repeat(3000)).encode_to_vec();
    let code = bounded_outcome(&folder, "AnnotateText", &[], &text).await;
    assert_eq!(code, Code::ResourceExhausted);
    let sentences = request(vec![sentence; 3000]).encode_to_vec();
    let code = bounded_outcome(&folder, "Annotate", &[], &sentences).await;
    assert_eq!(code, Code::ResourceExhausted);
}

#[tokio::test]
async fn a_gzip_bomb_is_refused_by_every_service() {
    let mut member = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    member.write_all(&vec![0; 40 << 20]).unwrap();
    let bomb = member.finish().unwrap().repeat(20);
    for method in [
        "AnnotateText",
        "AnnotateStream",
        "/grpc.health.v1.Health/Check",
        "/grpc.reflection.v1.ServerReflection/ServerReflectionInfo",
    ] {
        let outcome = bounded_outcome(&folder(), method, &[("grpc-encoding", "gzip")], &bomb).await;
        assert_eq!(outcome, Code::ResourceExhausted);
    }
}

#[tokio::test]
async fn a_large_valid_request_gives_the_bytes_and_lines_of_apply() {
    let folder = folder();
    let treebank = example("treebank.conllu");
    let good = treebank.repeat(LARGE_BYTES / treebank.len());
    let daemon = Daemon::start(&folder, "");
    let mut client = daemon.client().await;
    let asked = text_request(format!("{good}1\tbad\n"));
    let reply = reply_to(client.annotate_text(asked)).await;
    assert!(reply.text == folder.apply(&good, ""));
    let lines: Vec<_> = reply.errors.iter().map(|error| error.line).collect();
    assert_eq!(lines, [good.lines().count() as u64 + 1]);
    assert_peak_below(&daemon, 300.0);

    let one = reply_to(client.annotate(request(["gau gaur"]))).await;
    let many = reply_to(client.annotate(request(vec!["gau gaur"; 100_000]))).await;
    assert_eq!(many.results.len(), 100_000);
    assert!(many.results.iter().all(|result| *result == one.results[0]));
}

/// A folder whose pipeline makes each word 10,000 bytes long.
fn folder_that_pads_words() -> Folder {
    let folder = Folder::with_table(PAPER_PATHS, "");
    folder.write(
        "wordkin.toml",
        "[pipelines.p]\nsteps = [{ use = 'script', file = 'grow.rhai' }]",
    );
    folder.write(
        "grow.rhai",
        r#"for i in tokens { let wide = i.form; wide.pad(10000, "x"); set_form(i, wide); }"#,
    );
    folder
}

/// A request of about this size, which that pipeline makes ten times as large.
fn growing_text(bytes: usize) -> Vec<u8> {
    let line = "a".repeat(999) + "\n";
    text_request(line.repeat(bytes / line.len())).encode_to_vec()
}

#[tokio::test]
async fn half_sent_requests_are_counted_and_evicted() {
    let folder = folder_that_pads_words();
    let message = growing_text(1_000_000);
    let daemon = Daemon::start(&folder, "--max-in-flight-mib 64");
    let client = RawClient::connect(&daemon.address).await;
    let half = framed(&vec![0; 8 << 20]).slice(..7 << 20);
    let mut stalled = Vec::new();
    for _ in 0..60 {
        let mut call = client.open("AnnotateText", &[]).await;
        call.send(half.clone()).await;
        stalled.push(call);
    }
    assert_peak_below(&daemon, 250.0);
    in_time(retry_until_served(&client, &message)).await;
    let oldest = in_time(stalled.remove(0).status()).await;
    assert_eq!(oldest.code(), Code::ResourceExhausted);
}

#[tokio::test]
async fn unread_replies_are_counted_and_evicted() {
    let folder = folder_that_pads_words();
    let message = growing_text(1_000_000);
    let daemon = Daemon::start(&folder, "--max-in-flight-mib 64");
    let client = RawClient::connect(&daemon.address).await;
    let mut unread = Vec::new();
    for _ in 0..40 {
        let call = client.call_without_reading("AnnotateText", &[], &message);
        unread.push(call.await);
    }
    assert_peak_below(&daemon, 250.0);
    in_time(retry_until_served(&client, &message)).await;
    let mut outcomes = Vec::new();
    for reply in unread {
        outcomes.push(reply.status().await.message().to_owned());
    }
    assert!(
        outcomes.iter().any(|message| message == RESET),
        "{outcomes:?}"
    );
}

#[tokio::test]
async fn of_many_large_requests_at_once_some_are_served_and_the_rest_refused() {
    let folder = folder_that_pads_words();
    let message = growing_text(2_000_000);
    let daemon = Daemon::start(&folder, "--max-in-flight-mib 64 --threads 2");
    let mut calls = JoinSet::new();
    for _ in 0..100 {
        let client = RawClient::connect(&daemon.address).await;
        let message = message.clone();
        calls.spawn(async move { client.call("AnnotateText", &[], &message).await.code() });
    }
    let codes = calls.join_all().await;
    assert!(codes.contains(&Code::Ok), "{codes:?}");
    for code in &codes {
        assert!(
            matches!(code, Code::Ok | Code::ResourceExhausted),
            "{codes:?}"
        );
    }
    assert_peak_below(&daemon, 250.0);
}

#[tokio::test]
async fn health_watchers_neither_end_other_calls_nor_are_refused_for_them() {
    let daemon = Daemon::start(&folder(), "--max-in-flight-mib 4");
    let client = RawClient::connect(&daemon.address).await;
    let mut message = framed(&vec![0; 1 << 20]);
    let last_byte = message.split_off(message.len() - 1);
    let mut stalled = client.open("Describe", &[]).await;
    stalled.send(message).await;
    // After a second the call counts as stalled, and could be evicted.
    tokio::time::sleep(Duration::from_millis(1100)).await;
    let mut watchers = Vec::new();
    for _ in 0..300 {
        let watch = client.call_without_reading("/grpc.health.v1.Health/Watch", &[], &[]);
        watchers.push(watch.await);
    }
    let check = client.call("/grpc.health.v1.Health/Check", &[], &[]).await;
    assert_eq!(check.code(), Code::Ok);
    stalled.send(last_byte).await;
    stalled.end();
    assert_eq!(stalled.status().await.code(), Code::Ok);
}

#[tokio::test]
async fn a_request_that_is_still_arriving_is_not_evicted_for_its_equal() {
    let daemon = Daemon::start(&folder(), "--max-in-flight-mib 40");
    let client = RawClient::connect(&daemon.address).await;
    let zeros = vec![0; 24 << 20];
    let mut message = framed(&zeros);
    let mut slow = client.open("Describe", &[]).await;
    slow.send(message.split_to(8 << 20)).await;
    for _ in 0..15 {
        tokio::time::sleep(Duration::from_millis(100)).await;
        slow.send(message.split_to(256 << 10)).await;
    }
    let rival = client.call("Describe", &[], &zeros).await;
    slow.send(message).await;
    slow.end();
    assert_eq!(slow.status().await.code(), Code::Ok);
    assert_eq!(rival.code(), Code::ResourceExhausted);
}

#[tokio::test]
async fn an_unknown_method_is_named_as_such_whatever_the_size_of_its_request() {
    let daemon = Daemon::start(&folder(), "");
    let client = RawClient::connect(&daemon.address).await;
    let status = client.call("Anotate", &[], &[0; 10_000]).await;
    assert_eq!(status.code(), Code::Unimplemented);
}
