//! What each parser is given, and `restore`.

use crate::support::{Folder, column, conll, conll_of_width};

const TREEBANK: &str = "# text = dog's\n\
     1-2 dog's\n\
     1 dog dog NOUN NN Case=Nom 0 root _ Kept=1\n\
     2 's 's PART _ _ 1 case\n\
     2.1 x";

fn folder() -> Folder {
    Folder::with_table("01\tdog\n", "")
}

#[test]
fn malt_gets_bare_rows_with_a_fine_tag_and_a_feature_model() {
    let folder = folder();
    folder.apply(
        conll(TREEBANK),
        "--step 'feats table=t.kin' --for malt -o out",
    );
    let rows = "1 dog dog NOUN NN Case=Nom|ClusterF=01|ClusterS=01 0 root _ Kept=1\n\
         2 's 's PART PART _ 1 case";
    assert_eq!(folder.read("out"), conll(rows));
    let model = folder.read("out.features.xml");
    assert!(model.starts_with(&folder.ok("companion malt")));
    assert!(model.contains(r"Split(InputColumn(FEATS, Stack[0]),\|)"));
    assert_eq!(
        folder.apply("dog cat\n", "--step 'tags table=t.kin' --for malt"),
        conll("1 dog _ _ 01\n2 cat _ _ 0")
    );
}

#[test]
fn mate_gets_both_column_sets_and_at_most_nine_features() {
    let folder = folder();
    let steps = "--step 'feats table=t.kin' --for mate";
    let feats = "A=1|B=1|ClusterF=01|ClusterS=01|D=1|E=1|F=1|G=1|H=1+I=1+J=1";
    let found = folder.apply(
        conll("# c\n1 dog dog N _ A=1|B=1|D=1|E=1|F=1|G=1|H=1|I=1|J=1 0 root"),
        steps,
    );
    assert_eq!(
        found,
        conll_of_width(
            &format!("1 dog dog dog N N {feats} {feats} 0 0 root root"),
            14
        )
    );
    let gold_only = conll_of_width("1 dog dog _ N _ A=1 _ 0 _ root _ Y dog.01 A0", 14);
    let feats = "A=1|ClusterF=01|ClusterS=01";
    assert_eq!(
        folder.apply(gold_only, steps),
        conll_of_width(
            &format!("1 dog dog dog N N {feats} {feats} 0 0 root root Y dog.01 A0"),
            14
        )
    );
}

#[test]
fn udpipe_gets_the_cluster_joined_to_xpos_and_features_in_misc() {
    let folder = folder();
    let steps = "--step 'feats table=t.kin' --for udpipe";
    let once = folder.apply(conll(TREEBANK), steps);
    let expected = conll(TREEBANK)
        .replace("NN", "NN~01")
        .replace("Kept", "ClusterF=01|ClusterS=01|Kept")
        .replace("PART\t_", "PART\t0");
    assert_eq!(once, expected);
    assert_eq!(folder.apply(&once, &format!("{steps} -o out")), "");
    assert_eq!(folder.read("out"), once);
    let output = folder.apply(
        conll("1 dog _ _ 110\n2 dog _ _ N~110\n\n1 dog _ _ N~x").replace("N ", "N~"),
        steps,
    );
    assert_eq!(column(&output, 4), ["01", "N~01", "N~x~01"]);
    assert!(folder.read("out.options").contains("embedding_xpostag=20"));
}

const TREES: &str = "%% note\n\
     ( (S (NP-SBJ-1 (NN dog)) (VP (-NONE- *) (@X^Y>Z (F f(x)) ($( -LRB-) \
     (NP New York)))) (ID 1))\n\
     ( (CODE only))\n\
     (VROOT (NN-HD dog) ($. .))\n";

