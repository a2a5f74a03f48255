//! A running daemon, and the requests that tests send it.

use super::Folder;
#[cfg(unix)]
use rustix::process::{Pid, Signal, kill_process};
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ExitStatus, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;
use tonic::transport::{Channel, Endpoint};
use tonic::{Response, Status, Streaming};
use wordkin::server::proto::{self, wordkin_client::WordkinClient};

pub type Client = WordkinClient<Channel>;

/// A running `wordkin serve`, on a free loopback port unless the flags say otherwise.
pub struct Daemon {
    process: Child,
    lines: Receiver<String>,
    /// The entries of the log that [`Daemon::wait_for`] has read so far.
    pub log: Vec<serde_json::Value>,
    pub address: String,
}

impl Daemon {
    pub fn start(folder: &Folder, flags: &str) -> Self {
        Self::spawn(folder, flags).listening()
    }

    /// Starts the process, and does not wait for the tables to load.
    pub fn spawn(folder: &Folder, flags: &str) -> Self {
        let mut command = folder.command(&format!("serve --quiet --exit-with-stdin {flags}"));
        if !flags.contains("--listen") {
            command.args(["--listen", "127.0.0.1:0"]);
        }
        command.stdin(Stdio::piped()).stderr(Stdio::piped());
        let mut process = command.spawn().unwrap();
        let log = BufReader::new(process.stderr.take().unwrap());
        let (sender, lines) = channel();
        std::thread::spawn(move || {
            for line in log.lines().map_while(Result::ok) {
                if sender.send(line).is_err() {
                    return;
                }
            }
        });
        Self {
            process,
            lines,
            log: Vec::new(),
            address: String::new(),
        }
    }

    /// Waits until the daemon listens, and learns its address.
    pub fn listening(mut self) -> Self {
        let entry = self.wait_for("listening");
        self.address = entry["address"].as_str().unwrap().to_owned();
        self
    }

    /// The next log entry whose message begins like this.
    pub fn wait_for(&mut self, message: &str) -> serde_json::Value {
        loop {
            let line = self.lines.recv_timeout(Duration::from_secs(120)).unwrap();
            let entry: serde_json::Value = serde_json::from_str(&line).expect(&line);
            self.log.push(entry.clone());
            if entry["message"].as_str().unwrap().starts_with(message) {
                return entry;
            }
        }
    }

    pub async fn channel(&self) -> Channel {
        let endpoint = Endpoint::from_shared(format!("http://{}", self.address))
            .unwrap()
            .initial_stream_window_size(256 << 10)
            .initial_connection_window_size(1 << 30);
        endpoint.connect().await.unwrap()
    }

    /// A client with a connection of its own.
    pub async fn client(&self) -> Client {
        WordkinClient::new(self.channel().await).max_decoding_message_size(usize::MAX)
    }

    #[cfg(unix)]
    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.process), signal).unwrap();
    }

    /// Asks the daemon to drain and exit.
    pub fn request_stop(&mut self) {
        #[cfg(unix)]
        self.signal(Signal::TERM);
        // Ctrl-C would reach every process of the console, the tests included.
        #[cfg(not(unix))]
        self.close_stdin();
    }

    pub fn close_stdin(&mut self) {
        self.process.stdin = None;
    }

    pub fn wait(&mut self) -> ExitStatus {
        // `Child::wait` would close standard input, and that by itself stops the daemon.
        let _stdin = self.process.stdin.take();
        self.process.wait().unwrap()
    }

    pub fn resident_megabytes(&self) -> f64 {
        let pid = sysinfo::Pid::from_u32(self.process.id());
        let mut system = sysinfo::System::new().unwrap();
        system.refresh_processes(sysinfo::ProcessesToUpdate::Some(&[pid]), true);
        system.process(pid).unwrap().memory() as f64 / 1e6
    }

    /// The most that was ever resident.
    #[cfg(target_os = "linux")]
    pub fn peak_megabytes(&self) -> f64 {
        self.status("VmHWM:") as f64 * 1024.0 / 1e6
    }

    /// The peak is not to be had on other systems, so the current size stands in for it.
    #[cfg(not(target_os = "linux"))]
    pub fn peak_megabytes(&self) -> f64 {
        self.resident_megabytes()
    }

    /// A number from the process's `status` file in `/proc`.
    #[cfg(target_os = "linux")]
    pub fn status(&self, field: &str) -> usize {
        let path = format!("/proc/{}/status", self.process.id());
        let status = std::fs::read_to_string(path).unwrap();
        let value = status.lines().find_map(|line| line.strip_prefix(field));
        value
            .unwrap()
            .trim()
            .trim_end_matches(" kB")
            .parse()
            .unwrap()
    }

    pub fn metrics_address(&self) -> &str {
        let mut entries = self.log.iter();
        let entry = entries.find(|entry| entry["message"] == "serving metrics");
        entry.unwrap()["address"].as_str().unwrap()
    }

    /// The value of a metric with its labels, or 0 if it has none yet.
    pub fn metric(&self, name: &str) -> u64 {
        let value_in = |line: &str| line.strip_prefix(name)?.trim().parse().ok();
        self.metrics().lines().find_map(value_in).unwrap_or(0)
    }

    /// The whole page of metrics.
    pub fn metrics(&self) -> String {
        let mut socket = std::net::TcpStream::connect(self.metrics_address()).unwrap();
        socket.write_all(b"GET /metrics HTTP/1.0\r\n\r\n").unwrap();
        let mut page = String::new();
        socket.read_to_string(&mut page).unwrap();
        page
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        if self.process.kill().is_ok() {
            let _ = self.process.wait();
        }
    }
}

/// The reply to a call that must succeed.
pub async fn reply_to<T>(call: impl Future<Output = Result<Response<T>, Status>>) -> T {
    call.await.unwrap().into_inner()
}

/// All replies of a stream that must succeed.
pub async fn replies_to<T>(
    call: impl Future<Output = Result<Response<Streaming<T>>, Status>>,
) -> Vec<T> {
    let mut stream = reply_to(call).await;
    let mut replies = Vec::new();
    while let Some(reply) = stream.message().await.unwrap() {
        replies.push(reply);
    }
    replies
}

/// A request of sentences whose words are also their lemmas.
pub fn request<S: AsRef<str>>(sentences: impl IntoIterator<Item = S>) -> proto::AnnotateRequest {
    let sentence = |words: S| {
        let form: Vec<String> = words.as_ref().split(' ').map(str::to_owned).collect();
        proto::Sentence {
            lemma: form.clone(),
            form,
            ..Default::default()
        }
    };
    proto::AnnotateRequest {
        sentences: sentences.into_iter().map(sentence).collect(),
        ..Default::default()
    }
}

pub fn text_request(text: impl Into<String>) -> proto::AnnotateTextRequest {
    proto::AnnotateTextRequest {
        text: text.into(),
        ..Default::default()
    }
}

/// A sentence's FEATS column, or its error.
pub fn outcome(result: &proto::SentenceResult) -> Result<&[String], &proto::SentenceError> {
    match result.result.as_ref().unwrap() {
        proto::sentence_result::Result::Sentence(sentence) => Ok(&sentence.feats),
        proto::sentence_result::Result::Error(error) => Err(error),
    }
}
