//! What would make a parser fail, or a score lie, with no sign of it.

use crate::support::daemon::{Daemon, outcome, request};
use crate::support::{Folder, column, conll, conll_of_width};

fn folder() -> Folder {
    Folder::with_table("01101\tdog\n10\tcat\n", "")
}

#[test]
fn input_without_tags_is_refused_unless_a_step_gives_them_or_the_parser_has_none() {
    let folder = folder();
    folder.write("a.txt", "dog cat\n");
    folder.write("blank.conllu", conll("1 dog\n2 cat\n3 . _ PUNCT"));
    folder.write("tagged.conllu", conll("1 dog _ NOUN NN\n2 cat _ NOUN NN"));
    folder.write("tag.rhai", "for token in tokens { token.set_xpos(\"X\"); }");
    for target in ["malt", "mate", "udpipe"] {
        let steps = format!("--step 'feats table=t.kin' --for {target}");
        for input in ["a.txt", "blank.conllu"] {
            folder.fails(
                &format!("apply {input} {steps} -o out"),
                &[":1: ", "no tags", "--untagged"],
            );
        }
        folder.ok(&format!(
            "apply a.txt --step 'script file=tag.rhai' {steps}"
        ));
        let [trained, parsed] = ["tagged.conllu", "a.txt"]
            .map(|input| folder.ok(&format!("apply {input} {steps} --untagged")));
        assert_eq!(trained, parsed);
    }
    folder.ok("apply a.txt --step 'tags table=t.kin' --for mate");
    folder.fails(
        "apply a.txt --step 'tags table=t.kin' --for udpipe",
        &["no tags"],
    );
    folder.fails("apply a.txt --for berkeley --untagged", &["untagged"]);

    folder.write("wordkin.toml", "pipelines.p.for = 'malt'");
    let daemon = Daemon::start(&folder, "");
    folder.fails(
        &format!("apply a.txt --server {} -o out", daemon.address),
        &["no tags"],
    );
}

#[test]
fn no_gold_arc_survives_beside_a_parser_s() {
    let folder = folder();
    folder.write("parsed", conll("1 dog _ _ _ _ 2 x\n2 cat _ _ _ _ 0 y"));
    let enhanced = "# c\n\
         1 dog _ _ _ _ 0 root 0:root M=1\n\
         1.1 is _ _ _ _ _ _ 1:cop\n\
         2 cat _ _ _ _ 1 obj 1.1:obj";
    for (gold, width, expected) in [
        (
            enhanced,
            10,
            "# c\n1 dog _ _ _ _ 2 x _ M=1\n2 cat _ _ _ _ 0 y",
        ),
        (
            "1 dog _ _ _ _ 0 root 0 root\n2 cat _ _ _ _ 1 obj 1 obj",
            10,
            "1 dog _ _ _ _ 2 x\n2 cat _ _ _ _ 0 y",
        ),
        (
            "1 dog _ _ _ _ _ _ 0 0 root root\n2 cat _ _ _ _ _ _ 1 1 obj obj",
            14,
            "1 dog _ _ _ _ _ _ 2 2 x x\n2 cat _ _ _ _ _ _ 0 0 y y",
        ),
    ] {
        folder.write("gold", conll_of_width(gold, width));
        assert_eq!(
            folder.ok("restore parsed --original gold"),
            conll_of_width(expected, width)
        );
        assert_eq!(
            folder.ok("vote gold parsed parsed"),
            conll_of_width(expected, width)
        );
    }
}

#[test]
fn gold_columns_never_leak_into_a_file_that_has_predictions() {
    let folder = folder();
    let predicted = conll_of_width("1 cat cat cat N N A=1 A=1", 14);
    let blank = conll_of_width("1 dog dog dog N N Gold=1 _", 14);
    // The long input has sentences in later blocks than the one with predictions.
    for input in [blank.clone(), format!("{predicted}{}", blank.repeat(5000))] {
        for steps in [
            "--for mate",
            "--step 'feats table=t.kin'",
            "--step 'feats table=t.kin' --for mate",
        ] {
            let output = folder.apply(&input, steps);
            assert!(
                column(&output, 7)
                    .iter()
                    .all(|feats| !feats.contains("Gold")),
                "{steps}"
            );
        }
        assert!(!folder.apply(&input, "--for malt").contains("Gold"));
    }
}

