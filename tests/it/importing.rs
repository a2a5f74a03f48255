//! Importing and exporting other tools' cluster files.

use crate::support::{Folder, PAPER_PATHS};

/// Imports a cluster file, and exports its table in a format.
#[track_caller]
fn convert(text: &str, format: &str) -> String {
    let folder = Folder::with_table(text, "");
    folder.ok(&format!("export t.kin --format {format}"))
}

#[test]
fn every_layout_is_read() {
    let counted_paths = "01\t#a\t3\n1\t</s>\t9\n";
    assert_eq!(convert(counted_paths, "paths"), counted_paths);

    let spaced_paths = "01 #a\n0 <unk>  \n";
    assert_eq!(convert(spaced_paths, "mate"), "0\t<unk>\n01\t#a\n");

    let long_path = format!("{}\ta\n", "01".repeat(50));
    assert_eq!(convert(&long_path, "mate"), long_path);

    let classes = "#a\t7\n<RARE>\t12\n";
    assert_eq!(convert(classes, "classes"), classes);

    let counted_classes = "<STOP> 0 5\n10 1 9\n";
    assert_eq!(convert(counted_classes, "word2vec"), "<STOP> 0\n10 1\n");

    let classes_from_zero = "a\t0\nb\t1\n";
    assert_eq!(convert(classes_from_zero, "classes"), "a\t1\nb\t2\n");

    let word_with_space = "New York\t0\n";
    assert_eq!(convert(word_with_space, "word2vec"), "New\\x20York 0\n");
}

#[test]
fn a_file_that_fits_both_formats_needs_one_to_be_named() {
    let folder = Folder::new();
    folder.write("a", "10\t11\n1\t2\n");
    folder.fails("import a -o t.kin", &["--format"]);
    folder.ok("import a --format classes -o t.kin");
    assert_eq!(folder.ok("export t.kin"), "1\t2\n10\t11\n");
    folder.fails("export t.kin --format paths", &["flat classes"]);
}

#[track_caller]
fn assert_refused(text: &str, message_parts: &[&str]) {
    let folder = Folder::new();
    folder.write("a", text);
    folder.fails("import a -o t.kin", message_parts);
}

#[test]
fn a_word_with_two_clusters_is_refused() {
    assert_refused("0\ta\n0\tb\n1\ta\n", &["a:3:", "`a`", "line 1", "line 3"]);
}

#[test]
fn a_file_in_neither_format_is_refused() {
    assert_refused("0\ta\n1\tb\n12\tc\n", &["a:3:", "`12`"]);
    assert_refused("word\tclass\na\t1\n", &["a:1:", "heading"]);
    assert_refused("0,a,1\n", &["a:1:", "tabs or spaces"]);
    assert_refused(";KategProblem:cats: 2\n", &[".cats"]);
    assert_refused("", &["no clusters"]);
}

#[test]
fn words_are_brought_into_the_keys_case() {
    let paths = "00\tThe\t9\n01\tthe\t5\n10\tDog\t3\n11\t<RARE>\t1\n";
    let folder = Folder::with_table(paths, "--lowercase");
    let exported = folder.ok("export t.kin --format mate");
    assert_eq!(exported, "01\tthe\n10\tdog\n11\t<RARE>\n");

    folder.write("ngrams", "The 2\nthe 1\n");
    let counts = folder.ok("count ngrams --from-ngrams --lowercase --to-ngrams");
    assert_eq!(counts, "the\t3\n");

    folder.write("vectors", "The 1 0\nthe 0 1\nDog 0 1\n");
    folder.ok("build kmeans --vectors vectors --lowercase -k 1 -o k.kin");
    assert_eq!(folder.ok("export k.kin"), "the\t1\ndog\t1\n");
}

#[test]
fn inspect_shows_a_summary_and_a_words_key_path_and_mates() {
    let folder = Folder::with_table(PAPER_PATHS, "--key lemma --lowercase");
    let summary = folder.ok("inspect t.kin");
    assert!(summary.contains("--key lemma --lowercase\n"), "{summary}");
    assert!(summary.contains("words     6\n"), "{summary}");
    assert!(summary.contains("clusters  5\n"), "{summary}");

    let known = "RA\n  key    ra\n  path   1000\n  count  8\n  mates  ean\n";
    let unknown = "x\n  key    x\n  unknown: not in the table\n";
    assert_eq!(folder.ok("inspect t.kin RA x"), [known, unknown].concat());
}

/// The first release wrote these fixtures. Regenerating them would defeat the test.
#[test]
fn files_of_format_version_1_open_whole() {
    let folder = Folder::new();
    folder.write("t.kin", include_bytes!("../fixtures/v1.kin"));
    let paths = include_str!("../fixtures/v1.paths");
    assert_eq!(folder.ok("export t.kin"), paths);

    folder.write("c.counts", include_bytes!("../fixtures/v1.counts"));
    let ngrams = include_str!("../fixtures/v1.ngrams");
    assert_eq!(folder.ok("count c.counts --to-ngrams"), ngrams);
}
