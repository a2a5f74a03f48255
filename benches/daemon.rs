//! The daemon under load, on loopback: latency, structured throughput, and a soak with reloads.
//!
//! `python -m benches daemon` prepares the files and runs this beside its peers.

#[allow(dead_code)]
#[path = "../tests/it/support/mod.rs"]
mod support;

use std::path::Path;
use std::time::{Duration, Instant};
use support::Folder;
use support::daemon::{Client, Daemon};
use support::soak::{SENTENCES_PER_REQUEST, Soak};
use tonic_health::pb::{HealthCheckRequest, health_client::HealthClient};
use wordkin::Column;
use wordkin::format::Reader;
use wordkin::server::proto::{AnnotateRequest, AnnotateTextRequest, LookupRequest, Sentence};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const CALLS: usize = 20_000;

fn sentences(treebank: &Path) -> Vec<Sentence> {
    let (mut reader, mut all) = (Reader::open(treebank, &Default::default()).unwrap(), Vec::new());
    while let Some(sentence) = reader.next_sentence().unwrap() {
        let column = |column| {
            sentence.tokens().map(|token| sentence.get(token, column).unwrap_or("_").to_owned()).collect()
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
    let (mut health, mut client, mut times) =
        (HealthClient::new(channel.clone()), Client::new(channel), [Vec::new(), Vec::new()]);
    for sentence in sentences.iter().cycle().take(CALLS) {
        let (request, start) =
            (AnnotateRequest { sentences: vec![sentence.clone()], ..Default::default() }, Instant::now());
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
    let words: Vec<String> = sentences.iter().flat_map(|sentence| sentence.lemma.clone()).collect();
    let calls = words
        .chunks(1000)
        .cycle()
        .take(1000)
        .map(|words| LookupRequest { words: words.to_vec(), ..Default::default() });
    let (requests, start, mut found): (Vec<_>, _, _) = (calls.collect(), Instant::now(), 0);
    for request in requests {
        found += client.lookup(request).await.unwrap().into_inner().entries.len();
    }
    found as f64 / start.elapsed().as_secs_f64()
}

/// Tokens a second through one stream. The client encodes and decodes on the clock.
async fn structured(mut client: Client, sentences: Vec<Sentence>, rounds: usize) -> f64 {
    let requests: Vec<_> = sentences
        .chunks(100)
        .map(|batch| AnnotateRequest { sentences: batch.to_vec(), ..Default::default() })
        .collect();
    let requests: Vec<_> = std::iter::repeat_n(requests, rounds).flatten().collect();
    let (start, mut tokens) = (Instant::now(), 0);
    let mut replies = client.annotate_stream(tokio_stream::iter(requests)).await.unwrap().into_inner();
    while let Some(reply) = replies.message().await.unwrap() {
        tokens += reply.coverage[0].tokens;
    }
    tokens as f64 / start.elapsed().as_secs_f64()
}

/// Streams text as fast as it goes, until it is dropped or has sent some 20 GB.
async fn flood(mut client: Client, text: String) {
    let requests = std::iter::repeat_n(AnnotateTextRequest { text, ..Default::default() }, 160_000);
    let mut replies = client.annotate_text_stream(tokio_stream::iter(requests)).await.unwrap().into_inner();
    while let Ok(Some(_)) = replies.message().await {}
}

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let [config, treebank] = &arguments[..] else {
        return eprintln!("usage: cargo bench --bench daemon -- CONFIG TREEBANK");
    };
    let (daemon, sentences) =
        (Daemon::start(&Folder::new(), &format!("-c '{config}'")), sentences(treebank.as_ref()));
    let caller = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let [health, call] = caller.block_on(latency(&daemon, &sentences));

    let bulk = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
    let text = std::fs::read_to_string(treebank).unwrap();
    let block = &text[..text[..text.floor_char_boundary(128 << 10)].rfind("\n\n").unwrap() + 2];
    let flooding = bulk.spawn(flood(bulk.block_on(daemon.client()), block.to_owned()));
    let [_, beside_bulk] = caller.block_on(latency(&daemon, &sentences));
    assert!(!flooding.is_finished());
    bulk.shutdown_background();

    let words_per_second = caller.block_on(async { lookups(daemon.client().await, &sentences).await });
    let tokens_per_second = caller.block_on(async { structured(daemon.client().await, sentences, 60).await });
    let soak = Soak { streams: 256, calls_per_stream: 8, requests_per_call: 98, reloads: 100 };
    let start = Instant::now();
    let megabytes = tokio::runtime::Runtime::new().unwrap().block_on(soak.run());
    let results = serde_json::json!({
        "health": health, "call": call, "beside_bulk": beside_bulk, "tokens_per_second": tokens_per_second,
        "words_per_second": words_per_second, "soak_sentences": soak.streams * soak.calls_per_stream * soak.requests_per_call * SENTENCES_PER_REQUEST,
        "soak_seconds": start.elapsed().as_secs_f64(), "soak_megabytes": megabytes,
    });
    println!("{results}");
}
