//! Counting, Brown and Exchange.

use crate::support::{Folder, column, example, patterned_corpus};
use std::collections::{BTreeMap, BTreeSet};

/// The words of each cluster.
pub fn clusters(folder: &Folder, table: &str) -> BTreeSet<BTreeSet<String>> {
    let classes = folder.ok(&format!("export {table} --format classes"));
    let mut members: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for line in classes.lines() {
        let (word, class) = line.split_once('\t').unwrap();
        members
            .entry(class.to_owned())
            .or_default()
            .insert(word.to_owned());
    }
    members.into_values().collect()
}

/// Whether the words of each cluster all begin with the same letter, which is their kind.
pub fn has_one_kind_each(clusters: &BTreeSet<BTreeSet<String>>) -> bool {
    clusters
        .iter()
        .all(|words| words.first().unwrap()[..1] == words.last().unwrap()[..1])
}

fn ngrams(text: &str) -> BTreeMap<String, u64> {
    text.lines()
        .map(|line| line.split_once('\t').unwrap())
        .map(|(words, count)| (words.to_owned(), count.parse().unwrap()))
        .collect()
}

/// The sequences in which neighbours count: each line between boundaries, or one whole stream.
fn sequences(text: &str, is_stream: bool) -> Vec<String> {
    if is_stream {
        return vec![text.to_owned()];
    }
    text.lines()
        .filter(|line| !line.is_empty())
        .map(|line| format!("<s> {line} </s>"))
        .collect()
}

#[test]
fn counts_equal_a_plain_loop_across_blocks_files_and_long_lines() {
    let lines = patterned_corpus(30_000, 300);
    let files = [
        lines.replace("d1\n", "an-uncommonly-long-word\n"),
        lines.replace('\n', " ") + "\n\nlast\n",
    ];
    let folder = Folder::new();
    folder.write("a", &files[0]);
    folder.write("b", &files[1]);
    for (is_stream, flags) in [(false, ""), (true, "--stream")] {
        let mut expected: BTreeMap<String, u64> = BTreeMap::new();
        for sequence in files.iter().flat_map(|file| sequences(file, is_stream)) {
            let words: Vec<&str> = sequence.split_whitespace().collect();
            for word in words.iter().filter(|word| !word.starts_with('<')) {
                *expected.entry(word.to_string()).or_default() += 1;
            }
            for pair in words.windows(2) {
                *expected.entry(pair.join(" ")).or_default() += 1;
            }
        }
        let found = ngrams(&folder.ok(&format!("count a b --to-ngrams {flags}")));
        assert!(found == expected);
    }
}

#[test]
fn odd_tokens_are_ordinary_words_and_survive_ngram_text() {
    let folder = Folder::new();
    folder.write(
        "a",
        "costs $ 5 </s>\na\u{a0}b c\u{2028}d \\x20 cafe\u{301} café\n",
    );
    folder.ok("count a -o a.counts");
    let text = folder.ok("count a.counts --to-ngrams");
    let words: Vec<(String, u64)> = ngrams(&text)
        .into_iter()
        .filter(|(gram, _)| !gram.contains(' '))
        .collect();
    let expected = [
        ("$", 1),
        ("5", 1),
        (r"\x3c/s>", 1),
        (r"\x5cx20", 1),
        ("a\u{a0}b", 1),
        ("café", 2),
        ("costs", 1),
        ("c\u{2028}d", 1),
    ];
    assert_eq!(
        words,
        expected.map(|(word, count)| (word.to_owned(), count))
    );
    folder.write("a.ngrams", text);
    folder.ok("count a.ngrams --from-ngrams -o b.counts");
    assert_eq!(folder.bytes("a.counts"), folder.bytes("b.counts"));
}

#[test]
fn a_treebank_gives_its_tokens_whatever_its_name() {
    let folder = Folder::new();
    folder.write("a.txt", example("treebank.conllu"));
    folder.write("b.txt", example("trees.ptb"));
    let counts = folder.ok("count a.txt --to-ngrams");
    assert_eq!(counts, folder.ok("count b.txt --to-ngrams"));
    assert!(counts.starts_with(".\t5\nthe\t4\n"));
    assert_eq!(
        ngrams(&folder.ok("count a.txt --key lemma+suffix --to-ngrams"))["bird ##s"],
        1
    );
    assert_eq!(
        ngrams(&folder.ok("count a.txt --drop-punctuation --to-ngrams"))["birds </s>"],
        1
    );
}

