//! Words that a key or another tool's file could confuse with others.

use crate::support::{Folder, column, conll};
use wordkin::Table;

#[test]
fn a_rule_for_morphology_that_never_applies_is_an_error() {
    let folder = Folder::new();
    folder.write(
        "bare.conllu",
        conll("1 New_York New_York NOUN\n2 sleeps sleep VERB"),
    );
    folder.write(
        "full.conllu",
        conll("1 New_York New_York NOUN _ Case=Nom\n2 sleeps sleep VERB _ Person=3"),
    );
    for verb in [
        "build brown",
        "build kmeans --min-count 1",
        "count",
        "embed --min-count 1",
    ] {
        for (arguments, cause) in [
            ("bare.conllu --morph all --morph-tag", "FEATS"),
            ("full.conllu --morph Case@NUON", "NUON"),
            (
                "full.conllu --morph Person@VERB --morph Case@NOUN,NUON",
                "NUON",
            ),
            ("full.conllu --morph Case,Gendr", "Gendr"),
            (
                "full.conllu --morph Case --morph Person@VERB",
                "Person@VERB",
            ),
        ] {
            folder.fails(
                &format!("{verb} {arguments} -o out"),
                &["never applies", cause],
            );
        }
    }
    folder.ok("build brown full.conllu --morph all -o t.kin");
    folder.ok("eval clusters t.kin --corpus bare.conllu");
    folder.ok("count bare.conllu --morph all --allow-empty -o shard.counts");
    folder.fails("build brown shard.counts -o out", &["attaches nothing"]);
}

#[test]
fn a_fall_back_never_takes_part_of_a_word_for_its_morphology() {
    let folder = Folder::with_table(
        "00\tNew_nom\n01\tde_facto\n10\tSan_Marino_gen\n",
        "--morph Case",
    );
    let rows = "1 a New_York N\n\
         2 a de N\n\
         3 a San_Marino N\n\
         4 a New N _ Case=Gen\n\
         5 a de_facto N _ Case=Nom";
    let found = folder.apply(conll(rows), "--step 'terminals table=t.kin fallback=true'");
    assert_eq!(column(&found, 1), ["UNK", "UNK", "10", "00", "01"]);
    let output = folder.ok("inspect t.kin San_Marino");
    assert!(output.contains("San_Marino_gen"));

    let paths = "000\tgo_past\n\
         001\tpast\n\
         01\tad_hoc\n\
         100\ta_aor\n\
         101\tb_aor\n\
         110\tafin_de\n\
         110\tprès_de\n\
         111\tde\n";
    let folder = Folder::with_table(paths, "--morph Tense --lowercase");
    let found = folder.apply(
        conll("1 x go V\n2 x ad V\n3 x b V\n4 x afin V"),
        "--step 'terminals table=t.kin fallback=true'",
    );
    assert_eq!(column(&found, 1), ["000", "UNK", "101", "UNK"]);
}

#[test]
fn a_dotted_capital_i_has_one_lower_case_in_new_files_and_old_ones_answer_as_before() {
    let folder = Folder::new();
    folder.write("a.txt", "İçin için I\u{307}çin\n");
    let output = folder.ok("count a.txt --lowercase --to-ngrams");
    assert!(output.starts_with("için\t3\n"));
    folder.ok("build brown a.txt --lowercase -o new.kin");
    assert_eq!(
        folder.ok("apply a.txt --step 'terminals table=new.kin'"),
        "0 0 0\n"
    );

    folder.write("old.kin", include_bytes!("../fixtures/v1-dotted-i.kin"));
    folder.write(
        "old.counts",
        include_bytes!("../fixtures/v1-dotted-i.counts"),
    );
    assert_eq!(
        folder.ok("apply a.txt --step 'terminals table=old.kin'"),
        "0 1 0\n"
    );
    folder.ok("build brown old.counts --lowercase -k 2 -o again.kin");
    let [again, old] = ["again.kin", "old.kin"].map(|name| Table::open(folder.path(name)).unwrap());
    assert_eq!(again.provenance(), old.provenance());
    assert!(again.entries().eq(old.entries()));
    let output = folder.ok("count old.counts a.txt --lowercase --to-ngrams");
    assert!(output.starts_with("için\t6\n"));
    let output = folder.ok("count old.counts old.counts --to-ngrams");
    assert!(output.starts_with("i\u{307}çin\t4\niçin\t2\n"));
    let perplexity = |corpus: &str| {
        folder.json(&format!("eval clusters new.kin --corpus {corpus}"))["perplexity"].clone()
    };
    assert_eq!(perplexity("old.counts"), perplexity("a.txt"));
    folder.write("paths", "1\ti\u{307}çin\n");
    folder.ok("import paths --lowercase -o imported.kin");
    assert_eq!(
        folder.ok("apply a.txt --step 'terminals table=imported.kin'"),
        "1 1 1\n"
    );
    let recipe = "{ method = 'brown', corpus = 'a.txt', clusters = 2, lowercase = true }";
    folder.write(
        "wordkin.toml",
        format!("tables.t = {{ path = 'old.kin', build = {recipe} }}"),
    );
    folder.ok("serve --check");
}

