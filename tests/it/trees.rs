//! Bracketed trees and NEGRA export.

use crate::support::{Folder, column, conll};

const TAGS: &str = "--format brackets --step 'tags table=t.kin'";
const EXPORT: &str = "%% a note\n\
     #FORMAT 3\n\
     #BOT ORIGIN\n\
     0 x\n\
     #EOT ORIGIN\n\
     #BOS 1\n\
     Eis\t\tNN\tAcc.Sg\tOA\t500\n\
     hat\tVAFIN\t--\tHD\t501 %% c\n\
     (\t$(\t--\t--\t0\n\
     sie\tPPER\t--\tON-MOD\t501\tSB\t500\n\
     gelegt\tVVPP\t--\tHD\t500\n\
     .\t$.\t--\t--\t0\n\
     #500\tVP\t--\tOC\t501\n\
     #501\tR-SIMPX\t--\t--\t0\n\
     #EOS 1\n";

fn folder() -> Folder {
    Folder::with_table(
        "01\tEis\t5\n10\tNew York\t4\n110\t(\t3\n111\t*\t2\n001\tf(x)\t1\n",
        "",
    )
}

#[test]
fn every_spread_of_a_tree_is_read_with_nothing_lost() {
    let input = "%% a note :-)\n\
         ( (A x) (B y)) (S\n  (NP New York)\n  ($( -) ($(-X () (F f(x)))\n\n\
         (())\n\
         (S (NN-NK Eis) (-LRB- -LRB-))\n";
    let expected = "%% a note :-)\n\
         ( (0 x) (0 y)) (S\n  (10 New York)\n  (PUNCT -) (PUNCT-X () (001 f(x)))\n\n\
         (())\n\
         (S (01-NK Eis) (PUNCT -LRB-))\n";
    let folder = folder();
    assert_eq!(folder.apply(input, ""), input);
    assert_eq!(folder.apply(input, TAGS), expected);
    assert!(folder.apply(input.repeat(5000), TAGS) == expected.repeat(5000));
    assert!(
        folder.apply("(S (NN Eis)) ".repeat(30_000), TAGS) == "(S (01 Eis)) ".repeat(30_000) + "\n"
    );
}

#[test]
fn an_escaped_bracket_looks_up_the_bracket() {
    let found = folder().apply(
        "(S (-LRB- -LRB-) (X *LRB*) (F f-LRB-x-RRB-))",
        "--step 'tags table=t.kin cluster-punct=true'",
    );
    assert_eq!(found, "(S (110 -LRB-) (110 *LRB*) (001 f-LRB-x-RRB-))\n");
}

#[test]
fn a_bracket_is_found_in_either_spelling_and_the_formats_own_comes_first() {
    let step = "--step 'terminals table=t.kin cluster-punct=true'";
    for flags in ["", "--lowercase --placeholders"] {
        let folder = Folder::with_table("00\t(\n01\t-LRB-\n10\t)\n11\t-RSB-\n", flags);
        assert_eq!(
            folder.apply("(S (A -LRB-) (B -RRB-) (C -RSB-))", step),
            "(S (A 00) (B 10) (C 11))\n"
        );
        assert_eq!(
            folder.apply("-LRB- -RRB- -RSB- -LCB-", step),
            "01 10 11 UNK\n"
        );
        assert_eq!(
            folder.apply("-LCB- x", "--step 'terminals table=t.kin'"),
            "-LCB- UNK\n"
        );
    }
}

#[test]
fn a_bracket_tag_is_scored_and_joined_like_any_other() {
    let folder = folder();
    folder.write("a.ptb", "(S (-LRB- -LRB-) ($( -) (NN Eis))");
    folder.ok("apply a.ptb --for berkeley -o safe");
    assert_eq!(folder.json("eval trees a.ptb safe")["tag_accuracy"], 100.0);
    let output = folder.ok(&format!("apply a.ptb {TAGS} --for udpipe"));
    assert!(output.contains("\t-LRB-~PUNCT\t"));
}

#[test]
fn empty_elements_and_metadata_are_kept_and_neither_counted_nor_retagged() {
    let silent =
        "(-NONE- *T*-1) (NP-SBJ *pro*) (NP *T*-1) (WNP-1 0) (CP (C 0)) (NP *) (ID a,1) (CODE <p>)";
    let folder = folder();
    let found = folder.apply(
        format!("( {silent} (SYM *) (TO 0) (X *sigh*))"),
        "--step 'tags table=t.kin cluster-punct=true'",
    );
    assert_eq!(found, format!("( {silent} (111 *) (0 0) (0 *sigh*))\n"));
    assert!(folder.messages("count input -o c").starts_with("3 tokens"));
}

#[test]
fn markers_functions_and_prefixes_follow_their_options() {
    let folder = Folder::with_table("0\ta\n101\tb\n", "");
    let tree = "(S (A-X a) (B-Y b) (C c) (. .))";
    assert_eq!(
        folder.apply(tree, TAGS),
        "(S (0-X a) (101-Y b) (UNK c) (PUNCT .))\n"
    );
    let options = "--step 'tags table=t.kin bits=2 functions=drop unknown=00 punct=-PUNCT-'";
    assert_eq!(
        folder.apply(tree, options),
        "(S (0 a) (10 b) (00 c) (-PUNCT- .))\n"
    );
    folder.fails(
        "apply input --step 'tags table=t.kin unknown=101'",
        &["label of a cluster"],
    );
    assert_eq!(
        folder.apply(tree, "--step 'terminals table=t.kin unknown=\"a (b)\"'"),
        "(S (A-X 0) (B-Y 101) (C a%20-LRB-b-RRB-) (. .))\n"
    );
}

