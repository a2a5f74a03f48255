//! The daemon's calls, and who may make them.

use crate::support::daemon::{
    Client, Daemon, outcome, replies_to, reply_to, request, text_request,
};
use crate::support::{Folder, PAPER_PATHS, column, conll, example, example_program};
use std::sync::Arc;
use tokio_stream::iter;
use tonic::Code;
use wordkin::server::{self, proto};
use wordkin::transform::Registry;

const CONFIG: &str = "[tables.eu]\n\
    path = 't.kin'\n\
    [pipelines.p]\n\
    steps = [{ use = 'feats', table = 'eu' }, { use = 'suffix' }]\n";

/// A folder that configures the table `eu` and the pipeline `p`.
pub fn folder() -> Folder {
    let folder = Folder::with_table(PAPER_PATHS, "--key lemma+suffix");
    folder.write("wordkin.toml", CONFIG);
    folder
}

/// Writes `NAME.pem` and `NAME.key`, and returns the flags that use them.
pub fn make_identity(folder: &Folder, name: &str) -> String {
    let made = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    folder.write(&format!("{name}.pem"), made.cert.pem());
    folder.write(&format!("{name}.key"), made.signing_key.serialize_pem());
    format!("--tls-cert {name}.pem --tls-key {name}.key")
}

#[tokio::test]
async fn sentences_come_back_with_what_was_written_and_a_bad_one_with_its_own_error() {
    let mut asked = request(["Donostiara gauean", "a b", "a b", "gau"]);
    asked.sentences[0].lemma = vec!["Donostia".into(), "gau".into()];
    asked.sentences[1].lemma.clear();
    asked.sentences[2].lemma.pop();
    asked.sentences[3].feats = vec!["Z=1".into()];
    let daemon = Daemon::start(&folder(), "");
    let mut client = daemon.client().await;
    let reply = reply_to(client.annotate(asked.clone())).await;

    let feats = |sentence: usize| outcome(&reply.results[sentence]).unwrap();
    let error = |sentence: usize| &outcome(&reply.results[sentence]).unwrap_err().message;
    let expected = [
        "ClusterF=10100|ClusterS=1010|Suffix=ra",
        "ClusterF=111111|ClusterS=1111|Suffix=ean",
    ];
    assert_eq!(feats(0), expected);
    assert!(error(1).contains("no LEMMA"));
    assert!(error(2).contains("expected 2 values in LEMMA"));
    assert_eq!(feats(3), ["ClusterF=111111|ClusterS=1111|Z=1"]);

    let streamed = replies_to(client.annotate_stream(iter([asked.clone(), asked]))).await;
    assert_eq!(streamed, [reply.clone(), reply]);
}

#[tokio::test]
async fn text_goes_on_after_a_bad_sentence_and_a_stream_remembers_its_columns() {
    let folder = folder();
    let daemon = Daemon::start(&folder, "");
    let mut client = daemon.client().await;
    let good = conll("1 gau gau");
    let without_lemmas = conll("1 a\n2 b");
    let mixed = format!("{good}1\tbad\n2\trow\n\n{without_lemmas}{good}");
    let asked = text_request(mixed.replace('\n', "\r\n"));
    let reply = reply_to(client.annotate_text(asked)).await;
    assert_eq!(reply.text, folder.apply(good.repeat(2), ""));
    let lines: Vec<_> = reply.errors.iter().map(|error| error.line).collect();
    assert_eq!(lines, [3, 6]);

    let parts = [
        text_request("# global.columns = FEATS LEMMA FORM\n_\tx\tx\n\n"),
        text_request("_\tgau\tgau\n\n"),
    ];
    let replies = replies_to(client.annotate_text_stream(iter(parts))).await;
    assert_eq!(
        replies[1].text,
        "ClusterF=111111|ClusterS=1111\tgau\tgau\n\n"
    );
}

#[tokio::test]
async fn lookup_and_describe_know_only_configured_names() {
    let folder = folder();
    let daemon = Daemon::start(&folder, "");
    let mut client = daemon.client().await;
    let lookup = |table: &str| proto::LookupRequest {
        table: table.to_owned(),
        words: vec!["gau".into(), "x".into()],
        ..Default::default()
    };
    let entries = reply_to(client.lookup(lookup("eu"))).await.entries;
    assert_eq!(entries[0].cluster, "111111");
    assert_eq!(entries[0].count, 5);
    assert!(!entries[1].known);

    let refusal = client.lookup(lookup("t.kin")).await.unwrap_err();
    assert_eq!(refusal.code(), Code::NotFound);
    let naming_a_step = proto::AnnotateRequest {
        pipeline: "feats table=t.kin".into(),
        ..request(["gau"])
    };
    let refusal = client.annotate(naming_a_step).await.unwrap_err();
    assert_eq!(refusal.code(), Code::NotFound);

    let described = reply_to(client.describe(proto::DescribeRequest {})).await;
    assert_eq!(described.pipelines[0].reads, ["form", "lemma", "feats"]);
    assert_eq!(described.tables[0].words, 6);
    let summary = folder.write("a", conll("1 a")).messages("apply a");
    assert!(summary.contains(&described.pipelines[0].version));
}

