//! Treebanks of less usual kinds: each is read whole, or refused by name.

use crate::support::{Folder, column, conll, conll_of_width, example};

/// The words that a file has, in its order.
fn words(folder: &Folder, input: &str) -> String {
    let rows = folder.apply(input, "--for malt --untagged");
    column(&rows, 1).join(" ")
}

#[test]
fn conll_that_ends_early_is_read() {
    let folder = Folder::with_table("01\tdog\n", "");
    let six = conll_of_width("1 dog _ N NN A=1\n2 barks _ V VB _", 6);
    assert_eq!(
        folder.apply(&six, "--step 'feats table=t.kin'"),
        six.replace("A=1", "A=1|ClusterF=01|ClusterS=01")
    );
    assert_eq!(
        folder.apply(&six, "--for malt"),
        conll("1 dog _ N NN A=1\n2 barks _ V VB")
    );
    let eight = conll_of_width("1 dog _ N NN _ 2 sbj\n2 barks _ V VB _ 0 root", 8);
    folder.write("eight", &eight);
    assert_eq!(folder.json("eval deps eight eight")["las"], 100.0);
    folder.write("six", six);
    assert_eq!(
        column(&folder.ok("restore eight --original six"), 7),
        ["sbj", "root"]
    );
    for width in [12, 13] {
        let rows = "1 dog dog dog N N _ _ 0 0 root root";
        assert_eq!(
            folder.apply(conll_of_width(rows, width), "--for mate"),
            conll_of_width(rows, 14)
        );
    }
}

#[test]
fn what_would_be_misread_is_refused_by_name() {
    let folder = Folder::new();
    for (input, cause) in [
        (
            conll_of_width("1 Dogs dog NNS _ Dogs dog NNS 2 SBJ _ A0", 14),
            "CoNLL-2008",
        ),
        (
            conll_of_width("1 Dogs dog NNS _ Dogs dog NNS 0 ROOT", 11),
            "CoNLL-2008",
        ),
        (
            conll_of_width("1 Dogs dog N 2 sbj\n2 bark bark V 0 root", 6),
            "global.columns",
        ),
        (
            conll_of_width("1 Dogs dog _ NNS Dogs dog NNS", 12),
            "CoNLL-2008",
        ),
        (conll("1 Dogs dog NNS _ Dogs dog NNS 0 ROOT"), "CoNLL-2008"),
        (
            format!("{}{}", "A licence\n".repeat(35), example("treebank.conllu")),
            "remove the title",
        ),
        (
            "<S ID=1>\n(S (NN a))\n</S>\n<S ID=2>two words</S>\n".to_owned(),
            "outside any tree",
        ),
        ("(S (NN (PBB)))".to_owned(), "(NN (PBB))"),
        ("(S (VB 1=is) (NP 2=John))".to_owned(), "disco-dop"),
        (conll("1-1 Dogs\n1-2 bark"), "no word"),
        (
            format!("My treebank\n{}", example("treebank.conllu")),
            "remove the title",
        ),
        (
            format!("ID\tFORM\n{}", conll("1 Dogs\n2 bark")),
            "remove the title",
        ),
        (
            format!("My trees\n\n{}", example("trees.ptb")),
            "remove the title",
        ),
        (
            "Exported\n#BOS 1\na A -- -- 0\n#EOS 1\n".to_owned(),
            "remove the title",
        ),
        (
            "(S (NP (NN (kucing))) (VP (VB (makan)) (NP (NN (ikan asin)))))".to_owned(),
            "(NN (kucing))",
        ),
        (
            "(S (VP (VB 0=is) (JJ 2=rich)) (NP 1=John))".to_owned(),
            "disco-dop",
        ),
        (r"(S (NN yes) (SYM :\)))".to_owned(), "backslash"),
    ] {
        folder.write("a.txt", input);
        folder.fails("count a.txt -o out", &["a.txt", cause]);
    }
}

#[test]
fn a_parser_s_own_sign_of_failure_and_an_empty_phrase_are_no_words() {
    let folder = Folder::new();
    folder.write("gold.ptb", "(S (NP) (V x))\n".repeat(4));
    folder.write(
        "parsed.ptb",
        "(SENTENCE_SKIPPED_OR_UNPARSABLE)\n(null)\n(ROOT (S))\n(S (V x) (NP))\n",
    );
    assert_eq!(folder.json("eval trees gold.ptb parsed.ptb")["failed"], 3);
}

