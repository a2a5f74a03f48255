//! The daemon's calls, and who may make them.

use crate::support::daemon::{Daemon, outcome, request};
use crate::support::{Folder, PAPER_PATHS, column, conll, example};
use tokio_stream::{StreamExt, iter};
use tonic::Code;
use wordkin::server::proto::{self, AnnotateTextRequest};

pub fn folder() -> Folder {
    let folder = Folder::with_table(PAPER_PATHS, "--key lemma+suffix");
    folder.write("wordkin.toml", "[tables.eu]\npath = 't.kin'\n[pipelines.p]\nsteps = [{ use = 'feats', table = 'eu' }, { use = 'suffix' }]\n");
    folder
}

#[tokio::test]
async fn sentences_come_back_with_what_was_written_and_a_bad_one_with_its_own_error() {
    let (folder, mut asked) = (
        folder(),
        request(["Donostiara gauean", "a b", "a b", "gau"]),
    );
    asked.sentences[0].lemma = vec!["Donostia".into(), "gau".into()];
    asked.sentences[1].lemma.clear();
    asked.sentences[2].lemma.pop();
    asked.sentences[3].feats = vec!["Z=1".into()];
    let daemon = Daemon::start(&folder, "");
    let mut client = daemon.client().await;
    let reply = client.annotate(asked.clone()).await.unwrap().into_inner();
    assert_eq!(
        outcome(&reply.results[0]).unwrap(),
        [
            "ClusterF=10100|ClusterS=1010|Suffix=ra",
            "ClusterF=111111|ClusterS=1111|Suffix=ean"
        ]
    );
    assert!(
        outcome(&reply.results[1])
            .unwrap_err()
            .message
            .contains("no LEMMA")
    );
    assert!(
        outcome(&reply.results[2])
            .unwrap_err()
            .message
            .contains("expected 2 values in LEMMA")
    );
    assert_eq!(
        outcome(&reply.results[3]).unwrap(),
        ["ClusterF=111111|ClusterS=1111|Z=1"]
    );
    let streamed = client
        .annotate_stream(iter([asked.clone(), asked]))
        .await
        .unwrap()
        .into_inner();
    assert_eq!(
        streamed.map(Result::unwrap).collect::<Vec<_>>().await,
        [reply.clone(), reply]
    );
}

