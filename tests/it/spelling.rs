//! `build exchange --spelling`, and the guesses of its tables through every interface.

use crate::support::daemon::{Daemon, outcome, reply_to, request};
use crate::support::{Folder, column, conll};
use rand::{RngExt, SeedableRng};
use serde_json::json;
use wordkin::server::proto;

const BUILD: &str = "build exchange c -k 4 --lowercase --spelling";
/// The consonants and the vowels of a made-up language, and its endings of nouns and of verbs.
type Script = [&'static str; 4];
const LATIN: Script = ["bdfgklmnprst", "aeiou", "en", "it"];
const SCRIPTS: [Script; 3] = [
    LATIN,
    ["бвгдклмнпрст", "аеиоу", "ов", "ет"],
    ["かさたなはまやらがざだば", "あいうえお", "者", "ます"],
];

/// Sentences of `the`, a noun, a verb and a name, with common words and many that occur once.
///
/// In every fifth sentence the noun and the verb change places, so that context misleads about the rare ones.
fn corpus([consonants, vowels, noun, verb]: Script) -> String {
    let mut random = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(3);
    let consonants: Vec<char> = consonants.chars().collect();
    let vowels: Vec<char> = vowels.chars().collect();
    let mut text = String::new();
    for line in 0..1500 {
        let mut stem = || {
            let syllables = if random.random_bool(0.7) { 1 } else { 3 };
            let mut stem = String::new();
            for _ in 0..syllables {
                stem.push(consonants[random.random_range(0..consonants.len())]);
                stem.push(vowels[random.random_range(0..vowels.len())]);
            }
            stem
        };
        let mut words = [stem() + noun, stem() + verb, format!("Z{}", stem())];
        if line % 5 == 0 {
            words.swap(0, 1);
        }
        text += &format!("the {}\n", words.join(" "));
    }
    text
}

/// A folder with the corpus `c`, its table `t.kin`, and the pipeline `p` of the step `feats`.
fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("c", corpus(LATIN));
    folder.write(
        "wordkin.toml",
        "tables.t.path = 't.kin'\npipelines.p.steps = [{ use = 'feats', table = 't' }]",
    );
    folder.ok(&format!("{BUILD} -o t.kin"));
    folder
}

/// The labels that `terminals` gives these words.
fn labels(folder: &Folder, words: &str, options: &str) -> Vec<String> {
    let text = folder.apply(
        format!("{words}\n"),
        &format!("--step 'terminals {options}'"),
    );
    text.split_whitespace().map(str::to_owned).collect()
}

/// The share of a table's words with an ending that are in the same cluster as the commonest.
fn share_together(folder: &Folder, table: &str, ending: &str) -> f64 {
    let rows = folder.ok(&format!("export {table}"));
    let mut words: Vec<Vec<&str>> = rows.lines().map(|row| row.split('\t').collect()).collect();
    words.retain(|row| row[1].ends_with(ending) && !row[1].starts_with('z'));
    let commonest = words
        .iter()
        .max_by_key(|row| row[2].parse::<u32>().unwrap());
    let together = words.iter().filter(|row| row[0] == commonest.unwrap()[0]);
    together.count() as f64 / words.len() as f64
}

#[test]
fn endings_place_rare_words_and_unknown_ones_in_any_script() {
    for script in SCRIPTS {
        let [consonants, vowels, noun, verb] = script;
        let folder = Folder::new();
        folder.write("c", corpus(script));
        folder.ok("build exchange c -k 4 --lowercase -o plain.kin");
        folder.ok(&format!("{BUILD} -o t.kin"));
        for ending in [noun, verb] {
            assert!(share_together(&folder, "plain.kin", ending) < 0.97);
            assert!(share_together(&folder, "t.kin", ending) > 0.99);
        }
        let stem: String = [consonants, vowels]
            .map(|signs| signs.chars().next().unwrap())
            .iter()
            .collect();
        let words = |stem: &str| format!("{stem}{noun} {stem}{verb} Z{stem}");
        let known = labels(&folder, &words(&stem), "table=t.kin guess=false");
        assert!(known[0] != known[1] && known[1] != known[2] && known[0] != known[2]);
        assert_eq!(
            labels(&folder, &words(&stem.repeat(5)), "table=t.kin"),
            known
        );
    }
}

