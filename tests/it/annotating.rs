//! Steps, their options and the configuration.

use crate::support::{Folder, PAPER_PATHS, column, conll, example};
use std::collections::BTreeSet;

#[test]
fn the_papers_example_gets_the_papers_features() {
    let folder = Folder::with_table(PAPER_PATHS, "--key lemma+suffix");
    let found = folder.apply(
        conll("1 Donostiara Donostia\n2 gauean gau"),
        "--step 'feats table=t.kin' --step suffix",
    );
    assert_eq!(
        column(&found, 5),
        [
            "ClusterF=10100|ClusterS=1010|Suffix=ra",
            "ClusterF=111111|ClusterS=1111|Suffix=ean"
        ]
    );
    let output = folder.apply(
        conll("1 haientzako haiek"),
        "--step 'suffix rule=length column=misc'",
    );
    assert_eq!(column(&output, 9), ["Suffix=tzako"]);
}

#[test]
fn feats_writes_prefixes_cuts_and_own_names() {
    let folder = Folder::new();
    folder.write("c.txt", example("corpus.txt"));
    folder.ok("build brown c.txt -k 12 -o t.kin");
    let label = |flags: &str| {
        let paths = folder.ok(&format!("export t.kin {flags}"));
        let line = paths.lines().find(|line| line.contains("\tdog\t"));
        column(line.unwrap(), 0)[0].to_owned()
    };
    let full = label("");
    let cut = label("--clusters 3");
    let feats = |steps: &str| column(&folder.apply(conll("1 dog"), steps), 5)[0].to_owned();
    assert_eq!(
        feats("--step 'feats table=t.kin bits=2,1 clusters=3'"),
        format!(
            "ClusterF={full}|ClusterK3={cut}|ClusterS1={}|ClusterS2={}",
            &full[..1],
            &full[..2]
        )
    );
    let two_steps = "--step 'feats table=t.kin clusters=3 names=B,A' \
         --step 'feats table=t.kin name=C bits=1 full=false'";
    assert_eq!(
        feats(two_steps),
        format!("A={full}|B={cut}|CS={}", &full[..1])
    );
    let paths = folder.ok("export t.kin --clusters 5");
    let distinct = BTreeSet::from_iter(column(&paths, 0));
    assert_eq!(distinct.len(), 5);
}

#[test]
fn a_wrong_step_or_option_lists_the_right_ones() {
    let folder = Folder::with_table(PAPER_PATHS, "");
    for (steps, parts) in [
        (
            "--step faets",
            &["faets", "feats, labels, script, suffix, tags, terminals"][..],
        ),
        (
            "--step 'feats tabel=t.kin'",
            &["tabel", "table, fallback, guess, bits"],
        ),
        ("--step feats", &["`table` is missing"]),
        (
            "--step 'feats table=t.kin bits=x'",
            &["`bits` cannot be `x`"],
        ),
        ("--step 'feats table=t.kin column=deps'", &["feats, misc"]),
        (
            "--step 'feats table=t.kin clusters=2'",
            &["imported", "bits="],
        ),
        (
            "--step 'feats table=t.kin' --step 'feats table=t.kin'",
            &["ClusterS is written twice"],
        ),
        (
            "--step 'tags table=t.kin' --step 'tags table=t.kin'",
            &["also writes XPOS"],
        ),
        ("--step 'suffix name=a|b'", &["cannot name a feature"]),
        (
            "--step 'feats table=t.paths'",
            &["t.paths: this is not a wordkin table", "import"],
        ),
        (
            "--step 'feats table=t.kin' --for berkeley",
            &["FEATS", "berkeley"],
        ),
    ] {
        folder.fails(&format!("apply {steps}"), parts);
    }
    assert!(folder.ok("steps").contains("\n  functions=keep|drop"));
}

#[test]
fn the_fallback_drops_morphology_and_then_case() {
    let folder = Folder::with_table(
        "00\tder_nom\t9\n01\tder_dat\t5\n10\thund\t3\n",
        "--morph infl+case+gend",
    );
    let input = conll(
        "1 dem der DET _ Case=Dat\n2 den der DET _ Case=Acc\n3 Hund Hund NOUN _ Case=Acc\n4 x x X",
    );
    assert_eq!(
        column(&folder.apply(&input, "--step 'tags table=t.kin'"), 4),
        ["01", "0", "0", "0"]
    );
    let output = folder.apply(&input, "--step 'tags table=t.kin fallback=true'");
    assert_eq!(column(&output, 4), ["01", "00", "10", "0"]);
}

