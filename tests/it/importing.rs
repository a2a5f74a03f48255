//! Other tools' cluster files, in and out.

use crate::support::{Folder, PAPER_PATHS};

#[test]
fn every_layout_is_read() {
    for (text, format, expected) in [
        (
            "01\t#a\t3\n1\t</s>\t9\n",
            "paths",
            "01\t#a\t3\n1\t</s>\t9\n",
        ),
        ("01 #a\n0 <unk>  \n", "mate", "0\t<unk>\n01\t#a\n"),
        ("#a\t7\n<RARE>\t12\n", "classes", "#a\t7\n<RARE>\t12\n"),
        ("<STOP> 0 5\n10 1 9\n", "word2vec", "<STOP> 0\n10 1\n"),
        ("a\t0\nb\t1\n", "classes", "a\t1\nb\t2\n"),
        ("New York\t0\n", "word2vec", "New\\x20York 0\n"),
        (
            &format!("{}\ta\n", "01".repeat(50)),
            "mate",
            &format!("{}\ta\n", "01".repeat(50)),
        ),
    ] {
        assert_eq!(
            Folder::with_table(text, "").ok(&format!("export t.kin --format {format}")),
            expected
        );
    }
}

#[test]
fn two_readings_or_two_clusters_are_errors() {
    let folder = Folder::new();
    folder
        .write("a", "10\t11\n1\t2\n")
        .fails("import a -o t.kin", &["--format"]);
    folder.ok("import a --format classes -o t.kin");
    assert_eq!(folder.ok("export t.kin"), "1\t2\n10\t11\n");
    folder.fails("export t.kin --format paths", &["flat classes"]);
    for (text, parts) in [
        (
            "0\ta\n0\tb\n1\ta\n",
            &["a:3:", "`a`", "line 1", "line 3"][..],
        ),
        ("0\ta\n1\tb\n12\tc\n", &["a:3:", "`12`"]),
        ("word\tclass\na\t1\n", &["a:1:", "heading"]),
        ("0,a,1\n", &["a:1:", "tabs or spaces"]),
        (";KategProblem:cats: 2\n", &[".cats"]),
        ("", &["no clusters"]),
    ] {
        folder.write("a", text).fails("import a -o u.kin", parts);
    }
}

#[test]
fn words_are_brought_into_the_keys_case() {
    let folder = Folder::with_table(
        "00\tThe\t9\n01\tthe\t5\n10\tDog\t3\n11\t<RARE>\t1\n",
        "--lowercase",
    );
    assert_eq!(
        folder.ok("export t.kin --format mate"),
        "01\tthe\n10\tdog\n11\t<RARE>\n"
    );
    assert_eq!(
        folder
            .write("n", "The 2\nthe 1\n")
            .ok("count n --from-ngrams --lowercase --to-ngrams"),
        "the\t3\n"
    );
    folder
        .write("v", "The 1 0\nthe 0 1\nDog 0 1\n")
        .ok("build kmeans --vectors v --lowercase -k 1 -o k.kin");
    assert_eq!(folder.ok("export k.kin"), "the\t1\ndog\t1\n");
}

#[test]
fn inspect_shows_a_summary_and_a_words_key_path_and_mates() {
    let folder = Folder::with_table(PAPER_PATHS, "--key lemma --lowercase");
    let summary = folder.ok("inspect t.kin");
    assert!(
        [
            "--key lemma --lowercase\n",
            "words     6\n",
            "clusters  5\n"
        ]
        .iter()
        .all(|part| summary.contains(part))
    );
    assert_eq!(
        folder.ok("inspect t.kin RA x"),
        "RA\n  key    ra\n  path   1000\n  count  8\n  mates  ean\nx\n  key    x\n  unknown: not in the table\n"
    );
}

/// These two files were written by the first release. They must never be made again.
#[test]
fn files_of_format_version_1_open_whole() {
    let folder = Folder::new();
    folder
        .write("t.kin", include_bytes!("../fixtures/v1.kin"))
        .write("c.counts", include_bytes!("../fixtures/v1.counts"));
    let paths = include_str!("../fixtures/v1.paths");
    assert_eq!(folder.ok("export t.kin"), paths);
    assert_eq!(
        folder.ok("count c.counts --to-ngrams"),
        include_str!("../fixtures/v1.ngrams")
    );
}