#[test]
fn a_guess_sees_a_capital_that_the_key_hides() {
    let folder = folder();
    let [name, noun, guessed_name, guessed_noun] =
        &labels(&folder, "Zba baen Xxen xxen", "table=t.kin")[..]
    else {
        panic!("there are four words");
    };
    assert_eq!([guessed_name, guessed_noun], [name, noun]);
}

#[test]
fn a_few_stray_capitals_do_not_decide_the_guesses() {
    let folder = folder();
    folder.write("c", folder.read("c").to_lowercase() + "the URL NUM zba\n");
    folder.ok(&format!("{BUILD} -o t.kin"));
    let lower = labels(&folder, "xxen xxit", "table=t.kin");
    assert_ne!(lower[0], lower[1]);
    assert_eq!(labels(&folder, "Xxen Xxit", "table=t.kin"), lower);
}

#[test]
fn a_typed_word_that_no_token_could_give_is_not_guessed() {
    let folder = Folder::new();
    folder.write("c", conll("1 a _ D\n2 dog _ N\n3 cat _ N"));
    folder.ok("build exchange c -k 2 --spelling --key form+tag --drop-punctuation -o t.kin");
    let is_guessed = |word| {
        folder
            .ok(&format!("inspect t.kin {word}"))
            .contains("guessed")
    };
    assert_eq!(
        ["fox_N", "fox", "dog", ",_N"].map(is_guessed),
        [true, false, false, false]
    );
}

#[test]
fn the_table_of_each_pass_guesses() {
    let folder = folder();
    folder.ok(&format!("{BUILD} --passes 12 --keep-passes kept -o t.kin"));
    let labels = labels(&folder, "bait xxit", "table=kept/pass-008.kin");
    assert_eq!(labels[0], labels[1]);
}

#[test]
fn the_table_is_the_same_from_count_files_and_on_any_number_of_threads() {
    let folder = folder();
    let text = folder.read("c");
    let (first, second) = text.split_at(text[..9000].rfind('\n').unwrap() + 1);
    folder.write("first", first).write("second", second);
    folder.ok("count first --lowercase --capitals -o first.counts");
    folder.ok("count first.counts second -o all.counts");
    for input in [
        "c --lowercase --threads 1",
        "c --lowercase --threads 5",
        "all.counts",
        "first.counts second",
    ] {
        folder.ok(&format!(
            "build exchange {input} -k 4 --spelling -o again.kin"
        ));
        assert!(
            folder.bytes("again.kin") == folder.bytes("t.kin"),
            "{input}"
        );
    }

    // A key that keeps capitals needs no record of them.
    folder.ok("count c -o cased.counts");
    let messages = folder.messages("build exchange cased.counts -k 4 --spelling -o a.kin");
    folder.ok("build exchange c -k 4 --spelling -o b.kin");
    assert!(folder.bytes("a.kin") == folder.bytes("b.kin") && !messages.contains("note"));
}

#[test]
fn counts_without_capitals_still_give_guesses_and_say_what_they_lack() {
    let folder = folder();
    folder.ok("count c --lowercase -o bare.counts");
    folder.ok("count c --lowercase --capitals -o full.counts");
    for input in ["bare.counts", "full.counts bare.counts", "bare.counts c"] {
        let messages = folder.messages(&format!("build exchange {input} -k 4 --spelling -o b.kin"));
        assert!(messages.contains("--capitals"), "{input}");
        let labels = labels(&folder, "baen Xxen xxen", "table=b.kin");
        assert!(labels[0] == labels[1] && labels[0] == labels[2]);
    }
    let merged = folder.messages("count bare.counts full.counts -o merged.counts");
    assert!(merged.contains("only some"));
    folder.fails("count bare.counts --capitals -o x.counts", &["--capitals"]);
    for counts in ["bare", "full"] {
        folder.ok(&format!(
            "build exchange {counts}.counts -k 4 -o {counts}.kin"
        ));
    }
    assert!(folder.bytes("bare.kin") == folder.bytes("full.kin"));
}

