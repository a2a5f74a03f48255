//! Pipelines that are put together in Rust.

use crate::support::{CONLLU, imported, small_table, tagged};
use wordkin::format::{FineTag, Reader, write_ten_columns};
use wordkin::key::SuffixRule;
use wordkin::pipeline::{Batch, PipelineBuilder};
use wordkin::steps::{Feats, Functions, Labels, Suffix, Tags, Terminals};
use wordkin::table::Granularity;
use wordkin::targets::{Berkeley, Malt, Udpipe};
use wordkin::transform::{Context, Coverage, FeatureColumn, Registry};
use wordkin::{Brown, Column, Counts, Error, Key, Pipeline, Sentence, Source};

fn from_text(step: &str) -> PipelineBuilder {
    Pipeline::builder().step_from(&Registry::builtin(), step.parse().unwrap())
}

#[test]
fn a_sentence_made_in_memory_is_written_as_conllu() {
    let mut sentence = Sentence::from_words(["Dogs", "a\tb"]);
    sentence.set(0, Column::Form, "Cats");
    sentence.set(1, Column::Xpos, "X");
    assert_eq!(
        sentence.to_string(),
        "1\tCats\t_\t_\t_\t_\t_\t_\t_\t_\n2\ta%09b\t_\t_\tX\t_\t_\t_\t_\t_\n\n"
    );
}

#[test]
fn a_worker_annotates_sentences_and_text_and_keeps_their_totals() {
    let feats = Feats::new(&small_table()).bits([1]);
    let pipeline = Pipeline::builder()
        .step(feats)
        .target(Malt)
        .build()
        .unwrap();
    let mut worker = pipeline.worker();

    let mut sentence = tagged(&["Cats", "purred"], &["NOUN", "VERB"]);
    worker.annotate(&mut sentence).unwrap();
    assert_eq!(
        sentence.get(0, Column::Feats),
        Some("ClusterF=01|ClusterS=0")
    );
    assert_eq!(sentence.get(1, Column::Feats), None);
    assert_eq!(sentence.get(1, Column::Xpos), Some("VERB"));

    let text = worker.annotate_text(CONLLU, None).unwrap();
    let first = "1\tDogs\tdog\tNOUN\tNNS\tClusterF=00|ClusterS=0|Number=Plur\t2\tnsubj\t_\t_";
    assert_eq!(text.lines().next(), Some(first));

    let summary = worker.summary();
    assert_eq!((summary.sentences, summary.tokens), (2, 5));
    assert_eq!(
        summary.tables[0].coverage,
        Coverage {
            tokens: 5,
            known: 3,
            guessed: 0,
        }
    );
}

#[test]
fn steps_take_a_sentence_with_the_values_that_were_set() {
    let pipeline = Pipeline::builder()
        .step(Feats::new(&small_table()))
        .step(Suffix::new(SuffixRule::Stem))
        .target(Malt)
        .untagged(true)
        .build()
        .unwrap();
    let mut worker = pipeline.worker();
    let mut sentence = Sentence::from_words(["mice"]);
    sentence.set(0, Column::Upos, "NOUN");
    for (form, lemma, features) in [
        ("Cats", "cat", "ClusterF=01|ClusterS=01|Suffix=s"),
        ("barked", "bark", "ClusterF=10|ClusterS=10|Suffix=ed"),
    ] {
        sentence.set(0, Column::Form, form);
        sentence.set(0, Column::Lemma, lemma);
        worker.annotate(&mut sentence).unwrap();
        assert_eq!(sentence.get(0, Column::Feats), Some(features));
        assert_eq!(sentence.finest_tag(0), None);
    }
    assert_eq!(
        worker.summary().tables[0].coverage,
        Coverage {
            tokens: 2,
            known: 2,
            guessed: 0,
        }
    );
}

