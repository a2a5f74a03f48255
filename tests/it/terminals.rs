//! `terminals` for only the rare words of a training set.

use crate::support::{Folder, conll};

const PATHS: &str = "00\tthe\n01\tdog\n10\tcafé\n110\tanna\n111\t10\n111\tf(x)\n";
const STEP: &str = "--step 'terminals table=t.kin rare-in=train min-count=2 capitals=true'";

fn folder() -> Folder {
    let folder = Folder::with_table(PATHS, "--lowercase");
    let tree = "(S (D the) (N cafe\u{301}) (N 10) (N f-LRB-x-RRB-) (-NONE- *))\n";
    folder.write("train", tree.repeat(2) + "(S (N dog) (N Anna) (D The))\n");
    folder
}

#[test]
fn common_words_stay_and_rare_ones_keep_their_capital() {
    let folder = folder();
    let replaced = folder.apply(
        "the The café cafe\u{301} f(x) dog Anna Bob bob , the\n",
        STEP,
    );
    assert_eq!(
        replaced,
        "the C00 café cafe\u{301} f(x) 01 C110 CUNK UNK , the\n"
    );
    let trees = folder.apply("(S (N f-LRB-x-RRB-) (N Dog))\n", STEP);
    assert_eq!(trees, "(S (N f-LRB-x-RRB-) (N C01))\n");
}

#[test]
fn a_common_word_that_looks_like_a_cluster_does_not_stay() {
    assert_eq!(folder().apply("the 10\n", STEP), "the 111\n");
}

#[test]
fn the_training_set_has_a_format_and_an_encoding_of_its_own() {
    let folder = folder();
    folder
        .write("train", b"caf\xe9, caf\xe9.\n")
        .write("input", "café dog\n");
    let apply = "apply input --step 'terminals table=t.kin rare-in=train min-count=2";
    folder.fails(&format!("{apply}'"), &["train", "encoding=latin1"]);
    assert_eq!(
        folder.ok(&format!("{apply} encoding=latin1 format=raw'")),
        "café 01\n"
    );
}

#[test]
fn restore_puts_the_words_back() {
    let folder = folder();
    let original = "(ROOT (S (D the) (N Anna) (N Bob)))\n";
    folder.write("parsed", folder.apply(original, STEP));
    assert_eq!(folder.ok("restore parsed --original input"), original);
}

#[test]
fn the_version_follows_the_words_that_stay() {
    let folder = folder();
    folder.write("input", "the dog\n");
    let summary = || folder.messages(&format!("apply input {STEP}"));
    let first = summary();
    folder.write("train", conll("1 f(x)\n2 café\n3 the").repeat(5));
    assert_eq!(summary(), first);
    folder.write("train", "the the\n");
    assert_ne!(summary(), first);
}

#[test]
fn a_training_set_that_cannot_serve_is_refused_and_one_that_can_is_never_replaced() {
    let folder = folder();
    folder.write("input", "the dog\n");
    folder.fails(&format!("apply input {STEP} -o train"), &["train"]);
    folder.fails(
        "apply input --step 'terminals table=t.kin min-count=2'",
        &["rare-in"],
    );
    folder.fails(
        "apply input --step 'terminals table=t.kin rare-in=gone'",
        &["gone"],
    );
    folder.write("train", "");
    folder.fails(&format!("apply input {STEP}"), &["train", "no words"]);
}