#[test]
fn a_brown_or_imported_table_is_refined() {
    let folder = folder();
    folder.ok("build brown c -k 4 --lowercase -o brown.kin");
    folder.ok("export brown.kin --format classes -o classes");
    folder.ok("import classes --format classes --lowercase -o imported.kin");
    for start in ["brown.kin", "imported.kin"] {
        folder.ok(&format!(
            "build exchange c --lowercase --spelling --init {start} -o r.kin"
        ));
        assert!(share_together(&folder, "r.kin", "it") > 0.99, "{start}");
        let labels = labels(&folder, "bait xxit", "table=r.kin");
        assert_eq!(labels[0], labels[1]);
    }
    // With no pass, the guesses are those of the clusters that were given.
    folder.write("odd", "baen 1\nbeen 1\nbien 2\nbait 2\nbeit 2\nbiit 2\n");
    folder.write("few", "baen been bien bait beit biit\n");
    folder.ok("import odd --format classes -o odd.kin");
    folder.ok("build exchange few --spelling --init odd.kin --passes 0 -o r.kin");
    let [first, second, others @ ..] =
        &labels(&folder, "baen bait bien xit xxen", "table=r.kin")[..]
    else {
        panic!("there are five words");
    };
    assert_eq!(others, [second, second, first].map(String::clone));
}

#[test]
fn every_key_guesses() {
    let folder = Folder::new();
    let sentence = |words: &str| {
        let rows = words.split(' ').zip(1..).map(|(word, id)| {
            let tag = if word.ends_with("it") { "VERB" } else { "NOUN" };
            format!("{id} {word}s {word} {tag} _ Case=Nom\n")
        });
        conll(&rows.collect::<String>())
    };
    folder.write("c", corpus(LATIN).lines().map(sentence).collect::<String>());
    let keys = [
        "form",
        "lemma",
        "lemma+suffix",
        "form+tag",
        "lemma+tag",
        "lemma+morph --morph Case",
    ];
    for key in keys {
        for flags in [
            "",
            "--lowercase --placeholders --drop-punctuation --stream --min-count 2",
        ] {
            folder.ok(&format!(
                "build exchange c -k 8 --spelling --passes 12 --key {key} {flags} -o t.kin"
            ));
            let step = "--step 'tags table=t.kin clusters=5'";
            let tagged = folder.apply(sentence("xxen xxit"), step);
            let tags = column(&tagged, 4);
            let is_path =
                |tag: &&str| !tag.is_empty() && tag.bytes().all(|bit| b"01".contains(&bit));
            assert!(
                tags.iter().all(is_path) && tags[0] != tags[1],
                "{key} {flags}: {tags:?}"
            );
        }
    }
}

#[test]
fn every_step_guesses_unless_it_is_told_not_to() {
    let folder = folder();
    folder.write(
        "s.rhai",
        "for token in tokens { token.set_misc(`${token.cluster}/${token.is_guessed}`) }",
    );
    let verb = &labels(&folder, "bait", "table=t.kin")[0];
    let input = conll("1 xxit");
    for (step, index, guessed, unknown) in [
        (
            "feats bits=9 full=false",
            5,
            format!("ClusterS={verb}"),
            "_",
        ),
        ("tags unknown=U", 4, verb.clone(), "U"),
        ("terminals", 1, verb.clone(), "UNK"),
        ("script file=s.rhai", 9, format!("{verb}/true"), "/false"),
    ] {
        let run = |options| {
            folder.write("input", &input);
            folder.both(&format!(
                "apply input --step '{step} table=t.kin {options}'"
            ))
        };
        let (with, summary_with) = run("");
        let (without, summary_without) = run("guess=false");
        assert_eq!(column(&with, index), [guessed]);
        assert_eq!(column(&without, index), [unknown]);
        assert!(summary_with.contains("0.0% (0 of 1), and 1 guessed"));
        assert!(!summary_without.contains("guessed"));
        let version = |summary: &str| summary.split("pipeline ").nth(1).unwrap()[..16].to_owned();
        assert_ne!(version(&summary_with), version(&summary_without));
    }
    let steps = "--step 'feats table=t.kin' --step 'script file=s.rhai guess=false'";
    assert_eq!(column(&folder.apply(&input, steps), 9), ["/false"]);
}

