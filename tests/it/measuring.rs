//! `eval clusters`, `eval coverage` and `report`.

use crate::support::{Folder, conll, example, patterned_corpus};
use serde_json::json;

fn near(value: &serde_json::Value, expected: f64) -> bool {
    (value.as_f64().unwrap() - expected).abs() < 1e-12
}

#[test]
fn ami_and_perplexity_match_values_worked_out_by_hand() {
    let folder = Folder::with_table("0\ta\n0\tb\n1\tx\n", "");
    folder.write("c", "a x\nb x\n");
    folder.write("held", "a x\nnew x\n");
    let measures = folder.json("eval clusters t.kin --corpus c --held-out held");
    // Each class decides the next, so AMI is the entropy of five bigrams: 2, 2 and 1.
    assert!(near(
        &measures["ami"],
        -(0.8 * 0.4f64.log2() + 0.2 * 0.2f64.log2())
    ));
    // Only the choice between a and b is open, in two of six predictions.
    assert!(near(&measures["perplexity"], 2f64.powf(1.0 / 3.0)));
    let seen: f64 = (2.0 - 0.75 + 0.75 / 3.0) / 2.0;
    assert!(near(
        &measures["held_out"]["perplexity"],
        (seen.powi(4) * 0.5 / 3.0).powf(-0.2)
    ));
    assert!(near(&measures["held_out"]["unseen"], 1.0 / 6.0));
}

#[test]
fn purity_and_its_kin_match_values_worked_out_by_hand() {
    let folder = Folder::with_table("00\ta\t20\n00\tb\t5\n00\tc\t5\n01\td\t5\n", "");
    folder.write(
        "t.conllu",
        conll("1 a _ N\n2 a _ N\n3 a _ V\n4 b _ N\n5 c _ V\n6 d _ V\n7 d _ V\n8 e _ V"),
    );
    let measures = folder.json("eval clusters t.kin --tagged t.conllu --per-cluster");
    let expected = [
        ("purity", 0.75),
        ("purity_baseline", 0.5),
        ("many_to_one", 5.0 / 7.0),
        ("polysemous", 0.25),
        ("strict_purity", 0.5),
        ("strict_upper_bound", 0.75),
    ];
    for (name, value) in expected {
        assert!(near(&measures[name], value), "{name}");
    }
    let first = &measures["per_cluster"][0];
    assert!(near(&first["rare"], 2.0 / 3.0));
    assert_eq!(first["tags"][0][0], "N");
    assert_eq!(first["top_words"][0], "a");
    let measures = folder.json("eval clusters t.kin --tagged t.conllu --threshold 2");
    assert!(near(&measures["purity"], 1.0));
    assert_eq!(
        folder.json("eval clusters t.kin --tagged t.conllu --bits 1")["clusters"],
        1
    );
    let output = folder.ok("eval clusters t.kin --tagged t.conllu");
    assert!(output.contains("75.00%"));
}

#[test]
fn tag_measures_are_broken_down_by_frequency() {
    let folder = Folder::with_table("0\ta\t20\n0\tb\t5\n1\tc\t6\n1\td\t1\n", "");
    folder.write(
        "test",
        conll("1 a _ N\n2 a _ N\n3 b _ V\n4 c _ V\n5 d _ V\n6 e _ V"),
    );
    folder.write("train", conll("1 b _ V"));
    let measured = |flags: &str, measure: &str| {
        let all = folder.json(&format!("eval clusters t.kin --tagged test {flags}"));
        json!(["common", "rare", "unseen", "all"].map(|group| &all["by_frequency"][group][measure]))
    };
    assert_eq!(measured("", "tokens"), json!([3, 2, 1, 6]));
    assert_eq!(measured("--rare 1", "types"), json!([3, 1, 1, 5]));
    assert_eq!(
        measured("", "many_to_one"),
        json!([1.0, 0.5, null, 4.0 / 6.0])
    );
    assert_eq!(measured("", "v_measure")[3], json!(null));
    folder.write("other", conll("1 b _ VB\n2 a _ N"));
    folder.fails(
        "eval clusters t.kin --tagged test --train other",
        &["same tags"],
    );
    // The training set gives cluster 0 the tag V, and cluster 1 none.
    assert_eq!(
        measured("--train train", "many_to_one"),
        json!([0.0, 0.5, null, 1.0 / 6.0])
    );
    assert_eq!(
        measured("--train train", "purity"),
        json!([0.0, 0.5, null, 0.2])
    );
}

#[test]
fn one_call_measures_several_cuts_and_keys_as_separate_calls_do() {
    let folder = Folder::new();
    folder.write("c", example("corpus.txt"));
    folder.write("gold", example("treebank.conllu"));
    folder.ok("build brown c -k 12 -o a.kin");
    folder.ok("build brown c -k 12 --lowercase -o b.kin");
    let inputs = "--corpus c --held-out gold --tagged gold";
    let together = folder.json(&format!(
        "eval clusters a.kin b.kin a.kin --clusters 3,6 --bits 2 {inputs}"
    ));
    let mut apart = Vec::new();
    for table in ["a.kin", "b.kin", "a.kin"] {
        for cut in ["--bits 2", "--clusters 3", "--clusters 6"] {
            apart.push(folder.json(&format!("eval clusters {table} {cut} {inputs}")));
        }
    }
    assert_eq!(together, json!({ "tables": apart }));
    assert_eq!(apart[4]["cut"], "clusters=3");
    assert!(
        folder
            .ok("eval clusters a.kin b.kin --corpus c")
            .contains("different keys")
    );
    folder.fails("eval clusters a.kin b.kin --corpus -", &["pipe"]);
}

#[test]
fn held_out_text_that_is_too_small_gets_no_ami() {
    let folder = Folder::new();
    folder.write("c", patterned_corpus(2000, 40));
    folder.write("small", patterned_corpus(20, 40));
    folder.ok("build brown c -k 40 -o t.kin");
    let small = "eval clusters t.kin --corpus c --held-out small";
    assert_eq!(folder.json(small)["held_out"]["ami"], json!(null));
    assert!(folder.ok(small).contains("too small"));
    let large = folder.json("eval clusters t.kin --corpus c --held-out c");
    assert_eq!(large["held_out"]["ami"], large["ami"]);
    // Four clusters need less text.
    assert!(folder.json(&format!("{small} --clusters 4"))["held_out"]["ami"].is_f64());
}

#[test]
fn coverage_falls_with_the_minimum_count_and_lists_the_misses() {
    let folder = Folder::with_table("0\ta\t20\n1\tb\t2\n", "");
    folder.write("t", "a a b c c c d .\n");
    let coverage = folder.json("eval coverage t.kin t");
    assert!(near(&coverage["by_min_count"][0]["tokens"], 3.0 / 7.0));
    assert!(near(&coverage["by_min_count"][1]["types"], 0.25));
    assert_eq!(coverage["misses"], json!([["c", 3], ["d", 1]]));
}

#[test]
fn no_word_can_end_the_reports_data() {
    let folder = Folder::with_table("0\t</script><b>\t2\n1\t<!--\t1\n", "");
    folder.write("t", "<!-- </script>\n");
    let page = folder.ok("report t.kin --treebank t");
    assert_eq!(page.matches("</script>").count(), 2);
    assert!(!page.contains("<!--"));
    assert!(page.contains(r"\u003c/script>\u003cb>"));
}