#[test]
fn shards_merge_to_the_bytes_of_one_run_and_must_share_a_key() {
    let folder = Folder::new();
    let text = patterned_corpus(2000, 80);
    let (first, second) = text.split_at(text[..9000].rfind('\n').unwrap() + 1);
    folder.write("all", &text);
    folder.write("1", first);
    folder.write("2", second);
    for command in [
        "all -o all.counts",
        "1 -o 1.counts",
        "2 -o 2.counts",
        "2.counts 1.counts -o merged",
        "1.counts 2 -o mixed",
    ] {
        folder.ok(&format!("count {command} --lowercase"));
    }
    assert!(folder.bytes("merged") == folder.bytes("all.counts"));
    assert!(folder.bytes("mixed") == folder.bytes("all.counts"));
    assert!(
        folder.run("build brown merged -k 9 -o -").stdout
            == folder.run("build brown all --lowercase -k 9 -o -").stdout
    );
    folder.ok("count 2 -o cased.counts");
    folder.fails(
        "count 1.counts cased.counts -o out",
        &["cased.counts", "--lowercase"],
    );
    folder.fails(
        "build brown cased.counts --key lemma -o out",
        &["--key lemma"],
    );
    folder.fails(
        "build brown cased.counts --stream -o out",
        &["without --stream"],
    );
}

#[test]
fn counts_are_exact_past_32_bits_and_limited_at_48() {
    let folder = Folder::new();
    folder.write("n", "a b\t4294967295\nb a 3000000001\na b c\t5\n");
    folder.ok("count n --from-ngrams -o n.counts");
    let doubled = ngrams(&folder.ok("count n.counts n.counts --to-ngrams"));
    assert_eq!(doubled["a b"], 8_589_934_590);
    assert_eq!(doubled["b a"], 6_000_000_002);
    assert_eq!(doubled["a"], 8_589_934_590);
    folder.write("n", "a b\t999999999999999999\n");
    folder.fails("count n --from-ngrams -o out", &["n:1:", "2^48"]);
}

#[test]
fn each_method_finds_the_word_classes_with_the_same_bytes_on_any_threads() {
    let folder = Folder::new();
    folder.write("c", patterned_corpus(20_000, 500));
    for method in ["brown", "exchange"] {
        folder.ok(&format!("build {method} c -k 12 -o t.kin"));
        let found = clusters(&folder, "t.kin --clusters 4");
        assert_eq!(found.len(), 4, "{method}");
        assert!(has_one_kind_each(&found), "{method}");
        let [one, many] = [1, 5].map(|threads| {
            let job = format!("build {method} c -k 90 --min-count 2 --threads {threads} -o -");
            folder.run(&job).stdout
        });
        assert!(!one.is_empty(), "{method}");
        assert!(one == many, "{method}");
    }
}

#[test]
fn every_instruction_set_gives_the_same_brown_table_and_annotation() {
    let folder = Folder::new();
    folder.write(
        "c",
        patterned_corpus(20_000, 500) + example("corpus.txt").as_str(),
    );
    folder.ok("build brown c -k 90 -o t.kin");
    folder.write("a.conllu", example("treebank.conllu").repeat(9));
    folder.write("a.ptb", example("trees.ptb").repeat(9));
    for job in [
        "build brown c -k 90 -o -",
        "apply a.conllu --step 'feats table=t.kin' --step suffix",
        "apply a.ptb --step 'tags table=t.kin'",
    ] {
        let [baseline, avx2, best] = ["baseline", "avx2", "best"].map(|level| {
            folder
                .command(job)
                .env("WORDKIN_SIMD", level)
                .output()
                .unwrap()
                .stdout
        });
        assert!(!best.is_empty(), "{job}");
        assert!(baseline == best, "{job}");
        assert!(avx2 == best, "{job}");
    }
}

#[test]
fn tiny_corpora_give_usable_tables_or_clear_errors() {
    let folder = Folder::new();
    folder.write("empty", " \n");
    folder.write("one", "word\n");
    folder.write("three", "a b c a\n");
    for method in ["brown", "exchange", "kmeans --min-count 1"] {
        folder.fails(&format!("build {method} empty -o t.kin"), &["no words"]);
        folder.ok(&format!("build {method} one -o t.kin"));
        assert_eq!(folder.ok("export t.kin --format classes"), "word\t1\n");
        let messages = folder.messages(&format!("build {method} three -o t.kin"));
        assert!(messages.contains("has 3 clusters"));
        assert_eq!(clusters(&folder, "t.kin").len(), 3);
    }
    folder.fails("count empty -o c", &["no words"]);
    folder.fails("build brown t.kin -o u.kin", &["is a wordkin table"]);
    folder.write("grams", folder.ok("count three --to-ngrams"));
    folder.fails("build brown grams -o u.kin", &["--from-ngrams"]);
    folder.write("tagged", example("treebank.conllu"));
    folder.fails(
        "build brown tagged --morph Number@NOUNS -o u.kin",
        &["attaches nothing"],
    );
    folder.fails(
        "build brown three --min-count 9 -o u.kin",
        &["lower --min-count to 2"],
    );
    folder.fails(
        "build exchange missing -k 3000000 -o u.kin",
        &["memory", "lower -k"],
    );
}

