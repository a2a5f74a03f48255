//! Many streams at once, while the live table is overwritten and reloaded again and again.
//!
//! Beside them run silent connections, requests that are all errors, and bursts of reloads.

use super::Folder;
use super::daemon::{Client, Daemon, outcome, reply_to, request, text_request};
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::Duration;
use tokio::io::AsyncReadExt;
use tokio::net::TcpStream;
use tokio::task::{JoinHandle, JoinSet};
use wordkin::server::proto::{
    AnnotateRequest, AnnotateResponse, AnnotateTextRequest, Format, ReloadRequest,
};

const WORDS: usize = 1 << 14;
const SENTENCE_LENGTH: usize = 12;
pub const SENTENCES_PER_REQUEST: usize = 50;
const SILENT_CONNECTIONS: usize = 100;
const ERRORS_PER_REQUEST: usize = 5000;
const CONCURRENT_RELOADS: usize = 20;
const CONFIG: &str = "[tables.t]\n\
    path = 't.kin'\n\
    [pipelines.p]\n\
    steps = [{ use = 'feats', table = 't', bits = 15, full = false }]";

#[derive(Clone, Copy)]
pub struct Soak {
    pub streams: usize,
    /// Each stream is opened anew this often, so that streams of several versions overlap.
    pub calls_per_stream: usize,
    pub requests_per_call: usize,
    pub reloads: usize,
}

/// The version that a reply claims, and which of the two tables its features came from.
#[derive(Clone, Debug, PartialEq)]
struct Source {
    version: String,
    table: usize,
}

/// The running streams, each of which returns the source of each of its calls.
struct Streams {
    tasks: Vec<JoinHandle<Vec<Source>>>,
    answered: Arc<AtomicUsize>,
}

impl Soak {
    /// The number of requests over all streams.
    pub fn requests(self) -> usize {
        self.streams * self.calls_per_stream * self.requests_per_call
    }

    /// Panics on any wrong answer. Returns the daemon's resident megabytes after each reload.
    pub async fn run(self) -> Vec<f64> {
        let folder = Folder::new();
        let tables = [0, 1].map(|table| import_table(&folder, table));
        let daemon = Daemon::start(folder.write("wordkin.toml", CONFIG), "");
        let mut silent = JoinSet::new();
        for _ in 0..SILENT_CONNECTIONS {
            silent.spawn(stay_silent(daemon.address.clone()));
        }
        let is_over = Arc::new(AtomicBool::new(false));
        let errors = tokio::spawn(send_errors(daemon.client().await, is_over.clone()));
        let streams = self.start_streams(&daemon).await;

        let client = daemon.client().await;
        let mut megabytes = Vec::new();
        let mut table_of_version = BTreeMap::new();
        for reload in 0..self.reloads {
            streams
                .wait_for(self.requests() * reload / self.reloads)
                .await;
            let table = reload % 2;
            folder.write("t.kin", &tables[table]);
            for version in reload_at_once(&client, CONCURRENT_RELOADS).await {
                assert_eq!(*table_of_version.entry(version).or_insert(table), table);
            }
            folder.write("t.kin", "overwritten while live");
            megabytes.push(daemon.resident_megabytes());
        }

        for task in streams.tasks {
            for source in task.await.unwrap() {
                assert_eq!(table_of_version[&source.version], source.table);
            }
        }
        assert_eq!(streams.answered.load(Relaxed), self.requests());
        is_over.store(true, Relaxed);
        errors.await.unwrap();
        assert!(silent.try_join_next().is_none(), "a connection was refused");
        megabytes
    }

    async fn start_streams(self, daemon: &Daemon) -> Streams {
        let answered = Arc::new(AtomicUsize::new(0));
        let mut tasks = Vec::new();
        for stream in 0..self.streams {
            let client = daemon.client().await;
            tasks.push(tokio::spawn(self.run_stream(
                stream,
                client,
                answered.clone(),
            )));
        }
        Streams { tasks, answered }
    }

    async fn run_stream(
        self,
        stream: usize,
        mut client: Client,
        answered: Arc<AtomicUsize>,
    ) -> Vec<Source> {
        let mut sources = Vec::new();
        for call in 0..self.calls_per_stream {
            let first = (stream * self.calls_per_stream + call) * self.requests_per_call;
            let requests = first..first + self.requests_per_call;
            sources.push(check_call(&mut client, requests, &answered).await);
        }
        sources
    }
}

