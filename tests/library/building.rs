//! Counting and clustering from memory.

use crate::support::{CONLLU, as_text, patterned, tagged};
use std::collections::HashSet;
use std::io::BufRead;
use wordkin::key::{SuffixRule, Tagset};
use wordkin::table::{ExportFormat, Granularity};
use wordkin::train::Search;
use wordkin::{
    Brown, Column, Corpus, Counts, Error, Exchange, KMeans, Key, Sentence, Source, Table, Word2vec,
};

/// Enough sentences for many chunks, so that the bigrams between chunks count too.
const MANY: usize = 30_000;

fn ngrams(counts: &Counts) -> String {
    let mut text = Vec::new();
    counts.write_ngrams(&mut text).unwrap();
    String::from_utf8(text).unwrap()
}

#[track_caller]
fn assert_finds_the_kinds(table: &Table) {
    let cut = table.cut(Granularity::Clusters(4)).unwrap();
    let kind_and_cluster = cut.entries().map(|entry| (&entry.key[..1], entry.cluster));
    assert_eq!(kind_and_cluster.collect::<HashSet<_>>().len(), 4);
    assert_eq!(cut.labels().len(), 4);
}

#[test]
fn counts_are_those_worked_out_by_hand() {
    let counts = Counts::of([vec!["A", "b"], vec![], vec!["a"]], Key::form().lowercase()).unwrap();
    assert_eq!(
        ngrams(&counts),
        "a\t2\nb\t1\n<s> a\t2\na </s>\t1\na b\t1\nb </s>\t1\n"
    );
}

#[test]
fn sentences_in_memory_count_as_their_file_does() {
    let mut sentences = patterned(MANY);
    for index in (0..MANY).step_by(7) {
        sentences[index] = vec![",".to_owned(); index % 3];
    }
    let file = Source::memory(as_text(&sentences));
    let annotated: Vec<Sentence> = sentences.iter().map(Sentence::from_words).collect();
    for key in [Key::form(), Key::form().placeholders().drop_punctuation()] {
        for stream in [false, true] {
            let count = |corpus: Corpus| Counts::of(corpus.stream(stream), key.clone()).unwrap();
            let expected = count(Corpus::files([file.clone()])).to_bytes();
            assert!(count(Corpus::from(&sentences)).to_bytes() == expected);
            assert!(count(Corpus::annotated(&annotated)).to_bytes() == expected);
        }
    }
}

#[test]
fn annotated_sentences_give_lemmas_and_tags_to_the_key() {
    let columns = [
        (Column::Form, &["Dogs", "barked", "."][..]),
        (Column::Lemma, &["dog", "bark", "."]),
        (Column::Upos, &["NOUN", "VERB", "PUNCT"]),
    ];
    let sentence = Sentence::from_columns(&columns).unwrap();
    for key in [
        Key::lemma_and_suffix(SuffixRule::Stem),
        Key::lemma_and_tag(Tagset::Upos),
    ] {
        let from_memory = Counts::of(Corpus::annotated([&sentence]), key.clone()).unwrap();
        let from_file = Counts::of(Corpus::files([Source::memory(CONLLU)]), key).unwrap();
        assert_eq!(from_memory, from_file);
    }
}

#[test]
fn the_counts_of_shards_add_up_to_those_of_the_whole() {
    let sentences = patterned(100);
    let key = Key::form().lowercase();
    let shard = |part| Source::memory(Counts::of(part, key.clone()).unwrap().to_bytes());
    let merged = Counts::of(Corpus::files(sentences.chunks(30).map(shard)), None).unwrap();
    assert_eq!(merged, Counts::of(&sentences, key.clone()).unwrap());

    let error = Counts::of(Corpus::files([shard(&sentences)]), Key::form()).unwrap_err();
    assert!(matches!(error.cause(), Error::KeyMismatch { found, .. } if **found == key));
}

#[test]
fn a_bad_sentence_in_memory_is_named_by_its_number() {
    let mut sentences = patterned(MANY);
    sentences[20_000][1].clear();
    let error = Counts::of(&sentences, Key::form()).unwrap_err();
    assert_eq!(
        error.to_string(),
        "sentence 20001: word 2 is empty; leave it out"
    );

    let error = Counts::of([["x".repeat(2 << 20)]], Key::form()).unwrap_err();
    assert!(matches!(error.cause(), Error::Limit(_)));

    let without_lemmas = tagged(&["a", "b"], &["X", "X"]);
    let error = Counts::of(Corpus::annotated([&without_lemmas]), Key::lemma()).unwrap_err();
    assert!(matches!(error.cause(), Error::MissingColumn(Column::Lemma)));
}

#[test]
fn the_first_error_of_an_iterator_ends_the_counting() {
    let count = |text: &[u8]| {
        let split = |line: String| line.split(' ').map(str::to_owned).collect::<Vec<_>>();
        let sentences = text.lines().map(|line| line.map(split));
        Counts::of(Corpus::fallible(sentences), Key::form())
    };
    let expected = Counts::of([["a", "b"], ["b", "c"]], Key::form()).unwrap();
    assert_eq!(count(b"a b\nb c\n").unwrap(), expected);
    let error = count(b"a b\n\xff\n").unwrap_err();
    assert!(matches!(error.cause(), Error::Io(_)));
    assert!(error.to_string().starts_with("sentence 2: "), "{error}");
}

