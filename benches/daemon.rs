//! The daemon under load on loopback: latency, throughput, misbehaving clients, and a soak test.
//!
//! `python -m benches daemon` prepares the files, and runs this and the programs it is compared to.

#[allow(dead_code)]
#[path = "../tests/it/support/mod.rs"]
mod support;

use serde::Serialize;
use std::path::Path;
use std::time::{Duration, Instant};
use support::Folder;
use support::daemon::{Client, Daemon, reply_to, request, text_request};
use support::soak::{SENTENCES_PER_REQUEST, Soak, reload_at_once};
use tokio::runtime::{Builder, Runtime};
use tokio::task::JoinSet;
use tonic_health::pb::{HealthCheckRequest, health_client::HealthClient};
use wordkin::Column;
use wordkin::format::Reader;
use wordkin::server::proto::{AnnotateRequest, LookupRequest, Sentence};

#[cfg(feature = "allocator")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const LATENCY_CALLS: usize = 20_000;
const BLOCK_BYTES: usize = 128 << 10;
const LARGE_REQUEST_BYTES: usize = 31_000_000;
const SOAK: Soak = Soak {
    streams: 256,
    calls_per_stream: 8,
    requests_per_call: 98,
    reloads: 100,
};

/// The median and the 99th percentile, in microseconds.
type Percentiles = [f64; 2];

/// What the benchmark prints, as JSON.
#[derive(Serialize)]
struct Results {
    health: Percentiles,
    call: Percentiles,
    beside_bulk: Percentiles,
    tokens_per_second: f64,
    words_per_second: f64,
    soak_sentences: usize,
    soak_seconds: f64,
    soak_megabytes: Vec<f64>,
    rude: UnderAbuse,
}

/// Peak memory and waiting times with misbehaving clients.
#[derive(Serialize)]
struct UnderAbuse {
    valid_megabytes: f64,
    many_megabytes: f64,
    errors_megabytes: f64,
    one_reload_megabytes: f64,
    reloads_megabytes: f64,
    silence_seconds: f64,
    loops_seconds: f64,
}

struct Latency {
    health: Percentiles,
    call: Percentiles,
}

fn read_sentences(treebank: &Path) -> Vec<Sentence> {
    let mut reader = Reader::open(&treebank.into()).unwrap();
    let mut sentences = Vec::new();
    while let Some(sentence) = reader.next_sentence().unwrap() {
        let values_of = |column| {
            let value = |token| sentence.get(token, column).unwrap_or("_").to_owned();
            sentence.tokens().map(value).collect()
        };
        sentences.push(Sentence {
            form: values_of(Column::Form),
            lemma: values_of(Column::Lemma),
            feats: values_of(Column::Feats),
            ..Default::default()
        });
    }
    sentences
}

/// The whole sentences among a treebank's first `BLOCK_BYTES`.
fn read_block(treebank: &Path) -> String {
    let text = std::fs::read_to_string(treebank).unwrap();
    let start = &text[..text.floor_char_boundary(BLOCK_BYTES)];
    let (sentences, _) = start.rsplit_once("\n\n").unwrap();
    format!("{sentences}\n\n")
}

fn request_of(sentences: &[Sentence]) -> AnnotateRequest {
    AnnotateRequest {
        sentences: sentences.to_vec(),
        ..Default::default()
    }
}

fn percentiles(mut times: Vec<Duration>) -> Percentiles {
    times.sort_unstable();
    [50, 99].map(|percent| times[times.len() * percent / 100].as_secs_f64() * 1e6)
}

/// Health checks and one-sentence calls take turns on one connection, so both meet the same noise.
async fn latency(daemon: &Daemon, sentences: &[Sentence]) -> Latency {
    let channel = daemon.channel().await;
    let mut health = HealthClient::new(channel.clone());
    let mut client = Client::new(channel);
    let mut health_times = Vec::new();
    let mut call_times = Vec::new();
    for one_sentence in sentences.chunks(1).cycle().take(LATENCY_CALLS) {
        let request = request_of(one_sentence);
        let start = Instant::now();
        health.check(HealthCheckRequest::default()).await.unwrap();
        health_times.push(start.elapsed());
        let start = Instant::now();
        client.annotate(request).await.unwrap();
        call_times.push(start.elapsed());
    }
    Latency {
        health: percentiles(health_times),
        call: percentiles(call_times),
    }
}

/// Streams text as fast as it goes, until it is dropped or has sent some 20 GB.
async fn flood(mut client: Client, text: String) {
    let requests = std::iter::repeat_n(text_request(text), 160_000);
    let mut replies = reply_to(client.annotate_text_stream(tokio_stream::iter(requests))).await;
    while let Ok(Some(_)) = replies.message().await {}
}

/// Words a second, in calls of a thousand words.
async fn lookup_speed(daemon: &Daemon, sentences: &[Sentence]) -> f64 {
    let mut client = daemon.client().await;
    let mut words = Vec::new();
    for sentence in sentences {
        words.extend_from_slice(&sentence.lemma);
    }
    let mut requests = Vec::new();
    for chunk in words.chunks(1000).cycle().take(1000) {
        requests.push(LookupRequest {
            words: chunk.to_vec(),
            ..Default::default()
        });
    }
    let start = Instant::now();
    let mut entries = 0;
    for request in requests {
        entries += reply_to(client.lookup(request)).await.entries.len();
    }
    entries as f64 / start.elapsed().as_secs_f64()
}