#[test]
fn a_sentence_of_plain_text_shows_the_features_that_it_was_given() {
    let pipeline = Pipeline::builder()
        .step(Feats::new(&small_table()))
        .build()
        .unwrap();
    let mut reader = Reader::open(&Source::memory("cats\ndogs\n")).unwrap();
    for label in ["01", "00"] {
        let sentence = reader.next_sentence().unwrap().unwrap();
        pipeline.worker().annotate(sentence).unwrap();
        assert!(
            sentence
                .to_string()
                .contains(&format!("\tClusterF={label}|"))
        );
    }
}

#[test]
fn words_from_memory_cannot_break_a_row() {
    let sentence = Sentence::from_words(["a\tb", "c\nd", ""]);
    let mut rows = String::new();
    write_ten_columns(&sentence, FineTag::Blank, &mut rows);
    assert_eq!(rows, sentence.to_string());
    assert!(
        rows.trim_end()
            .lines()
            .all(|row| row.split('\t').count() == 10)
    );
}

#[test]
fn a_typed_step_is_the_step_that_its_text_names() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("t.kin");
    let counts = Counts::of([["a", "b", "c", "d"]], Key::form()).unwrap();
    let table = Brown::new(4).fit(counts).unwrap();
    table.save(&path).unwrap();

    let new = Pipeline::builder;
    let feats = Feats::new(&table);
    let tags = Tags::new(&table);
    let terminals = Terminals::new(&table);
    let pairs = [
        (new().step(feats.clone()), "feats TABLE"),
        (
            new().step(feats.clone().fallback(true)),
            "feats TABLE fallback=true",
        ),
        (
            new().step(feats.clone().bits([1, 2]).name("C")),
            "feats TABLE bits=1,2 name=C",
        ),
        (
            new().step(feats.clone().clusters([2]).full(false)),
            "feats TABLE clusters=2 full=false",
        ),
        (
            new().step(feats.clone().names(["A", "B"])),
            "feats TABLE names=A,B",
        ),
        (
            new().step(feats.column(FeatureColumn::Misc)),
            "feats TABLE column=misc",
        ),
        (new().step(tags.clone()), "tags TABLE"),
        (
            new().step(tags.clone().unknown("U").punct("P")),
            "tags TABLE unknown=U punct=P",
        ),
        (
            new().step(tags.clone().granularity(Granularity::Bits(1))),
            "tags TABLE bits=1",
        ),
        (
            new().step(tags.clone().functions(Functions::Drop)),
            "tags TABLE functions=drop",
        ),
        (
            new().step(tags.cluster_punct(true)),
            "tags TABLE cluster-punct=true",
        ),
        (new().step(terminals.clone()), "terminals TABLE"),
        (
            new().step(terminals.clone().unknown("U")),
            "terminals TABLE unknown=U",
        ),
        (
            new().step(terminals.keep_unknown(true)),
            "terminals TABLE keep-unknown=true",
        ),
        (new().step(Suffix::new(SuffixRule::Stem)), "suffix"),
        (
            new().step(Suffix::new(SuffixRule::Last(2)).name("S")),
            "suffix rule=last2 name=S",
        ),
        (new().step(Labels::new(Functions::Keep)), "labels"),
        (
            new().step(Labels::new(Functions::Keep).categories(["A-B"])),
            "labels categories=A-B",
        ),
    ];
    let mut versions = Vec::new();
    for (typed, text) in pairs {
        let text = text.replace("TABLE", &format!("table='{}'", path.display()));
        let version = typed.build().unwrap().version();
        assert_eq!(
            version,
            from_text(&text).build().unwrap().version(),
            "{text}"
        );
        assert!(!versions.contains(&version), "{text}");
        versions.push(version);
    }
}

