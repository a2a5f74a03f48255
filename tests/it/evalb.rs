//! Bracket scores where crossing branches, quotes or broken parses decide.

use crate::support::Folder;

fn scores(folder: &Folder, gold: &str, parsed: &str, flags: &str) -> serde_json::Value {
    folder.write("gold", gold);
    folder.write("parsed", parsed);
    folder.json(&format!("eval trees gold parsed {flags}"))
}

fn counts(scores: &serde_json::Value, names: &[&str]) -> Vec<u64> {
    names
        .iter()
        .map(|name| scores[name].as_u64().unwrap())
        .collect()
}

#[test]
fn a_discontinuous_phrase_is_the_set_of_its_words() {
    let export = |parents: [u32; 5]| {
        let mut words = String::new();
        for (word, parent) in "abcde".chars().zip(parents) {
            words += &format!("{word} X -- -- {parent}\n");
        }
        format!("#BOS 1\n{words}#500 VP -- -- 501\n#501 S -- -- 0\n#EOS 1\n")
    };
    let folder = Folder::new();
    let gold = export([500, 501, 501, 500, 500]);
    for (parents, correct) in [
        ([500, 501, 501, 500, 500], 2),
        ([501, 501, 501, 500, 500], 1),
        ([501, 500, 501, 500, 500], 1),
    ] {
        let found = scores(&folder, &gold, &export(parents), "");
        assert_eq!(counts(&found, &["gold", "correct"]), [2, correct]);
    }
    let same_ends = export([500, 500, 501, 500, 500]);
    assert_eq!(scores(&folder, &gold, &same_ends, "")["correct"], 1);
}

#[test]
fn a_quote_that_only_one_tree_deletes_is_put_back() {
    let folder = Folder::new();
    folder.write("p", "DELETE_LABEL ''\nQUOTE_LABEL POS\nQUOTE_LABEL ''\n");
    let possessive = "(S (NP (NP (NNS dogs) (POS ')) (NN food)) (VP (VBZ smells)))";
    let quoted = "(S (NP (NP (NNS dogs)) ('' ') (NN food)) (VP (VBZ smells)))";
    for (gold, parsed) in [(possessive, quoted), (quoted, possessive)] {
        for flags in ["-p p --evalb", "-p p"] {
            let found = scores(&folder, gold, parsed, flags);
            assert_eq!(counts(&found, &["skipped", "gold", "correct"]), [0, 4, 3]);
        }
    }
}

#[test]
fn a_blank_line_and_other_words_are_skipped_and_counted() {
    let folder = Folder::new();
    let gold = "(S (A a))\n(S (A b))\n(S (A c))\n";
    for (parsed, skipped) in [
        ("(S (A a))\n\n(S (A c))\n", 1),
        ("\n(S (A b))\n\n", 2),
        ("(S (A a))\n(S (A x))\n(S (A c) (A d))\n", 2),
        ("(S (A a))\n\n(S (A b))\n\n(S (A c))\n\n", 0),
    ] {
        let found = scores(&folder, gold, parsed, "--evalb");
        assert_eq!(
            counts(&found, &["sentences", "skipped", "correct"]),
            [3, skipped, 3 - skipped],
            "{parsed}"
        );
    }
    let laid_out = format!("%% gold\n{}", gold.replace('\n', "\n\n"));
    assert_eq!(
        scores(&folder, &laid_out, "(S (A a))\n\n(S (A c))\n", "--evalb")["correct"],
        2
    );
    folder.write("gold", b"(S (A caf\xe9))");
    folder.write("parsed", "(S (A café))");
    folder.fails(
        "eval trees gold parsed --evalb --encoding latin1",
        &["is UTF-8"],
    );
    folder.write("gold", gold);
    folder.write("parsed", "(S (A a))\n(S (A b))\n");
    folder.fails("eval trees gold parsed --evalb", &["fewer trees"]);
    folder.write("parsed", "(S (A x))\n".repeat(3));
    folder.write("p", "MAX_ERROR 1\n");
    folder.fails("eval trees gold parsed --evalb -p p", &["MAX_ERROR 1"]);
}

#[test]
fn only_the_listed_pairs_of_words_and_labels_are_equal() {
    let folder = Folder::new();
    folder.write("p", "EQ_WORD Mr. Mr\nEQ_LABEL A B\nEQ_LABEL A C\n");
    let found = scores(
        &folder,
        "(A (B (X Mr.) (X x)) (X y))",
        "(C (C (X Mr) (X x)) (X y))",
        "-p p",
    );
    assert_eq!(found["correct"], 1);
    folder.write("parsed", "(C (C (X Mrs) (X x)) (X y))");
    folder.fails("eval trees gold parsed -p p", &["`Mrs`", "EQ_WORD"]);
}