#[test]
fn berkeley_gets_safe_trees_with_their_companions() {
    let folder = folder();
    folder.write("a.psd", TREES);
    let messages = folder.messages("apply a.psd --for berkeley -o out");
    let first = "(ROOT (S (NP#SBJ (NN dog)) (VP (%40X%5EY%3EZ (F f-LRB-x-RRB-) ($%28 -LRB-) \
         (NP New%20York)))))\n";
    assert_eq!(
        folder.read("out"),
        format!("{first}(ROOT (VROOT (NN#HD dog) ($. .)))\n")
    );
    assert_eq!(
        folder.read("out.sentences"),
        "dog f-LRB-x-RRB- -LRB- New%20York\ndog .\n"
    );
    assert_eq!(
        folder.read("out.tags"),
        "dog\tNN\nf-LRB-x-RRB-\tF\n-LRB-\t$%28\nNew%20York\tNP\n\ndog\tNN#HD\n.\t$.\n\n"
    );
    assert!(folder.read("out.prm").contains("DELETE_LABEL ROOT\n"));
    assert!(messages.contains("1 trees have no words"));
}

#[test]
fn restore_puts_words_tags_and_labels_back_into_trees() {
    let folder = folder();
    folder.write("a.psd", TREES);
    let parsed = folder
        .ok("apply a.psd --step 'tags table=t.kin' --step 'terminals table=t.kin' --for berkeley");
    folder.write("parsed", parsed.replace("(ROOT ", "( "));
    let first = "( (S (NP-SBJ (NN dog)) (VP (@X^Y>Z (F f(x)) ($( -LRB-) (NP New York)))))\n\
         ( (CODE only))\n";
    assert_eq!(
        folder.ok("restore parsed --original a.psd"),
        format!("{first}(VROOT (NN-HD dog) ($. .))\n")
    );
    folder.write(
        "parsed",
        format!("{}\n(())\n", parsed.lines().next().unwrap()),
    );
    assert_eq!(
        folder.ok("restore parsed --original a.psd"),
        format!("{first}(())\n")
    );
}

#[test]
fn restore_puts_the_parsers_arcs_into_the_original_and_repairs_roots() {
    let folder = folder();
    folder.write("a.conllu", conll(TREEBANK));
    folder.write(
        "parsed",
        conll("1 01 _ _ 01 _ 0 root\n2 UNK _ _ 0 _ 0 root"),
    );
    let without_empty_node = TREEBANK.replace("\n2.1 x", "");
    assert_eq!(
        folder.ok("restore parsed --original a.conllu"),
        conll(&without_empty_node.replace("1 case", "0 root"))
    );
    assert_eq!(
        folder.ok("restore parsed --original a.conllu --single-root"),
        conll(&without_empty_node.replace("case", "dep"))
    );
    folder.write(
        "mate",
        conll_of_width(
            "1 dog _ _ _ _ _ _ 0 2 root x\n2 's _ _ _ _ _ _ 1 0 case root",
            14,
        ),
    );
    assert_eq!(
        column(&folder.ok("restore mate --original a.conllu"), 6),
        ["_", "2", "0"]
    );
    folder.write("a.txt", "dog 's\n");
    assert_eq!(
        column(&folder.ok("restore parsed --original a.txt"), 1),
        ["dog", "'s"]
    );
    let plus = "# global.columns = ID FORM NER\n\n# c\n1-2\tdog's\t_\n1\tdog\tB\n2\t's\tO\n\n";
    folder.write("a.conllup", plus);
    assert_eq!(
        folder.ok("restore parsed --original a.conllup"),
        "# global.columns = ID FORM NER HEAD DEPREL\n\n\
         # c\n\
         1-2\tdog's\t_\t_\t_\n\
         1\tdog\tB\t0\troot\n\
         2\t's\tO\t0\troot\n\n"
    );
    folder.fails("restore - --original -", &["standard input", "only once"]);
    folder.write("other", conll("1 cat _ _ _ _ 0 root\n2 's _ _ _ _ 1 x"));
    folder.fails(
        "restore other --original a.conllu",
        &["sentence 1", "`cat`"],
    );
    folder.write("cycle", conll("1 dog _ _ _ _ 2 a\n2 UNK _ _ _ _ 1 b"));
    folder.fails(
        "restore cycle --original a.conllu --single-root",
        &["cycle:1:", "a cycle"],
    );
    folder.write("empty", "");
    folder.fails(
        "restore empty --original a.conllu -o out",
        &["sentence 1 is missing"],
    );
}
