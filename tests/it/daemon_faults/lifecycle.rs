//! Reloading and stopping.

use super::OpenStream;
use super::raw::RawClient;
use crate::daemon::folder;
use crate::support::daemon::{Daemon, outcome, reply_to, request, text_request};
use crate::support::{Folder, example};
use prost::Message;
use std::time::Duration;
use tonic::Code;
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::{health_check_response::ServingStatus, health_client::HealthClient};
use wordkin::server::proto::{AnnotateRequest, ReloadRequest};

#[tokio::test(flavor = "multi_thread")]
async fn a_failed_reload_says_why_and_a_good_one_changes_only_new_calls() {
    let folder = folder();
    let mut daemon = Daemon::start(&folder, "");
    let mut client = daemon.client().await;
    let mut stream = OpenStream::new(&mut client).await.unwrap();
    let before = stream.ask().await;
    std::fs::remove_file(folder.path("t.kin")).unwrap();
    let refusal = client.reload(ReloadRequest {}).await.unwrap_err();
    assert_eq!(refusal.code(), Code::FailedPrecondition);
    assert!(refusal.message().contains("t.kin"));
    assert_eq!(reply_to(client.annotate(request(["gau"]))).await, before);

    folder.write("new", "0\tgau\n").ok("import new -o t.kin");
    #[cfg(unix)]
    daemon.signal(rustix::process::Signal::HUP);
    #[cfg(not(unix))]
    client.reload(ReloadRequest {}).await.unwrap();
    daemon.wait_for("reloaded");
    let after = reply_to(client.annotate(request(["gau"]))).await;
    assert_eq!(
        outcome(&after.results[0]).unwrap(),
        ["ClusterF=0|ClusterS=0"]
    );
    assert_ne!(after.version, before.version);
    assert_eq!(stream.ask().await, before);

    let for_old_version = AnnotateRequest {
        version: before.version,
        ..request(["gau"])
    };
    let refusal = client.annotate(for_old_version).await.unwrap_err();
    assert_eq!(refusal.code(), Code::FailedPrecondition);
}

#[tokio::test]
async fn streams_of_many_reloads_share_a_table_that_a_step_gives_by_path() {
    let line = |word| format!("{:b}\tw{word:060}\n", 8 + word % 8);
    let paths: String = (0..100_000).map(line).collect();
    let folder = Folder::with_table(&paths, "");
    let config = "pipelines.p.steps = [{ use = 'suffix' }, { use = 'feats', table = 't.kin' }]";
    let daemon = Daemon::start(folder.write("wordkin.toml", config), "");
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
    let new = reply_to(client.annotate(request(["gau"]))).await;
    assert_eq!(old.coverage[0].known, 0);
    assert_eq!(new.coverage[0].known, 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_drain_turns_health_off_serves_open_streams_and_ends_whatever_clients_do() {
    let mut daemon = Daemon::start(&folder(), "--drain-seconds 3");
    let mut client = daemon.client().await;
    let mut health_client = HealthClient::new(daemon.channel().await);
    let mut health = async || {
        let reply = reply_to(health_client.check(HealthCheckRequest::default())).await;
        reply.status()
    };
    assert_eq!(health().await, ServingStatus::Serving);
    let mut never_closed = OpenStream::new(&mut client).await.unwrap();
    let _silent = std::net::TcpStream::connect(&daemon.address).unwrap();

    daemon.request_stop();
    daemon.wait_for("draining");
    assert_eq!(health().await, ServingStatus::NotServing);
    assert_eq!(never_closed.ask().await.results.len(), 1);
    let refusal = client.annotate(request(["gau"])).await.unwrap_err();
    assert_eq!(refusal.code(), Code::Unavailable);
    assert!(daemon.wait().success());
}

#[tokio::test]
async fn a_drain_waits_for_a_finished_reply_that_is_still_leaving() {
    let mut daemon = Daemon::start(&folder(), "");
    let client = RawClient::connect(&daemon.address).await;
    let message = text_request(example("treebank.conllu").repeat(100)).encode_to_vec();
    let reply = client
        .call_without_reading("AnnotateText", &[], &message)
        .await;
    daemon.request_stop();
    daemon.wait_for("draining");
    // This is longer than the two seconds that connections get after the drain.
    tokio::time::sleep(Duration::from_secs(3)).await;
    assert_eq!(reply.status().await.code(), Code::Ok);
}

#[test]
fn the_end_of_standard_input_stops_a_private_daemon() {
    let mut daemon = Daemon::start(&folder(), "");
    daemon.close_stdin();
    daemon.wait_for("stopped");
    assert!(daemon.wait().success());
}

#[test]
fn the_sample_unit_always_restarts_and_gives_tables_time_to_build() {
    let unit = example("wordkin.service");
    for setting in ["Restart=always", "TimeoutStartSec=infinity"] {
        assert!(unit.lines().any(|line| line == setting), "{setting}");
    }
}
