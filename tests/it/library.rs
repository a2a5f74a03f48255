//! The types that a plugin is given work outside a pipeline too.

use crate::support::{Folder, conll};
use wordkin::pipeline::{Config, Pipeline, Plan};
use wordkin::transform::{Context, Registry};
use wordkin::{Column, Sentence};

fn sentence(words: &[&str]) -> Sentence {
    Sentence::from_columns(&[(Column::Form, words)]).unwrap()
}

#[test]
fn a_sentence_made_from_columns_is_written_as_conllu() {
    let mut sentence = sentence(&["Dogs", "a\tb"]);
    assert_eq!(sentence.to_string(), conll("1 Dogs\n2 a%09b"));
    sentence.set(0, Column::Form, "Cats");
    sentence.set(1, Column::Xpos, "X");
    assert_eq!(sentence.to_string(), conll("1 Cats\n2 a%09b _ _ X"));
}

#[test]
fn a_context_answers_for_the_sentence_and_table_that_it_is_given() {
    let folders =
        ["0\tdog\n1\tcat\n", "0\tcat\n1\tdog\n"].map(|paths| Folder::with_table(paths, ""));
    let pipelines = folders.each_ref().map(|folder| {
        let step = format!("feats table={}", folder.path("t.kin").display());
        let plan = Plan {
            steps: vec![step.parse().unwrap()],
            ..Plan::default()
        };
        Pipeline::new(
            &plan,
            &Registry::builtin(),
            &mut Config::default().tables().unwrap(),
        )
        .unwrap()
    });
    let (mut context, dog, cats) = (
        Context::default(),
        sentence(&["dog"]),
        sentence(&["cat", "cat"]),
    );
    let mut clusters = |pipeline: &Pipeline, sentence| {
        context
            .clusters(&pipeline.lookups()[0], sentence)
            .unwrap()
            .to_vec()
    };
    assert_eq!(clusters(&pipelines[0], &dog), [Some(0)]);
    assert_eq!(clusters(&pipelines[0], &cats), [Some(1), Some(1)]);
    assert_eq!(clusters(&pipelines[1], &cats), [Some(0), Some(0)]);
}
