//! Modes, owners, symbolic links, descriptors and signals, which only Unix has in this form.

use crate::files::start_writing;
use crate::support::{Folder, example, patterned_corpus};
use rustix::process::{Pid, Signal, kill_process};
use std::fs::{File, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};

fn set_mode(folder: &Folder, name: &str, mode: u32) {
    std::fs::set_permissions(folder.path(name), Permissions::from_mode(mode)).unwrap();
}

fn mode(folder: &Folder, name: &str) -> u32 {
    folder.path(name).metadata().unwrap().mode() & 0o777
}

#[test]
fn a_descriptor_is_appended_to_by_any_of_its_names() {
    let folder = Folder::new();
    folder.write("a.txt", "new\n");
    symlink("/dev/stdout", folder.path("link")).unwrap();
    for redirection in [
        "/dev/fd/1 >>",
        #[cfg(target_os = "linux")]
        "/proc/self/fd/1 >>",
        "link >>",
        "/dev/stderr 2>>",
        "/dev/fd/3 3>>",
    ] {
        folder.write("out", "old\n");
        let script = format!(r#""$@" apply -q a.txt -o {redirection} out"#);
        assert!(folder.shell(&script).status().unwrap().success());
        assert_eq!(folder.read("out"), "old\nnew\n", "{redirection}");
    }
    let mut command = folder.command("apply a.txt -o /dev/stdin");
    command.stdin(File::open(folder.path("out")).unwrap());
    assert!(!command.output().unwrap().status.success());
}

#[test]
fn two_outputs_never_share_a_file_through_a_link_or_a_descriptor() {
    let folder = Folder::new();
    folder.write("c.txt", patterned_corpus(50, 5));
    symlink("y.kin", folder.path("link")).unwrap();
    for outputs in ["--log link -o y.kin", "--log /dev/stdout -o -"] {
        folder.fails(
            &format!("build exchange c.txt -k 4 {outputs}"),
            &["two outputs"],
        );
    }
}

#[test]
fn a_dangling_link_is_written_through() {
    let folder = Folder::new();
    folder.write("a.txt", "a b\n");
    std::fs::create_dir(folder.path("inner")).unwrap();
    symlink("real", folder.path("inner/link")).unwrap();
    folder.ok("apply a.txt -o inner/link");
    assert!(folder.path("inner/link").is_symlink());
    assert_eq!(folder.read("inner/real"), "a b\n");
}

#[test]
fn a_replaced_file_keeps_its_mode_and_its_links() {
    let folder = Folder::new();
    folder.write("a.txt", "a b\n");
    folder.write("private", "old");
    set_mode(&folder, "private", 0o600);
    symlink("private", folder.path("link")).unwrap();
    folder.ok("apply a.txt -o link");
    folder.ok("apply a.txt -o new");
    assert_eq!(folder.read("private"), "a b\n");
    assert_eq!(mode(&folder, "private"), 0o600);
    assert_eq!(mode(&folder, "new"), mode(&folder, "a.txt"));
}

#[test]
fn a_replaced_file_keeps_its_owner_and_group() {
    let folder = Folder::new();
    folder.write("a.txt", "a b\n");
    folder.write("t.kin", "old");
    set_mode(&folder, "t.kin", 0o640);
    // Only root can give a file away, so other users test with their own owner and group.
    if rustix::process::geteuid().is_root() {
        chown(folder.path("t.kin"), Some(1234), Some(5678)).unwrap();
    }
    let before = folder.path("t.kin").metadata().unwrap();
    folder.ok("build brown a.txt -k 2 -o t.kin");
    let after = folder.path("t.kin").metadata().unwrap();
    assert_eq!(after.uid(), before.uid());
    assert_eq!(after.gid(), before.gid());
    assert_eq!(after.mode(), before.mode());
}

#[test]
fn files_that_the_user_did_not_name_are_as_private_as_the_one_they_belong_to() {
    let folder = Folder::new();
    folder.write("a.ptb", example("trees.ptb"));
    folder.write("out", "");
    folder.write("t.kin", "");
    for name in ["a.ptb", "out", "t.kin"] {
        set_mode(&folder, name, 0o600);
    }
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
fn a_write_that_finds_no_room_fails_and_keeps_the_old_file() {
    let folder = Folder::new();
    folder.write("a.txt", patterned_corpus(20_000, 50));
    folder.write("out", "old");
    let script = r#"trap '' XFSZ; ulimit -f 8; exec "$@" apply a.txt -o out"#;
    let run = folder.shell(script).output().unwrap();
    assert_eq!(run.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&run.stderr).contains("out: File too large"));
    assert_eq!(folder.read("out"), "old");
    assert_eq!(folder.names(), ["a.txt", "out"]);
}

#[test]
fn sigterm_in_mid_write_keeps_the_old_file_and_leaves_no_other() {
    let folder = Folder::new();
    folder.write("out", "old");
    let mut process = start_writing(&folder);
    // `wait` would close the input, and the run could then finish before it saw the signal.
    let _input = process.stdin.take();
    kill_process(Pid::from_child(&process), Signal::TERM).unwrap();
    assert!(!process.wait().unwrap().success());
    assert_eq!(folder.read("out"), "old");
    assert_eq!(folder.names(), ["out"]);
}