#[test]
fn udpipe_gets_a_cluster_behind_every_real_tag_even_a_number_or_a_script_s() {
    let folder = folder();
    let steps = "--step 'feats table=t.kin' --for udpipe";
    let once = folder.apply(conll("1 dog _ N 12\n2 cat _ N 10"), steps);
    assert_eq!(column(&once, 4), ["12~01101", "10~10"]);
    assert_eq!(folder.apply(&once, steps), once);

    let without_xpos = folder.apply(conll("1 dog _ N\n2 cat _ N"), steps);
    folder.write("other", "0\tdog\n11\tcat\n");
    folder.ok("import other -o other.kin");
    let output = folder.apply(without_xpos, &steps.replace("t.kin", "other.kin"));
    assert_eq!(column(&output, 4), ["0", "11"]);

    folder.write("s.rhai", "0.set_xpos(\"MINE\"); 0.set_misc(\"A=1\");");
    let script = "--step 'script file=s.rhai'";
    let input = conll("1 dog _ N NN\n2 cat _ N NN");
    assert_eq!(
        column(&folder.apply(&input, &format!("{script} {steps}")), 4),
        ["MINE~01101", "NN~10"]
    );
    folder.fails(
        &format!("apply input {script} --for mate"),
        &["MISC", "mate does not read"],
    );
    folder.write("s.rhai", "0.set_upos(\"MINE\");");
    folder.fails(&format!("apply input {script} --for mate"), &["UPOS"]);
}

#[test]
fn udpipe_s_options_allow_the_roots_that_the_treebank_has() {
    let folder = folder();
    for (rows, is_free) in [
        (
            "1 dog _ N 0 _ 0 root\n2 root _ N 0 _ 1 x\n\n1 cat _ N _ _ 0 root",
            false,
        ),
        ("1 dog _ N _ _ 0 ROOT", true),
        ("1 dog _ N _ _ 0 root\n2 cat _ N _ _ 0 root", true),
        ("1 dog _ N _ _ 0 root\n2 cat _ N _ _ 1 root", true),
    ] {
        folder.apply(conll(rows), "--for udpipe -o out");
        assert_eq!(
            folder.read("out.options").contains("single_root=0"),
            is_free,
            "{rows}"
        );
    }
}

#[test]
fn each_family_of_malt_s_algorithms_has_its_feature_model() {
    let folder = folder();
    folder.apply(conll("1 dog _ N"), "--for malt -o out");
    for (algorithm, file, token) in [
        ("nivrestandard", "features", "Input[3]"),
        ("stacklazy", "features-stack", "Lookahead[0]"),
        ("covnonproj", "features-covington", "Right[0]"),
        ("2planar", "features-2planar", "ActiveStack[0]"),
    ] {
        let model = folder.ok(&format!("companion malt --algorithm {algorithm}"));
        assert!(model.contains(token));
        assert!(folder.read(&format!("out.{file}.xml")).starts_with(&model));
    }
    folder.fails("companion malt --algorithm lazy", &["stacklazy"]);
}

#[test]
fn the_missing_heads_of_mate_s_tagger_become_blanks() {
    let folder = folder();
    for input in [
        conll_of_width("1 dog _ dog _ N _ _ -1 -1", 14),
        conll("1 dog dog N N _ -1"),
    ] {
        for target in ["malt", "udpipe"] {
            assert_eq!(
                column(&folder.apply(&input, &format!("--for {target}")), 6),
                ["_"]
            );
        }
    }
}

#[test]
fn words_that_look_like_traces_come_back_from_the_berkeley_parser() {
    let folder = folder();
    folder.write("a.txt", "I *pro* do 0\n");
    folder.write("parsed", "( (S (N I) (N *pro*) (V do) (NP 0)) )\n");
    assert_eq!(
        folder.ok("restore parsed --original a.txt"),
        "(ROOT (S (N I) (N *pro*) (V do) (NP 0)))\n"
    );
}

#[tokio::test]
async fn structured_calls_give_the_values_of_the_command_and_describe_what_scripts_write() {
    let folder = folder();
    let mate = "pipelines.mate = { for = 'mate', steps = [{ use = 'feats', table = 't.kin' }] }";
    let script = "pipelines.script.steps = [{ use = 'script', file = 's.rhai' }]";
    folder.write("wordkin.toml", format!("{mate}\n{script}"));
    folder.write("s.rhai", "0.set_xpos(\"X\");");
    let feats = "A=1|B=1|D=1|E=1|F=1|G=1|H=1|I=1|J=1|K=1";
    let command = folder.apply(conll(&format!("1 dog _ N _ {feats}")), "--pipeline mate");

    let daemon = Daemon::start(&folder, "");
    let mut client = daemon.client().await;
    let mut asked = request(["dog"]);
    asked.pipeline = "mate".into();
    asked.sentences[0].feats = vec![feats.into()];
    let reply = client.annotate(asked).await.unwrap().into_inner();
    assert_eq!(outcome(&reply.results[0]).unwrap(), column(&command, 7));
    let described = client
        .describe(wordkin::server::proto::DescribeRequest {})
        .await
        .unwrap()
        .into_inner();
    assert_eq!(described.pipelines[1].writes, ["xpos"]);
}
