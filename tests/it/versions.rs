//! A pipeline's version follows what it writes.

use crate::support::daemon::Daemon;
use crate::support::{Folder, conll, example_program};
use std::collections::BTreeSet;

fn folder() -> Folder {
    let folder = Folder::with_table("01\tdog\n10\tcat\n", "");
    folder.write("copy.kin", folder.bytes("t.kin"));
    folder.write("a", conll("1 dog dog N"));
    folder.write("other.paths", "00\tdog\n11\tcat\n");
    folder.ok("import other.paths -o other.kin");
    folder.write("s.rhai", "0.set_feature(\"A\", 0.cluster);");
    folder
}

fn version(folder: &Folder, arguments: &str) -> String {
    let messages = folder.messages(&format!("apply a {arguments}"));
    messages.split_once("pipeline ").unwrap().1[..16].to_owned()
}

#[test]
fn ways_of_asking_for_the_same_output_share_a_version_and_no_others_do() {
    let folder = folder();
    folder.write(
        "c.toml",
        "tables.t.path = 't.kin'\npipelines.p.steps = [{ table = 't', use = 'feats' }]",
    );
    let groups: [&[&str]; 11] = [
        &[
            "--step 'feats table=t.kin'",
            "--step 'feats table=./t.kin'",
            "--step 'feats table=copy.kin'",
            "--step 'feats column=feats bits=4 table=t.kin fallback=false'",
            "--step 'feats table=t.kin names=ClusterS,ClusterF'",
            "-c c.toml",
        ],
        &["--step 'feats table=other.kin'"],
        &["--step 'feats table=t.kin fallback=true'"],
        &["--step 'feats table=t.kin bits=1'"],
        &[
            "--step 'feats table=t.kin' --for malt",
            "-c c.toml --pipeline p --for malt",
        ],
        &["--step 'feats table=t.kin' --for malt --untagged"],
        &[
            "--step 'feats table=t.kin' --for udpipe",
            "--step 'feats table=t.kin column=misc' --step 'tags table=./t.kin unknown=0' \
             --for udpipe",
        ],
        &[
            "--step 'suffix rule=last'",
            "--step 'suffix rule=last3 name=Suffix'",
        ],
        &["--step 'suffix rule=last2'"],
        &[
            "--step 'script file=s.rhai table=t.kin'",
            "--step 'script table=copy.kin file=./s.rhai'",
        ],
        &["--step 'script file=s.rhai table=other.kin'"],
    ];
    let mut seen = BTreeSet::new();
    for group in groups {
        let versions: BTreeSet<String> = group
            .iter()
            .map(|arguments| version(&folder, arguments))
            .collect();
        assert_eq!(versions.len(), 1, "{group:?}");
        assert!(seen.insert(versions), "{group:?}");
    }
}

#[test]
fn a_plugin_s_version_follows_its_options_with_their_defaults() {
    let mut folder = folder();
    folder.program = example_program("length_step");
    let [default, same, other] =
        ["", "most=10", "most=9"].map(|most| version(&folder, &format!("--step 'length {most}'")));
    assert!(default == same);
    assert!(same != other);
}

#[test]
fn the_version_is_kept_in_the_companions_and_agrees_with_the_daemon_s() {
    let folder = folder();
    for target in ["malt", "mate", "udpipe"] {
        let version = version(
            &folder,
            &format!("--step 'feats table=t.kin' --for {target} -o {target}"),
        );
        assert_eq!(
            folder.read(&format!("{target}.version")).lines().next(),
            Some(&*version)
        );
    }
    let version = &folder.read("malt.version")[..16];
    assert!(folder.read("malt.features.xml").contains(version));
    let pipeline = "pipelines.p = { for = 'malt', steps = [{ use = 'feats', table = 't' }] }";
    folder.write(
        "wordkin.toml",
        format!("tables.t.path = 'copy.kin'\n{pipeline}"),
    );
    let daemon = Daemon::start(&folder, "");
    folder.ok(&format!(
        "apply a --server {} --expect-version {version} -o served",
        daemon.address
    ));
    for extension in ["", ".version", ".features.xml"] {
        assert_eq!(
            folder.read(&format!("served{extension}")),
            folder.read(&format!("malt{extension}"))
        );
    }
}

#[test]
fn an_empty_version_is_refused() {
    folder().fails("apply a --expect-version ''", &["the version is empty"]);
}
