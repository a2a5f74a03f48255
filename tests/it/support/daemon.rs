use super::Folder;
use rustix::process::{Pid, Signal, kill_process};
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;
use tonic::transport::{Channel, Endpoint};
use wordkin::server::proto::{self, wordkin_client::WordkinClient};

pub type Client = WordkinClient<Channel>;

/// A running `wordkin serve`, on a free loopback port unless the flags say otherwise.
pub struct Daemon {
    process: Child,
    lines: Receiver<String>,
    pub log: Vec<serde_json::Value>,
    pub address: String,
}

impl Daemon {
    pub fn start(folder: &Folder, flags: &str) -> Self {
        Self::spawn(Self::command(folder, flags)).listening()
    }

    pub fn command(folder: &Folder, flags: &str) -> Command {
        let listen = if flags.contains("--listen") {
            ""
        } else {
            "--listen 127.0.0.1:0"
        };
        folder.command(&format!("serve --quiet --exit-with-stdin {listen} {flags}"))
    }

    /// Does not wait for the tables to load.
    pub fn spawn(mut command: Command) -> Self {
        let mut process = command
            .stdin(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let log = BufReader::new(process.stderr.take().unwrap());
        let (sender, lines) = channel();
        std::thread::spawn(move || {
            log.lines()
                .map_while(Result::ok)
                .try_for_each(|line| sender.send(line))
        });
        Self {
            process,
            lines,
            log: Vec::new(),
            address: String::new(),
        }
    }

    pub fn listening(mut self) -> Self {
        self.address = self.wait_for("listening")["address"]
            .as_str()
            .unwrap()
            .to_owned();
        self
    }

    /// The next log entry whose message begins like this.
    pub fn wait_for(&mut self, message: &str) -> serde_json::Value {
        loop {
            let line = self.lines.recv_timeout(Duration::from_secs(120)).unwrap();
            let entry: serde_json::Value =
                serde_json::from_str(&line).unwrap_or_else(|_| panic!("{line}"));
            self.log.push(entry.clone());
            if entry["message"].as_str().unwrap().starts_with(message) {
                return entry;
            }
        }
    }

    pub async fn channel(&self) -> Channel {
        let endpoint = Endpoint::from_shared(format!("http://{}", self.address)).unwrap();
        endpoint
            .initial_stream_window_size(256 << 10)
            .initial_connection_window_size(1 << 30)
            .connect()
            .await
            .unwrap()
    }

    pub async fn client(&self) -> Client {
        WordkinClient::new(self.channel().await).max_decoding_message_size(usize::MAX)
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.process), signal).unwrap();
    }

    pub fn wait(&mut self) -> ExitStatus {
        let _keeps_it_alive = self.process.stdin.take();
        self.process.wait().unwrap()
    }

    pub fn resident_megabytes(&self) -> f64 {
        let (mut system, pid) = (
            sysinfo::System::new().unwrap(),
            sysinfo::Pid::from_u32(self.process.id()),
        );
        system.refresh_processes(sysinfo::ProcessesToUpdate::Some(&[pid]), true);
        system.process(pid).unwrap().memory() as f64 / 1e6
    }

    /// The most that was ever resident.
    #[cfg(target_os = "linux")]
    pub fn peak_megabytes(&self) -> f64 {
        self.status("VmHWM:") as f64 * 1024.0 / 1e6
    }

    /// Other systems keep no record of the peak.
    #[cfg(not(target_os = "linux"))]
    pub fn peak_megabytes(&self) -> f64 {
        self.resident_megabytes()
    }

    /// A number from the kernel's account of the process.
    #[cfg(target_os = "linux")]
    pub fn status(&self, field: &str) -> usize {
        let status =
            std::fs::read_to_string(format!("/proc/{}/status", self.process.id())).unwrap();
        let value = status
            .lines()
            .find_map(|line| line.strip_prefix(field))
            .unwrap();
        value.trim().trim_end_matches(" kB").parse().unwrap()
    }

    pub fn metrics_address(&self) -> &str {
        let entry = self
            .log
            .iter()
            .find(|entry| entry["message"] == "serving metrics")
            .unwrap();
        entry["address"].as_str().unwrap()
    }

    /// The value of a metric with its labels, or 0 if it has none yet.
    pub fn metric(&self, name: &str) -> u64 {
        let page = self.metrics();
        page.lines()
            .find_map(|line| line.strip_prefix(name)?.trim().parse().ok())
            .unwrap_or(0)
    }

    pub fn metrics(&self) -> String {
        let mut socket = std::net::TcpStream::connect(self.metrics_address()).unwrap();
        let mut page = String::new();
        socket
            .write_all(b"GET /metrics HTTP/1.0\r\n\r\n")
            .and_then(|()| socket.read_to_string(&mut page))
            .unwrap();
        page
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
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

pub fn outcome(result: &proto::SentenceResult) -> Result<&[String], &proto::SentenceError> {
    match result.result.as_ref().unwrap() {
        proto::sentence_result::Result::Sentence(sentence) => Ok(&sentence.feats),
        proto::sentence_result::Result::Error(error) => Err(error),
    }
}