/// Repeats a line, each time with a new word in the place of its `*`.
fn framed_words(frame: &str, words: usize) -> String {
    (0..words)
        .map(|word| frame.replace('*', &format!("w{word}")) + "\n")
        .collect()
}

/// The length of the longest bit-string.
fn depth(folder: &Folder, table: &str) -> usize {
    let paths = folder.ok(&format!("export {table} --format paths"));
    column(&paths, 0).into_iter().map(str::len).max().unwrap()
}

#[test]
fn words_with_equal_contexts_get_a_balanced_tree() {
    let folder = Folder::new();
    folder.write("list", framed_words("*", 300));
    for method in ["brown", "exchange"] {
        folder.ok(&format!("build {method} list -k 64 -o t.kin"));
        assert_eq!(depth(&folder, "t.kin"), 6, "{method}");
    }
    for vector in ["* 0.0 0.0 0.0", "* 0.3 -0.1 0.7"] {
        folder.write("vectors", format!("300 3\n{}", framed_words(vector, 300)));
        folder.ok("build kmeans --vectors vectors -k 64 --hierarchy -o t.kin");
        assert_eq!(depth(&folder, "t.kin"), 6, "{vector}");
    }
}

#[test]
fn ties_are_broken_alike_on_any_threads_and_instruction_set() {
    let folder = Folder::new();
    let frames = ["*", "the * of", "* *", "*a *b *c"].map(|frame| framed_words(frame, 600));
    let mixed = patterned_corpus(300, 50) + frames.concat().as_str();
    for corpus in frames.iter().chain([&mixed]) {
        folder.write("c", corpus);
        for flags in ["", "--stream"] {
            let [baseline, avx2, best] =
                [("baseline", 1), ("avx2", 2), ("best", 5)].map(|(level, threads)| {
                    let job = format!("build brown c -k 150 {flags} --threads {threads} -o -");
                    folder
                        .command(&job)
                        .env("WORDKIN_SIMD", level)
                        .output()
                        .unwrap()
                        .stdout
                });
            assert!(!best.is_empty(), "{} {flags}", &corpus[..20]);
            assert!(baseline == best, "{} {flags}", &corpus[..20]);
            assert!(avx2 == best, "{} {flags}", &corpus[..20]);
        }
    }
}

#[test]
fn more_clusters_than_the_machine_can_hold_are_refused() {
    let folder = Folder::new();
    folder.write("list", framed_words("*", 500_000));
    folder.fails(
        "build exchange list -k 500000 -o t.kin",
        &["this machine has", "lower -k"],
    );
}

