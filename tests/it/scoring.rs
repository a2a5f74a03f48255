//! `eval deps`, `eval trees`, `vote` and `split`.

use crate::support::{Folder, column, conll, conll_of_width, example};

/// Sentences of the words `w1`, `w2` and so on, from arcs such as `2:nsubj`.
fn parse(sentences: &[&str]) -> String {
    let mut text = String::new();
    for arcs in sentences {
        let mut rows = Vec::new();
        for (arc, id) in arcs.split(' ').zip(1..) {
            let (head, relation) = arc.split_once(':').unwrap();
            rows.push(format!("{id} w{id} _ T{id} _ _ {head} {relation}"));
        }
        text += &conll(&rows.join("\n"));
    }
    text
}

#[test]
fn attachment_scores_follow_each_convention() {
    let folder = Folder::with_table("0\tw1\n", "");
    folder.write(
        "gold",
        parse(&["2:nsubj:pass 0:root 2:obj 2:punct"]).replace("w4", "."),
    );
    folder.write(
        "parsed",
        parse(&["2:nsubj 0:root 1:obj 3:punct"]).replace("w4", "."),
    );
    let scores = |flags: &str| {
        let scores = folder.json(&format!("eval deps gold parsed {flags}"));
        ["las", "uas", "label_accuracy"].map(|name| scores[name].as_f64().unwrap().round())
    };
    assert_eq!(scores(""), [25., 50., 75.]);
    assert_eq!(scores("--convention conllx"), [33., 67., 67.]);
    assert_eq!(scores("--convention conll2018"), [50., 50., 100.]);
    let details = folder.json("eval deps gold parsed --table t.kin");
    assert_eq!(details["by_knowledge"]["known"]["uas"], 100.0);
    assert_eq!(details["by_tag"]["T2"]["las"], 100.0);
    assert_eq!(details["by_relation"]["obj"]["f1"], 0.0);
    folder.write("train", "w1 w2 w3\n");
    assert_eq!(
        folder.json("eval deps gold parsed --train train")["by_knowledge"]["unknown"]["tokens"],
        1
    );
    let output = folder.ok("eval deps gold parsed");
    assert!(output.starts_with("Scored: every token, punctuation included, on the full label."));
}

#[test]
fn several_systems_are_compared_with_the_first() {
    let folder = Folder::new();
    folder.write("gold", parse(&["2:a 0:root"; 60]));
    folder.write("worse", parse(&["2:a 0:root", "2:b 0:root"].repeat(30)));
    let comparison = &folder.json("eval deps gold worse gold")["systems"][1]["bootstrap"];
    assert_eq!(comparison["las"]["difference"], 25.0);
    assert_eq!(comparison["uas"]["p"], 1.0);
    assert!(comparison["las"]["p"].as_f64().unwrap() < 0.01);
}

#[test]
fn a_short_or_unparsed_file_is_an_error_and_not_a_score() {
    let folder = Folder::new();
    folder.write("gold", parse(&["0:root", "0:root"]));
    folder.write("short", parse(&["0:root"]));
    folder.write("blank", parse(&["0:root", "_:_"]));
    folder.write(
        "copied",
        conll_of_width("1 w1 _ _ _ _ _ _ 0 _ root _", 14).repeat(2),
    );
    for verb in ["eval deps", "vote"] {
        folder.fails(&format!("{verb} gold short"), &["sentence 2 is missing"]);
        folder.fails(&format!("{verb} gold blank"), &["blank:3:", "head `_`"]);
        folder.fails(&format!("{verb} gold copied"), &["copied:1:", "head `_`"]);
    }
}

