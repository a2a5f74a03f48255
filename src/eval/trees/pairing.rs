//! Reads the files, and pairs each gold tree with its parse.

use super::scorer::Scorer;
use super::{EvalbParameters, TreeScores, TreeScoring};
use crate::error::excerpt;
use crate::eval::given_name;
use crate::format::{Alignment, Lockstep, Reader, is_same_word};
use crate::io::count_lines;
use crate::{Error, Locate, Result, Sentence, Source, invalid};
use std::io::Read;

/// Scores files that must have the same sentences and words.
pub(super) fn score_in_lockstep(
    scoring: &TreeScoring,
    gold: &Source,
    parses: &[Source],
) -> Result<Vec<TreeScores>> {
    // `Lockstep` knows nothing of `EQ_WORD`, so with that parameter the words are compared here.
    let has_equal_words = !scoring.parameters.equal_words.is_empty();
    let rule = if has_equal_words {
        Alignment::Length
    } else {
        Alignment::Parse
    };
    let mut files = Lockstep::open(gold, parses)?;
    let mut scorers: Vec<Scorer<'_>> = parses.iter().map(|_| Scorer::new(scoring)).collect();
    while files.advance(rule, |_| ())? {
        for file in files.readers() {
            ensure_tree(file)?;
        }
        let gold_tree = files.leader.current();
        for (parsed, scorer) in files.followers.iter().zip(&mut scorers) {
            if has_equal_words {
                ensure_equal_words(gold_tree, parsed, &scoring.parameters)?;
            }
            scorer.add(gold_tree, parsed.current());
        }
    }
    scorers.into_iter().map(Scorer::finish).collect()
}

/// EVALB pairs trees by their lines, and so takes a blank line for a failed parse.
///
/// Blank lines may also just stand between trees, so they count only if the parses are too few
/// without them.
pub(super) fn score_as_evalb(
    scoring: &TreeScoring,
    gold: &Source,
    parsed: &Source,
) -> Result<TreeScores> {
    let scorer = match pair_in_order(scoring, gold, parsed)? {
        Some(scorer) => scorer,
        None => pair_with_blank_lines(scoring, gold, parsed)?,
    };
    scorer.finish().at(given_name(parsed))
}

/// Pairs the trees in their order. Returns `None` if the parses run out.
fn pair_in_order<'a>(
    scoring: &'a TreeScoring,
    gold: &Source,
    parsed: &Source,
) -> Result<Option<Scorer<'a>>> {
    let mut gold = Reader::open(gold)?;
    let mut parsed = Reader::open(parsed)?;
    let mut scorer = Scorer::new(scoring);
    while gold.advance(|_| ())? {
        if !parsed.advance(|_| ())? {
            return Ok(None);
        }
        add_pair(&gold, &parsed, &mut scorer)?;
    }
    parsed.follow(None, || gold.place(), Alignment::Length)?;
    Ok(Some(scorer))
}

fn pair_with_blank_lines<'a>(
    scoring: &'a TreeScoring,
    gold: &Source,
    parsed: &Source,
) -> Result<Scorer<'a>> {
    if !gold.can_reopen() || !parsed.can_reopen() {
        let remedy = "to have blank lines taken for failed parses, save both as files";
        return Err(too_few_parses(gold, parsed, remedy));
    }
    let lines = line_count(parsed)?;
    for pairing in [LinePairing::SameLines, LinePairing::LinePerTree] {
        let mut scorer = Scorer::new(scoring);
        let last_line = add_by_line(gold, parsed, pairing, &mut scorer)?;
        if last_line.is_some_and(|last| last <= lines) {
            return Ok(scorer);
        }
    }
    let remedy = "give a line for each, blank or `(())` if it has no parse";
    Err(too_few_parses(gold, parsed, remedy))
}

/// Where a parser has put its parse of each gold tree.
#[derive(Clone, Copy)]
enum LinePairing {
    /// It is on the line on which the gold tree begins.
    SameLines,
    /// That of the nth tree is on the nth line, however the gold file is laid out.
    LinePerTree,
}

impl LinePairing {
    fn line_of_parse(self, gold: &Reader) -> u64 {
        match self {
            Self::SameLines => gold.place().line.unwrap_or(0),
            Self::LinePerTree => gold.count(),
        }
    }
}

/// Takes each parse from the line that the pairing gives, or counts it as failed if none is there.
///
/// Returns the line for the last gold tree, or `None` if parses are left over.
fn add_by_line(
    gold: &Source,
    parsed: &Source,
    pairing: LinePairing,
    scorer: &mut Scorer<'_>,
) -> Result<Option<u64>> {
    let mut gold = Reader::open(gold)?;
    let mut parsed = Reader::open(parsed)?;
    let mut has_parse = parsed.advance(|_| ())?;
    let mut line = 0;
    while gold.advance(|_| ())? {
        line = pairing.line_of_parse(&gold);
        if has_parse && parsed.place().line == Some(line) {
            add_pair(&gold, &parsed, scorer)?;
            has_parse = parsed.advance(|_| ())?;
        } else {
            ensure_tree(&gold)?;
            scorer.add(gold.current(), &Sentence::default());
        }
    }
    Ok(if has_parse { None } else { Some(line) })
}

fn add_pair(gold: &Reader, parsed: &Reader, scorer: &mut Scorer<'_>) -> Result<()> {
    ensure_tree(gold)?;
    ensure_tree(parsed)?;
    parsed.ensure_same_encoding(gold.current())?;
    scorer.add(gold.current(), parsed.current());
    Ok(())
}

fn line_count(source: &Source) -> Result<u64> {
    let mut text = Vec::new();
    let mut reader = source.open_text()?;
    reader.read_to_end(&mut text).at(source.place())?;
    let lacks_last_line_feed = text.last().is_some_and(|&byte| byte != b'\n');
    Ok(count_lines(&text) + u64::from(lacks_last_line_feed))
}

fn too_few_parses(gold: &Source, parsed: &Source, remedy: &str) -> Error {
    let gold = given_name(gold);
    invalid!("there are fewer trees than in {gold}; {remedy}").at(given_name(parsed))
}

fn ensure_tree(file: &Reader) -> Result<()> {
    if file.current().is_tree() {
        return Ok(());
    }
    let error =
        invalid!("this format has no constituency trees; for dependencies, use `eval deps`");
    Err(error.at(file.place()))
}

fn ensure_equal_words(
    gold: &Sentence,
    parsed: &Reader,
    parameters: &EvalbParameters,
) -> Result<()> {
    let found_words = parsed.current().original_forms();
    for (expected, found) in gold.original_forms().zip(found_words) {
        if is_same_word(expected, found) || parameters.are_equal_words(expected, found) {
            continue;
        }
        let error = invalid!(
            "sentence {} has `{}` for `{}`, and no EQ_WORD makes them equal",
            parsed.count(),
            excerpt(found),
            excerpt(expected)
        );
        return Err(error.at(parsed.place()));
    }
    Ok(())
}