#[test]
fn web_1t_s_markers_are_the_boundary_and_such_a_word_comes_back() {
    let folder = Folder::new();
    folder.write("web", "<S> the\t5\nthe </S>\t5\n");
    assert_eq!(
        folder.ok("count web --from-ngrams --to-ngrams"),
        "the\t5\n<s> the\t5\nthe </s>\t5\n"
    );
    folder.write("a.txt", "a <S>\n");
    let ngrams = folder.ok("count a.txt --to-ngrams");
    folder.write("ngrams", &ngrams);
    assert_eq!(folder.ok("count ngrams --from-ngrams --to-ngrams"), ngrams);
}

#[test]
fn exported_lines_have_no_blank_inside_a_field_and_import_gives_the_same_words() {
    let folder = Folder::with_table("00\thọc sinh\t9\n01\tC:\\x\t8\n1\t \t7\n", "");
    let paths = "00\thọc\\x20sinh\t9\n01\tC:\\x\t8\n1\t\\x20\t7\n";
    assert_eq!(folder.ok("export t.kin"), paths);
    assert_eq!(
        folder.ok("export t.kin --format classes"),
        "học\\x20sinh\t1\nC:\\x\t2\n\\x20\t3\n"
    );
    assert_eq!(
        folder.ok("export t.kin --format mate"),
        "00\thọc sinh\n01\tC:\\x\n1\t\\x20\n"
    );
    folder.write("paths", paths);
    folder.ok("import paths -o again.kin");
    assert_eq!(folder.bytes("again.kin"), folder.bytes("t.kin"));
    folder.write("lost", "0\ta\t9\n1\t\t7\n");
    folder.fails("import lost -o out", &["lost:2: ", "lacks its word"]);
}

#[test]
fn counts_ids_and_paths_without_their_zeros_are_not_imported_as_clusters() {
    let folder = Folder::new();
    let list = |number: fn(usize) -> usize| {
        (1..=60_000)
            .map(|rank| format!("w{rank} {}\n", number(rank)))
            .collect::<String>()
    };
    let numbers: [fn(usize) -> usize; 3] = [
        |rank| 1_000_000 / rank,
        |rank| rank,
        |rank| rank * 7919 % 9973,
    ];
    for number in numbers {
        folder.write("list", list(number));
        folder.fails("import list -o out", &["counts or IDs"]);
    }
    folder.ok("import list --format classes -o t.kin");
    folder.write("exported", folder.ok("export t.kin"));
    folder.ok("import exported -o t.kin");
    folder.write("list", list(|rank| rank % 1000));
    folder.ok("import list -o t.kin");
    let paths: String = (0..32)
        .map(|leaf| format!("{leaf:b}\tw{leaf}\t1\n"))
        .collect();
    folder.write("paths", paths);
    folder.fails("import paths -o out", &["leading zeros"]);
}

#[test]
fn words_that_are_cut_or_blank_are_read_and_latin1_is_not_taken_for_a_cut() {
    let folder = Folder::new();
    folder.write("classes", b"a 1\n\xd0\xb4\xd0 2\n\xd0\xb4\xd1 3\nz 2\n");
    folder.ok("import classes -o t.kin");
    assert_eq!(folder.ok("export t.kin"), "a\t1\nд\u{fffd}\t2\nz\t2\n");
    folder.write("classes", b"a 1\ncaf\xe9 2\n");
    folder.fails("import classes -o out", &["--encoding"]);
    folder.write("v", b"a 1 0\ncaf\xe9 0 1\n");
    folder.fails("inspect v", &["--encoding"]);
    let one = 1f32.to_le_bytes();
    for vectors in [
        &b"2 2\n  1 1\na 1 1\n"[..],
        &[&b"2 2\n  "[..], &one, &one, b"\na ", &one, &one].concat(),
    ] {
        folder.write("v", vectors);
        assert_eq!(folder.ok("inspect v ' '"), " \n  1.0000  a\n");
    }
}
