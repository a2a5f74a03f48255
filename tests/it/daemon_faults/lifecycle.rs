//! Starting, reloading, and handing over to the next daemon.

use super::raw::{RawClient, framed};
use super::{OpenStream, eventually, in_time};
use crate::daemon::folder;
use crate::support::daemon::{Daemon, request, text_request};
use crate::support::soak::reload_at_once;
use crate::support::{Folder, conll, example};
use prost::Message;
use rustix::process::Signal;
use std::fs::File;
use std::io::Write;
use std::os::unix::net::UnixStream;
use std::process::Command;
use std::time::Duration;
use tonic::Code;
use wordkin::server::proto::ReloadRequest;

const FIRST: &str = "pipelines.first.steps = [{ use = 'suffix' }]";
const SECOND: &str =
    "pipelines.second.steps = [{ use = 'suffix' }, { use = 'feats', table = 't.kin' }]";

/// Makes the configuration a pipe, so that the test decides how long the next load takes.
fn make_loading_wait(folder: &Folder) {
    std::fs::remove_file(folder.path("wordkin.toml")).unwrap();
    assert!(
        Command::new("mkfifo")
            .arg(folder.path("wordkin.toml"))
            .status()
            .unwrap()
            .success()
    );
}

/// Waits until a load has begun, and returns the pipe that it reads. Any later load will find `SECOND`.
async fn load_under_way(folder: &Folder) -> File {
    let path = folder.path("wordkin.toml");
    let pipe = tokio::task::spawn_blocking(|| File::options().write(true).open(path))
        .await
        .unwrap()
        .unwrap();
    std::fs::remove_file(folder.path("wordkin.toml")).unwrap();
    folder.write("wordkin.toml", SECOND);
    pipe
}

#[tokio::test]
async fn sighup_during_the_first_load_reloads_afterwards() {
    let folder = folder();
    make_loading_wait(&folder);
    let daemon = Daemon::spawn(Daemon::command(&folder, ""));
    let mut pipe = load_under_way(&folder).await;
    daemon.signal(Signal::HUP);
    pipe.write_all(FIRST.as_bytes()).unwrap();
    drop(pipe);
    let mut daemon = daemon.listening();
    daemon.wait_for("reloaded");
    let described = daemon
        .client()
        .await
        .describe(wordkin::server::proto::DescribeRequest {})
        .await;
    assert_eq!(described.unwrap().into_inner().pipelines[0].name, "second");
}

#[tokio::test]
async fn sigterm_during_the_first_load_ends_a_daemon_cleanly_and_fails_a_check() {
    for (flags, code) in [("", 0), ("--check", 1)] {
        let folder = folder();
        make_loading_wait(&folder);
        let mut daemon = Daemon::spawn(Daemon::command(&folder, flags));
        let _pipe = load_under_way(&folder).await;
        daemon.signal(Signal::TERM);
        assert_eq!(daemon.wait().code(), Some(code));
    }
}

#[test]
fn the_sample_unit_always_restarts_and_gives_tables_time_to_build() {
    let unit = example("wordkin.service");
    for setting in ["Restart=always", "TimeoutStartSec=infinity"] {
        assert!(unit.lines().any(|line| line == setting), "{setting}");
    }
}

#[tokio::test]
async fn reloads_that_wait_share_one_load_that_began_after_them() {
    let folder = folder();
    let daemon = Daemon::start(&folder, "--metrics 127.0.0.1:0");
    let client = daemon.client().await;
    let reloads = |callers| {
        let client = client.clone();
        tokio::spawn(async move { reload_at_once(&client, callers).await })
    };
    make_loading_wait(&folder);
    let first = reloads(1);
    let mut pipe = load_under_way(&folder).await;
    let waiting = reloads(200);
    eventually(|| daemon.metric("wordkin_open_calls") == 201).await;
    pipe.write_all(FIRST.as_bytes()).unwrap();
    drop(pipe);
    first.await.unwrap();
    let seen = in_time(waiting).await.unwrap();
    assert!(daemon.metric(r#"wordkin_reloads_total{outcome="ok"}"#) < 10);
    assert_eq!(seen, vec![reloads(1).await.unwrap().remove(0); 200]);
}

#[tokio::test]
async fn streams_of_many_reloads_share_a_table_that_a_step_gives_by_path() {
    let paths: String = (0..100_000)
        .map(|word| format!("{:b}\tw{word:060}\n", 8 + word % 8))
        .collect();
    let folder = Folder::with_table(&paths, "");
    let daemon = Daemon::start(folder.write("wordkin.toml", SECOND), "");
    let mut client = daemon.client().await;
    let before = daemon.resident_megabytes();
    let mut streams = Vec::new();
    for _ in 0..30 {
        streams.push(OpenStream::new(&mut client).await.unwrap());
        client.reload(ReloadRequest {}).await.unwrap();
    }
    let table_megabytes = folder.bytes("t.kin").len() as f64 / 1e6;
    assert!(daemon.resident_megabytes() - before < 10.0 * table_megabytes);

    let old = streams[0].ask().await;
    folder.write("new", "0\tgau\n").ok("import new -o t.kin");
    client.reload(ReloadRequest {}).await.unwrap();
    let new = client
        .annotate(request(["gau"]))
        .await
        .unwrap()
        .into_inner();
    assert_eq!([old.coverage[0].known, new.coverage[0].known], [0, 1]);
}

#[tokio::test]
async fn a_daemon_that_ends_leaves_the_socket_of_its_successor() {
    let folder = folder();
    folder.write("a", conll("1 gau gau"));
    let mut old = Daemon::start(&folder, "--listen unix:w.sock");
    folder.fails("serve --listen unix:w.sock", &["in use"]);
    std::fs::remove_file(folder.path("w.sock")).unwrap();
    let mut successor = Daemon::start(&folder, "--listen unix:w.sock");
    old.signal(Signal::TERM);
    assert!(old.wait().success());
    assert_eq!(
        folder.ok("apply a --server unix:w.sock"),
        folder.ok("apply a")
    );

    // A connection that stays open keeps a daemon for two seconds after it has stopped listening.
    let _lingering = UnixStream::connect(folder.path("w.sock")).unwrap();
    folder.ok("apply a --server unix:w.sock");
    successor.signal(Signal::TERM);
    eventually(|| UnixStream::connect(folder.path("w.sock")).is_err()).await;
    let _last = Daemon::start(&folder, "--listen unix:w.sock");
    assert!(successor.wait().success());
    assert_eq!(
        folder.ok("apply a --server unix:w.sock"),
        folder.ok("apply a")
    );
}

#[tokio::test]
async fn a_drain_waits_for_a_finished_reply_that_is_still_leaving() {
    let mut daemon = Daemon::start(&folder(), "");
    let client = RawClient::connect(&daemon.address).await;
    let mut call = client.open("AnnotateText", &[]).await;
    call.send(framed(
        false,
        &text_request(example("treebank.conllu").repeat(100)).encode_to_vec(),
    ))
    .await;
    call.end();
    let reply = call.unread().await;
    daemon.signal(Signal::TERM);
    daemon.wait_for("draining");
    // This is longer than the two seconds that connections get after the drain.
    tokio::time::sleep(Duration::from_secs(3)).await;
    assert_eq!(reply.status().await.code(), Code::Ok);
}
