//! The daemon under load, on loopback: latency, structured throughput, rude clients, and a soak with reloads.
//!
//! `python -m benches daemon` prepares the files and runs this beside its peers.

#[allow(dead_code)]
#[path = "../tests/it/support/mod.rs"]
mod support;

use std::path::Path;
use std::time::{Duration, Instant};
use support::Folder;
use support::daemon::{Client, Daemon, request, text_request};
use support::soak::{SENTENCES_PER_REQUEST, Soak, reload_at_once};
use tokio::task::JoinSet;
use tonic_health::pb::{HealthCheckRequest, health_client::HealthClient};
use wordkin::Column;
use wordkin::format::Reader;
use wordkin::server::proto::{AnnotateRequest, AnnotateTextRequest, LookupRequest, Sentence};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const CALLS: usize = 20_000;

fn sentences(treebank: &Path) -> Vec<Sentence> {
    let (mut reader, mut all) = (Reader::open(&treebank.into()).unwrap(), Vec::new());
    while let Some(sentence) = reader.next_sentence().unwrap() {
        let column = |column| {
            sentence
                .tokens()
                .map(|token| sentence.get(token, column).unwrap_or("_").to_owned())
                .collect()
        };
        all.push(Sentence {
            form: column(Column::Form),
            lemma: column(Column::Lemma),
            feats: column(Column::Feats),
            ..Default::default()
        });
    }
    all
}

/// The median and the 99th percentile, in microseconds.
fn percentiles(mut times: Vec<Duration>) -> [f64; 2] {
    times.sort_unstable();
    [50, 99].map(|percent| times[times.len() * percent / 100].as_secs_f64() * 1e6)
}

/// Health checks and one-sentence calls take turns on one connection, so that both meet the same noise.
async fn latency(daemon: &Daemon, sentences: &[Sentence]) -> [[f64; 2]; 2] {
    let channel = daemon.channel().await;
    let (mut health, mut client, mut times) = (
        HealthClient::new(channel.clone()),
        Client::new(channel),
        [Vec::new(), Vec::new()],
    );
    for sentence in sentences.iter().cycle().take(CALLS) {
        let (request, start) = (
            AnnotateRequest {
                sentences: vec![sentence.clone()],
                ..Default::default()
            },
            Instant::now(),
        );
        health.check(HealthCheckRequest::default()).await.unwrap();
        times[0].push(start.elapsed());
        let start = Instant::now();
        client.annotate(request).await.unwrap();
        times[1].push(start.elapsed());
    }
    times.map(percentiles)
}

/// Words a second, a thousand a call.
async fn lookups(mut client: Client, sentences: &[Sentence]) -> f64 {
    let words: Vec<String> = sentences
        .iter()
        .flat_map(|sentence| sentence.lemma.clone())
        .collect();
    let calls = words
        .chunks(1000)
        .cycle()
        .take(1000)
        .map(|words| LookupRequest {
            words: words.to_vec(),
            ..Default::default()
        });
    let (requests, start, mut found): (Vec<_>, _, _) = (calls.collect(), Instant::now(), 0);
    for request in requests {
        found += client
            .lookup(request)
            .await
            .unwrap()
            .into_inner()
            .entries
            .len();
    }
    found as f64 / start.elapsed().as_secs_f64()
}

/// Tokens a second through one stream. The client encodes and decodes on the clock.
async fn structured(mut client: Client, sentences: Vec<Sentence>, rounds: usize) -> f64 {
    let requests: Vec<_> = sentences
        .chunks(100)
        .map(|batch| AnnotateRequest {
            sentences: batch.to_vec(),
            ..Default::default()
        })
        .collect();
    let requests: Vec<_> = std::iter::repeat_n(requests, rounds).flatten().collect();
    let (start, mut tokens) = (Instant::now(), 0);
    let mut replies = client
        .annotate_stream(tokio_stream::iter(requests))
        .await
        .unwrap()
        .into_inner();
    while let Some(reply) = replies.message().await.unwrap() {
        tokens += reply.coverage[0].tokens;
    }
    tokens as f64 / start.elapsed().as_secs_f64()
}

/// Streams text as fast as it goes, until it is dropped or has sent some 20 GB.
async fn flood(mut client: Client, text: String) {
    let requests = std::iter::repeat_n(
        AnnotateTextRequest {
            text,
            ..Default::default()
        },
        160_000,
    );
    let mut replies = client
        .annotate_text_stream(tokio_stream::iter(requests))
        .await
        .unwrap()
        .into_inner();
    while let Ok(Some(_)) = replies.message().await {}
}