/// The two versions of reflection have the same names for distinct types.
macro_rules! listed_services {
    ($version:ident, $channel:expr) => {{
        use tonic_reflection::pb::$version as pb;
        let list = pb::server_reflection_request::MessageRequest::ListServices(String::new());
        let asked = pb::ServerReflectionRequest {
            host: String::new(),
            message_request: Some(list),
        };
        let mut client = pb::server_reflection_client::ServerReflectionClient::new($channel);
        let mut replies = reply_to(client.server_reflection_info(iter([asked]))).await;
        format!("{:?}", replies.message().await.unwrap())
    }};
}

#[tokio::test]
async fn reflection_lists_the_service_in_both_versions() {
    let daemon = Daemon::start(&folder(), "");
    let v1 = listed_services!(v1, daemon.channel().await);
    assert!(v1.contains("wordkin.v1.Wordkin"));
    let v1alpha = listed_services!(v1alpha, daemon.channel().await);
    assert!(v1alpha.contains("wordkin.v1.Wordkin"));
}

/// Compares `apply` through a daemon with these flags with `apply` by itself.
fn check_apply_through_daemon(folder: &Folder, flags: &str) {
    let good = example("treebank.conllu").repeat(500);
    let rows = "gau\tgauean\tx\t_\n\n".repeat(20_000);
    folder
        .write("a.conllu", &good)
        .write(
            "plus",
            format!("# global.columns = LEMMA FORM X FEATS\n{rows}"),
        )
        .write("empty", "")
        .write("bad.conllu", format!("{good}1\tx\n"))
        .write("latin", [good.as_bytes(), b"\xff\n"].concat());
    let daemon = Daemon::start(folder, flags);
    let server = format!("--server {}", daemon.address);
    for file in [
        "a.conllu",
        "plus",
        "empty",
        "bad.conllu -o out",
        "latin -o out",
    ] {
        let remote = folder.run(&format!("apply {file} {server}"));
        let local = folder.run(&format!("apply {file}"));
        assert!(remote == local, "{file}");
    }
    let wrong_version = format!("apply empty {server} --expect-version 0");
    folder.fails(&wrong_version, &["FailedPrecondition"]);
}

#[test]
fn apply_through_the_daemon_gives_the_same_bytes_and_the_same_errors() {
    check_apply_through_daemon(&folder(), "");
}

#[cfg(unix)]
#[test]
fn a_unix_socket_serves_the_same_and_replaces_only_a_stale_socket() {
    let folder = folder();
    check_apply_through_daemon(&folder, "--listen unix:w.sock");
    // That daemon was killed, and has left its socket behind.
    folder.fails(
        "apply a.conllu --server unix:w.sock -o out",
        &["cannot connect"],
    );
    let _successor = Daemon::start(&folder, "--listen unix:w.sock");
    folder.fails("serve --listen unix:a.conllu", &["in use"]);
}

#[cfg(windows)]
#[test]
fn a_unix_socket_is_refused_with_advice() {
    let folder = folder();
    folder.write("a", conll("1 gau gau"));
    for verb in [
        "serve --listen",
        "serve --check --listen",
        "apply a --server",
    ] {
        folder.fails(
            &format!("{verb} unix:w.sock"),
            &["Unix sockets", "HOST:PORT"],
        );
    }
}

/// Checks that a daemon with TLS and the flag `guard` serves only clients with the flags `right`.
fn check_guard(folder: &Folder, guard: &str, right: &str, wrong: &str) {
    folder.write("a", conll("1 gau gau"));
    make_identity(folder, "other");
    let identity = make_identity(folder, "server");
    let daemon = Daemon::start(folder, &format!("{identity} {guard}"));
    let apply = |flags: &str| format!("apply a --server {} {flags}", daemon.address);
    let remote = folder.ok(&apply(&format!("--tls-ca server.pem {right}")));
    assert_eq!(remote, folder.ok("apply a"));
    for flags in [
        String::new(),
        "--tls-ca server.pem".to_owned(),
        format!("--tls-ca server.pem {wrong}"),
        format!("--tls-ca other.pem {right}"),
    ] {
        folder.fails(&apply(&flags), &[&daemon.address]);
    }
    let check = format!("serve --check --listen 0.0.0.0:1 {identity} {guard}");
    assert!(folder.messages(&check).contains("is sound"));
}

#[test]
fn a_token_keeps_strangers_out() {
    let folder = folder();
    folder.write("token", "secret\r\n").write("wrong", "guess");
    let token = "--token-file token";
    check_guard(&folder, token, token, "--token-file wrong");
}

#[test]
fn a_client_certificate_keeps_strangers_out() {
    let folder = folder();
    let client = make_identity(&folder, "client");
    let stranger = make_identity(&folder, "stranger");
    check_guard(&folder, "--tls-ca client.pem", &client, &stranger);
}