#[test]
fn labels_get_a_hash_and_lose_their_inner_dashes() {
    let folder = Folder::new();
    let tree = "(R-SIMPX-OA (NX-ON-MOD (NN-HD a)) (NP-SBJ-1 (-LRB- -LRB-) (-NONE- *)))";
    let once = folder.apply(tree, "--step labels");
    assert_eq!(
        once,
        "(RSIMPX#OA (NX#ONMOD (NN#HD a)) (NP#SBJ (-LRB- -LRB-) (-NONE- *)))\n"
    );
    assert_eq!(folder.apply(&once, "--step labels"), once);
    assert_eq!(
        folder.apply(tree, "--step 'labels functions=drop'"),
        "(RSIMPX (NX (NN a)) (NP (-LRB- -LRB-) (-NONE- *)))\n"
    );
    assert_eq!(
        folder.apply(EXPORT, "--step labels"),
        EXPORT
            .replace("R-SIMPX", "RSIMPX")
            .replace("ON-MOD", "ONMOD")
    );
}

#[test]
fn a_broken_tree_is_named_by_where_it_began() {
    let folder = Folder::new();
    for (text, parts) in [
        ("(S (A a))\n(S\n  (NP", ["a.ptb:2:", "never closed"]),
        ("(S (A a)))\n", ["a.ptb:1:", "closes nothing"]),
        ("(S (A a))\nnote\n", ["a.ptb:2:", "outside any tree"]),
        ("(S (A a)\n b)\n", ["a.ptb:2:", "beside a bracket"]),
        (
            &format!("{}a{}", "(S ".repeat(100_000), ")".repeat(100_000)),
            ["a.ptb:1:", "1000 levels"],
        ),
    ] {
        folder.write("a.ptb", text);
        folder.fails("apply a.ptb -o out", &parts);
    }
}

#[test]
fn export_keeps_its_layout_and_loses_its_crossings_for_berkeley() {
    let folder = folder();
    assert_eq!(folder.apply(EXPORT, ""), EXPORT);
    let featured = folder.apply(EXPORT, "--step 'feats table=t.kin full=false'");
    assert_eq!(
        featured,
        EXPORT
            .replace("Acc.Sg", "Acc.Sg|ClusterS=01")
            .replace("$(\t--", "$(\tClusterS=110")
    );
    assert_eq!(
        folder.apply(EXPORT, "--step labels --for berkeley"),
        "(ROOT (VROOT (RSIMPX (NN#OA Eis) (VAFIN#HD hat) ($%28 -LRB-) (PPER#ONMOD sie) \
         (VP#OC (VVPP#HD gelegt))) ($. .)))\n"
    );
    folder.write("a.export", EXPORT);
    folder.ok("apply a.export --for berkeley -o safe");
    let restored = folder.ok("restore safe --original a.export");
    assert!(restored.contains("(VAFIN-HD hat) ($( -LRB-)"));
    folder.write("restored", restored);
    for parsed in ["safe", "restored"] {
        assert_eq!(
            folder.json(&format!("eval trees restored {parsed}"))["found"],
            2
        );
    }
    let with_lemmas = "#BOS 1\nEises Eis NN -- -- 0\n#EOS 1\n";
    assert_eq!(
        folder.apply(with_lemmas, "--step suffix"),
        with_lemmas.replace("NN --", "NN Suffix=es")
    );
}

#[test]
fn a_broken_export_sentence_is_named() {
    let folder = Folder::new();
    for (from, to, cause) in [
        ("#EOS 1\n", "", "no #EOS"),
        ("OC\t501", "OC\t777", "#777"),
        ("OC\t501", "OC\t500", "own ancestor"),
    ] {
        folder.write("a.export", EXPORT.replace(from, to));
        folder.fails("apply a.export", &["a.export:6:", cause]);
    }
}

#[test]
fn an_aligned_file_supplies_lemmas_and_a_misalignment_names_the_sentence() {
    let folder = Folder::with_table("01\tdog\n10\t(\n", "--key lemma");
    let trees = "(S (N dogs) (-NONE- *))\n(())\n(S (N Dogs) (P -LRB-))\n";
    let lemmas = conll("1 dogs dog N\n\n1 Dogs dog N\n2 ( ( P");
    folder.write("a.ptb", trees.repeat(4000));
    folder.write("a.conllu", lemmas.repeat(4000));
    let command = "apply a.ptb --annotations a.conllu --step 'tags table=t.kin'";
    let expected = trees.replace("(N ", "(01 ").replace("(P ", "(PUNCT ");
    assert!(folder.ok(command) == expected.repeat(4000));
    let output = folder.ok("apply a.ptb --annotations a.conllu --step suffix --for malt");
    assert_eq!(column(&output, 5)[0], "Suffix=s");
    folder.fails(
        "apply a.ptb --step 'tags table=t.kin'",
        &["a.ptb:1:", "no LEMMA"],
    );
    folder.write("a.ptb", trees);
    folder.write(
        "a.conllu",
        lemmas.replacen("\n\n", &format!("\n\n{}", conll("1 unparsed")), 1),
    );
    let output = folder.ok(command);
    assert!(output.ends_with("(())\n(S (01 Dogs) (PUNCT -LRB-))\n"));
    for (text, parts) in [
        (
            lemmas.replace("Dogs", "Cats"),
            ["a.conllu:3: sentence 2", "a.ptb:3", "`Cats`, not `Dogs`"],
        ),
        (conll("1 dogs dog"), ["sentence 2", "a.ptb:3", "missing"]),
        (
            lemmas.repeat(2),
            ["a.conllu:6", "sentence 3", "past the end"],
        ),
    ] {
        folder.write("a.conllu", text);
        folder.fails(&format!("{command} -o out"), &parts);
    }
}
