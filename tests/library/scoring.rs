//! Scoring, voting, restoring and splitting, on inputs small enough to work out on paper.

use std::fmt::Debug;
use std::io::sink;
use wordkin::eval::{
    Bootstrap, ClusterScoring, Convention, Correlations, CoverageScoring, DependencyScoring,
    EvalbParameters, Matches, Ratio, TreeScoring,
};
use wordkin::report::Report;
use wordkin::treebank::{Restore, Split, Vote, Weights};
use wordkin::{Error, Key, Result, Source, Table};

const NO_SOURCES: [Source; 0] = [];
const WORDS: [(&str, &str); 4] = [
    ("the", "DET"),
    ("dog", "NOUN"),
    ("barks", "VERB"),
    (".", "PUNCT"),
];

/// The head and the label of each of the [`WORDS`].
type Arcs = [(usize, &'static str); 4];

const GOLD: Arcs = [(2, "det"), (3, "nsubj"), (0, "root"), (3, "punct")];
/// The subject has the wrong label, and the full stop has the wrong head.
const FLAWED: Arcs = [(2, "det"), (3, "obj"), (0, "root"), (2, "punct")];

fn conllu(arcs: Arcs) -> String {
    let mut text = String::new();
    for (index, (form, tag)) in WORDS.into_iter().enumerate() {
        let id = index + 1;
        let (head, label) = arcs[index];
        text += &format!("{id}\t{form}\t_\t{tag}\t_\t_\t{head}\t{label}\t_\t_\n");
    }
    text + "\n"
}

fn parse(arcs: Arcs) -> Source {
    Source::memory(conllu(arcs))
}

fn table(paths: &str) -> Table {
    Table::import(&Source::memory(paths), None, Key::form()).unwrap()
}

#[track_caller]
fn assert_close(found: f64, expected: f64) {
    assert!((found - expected).abs() < 1e-9, "{found} is not {expected}");
}

#[track_caller]
fn assert_refused(result: Result<impl Debug>, expected: &str) {
    let error = result.unwrap_err();
    assert!(matches!(error, Error::Options(_)), "{error:?}");
    assert!(error.to_string().contains(expected), "{error}");
}

#[test]
fn attachment_scores_follow_the_convention() -> Result<()> {
    let all = &DependencyScoring::new().score(parse(GOLD), [parse(FLAWED)])?[0];
    assert_eq!(all.overall.las(), 50.0);
    assert_eq!(all.overall.uas(), 75.0);
    assert_eq!(all.overall.label_accuracy(), 75.0);
    assert_eq!(all.by_tag["NOUN"].las(), 0.0);
    assert_eq!(all.by_relation["obj"].found, 1);

    let scoring = DependencyScoring::new().convention(Convention::Conllx);
    let without_punctuation = scoring.score(parse(GOLD), [parse(FLAWED)])?[0].overall;
    assert_close(without_punctuation.las(), 200.0 / 3.0);
    assert_eq!(without_punctuation.uas(), 100.0);
    Ok(())
}

#[test]
fn a_table_or_a_treebank_says_which_words_are_known() -> Result<()> {
    let by_table = DependencyScoring::new().known_in_table(&table("0\tthe\n1\tbarks\n"));
    let by_treebank = DependencyScoring::new().known_in_treebank(Source::memory("the cat barks"));
    for scoring in [by_table, by_treebank] {
        let words = scoring.score(parse(GOLD), [parse(FLAWED)])?[0].by_knowledge;
        assert_eq!(words.known.tokens, 2);
        assert_eq!(words.known.las(), 100.0);
        assert_eq!(words.unknown.tokens, 2);
        assert_eq!(words.unknown.las(), 0.0);
    }
    Ok(())
}

#[test]
fn a_gain_on_every_sentence_has_the_least_p_value() -> Result<()> {
    let thrice = |arcs| Source::memory(conllu(arcs).repeat(3));
    let systems = DependencyScoring::new().score(thrice(GOLD), [thrice(FLAWED), thrice(GOLD)])?;
    let las = systems.iter().map(|scores| &scores.las_by_sentence);
    let better = &Bootstrap::new().samples(199).compare(las)?[1];
    assert_eq!(better.difference, 50.0);
    assert_eq!(better.difference_interval.low, 50.0);
    assert_eq!(better.p, 2.0 / 200.0);
    Ok(())
}

#[test]
fn a_deleted_word_does_not_count_in_a_span() -> Result<()> {
    let gold = Source::memory("(S (NP (D the) (N dog)) (VP (V barks)) (. .))");
    let parsed = Source::memory("(S (NP (D the) (V dog)) (VP (V barks) (. .)))");
    let score = |scoring: TreeScoring| scoring.score(gold.clone(), [parsed.clone()]);

    let plain = &score(TreeScoring::new())?[0];
    let expected = Matches {
        gold: 3,
        found: 3,
        correct: 2,
    };
    assert_eq!(plain.brackets, expected);
    assert_eq!(plain.tag_accuracy, 75.0);

    let parameters = EvalbParameters::read(Source::memory("DELETE_LABEL .\n"))?;
    let without_stops = &score(TreeScoring::new().parameters(parameters))?[0];
    assert_eq!(without_stops.brackets.f1(), 100.0);
    Ok(())
}

#[test]
fn evalb_takes_a_blank_line_in_memory_for_a_failed_parse() -> Result<()> {
    let gold = Source::memory("(S (N a))\n(S (N b))\n");
    let parsed = Source::memory("\n(S (N b))\n");
    let scores = &TreeScoring::new().evalb(true).score(gold, [parsed])?[0];
    assert_eq!(scores.sentences, 2);
    assert_eq!(scores.skipped, 1);
    assert_eq!(scores.brackets.f1(), 100.0);
    Ok(())
}

#[test]
fn clusters_are_measured_on_a_corpus_and_against_tags() -> Result<()> {
    let trees = Source::memory("(S (D the) (N dog))\n(S (D a) (N cat))\n");
    let by_tag = table("0\tthe\n0\ta\n1\tdog\n1\tcat\n");
    let by_sentence = table("0\tthe\n0\tdog\n1\ta\n1\tcat\n");
    let scoring = ClusterScoring::new()
        .corpus([trees.clone()])
        .tagged([trees]);
    let scores = scoring.score([&by_tag, &by_sentence, &by_sentence])?;

    // Every class is certain, and four of the six tokens are one of their class's two words.
    assert_close(scores[0].fit.unwrap().perplexity, 2f64.powf(4.0 / 6.0));
    assert_eq!(scores[0].agreement.as_ref().unwrap().purity, 1.0);
    assert_eq!(scores[1].agreement.as_ref().unwrap().purity, 0.5);
    assert_close(Correlations::of(&scores).unwrap().purity.pearson, 1.0);
    assert_eq!(Correlations::of(&scores[..2]), None);
    Ok(())
}

#[test]
fn coverage_falls_with_the_minimum_count() -> Result<()> {
    let table = table("0\tthe\t9\n1\tdog\t4\n");
    let scoring = CoverageScoring::new().min_counts([1, 5]);
    let coverage = scoring.score(&table, [Source::memory("the dog saw the cat .")])?;
    let shares: Vec<f64> = coverage.by_min_count.iter().map(|row| row.tokens).collect();
    assert_eq!(shares, [3.0 / 5.0, 2.0 / 5.0]);
    let misses: Vec<&str> = coverage.misses.iter().map(|miss| &*miss.word).collect();
    assert_eq!(misses, ["cat", "saw"]);
    Ok(())
}

#[test]
fn held_out_scores_outweigh_the_order_of_the_parsers() -> Result<()> {
    let parses = [parse(FLAWED), parse(GOLD)];
    let winner = |vote: Vote| -> Result<String> {
        let mut voted = Vec::new();
        vote.run(parses.clone(), &mut voted)?;
        Ok(String::from_utf8(voted).unwrap())
    };
    assert_eq!(winner(Vote::new())?, conllu(FLAWED));
    let weighted = Vote::new().held_out(parse(GOLD), parses.clone());
    assert_eq!(winner(weighted)?, conllu(GOLD));
    Ok(())
}

#[test]
fn restoring_brings_back_the_tags_and_joins_the_roots() -> Result<()> {
    let two_roots = [(2, "det"), (3, "nsubj"), (0, "root"), (0, "root")];
    let parsed = Source::memory(conllu(two_roots).replace("NOUN", "N0110"));
    let mut restored = Vec::new();
    let restore = Restore::new(parse(FLAWED)).single_root(true);
    assert_eq!(restore.run(parsed, &mut restored)?, 1);
    assert_eq!(restored, conllu(GOLD).as_bytes());
    Ok(())
}

#[test]
fn a_split_of_text_in_memory_holds_out_its_end() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let split = Split::new().held_out(0.2).folds(2);
    let files = split.run(Source::memory("a\nb\nc\nd\ne\n"), folder.path())?;
    let sizes: Vec<u64> = files.iter().map(|file| file.sentences).collect();
    assert_eq!(sizes, [4, 1, 2, 2, 2, 2]);
    let read = |name| std::fs::read_to_string(folder.path().join(name));
    assert_eq!(read("test.text")?, "e\n");
    assert_eq!(read("fold1-train.text")?, "c\nd\n");
    Ok(())
}

#[test]
fn a_report_needs_no_files() -> Result<()> {
    let report = Report::new(&table("0\tthe\n1\tdog\n")).name("pets");
    let mut page = Vec::new();
    report.treebanks([parse(GOLD)]).write(&mut page)?;
    let page = String::from_utf8(page).unwrap();
    assert!(page.contains(r#""name":"pets""#));
    assert!(page.contains(r#""misses":[["barks",1]]"#));
    Ok(())
}

#[test]
fn empty_lists_are_refused() {
    let gold = || parse(GOLD);
    let table = table("0\tthe\n");
    assert_refused(
        DependencyScoring::new().score(gold(), NO_SOURCES),
        "no parses",
    );
    assert_refused(TreeScoring::new().score(gold(), NO_SOURCES), "no parses");
    assert_refused(Vote::new().run(NO_SOURCES, sink()), "no parses");
    assert_refused(ClusterScoring::new().score([]), "no tables");
    assert_refused(
        CoverageScoring::new().score(&table, NO_SOURCES),
        "no treebanks",
    );
    assert_refused(
        Bootstrap::new().compare(Vec::<Vec<Ratio>>::new()),
        "no systems",
    );
}

#[test]
fn options_that_cannot_work_are_refused_by_their_names() {
    let gold = || parse(GOLD);
    let one = vec![Ratio::default()];
    assert_refused(Bootstrap::new().samples(0).compare([&one]), "samples must");
    assert_refused(
        Bootstrap::new().compare([one, vec![]]),
        "number of sentences",
    );

    let trees = TreeScoring::new().evalb(true).functions(true);
    assert_refused(trees.score(gold(), [gold()]), "evalb or functions");
    let clusters = ClusterScoring::new().held_out([gold()]);
    assert_refused(
        clusters.score([&table("0\tthe\n")]),
        "held_out needs corpus",
    );

    let unweighted = Vote::new().weights(Weights::Tag);
    assert_refused(
        unweighted.run([gold()], sink()),
        "weights=tag needs held_out",
    );
    let too_few = Vote::new().held_out(gold(), NO_SOURCES);
    assert_refused(too_few.run([gold()], sink()), "one for each parser");

    let folder = tempfile::tempdir().unwrap();
    let run = |split: Split| split.run(gold(), folder.path());
    for share in [-0.1, 1.5, f64::NAN] {
        assert_refused(run(Split::new().held_out(share)), "held_out must");
    }
    assert_refused(run(Split::new().folds(1)), "one fold");
    assert_refused(run(Split::new().folds(u64::MAX)), "folds must");
}
