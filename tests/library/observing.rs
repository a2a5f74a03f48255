//! Progress, notes and cancelling.

use crate::support::{as_text, patterned, small_table};
use std::sync::{Arc, Mutex};
use wordkin::pipeline::Batch;
use wordkin::progress::{Note, Progress, Stage};
use wordkin::steps::Terminals;
use wordkin::{
    Brown, Corpus, Counts, Error, Exchange, KMeans, Key, Observer, Pipeline, Result, Source,
    Vectors, Word2vec,
};

#[derive(Default)]
struct Recorder {
    /// Whether to cancel as soon as any work is done.
    cancels: bool,
    progress: Mutex<Vec<Progress>>,
    finished: Mutex<Vec<Stage>>,
    notes: Mutex<Vec<Note>>,
}

impl Observer for Recorder {
    fn progress(&self, progress: Progress) {
        self.progress.lock().unwrap().push(progress);
    }

    fn finished(&self, stage: Stage) {
        self.finished.lock().unwrap().push(stage);
    }

    fn note(&self, note: Note) {
        self.notes.lock().unwrap().push(note);
    }

    fn is_cancelled(&self) -> bool {
        self.cancels && self.furthest().done > 0
    }
}

impl Recorder {
    fn furthest(&self) -> Progress {
        let progress = self.progress.lock().unwrap();
        *progress
            .iter()
            .max_by_key(|progress| progress.done)
            .unwrap()
    }
}

/// Runs a job once to its end, and once with an observer that cancels it.
#[track_caller]
fn check<T>(stage: Stage, job: impl Fn(Arc<dyn Observer>) -> Result<T>) {
    let patient = Arc::new(Recorder::default());
    assert!(job(patient.clone()).is_ok());
    let whole = patient.furthest();
    assert_eq!(whole.stage, stage);
    assert_eq!(*patient.finished.lock().unwrap(), [stage]);
    assert!(whole.total.is_none_or(|total| whole.done <= total));

    let impatient = Arc::new(Recorder {
        cancels: true,
        ..Recorder::default()
    });
    assert!(matches!(job(impatient.clone()), Err(Error::Cancelled)));
    assert!(impatient.furthest().done < whole.done);
    assert_eq!(*impatient.finished.lock().unwrap(), [stage]);
}

#[test]
fn reading_reports_and_can_be_cancelled() {
    let sentences = patterned(60_000);
    let file = Source::memory(as_text(&sentences));
    let count = |corpus: Corpus, observer| Counts::of(corpus.observed_by(observer), Key::form());
    check(Stage::Reading, |observer| {
        count(Corpus::from(&sentences), observer)
    });
    check(Stage::Reading, |observer| {
        count(Corpus::files([file.clone()]), observer)
    });
}

#[cfg(feature = "compression")]
#[test]
fn cancelling_a_compressed_file_is_not_taken_for_damage() {
    use std::io::Write;
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    encoder
        .write_all(as_text(&patterned(200_000)).as_bytes())
        .unwrap();
    let file = Source::memory(encoder.finish().unwrap());

    /// Lets the first bytes through, so that the decoder is at work when it cancels.
    struct Later(Mutex<u64>);
    impl Observer for Later {
        fn progress(&self, progress: Progress) {
            *self.0.lock().unwrap() = progress.done;
        }

        fn is_cancelled(&self) -> bool {
            *self.0.lock().unwrap() > 100_000
        }
    }
    let corpus = Corpus::files([file]).observed_by(Arc::new(Later(Mutex::new(0))));
    assert!(matches!(
        Counts::of(corpus, Key::form()),
        Err(Error::Cancelled)
    ));
}

#[test]
fn every_method_reports_and_can_be_cancelled() {
    let sentence = |index: usize| [index % 4001, index % 997].map(|word| word.to_string());
    let sentences: Vec<_> = (0..8000).map(sentence).collect();
    let counts = Counts::of(&sentences, Key::form()).unwrap();
    check(Stage::Clustering, |observer| {
        Brown::new(8).observed_by(observer).fit(&counts)
    });
    let exchange = Exchange::new(8).passes(2);
    check(Stage::Clustering, |observer| {
        exchange.clone().observed_by(observer).fit(&counts)
    });

    let word2vec = Word2vec::new().dim(4).epochs(1).min_count(1);
    let embed = |word2vec: Word2vec| word2vec.fit(&sentences, Key::form());
    check(Stage::Training, |observer| {
        embed(word2vec.clone().observed_by(observer))
    });
    let vectors = embed(word2vec).unwrap();
    check(Stage::Clustering, |observer| {
        KMeans::new(8).observed_by(observer).fit(vectors.clone())
    });
}

#[test]
fn a_cancelled_batch_leaves_the_old_output() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out");
    let input = Source::memory("dogs barked\n".repeat(50_000));
    let pipeline = Pipeline::builder()
        .step(Terminals::new(&small_table()))
        .build()
        .unwrap();
    let batch = Batch::new([input], &path);
    check(Stage::Annotating, |observer| {
        batch.clone().observed_by(observer).run(&pipeline)
    });
    assert!(std::fs::read_to_string(&path).unwrap() == "00 10\n".repeat(50_000));
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}

#[test]
fn notes_reach_the_observer() {
    let recorder = Arc::new(Recorder::default());
    let source = Source::memory("a 1 0\nb 0 1\na 1 1\n").observed_by(recorder.clone());
    let vectors = Vectors::read(&source).unwrap();
    KMeans::new(5)
        .observed_by(recorder.clone())
        .fit(vectors)
        .unwrap();
    let fewer = Note::FewerClusters { asked: 5, words: 2 };
    assert_eq!(
        *recorder.notes.lock().unwrap(),
        [Note::RepeatedVectors(1), fewer]
    );
}
