//! No run loses a file.

use crate::support::{Folder, conll, example, patterned_corpus, quoted};
use std::fs::File;
use std::io::{Read, Write};
use std::process::Stdio;

const NULL_DEVICE: &str = if cfg!(windows) { "NUL" } else { "/dev/null" };

#[test]
fn a_table_that_is_overwritten_during_a_run_changes_no_answer() {
    let folder = Folder::with_table("01\tdog\n10\tcat\n", "");
    folder.write("other.paths", "01\tcat\n10\tdog\n");
    folder.ok("import other.paths -o other.kin");
    let mut command = folder.command("apply --step 'terminals table=t.kin'");
    let mut process = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let mut input = process.stdin.take().unwrap();
    let mut output = process.stdout.take().unwrap();
    let reading = std::thread::spawn(move || {
        let mut text = String::new();
        output.read_to_string(&mut text).unwrap();
        text
    });
    // This is more than a pipe holds, so the table is open once it has been written.
    let half = "dog cat\n".repeat(100_000);
    input.write_all(half.as_bytes()).unwrap();
    folder.write("t.kin", folder.bytes("other.kin"));
    input.write_all(half.as_bytes()).unwrap();
    drop(input);
    assert!(process.wait().unwrap().success());
    assert!(reading.join().unwrap() == "01 10\n".repeat(200_000));
}

#[test]
fn standard_output_may_be_a_file_and_is_appended_to() {
    let folder = Folder::new();
    folder.write("a.txt", "new\n");
    folder.write("out", "old\n");
    let appending = File::options().append(true).open(folder.path("out"));
    let mut command = folder.command("apply -q");
    command.stdin(File::open(folder.path("a.txt")).unwrap());
    command.stdout(appending.unwrap());
    assert!(command.status().unwrap().success());
    assert_eq!(folder.read("out"), "old\nnew\n");
}

#[test]
fn two_outputs_never_share_a_file_and_none_replaces_what_a_configuration_reads() {
    let folder = Folder::new();
    folder.write("c.txt", patterned_corpus(50, 5));
    let build = "build exchange c.txt -k 4";
    let absolute = quoted(folder.path("y.kin"));
    for log in ["./y.kin", "y.kin", &absolute] {
        folder.fails(&format!("{build} --log {log} -o y.kin"), &["two outputs"]);
    }
    if cfg!(any(windows, target_os = "macos")) {
        folder.fails(&format!("{build} --log Y.KIN -o y.kin"), &["two outputs"]);
    }
    folder.fails(&format!("{build} --log - -o -"), &["two outputs"]);
    folder.ok(&format!("{build} --log {NULL_DEVICE} -o {NULL_DEVICE}"));
    assert_eq!(folder.names(), ["c.txt"]);

    let configure = |log: &str| {
        let recipe =
            format!("{{ method = 'exchange', corpus = 'c.txt', clusters = 4, log = '{log}' }}");
        let pipeline = "pipelines.p.steps = [{ use = 'terminals', table = 't' }]";
        folder.write(
            "wordkin.toml",
            format!("{pipeline}\ntables.t = {{ path = 't.kin', build = {recipe} }}"),
        )
    };
    folder.write("in.txt", "a0\n");
    configure("./t.kin").fails("apply in.txt", &["two outputs"]);
    configure("out").fails("apply in.txt -o out", &["two outputs"]);
    configure("in.txt").fails("apply in.txt", &["also an input"]);
    configure("wordkin.toml").fails("serve --check", &["also an input"]);
    configure("log").fails("apply in.txt -o c.txt", &["also an input"]);
    folder.write("token", "secret");
    folder.fails(
        "apply in.txt --server 127.0.0.1:0 --token-file token -o token",
        &["also an input"],
    );
}

#[test]
fn a_read_only_file_is_refused() {
    let folder = Folder::new();
    folder.write("a.txt", "a b\n");
    folder.write("kept", "old");
    let mut permissions = folder.path("kept").metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(folder.path("kept"), permissions).unwrap();
    folder.fails("apply a.txt -o kept", &["kept: ", "read-only"]);
    assert_eq!(folder.read("kept"), "old");
}

#[test]
fn a_folder_is_refused_as_an_output() {
    let folder = Folder::new();
    folder.write("a.txt", "a b\n");
    for output in ["missing/", "."] {
        folder.fails(&format!("apply a.txt -o {output}"), &["this is a folder"]);
    }
    folder.fails("apply a.txt -o missing/out", &["folder does not exist"]);
}

#[test]
fn split_replaces_a_file_of_other_content_only_when_asked() {
    let folder = Folder::new();
    folder.write("all.conllu", example("treebank.conllu"));
    folder.write("test.conllu", "mine");
    let split = "split all.conllu --held-out 0.4 --folds 0 -o .";
    folder.fails(split, &["test.conllu: ", "--force"]);
    assert_eq!(folder.read("test.conllu"), "mine");
    folder.ok(&format!("{split} --force"));
    folder.ok(split);
}

#[test]
fn companions_are_replaced_unless_someone_has_edited_them() {
    let folder = Folder::with_table("01\tdog\n", "");
    folder.write("a", conll("1 dog dog N"));
    folder.write("b.ptb", "(S (N dog))");
    folder.write("c.ptb", "(S (N cat))");
    folder.write("out.features.xml", folder.ok("companion malt"));
    folder.ok("apply a --for malt -o out");
    folder.ok("apply a --step 'feats table=t.kin' --for malt -o out");
    let edited = folder.read("out.features.xml").replace("FORM", "LEMMA");
    let before = folder.read("out");
    folder.write("out.features.xml", &edited);
    folder.fails(
        "apply a --for malt -o out",
        &["out.features.xml: ", "--force"],
    );
    assert_eq!(folder.read("out.features.xml"), edited);
    assert_eq!(folder.read("out"), before);
    folder.ok("apply a --for malt -o out --force");

    folder.ok("apply a --for udpipe -o out");
    assert!(!folder.path("out.features.xml").exists());
    assert!(!folder.read("out.version").contains("xml"));

    folder.ok("apply b.ptb --for berkeley -o trees");
    folder.ok("apply c.ptb --for berkeley -o trees");
    assert_eq!(folder.read("trees.sentences"), "cat\n");
    folder.write("trees.tags", "mine");
    folder.fails("apply b.ptb --for berkeley -o trees", &["trees.tags: "]);
    folder.ok("apply b.ptb -o trees");
    assert!(!folder.path("trees.sentences").exists());
    assert_eq!(folder.read("trees.tags"), "mine");
}

#[test]
fn a_flipped_bit_in_compressed_output_never_gives_other_text() {
    let folder = Folder::new();
    let text = patterned_corpus(40, 50);
    folder.write("a.txt", &text);
    folder.ok("apply a.txt -o a.zst");
    let packed = folder.bytes("a.zst");
    for place in (16..packed.len()).step_by(7) {
        let mut flipped = packed.clone();
        flipped[place] ^= 1;
        folder.write("flipped", flipped);
        let run = folder.run("apply flipped --format text");
        assert!(
            !run.status.success() || run.stdout == text.as_bytes(),
            "byte {place}"
        );
    }
}