#[test]
fn every_key_finds_all_that_it_was_trained_on() {
    let folder = Folder::new();
    folder.write("a.conllu", example("treebank.conllu"));
    for key in [
        "--key form --lowercase --placeholders --drop-punctuation",
        "--key lemma+suffix",
        "--key form+tag --tagset xpos",
        "--key lemma+tag",
        "--morph all --morph-tag",
        "--morph Number@NOUN,PRON --morph Tense@VERB",
    ] {
        folder.ok(&format!("build brown a.conllu -k 4 {key} -o t.kin"));
        let messages = folder.messages("apply a.conllu --step 'feats table=t.kin'");
        assert!(messages.contains(" 100.0% "), "{key}");
    }
    let output = folder.ok("inspect t.kin bird");
    assert!(output.contains("key    bird_plur\n"));
}

#[test]
fn a_table_that_hardly_matches_gets_a_warning() {
    let folder = Folder::with_table(PAPER_PATHS, "--lowercase");
    folder.write("a.conllu", example("treebank.conllu"));
    let messages = folder.messages("apply a.conllu --step 'feats table=t.kin'");
    assert!(messages.starts_with("warning: t.kin knows few"));
    assert!(messages.contains("--lowercase"));
    assert!(messages.contains("0.0%"));
}

#[test]
fn running_text_is_tokenised_for_apply_and_for_a_corpus() {
    let folder = Folder::new();
    assert_eq!(
        folder.apply("Dogs bark, loudly. Cats\ndon't!", "--tokenize"),
        "Dogs bark , loudly .\nCats don't !\n"
    );
    let messages = folder.messages("count input --tokenize -o c");
    assert!(messages.starts_with("8 tokens"));
    assert!(
        folder.apply("Dogs bark. ".repeat(30_000), "--tokenize") == "Dogs bark .\n".repeat(30_000)
    );
}

#[test]
fn a_recipe_builds_a_missing_table_once_and_a_changed_one_is_an_error() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("sub")).unwrap();
    let config = "[tables.t]\n\
         path = 't.kin'\n\
         build = { method = 'exchange', corpus = ['c.txt'], \
         clusters = 6, min_count = 2 }\n\
         [pipelines.p]\n\
         steps = [{ use = 'tags', table = 't', unknown = '0010x' }]\n";
    folder.write("sub/w.toml", config);
    folder.write("sub/c.txt", example("corpus.txt"));
    let first = folder.apply(conll("1 dog\n2 zebra"), "-c sub/w.toml");
    assert_eq!(column(&first, 4)[1], "0010x");
    folder.ok("build exchange sub/c.txt -k 6 --min-count 2 -o same.kin");
    assert_eq!(folder.bytes("sub/t.kin"), folder.bytes("same.kin"));
    std::fs::remove_file(folder.path("sub/c.txt")).unwrap();
    assert_eq!(folder.ok("apply input -c sub/w.toml --pipeline p"), first);
    for (from, to, parts) in [
        ("= 6", "= 7", &["has clusters 6", "says 7", "retrain"][..]),
        ("= 6", "= 6, lowercase = true", &["--lowercase"]),
        (
            "= 6",
            "= 6, clustres = 1",
            &["w.toml:3:", "clustres", "clusters"],
        ),
        ("'t.kin'", "“t.kin”", &["w.toml:2:", "straight quotes"]),
        ("table = 't'", "table = 'u'", &["`u`", "the tables are: t"]),
        ("steps", "step", &["w.toml:5:", "`step`"]),
    ] {
        folder.write("sub/w.toml", config.replace(from, to));
        folder.fails("apply input -c sub/w.toml", parts);
    }
    folder.write("sub/w.toml", config);
    folder.fails(
        "apply input -c sub/w.toml --pipeline q",
        &["the pipelines are: p"],
    );
    folder.fails(
        "apply input -c sub/w.toml --expect-version 0",
        &["not the one asked for"],
    );
}