#[test]
fn no_tree_drops_out_unless_evalb_is_asked_for_and_then_it_is_counted() {
    let folder = Folder::new();
    let gold = "(ROOT (S (NP-SBJ (N a) (-NONE- *)) (VP (V b)) (. .)))\n";
    folder.write("gold", gold.repeat(3));
    folder.write(
        "p.prm",
        "DELETE_LABEL ROOT\nDELETE_LABEL .\nEQ_LABEL VP XP\n",
    );
    folder.write(
        "parsed",
        "( (S (NP#OBJ (N a)) (XP (V b) (. .))))\n(())\n( (S (NP#SBJ (N a)) (VP (V b)) (N .)))\n",
    );
    let counts = |flags: &str| {
        let scores = folder.json(&format!("eval trees gold parsed {flags}"));
        ["gold", "found", "correct", "failed", "skipped"].map(|name| scores[name].as_u64().unwrap())
    };
    assert_eq!(counts(""), [9, 6, 5, 1, 0]);
    assert_eq!(counts("--functions"), [9, 6, 4, 1, 0]);
    assert_eq!(counts("--params p.prm"), [9, 6, 6, 1, 0]);
    assert_eq!(counts("--params p.prm --evalb"), [3, 4, 2, 1, 2]);
    assert_eq!(
        folder.json("eval trees gold parsed")["by_tag"]["."]["recall"],
        50.0
    );
}

#[test]
fn the_vote_is_always_a_tree_with_one_root() {
    let folder = Folder::new();
    folder.write(
        "a",
        parse(&[
            "2:x 0:root 2:y",
            "2:a 3:b 0:root",
            "0:root 0:root",
            "2:a 1:b",
        ]),
    );
    folder.write(
        "b",
        parse(&[
            "2:z 0:root 1:y",
            "2:a 0:root 1:c",
            "0:root 0:root",
            "2:a 1:b",
        ]),
    );
    folder.write(
        "c",
        parse(&[
            "2:z 0:root 2:w",
            "0:root 3:b 1:c",
            "0:root 0:root",
            "2:a 1:b",
        ]),
    );
    assert_eq!(
        folder.ok("vote a b c"),
        parse(&[
            "2:z 0:root 2:y",
            "2:a 3:b 0:root",
            "0:root 1:dep",
            "0:root 1:b"
        ])
    );
}

#[test]
fn weights_and_label_schemes_decide_close_votes() {
    let folder = Folder::new();
    let parses = [
        "2:a 0:root 2:x",
        "2:b 0:root 2:y",
        "3:b 0:root 2:z",
        "3:b 0:root 2:z",
        "2:c 0:root 2:y",
    ];
    for (index, arcs) in parses.iter().enumerate() {
        folder.write(&index.to_string(), parse(&[arcs]));
    }
    let first_arc = |flags: &str| {
        let voted = folder.ok(&format!("vote 0 1 2 3 4 {flags}"));
        format!("{}:{}", column(&voted, 6)[0], column(&voted, 7)[0])
    };
    assert_eq!(
        ["head", "all", "first", "pair"].map(|labels| first_arc(&format!("--labels {labels}"))),
        ["2:a", "2:b", "2:a", "3:b"]
    );
    assert_eq!(first_arc("--held-out 2 0 1 2 3 4"), "3:b");
    assert_eq!(first_arc("--weights tag --held-out 4 0 1 2 3 4"), "2:c");
    folder.fails("vote 0 1 --weights las", &["--held-out"]);
}

#[test]
fn split_cuts_any_format_into_contiguous_parts_that_each_have_the_header() {
    let folder = Folder::new();
    let export = |numbers: &[u32]| {
        let mut text = "#FORMAT 3\n".to_owned();
        for number in numbers {
            text += &format!("#BOS {number}\nw A -- -- 0\n#EOS {number}\n");
        }
        text
    };
    folder.write("a.export", export(&[1, 2, 3, 4, 5, 6, 7, 8, 9, 10]));
    folder.ok("split a.export -o parts");
    assert_eq!(folder.read("parts/test.export"), export(&[10]));
    assert_eq!(folder.read("parts/fold2-test.export"), export(&[4, 5, 6]));
    assert_eq!(
        folder.read("parts/fold2-train.export"),
        export(&[1, 2, 3, 7, 8, 9])
    );
    for name in ["treebank.conllu", "trees.ptb", "corpus.txt"] {
        folder.write(name, example(name));
        folder.ok(&format!("split {name} --held-out 0.4 --folds 0 -o parts"));
        let (_, extension) = name.split_once('.').unwrap();
        let part = |part: &str| folder.read(&format!("parts/{part}.{extension}"));
        assert_eq!([part("train"), part("test")].concat(), example(name));
    }
    folder.fails(
        "split a.export --held-out 0 -o parts",
        &["test.export", "earlier split"],
    );
    folder.fails(
        "split trees.ptb --folds 9 -o more",
        &["5 sentences", "empty"],
    );
}