#[test]
fn what_does_not_fit_together_is_refused_when_the_pipeline_is_built() {
    let feats = || Pipeline::builder().step(Feats::new(&small_table()));
    let error = feats().target(Berkeley).build().unwrap_err();
    assert!(matches!(error, Error::Options(_)), "{error}");
    let error = feats()
        .step(Feats::new(&small_table()))
        .build()
        .unwrap_err();
    assert!(
        error
            .to_string()
            .starts_with("step feats: the feature ClusterS is written twice")
    );
    let error = from_text("faets").build().unwrap_err();
    assert!(
        matches!(error, Error::UnknownName { noun: "step", .. }),
        "{error}"
    );
    let error = feats().build().unwrap().ensure_version("0").unwrap_err();
    assert!(matches!(error, Error::VersionMismatch { .. }));
}

#[test]
fn an_error_in_text_has_its_line_and_the_wording_of_its_caller() {
    let pipeline = Pipeline::builder().target(Malt).build().unwrap();
    let untagged = format!("{CONLLU}1\ta\t_\t_\t_\t_\t_\t_\t_\t_\n2\tb\t_\t_\t_\t_\t_\t_\t_\t_\n");
    let error = pipeline
        .worker()
        .annotate_text(&untagged, None)
        .unwrap_err();
    assert!(matches!(&error, Error::At { place, .. } if place.line == Some(6)));
    assert!(!error.to_string().contains("--"), "{error}");
    assert!(
        error
            .worded(wordkin::error::as_flag)
            .contains("with --untagged")
    );
}

#[test]
fn threads_share_a_pipeline() {
    let pipeline = Pipeline::builder()
        .step(Terminals::new(&small_table()))
        .build()
        .unwrap();
    std::thread::scope(|scope| {
        for (word, label) in [("dogs", "00"), ("cats", "01")] {
            let mut worker = pipeline.worker();
            scope.spawn(move || {
                let mut sentence = Sentence::from_words([word]);
                worker.annotate(&mut sentence).unwrap();
                assert_eq!(sentence.form(0), label);
            });
        }
    });
}

#[test]
fn a_batch_writes_companions_and_never_replaces_its_table() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    small_table().save(path("t.kin")).unwrap();
    let feats = Feats::new(path("t.kin").to_str().unwrap());
    let pipeline = Pipeline::builder()
        .step(feats)
        .target(Udpipe)
        .build()
        .unwrap();
    let run = |output| Batch::new([Source::memory(CONLLU)], path(output)).run(&pipeline);

    assert_eq!(run("out").unwrap().tokens, 3);
    let no_inputs = Batch::new(Vec::<Source>::new(), path("out")).run(&pipeline);
    assert!(matches!(no_inputs, Err(Error::Options(_))));
    let read = |name| std::fs::read_to_string(path(name)).unwrap();
    assert_eq!(
        read("out"),
        pipeline.worker().annotate_text(CONLLU, None).unwrap()
    );
    assert!(read("out").contains("\tNNS~00\t"));
    assert!(read("out.options").starts_with("use_gold_tags=1"));
    assert!(read("out.version").starts_with(&pipeline.version()));

    assert!(
        run("t.kin")
            .unwrap_err()
            .to_string()
            .contains("also an input")
    );
    assert_eq!(
        std::fs::read(path("t.kin")).unwrap(),
        small_table().as_bytes()
    );
}

#[test]
fn a_context_answers_for_the_sentence_and_table_that_it_is_given() {
    let [first, second] = ["0\tdog\n1\tcat\n", "0\tcat\n1\tdog\n"].map(|paths| {
        let step = Feats::new(&imported(paths, Key::form()));
        Pipeline::builder().step(step).build().unwrap()
    });
    let dog = Sentence::from_words(["dog"]);
    let cats = Sentence::from_words(["cat", "cat"]);
    let mut context = Context::default();
    let mut clusters = |pipeline: &Pipeline, sentence| {
        let lookup = &pipeline.lookups()[0];
        context.clusters(lookup, sentence).unwrap().to_vec()
    };
    assert_eq!(clusters(&first, &dog), [Some(0)]);
    assert_eq!(clusters(&first, &cats), [Some(1), Some(1)]);
    assert_eq!(clusters(&second, &cats), [Some(0), Some(0)]);
}
