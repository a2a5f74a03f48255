//! One resolver gives every caller the same answer.

use crate::support::{imported, tagged};
use wordkin::eval::CoverageScoring;
use wordkin::key::Tagset;
use wordkin::steps::Terminals;
use wordkin::table::{Match, Resolutions, Resolver};
use wordkin::{Key, Pipeline, Sentence, Source};

#[test]
fn a_resolver_says_how_each_token_was_found() {
    let paths = "00\trun_VERB\t9\n01\trun_NOUN\t5\n10\tNew_York_PROPN\t2\n";
    let table = imported(paths, Key::form_and_tag(Tagset::Upos).drop_punctuation());
    let sentence = tagged(
        &["run", "run", "Run", "New_York", "walk", ","],
        &["NOUN", "ADJ", "NOUN", "X", "VERB", "PUNCT"],
    );
    let exact = |label| Some((label, Match::Exact));
    let fallback = |label| Some((label, Match::Fallback));
    let strict = Resolver::new(&table);
    let lenient = strict.clone().with_fallback();
    for (resolver, expected) in [
        (strict, [exact("01"), None, None, None, None, None]),
        (
            lenient,
            [
                exact("01"),
                fallback("00"),
                fallback("00"),
                fallback("10"),
                None,
                None,
            ],
        ),
    ] {
        let mut found = Resolutions::default();
        resolver.sentence(&sentence, &mut found).unwrap();
        assert_eq!(found.looked_up(), 5);
        for (token, expected) in expected.into_iter().enumerate() {
            let label = found.clusters()[token].map(|cluster| table.label(cluster));
            assert_eq!(label.zip(found.how(token)), expected);
            let alone = resolver.token(&sentence, token).unwrap();
            assert_eq!(
                alone.map(|one| (table.label(one.cluster), one.how)),
                expected
            );
        }
    }
}

#[test]
fn a_typed_word_may_have_its_tag_or_stand_for_all_its_tags() {
    let paths = "00\trun_VERB\t9\n01\trun_NOUN\t5\n10\tnew_york_PROPN\t2\n";
    let table = imported(paths, Key::form_and_tag(Tagset::Upos).lowercase());
    let resolver = Resolver::new(&table);
    let keys = |typed| {
        resolver
            .entries(typed)
            .iter()
            .map(|entry| entry.key)
            .collect::<Vec<_>>()
    };
    assert_eq!(keys("Run_NOUN"), ["run_NOUN"]);
    assert_eq!(keys("Run"), ["run_VERB", "run_NOUN"]);
    assert_eq!(keys("New_York"), ["new_york_PROPN"]);
    assert_eq!(resolver.key_of("New_York"), "new_york");

    let found = resolver.word("RUN_NOUN").unwrap();
    assert_eq!(resolver.entry(found).unwrap().count, 5);
}

#[test]
fn a_typed_word_is_found_where_a_step_finds_it() {
    let paths = "000\tcafé\n001\t<num>\n010\t(\n011\tistanbul\n100\tinternationalisation\n";
    let table = imported(paths, Key::form().lowercase().placeholders());
    let words = [
        "CAFE\u{301}",
        "3.14",
        "-LRB-",
        "İstanbul",
        "Internationalisation",
        "dog",
    ];
    let labels = [
        Some("000"),
        Some("001"),
        Some("010"),
        Some("011"),
        Some("100"),
        None,
    ];
    assert_eq!(words.map(|word| table.label_of(word)), labels);

    let step = Terminals::new(&table).cluster_punct(true);
    let pipeline = Pipeline::builder().step(step).build().unwrap();
    let mut sentence = Sentence::from_words(words);
    pipeline.worker().annotate(&mut sentence).unwrap();
    for (token, label) in labels.into_iter().enumerate() {
        assert_eq!(sentence.form(token), label.unwrap_or("UNK"));
    }
}

#[test]
fn coverage_does_not_depend_on_which_spelling_of_a_bracket_comes_first() {
    let table = imported("0\t-LRB-\t5\n1\tx\t3\n", Key::form());
    let tree = Source::memory("(S (X -LRB-))\n");
    let text = Source::memory("x (\n");
    let misses = |sources: [&Source; 2]| {
        let scoring = CoverageScoring::new().punctuation(true);
        let coverage = scoring.score(&table, sources.map(Source::clone));
        coverage.unwrap().misses.len()
    };
    assert_eq!([misses([&tree, &text]), misses([&text, &tree])], [0, 0]);
}