/// The peak resident megabytes of a new daemon that gets this text from so many callers at once.
async fn peak_after_text(flags: &str, text: &str, callers: usize) -> f64 {
    let daemon = Daemon::start(&Folder::new(), flags);
    let mut calls = JoinSet::new();
    for _ in 0..callers {
        let mut client = daemon.client().await;
        let asked = text_request(text);
        calls.spawn(async move { client.annotate_text(asked).await.map(drop) });
    }
    for refusal in calls.join_all().await.into_iter().filter_map(Result::err) {
        assert_eq!(refusal.code(), tonic::Code::ResourceExhausted);
    }
    daemon.peak_megabytes()
}

async fn peak_after_reloads(flags: &str, callers: usize) -> f64 {
    let daemon = Daemon::start(&Folder::new(), flags);
    reload_at_once(&daemon.client().await, callers).await;
    daemon.peak_megabytes()
}

/// The seconds until a new client is answered, behind 100 silent connections and with 64 descriptors.
async fn wait_behind_silence(flags: &str) -> f64 {
    let mut folder = Folder::new();
    folder.ulimit = Some("-n 64".into());
    let daemon = Daemon::start(&folder, flags);
    let _silent: Vec<_> = (0..100)
        .map(|_| std::net::TcpStream::connect(&daemon.address).unwrap())
        .collect();
    let start = Instant::now();
    daemon
        .client()
        .await
        .annotate(request(["a"]))
        .await
        .unwrap();
    start.elapsed().as_secs_f64()
}

/// The seconds that a 30 kB call takes while another pipeline's script loops in eight calls.
async fn wait_beside_loops() -> f64 {
    let daemon = Daemon::start(&Folder::with_looping_script(), "");
    let asked = |pipeline: &str| AnnotateRequest {
        pipeline: pipeline.into(),
        ..request(["a b c d e"; 1000])
    };
    let mut looping = JoinSet::new();
    for _ in 0..8 {
        let mut client = daemon.client().await;
        let endless = asked("looping");
        looping.spawn(async move { client.annotate(endless).await });
    }
    tokio::time::sleep(Duration::from_secs(1)).await;
    let mut client = daemon.client().await;
    let start = Instant::now();
    client.annotate(asked("plain")).await.unwrap();
    start.elapsed().as_secs_f64()
}

async fn rude_clients(flags: &str, block: &str) -> serde_json::Value {
    const REQUEST_BYTES: usize = 31_000_000;
    let valid = block.repeat(REQUEST_BYTES / block.len());
    serde_json::json!({
        "valid_megabytes": peak_after_text(flags, &valid, 1).await,
        "many_megabytes": peak_after_text(flags, &valid, 40).await,
        "errors_megabytes": peak_after_text(flags, &"a\n".repeat(REQUEST_BYTES / 2), 1).await,
        "one_reload_megabytes": peak_after_reloads(flags, 1).await,
        "reloads_megabytes": peak_after_reloads(flags, 200).await,
        "silence_seconds": wait_behind_silence(flags).await,
        "loops_seconds": wait_beside_loops().await,
    })
}

fn main() {
    let arguments: Vec<String> = std::env::args()
        .skip(1)
        .filter(|argument| argument != "--bench")
        .collect();
    let [config, treebank] = &arguments[..] else {
        return eprintln!("usage: cargo bench --bench daemon -- CONFIG TREEBANK");
    };
    let flags = format!("-c '{config}'");
    let daemon = Daemon::start(&Folder::new(), &flags);
    let sentences = sentences(treebank.as_ref());
    let caller = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .unwrap();
    let [health, call] = caller.block_on(latency(&daemon, &sentences));

    let bulk = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(1)
        .enable_all()
        .build()
        .unwrap();
    let text = std::fs::read_to_string(treebank).unwrap();
    let block = &text[..text[..text.floor_char_boundary(128 << 10)]
        .rfind("\n\n")
        .unwrap()
        + 2];
    let flooding = bulk.spawn(flood(bulk.block_on(daemon.client()), block.to_owned()));
    let [_, beside_bulk] = caller.block_on(latency(&daemon, &sentences));
    assert!(!flooding.is_finished());
    bulk.shutdown_background();

    let words_per_second =
        caller.block_on(async { lookups(daemon.client().await, &sentences).await });
    let tokens_per_second =
        caller.block_on(async { structured(daemon.client().await, sentences, 60).await });
    let rude = caller.block_on(rude_clients(&flags, block));
    let soak = Soak {
        streams: 256,
        calls_per_stream: 8,
        requests_per_call: 98,
        reloads: 100,
    };
    let start = Instant::now();
    let megabytes = tokio::runtime::Runtime::new().unwrap().block_on(soak.run());
    let results = serde_json::json!({
        "health": health, "call": call, "beside_bulk": beside_bulk, "tokens_per_second": tokens_per_second,
        "words_per_second": words_per_second, "soak_sentences": soak.streams * soak.calls_per_stream * soak.requests_per_call * SENTENCES_PER_REQUEST,
        "soak_seconds": start.elapsed().as_secs_f64(), "soak_megabytes": megabytes, "rude": rude,
    });
    println!("{results}");
}