impl Streams {
    /// Waits until this many requests have been answered, or until no more will be.
    async fn wait_for(&self, requests: usize) {
        let have_ended = || self.tasks.iter().all(JoinHandle::is_finished);
        while self.answered.load(Relaxed) < requests && !have_ended() {
            tokio::time::sleep(Duration::from_millis(2)).await;
        }
    }
}

/// Writes `t.kin` and returns its bytes. A path is the table's number and then the word's.
fn import_table(folder: &Folder, table: usize) -> Vec<u8> {
    let line = |word| format!("{table}{word:014b}\tw{word}\n");
    let paths: String = (0..WORDS).map(line).collect();
    folder.write("t.paths", paths).ok("import t.paths -o t.kin");
    folder.bytes("t.kin")
}

/// Returns the version of the first pipeline that each caller saw.
pub async fn reload_at_once(client: &Client, callers: usize) -> Vec<String> {
    let mut calls = JoinSet::new();
    for _ in 0..callers {
        let mut client = client.clone();
        calls.spawn(async move {
            let described = reply_to(client.reload(ReloadRequest {})).await;
            described.pipelines[0].version.clone()
        });
    }
    calls.join_all().await
}

/// Connects again whenever the daemon hangs up.
async fn stay_silent(address: String) {
    while let Ok(mut socket) = TcpStream::connect(&address).await {
        let _ = socket.read_to_end(&mut Vec::new()).await;
    }
}

async fn send_errors(mut client: Client, is_over: Arc<AtomicBool>) {
    let asked = AnnotateTextRequest {
        format: Format::Conllu.into(),
        ..text_request("1\tx\n\n".repeat(ERRORS_PER_REQUEST))
    };
    while !is_over.load(Relaxed) {
        let reply = reply_to(client.annotate_text(asked.clone())).await;
        assert_eq!(reply.errors.len(), ERRORS_PER_REQUEST);
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
}

/// The numbers of the sentences in the request with this number.
fn sentences_of(request: usize) -> Range<usize> {
    request * SENTENCES_PER_REQUEST..(request + 1) * SENTENCES_PER_REQUEST
}

/// The numbers of the words in the sentence with this number.
fn words_of(sentence: usize) -> impl Iterator<Item = usize> {
    (0..SENTENCE_LENGTH).map(move |place| (sentence * 31 + place * 1009) % WORDS)
}

fn numbered_request(number: usize) -> AnnotateRequest {
    let text = |sentence| {
        let words: Vec<_> = words_of(sentence).map(|word| format!("w{word}")).collect();
        words.join(" ")
    };
    request(sentences_of(number).map(text))
}

/// Checks that every request of a stream is answered in order, and all from one source.
async fn check_call(client: &mut Client, requests: Range<usize>, answered: &AtomicUsize) -> Source {
    let sent = tokio_stream::iter(requests.clone().map(numbered_request));
    let mut replies = reply_to(client.annotate_stream(sent)).await;
    let mut first_source = None;
    for number in requests {
        let reply = replies.message().await.unwrap().unwrap();
        let source = check_reply(reply, number);
        assert_eq!(*first_source.get_or_insert(source.clone()), source);
        answered.fetch_add(1, Relaxed);
    }
    assert!(replies.message().await.unwrap().is_none());
    first_source.unwrap()
}

/// Checks that every word of a request has come back with its path, and all from one table.
fn check_reply(reply: AnnotateResponse, request: usize) -> Source {
    let path_in = |feats: &String| {
        let bits = feats.strip_prefix("ClusterS=").unwrap();
        usize::from_str_radix(bits, 2).unwrap()
    };
    assert_eq!(reply.results.len(), SENTENCES_PER_REQUEST);
    let first_word = &outcome(&reply.results[0]).unwrap()[0];
    let table = path_in(first_word) / WORDS;
    for (result, sentence) in reply.results.iter().zip(sentences_of(request)) {
        let found = outcome(result).unwrap().iter().map(path_in);
        let expected = words_of(sentence).map(|word| table * WORDS + word);
        assert!(found.eq(expected));
    }
    Source {
        version: reply.version,
        table,
    }
}
