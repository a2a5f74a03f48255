//! No run loses a file, or shows one to more people than before.

use crate::support::{Folder, conll, example, patterned_corpus};
use std::fs::{File, Permissions};
use std::io::{Read, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::process::Stdio;

fn set_mode(folder: &Folder, name: &str, mode: u32) {
    std::fs::set_permissions(folder.path(name), Permissions::from_mode(mode)).unwrap();
}

fn mode(folder: &Folder, name: &str) -> u32 {
    folder.path(name).metadata().unwrap().mode() & 0o777
}

#[test]
fn a_table_that_is_overwritten_during_a_run_changes_no_answer() {
    let folder = Folder::with_table("01\tdog\n10\tcat\n", "");
    folder
        .write("other.paths", "01\tcat\n10\tdog\n")
        .ok("import other.paths -o other.kin");
    let mut command = folder.command("apply --step 'terminals table=t.kin'");
    let mut process = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let (mut input, mut output) = (
        process.stdin.take().unwrap(),
        process.stdout.take().unwrap(),
    );
    let reading = std::thread::spawn(move || {
        let mut text = String::new();
        output.read_to_string(&mut text).map(|_| text)
    });
    // This is more than a pipe holds, so the table is open once it has been written.
    let half = "dog cat\n".repeat(100_000);
    input.write_all(half.as_bytes()).unwrap();
    folder.write("t.kin", folder.bytes("other.kin"));
    input.write_all(half.as_bytes()).unwrap();
    drop(input);
    assert!(process.wait().unwrap().success());
    assert!(reading.join().unwrap().unwrap() == "01 10\n".repeat(200_000));
}

#[test]
fn a_descriptor_is_appended_to_by_any_of_its_names() {
    let folder = Folder::new();
    folder.write("a.txt", "new\n");
    symlink("/dev/stdout", folder.path("link")).unwrap();
    for redirection in [
        "/dev/fd/1 >>",
        "/proc/self/fd/1 >>",
        "link >>",
        "/dev/stderr 2>>",
        "/dev/fd/3 3>>",
    ] {
        folder.write("out", "old\n");
        let line = format!(
            "'{}' apply -q a.txt -o {redirection} out",
            folder.program.display()
        );
        let status = std::process::Command::new("sh")
            .args(["-c", &line])
            .current_dir(folder.path(""))
            .status();
        assert!(status.unwrap().success());
        assert_eq!(folder.read("out"), "old\nnew\n", "{redirection}");
    }
    let mut command = folder.command("apply a.txt -o /dev/stdin");
    assert!(
        !command
            .stdin(File::open(folder.path("out")).unwrap())
            .output()
            .unwrap()
            .status
            .success()
    );
}

#[test]
fn two_outputs_never_share_a_file_and_none_replaces_what_a_configuration_reads() {
    let folder = Folder::new();
    folder.write("c.txt", patterned_corpus(50, 5));
    symlink("y.kin", folder.path("link")).unwrap();
    for log in ["./y.kin", "link", "y.kin"] {
        folder.fails(
            &format!("build exchange c.txt -k 4 --log {log} -o y.kin"),
            &["two outputs"],
        );
    }
    folder.fails(
        "build exchange c.txt -k 4 --log /dev/stdout -o -",
        &["two outputs"],
    );
    folder.ok("build exchange c.txt -k 4 --log /dev/null -o /dev/null");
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
    folder.write("token", "secret").fails(
        "apply in.txt --server unix:none --token-file token -o token",
        &["also an input"],
    );
}

#[test]
fn a_read_only_file_is_refused_and_a_dangling_link_written_through() {
    let folder = Folder::new();
    folder.write("a.txt", "a b\n").write("kept", "old");
    set_mode(&folder, "kept", 0o444);
    folder.fails("apply a.txt -o kept", &["kept: ", "read-only"]);
    assert_eq!(folder.read("kept"), "old");
    std::fs::create_dir(folder.path("inner")).unwrap();
    symlink("real", folder.path("inner/link")).unwrap();
    folder.ok("apply a.txt -o inner/link");
    assert!(folder.path("inner/link").is_symlink() && folder.read("inner/real") == "a b\n");
    folder.fails("apply a.txt -o missing/", &["folder"]);
}

/// Only root can give a file away, so for others the owner and group are their own throughout.
#[test]
fn a_replaced_file_keeps_its_owner_and_group() {
    let folder = Folder::new();
    folder.write("a.txt", "a b\n").write("t.kin", "old");
    set_mode(&folder, "t.kin", 0o640);
    if rustix::process::geteuid().is_root() {
        std::os::unix::fs::chown(folder.path("t.kin"), Some(1234), Some(5678)).unwrap();
    }
    let ownership = || {
        folder
            .path("t.kin")
            .metadata()
            .map(|file| (file.uid(), file.gid(), file.mode()))
            .unwrap()
    };
    let before = ownership();
    folder.ok("build brown a.txt -k 2 -o t.kin");
    assert_eq!(ownership(), before);
}

#[test]
fn files_that_the_user_did_not_name_are_as_private_as_the_one_they_belong_to() {
    let folder = Folder::new();
    folder
        .write("a.ptb", example("trees.ptb"))
        .write("out", "")
        .write("t.kin", "");
    ["a.ptb", "out", "t.kin"]
        .iter()
        .for_each(|name| set_mode(&folder, name, 0o600));
    folder.ok("apply a.ptb --for berkeley -o out");
    folder.ok("split a.ptb --held-out 0.4 --folds 0 -o parts");
    folder.ok("build exchange a.ptb -k 2 --passes 1 --keep-passes passes -o t.kin");
    for name in [
        "out.sentences",
        "out.tags",
        "parts/test.ptb",
        "passes/pass-001.kin",
    ] {
        assert_eq!(mode(&folder, name), 0o600, "{name}");
    }
}

#[test]
fn split_replaces_a_file_of_other_content_only_when_asked() {
    let folder = Folder::new();
    folder
        .write("all.conllu", example("treebank.conllu"))
        .write("test.conllu", "mine");
    let split = "split all.conllu --held-out 0.4 --folds 0 -o .";
    folder.fails(split, &["test.conllu: ", "--force"]);
    assert_eq!(folder.read("test.conllu"), "mine");
    folder.ok(&format!("{split} --force"));
    folder.ok(split);
}

#[test]
fn companions_are_replaced_unless_someone_has_edited_them() {
    let folder = Folder::with_table("01\tdog\n", "");
    folder
        .write("a", conll("1 dog dog N"))
        .write("b.ptb", "(S (N dog))")
        .write("c.ptb", "(S (N cat))");
    folder.write("out.features.xml", folder.ok("companion malt"));
    folder.ok("apply a --for malt -o out");
    folder.ok("apply a --step 'feats table=t.kin' --for malt -o out");
    let (edited, before) = (
        folder.read("out.features.xml").replace("FORM", "LEMMA"),
        folder.read("out"),
    );
    folder.write("out.features.xml", &edited).fails(
        "apply a --for malt -o out",
        &["out.features.xml: ", "--force"],
    );
    assert_eq!(
        [folder.read("out.features.xml"), folder.read("out")],
        [edited, before]
    );
    folder.ok("apply a --for malt -o out --force");

    folder.ok("apply a --for udpipe -o out");
    assert!(
        !folder.path("out.features.xml").exists() && !folder.read("out.version").contains("xml")
    );

    folder.ok("apply b.ptb --for berkeley -o trees");
    folder.ok("apply c.ptb --for berkeley -o trees");
    assert_eq!(folder.read("trees.sentences"), "cat\n");
    folder
        .write("trees.tags", "mine")
        .fails("apply b.ptb --for berkeley -o trees", &["trees.tags: "]);
    folder.ok("apply b.ptb -o trees");
    assert!(!folder.path("trees.sentences").exists() && folder.read("trees.tags") == "mine");
}

#[test]
fn a_flipped_bit_in_compressed_output_never_gives_other_text() {
    let (folder, text) = (Folder::new(), patterned_corpus(40, 50));
    folder.write("a.txt", &text).ok("apply a.txt -o a.zst");
    let packed = folder.bytes("a.zst");
    for place in (16..packed.len()).step_by(7) {
        let mut flipped = packed.clone();
        flipped[place] ^= 1;
        let run = folder
            .write("flipped", flipped)
            .run("apply flipped --format text");
        assert!(
            !run.status.success() || run.stdout == text.as_bytes(),
            "byte {place}"
        );
    }
}