#[test]
fn an_unprotected_port_beyond_loopback_has_to_be_allowed() {
    let folder = folder();
    folder.write("token", "secret");
    for flags in [
        "--listen 0.0.0.0:1",
        "--listen 0.0.0.0:1 --token-file token",
        "--metrics 0.0.0.0:1",
    ] {
        folder.fails(&format!("serve --check {flags}"), &["--allow-insecure"]);
        folder.ok(&format!("serve --check {flags} --allow-insecure"));
    }
}

#[tokio::test]
async fn metrics_count_calls_and_unknown_words_and_hold_no_text() {
    let mut daemon = Daemon::start(&folder(), "--metrics 127.0.0.1:0");
    let mut client = daemon.client().await;
    reply_to(client.annotate(request(["gau confidential"]))).await;
    let unknown_pipeline = proto::AnnotateRequest {
        pipeline: "confidential".into(),
        ..Default::default()
    };
    client.annotate(unknown_pipeline).await.unwrap_err();
    let page = daemon.metrics();
    for line in [
        r#"wordkin_calls_total{method="Annotate",code="NotFound"} 1"#,
        r#"wordkin_call_seconds_count{method="Annotate"} 2"#,
        r#"wordkin_tokens_total{pipeline="p"} 2"#,
        r#"wordkin_table_unknown_tokens_total{table="eu"} 1"#,
    ] {
        assert!(page.contains(line), "{page}");
    }
    daemon.request_stop();
    drop(client);
    daemon.wait_for("stopped");
    assert!(!page.contains("confidential"));
    assert!(!format!("{:?}", daemon.log).contains("confidential"));
}

#[test]
fn the_example_plugin_has_its_step_in_the_command_line_and_the_daemon() {
    let mut folder = Folder::new();
    folder.program = example_program("length_step");
    assert!(
        folder.program.exists(),
        "run `cargo test`, which builds the examples"
    );
    let local = folder.apply(conll("1 dog\n2 wheelbarrow"), "--step 'length most=5'");
    assert_eq!(column(&local, 5), ["Length=3", "Length=5"]);
    assert!(
        folder
            .ok("steps")
            .contains("length: Add each word's length")
    );

    folder.write(
        "wordkin.toml",
        "[pipelines.p]\nsteps = [{ use = 'length' }]",
    );
    let daemon = Daemon::start(&folder, "");
    let remote = folder.ok(&format!("apply input --server {}", daemon.address));
    assert_eq!(column(&remote, 5), ["Length=3", "Length=10"]);
}

fn library_options(folder: &Folder) -> server::Daemon {
    server::Daemon {
        config: folder.path("wordkin.toml"),
        listen: "127.0.0.1:0".parse().unwrap(),
        ..Default::default()
    }
}

async fn start_in_this_process(folder: &Folder) -> (server::Handle, Client) {
    let loaded = library_options(folder).load(Registry::builtin(), Arc::new(()));
    let handle = loaded.unwrap().start().await.unwrap();
    let client = Client::connect(format!("http://{}", handle.address())).await;
    (handle, client.unwrap())
}

#[tokio::test]
async fn a_program_reloads_and_stops_the_daemon_through_its_handle() {
    let folder = folder();
    let (handle, mut client) = start_in_this_process(&folder).await;
    let before = reply_to(client.annotate(request(["gau"]))).await;

    folder.write("t.kin", "not a table");
    let error = handle.reload().await.unwrap_err();
    assert!(error.to_string().contains("t.kin"), "{error}");
    folder.write("new", "0\tgau\n").ok("import new -o t.kin");
    let described = handle.reload().await.unwrap();
    let after = reply_to(client.annotate(request(["gau"]))).await;
    assert_ne!(after.version, before.version);
    assert_eq!(after.version, described.pipelines[0].version);

    handle.stop().await;
    assert!(client.annotate(request(["gau"])).await.is_err());
}

#[tokio::test]
async fn dropping_the_handle_ends_open_streams() {
    let (handle, mut client) = start_in_this_process(&folder()).await;
    let mut replies = reply_to(client.annotate_stream(tokio_stream::pending())).await;
    drop(handle);
    assert!(replies.message().await.is_err());
}

#[test]
fn the_library_refuses_the_options_that_the_flags_would() {
    let folder = folder();
    let error_of = |options: server::Daemon| {
        let loaded = options.load(Registry::builtin(), Arc::new(()));
        loaded.err().unwrap().to_string()
    };
    let mut without_key = library_options(&folder);
    without_key.access.tls_cert = Some(folder.path("server.pem"));
    assert_eq!(error_of(without_key), "give tls_cert and tls_key together");
    let mut without_messages = library_options(&folder);
    without_messages.max_message_mib = 0;
    assert!(error_of(without_messages).contains("max_message_mib"));
    let mut without_memory = library_options(&folder);
    without_memory.max_in_flight_mib = 0;
    assert!(error_of(without_memory).contains("max_in_flight_mib"));
}
