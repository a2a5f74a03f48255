//! Backslashes, locks and file attributes, which only Windows has in this form.

use crate::files::start_writing;
use crate::support::Folder;
use std::fs::File;
use std::os::windows::fs::{MetadataExt, OpenOptionsExt};

const FILE_SHARE_READ: u32 = 1;
const FILE_ATTRIBUTE_TEMPORARY: u32 = 0x100;

/// Opens a file as most programs do, so that others can only read it.
fn lock(folder: &Folder, name: &str) -> File {
    File::options()
        .read(true)
        .share_mode(FILE_SHARE_READ)
        .open(folder.path(name))
        .unwrap()
}

#[test]
fn every_spelling_of_a_path_is_the_same_file() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("inner")).unwrap();
    folder.write("a.txt", "a b\n");
    folder.ok(r"apply '.\a.txt' -o 'inner\out'");
    assert_eq!(folder.read("inner/out"), "a b\n");
    for output in [r"inner\..\a.txt", "A.TXT", "a.txt."] {
        folder.fails(&format!("apply a.txt -o '{output}'"), &["also an input"]);
    }
    folder.fails(r"apply a.txt -o 'missing\'", &["this is a folder"]);
}

#[test]
fn a_locked_file_can_be_an_input_but_not_an_output() {
    let folder = Folder::new();
    folder.write("a.txt", "a b\n");
    folder.write("locked", "old\n");
    let _lock = lock(&folder, "locked");
    assert_eq!(folder.ok("apply locked"), "old\n");
    folder.fails("apply a.txt -o locked", &["locked: ", "another program"]);
    assert_eq!(folder.read("locked"), "old\n");
}

#[test]
fn a_file_that_is_locked_during_the_run_stays_whole() {
    let folder = Folder::new();
    folder.write("out", "old");
    let mut process = start_writing(&folder);
    let _lock = lock(&folder, "out");
    assert_eq!(process.wait().unwrap().code(), Some(1));
    assert_eq!(folder.read("out"), "old");
    assert_eq!(folder.names(), ["out"]);
}

#[test]
fn an_output_is_not_marked_as_temporary() {
    let folder = Folder::new();
    folder.apply("a b\n", "-o out");
    let attributes = folder.path("out").metadata().unwrap().file_attributes();
    assert_eq!(attributes & FILE_ATTRIBUTE_TEMPORARY, 0);
}