#[test]
#[cfg(target_os = "linux")]
fn jobs_beyond_a_ulimit_are_refused_and_those_within_it_run() {
    let mut folder = Folder::new();
    folder.write("list", framed_words("*", 15_000));
    let limited = |job: &str| format!("{job} --threads 2 -o out");
    for limit in ["-v", "-d"] {
        folder.ulimit = Some(format!("{limit} 900000"));
        for (job, remedy) in [
            ("build brown list -k 6000", "lower -k"),
            ("build exchange list -k 6000", "lower -k"),
            (
                "build kmeans list --min-count 1 --dim 4 -k 15000 --hierarchy",
                "lower -k",
            ),
            ("embed list --min-count 1 --dim 10000", "lower --dim"),
        ] {
            folder.fails(&limited(job), &[&format!("ulimit {limit}"), remedy]);
        }
        folder.ok(&limited("build brown list -k 300"));
        std::fs::remove_file(folder.path("out")).unwrap();
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_job_near_a_ulimit_is_refused_or_run_but_never_aborted() {
    let mut folder = Folder::new();
    folder.write("list", framed_words("*", 2000));
    let mut codes = BTreeSet::new();
    for limit in (400_000..=1_000_000).step_by(75_000) {
        folder.ulimit = Some(format!("-v {limit}"));
        let run = folder.run("build exchange list -k 2000 --passes 0 --threads 2 -o out");
        codes.insert(run.status.code());
    }
    assert_eq!(codes, BTreeSet::from([Some(0), Some(1)]));
}

#[test]
fn memory_is_needed_only_for_the_clusters_that_the_words_can_fill() {
    let folder = Folder::new();
    folder.write("three", "a b c a\n");
    folder.ok("build kmeans three --min-count 1 -k 3000000 --hierarchy -o t.kin");
    assert_eq!(clusters(&folder, "t.kin").len(), 3);
}

#[test]
fn exchange_logs_keeps_and_continues_its_passes() {
    let folder = Folder::new();
    folder.write("c", example("corpus.txt"));
    folder.ok("build brown c -k 8 -o brown.kin");
    let ami = |table: &str| {
        folder.json(&format!("eval clusters {table} --corpus c"))["ami"]
            .as_f64()
            .unwrap()
    };
    folder.ok("build exchange c -k 8 --init brown.kin --greedy --passes 0 -o same.kin");
    assert_eq!(
        clusters(&folder, "same.kin"),
        clusters(&folder, "brown.kin")
    );
    folder.fails("build exchange c -k 7 --init brown.kin -o out", &["-k 8"]);
    folder.ok("build exchange c -k 8 --greedy --log log --keep-passes kept -o t.kin");
    folder.fails(
        "build exchange c -k 4 --keep-passes kept -o u.kin",
        &["earlier run"],
    );
    let log = folder.read("log");
    let logged: Vec<f64> = column(&log, 1)[1..]
        .iter()
        .map(|ami| ami.parse().unwrap())
        .collect();
    assert!(logged.is_sorted());
    assert_eq!(column(&log, 2).last(), Some(&"0"));
    assert_eq!(
        clusters(&folder, &format!("kept/pass-{:03}.kin", logged.len())),
        clusters(&folder, "t.kin")
    );
    assert!((ami("t.kin") - logged[logged.len() - 1]).abs() < 0.01);
    folder.ok("build exchange c -k 8 --stochastic 0.5 --passes 9 --log log -o t.kin");
    let log = folder.read("log");
    let moves = &column(&log, 2)[1..];
    assert_eq!(moves.iter().filter(|count| **count != "0").count(), 9);
    assert!(
        folder.run("build exchange c -k 20 --seed 2 -o -").stdout
            != folder.run("build exchange c -k 20 -o -").stdout
    );
}

#[test]
fn n_grams_that_cannot_give_what_is_asked_are_refused() {
    let folder = Folder::new();
    folder.write("words", "a\t3\nb\t2\n");
    folder.ok("count words --from-ngrams -o words.counts");
    folder.fails("build brown words.counts -o t.kin", &["no bigrams"]);
    folder.write("long", "a b c\t5\n");
    folder.fails("count long --from-ngrams -o out", &["none of two"]);
    folder.write("commas", "a ,\t5\n");
    folder.fails(
        "count commas --from-ngrams --drop-punctuation -o out",
        &["commas:1:", "`,`"],
    );
}

#[test]
fn a_recipe_keeps_the_clusters_of_its_start_and_writes_beside_its_configuration() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("in")).unwrap();
    folder.write("in/c", patterned_corpus(200, 9));
    folder.ok("build brown in/c -k 5 -o in/start.kin");
    let build =
        "{ method = 'exchange', corpus = 'c', init = 'start.kin', stochastic = true, log = 'log' }";
    folder.write(
        "in/w.toml",
        format!("tables.t = {{ path = 't.kin', build = {build} }}"),
    );
    // The second run finds the table that the first one built.
    for _ in 0..2 {
        folder.ok("serve -c in/w.toml --check");
    }
    assert_eq!(clusters(&folder, "in/t.kin").len(), 5);
    assert!(folder.read("in/log").starts_with("pass"));
    folder.fails("build exchange in/c --log same -o same", &["its own name"]);
    for (config, advice) in [
        (&b"# caf\xe9"[..], "save the file as UTF-8"),
        (br#"tables.t.path = "a\c""#, "write /"),
        (br#"tables.t.path = "a\new""#, "write /"),
    ] {
        folder.write("bad.toml", config);
        folder.fails("serve -c bad.toml --check", &[advice]);
    }
    folder.write("classes", "a 1\nb 2\n");
    folder.fails(
        "build kmeans --vectors classes -o k.kin",
        &["wordkin import"],
    );
}