#[test]
fn values_that_were_set_are_counted() {
    let mut sentence = Sentence::from_words(["Dog", "bark"]);
    sentence.set(0, Column::Form, "Dogs");
    sentence.set(0, Column::Upos, "NOUN");
    sentence.set(1, Column::Upos, "VERB");
    let counts = Counts::of(
        Corpus::annotated([&sentence]),
        Key::form_and_tag(Tagset::Upos),
    );
    assert!(ngrams(&counts.unwrap()).contains("Dogs_NOUN bark_VERB\t1\n"));
}

#[test]
fn every_method_finds_the_kinds_of_a_patterned_corpus() {
    let sentences = patterned(3000);
    let counts = Counts::of(&sentences, Key::form()).unwrap();
    let brown = Brown::new(4).fit(&counts).unwrap();
    assert_finds_the_kinds(&brown);
    assert_finds_the_kinds(&Exchange::new(4).fit(&counts).unwrap());
    let refining = Exchange::refining(&brown).search(Search::Greedy);
    assert_finds_the_kinds(&refining.fit(&counts).unwrap());

    let word2vec = Word2vec::new().dim(16).window(1).sample(0.0);
    let vectors = word2vec.fit(&sentences, Key::form().lowercase()).unwrap();
    // With only four centroids, two often begin in one kind and stay there.
    let table = KMeans::new(20).hierarchy(true).fit(vectors).unwrap();
    assert_finds_the_kinds(&table);
    assert_eq!(table.label_of("A1").unwrap(), table.label_of("a1").unwrap());
}

#[test]
fn a_table_does_not_depend_on_the_pool_that_built_it() {
    let sentences = patterned(3000);
    let build = |threads| {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap();
        let count = || Counts::of(&sentences, Key::form()).unwrap();
        pool.install(|| Exchange::new(9).fit(count()).unwrap())
    };
    assert_eq!(build(1).version(), build(3).version());
}

#[test]
fn each_pass_of_exchange_can_be_looked_at_and_can_end_the_run() {
    let counts = Counts::of(patterned(300), Key::form()).unwrap();
    let exchange = Exchange::new(4).passes(5);
    let mut seen = Vec::new();
    let outcome = exchange.fit_with_passes(&counts, |pass| {
        seen.push((pass.number(), pass.table()?.len()));
        if pass.number() == 2 {
            Err(Error::Cancelled)
        } else {
            Ok(())
        }
    });
    assert!(matches!(outcome, Err(Error::Cancelled)));
    assert_eq!(seen, [(1, 80), (2, 80)]);
}

#[test]
fn options_out_of_range_are_errors_that_name_no_flag() {
    let sentences = patterned(50);
    let counts = Counts::of(&sentences, Key::form()).unwrap();
    let embed = |word2vec: Word2vec| word2vec.min_count(1).fit(&sentences, Key::form());
    let vectors = || embed(Word2vec::new().dim(4)).unwrap();
    let search = |search| Exchange::new(2).search(search).fit(&counts).err();
    for (option, error) in [
        ("clusters", Brown::new(0).fit(&counts).err()),
        ("clusters", Exchange::new(0).fit(&counts).err()),
        ("clusters", KMeans::new(0).fit(vectors()).err()),
        ("rounds", KMeans::new(2).rounds(0).fit(vectors()).err()),
        ("stochastic", search(Search::Stochastic(2.0))),
        ("temperature", search(Search::AnnealingFrom(f64::NAN))),
        ("dim", embed(Word2vec::new().dim(0)).err()),
        ("window", embed(Word2vec::new().window(0)).err()),
        ("negative", embed(Word2vec::new().negative(0)).err()),
        ("epochs", embed(Word2vec::new().epochs(0)).err()),
        ("sample", embed(Word2vec::new().sample(-1.0)).err()),
        ("alpha", embed(Word2vec::new().alpha(f64::INFINITY)).err()),
    ] {
        let error = error.expect(option);
        assert!(matches!(error, Error::Options(_)), "{error}");
        assert!(
            error.to_string().starts_with(&format!("{option} must be")),
            "{error}"
        );
    }
}

#[test]
fn an_empty_corpus_and_too_many_clusters_have_their_own_errors() {
    let nothing = Counts::of(Vec::<Vec<&str>>::new(), Key::form()).unwrap();
    assert!(matches!(Brown::new(2).fit(&nothing), Err(Error::NoWords)));
    let error = Brown::new(4_000_000_000).check().unwrap_err();
    assert!(matches!(error, Error::OutOfMemory { .. }), "{error}");
}

#[test]
fn an_exported_table_is_imported_with_the_same_labels() {
    let counts = Counts::of(patterned(300), Key::form()).unwrap();
    let table = Brown::new(6).fit(counts).unwrap();
    let mut paths = Vec::new();
    let cut = table.cut(Granularity::Full).unwrap();
    assert_eq!(cut.export(ExportFormat::Paths, &mut paths).unwrap(), []);
    let again = Table::import(&Source::memory(paths), None, Key::form()).unwrap();
    for entry in table.entries() {
        assert_eq!(again.label_of(entry.key), Some(table.label(entry.cluster)));
    }
}