#[test]
fn a_fall_back_comes_before_a_guess() {
    let folder = folder();
    folder.ok("build exchange c -k 4 --spelling -o cased.kin");
    let known = labels(&folder, "bait Zba", "table=cased.kin");
    assert_eq!(
        labels(&folder, "Bait", "table=cased.kin fallback=true"),
        known[..1]
    );
    assert_eq!(labels(&folder, "Bait", "table=cased.kin"), known[1..]);
}

#[test]
fn inspect_and_the_measures_keep_guessed_words_apart() {
    let folder = folder();
    let verb = &labels(&folder, "bait", "table=t.kin")[0];
    let shown = folder.ok("inspect t.kin xxit");
    assert!(shown.contains(&format!("path   {verb}\n  guessed")) && !shown.contains("count"));

    folder.write(
        "gold",
        conll("1 bait _ V\n2 baen _ N\n3 Zba _ P\n4 xxit _ V\n5 Xxit _ P\n6 xxit _ N"),
    );
    let coverage = folder.json("eval coverage t.kin gold");
    assert_eq!(coverage["by_min_count"][0]["tokens"], 0.5);
    assert_eq!(coverage["guessed"], json!({"tokens": 0.5, "types": 0.25}));
    let measures = folder.json("eval clusters t.kin --tagged gold");
    assert_eq!(measures["token_coverage"], 0.5);
    assert_eq!(measures["by_frequency"]["unseen"]["many_to_one"], 2.0 / 3.0);
}

#[tokio::test]
async fn the_daemon_guesses_and_says_so() {
    let folder = folder();
    let verb = &labels(&folder, "bait", "table=t.kin")[0];
    let daemon = Daemon::start(&folder, "--metrics 127.0.0.1:0");
    let mut client = daemon.client().await;
    let reply = reply_to(client.annotate(request(["bait xxit yyit"]))).await;
    let feats = outcome(&reply.results[0]).unwrap();
    assert!(feats[0] == format!("ClusterF={verb}|ClusterS={verb}") && feats[0] == feats[1]);
    assert_eq!([reply.coverage[0].known, reply.coverage[0].guessed], [1, 2]);
    assert_eq!(
        daemon.metric(r#"wordkin_table_unknown_tokens_total{table="t"}"#),
        2
    );
    assert_eq!(
        daemon.metric(r#"wordkin_table_guessed_tokens_total{table="t"}"#),
        2
    );

    let lookup = proto::LookupRequest {
        words: vec!["bait".into(), "xxit".into()],
        ..Default::default()
    };
    let entries = reply_to(client.lookup(lookup)).await.entries;
    let found: Vec<_> = entries
        .iter()
        .map(|entry| (entry.known, entry.guessed, &entry.cluster))
        .collect();
    assert_eq!(found, [(true, false, verb), (false, true, verb)]);
    let described = reply_to(client.describe(proto::DescribeRequest {})).await;
    assert!(described.tables[0].can_guess);

    folder.write("input", conll("1 xxit"));
    let remote = folder.both(&format!("apply input --server {}", daemon.address));
    assert_eq!(remote, folder.both("apply input -c wordkin.toml"));
}

#[test]
fn a_recipe_and_its_table_must_agree_on_spelling() {
    let folder = folder();
    let config = |spelling| {
        format!(
            "[tables.t]\npath = 't.kin'\n\
             build = {{ method = 'exchange', corpus = ['c'], clusters = 4, lowercase = true, spelling = {spelling} }}\n\
             [pipelines.p]\nsteps = [{{ use = 'terminals', table = 't', guess = false }}]"
        )
    };
    folder.write("wordkin.toml", config(true));
    assert_eq!(folder.apply("xxit\n", "-c wordkin.toml"), "UNK\n");
    folder.write("wordkin.toml", config(false));
    folder.fails("apply input -c wordkin.toml", &["spelling true"]);
}
