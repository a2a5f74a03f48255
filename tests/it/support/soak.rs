//! Many streams at once, while the live table is overwritten and reloaded again and again.
//!
//! Beside them run silent connections, requests that are all errors, and bursts of reloads.

use super::Folder;
use super::daemon::{Client, Daemon, outcome, request, text_request};
use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::Duration;
use tokio::io::AsyncReadExt;
use tokio::net::TcpStream;
use tokio::task::JoinSet;
use wordkin::server::proto::{AnnotateTextRequest, Format, ReloadRequest};

const WORDS: usize = 1 << 14;
const SENTENCE_LENGTH: usize = 12;
pub const SENTENCES_PER_REQUEST: usize = 50;
const SILENT_CONNECTIONS: usize = 100;
const ERRORS_PER_REQUEST: usize = 5000;
const CONCURRENT_RELOADS: usize = 20;

pub struct Soak {
    pub streams: usize,
    /// Each stream is opened anew this often, so that streams of several versions overlap.
    pub calls_per_stream: usize,
    pub requests_per_call: usize,
    pub reloads: usize,
}

/// A word's path says which word it is and which of the two tables it came from.
fn path(table: usize, word: usize) -> String {
    format!("{table}{word:014b}")
}

fn word_at(sentence: usize, place: usize) -> usize {
    (sentence * 31 + place * 1009) % WORDS
}

impl Soak {
    /// Panics on any wrong answer. Returns the daemon's resident megabytes after each reload.
    pub async fn run(&self) -> Vec<f64> {
        let folder = Folder::new();
        let tables = [0, 1].map(|table| {
            let paths: String = (0..WORDS)
                .map(|word| format!("{}\tw{word}\n", path(table, word)))
                .collect();
            folder.write("t.paths", paths).ok("import t.paths -o t.kin");
            folder.bytes("t.kin")
        });
        folder.write(
            "wordkin.toml",
            "[tables.t]\npath='t.kin'\n[pipelines.p]\nsteps=[{use='feats',table='t',bits=15,full=false}]",
        );
        let (daemon, answered) = (Daemon::start(&folder, ""), Arc::new(AtomicUsize::new(0)));
        let mut silent = JoinSet::new();
        for _ in 0..SILENT_CONNECTIONS {
            silent.spawn(stay_silent(daemon.address.clone()));
        }
        let is_over = Arc::new(AtomicBool::new(false));
        let errors = tokio::spawn(send_errors(daemon.client().await, is_over.clone()));
        let mut streams = Vec::new();
        for stream in 0..self.streams {
            let (client, answered, (calls, requests)) = (
                daemon.client().await,
                answered.clone(),
                (self.calls_per_stream, self.requests_per_call),
            );
            streams.push(tokio::spawn(async move {
                let mut seen = Vec::new();
                for call in 0..calls {
                    seen.push(
                        check_call(
                            client.clone(),
                            (stream * calls + call) * requests,
                            requests,
                            &answered,
                        )
                        .await,
                    );
                }
                seen
            }));
        }
        let (client, mut memory, mut table_of) =
            (daemon.client().await, Vec::new(), BTreeMap::new());
        let total = self.streams * self.calls_per_stream * self.requests_per_call;
        for reload in 0..self.reloads {
            while answered.load(Relaxed) < total * reload / self.reloads
                && !streams.iter().all(|stream| stream.is_finished())
            {
                tokio::time::sleep(Duration::from_millis(2)).await;
            }
            folder.write("t.kin", &tables[reload % 2]);
            for version in reload_at_once(&client, CONCURRENT_RELOADS).await {
                assert_eq!(*table_of.entry(version).or_insert(reload % 2), reload % 2);
            }
            folder.write("t.kin", "overwritten while live");
            memory.push(daemon.resident_megabytes());
        }
        for stream in streams {
            stream
                .await
                .unwrap()
                .iter()
                .for_each(|(version, table)| assert_eq!(table_of[version], *table));
        }
        assert_eq!(answered.load(Relaxed), total);
        is_over.store(true, Relaxed);
        errors.await.unwrap();
        assert!(silent.try_join_next().is_none(), "a connection was refused");
        memory
    }
}

/// Returns the version of the first pipeline that each caller saw.
pub async fn reload_at_once(client: &Client, callers: usize) -> Vec<String> {
    let mut calls = JoinSet::new();
    for mut client in std::iter::repeat_n(client.clone(), callers) {
        calls.spawn(async move { client.reload(ReloadRequest {}).await.unwrap().into_inner() });
    }
    calls
        .join_all()
        .await
        .into_iter()
        .map(|described| described.pipelines[0].version.clone())
        .collect()
}

/// Connects again whenever the daemon hangs up.
async fn stay_silent(address: String) {
    while let Ok(mut socket) = TcpStream::connect(&address).await {
        let _ = socket.read_to_end(&mut Vec::new()).await;
    }
}

async fn send_errors(mut client: Client, is_over: Arc<AtomicBool>) {
    let text = text_request("1\tx\n\n".repeat(ERRORS_PER_REQUEST));
    let asked = AnnotateTextRequest {
        format: Format::Conllu.into(),
        ..text
    };
    while !is_over.load(Relaxed) {
        let reply = client
            .annotate_text(asked.clone())
            .await
            .unwrap()
            .into_inner();
        assert_eq!(reply.errors.len(), ERRORS_PER_REQUEST);
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
}

/// Checks that every sentence comes back in order from one table. Returns the version and that table.
async fn check_call(
    mut client: Client,
    first: usize,
    requests: usize,
    answered: &AtomicUsize,
) -> (String, usize) {
    let sentences =
        |request: usize| request * SENTENCES_PER_REQUEST..(request + 1) * SENTENCES_PER_REQUEST;
    let text = |sentence| {
        (0..SENTENCE_LENGTH)
            .map(|place| format!("w{}", word_at(sentence, place)))
            .collect::<Vec<_>>()
            .join(" ")
    };
    let sent = tokio_stream::iter(
        (first..first + requests).map(move |index| request(sentences(index).map(text))),
    );
    let (mut replies, mut source) = (
        client.annotate_stream(sent).await.unwrap().into_inner(),
        None,
    );
    for index in first..first + requests {
        let reply = replies.message().await.unwrap().unwrap();
        let table = usize::from(outcome(&reply.results[0]).unwrap()[0].starts_with("ClusterS=1"));
        assert_eq!(
            *source.get_or_insert((reply.version.clone(), table)),
            (reply.version, table)
        );
        assert_eq!(reply.results.len(), SENTENCES_PER_REQUEST);
        for (result, sentence) in reply.results.iter().zip(sentences(index)) {
            let found = outcome(result)
                .unwrap()
                .iter()
                .map(|feats| usize::from_str_radix(&feats["ClusterS=".len()..], 2).unwrap());
            assert!(
                found
                    .eq((0..SENTENCE_LENGTH).map(|place| table * WORDS + word_at(sentence, place)))
            );
        }
        answered.fetch_add(1, Relaxed);
    }
    assert!(replies.message().await.unwrap().is_none());
    source.unwrap()
}
