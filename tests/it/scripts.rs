//! The `script` step.

use crate::support::{Folder, column, conll, example};

#[test]
fn the_example_scripts_do_what_they_say() {
    let folder = Folder::with_table("01\tdog\n10\tMcDonald-2\n", "");
    folder.write("n.rhai", example("scripts/neighbours.rhai"));
    folder.write("s.rhai", example("scripts/shape.rhai"));
    let steps = "--step 'script file=n.rhai table=t.kin' --step 'script file=s.rhai column=misc'";
    let found = folder.apply(conll("1 McDonald-2\n2 dog\n3 Öl"), steps);
    assert_eq!(
        column(&found, 5),
        ["NextCluster=01", "PreviousCluster=10", "PreviousCluster=01"]
    );
    assert_eq!(column(&found, 9), ["Shape=XxXx-d", "Shape=x", "Shape=Xx"]);
    assert_eq!(folder.apply(&found, steps), found);
}

#[test]
fn a_script_sees_earlier_steps_and_their_tables_and_cannot_break_the_format() {
    let folder = Folder::with_table("01\tdog\n", "");
    let script = concat!(
        r#"print("x"); for t in tokens { "#,
        r#"t.set_xpos(t.feature("ClusterF") + t.cluster("t.kin")); "#,
        r#"t.set_form("a\tb\n(c)"); t.set_feature("N|", t) }"#,
    );
    folder.write("s.rhai", script);
    let found = folder.apply(
        conll("1 dog"),
        "--step 'feats table=t.kin' --step 'script file=s.rhai'",
    );
    assert_eq!(
        found,
        conll("1 a%09b%0A(c) _ _ 0101 ClusterF=01|ClusterS=01|N%7C=0")
    );
    let script = concat!(
        r#"for t in tokens { t.set_feature("A", "a|b"); "#,
        r#"t.set_feature("B", t.feature("A")); t.set_head(0) }"#,
    );
    folder.write("s.rhai", script);
    assert_eq!(
        folder.apply(conll("1 dog"), "--step 'script file=s.rhai'"),
        conll("1 dog _ _ _ A=a%7Cb|B=a%7Cb 0")
    );
    folder.write("s.rhai", r#"for t in tokens { t.set_form("a (b)") }"#);
    assert_eq!(
        folder.apply("(S (N dog))", "--step 'script file=s.rhai'"),
        "(S (N a%20-LRB-b-RRB-))\n"
    );
}

#[test]
fn a_script_that_misbehaves_ends_in_an_error_with_its_line() {
    let folder = Folder::new();
    folder.write("a.conllu", conll("1 dog"));
    folder.write("other.rhai", "");
    for (line, cause) in [
        ("loop { }", "endless loop"),
        ("fn f() { f() } f()", "endless loop"),
        (r#"let s = "x"; loop { s += s }"#, "too large"),
        ("let a = []; a.pad(1000000000, 1)", "too large"),
        ("let a = [1]; loop { a = [a, a] }", "too large"),
        ("blob(9000000000)", "too large"),
        (
            r#"let s = "x"; s.pad(16000, "x"); loop { 0.set_form(s) }"#,
            "64 MiB",
        ),
        (r#"import "other" as other;"#, "import"),
        (r#"open_file("a.conllu")"#, "not found"),
        ("sleep(1000)", "cannot sleep"),
        ("5.set_form(\"x\")", "no token 5"),
        ("0.cluster", "table="),
        ("let = ;", "variable"),
    ] {
        folder.write("s.rhai", format!("let fine = 1;\n{line}\n"));
        folder.fails(
            "apply a.conllu --step 'script file=s.rhai' -o out",
            &["s.rhai:2:", cause],
        );
    }
}
