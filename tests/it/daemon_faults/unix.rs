//! The tests that need signals, Unix sockets, named pipes or `ulimit`.

use super::raw::RawClient;
use super::{eventually, in_time};
use crate::daemon::folder;
use crate::support::daemon::{Daemon, reply_to};
use crate::support::soak::reload_at_once;
use crate::support::{Folder, conll};
use rustix::process::Signal;
use std::fs::File;
use std::io::Write;
use std::os::unix::net::UnixStream;
use std::process::Command;
use tokio::net::TcpStream;
use tonic::Code;
use wordkin::server::proto::{DescribeRequest, ReloadRequest};

const FIRST_CONFIG: &str = "pipelines.first.steps = [{ use = 'suffix' }]";
const SECOND_CONFIG: &str =
    "pipelines.second.steps = [{ use = 'suffix' }, { use = 'feats', table = 't.kin' }]";

/// Makes the configuration a pipe, so that the test decides how long the next load takes.
fn make_loading_wait(folder: &Folder) {
    let path = folder.path("wordkin.toml");
    std::fs::remove_file(&path).unwrap();
    let status = Command::new("mkfifo").arg(path).status().unwrap();
    assert!(status.success());
}

/// Waits until a load has begun, and returns its pipe. Any later load will find `SECOND_CONFIG`.
async fn load_under_way(folder: &Folder) -> File {
    let path = folder.path("wordkin.toml");
    let opening = tokio::task::spawn_blocking(|| File::options().write(true).open(path));
    let pipe = opening.await.unwrap().unwrap();
    std::fs::remove_file(folder.path("wordkin.toml")).unwrap();
    folder.write("wordkin.toml", SECOND_CONFIG);
    pipe
}

/// Gives the load `FIRST_CONFIG`, and closes its pipe.
fn finish_load(mut pipe: File) {
    pipe.write_all(FIRST_CONFIG.as_bytes()).unwrap();
}

#[tokio::test]
async fn sighup_during_the_first_load_reloads_afterwards() {
    let folder = folder();
    make_loading_wait(&folder);
    let daemon = Daemon::spawn(&folder, "");
    let pipe = load_under_way(&folder).await;
    daemon.signal(Signal::HUP);
    finish_load(pipe);
    let mut daemon = daemon.listening();
    daemon.wait_for("reloaded");
    let mut client = daemon.client().await;
    let described = reply_to(client.describe(DescribeRequest {})).await;
    assert_eq!(described.pipelines[0].name, "second");
}

#[tokio::test]
async fn sigterm_during_the_first_load_ends_a_daemon_cleanly_and_fails_a_check() {
    for (flags, code) in [("", 0), ("--check", 1)] {
        let folder = folder();
        make_loading_wait(&folder);
        let mut daemon = Daemon::spawn(&folder, flags);
        let _pipe = load_under_way(&folder).await;
        daemon.signal(Signal::TERM);
        assert_eq!(daemon.wait().code(), Some(code));
    }
}

#[tokio::test]
async fn reloads_that_wait_share_one_load_that_began_after_them() {
    let folder = folder();
    let daemon = Daemon::start(&folder, "--metrics 127.0.0.1:0");
    let client = daemon.client().await;
    let start_reloads = |callers| {
        let client = client.clone();
        tokio::spawn(async move { reload_at_once(&client, callers).await })
    };
    make_loading_wait(&folder);
    let first = start_reloads(1);
    let pipe = load_under_way(&folder).await;
    let waiting = start_reloads(200);
    eventually(|| daemon.metric("wordkin_open_calls") == 201).await;
    finish_load(pipe);
    first.await.unwrap();
    let seen = in_time(waiting).await.unwrap();
    assert!(daemon.metric(r#"wordkin_reloads_total{outcome="ok"}"#) < 10);
    let latest_version = reload_at_once(&client, 1).await.remove(0);
    assert_eq!(seen, vec![latest_version; 200]);
}

#[tokio::test]
async fn a_daemon_that_ends_leaves_the_socket_of_its_successor() {
    let folder = folder();
    let expected = folder.write("a", conll("1 gau gau")).ok("apply a");
    let apply_remotely = || folder.ok("apply a --server unix:w.sock");
    let mut old = Daemon::start(&folder, "--listen unix:w.sock");
    folder.fails("serve --listen unix:w.sock", &["in use"]);
    std::fs::remove_file(folder.path("w.sock")).unwrap();
    let mut successor = Daemon::start(&folder, "--listen unix:w.sock");
    old.signal(Signal::TERM);
    assert!(old.wait().success());
    assert_eq!(apply_remotely(), expected);

    // An open connection keeps a daemon alive for two seconds after it has stopped listening.
    let _lingering = UnixStream::connect(folder.path("w.sock")).unwrap();
    // Once a later connection has been served, that one has been accepted too.
    apply_remotely();
    successor.signal(Signal::TERM);
    eventually(|| UnixStream::connect(folder.path("w.sock")).is_err()).await;
    let _last = Daemon::start(&folder, "--listen unix:w.sock");
    assert!(successor.wait().success());
    assert_eq!(apply_remotely(), expected);
}

#[tokio::test]
async fn with_few_descriptors_neither_silent_nor_idle_peers_keep_out_a_new_client_or_a_reload() {
    let mut folder = folder();
    folder.ulimit = Some("-n 64".into());
    let mut daemon = Daemon::start(&folder, "--metrics 127.0.0.1:0");
    let earlier = RawClient::connect(&daemon.address).await;
    assert_eq!(earlier.describe().await, Code::Ok);
    let mut silent = Vec::new();
    for address in [&daemon.address, daemon.metrics_address()].repeat(50) {
        silent.push(TcpStream::connect(address).await.unwrap());
    }
    let mut newcomer = in_time(daemon.client()).await;
    in_time(newcomer.reload(ReloadRequest {})).await.unwrap();
    drop(newcomer);
    assert_eq!(earlier.describe().await, Code::Ok);
    daemon.wait_for("too many connections");

    let mut idle = Vec::new();
    for _ in 0..100 {
        let client = RawClient::connect(&daemon.address).await;
        assert_eq!(in_time(client.describe()).await, Code::Ok);
        idle.push(client);
    }
}
