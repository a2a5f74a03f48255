//! Steps and targets from outside the library.

use crate::support::{CONLLU, small_table};
use wordkin::pipeline::Batch;
use wordkin::table::Match;
use wordkin::transform::{
    Companion, Context, Lookup, Profile, Registry, Setup, Sink, Step, TableOptions, Target,
    Transform,
};
use wordkin::{Column, Error, Feature, Pipeline, Result, Sentence, Source, invalid};

/// Mark the words that only the fall-back has found
#[derive(Debug, clap::Args)]
struct Doubt {
    #[command(flatten)]
    table: TableOptions,
}

struct Marker(Lookup);

impl Step for Doubt {
    const NAME: &'static str = "doubt";

    fn prepare(self, setup: &mut Setup<'_>) -> Result<Box<dyn Transform>> {
        setup.writes_feature("Doubt", Column::Misc)?;
        Ok(Box::new(Marker(self.table.open(setup)?)))
    }
}

impl Transform for Marker {
    fn apply(&self, sentence: &mut Sentence, context: &mut Context) -> Result<()> {
        let found = context.resolutions(&self.0, sentence)?;
        sentence.set_feature(Column::Misc, &Feature::named("Doubt"), |_, token, value| {
            if found.how(token) == Some(Match::Fallback) {
                value.push_str("Yes");
            }
        });
        Ok(())
    }
}

/// Writes each sentence's first word, and its length to a companion.
struct Openings;

impl Target for Openings {
    fn profile(&self) -> Profile {
        Profile {
            reads: &[Column::Form],
            needs_tags: false,
            growing_companions: &["lengths"],
            ..Profile::named("openings", "The first words")
        }
    }

    fn write(&self, sentence: &mut Sentence, sink: Sink<'_>) -> Result<()> {
        if sentence.form(0) == "bad" {
            return Err(invalid!("this parser cannot read `bad`"));
        }
        sink.text.extend([sentence.form(0), "\n"]);
        if let [lengths] = sink.companions {
            lengths.push_str(&format!("{}\n", sentence.len()));
        }
        Ok(())
    }

    fn companions(&self) -> Vec<Companion> {
        vec![Companion {
            extension: "ini",
            text: "fast = 1\n".to_owned(),
            comment: "; VERSION\n".to_owned(),
            ..Companion::default()
        }]
    }
}

#[test]
fn the_built_in_plugins_work_alike_when_another_crate_compiles_them() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("t.kin");
    small_table().save(&path).unwrap();
    let outside = crate::targets::register(crate::steps::register(Registry::default()));
    let inside = Registry::builtin();
    assert_eq!(outside.manual(), inside.manual());

    let step = format!("tags table='{}'", path.display());
    let annotate = |registry: &Registry, target| {
        let builder = Pipeline::builder().step_from(registry, step.parse().unwrap());
        let pipeline = builder
            .shared_target(registry.target(target).unwrap())
            .build()
            .unwrap();
        pipeline.worker().annotate_text(CONLLU, None).unwrap()
    };
    for target in ["malt", "mate", "udpipe", "berkeley"] {
        assert_eq!(annotate(&outside, target), annotate(&inside, target));
    }
}

#[test]
fn a_step_learns_how_each_word_was_found() {
    let table = crate::support::imported("0\tdogs\n1\tbarked\n", wordkin::Key::form());
    let build = |fallback| {
        let table = TableOptions {
            fallback,
            ..TableOptions::new(&table)
        };
        Pipeline::builder().step(Doubt { table }).build().unwrap()
    };
    let mut sentence = Sentence::from_words(["Dogs", "barked", "loudly"]);
    build(true).worker().annotate(&mut sentence).unwrap();
    let marks = [0, 1, 2].map(|token| sentence.get(token, Column::Misc));
    assert_eq!(marks, [Some("Doubt=Yes"), None, None]);
    assert_ne!(build(true).version(), build(false).version());

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("t.kin");
    table.save(&path).unwrap();
    let registry = Registry::default().with_step::<Doubt>();
    let text = format!("doubt table='{}'", path.display());
    let from_text = Pipeline::builder().step_from(&registry, text.parse().unwrap());
    assert_eq!(from_text.build().unwrap().version(), build(false).version());
    assert!(registry.manual().starts_with("doubt: Mark the words"));
}

#[test]
fn a_target_is_found_by_name_and_gets_its_companions_written_and_cleared() {
    let registry = Registry::builtin().with_target(Openings);
    let Err(Error::UnknownName { known, .. }) = registry.target("opening") else {
        panic!("there is no such target");
    };
    assert_eq!(known, ["malt", "mate", "udpipe", "berkeley", "openings"]);

    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    let read = |name| std::fs::read_to_string(path(name)).unwrap();
    let batch =
        Batch::new([Source::memory("a b\nc d e\n")], path("out")).registry(registry.clone());
    let target = registry.target("openings").unwrap();
    let pipeline = Pipeline::builder().shared_target(target).build().unwrap();
    batch.run(&pipeline).unwrap();
    assert_eq!(read("out"), "a\nc\n");
    assert_eq!(read("out.lengths"), "2\n3\n");
    assert_eq!(
        read("out.ini"),
        format!("fast = 1\n; {}\n", pipeline.version())
    );

    // The lengths belong to the sentences that this run replaces.
    batch.run(&Pipeline::builder().build().unwrap()).unwrap();
    assert!(!path("out.lengths").exists());
}

#[test]
fn a_target_s_error_gets_its_line() {
    let pipeline = Pipeline::builder().target(Openings).build().unwrap();
    let error = pipeline
        .worker()
        .annotate_text("good\nbad\n", None)
        .unwrap_err();
    assert_eq!(error.to_string(), "text:2: this parser cannot read `bad`");
}
