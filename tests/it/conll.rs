//! The CoNLL family.

use crate::support::{Folder, column, conll, conll_of_width};

const FEATS: &str = "--step 'feats table=t.kin'";

fn folder(flags: &str) -> Folder {
    Folder::with_table(
        "01\tdog\t5\n10110\t10 000\t4\n110\t#tag\t3\n111\t_\t2\n001\tcafé\t1\n",
        flags,
    )
}

#[test]
fn all_but_the_features_stays_as_it_was() {
    let input = "# newdoc\n\
         #\n\
         1-2 dog's\n\
         1 dog dog N _ Case=Nom|bare _ _ _ Bare|X=1\n\
         2 's\n\
         2.1 dog\n\n\
         1 dog\n\n\
         # the end";
    let expected = input
        .replace("|bare", "|bare|ClusterF=01|ClusterS=01")
        .replace("\n\n1 dog", "\n\n1 dog _ _ _ ClusterF=01|ClusterS=01");
    let folder = folder("");
    folder.write("a.conllu", conll(input));
    let (found, messages) = folder.both(&format!("apply a.conllu {FEATS}"));
    assert_eq!(found, conll(&expected));
    assert!(
        messages.ends_with("2 sentences, 3 tokens; coverage of t.kin: 66.7% (2 of 3)\n"),
        "{messages}"
    );
}

#[test]
fn odd_forms_are_one_token_each_and_accents_match_without_being_rewritten() {
    let found = folder("").apply(
        conll("1 10~000\n2 #tag\n3 _\n4 cafe\u{301}"),
        "--step 'feats table=t.kin full=false'",
    );
    assert_eq!(
        column(&found, 5),
        [
            "ClusterS=1011",
            "ClusterS=110",
            "ClusterS=111",
            "ClusterS=001"
        ]
    );
    assert_eq!(column(&found, 1)[3], "cafe\u{301}");
}

#[test]
fn a_second_run_changes_nothing_and_another_table_replaces_or_removes_values() {
    let folder = folder("");
    let once = folder.apply(conll("1 dog _ _ _ Case=Nom|Number=Sing\n2 café"), FEATS);
    assert_eq!(folder.apply(&once, FEATS), once);
    folder.write("u", "dog 7\n");
    folder.ok("import u -o u.kin");
    assert_eq!(
        column(&folder.apply(&once, "--step 'feats table=u.kin'"), 5),
        ["Case=Nom|ClusterF=7|Number=Sing", "_"]
    );
}

#[test]
fn a_suffix_cannot_break_its_column() {
    let found = Folder::new().apply(
        conll("1 abc|d=e,f~g abc\n2 abc- abc\n3 abcs _"),
        "--step suffix",
    );
    assert_eq!(column(&found, 5), ["Suffix=%7Cd%3De%2Cf%20g", "_", "_"]);
}

#[test]
fn a_missing_lemma_falls_to_the_form_but_a_sentence_without_any_is_an_error() {
    let folder = folder("--key lemma");
    let output = folder.apply(conll("1 dogs dog\n2 dog _\n\n1 dog"), FEATS);
    assert_eq!(column(&output, 5), ["ClusterF=01|ClusterS=01"; 3]);
    folder.write("a.conllu", conll("1 dog dog\n\n1 dog\n2 dog"));
    for command in [
        &format!("apply a.conllu {FEATS}"),
        "apply a.conllu --step suffix",
        "count a.conllu --key lemma",
    ] {
        folder.fails(
            &format!("{command} -o out"),
            &["a.conllu:3:", "no LEMMA", "--annotations"],
        );
    }
}

#[test]
fn a_bad_row_is_named_with_its_cause() {
    let folder = Folder::new();
    for (row, cause) in [
        (
            "2\ta\t_\t_\t_\t_\t_\t_\t_",
            "expected 10 tab-separated columns, and found 9",
        ),
        ("2\ta\t_\t_\t_\t_\t_\t_\t_\t_\t", "tab at the end"),
        ("2 a _ _ _ _ _ _ _ _", "not spaces"),
        (
            "1\ta\t_\t_\t_\t_\t_\t_\t_\t_",
            "blank line between sentences",
        ),
        ("x\ta\t_\t_\t_\t_\t_\t_\t_\t_", "ID 2"),
        ("2\t\t_\t_\t_\t_\t_\t_\t_\t_", "FORM is empty"),
    ] {
        folder.write("a.txt", conll("1 a").replace("\n\n", &format!("\n{row}\n")));
        folder.fails("apply a.txt", &["a.txt:2:", cause]);
    }
}

#[test]
fn conll_2009_gets_features_in_both_columns_and_keeps_its_arguments() {
    let input = conll_of_width("1 dogs cat dog N N A=1 Z=2 0 0 root root Y dog.01 A0 _", 14);
    let expected = input
        .replace("A=1", "A=1|ClusterF=01|ClusterS=01")
        .replace("Z=2", "ClusterF=01|ClusterS=01|Z=2");
    assert_eq!(folder("--key lemma").apply(input, FEATS), expected);
}

#[test]
fn conll_2009_uses_gold_columns_only_for_a_sentence_without_predicted_ones() {
    let folder = folder("--key lemma");
    let features = "ClusterF=01|ClusterS=01";
    let gold_only = folder.apply(conll_of_width("1 dogs dog _ N _ A=1 _ 0 _ root", 14), FEATS);
    assert_eq!(
        gold_only,
        conll_of_width(
            &format!("1 dogs dog _ N _ A=1|{features} A=1|{features} 0 _ root"),
            14
        )
    );
    assert_eq!(folder.apply(&gold_only, FEATS), gold_only);
    let emptied = folder.apply(
        conll_of_width("1 a a a N N Suffix=x A=1 0 0 root root", 14),
        "--step suffix",
    );
    assert_eq!(folder.apply(&emptied, "--step suffix"), emptied);
    let predicted = conll_of_width(
        "1 x dog _ N N A=1 _ 0 _ root\n2 y y y N N A=1 B=2 1 _ dep",
        14,
    );
    let for_mate = folder.apply(predicted, &format!("{FEATS} --for mate"));
    assert_eq!(column(&for_mate, 6), ["A=1", "A=1"]);
    assert_eq!(column(&for_mate, 7), ["_", "B=2"]);
}

#[test]
fn conllu_plus_follows_its_header_across_blocks_and_may_have_no_id() {
    let header = "# global.columns = FORM NER FEATS\n";
    let rows = "#tag\tO\t_\n\n".repeat(30_000);
    let folder = folder("");
    let found = folder.apply(format!("{header}{rows}"), FEATS);
    assert!(found == format!("{header}{}", rows.replace('_', "ClusterF=110|ClusterS=110")));
    folder.write(
        "a",
        format!("{header}a\tO\t_\n\n# global.columns = FEATS NER FORM\n"),
    );
    folder.fails("apply a", &["a:4:", "differs"]);
    folder.write("b.conllup", "a\tb\n");
    folder.fails("apply b.conllup", &["global.columns"]);
}

#[test]
fn a_column_that_the_format_lacks_is_an_error_and_not_a_loss() {
    let folder = folder("");
    folder.write("a.conllx", conll("1 dog"));
    folder.fails(
        "apply a.conllx --step 'feats table=t.kin column=misc'",
        &["MISC", "conllx"],
    );
    folder.write("a.txt", "dog\n");
    folder.fails(&format!("apply a.txt {FEATS}"), &["FEATS", "--for"]);
    folder.fails("apply a.conllx a.txt", &["a.txt:1:", "first input"]);
}