#[test]
fn markup_between_trees_is_kept_and_not_counted() {
    let folder = Folder::new();
    for input in [
        "<S ID=1>\n( (IP (NP (NN 猫)) (VP (VV 睡))) )\n</S>\n",
        "<S ID=1>( (IP (NN 猫) (VV 睡)) ) </S>\n",
    ] {
        assert_eq!(words(&folder, input), "猫 睡");
        assert_eq!(folder.apply(input, ""), input);
    }
    assert_eq!(
        words(&folder, "( (S (NP (ID x17)) (VB fails)) (ID 1))"),
        "x17 fails"
    );
}

#[test]
fn the_features_in_spmrl_labels_are_lemmas_and_morphology() {
    let folder = Folder::with_table("01\tchat_m\n", "--morph G");
    let tree = "( (SENT (NC-SUJ##lem=chat|g=m## chats) (V##lem=dormir|_## dorment)))\n";
    assert_eq!(
        folder.apply(tree, "--for malt"),
        conll("1 chats chat _ NC g=m\n2 dorment dormir _ V")
    );
    let tagged = folder.apply(tree, "--step 'tags table=t.kin'");
    assert_eq!(tagged, tree.replace("(NC", "(01").replace("(V#", "(0#"));
    let for_parser = folder.apply(tree, "--for berkeley");
    assert_eq!(for_parser, "(ROOT (SENT (NC#SUJ chats) (V dorment)))\n");
    folder.write("parsed", for_parser);
    assert_eq!(folder.ok("restore parsed --original input"), tree);
}

#[test]
fn words_that_look_like_markup_stay_words() {
    let folder = Folder::new();
    let export = "#BOS 1\n\
         #2020 X -- -- 500\n\
         %% X -- -- 500\n\
         %% a comment\n\
         #500 X -- -- 500\n\
         #500 S -- -- 0\n\
         #EOS 1\n";
    assert_eq!(words(&folder, export), "#2020 %% #500");
    let commented =
        "#BOS 1\n%% check this one 0\nx N -- SB 501\n#500 NP -- SB 501\n#501 S -- -- 0\n#EOS 1\n";
    assert_eq!(words(&folder, commented), "x");
    let hashtags = format!("#BOS 1\n{}#EOS 1\n", "#2020 N -- -- 0\n".repeat(3000));
    assert_eq!(words(&folder, &hashtags).split(' ').count(), 3000);
    folder.write(
        "s.rhai",
        r##"0.set_form("%%"); 1.set_form("#501"); 2.set_form("*T*");"##,
    );
    for input in [export, "(S (X a) (X b) (X c))"] {
        let written = folder.apply(input, "--step 'script file=s.rhai'");
        assert_eq!(words(&folder, &written).split(' ').count(), 3, "{written}");
        assert!(!written.contains("\n#501"));
    }
}

#[test]
fn bytes_that_are_invalid_in_the_named_encoding_are_an_error() {
    let folder = Folder::new();
    for (bytes, encoding) in [
        (&b"a\n\x82 \n"[..], "shift_jis"),
        (b"a\nb\xa1\n", "euc-kr"),
        (b"a\n\xe9\n", "ascii"),
        (b"\xff\xfea\0\n\0\x00\xd8b\0", "utf-8"),
        (b"a\0\n\0b", "utf-16le"),
    ] {
        folder.write("a.txt", bytes);
        folder.fails(
            &format!("apply a.txt --encoding {encoding}"),
            &["a.txt:2: "],
        );
    }
    folder.write("v.bin", b"1 2\n\x82 \0\0\0\0\0\0\0\0");
    folder.fails("inspect v.bin --encoding shift_jis", &["row 1"]);
}

#[test]
fn zeros_behind_a_compressed_stream_are_padding() {
    let folder = Folder::new();
    folder.write("a.txt", "a b\n");
    for name in ["a.gz", "a.bz2"] {
        folder.ok(&format!("apply a.txt -o {name}"));
        let padded = [folder.bytes(name), vec![0; 513]].concat();
        assert_eq!(folder.apply(padded.repeat(2), ""), "a b\na b\n");
        folder.write("junk", [&padded[..], b"junk"].concat());
        folder.fails("count junk -o out", &["damaged"]);
    }
}

#[test]
fn utf8_that_was_read_as_latin1_is_named_as_the_cause() {
    let folder = Folder::new();
    let parsed = conll("1 café _ _ _ _ 0 root");
    let gold: Vec<u8> = parsed.chars().map(|character| character as u8).collect();
    folder.write("gold", gold);
    folder.write("parsed", &parsed);
    folder.fails(
        "eval deps gold parsed --encoding latin1",
        &["is UTF-8", "wordkin apply FILE --encoding"],
    );
    folder.fails(
        "restore parsed --original parsed --encoding latin1",
        &["is UTF-8"],
    );
    folder.ok("apply gold --encoding latin1 -o converted");
    assert_eq!(folder.json("eval deps converted parsed")["las"], 100.0);
}