#[tokio::test]
async fn text_goes_on_behind_a_bad_sentence_and_a_stream_remembers_its_columns() {
    let (folder, good) = (folder(), conll("1 gau gau"));
    let daemon = Daemon::start(&folder, "");
    let text = |text: &str| AnnotateTextRequest {
        text: text.to_owned(),
        ..Default::default()
    };
    let mixed =
        format!("{good}1\tbad\n2\trow\n\n{}{good}", conll("1 a\n2 b")).replace('\n', "\r\n");
    let reply = daemon
        .client()
        .await
        .annotate_text(text(&mixed))
        .await
        .unwrap()
        .into_inner();
    assert_eq!(reply.text, folder.apply(good.repeat(2), ""));
    assert_eq!(
        reply
            .errors
            .iter()
            .map(|error| error.line)
            .collect::<Vec<_>>(),
        [3, 6]
    );
    let parts = [
        text("# global.columns = FEATS LEMMA FORM\n_\tx\tx\n\n"),
        text("_\tgau\tgau\n\n"),
    ];
    let replies = daemon
        .client()
        .await
        .annotate_text_stream(iter(parts))
        .await
        .unwrap()
        .into_inner();
    assert_eq!(
        replies
            .map(|reply| reply.unwrap().text)
            .collect::<Vec<_>>()
            .await[1],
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
    let entries = client
        .lookup(lookup("eu"))
        .await
        .unwrap()
        .into_inner()
        .entries;
    assert_eq!(
        (
            entries[0].cluster.as_str(),
            entries[0].count,
            entries[1].known
        ),
        ("111111", 5, false)
    );
    assert_eq!(
        client.lookup(lookup("t.kin")).await.unwrap_err().code(),
        Code::NotFound
    );
    let asked = proto::AnnotateRequest {
        pipeline: "feats table=t.kin".into(),
        ..request(["gau"])
    };
    assert_eq!(
        client.annotate(asked).await.unwrap_err().code(),
        Code::NotFound
    );
    let described = client
        .describe(proto::DescribeRequest {})
        .await
        .unwrap()
        .into_inner();
    assert_eq!(
        (&described.pipelines[0].reads, described.tables[0].words),
        (&["form", "lemma", "feats"].map(String::from).to_vec(), 6)
    );
    assert!(
        folder
            .write("a", conll("1 a"))
            .both("apply a")
            .1
            .contains(&described.pipelines[0].version)
    );
}

#[tokio::test]
async fn reflection_lists_the_service_in_both_versions() {
    macro_rules! lists_wordkin {
        ($version:ident, $channel:expr) => {{
            use tonic_reflection::pb::$version::{
                ServerReflectionRequest, server_reflection_client::*, server_reflection_request::*,
            };
            let asked = ServerReflectionRequest {
                host: String::new(),
                message_request: Some(MessageRequest::ListServices(String::new())),
            };
            let mut replies = ServerReflectionClient::new($channel)
                .server_reflection_info(iter([asked]))
                .await
                .unwrap()
                .into_inner();
            format!("{:?}", replies.message().await.unwrap()).contains("wordkin.v1.Wordkin")
        }};
    }
    let daemon = Daemon::start(&folder(), "");
    assert!(
        lists_wordkin!(v1, daemon.channel().await)
            && lists_wordkin!(v1alpha, daemon.channel().await)
    );
}

#[test]
fn apply_through_the_daemon_gives_the_same_bytes_and_the_same_errors() {
    let (folder, good) = (folder(), example("treebank.conllu").repeat(500));
    let plus = format!(
        "# global.columns = LEMMA FORM X FEATS\n{}",
        "gau\tgauean\tx\t_\n\n".repeat(20_000)
    );
    folder
        .write("a.conllu", &good)
        .write("plus", plus)
        .write("empty", "");
    folder
        .write("bad.conllu", format!("{good}1\tx\n"))
        .write("latin", [good.as_bytes(), b"\xff\n"].concat());
    for flags in ["", "--listen unix:w.sock"] {
        let daemon = Daemon::start(&folder, flags);
        for file in [
            "a.conllu",
            "plus",
            "empty",
            "bad.conllu -o out",
            "latin -o out",
        ] {
            assert!(
                folder.run(&format!("apply {file} --server {}", daemon.address))
                    == folder.run(&format!("apply {file}")),
                "{file}"
            );
        }
        folder.fails(
            &format!("apply empty --server {} --expect-version 0", daemon.address),
            &["FailedPrecondition"],
        );
    }
    folder.fails(
        "apply a.conllu --server unix:w.sock -o out",
        &["cannot connect"],
    );
    drop(Daemon::start(&folder, "--listen unix:w.sock"));
    folder.fails("serve --listen unix:a.conllu", &["in use"]);
}

#[test]
fn tls_certificates_and_tokens_keep_strangers_out() {
    let folder = folder();
    for name in ["server", "client", "stranger"] {
        let made = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
        folder
            .write(&format!("{name}.pem"), made.cert.pem())
            .write(&format!("{name}.key"), made.signing_key.serialize_pem());
    }
    folder
        .write("token", "secret\r\n")
        .write("wrong", "guess")
        .write("a", conll("1 gau gau"));
    let identity = |name: &str| format!("--tls-cert {name}.pem --tls-key {name}.key");
    for (guard, right, wrong) in [
        (
            "--token-file token",
            "--token-file token".to_owned(),
            "--token-file wrong".to_owned(),
        ),
        (
            "--tls-ca client.pem",
            identity("client"),
            identity("stranger"),
        ),
    ] {
        let daemon = Daemon::start(&folder, &format!("{} {guard}", identity("server")));
        let apply = |flags: &str| format!("apply a --server {} {flags}", daemon.address);
        assert_eq!(
            folder.ok(&apply(&format!("--tls-ca server.pem {right}"))),
            folder.ok("apply a")
        );
        for flags in [
            String::new(),
            "--tls-ca server.pem".to_owned(),
            format!("--tls-ca server.pem {wrong}"),
            format!("--tls-ca stranger.pem {right}"),
        ] {
            folder.fails(&apply(&flags), &[&daemon.address]);
        }
        assert!(
            folder
                .both(&format!(
                    "serve --check --listen 0.0.0.0:1 {} {guard}",
                    identity("server")
                ))
                .1
                .contains("is sound")
        );
    }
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
    client
        .annotate(request(["gau confidential"]))
        .await
        .unwrap();
    client
        .annotate(proto::AnnotateRequest {
            pipeline: "confidential".into(),
            ..Default::default()
        })
        .await
        .unwrap_err();
    let page = daemon.metrics();
    for line in [
        r#"wordkin_calls_total{method="Annotate",code="NotFound"} 1"#,
        r#"wordkin_call_seconds_count{method="Annotate"} 2"#,
        r#"wordkin_tokens_total{pipeline="p"} 2"#,
        r#"wordkin_table_unknown_tokens_total{table="eu"} 1"#,
    ] {
        assert!(page.contains(line), "{page}");
    }
    daemon.signal(rustix::process::Signal::TERM);
    drop(client);
    daemon.wait_for("stopped");
    assert!(!format!("{page}{:?}", daemon.log).contains("confidential"));
}

#[test]
fn the_example_plugin_has_its_step_in_the_command_line_and_the_daemon() {
    let mut folder = Folder::new();
    folder.program = folder.program.with_file_name("examples/length_step");
    assert!(
        folder.program.exists(),
        "run `cargo test`, which builds the examples"
    );
    assert_eq!(
        column(
            &folder.apply(conll("1 dog\n2 wheelbarrow"), "--step 'length most=5'"),
            5
        ),
        ["Length=3", "Length=5"]
    );
    assert!(
        folder
            .ok("steps")
            .contains("length: Add each word's length")
    );
    let daemon = Daemon::start(
        folder.write(
            "wordkin.toml",
            "[pipelines.p]\nsteps = [{ use = 'length' }]",
        ),
        "",
    );
    assert_eq!(
        column(
            &folder.ok(&format!("apply input --server {}", daemon.address)),
            5
        ),
        ["Length=3", "Length=10"]
    );
}