/// Tokens a second through one stream. The time includes the client's encoding and decoding.
async fn structured_speed(daemon: &Daemon, sentences: &[Sentence], rounds: usize) -> f64 {
    let mut client = daemon.client().await;
    let mut requests = Vec::new();
    for _ in 0..rounds {
        requests.extend(sentences.chunks(100).map(request_of));
    }
    let start = Instant::now();
    let mut tokens = 0;
    let mut replies = reply_to(client.annotate_stream(tokio_stream::iter(requests))).await;
    while let Some(reply) = replies.message().await.unwrap() {
        tokens += reply.coverage[0].tokens;
    }
    tokens as f64 / start.elapsed().as_secs_f64()
}

/// The peak resident megabytes of a new daemon that gets this text from so many callers at once.
async fn peak_after_text(flags: &str, text: &str, callers: usize) -> f64 {
    let daemon = Daemon::start(&Folder::new(), flags);
    let mut calls = JoinSet::new();
    for _ in 0..callers {
        let mut client = daemon.client().await;
        let asked = text_request(text);
        calls.spawn(async move {
            if let Err(refusal) = client.annotate_text(asked).await {
                assert_eq!(refusal.code(), tonic::Code::ResourceExhausted);
            }
        });
    }
    calls.join_all().await;
    daemon.peak_megabytes()
}

async fn peak_after_reloads(flags: &str, callers: usize) -> f64 {
    let daemon = Daemon::start(&Folder::new(), flags);
    reload_at_once(&daemon.client().await, callers).await;
    daemon.peak_megabytes()
}

/// The seconds until a new client is answered behind 100 silent connections.
///
/// On Unix, the daemon has only 64 file descriptors.
async fn wait_behind_silence(flags: &str) -> f64 {
    let mut folder = Folder::new();
    if cfg!(unix) {
        folder.ulimit = Some("-n 64".into());
    }
    let daemon = Daemon::start(&folder, flags);
    let mut silent = Vec::new();
    for _ in 0..100 {
        silent.push(std::net::TcpStream::connect(&daemon.address).unwrap());
    }
    let start = Instant::now();
    let mut client = daemon.client().await;
    client.annotate(request(["a"])).await.unwrap();
    start.elapsed().as_secs_f64()
}

/// The seconds that a 30 kB call takes while another pipeline's script loops in eight calls.
async fn wait_beside_loops() -> f64 {
    let daemon = Daemon::start(&Folder::with_looping_script(), "");
    let request_for = |pipeline: &str| AnnotateRequest {
        pipeline: pipeline.into(),
        ..request(["a b c d e"; 1000])
    };
    let mut looping = JoinSet::new();
    for _ in 0..8 {
        let mut client = daemon.client().await;
        let endless = request_for("looping");
        looping.spawn(async move { client.annotate(endless).await });
    }
    tokio::time::sleep(Duration::from_secs(1)).await;
    let mut client = daemon.client().await;
    let start = Instant::now();
    client.annotate(request_for("plain")).await.unwrap();
    start.elapsed().as_secs_f64()
}

async fn under_abuse(flags: &str, block: &str) -> UnderAbuse {
    let valid = block.repeat(LARGE_REQUEST_BYTES / block.len());
    let all_errors = "a\n".repeat(LARGE_REQUEST_BYTES / 2);
    UnderAbuse {
        valid_megabytes: peak_after_text(flags, &valid, 1).await,
        many_megabytes: peak_after_text(flags, &valid, 40).await,
        errors_megabytes: peak_after_text(flags, &all_errors, 1).await,
        one_reload_megabytes: peak_after_reloads(flags, 1).await,
        reloads_megabytes: peak_after_reloads(flags, 200).await,
        silence_seconds: wait_behind_silence(flags).await,
        loops_seconds: wait_beside_loops().await,
    }
}

fn measure(config: &str, treebank: &Path) -> Results {
    let flags = format!("-c '{config}'");
    let daemon = Daemon::start(&Folder::new(), &flags);
    let sentences = read_sentences(treebank);
    let block = read_block(treebank);
    let caller = Builder::new_current_thread().enable_all().build().unwrap();
    let alone = caller.block_on(latency(&daemon, &sentences));

    // The flooding client has a thread of its own, so that only the daemon can delay the caller.
    let bulk = Builder::new_multi_thread()
        .worker_threads(1)
        .enable_all()
        .build()
        .unwrap();
    let bulk_client = bulk.block_on(daemon.client());
    let flooding = bulk.spawn(flood(bulk_client, block.clone()));
    let beside_bulk = caller.block_on(latency(&daemon, &sentences));
    assert!(!flooding.is_finished());
    bulk.shutdown_background();

    let words_per_second = caller.block_on(lookup_speed(&daemon, &sentences));
    let tokens_per_second = caller.block_on(structured_speed(&daemon, &sentences, 60));
    let rude = caller.block_on(under_abuse(&flags, &block));
    let soak_start = Instant::now();
    let soak_megabytes = Runtime::new().unwrap().block_on(SOAK.run());
    Results {
        health: alone.health,
        call: alone.call,
        beside_bulk: beside_bulk.call,
        tokens_per_second,
        words_per_second,
        soak_sentences: SOAK.requests() * SENTENCES_PER_REQUEST,
        soak_seconds: soak_start.elapsed().as_secs_f64(),
        soak_megabytes,
        rude,
    }
}

fn main() {
    let mut arguments: Vec<String> = std::env::args().skip(1).collect();
    arguments.retain(|argument| argument != "--bench");
    let [config, treebank] = &arguments[..] else {
        eprintln!("usage: cargo bench --bench daemon -- CONFIG TREEBANK");
        return;
    };
    let results = measure(config, Path::new(treebank));
    println!("{}", serde_json::to_string(&results).unwrap());
}
